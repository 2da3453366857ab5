"""How far two raters, people or models, box the same things."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...judge.errors import ProofdeskError
from ...judge.geometry import Box
from ...judge.judgments import Judgment
from ...judge.questions import BoxesQuestion
from ...judge.records import TABLE_BENCHMARK
from ...judge.stats.boxes import THRESHOLDS, BoxAgreement, box_agreement
from ...storage.queries import protocols, remarks
from ...storage.rows import Db
from .tally import Tally


@dataclass(frozen=True, slots=True)
class BoxComparison:
    question: str
    first: str
    second: str
    by_iou: Mapping[str, BoxAgreement]
    """By the least overlap at which two boxes match: 0.25, 0.5 and 0.75."""


def compare_boxes(db: Db, names: Sequence[str] = ()) -> list[BoxComparison]:
    """Between the two raters named, or between every two who share an item on which either drew a box."""
    if len(set(names)) not in (0, 2):
        raise ProofdeskError("Name two different raters, or none to compare them all.")
    asked = (question for each in protocols.in_force(db).values() for question in each.questions.values())
    boxed = {each.id for each in asked if isinstance(each, BoxesQuestion)}
    with_boxes = remarks.items_with_answers_to(db, boxed)
    if not (names or with_boxes):
        return []
    tally = Tally(db)
    raters = {each.id: each for each in [tally.named(name, or_model=True) for name in names] or tally.raters}
    graders, rater_ids = _Graders(tally, boxed, with_boxes), list(raters)
    shared: dict[tuple[str, str, str], list[tuple[int, list[Box], list[Box]]]] = defaultdict(list)
    for item, said in tally.in_full(db, with_boxes).items():
        for question_id, asking in tally.asked(item).items():
            if question_id in boxed:
                drawn = _drawn(graders.of(item), said[question_id].values())
                for a, b in combinations([each for each in rater_ids if each in drawn], 2):
                    shared[asking.question.name, a, b].append((tally.tasks[item], drawn[a], drawn[b]))
    blank, found = graders.sharing_blank_items(), []
    for name, a, b in {*shared, *(each for each in blank if names and list(each[1:]) == rater_ids)}:
        answers = [(first, second) for _, first, second in shared[name, a, b]]
        tasks = np.unique([task for task, *_ in shared[name, a, b]], return_inverse=True)[1]
        if names or any(first or second for first, second in answers):
            by_iou = {
                str(least): box_agreement(answers, tasks, least, blank_items=blank[name, a, b])
                for least in THRESHOLDS
            }
            found.append(BoxComparison(name, raters[a].name, raters[b].name, by_iou))
    return sorted(found, key=lambda each: (each.question, each.first, each.second))


def _drawn(graders: Iterable[str], said: Collection[Judgment]) -> dict[str, list[Box]]:
    """A person who graded the item and drew nothing found nothing. A model with no answer was not asked.

    Whoever had seen another rater's answer is left out.
    """
    drawn: dict[str, list[Box]] = {rater_id: [] for rater_id in graders}
    drawn |= {each.rater_id: [*map(Box.from_json, each.value)] for each in said if each.status == "answered"}
    swayed = {each.rater_id for each in said if "answers" in each.seen}
    return {rater_id: boxes for rater_id, boxes in drawn.items() if rater_id not in swayed}


class _Graders:
    """The people who graded each item. Most items have no box, and those are only counted."""

    def __init__(self, tally: Tally, boxed: Collection[str], with_boxes: Collection[str]) -> None:
        # A table does not say which of its questions each item was asked.
        of_tables = tally.items_asked(
            n for n, each in enumerate(tally.askings) if each.benchmark == TABLE_BENCHMARK
        )
        pairs = tally.finished(answered=True, excused=of_tables)
        self._tally, self._boxed = tally, boxed
        self._item, self._rater = tally.items_of(pairs), tally.raters_of(pairs)
        self._with_boxes = tally.places.among(with_boxes)

    def of(self, item: int) -> list[str]:
        start, end = self._item.searchsorted((item, item + 1))
        return [self._tally.raters[each].id for each in self._rater[start:end]]

    def sharing_blank_items(self) -> Counter[tuple[str, str, str]]:
        """By a question's name and two people's ids, the items that both graded and nobody put a box on."""
        from scipy.sparse import coo_array

        tally, counts = self._tally, Counter[tuple[str, str, str]]()
        is_blank = ~np.isin(self._item, self._with_boxes)
        for number, asking in enumerate(tally.askings):
            if asking.question.id in self._boxed:
                rows = np.flatnonzero(is_blank & tally.items_asked([number])[self._item])
                cells, shape = (self._item[rows], self._rater[rows]), (len(tally.item_ids), len(tally.raters))
                graded = coo_array((np.ones(len(rows), np.int64), cells), shape)
                for (a, b), count in (graded.T @ graded).todok().items():
                    counts[asking.question.name, tally.raters[a].id, tally.raters[b].id] += int(count)
        return counts
