"""Which items match a filter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from ...judge.judgments import Rater, Secret
from ...judge.questions import VERDICTS
from ...judge.search import Hit, SearchQuery
from ...judge.system_colours import SystemColours
from ...storage.queries import facts, items, protocols, replies, rulings, workspace
from ...storage.queries.systems import names_as_added
from ...storage.rows import Db
from ...storage.search import index
from ...storage.store import Store
from ..review.blindness import secrets
from ..review.route import done_by, needs
from . import runs, verdicts

if TYPE_CHECKING:
    from ...storage.search.matching import Searchable

STATES = ("Open", "Done", "Draft", "Flagged", "Cannot judge", *reversed(VERDICTS))
"""What the rater has done with an item."""
OPEN_EYED_STATES = ("People disagree", "Any raters disagree")


@dataclass(frozen=True, slots=True)
class Filter:
    """An item must meet every part that is given. Ranges include their ends."""

    text: str = ""
    state: str = ""
    category: str = ""
    system_id: str = ""
    blind: bool = True
    """When False, rows name the system and others' answers, and others' flags and notes count."""
    verdict: str = ""
    question: str = ""
    """The one that `verdict` answers. By default, any."""
    cause: str = ""
    rater_id: str = ""
    """Whose verdict and cause. By default, what people settled on."""
    min_turns: int | None = None
    max_turns: int | None = None
    min_cost: float | None = None
    max_cost: float | None = None
    metadata: Sequence[str] = ()
    """Conditions such as `browser=firefox`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "metadata", tuple(self.metadata))  # a saved view gives a list

    @property
    def asks_of_runs(self) -> bool:
        """A price or a setting can give a system away, as its name does."""
        return bool(self.system_id or self.metadata) or (self.min_cost, self.max_cost) != (None, None)

    @property
    def tells(self) -> tuple[Secret, ...]:
        """What it gives away about an item that it matches."""
        answers = self.state in OPEN_EYED_STATES or self.verdict or self.cause or self.text.strip()
        return () if self.blind else tuple(sorted(secrets(system=self.asks_of_runs, answers=answers)))

    def allowed_to(self, rater: Rater) -> Self:
        """Someone who is blind filters by their own answers, and by nothing that is hidden."""
        if not self.blind:
            return self
        state = "" if self.state in OPEN_EYED_STATES else self.state
        return replace(
            self, state=state, rater_id=rater.id, system_id="", min_cost=None, max_cost=None, metadata=()
        )


@dataclass(frozen=True, slots=True)
class FilterChoices:
    """What there is to filter by, and to show."""

    categories: list[str] = field(default_factory=list)
    systems: dict[str, str] = field(default_factory=dict)
    views: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The rater's saved filters, by name."""
    verdicts: dict[str, list[str]] = field(default_factory=dict)
    """By the name of their question."""
    causes: list[str] = field(default_factory=list)
    raters: dict[str, str] = field(default_factory=dict)
    has_evidence: bool = True
    has_instructions: bool = True
    colours: SystemColours = field(default_factory=SystemColours, compare=False)


@dataclass(frozen=True, slots=True)
class Listing:
    item_ids: list[str]
    total: int
    done: set[str]
    drafts: set[str]
    flags: set[str]
    excluded: dict[str, str]


def choices(db: Db, rater: Rater) -> FilterChoices:
    by_name = {name: system_id for system_id, name in sorted(facts.system_names(db).items())}
    return FilterChoices(
        items.categories(db),
        {by_name[name]: name for name in sorted(by_name)},
        workspace.bookmark(db, rater.id, "views") or {},
        verdicts.offered(db),
        verdicts.offered_causes(db),
        verdicts.rater_names(db),
        items.any_evidence(db),
        items.any_instruction(db),
        SystemColours(names_as_added(db)),
    )


