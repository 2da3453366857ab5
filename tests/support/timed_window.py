"""The real window with a stopwatch, for the benchmarks."""

import gc
import sys
import time
from itertools import pairwise
from typing import NamedTuple

import PySide6.QtWebEngineCore  # noqa: F401  (it must load before the application is made)
from PySide6.QtCore import QEvent, QEventLoop, QObject, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from proofdesk.app.launch import Launch
from proofdesk.widgets.bridge import SWITCH_INTERVAL_S
from proofdesk.widgets.safety.keeper import BackupKeeper
from proofdesk.widgets.theme.style import Theme
from proofdesk.widgets.window import Window


class Took(NamedTuple):
    wall_s: float
    cpu_s: float
    pause_s: float
    """The longest that the window went without answering."""

    def __str__(self):
        return f"{self.wall_s:.3f} s ({self.cpu_s:.3f} s of CPU), longest pause {1000 * self.pause_s:.0f} ms"


class _Painting(QObject):
    ended = Signal()

    def eventFilter(self, window, event):
        if event.type() != QEvent.Type.UpdateRequest:
            return False
        window.event(event)
        self.ended.emit()
        return True


class TimedWindow:
    def __init__(self, settings_path):
        self._application = QApplication([])
        settings = QSettings(str(settings_path), QSettings.Format.IniFormat)
        self.window = Window(settings, Theme(self._application, settings))
        self.window.resize(1366, 768)
        self._painting = _Painting()
        self.window.installEventFilter(self._painting)
        self.window.show()
        self.window.activateWindow()
        gc.freeze()  # as the program does when it has started
        sys.setswitchinterval(SWITCH_INTERVAL_S)

    @property
    def workspace(self):
        return self.window.view.current

    def is_idle(self):
        return self.window.view and self.window.view.desk.bridge.idle

    def timed(self, begin=lambda: None, is_done=None):
        """From `begin` until `is_done`, or else all work is, and the window has been painted."""
        is_done, loop, timer = is_done or self.is_idle, QEventLoop(), QTimer(interval=2)
        beats, cpu = [time.perf_counter()], time.process_time()
        timer.timeout.connect(lambda: beats.append(time.perf_counter()))
        timer.timeout.connect(lambda: is_done() and loop.quit())
        begin()
        timer.start()
        loop.exec()
        timer.stop()
        QApplication.processEvents()
        beats.append(time.perf_counter())
        pause = max(later - earlier for earlier, later in pairwise(beats))
        return Took(beats[-1] - beats[0], time.process_time() - cpu, pause)

    def open(self, location, rater, is_done=None, **options):
        """No backup is made, as its time would be counted with whatever it ran beside."""
        took = self.timed(lambda: self.window.opener.open(Launch(str(location), rater, **options)), is_done)
        self.window.view.desk.findChild(BackupKeeper).timer.stop()
        return took

    def go(self, name, is_done=None):
        return self.timed(lambda: self.window.view.show_workspace(name), is_done)

    def press(self, key, is_done=None):
        """Until `is_done` has been painted. What the window then prepares for the next key is left out."""
        combination, target = QKeySequence(key)[0], self.window.focusWidget() or self.window
        start, painted = (time.perf_counter(), time.process_time()), []

        def note():
            if is_done and is_done():
                painted.append((time.perf_counter() - start[0], time.process_time() - start[1]))

        self._painting.ended.connect(note)
        took = self.timed(
            lambda: QTest.keyClick(target, combination.key(), combination.keyboardModifiers()),
            is_done and (lambda: painted),
        )
        self._painting.ended.disconnect(note)
        return Took(*painted[0], min(took.pause_s, painted[0][0])) if painted else took

    def search(self, text):
        """In Items: from the end of the pause that it leaves for typing, until the first lines are shown."""
        filters, loop = self.workspace.filters, QEventLoop()
        pause = filters.findChild(QTimer)
        pause.timeout.connect(loop.quit, Qt.ConnectionType.SingleShotConnection)
        filters.search.setText(text)
        if pause.isActive():
            loop.exec()
        return self.timed(is_done=lambda: self.is_idle() and self.has_lines())

    def has_lines(self):
        model = self.workspace.model
        return not model.rowCount() or model.index(0, 1).data()

    def is_grid_full(self):
        model = self.workspace.grid.model
        cells = [model.index(line, column) for line in range(10) for column in range(model.columnCount())]
        return model.rowCount() and all(
            model.cell(each) and (model.line(each.row()).task is not None or model.picture(each))
            for each in cells
        )
