"""Choosing whose answers, and to which question, the results are about."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPaintEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox, QStylePainter, QWidget

from ..judge.system_colours import SystemColours
from .controls import label, row
from .theme.system_marks import DOT_PX, system_dot
from .theme.tokens import GRID


def dot_systems(box: QComboBox, systems: SystemColours, names: Sequence[str] = ()) -> None:
    """Put its colour beside each entry that is a system. `names` are theirs, unless those are their texts."""
    box.setIconSize(QSize(DOT_PX, DOT_PX))
    for index in range(box.count()):
        dot = system_dot(systems, names[index] if names else box.itemText(index))
        box.setItemIcon(index, QIcon(dot) if dot else QIcon())


class NameBox(QComboBox):
    """Long names often differ only at their ends, so one is cut in its middle. The list shows it whole."""

    def paintEvent(self, event: QPaintEvent) -> None:
        self.initStyleOption(option := QStyleOptionComboBox())
        field = self.style().subControlRect(
            QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        room = field.width() - (0 if option.currentIcon.isNull() else option.iconSize.width() + 4)
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideMiddle, room
        )
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 4 * GRID, 100 * GRID))
        super().showPopup()


class Chooser(QWidget):
    """A captioned list. It keeps the user's choice whenever that is on offer."""

    chosen = Signal()

    def __init__(self, caption: str) -> None:
        super().__init__()
        self.box = NameBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.box.setAccessibleName(caption)
        self.box.setMaximumWidth(240)
        self.box.activated.connect(self._remember)
        self._wanted: str | None = None
        self.setLayout(row(label(caption, "muted"), self.box))

    @property
    def value(self) -> str:
        return self.box.currentText()

    def offer(self, names: Sequence[str], default: str = "") -> None:
        if list(names) != [self.box.itemText(index) for index in range(self.box.count())]:
            self.box.clear()
            self.box.addItems(list(names))
        pick = next((name for name in (self._wanted, default) if name in names), None)
        self.box.setCurrentIndex(names.index(pick) if pick else 0)

    def choose(self, name: str) -> None:
        self._wanted = name
        self.chosen.emit()

    def _remember(self) -> None:
        self.choose(self.value)
