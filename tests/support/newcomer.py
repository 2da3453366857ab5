"""A person at the real program on an X server, who finds controls by name and counts their steps.

Every key, click and drop comes from outside. The program only tells where its controls are, as it would tell
a screen reader. Run as a script, this file is that program, or the other one that things are dragged from.
"""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

_PICTURES = os.environ.get("PROOFDESK_STEP_PICTURES")
"""A folder for a screenshot after each step."""


class Newcomer:
    def __init__(self, screen, program):
        self.screen, self._program, self.steps = screen, program, []

    @contextmanager
    def step(self, what):
        self.steps.append(what)
        yield
        if _PICTURES:
            self.screen.xdotool("sleep", 1.5)
            self.screen.grab().save(Path(_PICTURES, f"{len(self.steps):02}.png"))

    def find(self, words, *, whole=False):
        """The middle of the enabled control that says so, in the window that is in front."""
        from support.x11 import until

        def look():
            self._program.stdin.write("\n")
            self._program.stdin.flush()
            self.seen = json.loads(self._program.stdout.readline())
            places = (at for text, at in self.seen["controls"] if (words == text if whole else words in text))
            return next(places, None)

        try:
            place = until(look)
        except AssertionError:
            raise AssertionError(f"“{words}” is not among {[t for t, _ in self.seen['controls']]}") from None
        self.screen.xdotool("windowfocus", "--sync", self.seen["window"])  # there is no window manager
        return place

    def click(self, name):
        self.screen.click(*self.find(name, whole=True))

    def type(self, text):
        """A tab or a line break is that key."""
        self.screen.xdotool("type", "--delay", 5, text.replace("\n", "\r"))

    @contextmanager
    def other_program(self, *, copied="", files=()):
        """Stands for a spreadsheet that has copied cells, or a file manager in the screen's corner."""
        command = [sys.executable, __file__, copied, *map(str, files)]
        with subprocess.Popen(command, env=self.screen.environment, stdout=subprocess.PIPE) as other:
            try:
                other.stdout.readline()
                yield other
            finally:
                other.kill()

    def drop(self, files, onto, then):
        """`then` is what the program says once it has them."""
        x, y = self.find(onto)
        with self.other_program(files=files) as other:
            self.screen.xdotool("mousemove", 20, 20, "mousedown", 1)
            other.stdout.readline()
            for nudge in range(6):
                self.screen.xdotool("mousemove", x + nudge, y)
                self.find(onto)  # by its reply, the program has met the pointer
            self.screen.xdotool("mouseup", 1)
            self.find(then)


@contextmanager
def newcomer(screen, home):
    """The program as it first starts, for someone whose home is this folder."""
    folders = {f"XDG_{kind}_HOME": str(home / f".{kind.lower()}") for kind in ("CONFIG", "DATA", "STATE")}
    environment = screen.environment | folders | {"HOME": str(home)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, __file__], env=environment, **pipes) as program:
        try:
            yield Newcomer(screen, program)
        finally:
            program.kill()


def _run_proofdesk():
    from PySide6.QtCore import QSocketNotifier
    from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

    from proofdesk.app.launch import Launch
    from proofdesk.widgets import application

    def tell(window):
        os.read(0, 1)
        front, controls = QApplication.activeModalWidget() or window, []
        for each in sorted(front.findChildren(QWidget), key=lambda each: isinstance(each, QLabel)):
            if each.isVisible() and each.isEnabled():
                at = each.mapToGlobal(each.rect().center()).toTuple()
                texts = (
                    each.accessibleName(),
                    each.text() if isinstance(each, QLabel | QAbstractButton) else "",
                )
                controls += [(text.replace("&", "").strip(), at) for text in texts if text]
        print(json.dumps({"window": int(front.winId()), "controls": controls}), flush=True)

    class Telling(application.Window):
        def showEvent(self, event):
            super().showEvent(event)
            if not self.findChild(QSocketNotifier, "asked"):
                asked = QSocketNotifier(0, QSocketNotifier.Type.Read, self, objectName="asked")
                asked.activated.connect(lambda: tell(self))

    application.Window = Telling
    application.run(Launch())


def _run_other(copied, *files):
    from PySide6.QtCore import QMimeData, Qt, QUrl
    from PySide6.QtGui import QDrag, QGuiApplication, QRasterWindow

    class Source(QRasterWindow):
        def exposeEvent(self, event):
            if self.isExposed() and not self.objectName():
                self.setObjectName("shown")
                print("ready", flush=True)

        def mousePressEvent(self, event):
            drag, data = QDrag(self), QMimeData()
            data.setUrls([QUrl.fromLocalFile(each) for each in files])
            drag.setMimeData(data)
            print("dragging", flush=True)
            drag.exec(Qt.DropAction.CopyAction)

    application = QGuiApplication([])
    source = Source()
    application.clipboard().setText(copied)
    source.setGeometry(0, 0, 40, 40)
    source.show()
    application.exec()


if __name__ == "__main__":
    _run_other(*sys.argv[1:]) if sys.argv[1:] else _run_proofdesk()
