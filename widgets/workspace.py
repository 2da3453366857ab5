"""The base of the screens that the rail switches between."""

from collections.abc import Sequence

from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from .actions import KeyAction
from .desk import Desk


class Workspace(QWidget):
    """Made when it is first shown. Key presses that no child takes run its `action_list`."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self._stale = True
        desk.changed.connect(self._project_changed)

    def action_list(self) -> Sequence[KeyAction]:
        return ()

    def guide(self) -> Sequence[tuple[str, str]]:
        """Headings and texts that the key sheet shows beside the keys."""
        return ()

    def takes_keys(self) -> bool:
        """False while something inside it, such as a live page, must have every key."""
        return True

    def refresh(self) -> None:
        """Read the project again. Called while visible: at first, and after `Desk.changed`."""

    def waiting(self) -> str:
        """What to say if it goes on taking no answers for a noticeable time."""
        return ""

    def unsaved(self) -> str | None:
        """What would be lost by closing now, if anything."""
        return None

    def shutdown(self) -> None:
        """The project is closing. Writes queued here still reach the disk."""

    def paint_now(self) -> None:
        """Lays out and paints what has changed, before other threads are given work that would slow that."""
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        QCoreApplication.sendPostedEvents(self.window(), QEvent.Type.UpdateRequest)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            self._stale = False
            self.refresh()

    def _project_changed(self) -> None:
        if self.isVisible():
            self.refresh()
        else:
            self._stale = True
