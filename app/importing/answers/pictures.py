"""Annotated pictures, from Label Studio, COCO or labelme, as a source of answers."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ....judge.geometry import Box
from ....judge.questions import BoxesQuestion, ChoiceQuestion, Question
from ....judge.wording import counted
from ....storage.formats.annotations.annotated import Annotated, AnnotatedPicture, Marking
from ....storage.formats.annotations.outlines import PICTURE_SIZE
from ....storage.formats.text import as_text
from ....storage.queries import imported
from ....storage.queries.names import NamedItem
from ....storage.rows import Db
from ..catalog import Catalog
from ..inference import infer_question, strays, widened
from ..report import ImportReport
from .picture_items import BENCHMARK, items_of
from .source import (
    AnsweredItem,
    AnswerSource,
    MatchedPicture,
    StatedAnswer,
    StatedRater,
    Statement,
    ValueMapping,
)

_SKIPPED = "skipped"
_STARS = ("1", "2", "3", "4", "5")


class PictureSource(AnswerSource):
    benchmark = BENCHMARK
    question_advice = ". To rename it, give --map {name}=QUESTION"

    def __init__(
        self, found: Annotated, mapping: ValueMapping, catalog: Catalog, report: ImportReport
    ) -> None:
        super().__init__()
        self._catalog, self._report = catalog, report
        markings = [marking for picture in found.pictures for marking in picture.markings]
        for marking in markings:
            _reword(marking, mapping)
        self._form = {
            mapping.renamed(name): question.model_copy(update={"name": mapping.renamed(name)})
            for name, question in found.questions.items()
            if all(mapping.renamed(each) == each for each in question.options)
        }
        report.leave_out(*found.problems)
        report.notes += dict.fromkeys(found.notes)
        if kept := sum(len(each) for marking in markings for each in marking.kept.values()):
            report.notes.append(
                f"Kept but not shown: {counted(kept, 'record')} of other kinds, such as polygons."
            )
        self._items = items_of(found.pictures, catalog, report)
        self.item_count = len(self._items)
        self.has_own_items = any(each.item.benchmark == BENCHMARK for each in self._items)

    def items(self, *, in_any_order: bool = False) -> Iterator[AnsweredItem]:
        return iter(self._items)

    def to_compare(self) -> Iterator[tuple[NamedItem, list[Statement]]]:
        for known in (each for each in self._items if not each.records):
            said: list[Statement] = []
            for picture in known.pictures:
                unread = MatchedPicture(picture, None, None)
                for marking in (each for each in picture.markings if each.answers or each.abstained):
                    said += self._of_marking(known.item, unread, marking, _rater(picture, marking))
            yield known.item, said

    def raters(self) -> Counter[StatedRater]:
        pictures = (picture for each in self._items for picture in each.pictures)
        return Counter(_rater(picture, marking) for picture in pictures for marking in picture.markings)

    def questions(self, known: Mapping[str, Question]) -> Iterator[Question]:
        said: dict[str, list[Any]] = defaultdict(list, {name: [] for name in self._form})
        own = (
            picture for each in self._items if each.item.benchmark == BENCHMARK for picture in each.pictures
        )
        for marking in (marking for picture in own for marking in picture.markings):
            for name in (*marking.answers, *marking.abstained):
                said[name] += [marking.answers[name]] if name in marking.answers else []
        return (_question(name, known.get(name), self._form.get(name), said[name]) for name in said)

    def answers(
        self, db: Db, answered: AnsweredItem, pictures: Sequence[MatchedPicture]
    ) -> Iterator[Statement]:
        """Two exports may call one person differently, so an annotation that is known keeps its rater."""
        item = answered.item
        stored = (each for history in imported.histories(db, [item.id]).values() for each in history)
        by_origin = {each.details.get("origin"): self._catalog.raters[each.rater_id] for each in stored}
        for matched in pictures:
            for marking in matched.picture.markings:
                rater = _rater(matched.picture, marking)
                if known := by_origin.get(marking.origin):
                    rater = StatedRater(self._catalog.rater_names[known.id], known.kind)
                yield from self._of_marking(item, matched, marking, rater)

    def _of_marking(
        self, item: NamedItem, matched: MatchedPicture, marking: Marking, rater: StatedRater
    ) -> Iterator[Statement]:
        asked = self._catalog.asked_of(item).values()
        skipped = {each.name: _SKIPPED for each in asked if marking.skipped and each.is_required}
        abstained = marking.abstained | skipped
        if not (marking.answers or abstained) and (marking.note or marking.kept or marking.skipped):
            self._report.leave_out(matched.picture.problem(f"{rater.name} answers no question"))
        details = {key: value for key, value in (("origin", marking.origin), ("kept", marking.kept)) if value}
        for name in {**abstained, **marking.answers}:
            value, question = marking.answers.get(name), name
            if isinstance(value, list):
                value, question = [_placed(box, item, matched) for box in value], self._for_boxes(item, name)
            stated = StatedAnswer(
                rater,
                question,
                value,
                status="abstained",
                seen=["unknown"] if name in marking.not_blind else [],
                fields={
                    "reason": abstained.get(name, "") if value is None else "",
                    "duration_ms": marking.duration_ms,
                    "details": details,
                },
                written=value if isinstance(value, str) else "",
            )
            yield matched.picture, stated, marking.notes.get(name, marking.note)

    def _for_boxes(self, item: NamedItem, name: str) -> str:
        """Boxes find the item's only question that takes any, whatever their field is called."""
        taking = [each for each in self._catalog.asked_of(item).values() if isinstance(each, BoxesQuestion)]
        return taking[0].name if len(taking) == 1 and not self._catalog.question_called(item, name) else name


