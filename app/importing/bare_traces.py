"""A trajectory that was imported alone, and the same one in its job: they are one item, the job's."""

from collections import defaultdict
from collections.abc import Iterable

from ...judge.facts import JOINED, Key
from ...judge.records import Item
from ...storage.formats.bundles import Bundle
from ...storage.queries import facts, imported, judgments
from ...storage.queries.in_use import unused_ids
from ...storage.rows import Db, get_many
from .answers.moving import Destination, move_answers

TRACE_IDS = {False: Key("trace_ids", hidden=True), True: Key("bare_trace_ids", hidden=True)}
"""Facts about an item, by whether it came without its job: its `Bundle.trace_ids`."""


class BareTraces:
    """Alone, a trajectory does not tell its dataset, its settings or even its task's name."""

    def __init__(self, db: Db) -> None:
        self._item_ids: dict[tuple[bool, str], set[str]] = defaultdict(set)
        whole, bare = (facts.values(db, TRACE_IDS[each]) for each in (False, True))
        stated = bare | whole  # an item that its job has completed is bare no more
        for item_id in stated.keys() - unused_ids(db) if stated else ():
            self._note(item_id, stated[item_id], item_id not in whole)

    def meet(self, bundle: Bundle) -> None:
        if bundle.trace_ids:
            self._note(bundle.cases[0].item.id, bundle.trace_ids, bundle.is_bare)

    def twins(self, bundle: Bundle) -> set[str]:
        """The ids of other items that hold its trajectory: bare ones, or for a bare one its job's."""
        found = {e for each in bundle.trace_ids for e in self._item_ids.get((not bundle.is_bare, each), ())}
        return found and found - {bundle.cases[0].item.id}

    def has_twin_answered_on_less(self, db: Db, bundle: Bundle) -> bool:
        case = bundle.cases[0]
        own, shown = {each.rater.id for each in case.verdicts}, [each.screenshot_id for each in case.turns]
        answers = judgments.current(db, self.twins(bundle)).values()
        answered = (
            each.item_id for each in answers if each.status == "answered" and each.rater_id not in own
        )
        attempt_ids = (each.attempt_id or "" for each in get_many(db, Item, answered).values())
        tracks = imported.tracks(db, attempt_ids).values()
        return any([each.screenshot_id for each in track] != shown for track in tracks)

    def replace_twins(self, db: Db, bundle: Bundle) -> None:
        """Call it once the attempt is written. Its bare twins go, and it gets their answers."""
        if bundle.is_bare or not (twins := self.twins(bundle)):
            return
        item_id, cells = bundle.cases[0].item.id, judgments.current(db, twins)
        move_answers(db, {(e.item_id, e.question_id): Destination(item_id, e.question_id) for e in cells})
        imported.rely_on_items(db, twins)  # or withdrawing their import would take the answers along
        for each in twins:
            facts.revise(db, each, JOINED, item_id)

    def _note(self, item_id: str, trace_ids: Iterable[str], is_bare: bool) -> None:
        for each in trace_ids:
            self._item_ids[is_bare, each].add(item_id)
