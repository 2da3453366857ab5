"""Scenes that need the window in a process of their own: to be killed, or to have another screen scale."""

import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path


def start(scene, project, **environment):
    variables = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1]), "QT_QPA_PLATFORM": "offscreen"}
    command = [sys.executable, "-m", "support.child_window", scene, str(project)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables | environment)


def grade_as_fast_as_keys_repeat(desk):
    """Never waits for the window. Reports each "Saved" with what was on screen when Enter was taken."""
    from PySide6.QtTest import QTest

    review, on_screen = desk.workspace, []
    review.session.saved.connect(lambda _: print(json.dumps([review.panel.status, *on_screen]), flush=True))
    for key in itertools.cycle("YPN"):
        desk.tap(key)
        if review.session.is_ready:
            chosen = [
                b.text() for b in review.panel.form.findChildren(type(review.panel._flag)) if b.isChecked()
            ]
            on_screen[:] = [review.panel.brief._title.text(), chosen]
        desk.tap("Enter")
        QTest.qWait(5)


def box_the_red_square(desk):
    """Finds the square by its colour on the screen, so that no conversion of ours is taken on trust."""
    import numpy as np
    from PySide6.QtCore import QPointF

    from proofdesk.judge.geometry import Rect
    from support.pointer import drag_on_screen

    canvas = desk.workspace.pane.canvas
    for zoom in (0.5, 1, 3):
        desk.press("E")
        desk.until(lambda: not canvas.image.isNull())
        canvas.set_zoom(zoom)
        canvas.bring_into_view(Rect(240, 1520, 1, 1))
        canvas.scroll_by(canvas.to_view(QPointF(240, 1520)).toPoint() - canvas.viewport().rect().center())
        screen = canvas.viewport().grab().toImage()
        pixels = np.frombuffer(screen.constBits(), np.uint8).reshape(screen.height(), -1, 4)
        ys, xs = np.nonzero((pixels[..., 2] > 200) & (pixels[..., 1] < 128))
        corners = QPointF(xs.min(), ys.min()), QPointF(xs.max() + 1, ys.max() + 1)
        drag_on_screen(canvas, *(corner / screen.devicePixelRatio() for corner in corners))
        desk.press("Y", "Enter")
    print(canvas.devicePixelRatioF(), flush=True)


class _Waiter:
    def waitUntil(self, condition, timeout):
        from PySide6.QtCore import QCoreApplication

        deadline = time.monotonic() + timeout / 1000
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            QCoreApplication.processEvents()
            time.sleep(0.001)


def open_driver(project, rater="rater-1"):
    """The window on `project`, outside pytest."""
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QApplication

    from proofdesk.app.launch import Launch
    from proofdesk.render.environment import prepare_engine
    from proofdesk.widgets.theme.style import Theme
    from support.window import Driver

    prepare_engine()
    application = QApplication.instance() or QApplication(["proofdesk"])
    settings = QSettings(f"{project}.ini", QSettings.Format.IniFormat)
    return Driver(_Waiter(), settings, Theme(application, settings), Launch(str(project), rater, review=True))


if __name__ == "__main__":
    driver = open_driver(sys.argv[2])
    globals()[sys.argv[1]](driver)
    driver.close()
