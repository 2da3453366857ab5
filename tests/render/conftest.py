import pytest
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from proofdesk.render.client import CapturePool
from proofdesk.render.environment import prepare_engine

prepare_engine()


@pytest.fixture(scope="session")
def pool():
    with CapturePool(workers=2) as pool:
        yield pool


@pytest.fixture
def window(qtbot):
    """A live page under a button that has the keyboard, in a window where Y would grade."""
    from proofdesk.render.live import LivePage

    window = QWidget()
    window.button, window.live, window.grades = QPushButton("Submit"), LivePage(), []
    window.live.leave_requested.connect(window.button.setFocus)
    for key in ("Y", "Return"):
        QShortcut(key, window).activated.connect(lambda key=key: window.grades.append(key))
    layout = QVBoxLayout(window)
    layout.addWidget(window.button)
    layout.addWidget(window.live, 1)
    window.resize(700, 500)
    qtbot.addWidget(window)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    window.button.setFocus()
    yield window
    window.live.shutdown()


@pytest.fixture
def live(window):
    return window.live
