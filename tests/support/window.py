"""Drives the real window in this process, as a person would."""

from PySide6.QtCore import QCoreApplication, QEvent, QSettings
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

from proofdesk.app.launch import Launch
from proofdesk.widgets.window import Window

PATIENCE_MS = 30_000


class Driver:
    def __init__(self, qtbot, settings: QSettings, theme, launch: Launch, **window_options):
        self.qtbot = qtbot
        self.window = Window(settings, theme, **window_options)
        self.window.resize(1366, 768)
        self.window.show()
        self.window.activateWindow()
        if launch.project:
            self.window.opener.open(launch)
            self.until(lambda: self.window.opener.bridge.idle)
            assert self.window.view, self.window.status.banner.text()
            self.settle()

    @property
    def desk(self):
        return self.window.view.desk

    @property
    def workspace(self):
        return self.window.view.current

    def go(self, name):
        self.window.view.show_workspace(name)
        self.settle()
        return self.workspace

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        """Wait until the work that has been set off is done and shown, and any that showing it sets off.

        What a timer has yet to start, such as a search after a pause in typing, needs an `until` of its own.
        """
        self.until(lambda: self._is_idle_after_events() and self._is_idle_after_events())

    def _is_idle_after_events(self):
        QCoreApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # or only a wait would delete
        return self.window.view is None or self.desk.bridge.idle

    def tap(self, key):
        """One key, without waiting for what it does."""
        combination = QKeySequence(key.replace("Enter", "Return"))[0]
        target = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window
        QTest.keyClick(target.focusWidget() or target, combination.key(), combination.keyboardModifiers())

    def press(self, *keys):
        for key in keys:
            self.tap(key)
            self.settle()

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)
        self.settle()

    def click(self, name, within=None):
        """Press the visible button whose accessible name starts with `name`."""
        buttons = (within or self.window).findChildren(QAbstractButton)
        next(each for each in buttons if each.isVisible() and each.accessibleName().startswith(name)).click()
        self.settle()

    def text(self, *, hidden_too=False):
        """Everything that labels, buttons, tooltips and the title say."""
        said = [self.window.windowTitle()]
        for widget in self.window.findChildren(QWidget):
            if hidden_too or widget.isVisible():
                said += [widget.toolTip(), widget.accessibleName()]
                if isinstance(widget, QLabel | QAbstractButton):
                    said.append(widget.text())
        return "\n".join(filter(None, said))

    def log_out_and_return(self):
        """The project is closed as the system closes it, and opened again on the same workspace."""
        again = Launch(self.desk.store.location, self.desk.rater.name)
        name = self.window.view.current_name
        self.window.prepare_to_end()
        assert self.window.close_project()
        self.window.opener.open(again)
        self.until(lambda: self.window.view)
        return self.go(name)

    def close(self):
        if self.window is not None:
            self.window.close() or self.window.close()
            self.window.deleteLater()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.window = None
