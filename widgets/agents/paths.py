"""Choosing files and folders without blocking the window."""

from collections.abc import Callable

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from ..theme.icons import icon

_LINES = "JSON Lines (*.jsonl *.json);;All files (*)"


def choose_output(parent: QWidget, name: str, then: Callable[[str], object]) -> None:
    """`name` is suggested; one without a suffix is a folder to be made."""
    dialog = QFileDialog(parent, "Save as", filter=_LINES if "." in name else "")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(name)
    _open(dialog, then)


class FileField(QLineEdit):
    """The path of a JSON Lines file, typed or browsed for."""

    def __init__(self, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        browse = self.addAction(icon("folder-open"), QLineEdit.ActionPosition.TrailingPosition)
        browse.setText("Browse")
        browse.triggered.connect(self._browse)

    def _browse(self) -> None:
        dialog = QFileDialog(self, "Choose a file", filter=_LINES)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        _open(dialog, self.setText)


def _open(dialog: QFileDialog, then: Callable[[str], object]) -> None:
    dialog.fileSelected.connect(then)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
