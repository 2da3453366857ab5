"""Exporting training data, and decontaminating a training set."""

from collections.abc import Callable
from functools import partial
from textwrap import shorten
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QPlainTextEdit, QWidget

from ...app.training.api import describe
from ...app.training.decontamination import decontaminate
from ...app.training.grades import Grades
from ..bridge import Latest
from ..controls import STRETCH, button, column, frame, label, row
from ..desk import Desk
from ..judges.fields import titled
from ..messages import Banner
from ..theme.tokens import GRID
from .paths import FileField, choose_output


class TrainingCards(QWidget):
    def __init__(self, desk: Desk, report: Banner) -> None:
        super().__init__()
        self._desk, self._report, self._latest = desk, report, Latest(desk.bridge, self, slow=True)
        self._rater, self._question = QComboBox(), QComboBox()
        self._bar, self._gap = QDoubleSpinBox(value=3), QDoubleSpinBox(value=2)
        self._gap.setSpecialValueText("Use votes")
        self._train, self._test, self._meanings = FileField(), FileField(), QCheckBox("Compare meanings too")
        self._meanings.setChecked(True)
        self._nearest = QPlainTextEdit(readOnly=True)
        self._nearest.setAccessibleName("Nearest matches")
        self._nearest.hide()
        exports = column(
            label("Training data", "strong"),
            row(titled("Graded by", self._rater), titled("Question", self._question)),
            row(titled("Lowest score", self._bar), titled("Gap in a pair", self._gap)),
            row(
                button("Export chats", partial(choose_output, self, "chats.jsonl", self.export_chats)),
                button("Export pairs", partial(choose_output, self, "pairs.jsonl", self.export_pairs)),
            ),
            gap=12,
            margin=2 * GRID,
        )
        sift = button("Save clean set", partial(choose_output, self, "clean.jsonl", self.decontaminate))
        sifting = column(
            label("Decontaminate", "strong"),
            titled("Training instructions", self._train),
            titled("Test instructions", self._test),
            row(self._meanings, STRETCH, sift),
            self._nearest,
            gap=12,
            margin=2 * GRID,
        )
        self.setLayout(column(frame("card", exports), frame("card", sifting), STRETCH, gap=2 * GRID))
        for field in (self._train, self._test):
            field.textChanged.connect(lambda: sift.setEnabled(bool(self._train.text() and self._test.text())))
        sift.setEnabled(False)

    def refresh(self) -> None:
        store = self._desk.store
        self._latest.read(lambda: Grades(store, None).choices(), self._offer)

    def export_chats(self, out: str) -> None:
        at_least = {self._question.currentText(): self._bar.value()}
        self._export(
            partial(self._desk.project.export_chats, out, at_least=at_least, rater=self._chosen_rater)
        )

    def export_pairs(self, out: str) -> None:
        gap = self._gap.value() or None
        question = self._question.currentText() if gap else None
        export = self._desk.project.export_preferences
        self._export(partial(export, out, question=question, gap=gap, rater=self._chosen_rater))

    def decontaminate(self, out: str) -> None:
        sift = partial(
            decontaminate,
            self._train.text(),
            against=self._test.text(),
            out=out,
            embeddings=self._meanings.isChecked(),
        )
        self._desk.bridge.start(
            "Comparing instructions",
            lambda progress: sift(progress=progress),
            self._sifted,
            self._report.error,
            owner=self,
        )

    @property
    def _chosen_rater(self) -> str | None:
        return self._rater.currentText() if self._rater.currentIndex() > 0 else None

    def _offer(self, choices: tuple[list[str], list[str]]) -> None:
        for box, names in ((self._rater, ["People", *choices[0]]), (self._question, choices[1])):
            chosen = box.currentText() or "appearance"
            box.clear()
            box.addItems(names)
            box.setCurrentText(chosen)

    def _export(self, work: Callable[[], dict[str, Any]]) -> None:
        report = self._report
        self._desk.bridge.start(
            "Exporting",
            lambda _: work(),
            lambda result: report.say(describe(result)),
            report.error,
            owner=self,
        )

    def _sifted(self, result: dict[str, Any]) -> None:
        lines = []
        for test in result["nearest"]:
            lines.append(f"Test line {test['line']}: {shorten(test['instruction'], 160)}")
            for match in test["matches"]:
                score = match.get("cosine", match["jaccard"])
                lines.append(f"    {score:.2f}, line {match['line']}: {shorten(match['instruction'], 160)}")
            lines.append("")
        self._nearest.setPlainText("\n".join(lines))
        self._nearest.show()
        self._report.say(
            f"Kept {result['kept']:,} and dropped {result['dropped']:,}. Check the nearest rows kept."
        )
