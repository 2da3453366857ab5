"""Asks which backup of which project to restore."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QHeaderView,
    QStackedWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ...app.backups import ListedBackup, listing
from ...storage.backup_folder import Backup
from ..bridge import Bridge, Latest
from ..controls import STRETCH, ElidedLabel, button, column, label, row
from ..file_dialogs import PROJECT_FILES, ask_for_file
from ..messages import EmptyState
from ..theme.tokens import GRID

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class RestoreDialog(QDialog):
    chosen = Signal(str, Backup)

    def __init__(self, projects: Sequence[str], bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Restore a backup")
        self._listed: list[ListedBackup] = []
        self._reading = Latest(bridge, self)
        self._project, self._place = QComboBox(placeholderText="None opened yet"), ElidedLabel(role="small")
        self._project.setAccessibleName("Project")
        for path in projects:
            self._project.addItem(Path(path).name, path)
        self._project.setCurrentIndex(0)
        self.backups = self._make_list()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.backups)
        how = "They are made every five minutes while you work."
        self._pages.addWidget(EmptyState("clock-counter-clockwise", "No backups", how))
        self._restore = button("Restore", self._accept, role="primary")
        self._restore.setDefault(True)
        chooser = row(label("Project"), self._project, button("Another…", self._choose_project))
        chooser.setStretch(1, 1)
        promise = "Nothing is deleted: the project as it is now is kept beside it under another name."
        parts = (chooser, self._place, self._pages, label(promise, "muted", wrap=True))
        buttons = row(STRETCH, button("Cancel", self.reject), self._restore)
        self.setLayout(
            column(label("Restore a backup", "title"), GRID, *parts, GRID, buttons, margin=3 * GRID)
        )
        self.resize(76 * GRID, 60 * GRID)
        self._project.currentIndexChanged.connect(self._read)
        self._read()

    def _make_list(self) -> QTreeWidget:
        made = QTreeWidget()
        made.setRootIsDecorated(False)
        made.setAccessibleName("Backups")
        made.setHeaderLabels(["Made", "Items", "Answers"])
        made.header().setStretchLastSection(False)
        made.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for place in (1, 2):
            made.headerItem().setTextAlignment(place, _RIGHT)
        return made

    def _read(self) -> None:
        path = self._project.currentData()
        self._place.setText(path or "")
        self._restore.setEnabled(False)
        self._reading.read(partial(listing, Path(path)) if path else list, self._show)

    def _show(self, listed: list[ListedBackup]) -> None:
        self._listed = listed
        self.backups.clear()
        for each in listed:
            line = QTreeWidgetItem(self.backups, each.cells())
            for place in (1, 2):
                line.setTextAlignment(place, _RIGHT)
        self._pages.setCurrentIndex(0 if listed else 1)
        self._restore.setEnabled(bool(listed))
        first_sound = next((place for place, each in enumerate(listed) if each.summary), 0)
        self.backups.setCurrentIndex(self.backups.model().index(first_sound, 0))
        self.backups.setFocus()

    def _choose_project(self) -> None:
        # Its backups may have outlived it.
        ask_for_file(self, "Choose a project", self._add_project, kinds=PROJECT_FILES, must_exist=False)

    def _add_project(self, path: str) -> None:
        self._project.addItem(Path(path).name, path)
        self._project.setCurrentIndex(self._project.count() - 1)

    def _accept(self) -> None:
        self.accept()
        self.chosen.emit(self._project.currentData(), self._listed[self.backups.currentIndex().row()].backup)