def _rater(picture: AnnotatedPicture, marking: Marking) -> StatedRater:
    """COCO and labelme do not say who drew the boxes, unless Proofdesk wrote the file."""
    is_stated = marking.kind == "model" or marking.origin or picture.own
    return StatedRater(marking.rater, marking.kind if is_stated else None)


def _placed(box: Box, item: NamedItem, matched: MatchedPicture) -> Box:
    """An item that was made from pictures has turns of its own."""
    stale = ("turn", "viewport") if item.benchmark == BENCHMARK else ()
    size = matched.picture.size if matched.image_id is None else None
    extra = {key: value for key, value in box.extra.items() if key not in stale}
    return replace(box, image=matched.image_id, extra=extra | ({PICTURE_SIZE: list(size)} if size else {}))


def _reword(marking: Marking, mapping: ValueMapping) -> None:
    """`--map` renames raters, fields, answers and the labels of boxes; `--missing` makes an answer a skip."""
    answers, marking.answers, marking.rater = marking.answers, {}, mapping.renamed(marking.rater)
    for field, said in answers.items():
        name = mapping.renamed(field)
        if isinstance(said, list):
            marking.answers[name] = [replace(box, label=mapping.renamed(box.label)) for box in said]
        elif (value := mapping.value(as_text(said))) is None:
            marking.abstained[name] = as_text(said) or _SKIPPED
        else:
            marking.answers[name] = value


def _question(name: str, known: Question | None, in_form: Question | None, values: list[Any]) -> Question:
    """The project's, or else the one in the files' own form, or else what the answers suggest."""
    lists = [each for each in values if isinstance(each, list)]
    texts = Counter(each for each in values if isinstance(each, str) and each.strip())
    stated = known or in_form or (BoxesQuestion(name=name) if lists else None)
    if stated is None:
        usual = texts.keys() - set(strays(texts)[0])
        return infer_question(name, _STARS if usual and usual <= set(_STARS) else usual)
    if not isinstance(stated, BoxesQuestion):
        return widened(stated, texts) if isinstance(known, ChoiceQuestion) and not in_form else stated
    if known and not known.options:
        return known
    labels = in_form.options if in_form else sorted({box.label for each in lists for box in each})
    options: dict[str, str] = {}
    for label in (*(known.options if known else ()), *labels):
        options.setdefault(label.strip().casefold(), label)
    options.pop("", None)
    return stated.model_copy(update={"options": tuple(options.values())})
