"""Asks for the address of a site that the user is serving."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from ....judge.errors import ProofdeskError
from ....render.content import AttachedSite
from ...controls import STRETCH, button, column, label, row
from ...theme.tokens import GRID

_WHY = (
    "The live page of this attempt will be the site that you serve at this address, back end included. "
    "It can reach that address and nothing else. This is remembered on this computer only."
)


class AttachDialog(QDialog):
    attached = Signal(str)

    def __init__(self, url: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Attach a running site")
        self._url = QLineEdit(url, placeholderText="http://localhost:5173")
        self._url.setAccessibleName("Address")
        self._url.returnPressed.connect(self._attach)
        self._fault = label(role="error", wrap=True)
        buttons = row(STRETCH, button("Cancel", self.reject), button("Attach", self._attach, role="primary"))
        texts = (label(self.windowTitle(), "title"), label(_WHY, "muted", wrap=True))
        self.setLayout(column(*texts, self._url, self._fault, buttons, margin=3 * GRID))
        self.setMinimumWidth(64 * GRID)
        self.resize(64 * GRID, self.heightForWidth(64 * GRID))
        self._url.setFocus()

    def _attach(self) -> None:
        typed = self._url.text().strip() or self._url.placeholderText()
        url = typed if "://" in typed else f"http://{typed}"
        try:
            AttachedSite.at(url)
        except ProofdeskError as error:
            self._fault.setText(str(error))
            return self.resize(self.width(), self.heightForWidth(self.width()))
        self.attached.emit(url)
        self.accept()
