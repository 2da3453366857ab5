"""People's current answers and their queues as arrays, for counting the work on a study of any size."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property
from itertools import product
from typing import Any, NamedTuple, cast

import numpy as np

from ...judge.errors import unknown
from ...judge.judgments import Judgment, Rater
from ...judge.protocol import Review
from ...judge.questions import Question
from ...judge.records import Level
from ...judge.stats.figure import Ints, Mask
from ...storage.queries import judgments, levels, protocols, raters, ratings, rulings, team_columns
from ...storage.queries.joined import IdPlaces, split_groups
from ...storage.rows import Db
from ..review.draft import needed
from ..study.items import Factor
from ..study.revisions import latest_rows

Said = dict[str, dict[str, Judgment]]
"""An item's current answers by question id, then by rater id. A question that has none gives an empty one."""


class Asking(NamedTuple):
    """A question, as it is asked of the items of one benchmark and level."""

    benchmark: str
    question: Question
    is_needed: bool
    review: Review


class Tally:
    """Items, askings and raters go by their positions in `item_ids`, `askings` and `raters`.

    The items are those that something is asked of, in the project's order, without the faulty test cases.
    The columns `item`, `asking`, `rater`, `duration_ms` and `statement` have a row for each of people's
    current answers to what is asked, sorted by the first three. Retractions are left out.
    With `among`, only those items are read, which is quick for a few.
    """

    def __init__(self, db: Db, *, among: Collection[str] | None = None) -> None:
        self._among = among
        self.protocols, self.raters = protocols.in_force(db), judgments.raters(db)
        self.rater_places = raters.places(db, [each.id for each in self.raters])
        self._read_items(db)
        self._read_answers(db)

    def _read_items(self, db: Db) -> None:
        columns = ratings.items(db, among=self._among)
        benchmark, level = Factor.of(columns.benchmarks), Factor.of(columns.levels)
        added = levels.added_ids(db, self._among)
        self.askings: list[Asking] = []
        self._of_kinds: list[dict[str, int]] = []
        """For each kind of item, the positions in `askings` by question id. The `ADDED` kinds come last."""
        for kind_of_item in product((False, True) if added else (False,), benchmark.names, level.names):
            asked = self._asked_of(*kind_of_item)
            self._of_kinds.append({each: len(self.askings) + n for n, each in enumerate(asked)})
            self.askings += asked.values()
        kind, order = benchmark.codes * len(level.names) + level.codes, columns.order()
        if added:
            kind[np.array([each in added for each in columns.ids], bool)] += len(self._of_kinds) // 2
        asked_of = order[np.array([bool(each) for each in self._of_kinds], bool)[kind[order]]]
        ids, faulty = np.array(columns.ids, object), rulings.excluded_items(db, among=self._among)
        kept = asked_of[[each not in faulty for each in ids[asked_of]]] if faulty else asked_of
        self.item_ids: list[str] = ids[kept].tolist()
        self.places, self.faulty_items = IdPlaces(self.item_ids), len(asked_of) - len(kept)
        self._kind, self._task_ids, self._kept = kind[kept], columns.task_ids, kept

    def _asked_of(self, is_added: bool, benchmark: str, level: str) -> dict[str, Asking]:
        if (protocol := self.protocols.get(benchmark)) is None:
            return {}
        asked = protocol.asks(cast(Level, level), is_added=is_added)
        must = {each.id for each in needed(asked)}
        return {each.id: Asking(benchmark, each, each.id in must, protocol.review) for each in asked}

    def _read_answers(self, db: Db) -> None:
        question_ids = sorted({each for some in self._of_kinds for each in some})
        people = {each: at for each, at in self.rater_places.items() if self.raters[at].kind == "human"}
        found = team_columns.answers(db, self.places, question_ids, people, self._among)
        self._ids = cache(lambda: split_groups(found.joined_ids))
        self.statements: Sequence[Judgment] = found.said.distinct
        """What was said, by the numbers in `statement`. These have no cell, id or note."""
        askings = [[some.get(each, -1) for each in question_ids] for some in self._of_kinds]
        rows = np.flatnonzero(found.item >= 0)
        table = np.array(askings, np.int64).reshape(len(askings), len(question_ids))
        asking = np.full(len(found.item), -1)
        asking[rows] = table[self._kind[found.item[rows]], found.question[rows]]
        rows = np.flatnonzero(asking >= 0)
        cells = (found.item * len(self.askings) + asking) * len(self.raters) + found.rater
        distinct, cells[rows] = np.unique(cells[rows], return_inverse=True)
        rows = latest_rows(rows, cells, len(distinct), found.revision[rows], self._ids)
        stands = np.array([each.status != "retracted" for each in self.statements], bool)
        self._rows = rows = rows[stands[found.said.codes[rows]]]
        self.item, self.asking, self.rater = found.item[rows], asking[rows], found.rater[rows]
        self.duration_ms, self.statement = found.duration_ms[rows], found.said.codes[rows]

    @cached_property
    def tasks(self) -> Ints:
        """For each item, its task's position among the sorted ids."""
        return np.asarray(Factor.of(self._task_ids).codes[self._kept])

    @cached_property
    def is_answered(self) -> Mask:
        return np.asarray(
            np.array([each.status == "answered" for each in self.statements], bool)[self.statement]
        )

    @cached_property
    def place(self) -> Ints:
        """For each row, one number for its item and asking."""
        return np.asarray(self.item * len(self.askings) + self.asking)

    @property
    def raters_wanted(self) -> Ints:
        """For each item, how many people its protocol asks for."""
        wanted = (
            max((self.askings[n].review.raters for n in each.values()), default=0) for each in self._of_kinds
        )
        return np.asarray(np.fromiter(wanted, np.int64)[self._kind])

    def named(self, name: str, *, or_model: bool = False) -> Rater:
        known = [rater for rater in self.raters if or_model or rater.kind == "human"]
        if found := next((rater for rater in known if rater.name == name.strip()), None):
            return found
        raise unknown("rater", name, (rater.name for rater in known))

    def asked(self, item: int) -> dict[str, Asking]:
        """By question id."""
        return {each: self.askings[n] for each, n in self._of_kinds[self._kind[item]].items()}

    def in_full(self, db: Db, item_ids: Iterable[str]) -> dict[int, Said]:
        """Of a few items, in order, whole judgments: models' too, and those to questions no longer asked."""
        items = sorted(each for each in self.places.among(item_ids).tolist() if each >= 0)
        found: dict[str, Said] = {self.item_ids[each]: defaultdict(dict) for each in items}
        for said in judgments.current(db, found).values():
            if said.trial == 0 and said.status != "retracted":
                found[said.item_id][said.question_id][said.rater_id] = said
        return dict(zip(items, found.values(), strict=True))

    def items_asked(self, askings: Iterable[int]) -> Mask:
        wanted = set(askings)
        return np.asarray(
            np.array([not wanted.isdisjoint(each.values()) for each in self._of_kinds], bool)[self._kind]
        )

    def place_of(self, item: int, question_id: str) -> int | None:
        """None if the question is not asked of the item."""
        asking = self._of_kinds[self._kind[item]].get(question_id)
        return None if asking is None else item * len(self.askings) + asking

    def rows_at(self, place: int | None) -> range:
        return range(0) if place is None else range(*self.place.searchsorted((place, place + 1)))

    def value(self, row: int) -> Any:
        return self.statements[self.statement[row]].value

    def answer_id(self, row: int) -> str:
        return self._ids()[int(self._rows[row])]

    def finished(self, *, answered: bool = False, excused: Mask | None = None) -> Ints:
        """`pair` numbers of who has answered an item, or unless `answered`, said that they cannot judge it.

        On the `excused` items, a question that nobody did that to is not needed.
        """
        is_needed = [each.is_needed for each in self.askings]
        rows = np.flatnonzero(np.array(is_needed, bool)[self.asking] & (self.is_answered | (not answered)))
        pairs, counts = np.unique(self.pair(self.item[rows], self.rater[rows]), return_counts=True)
        needs = np.array([sum(is_needed[n] for n in each.values()) for each in self._of_kinds], np.int64)
        needs = needs[self._kind]
        if excused is not None and excused.any():
            firsts = rows[np.diff(self.place[rows], prepend=-1) > 0]
            needs = np.where(excused, np.bincount(self.item[firsts], minlength=len(needs)), needs)
        return np.asarray(pairs[counts == needs[self.items_of(pairs)]])

    def queues(self, db: Db) -> "Queues":
        item, rater = team_columns.ever_assigned(db, self.places, self.rater_places, self._among)
        gone = team_columns.taken_back(db, self.places, self.rater_places, self._among)
        pairs = np.unique(self.pair(item, rater)[item >= 0], return_counts=True)[0]
        for each, items in gone.items():
            pairs = pairs[~np.isin(pairs, self.pair(items, each))]
        return Queues(pairs, set(np.flatnonzero(np.bincount(rater)).tolist()), set(gone))

    def team(self, queues: "Queues", awaited: Ints) -> list[Rater]:
        """The people who have a queue. One whose items were taken back is listed only if given new ones."""
        working = (queues.given - queues.gone) | set(np.flatnonzero(self.per_rater(awaited)).tolist())
        return [rater for n, rater in enumerate(self.raters) if n in working and rater.kind == "human"]

    def by_item(self, pairs: Ints) -> dict[str, set[str]]:
        """Rater ids by item id, for the items that have any."""
        found = defaultdict(set)
        for item, rater in zip(self.items_of(pairs).tolist(), self.raters_of(pairs).tolist(), strict=True):
            found[self.item_ids[item]].add(self.raters[rater].id)
        return dict(found)

    def pair(self, item: Ints, rater: Ints | int) -> Ints:
        """One number for an item and a rater."""
        return item * len(self.raters) + rater

    def items_of(self, pairs: Ints) -> Ints:
        return pairs // len(self.raters)

    def raters_of(self, pairs: Ints) -> Ints:
        return pairs % len(self.raters)

    def per_item(self, pairs: Ints) -> Ints:
        return np.bincount(self.items_of(pairs), minlength=len(self.item_ids))

    def per_rater(self, pairs: Ints) -> list[int]:
        return list(np.bincount(self.raters_of(pairs), minlength=len(self.raters)).tolist())


class Queues(NamedTuple):
    pairs: Ints
    """Whose queue each item is in, as `Tally.pair` numbers."""
    given: set[int]
    """The raters who have ever been given an item."""
    gone: set[int]
    """Those from whom one has been taken back."""
