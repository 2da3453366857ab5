"""A project's items and current answers as annotated pictures."""

from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from ...judge.errors import ProofdeskError
from ...judge.evidence import Evidence
from ...judge.facts import SOURCE
from ...judge.geometry import Box
from ...judge.imaging.decoding import portable, read_header
from ...judge.judgments import Judgment
from ...storage.formats.annotations.annotated import Annotated, AnnotatedPicture, Marking, size_in
from ...storage.formats.annotations.label_studio_form import result_type
from ...storage.formats.annotations.outlines import PICTURE_SIZE
from ...storage.formats.text import as_list, as_object
from ...storage.queries import evidence, facts
from ...storage.queries.names import NamedItem
from ...storage.rows import Db
from ...storage.writing import add_files
from ..destination import FileNames
from ..importing.catalog import Catalog
from .answers import chosen_answers, item_order
from .request import ExportReport, ExportRequest

PICTURES = "images"


class Gathering:
    """An item's answers go with its last picture, and each box with the one that it was drawn on.

    The pictures are written to `PICTURES` in `folder`, where no file is ever replaced.
    """

    def __init__(self, db: Db, request: ExportRequest, folder: Path, *, needs_picture: bool) -> None:
        self._db, self._request, self._needs_picture = db, request, needs_picture
        self._catalog, self._names = Catalog(db), FileNames()
        self._saved: dict[str, tuple[str, tuple[int, int], str]] = {}
        self.found, self.tally = Annotated(), ExportReport()
        by_item = chosen_answers(db, self._catalog, request, self.tally)
        items = sorted((self._catalog.items[key] for key in request.item_ids(self._catalog)), key=item_order)
        with add_files(folder / PICTURES) as self._add_file:
            for done, item in enumerate(items):
                request.progress(done, len(items))
                self._add_item(item, sorted(by_item.get(item.id, ()), key=self._order))
        self.tally.written["pictures"] = len(self._saved)

    def _order(self, judgment: Judgment) -> tuple[str, str, str]:
        rater = self._catalog.raters[judgment.rater_id]
        return (
            rater.kind,
            self._catalog.rater_names[rater.id],
            self._catalog.questions[judgment.question_id].name,
        )

    def _add_item(self, item: NamedItem, answers: list[Judgment]) -> None:
        shown = evidence.of_item(self._db, item.id)
        asked = self._catalog.asked_of(item)
        self.found.questions = {n: q for n, q in asked.items() if result_type(q)} | self.found.questions
        boxes = [box for each in answers for box in self._boxes(each)]
        main = self._main_picture(shown)
        ids = dict.fromkeys([*(box.image for box in boxes if box.image not in (None, main)), main])
        pictures = {image_id: self._picture(item, shown, image_id, boxes) for image_id in ids}
        pictures = {key: each for key, each in pictures.items() if each.size or not self._needs_picture}
        for judgment in answers:
            question = self._catalog.questions[judgment.question_id]
            if cause := self._obstacle(item, judgment, pictures, main):
                self.tally.leave_out(
                    item.name, question.name, self._catalog.rater_names[judgment.rater_id], cause
                )
            else:
                self._add_answer(judgment, pictures, main)
        self.found.pictures += pictures.values()

    def _obstacle(
        self,
        item: NamedItem,
        judgment: Judgment,
        pictures: dict[str | None, AnnotatedPicture],
        main: str | None,
    ) -> str | None:
        question = self._catalog.questions[judgment.question_id]
        places = [pictures.get(box.image or main) for box in self._boxes(judgment)]
        in_form = self.found.questions.get(question.name, question)
        causes = {
            "the rater failed to answer": judgment.status == "failed",
            "it is a model's repeat": judgment.trial > 0,
            "the item is only for other questions": self._catalog.is_for_others(item, question),
            "it answers an earlier wording": not self._catalog.is_in_force(item, question.id),
            f"the format has no {question.plural}": not result_type(question),
            "another benchmark asks another type of question by this name": in_form.type != question.type,
            "the item has no picture": not all(p and p.size for p in places)
            or not (places or main in pictures),
        }
        return next((cause for cause, holds in causes.items() if holds), None)

    def _add_answer(
        self, judgment: Judgment, pictures: dict[str | None, AnnotatedPicture], main: str | None
    ) -> None:
        name, boxes = self._catalog.questions[judgment.question_id].name, self._boxes(judgment)
        for box in boxes:
            marking = self._marking(pictures[box.image or main], judgment, name)
            marking.answers.setdefault(name, []).append(replace(box, image=None))
        if not boxes:
            marking = self._marking(pictures[main], judgment, name)
            if judgment.status == "answered":
                marking.answers[name] = judgment.value
            else:
                marking.abstained[name] = judgment.reason
        marking.kept |= {key: as_list(each) for key, each in as_object(judgment.details.get("kept")).items()}
        self.tally.written.update(
            {"judgments" if judgment.status == "answered" else "unanswered": 1, "boxes": len(boxes)}
        )

    def _marking(self, picture: AnnotatedPicture, judgment: Judgment, question: str) -> Marking:
        kind, name, _ = self._order(judgment)
        if not picture.markings or (picture.markings[-1].kind, picture.markings[-1].rater) != (kind, name):
            rater = self._catalog.raters[judgment.rater_id]
            picture.markings.append(
                Marking(name, rater.kind, note=judgment.note, duration_ms=judgment.duration_ms)
            )
        marking = picture.markings[-1]
        if judgment.note != marking.note:
            marking.notes[question] = judgment.note
        if not judgment.blind and question not in marking.not_blind:
            marking.not_blind.append(question)
        return marking

    def _boxes(self, judgment: Judgment) -> list[Box]:
        question = self._catalog.questions[judgment.question_id]
        return question.boxes(judgment.value) if result_type(question) else []

    def _main_picture(self, shown: Evidence) -> str | None:
        if last := next((turn.screenshot_id for turn in reversed(shown.turns) if turn.screenshot_id), None):
            return last
        captures = evidence.captures(self._db, shown.site_id) if shown.site_id else []
        nearest = min(captures, key=lambda each: abs(each.width_px - shown.viewport.width_px), default=None)
        return nearest.image_id if nearest else None

    def _picture(
        self, item: NamedItem, shown: Evidence, image_id: str | None, boxes: list[Box]
    ) -> AnnotatedPicture:
        own: dict[str, Any] = {"item": item.name, "system": item.system, "task": item.cluster}
        own |= {"instruction": shown.instruction, "expected": shown.expected}
        if shown.check:
            own |= {"check": shown.check.position, "task_instruction": shown.task.instruction}
        picture = AnnotatedPicture(item.name, item.system, shown.instruction, own=own)
        if saved := image_id and self._save(item, image_id):
            picture.path, picture.size, own["image"] = saved
        elif stated := next((box.extra[PICTURE_SIZE] for box in boxes if PICTURE_SIZE in box.extra), None):
            picture.size = size_in(dict(zip("wh", as_list(stated), strict=False)), "w", "h")
            picture.path = f"{PICTURES}/{self._names.new(item.case)}.png"
            self.tally.notes.append(f"The project lacks {picture.path}, so only its boxes are written.")
        return picture

    def _save(self, item: NamedItem, image_id: str) -> tuple[str, tuple[int, int], str] | None:
        if image_id not in self._saved:
            try:
                header = read_header(data := portable(evidence.asset_bytes(self._db, image_id)))
            except ProofdeskError:
                return None
            size, suffix = (header.width_px, header.height_px), ".png" if header.format == "PNG" else ".jpg"
            originals = as_object(facts.value(self._db, item.id, SOURCE))
            stem = next(
                (PurePosixPath(path).stem for path, each in originals.items() if each == image_id), item.case
            )
            name = self._add_file(f"{self._names.new(stem)}{suffix}", data)
            self._saved[image_id] = f"{PICTURES}/{name}", size, image_id
        return self._saved[image_id]
