"""Remakes the manual's pictures from the demo: .venv/bin/python packaging/screenshots.py [SCENE...]"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, closing
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

if TYPE_CHECKING:
    from support.window import Driver

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs" / "images"
EXACT_COLOURS = 40


def save(desk: "Driver", name: str, widget: QWidget | None = None) -> None:
    for _ in range(3):  # thumbnails, the draft's status and the layout follow a moment later
        QTest.qWait(150)
        desk.settle()
    path = IMAGES / f"{name}.png"
    (widget or desk.window).grab().save(str(path))
    with Image.open(path) as picture:
        in_256_colours(picture.convert("RGB")).save(path, optimize=True)


def in_256_colours(picture: Image.Image) -> Image.Image:
    """The commonest colours stay exact, or the window's greys would take a tint from the page in it."""
    packed = np.asarray(picture, np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32)
    colours, counts = np.unique(packed, return_counts=True)
    reduced = picture.quantize(256 - EXACT_COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    indexes, palette = np.array(reduced), bytes(reduced.getpalette() or ())[: 3 * (256 - EXACT_COLOURS)]
    for colour in colours[np.argsort(-counts)[:EXACT_COLOURS]]:
        indexes[packed == colour] = len(palette) // 3
        palette += int(colour).to_bytes(3)
    result = Image.fromarray(indexes)
    result.putpalette(palette)
    return result


def search(desk: "Driver", words: str) -> None:
    desk.press("Ctrl+1")
    desk.workspace.filters.search.setText(words)
    QTest.qWait(400)
    desk.settle()


def tour(desk: "Driver") -> None:
    desk.click("A wrong turn")
    desk.press("J")
    save(desk, "tour")
    for stop, name in {"A lenient judge": "scores", "The audit": "audit", "A careful judge": "card"}.items():
        desk.click(stop)
        desk.click("Hide the tour")
        save(desk, name)
        desk.window.view.tour.show()
    desk.click("A regression")
    desk.click("Hide the tour")
    save(desk, "grid")
    desk.press("Down", "Right", "S", "End")
    save(desk, "side-by-side")


def grading(desk: "Driver") -> None:
    from support.pointer import drag

    desk.click("Hide the tour")
    desk.press("Right", "Right", "L")
    desk.until(lambda: "matches the recording" in desk.text())
    QTest.qWait(1000)  # the mark on the last target fades
    save(desk, "live")
    desk.press("F6", "V", "Y", "Enter", "Y", "Enter", "Y", "Enter", "5", "5", "Enter", "End", "P")
    drag(desk.workspace.pane.canvas, (984, 372), (1116, 452))
    desk.press("3", "Esc")
    save(desk, "review")
    for name, words in {"keypoints": "5-", "multimodal": "tide"}.items():
        search(desk, words)
        desk.workspace.setFocus()
        desk.press("Enter")
        QTest.qWait(1000)
        save(desk, name)


def leading(desk: "Driver") -> None:
    desk.click("Hide the tour")
    for name in ("items", "adjudicate", "team"):
        desk.go(name)
        save(desk, name)
    desk.go("library")
    desk.press("2", "Right", "Enter")
    save(desk, "repair-task")
    search(desk, "Venice")
    desk.click("Filters")
    save(desk, "search")
    desk.go("study")
    for tab, name in enumerate(("study", "questions", "names", "imports")):
        desk.workspace.tabs.setCurrentIndex(tab)
        save(desk, name)


def models(desk: "Driver") -> None:
    """The judge is set up and never run."""
    desk.click("Hide the tour")
    desk.desk.project.add_judge(
        "local", provider="openai", model="my-model", base_url="http://127.0.0.1:8080/v1"
    )
    desk.go("judges")
    save(desk, "judges")
    desk.press("5")
    save(desk, "tester")
    desk.press("Ctrl+G")
    save(desk, "agents")


def starting(desk: "Driver") -> None:
    from proofdesk.app.demo import write_sample

    desk.window.view.import_path(str(write_sample(Path("run")) / "attempts.jsonl"))
    dialog = QApplication.activeModalWidget()
    desk.until(dialog.import_button.isEnabled)
    save(desk, "import", dialog)
    dialog.close()


SCENES: tuple[Callable[["Driver"], None], ...] = (tour, grading, leading, models, starting)


def main(wanted: list[str]) -> None:
    """Each scene gets a fresh copy of the demo."""
    from proofdesk.app.demo import demo_project
    from proofdesk.render import isolation
    from proofdesk.storage.store import Store
    from support.child_window import open_driver

    isolation.checked.set()  # the pictures show no warning about this computer
    demo = demo_project()
    untouched = shutil.copy(demo, "untouched.proofdesk")
    for scene in SCENES:
        if not wanted or scene.__name__ in wanted:
            Path(f"{demo}.ini").unlink(missing_ok=True)
            shutil.copy(untouched, demo)
            if scene is starting:
                Store.open(path := Path("study.proofdesk"), create=True).close()
            with closing(open_driver(path if scene is starting else demo)) as desk:
                scene(desk)


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT / "tests"))
    with tempfile.TemporaryDirectory() as home, chdir(home):
        os.environ.update(XDG_DATA_HOME=home, XDG_CONFIG_HOME=home, QT_QPA_PLATFORM="offscreen")
        main(sys.argv[1:])
