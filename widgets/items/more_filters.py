"""The second line of filters: verdicts, causes, turns, cost and metadata."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QRegularExpression, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QRegularExpressionValidator, QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from ...app.finding import runs
from ...app.finding.listing import Filter, FilterChoices
from ..bridge import Latest
from ..choosers import NameBox
from ..controls import STRETCH, ElidedLabel, label, named, row, tooltip
from ..desk import Desk
from ..theme.tokens import GRID

_METADATA_HINT = "Choose one, or type a condition such as seed>3. Put ; between several."


class FilterCombo(NameBox):
    """Its first entry filters nothing. It is hidden while it has no other."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMinimumWidth(12 * GRID)
        self.setMaximumWidth(24 * GRID)

    def offer(self, anything: str, names: Mapping[str, str]) -> None:
        chosen = self.chosen()
        with QSignalBlocker(self):
            self.clear()
            for value, name in {"": anything, **names}.items():
                self.addItem(name, value)
            self.choose(chosen)
        self.setHidden(not names)

    def chosen(self) -> str:
        return self.currentData() or ""

    def choose(self, value: str) -> None:
        self.setCurrentIndex(max(0, self.findData(value)))


class MoreFilters(QWidget):
    changed = Signal()
    typed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._reading = desk, Latest(desk.bridge, self)
        self._is_open_eyed = False
        self._conditions: tuple[str, ...] = ()
        self.verdict, self.cause, self.rater = map(FilterCombo, ("Verdict", "Cause", "Whose verdict"))
        self.turns = _Range("Turns", r"\d{0,6}")
        self.cost = _Range("Cost, $", r"(\d{1,6}([.,]\d{0,6})?)?")
        self.metadata = named(QComboBox(editable=True), "Metadata")
        self.metadata.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.metadata.setFixedWidth(26 * GRID)
        self.metadata.setToolTip(tooltip(_METADATA_HINT))
        self.metadata.setCompleter(None)  # type: ignore[arg-type]
        field = self.metadata.lineEdit()
        assert field is not None
        field.setPlaceholderText("Metadata: key=value")
        self._hidden = ElidedLabel("Show systems to filter by cost and metadata too.", "small")
        parts = (self.rater, self.verdict, self.cause, GRID, self.turns, GRID, self.cost, self.metadata)
        self.setLayout(row(*parts, self._hidden, STRETCH))
        for combo in (self.verdict, self.cause, self.rater):
            combo.currentIndexChanged.connect(self.changed)
        for limits in (self.turns, self.cost):
            limits.typed.connect(self.typed)
        field.editingFinished.connect(self._take_conditions)
        self.metadata.activated.connect(self._take_conditions)

    def added_to(self, wanted: Filter) -> Filter:
        question, _, verdict = self.verdict.chosen().partition("\n")
        fewest, most = (None if each is None else int(each) for each in self.turns.ends())
        wanted = replace(
            wanted,
            verdict=verdict,
            question=question,
            cause=self.cause.chosen(),
            min_turns=fewest,
            max_turns=most,
        )
        if wanted.blind:
            return wanted
        cheapest, dearest = self.cost.ends()
        return replace(
            wanted,
            rater_id=self.rater.chosen(),
            min_cost=cheapest,
            max_cost=dearest,
            metadata=self._conditions,
        )

    def show_filter(self, wanted: Filter) -> None:
        self.verdict.choose(f"{wanted.question}\n{wanted.verdict}")
        self.cause.choose(wanted.cause)
        self.rater.choose(wanted.rater_id)
        self.turns.show_ends(wanted.min_turns, wanted.max_turns)
        self.cost.show_ends(wanted.min_cost, wanted.max_cost)
        self._conditions = tuple(wanted.metadata)
        self.metadata.setEditText("; ".join(self._conditions))

    def offer(self, choices: FilterChoices, *, is_open_eyed: bool) -> None:
        self._is_open_eyed = is_open_eyed
        verdicts = {
            f"{question}\n{each}": f"{question}: {each}" if len(choices.verdicts) > 1 else each
            for question, labels in choices.verdicts.items()
            for each in labels
        }
        whose = "Any" if is_open_eyed else "Any of my"
        self.verdict.offer(f"{whose} verdict{'' if is_open_eyed else 's'}", verdicts)
        self.cause.offer("Any cause", {each: each[:1].upper() + each[1:] for each in choices.causes})
        by = {rater_id: f"By {name}" for rater_id, name in choices.raters.items()}
        self.rater.offer("People's final", by if is_open_eyed else {})
        for part in (self.cost, self.metadata):
            part.setVisible(is_open_eyed)
        self._hidden.setHidden(is_open_eyed)
        self._read_conditions()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter applies what was typed, and does not go on to start grading."""
        event.setAccepted(event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._read_conditions()

    def _read_conditions(self) -> None:
        def read() -> list[str]:
            with self._desk.store.read() as db:
                return runs.offered_conditions(db)

        if self._is_open_eyed and self.isVisible():
            self._reading.read(read, self._offer_conditions)
        else:
            self._reading.drop()
            self._offer_conditions([])

    def _offer_conditions(self, conditions: list[str]) -> None:
        typed = self.metadata.currentText()
        with QSignalBlocker(self.metadata):
            self.metadata.clear()
            self.metadata.addItems(conditions)
            self.metadata.setCurrentIndex(self.metadata.findText(typed, Qt.MatchFlag.MatchExactly))
            self.metadata.setEditText(typed)

    def _take_conditions(self) -> None:
        """A key that still awaits its value is no condition yet."""
        said = (each.strip() for each in self.metadata.currentText().split(";"))
        if (conditions := tuple(each for each in said if each and each[-1] != "=")) != self._conditions:
            self._conditions = conditions
            self.changed.emit()


class _Range(QWidget):
    typed = Signal()

    def __init__(self, name: str, pattern: str) -> None:
        super().__init__()
        self.fields = [named(QLineEdit(placeholderText=end), f"{name}: {end}") for end in ("from", "to")]
        for field in self.fields:
            field.setValidator(QRegularExpressionValidator(QRegularExpression(pattern), field))
            field.setFixedWidth(8 * GRID)
            field.textEdited.connect(self.typed)
        self.setLayout(row(label(name, "muted"), *self.fields, gap=GRID // 2))

    def ends(self) -> list[float | None]:
        return [float(each.text().replace(",", ".")) if each.text() else None for each in self.fields]

    def show_ends(self, *ends: float | None) -> None:
        for field, end in zip(self.fields, ends, strict=True):
            field.setText("" if end is None else f"{end:f}".rstrip("0").rstrip("."))
