"""Stated answers as judgments: each checked against its question, and one for each cell."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from ....judge.errors import ProofdeskError
from ....judge.geometry import Box
from ....judge.judgments import Cell, Judgment, Rater
from ....judge.questions import Question
from ....judge.records import Item
from ....storage.formats.label_columns import AnswererKind
from ....storage.formats.label_table import LabelRow
from ....storage.formats.problems import Problem
from ....storage.queries import evidence, imported
from ....storage.queries.names import NamedItem
from ....storage.rows import Db, stored_ids
from ..catalog import Catalog
from ..inference import ITEMISED_TYPES, value_for
from .raters import RaterFinder
from .source import REMEMBERED, Place, StatedAnswer, Statement, mapping_advice

Seat = tuple[str, str, int]
"""A cell without its item: the ids of a question and a rater, and the trial."""


@dataclass(frozen=True, slots=True, eq=False)
class CheckedAnswer:
    """Items that got the same answer may share one."""

    stated: StatedAnswer
    question: Question
    rater: Rater
    kind: AnswererKind
    judgment: Judgment
    """It has no item and no note."""
    seat: Seat
    id_of: Callable[[str, str], str]
    """`judgment.imported_ids()`."""


Placed = tuple[Place, CheckedAnswer, str]
"""With its note."""


class AnswerChecker:
    """`refuse` is told of each answer, or box, that is invalid."""

    def __init__(
        self, catalog: Catalog, raters: RaterFinder, question_advice: str, refuse: Callable[[Problem], None]
    ) -> None:
        self._catalog, self._raters = catalog, raters
        self._question_advice, self.refuse = question_advice, refuse
        self._questions: dict[tuple[str, str, str], tuple[Question, str]] = {}
        self._values: dict[tuple[str, str], Any] = {}
        self._for_any_item: dict[tuple[StatedAnswer, str, str], CheckedAnswer] = {}

    def checked(self, db: Db, item: NamedItem, answers: Iterable[Statement]) -> list[Placed]:
        by_seat: dict[tuple[Seat, AnswererKind], Placed] = {}
        for place, stated, note in answers:
            try:
                answer = self._for_any_item.get((stated, item.benchmark, item.level))
                answer = answer or self._checked(db, item, place, stated)
                key, placed = (answer.seat, answer.kind), (place, answer, note)
                by_seat[key] = _joined(by_seat[key], placed, item) if key in by_seat else placed
            except ProofdeskError as error:
                whose = "" if isinstance(place, LabelRow) else f"the answer of {stated.rater.name}: "
                self.refuse(place.problem(whose + str(error).rstrip(".")))
        return list(by_seat.values())

    def _checked(self, db: Db, item: NamedItem, place: Place, stated: StatedAnswer) -> CheckedAnswer:
        if max(len(self._values), len(self._for_any_item)) > REMEMBERED:
            self._values.clear()
            self._for_any_item.clear()
        question, question_id = self._question(item, stated.question)
        rater, kind = self._raters.find(stated.rater)
        unanswered = stated.status or ("failed" if kind == "model" else "abstained")
        fields = {"item_id": "", "question_id": question_id, "rater_id": rater.id, **stated.fields}
        if trial := fields.get("trial", 0):
            _check_trial(rater, trial)
        if stated.question_type in ITEMISED_TYPES and question.stated_type == "text":
            # Only a protocol gives its scale, so it is kept as text.
            fields["details"] = {"question_type": stated.question_type, **fields["details"]}
        if isinstance(said := stated.value, list):
            value, suits_any_item = self._boxes(question, said, place), False
        else:
            value = self._value(
                db, Cell(item.id, question_id, rater.id, trial), question, said, stated.written
            )
            suits_any_item = said is None or (question_id, said) in self._values
        if question.turns(value):
            suits_any_item = False
            # An item that only a table describes has no turns to hold the answer against.
            if stored_ids(db, Item, [item.id]) and (turns := evidence.of_item(db, item.id).turns):
                question.check_turns(value, len(turns))
        judgment = Judgment(status=unanswered if value is None else "answered", value=value, **fields)
        judgment = judgment.having_seen(stated.seen) if stated.seen else judgment
        seat = question_id, rater.id, trial
        answer = CheckedAnswer(stated, question, rater, kind, judgment, seat, judgment.imported_ids())
        if suits_any_item:
            self._for_any_item[stated, item.benchmark, item.level] = answer
        return answer

    def _question(self, item: NamedItem, name: str) -> tuple[Question, str]:
        """With its id, which is slow to compute."""
        if (key := (item.benchmark, item.level, name)) not in self._questions:
            if (question := self._catalog.question_called(item, name)) is None:
                asked = ", ".join(self._catalog.asked_of(item)) or "none"
                advice = self._question_advice.format(name=name)
                raise ProofdeskError(
                    f"“{item.name}” has no question “{name}”; its questions are {asked}{advice}"
                )
            self._questions[key] = question, question.id
        return self._questions[key]

    def _value(self, db: Db, cell: Cell, question: Question, said: str | None, written: str) -> Any:
        """One that the project holds already passes: a benchmark's own parser may have left the scale."""
        if said is None:
            return None
        if (key := (cell.question_id, said)) not in self._values:
            value = value_for(question, said)
            try:
                self._values[key] = question.check(value)
            except ProofdeskError as error:
                history = imported.histories(db, [cell.item_id]).get(cell, ())
                if value is not None and any(each.value == value for each in history):
                    return value
                if isinstance(value, list | dict):
                    raise
                raise ProofdeskError(f"{error}. {mapping_advice(written.strip())}") from None
        return self._values[key]

    def _boxes(self, question: Question, drawn: list[Box], place: Place) -> Any:
        question.check([])
        spelled = {each.strip().casefold(): each for each in question.options}
        boxes = []
        for box in drawn:
            label = spelled.get(box.label.strip().casefold(), box.label)
            try:
                boxes += question.check([replace(box, label=label)])
            except ProofdeskError as error:
                self.refuse(place.problem(f"a box: {error}"))
        if drawn and not boxes:
            raise ProofdeskError("none of its boxes is left")
        return question.check(boxes)


def _check_trial(rater: Rater, trial: int) -> None:
    if rater.kind == "human":
        raise ProofdeskError(
            f"{rater.name} is a person, and only a model has a trial above 0, such as {trial} here. "
            "If these are repeated runs of a system, name their items like t1~1 and t1~2, in one cluster"
        )


def _joined(earlier: Placed, later: Placed, item: NamedItem) -> Placed:
    """Of two answers in one cell. A rater's boxes on an item's several pictures are one answer."""
    (there, first, first_note), (here, second, second_note) = earlier, later
    ours, theirs = first.judgment, second.judgment
    if isinstance(first.stated.value, list) and isinstance(second.stated.value, list):
        both = replace(theirs, value=ours.value + theirs.value)
        return here, replace(second, judgment=both, id_of=both.imported_ids()), second_note or first_note
    if theirs.value is None or theirs.value == ours.value:
        return earlier
    if ours.value is None:
        return later
    where = (
        f"on line {there.line}" if there.line and there.file == here.file else f"in {there.problem('').place}"
    )
    said = f"“{second.stated.written.strip()}” here, but “{first.stated.written.strip()}” {where}"
    raise ProofdeskError(
        f"{second.rater.name} answers “{second.question.name}” for “{item.name}” with {said}"
    )
