"""Grading speed and memory of the real window on an X server, at 1,000 and at 100,000 items.

    python tests/perf/bench_review.py [--keep FOLDER]

Each item has three turns. Their screenshots are 1024 × 768 PNG files of about 200 kB, the size of real ones.
The 1,500 that a run meets are all different, so nothing is served from a cache; other items reuse them.
Two other raters have answered every item, and the grader a tenth of them.
"""

import argparse
import io
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

SIZES = (1_000, 100_000)
SUBMITS, TURNS, PICTURES, ROUNDS = 200, 3, 1_500, 3
LOOK_S = 0.1


def screenshots():
    import numpy as np
    from PIL import Image, ImageDraw

    from proofdesk.judge.assets import Asset

    random = np.random.default_rng(1)
    page = Image.new("RGB", (1024, 768), "white")
    page.paste(Image.fromarray(random.integers(0, 256, (150, 320, 3), np.uint8)), (600, 80))
    for line in range(45):
        ImageDraw.Draw(page).text((20, 17 * line), " ".join(map(str, random.integers(0, 99999, 14))), "black")
    for number in range(PICTURES):
        picture, file = page.copy(), io.BytesIO()
        ImageDraw.Draw(picture).text((600, 20), f"Screenshot {number}", "black")
        picture.save(file, "PNG", compress_level=1)
        yield Asset.of(file.getvalue())


def build(path, size, pictures):
    from proofdesk.judge.judgments import Judgment, Rater
    from proofdesk.judge.protocol import Protocol
    from proofdesk.judge.records import Attempt, Check, Item, System, Task, Turn
    from proofdesk.storage.queries import protocols
    from proofdesk.storage.rows import append
    from proofdesk.storage.store import Store

    protocol, system = Protocol.built_in("webgen-bench"), System.of("synthetic")
    outcome = protocol.questions["outcome"].id
    raters = [Rater.of("human", f"rater-{number}") for number in (1, 2, 3)]
    with closing(Store.open(path, create=True)) as store, store.write() as db:
        protocols.put_in_force(db, "webgen-bench", protocol)
        append(db, [system, *raters, *pictures])
        for site in range(size // 5):
            task = Task.of(f"{site:06d}", f"Build site {site}. " * 20, category="Content")
            attempt = Attempt.of(task, system)
            records = [task, attempt]
            for case in range(5):
                check = Check.of(task, case, f"Try feature {case}. " * 5, expected="It works. " * 15)
                item = Item.of("webgen-bench", task, attempt, check=check)
                records += [check, item]
                for n in range(TURNS):
                    picture = pictures[((site * 5 + case) * TURNS + n) % PICTURES].id
                    place = (Turn.id_for(attempt, check, n), attempt.id, check.id, n)
                    records.append(Turn(*place, f"Click [{n}]", "A reason. " * 30, screenshot_id=picture))
                answering = raters if site < size // 50 else raters[1:]
                records += [Judgment(item.id, outcome, each.id, value="YES").imported() for each in answering]
            append(db, records)


def measure(path, launched):
    """Runs in a fresh process, which starts the window as `proofdesk review` does."""
    from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from proofdesk import main

    def until(condition):
        while not condition():
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def rest(seconds):
        loop = QEventLoop()
        QTimer.singleShot(round(seconds * 1000), loop.quit)
        loop.exec()

    class Painted(QObject):
        """Which picture the canvas last painted. Control returns to `until` once that is on the screen."""

        picture = None

        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint:
                self.picture = watched.parent().image_id
            return False

    def drive(application):
        window = next(each for each in application.topLevelWidgets() if hasattr(each, "opener"))
        until(lambda: window.view)
        review, painted, times = window.view.current, Painted(), []
        review.pane.canvas.viewport().installEventFilter(painted)
        until(lambda: painted.picture)
        figures = {"ready_s": time.time() - launched}
        for _ in range(SUBMITS):
            rest(LOOK_S)
            QTest.keyClick(review, Qt.Key.Key_Y)
            rest(LOOK_S / 2)
            before, start = painted.picture, time.perf_counter()
            QTest.keyClick(review, Qt.Key.Key_Return)
            until(lambda before=before: painted.picture not in (None, before))
            times.append(1000 * (time.perf_counter() - start))
        start = time.perf_counter()
        window.view.show_workspace("items")
        model = window.view.current.model
        until(lambda: model.rowCount() and model.index(0, 1).data())
        figures["items_s"] = time.perf_counter() - start
        figures |= {"median_ms": statistics.median(times), "p95_ms": statistics.quantiles(times, n=20)[-1]}
        figures["peak_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(json.dumps(figures), flush=True)
        window.close()
        return 0

    QApplication.exec = lambda self: drive(self)
    sys.argv = ["proofdesk", "review", path, "--as", "rater-1"]
    main.main()


def run(folder):
    import shutil

    from support.x11 import Screen, x_server

    paths = {size: folder / f"{size}.proofdesk" for size in SIZES}
    if not all(path.exists() for path in paths.values()):
        subprocess.run([sys.executable, __file__, "--build", folder], check=True)
    rounds = {size: [] for size in SIZES}
    with x_server() as display, tempfile.TemporaryDirectory(dir=folder) as scratch:
        environment = Screen(display).environment | {"XDG_CONFIG_HOME": scratch, "XDG_STATE_HOME": scratch}
        for _ in range(ROUNDS):
            for size, path in paths.items():
                copy = shutil.copy(path, scratch)
                subprocess.run(["sync", copy], check=True)
                command = [sys.executable, __file__, "--measure", copy, str(time.time())]
                rounds[size].append(json.loads(subprocess.check_output(command, env=environment)))
    print(f"{'median of ' + str(ROUNDS) + ' runs':20}", *(f"{size:>10,}" for size in SIZES), "     ratio")
    for name in rounds[SIZES[0]][0]:
        small, large = (statistics.median(each[name] for each in rounds[size]) for size in SIZES)
        print(f"{name:20} {small:10.2f} {large:10.2f} {large / small:10.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="keep the projects here, to use again")
    parser.add_argument("--build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.measure[0], float(options.measure[1]))
    elif options.build:
        made = list(screenshots())
        print(f"screenshots of {len(made[0].data) / 1000:.0f} kB", file=sys.stderr)
        for each in SIZES:
            build(options.build / f"{each}.proofdesk", each, made)
    else:
        with tempfile.TemporaryDirectory() as temporary:
            run(options.keep or Path(temporary))
