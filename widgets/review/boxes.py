"""Keeps a form's boxes question and the canvas in step."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QObject

from ...judge.geometry import Box
from ...judge.questions import Question
from ..evidence.pane import EvidencePane
from ..form.form import Form


class BoxLink(QObject):
    """The canvas edits one question at a time: the first, until another's row is used."""

    def __init__(self, pane: EvidencePane, form: Form, parent: QObject) -> None:
        super().__init__(parent)
        self._pane = pane
        self._question: Question | None = None
        self._answers: Mapping[str, Any] = {}
        pane.canvas.edited.connect(lambda boxes, what: form.answered.emit(self._question, boxes, what))
        form.draw_requested.connect(self._draw)
        form.box_picked.connect(self._pick)

    def show(self, questions: Sequence[Question], answers: Mapping[str, Any]) -> None:
        self._answers = answers
        candidates = [question for question in questions if question.type == "boxes"]
        self._use(self._question if self._question in candidates else next(iter(candidates), None))

    def _use(self, question: Question | None) -> None:
        self._question = question
        stored = self._answers.get(question.name, ()) if question else ()
        self._pane.set_boxes([Box.from_json(box) for box in stored], question.options if question else None)

    def _draw(self, question: Question) -> None:
        self._use(question)
        self._pane.begin_boxes()

    def _pick(self, question: Question, index: int) -> None:
        self._use(question)
        self._pane.show_box(index)
