"""What the raters of annotated pictures said, as judgments. An answer that does not fit is left out alone."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ...judge.errors import ProofdeskError
from ...judge.geometry import Box
from ...judge.judgments import Cell, Judgment, Rater
from ...judge.questions import Question
from ...storage.formats.annotated import Marking
from ...storage.formats.outlines import PICTURE_SIZE, is_same
from ...storage.formats.text import as_text
from ...storage.queries.names import NamedItem
from .annotated_items import Shown
from .annotated_questions import BENCHMARK
from .catalog import Catalog
from .inference import value_for
from .report import ImportReport

SKIPPED = "skipped"


class Answers:
    """Of one item. A rater's boxes on its several pictures join into one answer."""

    def __init__(
        self,
        item: NamedItem,
        catalog: Catalog,
        histories: Mapping[Cell, list[Judgment]],
        report: ImportReport,
    ) -> None:
        self._item, self._catalog, self._histories, self._report = item, catalog, histories, report
        self._by_origin = {j.details.get("origin"): j.rater_id for each in histories.values() for j in each}
        self._said: dict[Cell, tuple[Judgment, Rater, Shown]] = {}

    def add(self, shown: Shown, marking: Marking) -> None:
        """Two exports may call one person differently, so an annotation that is known keeps its rater."""
        rater = self._catalog.raters.get(self._by_origin.get(marking.origin, ""))
        rater = rater or self._catalog.rater(marking.kind, marking.rater)
        asked = self._catalog.asked_of(self._item).values()
        abstained = marking.abstained | {q.name: SKIPPED for q in asked if marking.skipped and q.is_required}
        if not (marking.answers or abstained) and (marking.note or marking.kept or marking.skipped):
            self._report.leave_out(shown.picture.problem(f"{rater.name} answers no question"))
        for name in {**abstained, **marking.answers}:
            try:
                question = self._question(name, marking.answers.get(name))
                said = Judgment(self._item.id, question.id, rater.id, status="abstained")
                if name in marking.answers:
                    value = self._value(question, marking.answers[name], shown)
                    said = replace(said, status="answered", value=value)
                self._keep(_in_circumstances(said, name, marking, abstained), rater, shown)
            except ProofdeskError as error:
                self._report.leave_out(shown.picture.problem(f"the answer of {rater.name}: {error}"))

    def new_records(self) -> Iterator[object]:
        """An old file never undoes a later answer."""
        report = self._report
        for cell, (new, rater, shown) in self._said.items():
            history = self._histories.get(cell, [])
            current = history[-1] if history else None
            if current and _repeats(new, current):
                report.already_there["judgments"] += new.status == "answered"
                continue
            if current and (current.created_ms is not None or any(_repeats(new, each) for each in history)):
                cause = f"{rater.name} has since answered otherwise; that answer is kept"
                report.leave_out(shown.picture.problem(cause))
                continue
            if current and current.status == "answered":
                report.revised += 1
            elif new.status == "answered":
                report.added["judgments"] += 1
            else:
                report.unanswered += 1
            yield from (rater, replace(new, revision=current.revision + 1 if current else 1).imported())

    def _question(self, name: str, said: Any) -> Question:
        """Boxes find the item's only question that takes any, whatever their field is called."""
        asked = self._catalog.asked_of(self._item)
        for_boxes = [each for each in asked.values() if each.type == "boxes" and isinstance(said, list)]
        if found := self._catalog.question_called(self._item, name):
            return found
        if len(for_boxes) == 1:
            return for_boxes[0]
        raise ProofdeskError(
            f"the item has no question “{name}”. Give --map {name}=ONE of {', '.join(asked)}"
        )

    def _value(self, question: Question, said: Any, shown: Shown) -> Any:
        if not isinstance(said, list):
            return question.check(value_for(question, as_text(said)))
        spelled = {each.strip().casefold(): each for each in question.options}
        boxes = []
        for box in said:
            label = spelled.get(box.label.strip().casefold(), box.label)
            try:
                boxes += question.check(
                    [replace(box, label=label, image=shown.image_id, extra=self._extra(box, shown))]
                )
            except ProofdeskError as error:
                if question.type != "boxes":
                    raise
                self._report.leave_out(shown.picture.problem(f"a box: {error}"))
        if said and not boxes:
            raise ProofdeskError("none of its boxes is left")
        return question.check(boxes)

    def _extra(self, box: Box, shown: Shown) -> dict[str, Any]:
        """An item that was made from pictures has turns of its own."""
        stale = ("turn", "viewport") if self._item.benchmark == BENCHMARK else ()
        size = shown.picture.size if shown.image_id is None else None
        extra = {key: value for key, value in box.extra.items() if key not in stale}
        return extra | ({PICTURE_SIZE: list(size)} if size else {})

    def _keep(self, said: Judgment, rater: Rater, shown: Shown) -> None:
        first, _, _ = self._said.setdefault(said.cell, (said, rater, shown))
        if first is said:
            return
        if isinstance(first.value, list) and isinstance(said.value, list):
            joined = replace(said, value=first.value + said.value, note=said.note or first.note)
            self._said[said.cell] = joined, rater, shown
        elif first.value != said.value:
            raise ProofdeskError(f"it is {said.value!r} here, but was {first.value!r} earlier in the files")


def _in_circumstances(said: Judgment, name: str, marking: Marking, abstained: Mapping[str, str]) -> Judgment:
    details = {"origin": marking.origin, "kept": marking.kept}
    return replace(
        said,
        reason=abstained.get(name, "") if said.value is None else "",
        note=marking.notes.get(name, marking.note),
        blind=name not in marking.not_blind,
        duration_ms=marking.duration_ms,
        details={key: value for key, value in details.items() if value},
    )


def _repeats(new: Judgment, old: Judgment) -> bool:
    same_note = not new.note or new.note.split() == old.note.split()
    if not (isinstance(new.value, list) and isinstance(old.value, list)):
        return (new.status, new.value) == (old.status, old.value) and same_note
    ours, theirs = ([Box.from_json(box) for box in each.value] for each in (new, old))
    return same_note and len(ours) == len(theirs) and all(any(is_same(a, b) for b in theirs) for a in ours)
