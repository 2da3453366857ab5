"""How soon a preloaded live page shows, and whether memory levels off over many pages.

    xvfb-run -a python tests/perf/bench_live.py [--swaps 42] [--pages 1000]

A swap is timed from `show_site` until the window has been repainted and shows the next page's corner.
"""

import argparse
import os
import statistics
import sys
import time
from itertools import cycle, islice, pairwise
from pathlib import Path

import psutil
from PySide6.QtCore import QEventLoop, QRect, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

sys.path.insert(0, str(Path(__file__).parents[1]))

from proofdesk.judge.pages import Site, Viewport
from proofdesk.render.deck import PageDeck
from proofdesk.render.environment import prepare_engine
from support.rendering import page, public_sites

DATA = Path(os.environ.get("PROOFDESK_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data")


def wait(duration_ms):
    loop = QEventLoop()
    QTimer.singleShot(duration_ms, loop.quit)
    loop.exec()


def numbered(sites, count):
    for number, site in enumerate(islice(cycle(sites), count)):
        colour = QColor(number % 256, number // 256, 99)
        style = f"position:fixed;inset:0;width:9px;height:9px;z-index:99999;background:{colour.name()}"
        html = site.files[site.entry] + f"<i style='{style}'></i>".encode()
        yield colour, Site(site.entry, {**site.files, site.entry: html})


def show(deck, colour, site):
    began = time.perf_counter()
    deck.show_site(colour.name(), site, Viewport())
    wait(0)
    while deck.grab(QRect(4, 4, 1, 1)).toImage().pixelColor(0, 0) != colour:
        wait(2)
    return (time.perf_counter() - began) * 1000


def swaps(deck, sites, count):
    times = []
    for now, (colour, site) in pairwise(numbered(sites, count + 2)):
        times.append(show(deck, *now))
        deck.preload(colour.name(), site, Viewport())
        wait(1000)
    median, p95 = statistics.median(times[1:]), statistics.quantiles(times[1:], n=20)[-1]
    print(f"After 1 s to preload: median {median:.0f} ms, p95 {p95:.0f} ms, n = {count}")


def endurance(deck, sites, count):
    me, times = psutil.Process(), []
    for number, (colour, site) in enumerate(numbered(sites, count), 1):
        times.append(show(deck, colour, site))
        if number % 100 == 0:
            wait(500)
            family = [me, *me.children(recursive=True)]
            own, total = (sum(each.memory_full_info().pss for each in some) / 1e6 for some in ([me], family))
            print(
                f"{number} pages: {own:.0f} MB, {total:.0f} MB with renderers, {len(family)} processes, "
                f"{me.num_fds()} open files, median {statistics.median(times[-100:]):.0f} ms to show",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--swaps", type=int, default=42)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--plain", action="store_true", help="a one-line page, for a quicker run")
    options = parser.parse_args()
    prepare_engine()
    application = QApplication([])
    deck = PageDeck()
    deck.resize(1280, 800)
    deck.show()
    pages = [page("<h1>Hello</h1>")] if options.plain else list(public_sites(DATA).values())
    if options.swaps:
        swaps(deck, pages, options.swaps)
    endurance(deck, pages, options.pages)
    deck.shutdown()
