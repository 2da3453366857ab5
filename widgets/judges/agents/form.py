"""The settings of an agent's run. Only those that apply to the chosen strategy are shown."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QCheckBox, QComboBox, QLayout, QLineEdit, QSpinBox, QWidget

from ....app.agents.recipe import LEVELS
from ...choosers import NameBox
from ...controls import STRETCH, column, label, row
from ...fold import Fold
from ...hints_field import HintsField
from ..fields import titled
from .paths import FileField

_STRATEGIES = {
    "one-shot": ("One shot", "The instruction and references go in, and a page comes out."),
    "refine": ("Refine", "It looks at its page, may click and resize it, edits, and looks again."),
    "repair": ("Repair", "It works through the Library's damaged pages, a turn at a time."),
    "hierarchical": ("Hierarchical", "It plans, has images, video and charts made, assembles and reflects."),
}
_OWN = "Your own command"


class AgentForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._strategy, self._model, self._about = QComboBox(), NameBox(), label(role="muted", wrap=True)
        for name, (title, _) in _STRATEGIES.items():
            self._strategy.addItem(title, name)
        self._name = QLineEdit()
        self._command = QLineEdit(placeholderText="aider --yes-always --message-file {instruction_file}")
        self._file = FileField("This project's tasks")
        self._limit = QSpinBox(maximum=10**6)
        self._limit.setSpecialValueText("All")
        self._repeats, self._rounds = QSpinBox(minimum=1, maximum=100), QSpinBox(minimum=1, value=3)
        self._tokens = QSpinBox(minimum=1, maximum=10**6, value=16_384)
        self._tokens.setGroupSeparatorShown(True)
        self._seconds = QSpinBox(minimum=1, maximum=10**6, value=900, suffix=" s")
        self._chained, self._captions = _ticked("Chained on its own output"), QCheckBox("With captions")
        self._hints = HintsField()
        self._npm = QCheckBox("Let it write npm projects, and build them with my rights")
        self._planning = _ticked("Plan first")
        self._levels = {level: _ticked(f"Reflect on the {level}") for level in LEVELS}
        self._sources = {kind: _Source(kind) for kind in ("image", "video")}
        self._lay_out()
        for box in (self._strategy, self._model, self._hints):
            box.currentIndexChanged.connect(self._edited)
        for line in self.findChildren(QLineEdit):  # those inside the number fields too
            line.textChanged.connect(self._edited)
        for tick in self.findChildren(QCheckBox):
            tick.toggled.connect(self._edited)
        for number in (self._limit, self._repeats, self._rounds, self._tokens):
            number.valueChanged.connect(self._edited)

    def offer(self, models: Sequence[str]) -> None:
        chosen = self._model.currentText() if self._model.count() > 1 or self._command.text() else ""
        self._model.blockSignals(True)
        self._model.clear()
        for name in models:
            self._model.addItem(name, name)
        self._model.addItem(_OWN)
        self._model.setCurrentText(chosen)
        self._model.blockSignals(False)
        self._edited()

    def options(self) -> dict[str, Any]:
        """As `Project.run_agent` takes them."""
        strategy, model = self._strategy.currentData(), self._model.currentData()
        found = {"strategy": strategy, "name": self._name.text(), "timeout_s": self._seconds.value()}
        found |= {"limit": self._limit.value() or None, "repeats": self._repeats.value()}
        if model:
            found |= {"model": model, "max_tokens": self._tokens.value()}
        else:
            found["agent"] = self._command.text()
        if strategy == "repair":
            found |= {"chained": self._chained.isChecked(), "captions": self._captions.isChecked()}
            return found | {"hints": self._hints.hints()}
        found["tasks"] = self._file.text().strip() or None
        if strategy != "hierarchical":
            found["npm"] = self._npm.isChecked()
        if strategy != "one-shot":
            found["rounds"] = self._rounds.value()
        if strategy == "hierarchical":
            found["planning"] = self._planning.isChecked()
            found["without"] = [level for level, tick in self._levels.items() if not tick.isChecked()]
            found |= {kind: source.settings() for kind, source in self._sources.items()}
        return found

    def _lay_out(self) -> None:
        self._parts = {
            "command": titled("Command", self._command),
            "file": titled("Task file", self._file),
            "rounds": titled("Rounds", self._rounds),
            "tokens": titled("Reply tokens", self._tokens),
            "seconds": titled("Time limit", self._seconds),
            "npm": self._npm,
            "repair": _holding(row(self._chained, self._captions, self._hints, STRETCH, gap=16)),
            "media": _holding(
                column(
                    row(self._planning, *self._levels.values(), STRETCH, gap=16),
                    *self._sources.values(),
                    gap=12,
                )
            ),
        }
        parts = self._parts
        who = row(
            titled("Strategy", self._strategy), titled("Agent", self._model), titled("Name", self._name)
        )
        numbers = row(
            titled("Tasks", self._limit),
            titled("Repeats", self._repeats),
            *(parts[name] for name in ("rounds", "tokens", "seconds")),
        )
        for line in (who, numbers):
            for place in range(line.count()):
                line.setStretch(place, 1)
        self.setLayout(
            column(
                who,
                self._about,
                parts["command"],
                parts["file"],
                parts["repair"],
                parts["media"],
                Fold("More options", column(numbers, parts["npm"], gap=12)),
                gap=12,
            )
        )

    def _edited(self) -> None:
        strategy, model = self._strategy.currentData(), self._model.currentData()
        hierarchical = strategy == "hierarchical"
        shown = {
            "command": not model,
            "file": strategy != "repair",
            "rounds": hierarchical or strategy == "refine",
            "tokens": bool(model),
            "seconds": hierarchical or not model,
            "npm": strategy in ("one-shot", "refine"),
            "repair": strategy == "repair",
            "media": hierarchical,
        }
        for name, part in self._parts.items():
            part.setVisible(shown[name])
        self._rounds.setMaximum(3 if hierarchical else 20)
        self._about.setText(_STRATEGIES[strategy][1])
        self._name.setPlaceholderText(model or "For its results")
        self.changed.emit()


class _Source(QWidget):
    """Where images, or videos, come from."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self._place = QLineEdit(placeholderText="An address, or a command with {prompt} and {out}")
        self._model, self._key = QLineEdit(), QLineEdit(placeholderText="The usual one")
        self._price = QLineEdit(placeholderText="Of one, for the cap")
        self._price.setValidator(QRegularExpressionValidator(r"\d{1,6}([.,]\d{0,6})?", self))
        title = kind.capitalize()
        line = row(
            titled(f"{title} source", self._place),
            titled(f"{title} model", self._model),
            titled(f"{title} key variable", self._key),
            titled(f"{title} price", self._price),
        )
        for place, share in enumerate((5, 2, 2, 2)):
            line.setStretch(place, share)
        self.setLayout(line)
        self._place.textChanged.connect(self._enable)
        self._enable()

    def settings(self) -> dict[str, Any]:
        place = self._place.text().strip()
        given = {"command": place}
        if self._is_address():
            given = {"url": place, "model": self._model.text().strip(), "key_env": self._key.text().strip()}
        typed = self._price.text().replace(",", ".")
        price = {"price": float(typed)} if place and typed else {}
        return {**{name: value for name, value in given.items() if value}, **price}

    def _is_address(self) -> bool:
        return self._place.text().strip().startswith(("http://", "https://"))

    def _enable(self) -> None:
        for field in (self._model, self._key):
            field.setEnabled(self._is_address())
        self._price.setEnabled(bool(self._place.text().strip()))


def _ticked(text: str) -> QCheckBox:
    made = QCheckBox(text)
    made.setChecked(True)
    return made


def _holding(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made
