"""Starts Qt and shows the window."""

import gc
import os
import sys

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtWidgets import QApplication

from ..app.launch import Launch
from ..app.login_path import adopt_login_path
from ..render.environment import prepare_engine
from ..render.webgl import find_renderer
from .bridge import SWITCH_INTERVAL_S
from .ending import close_when_told_to_end
from .theme.icons import application_icon
from .theme.style import Theme
from .window import Window

_USUAL_SIZE = QSize(1500, 940)
_PROBE_AFTER_MS = 500
"""The first screen is painted before child processes try WebGL and the login shell.

A live page that comes sooner waits.
"""


def run(launch: Launch) -> int:
    # Pages are drawn without the GPU anyway. With OpenGL, the first of them would make Qt replace the window.
    os.environ.setdefault("QT_QUICK_BACKEND", "software")
    prepare_engine()
    application = QApplication(["proofdesk"])
    application.setApplicationName("Proofdesk")
    application.setWindowIcon(application_icon())
    settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "proofdesk", "proofdesk")
    window = Window(settings, Theme(application, settings))
    window.catch_uncaught_errors()
    close_when_told_to_end(application, window)
    if launch.project:
        window.opener.open(launch)
    geometry = settings.value("geometry")
    if not (isinstance(geometry, QByteArray) and window.restoreGeometry(geometry)):
        window.resize(_USUAL_SIZE.boundedTo(window.screen().availableSize()))
        if window.size() != _USUAL_SIZE:  # only the window manager knows how much room its title bar takes
            window.setWindowState(Qt.WindowState.WindowMaximized)
    window.show()
    window.activateWindow()
    QTimer.singleShot(_PROBE_AFTER_MS, find_renderer)
    QTimer.singleShot(_PROBE_AFTER_MS, adopt_login_path)
    gc.freeze()  # what has been loaded so far stays, so no collection need pause the window to walk it
    gc.enable()
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    return application.exec()