class Finder:
    """`find`, for someone who is typing: a new text reads only the index. Make a new one after a change."""

    def __init__(self, store: Store, rater: Rater) -> None:
        self._store, self._rater = store, rater
        self._last: _Unsearched | None = None

    def find(self, wanted: Filter) -> Listing:
        others, query, last = replace(wanted, text=""), SearchQuery.parse(wanted.text), self._last
        if last is None or last.wanted != others:
            last = self._last = _Unsearched(others, find(self._store, self._rater, others))
        if not query.terms:
            return last.listing
        with self._store.read() as db:
            found = last.searchable.matching(db, query, blind_as=self._rater if wanted.blind else None)
        return replace(last.listing, item_ids=found)


@dataclass(frozen=True)
class _Unsearched:
    """The items that meet all of a filter but its text."""

    wanted: Filter
    listing: Listing

    @cached_property
    def searchable(self) -> "Searchable":
        return _searchable(self.listing.item_ids)


def _searchable(item_ids: Sequence[str]) -> "Searchable":
    from ...storage.search.matching import Searchable  # it loads NumPy, which the window starts without

    return Searchable(item_ids)


def find(store: Store, rater: Rater, wanted: Filter) -> Listing:
    wanted = wanted.allowed_to(rater)
    with store.read() as db:
        found, total = matching(store, db, wanted, blind_as=rater if wanted.blind else None)
        flags = replies.flagged(db, rater.id if wanted.blind else None)
        done, drafts = done_by(db, rater), items.drafted(db, rater.id)
        if wanted.state == "Open":
            found = [each for each in found if each not in done]
        elif wanted.state:
            known = {"Done": done, "Draft": drafts, "Flagged": flags}.get(wanted.state)
            in_state = _in_state(db, rater, wanted.state) if known is None else known
            found = [each for each in found if each in in_state]
        return Listing(found, total, done, drafts, flags, rulings.excluded_items(db))


def matching(store: Store, db: Db, wanted: Filter, *, blind_as: Rater | None) -> tuple[list[str], int]:
    """The items that meet all but `wanted.state`, in the project's order, and how many there are in all."""
    found = items.search(db, list(needs(db)))
    total = len(found)
    for allowed in _conditions(store, db, wanted.allowed_to(blind_as) if blind_as else wanted):
        found = list(filter(allowed.__contains__, found))
    if (query := SearchQuery.parse(wanted.text)).terms:
        found = _searchable(found).matching(db, query, blind_as=blind_as)
    return found, total


def hits(db: Db, rater: Rater, wanted: Filter, item_ids: Sequence[str]) -> dict[str, Hit]:
    """Where the filter's text is in each of these items."""
    query = SearchQuery.parse(wanted.text)
    return index.hits(db, query, item_ids, blind_as=rater if wanted.blind else None) if query.terms else {}


def _conditions(store: Store, db: Db, wanted: Filter) -> Iterator[set[str]]:
    if wanted.category:
        yield items.in_category(db, wanted.category)
    if wanted.system_id:
        yield runs.of_system(db, wanted.system_id)
    if (wanted.min_turns, wanted.max_turns) != (None, None):
        yield items.with_turns(db, wanted.min_turns, wanted.max_turns)
    if (wanted.min_cost, wanted.max_cost) != (None, None):
        yield runs.costing(db, wanted.min_cost, wanted.max_cost)
    if wanted.metadata:
        yield runs.with_metadata(db, wanted.metadata)
    if wanted.verdict or wanted.cause:
        said = (
            verdicts.OwnVerdicts(db, wanted.rater_id)
            if wanted.rater_id
            else verdicts.FinalVerdicts(store, db)
        )
        if wanted.verdict:
            yield said.giving(wanted.verdict, wanted.question)
        if wanted.cause:
            yield said.blaming(wanted.cause)


def _in_state(db: Db, rater: Rater, state: str) -> set[str]:
    if state in OPEN_EYED_STATES:
        asked = (q for protocol in protocols.in_force(db).values() for q in protocol.questions.values())
        return items.disputed(db, (q.id for q in asked if q.labels), with_models=state != "People disagree")
    return items.abstained(db, rater.id) if state == "Cannot judge" else items.answered(db, rater.id, state)
