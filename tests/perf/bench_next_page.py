"""From the key press to the next item's live page on screen, in the real window, and memory as pages go by.

Each page is a demo site with a corner of its own colour, which tells when it has been painted.

    xvfb-run -a python tests/perf/bench_next_page.py [--pages 60] [--look-ms 1000]
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
from PySide6.QtCore import QCoreApplication, QEventLoop, QPoint, QRect, QSettings, QSize, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from proofdesk.app.demo import write_sites
from proofdesk.app.launch import Launch
from proofdesk.app.project import open_project
from proofdesk.render.environment import prepare_engine
from proofdesk.widgets.theme.style import Theme
from proofdesk.widgets.window import Window

CORNER = '<div style="position:fixed;left:0;top:0;width:40px;height:40px;z-index:99;background:{}"></div>'


def colour(number):
    return f"#{number:04x}c8"


def make_project(folder, pages):
    write_sites(folder / "sites")
    sites, lines = sorted((folder / "sites").iterdir()), []
    for number in range(pages):
        site = sites[number % len(sites)]
        page = site / f"page-{number}.html"
        page.write_bytes((site / "index.html").read_bytes() + CORNER.format(colour(number)).encode())
        lines.append({"task": f"task-{number}", "system": "a", "site": page.relative_to(folder).as_posix()})
    (folder / "attempts.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with open_project(folder / "study.proofdesk", create=True) as project:
        project.import_(folder / "attempts.jsonl")
    return folder / "study.proofdesk"


def idle(duration_ms):
    loop = QEventLoop()
    QTimer.singleShot(duration_ms, loop.quit)
    loop.exec()


def until_painted(window, number):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        QCoreApplication.processEvents()
        if live := window.view and window.view.current.pane.live:
            corner = QRect(live.page.page_rect().topLeft() + QPoint(8, 8), QSize(1, 1))
            if live.page.grab(corner).toImage().pixelColor(0, 0).name() == colour(number):
                return
        idle(2)
    raise SystemExit(f"Page {number} never appeared.")


def memory_mb():
    own = psutil.Process()
    return (
        sum(
            each.memory_full_info().pss
            for each in (own, *own.children(recursive=True))
            if each.status() != "zombie"
        )
        / 1e6
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=60)
    parser.add_argument("--look-ms", type=int, default=1000, help="how long each page is looked at")
    options = parser.parse_args()
    if sys.platform == "linux" and "DISPLAY" not in os.environ:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    prepare_engine()
    application = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        settings = QSettings(f"{scratch}/settings.ini", QSettings.Format.IniFormat)
        window = Window(settings, Theme(application, settings))
        window.resize(1366, 768)
        window.show()
        window.opener.open(
            Launch(str(make_project(Path(scratch), options.pages + 1)), "rater-1", review=True)
        )
        until_painted(window, 0)
        times_ms = []
        for number in range(1, options.pages + 1):
            idle(options.look_ms)
            if number % max(1, options.pages // 5) == 0:
                print(f"page {number}: {memory_mb():.0f} MB with renderers")
            start = time.perf_counter()
            QTest.keyClick(window, Qt.Key.Key_Right, Qt.KeyboardModifier.AltModifier)
            until_painted(window, number)
            times_ms.append(1000 * (time.perf_counter() - start))
        window.close()
    p95 = statistics.quantiles(times_ms, n=20, method="inclusive")[-1]
    print(
        f"next live page: median {statistics.median(times_ms):.0f} ms, p95 {p95:.0f} ms, n = {len(times_ms)}"
    )


if __name__ == "__main__":
    main()
