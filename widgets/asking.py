"""Asking for a name, a number or a database without blocking the window. Cancel does not call `then`."""

from collections.abc import Callable
from urllib.parse import quote

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QSpinBox, QWidget

from ..storage.locations import is_url, public
from .controls import STRETCH, button, column, label, named, row
from .theme.tokens import GRID

_WIDTH = 64 * GRID


class InputPrompt(QDialog):
    """`verb` is the button that goes ahead. Call one of the `for_` methods to open it."""

    def __init__(self, parent: QWidget, title: str, explanation: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.finished.connect(self.deleteLater)
        self._form, self._go = QFormLayout(), button(verb, self.accept, role="primary")
        self._go.setDefault(True)
        texts = label(title, "title"), label(explanation, "muted", wrap=True)
        buttons = row(STRETCH, button("Cancel", self.reject), self._go)
        self.setLayout(column(*texts, GRID, self._form, STRETCH, GRID, buttons, margin=3 * GRID))

    def for_name(self, then: Callable[[str], object], name: str = "") -> None:
        field = self._text_field("Name", name, lambda text: bool(text))
        field.selectAll()
        self._open(field, lambda: then(field.text().strip()))

    def for_number(self, caption: str, box: QSpinBox, then: Callable[[int], object]) -> None:
        box.setFixedWidth(12 * GRID)
        self._form.addRow(caption, named(box, caption))
        self._open(box, lambda: then(box.value()))

    def for_database(self, then: Callable[[str], object], url: str = "") -> None:
        """`then` gets the address with the password, if one was typed."""
        address = self._text_field("Address", public(url), is_url)
        address.setPlaceholderText("postgresql://name@host/study")
        password = named(QLineEdit(echoMode=QLineEdit.EchoMode.Password), "Password")
        password.setPlaceholderText("Not saved. Or use PGPASSWORD or ~/.pgpass")
        self._form.addRow("Password", password)
        self._open(
            password if url else address,
            lambda: then(_with_password(address.text().strip(), password.text())),
        )

    def _text_field(self, caption: str, text: str, is_enough: Callable[[str], bool]) -> QLineEdit:
        field = named(QLineEdit(text), caption)
        field.textChanged.connect(lambda typed: self._go.setEnabled(is_enough(typed.strip())))
        self._go.setEnabled(is_enough(text))
        self._form.addRow(caption, field)
        return field

    def _open(self, first: QWidget, go: Callable[[], object]) -> None:
        self.accepted.connect(go)
        self.resize(_WIDTH, self.heightForWidth(_WIDTH))
        first.setFocus()
        self.open()


def _with_password(url: str, password: str) -> str:
    if not password:
        return url
    bare = public(url)
    return f"{bare}{'&' if '?' in bare else '?'}password={quote(password, safe='')}"
