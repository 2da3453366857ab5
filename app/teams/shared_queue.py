"""People who work at the same time draw their items from one queue."""

from collections.abc import Callable

from ...judge.errors import ProofdeskError
from ...storage.connections import rerunning
from ...storage.queries import items, leases
from ...storage.queries.study_keys import require_study
from ...storage.rows import Db
from ...storage.store import Store
from ..review.route import needs


def share(store: Store, overlap: int | None) -> None:
    """Each item goes to `overlap` people, whoever comes first; None turns the queue off."""
    if overlap is not None and overlap < 1:
        raise ProofdeskError(f"The overlap is at least 1, not {overlap}.")
    with store.write() as db:
        require_study(db, "share a queue")
        leases.set_overlap(db, overlap)


def claim(store: Store, rater_id: str, question: str | None = None, *, at_least: int = 1) -> list[str]:
    """The person's next items, held for them. Whole sites are added until there are `at_least`."""

    def look() -> tuple[list[str], Callable[[Db], None] | None]:
        with store.read() as db:  # the search may be long, and a reader keeps nobody waiting
            kinds = list(needs(db, question))
            unless_added = list(kinds - needs(db, question, is_added=True).keys()) if question else []
            held = items.of_kinds(db, kinds, among=leases.held(db, rater_id))
            if len(held) >= at_least or not (free := leases.find_free(db, rater_id, kinds, unless_added)):
                return held, None
            return held, lambda db: leases.take_site(db, rater_id, kinds, free, unless_added)

    while True:
        held, take = rerunning(look)
        if take is None:
            return held
        store.transact(take)
