"""Decides who has the keyboard: a page gets it only when a person gives it, and F6 always takes it back."""

import shiboken6
from PySide6.QtCore import QChildEvent, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QDropEvent, QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from .tab import Tab

_Type = QEvent.Type


class KeyboardGuard(QObject):
    """Filters events in the GUI process, before the page sees them, so it works while the page hangs."""

    leave_requested = Signal()
    changed = Signal(bool)

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self.is_held = False
        self._owner = owner
        self._tab: Tab | None = None
        owner.installEventFilter(self)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def watch(self, tab: Tab | None) -> None:
        """Guard a new tab, or none. The keyboard stays with the page if it was there."""
        if self.is_held:
            self._owner.setFocus()
        self._tab = tab
        if tab:
            for widget in (tab, *tab.findChildren(QWidget)):
                widget.installEventFilter(self)

    def give(self) -> None:
        self._hold(True)
        (self._tab if self._tab and self._tab.focusProxy() else self._owner).setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            return self._filter_key(watched, event)
        if isinstance(event, QChildEvent) and event.added() and watched is self._tab:
            event.child().installEventFilter(self)  # each renderer brings a new input widget
        elif event.type() == _Type.Show and isinstance(watched, QWidget) and watched is not self._owner:
            watched.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        elif event.type() == _Type.MouseButtonPress and event.spontaneous() and watched is not self._owner:
            self.give()  # a replay's clicks are not spontaneous
        elif isinstance(event, QWheelEvent):  # the engine would zoom, and change the page's width
            return bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        elif isinstance(event, QDropEvent) and event.mimeData().hasUrls() and event.source() is None:
            return True  # files dragged in from the desktop
        return False

    def _filter_key(self, watched: QObject, event: QKeyEvent) -> bool:
        is_ours = event.key() == Qt.Key.Key_F6
        if event.type() == _Type.ShortcutOverride:
            # Claiming a key keeps the window's shortcuts from grading while someone types in the page.
            is_function_key = Qt.Key.Key_F1 <= event.key() <= Qt.Key.Key_F35
            event.setAccepted(
                is_ours or not (is_function_key or event.matches(QKeySequence.StandardKey.Quit))
            )
            return True
        if is_ours and event.type() == _Type.KeyPress and self.is_held and not event.isAutoRepeat():
            self.leave_requested.emit()
        # The engine passes the keys that the page ignores to the owner, and they must go no further.
        return is_ours or watched is self._owner

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if new is None:
            return
        if new is not self._owner and not self._owner.isAncestorOf(new):
            if new.window() is self._owner.window():
                self._hold(False)
        elif not self.is_held:
            if old is not None and shiboken6.isValid(old) and not self._owner.isAncestorOf(old):
                old.setFocus()
            else:
                new.clearFocus()

    def _hold(self, held: bool) -> None:
        if held != self.is_held:
            self.is_held = held
            self.changed.emit(held)
