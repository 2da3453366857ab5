"""The base of the Library's tabs."""

from collections.abc import Sequence

from PySide6.QtWidgets import QStackedWidget

from ..actions import Action
from ..desk import Desk


class LibraryTab(QStackedWidget):
    """A stack, since a tab's list gives way to an editor of one entry."""

    title = ""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk

    def refresh(self) -> None:
        """Read the project again. Called when the tab is shown, and when the project changes meanwhile."""

    def action_list(self) -> Sequence[Action]:
        return ()

    def unsaved(self) -> str | None:
        return None
