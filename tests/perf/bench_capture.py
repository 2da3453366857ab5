"""Full-page captures per second, beside Playwright with the system's Chromium and as many workers.

    python tests/perf/bench_capture.py [--workers 2] [--rounds 3]
    python tests/perf/bench_capture.py --same-bytes 20

Both sides are warm, get the pages from memory or disk, and take turns. Playwright reuses one tab a worker,
waits for the load event and finishes animations; it neither scrolls the page nor lists its elements.
"""

import argparse
import io
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Empty, SimpleQueue

import numpy as np
import psutil
from PIL import Image

sys.path.insert(0, str(Path(__file__).parents[1]))

from proofdesk.judge.pages import Site
from proofdesk.render.client import CapturePool, CaptureRequest
from support.rendering import public_sites

DATA = Path(os.environ.get("PROOFDESK_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data")


class Peer:
    """One browser, driven from its own thread as Playwright's synchronous API requires."""

    def __init__(self):
        self.thread = ThreadPoolExecutor(1)
        self.thread.submit(self._start).result()

    def _start(self):
        from playwright.sync_api import sync_playwright

        self.playwright = sync_playwright().start()
        browser = self.playwright.chromium.launch(executable_path=shutil.which("chromium"))
        self.page = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)

    def work(self, queue, as_pixels):
        while True:
            try:
                self.page.goto(queue.get_nowait().as_uri())
            except Empty:
                return
            png = self.page.screenshot(full_page=True, animations="disabled")
            if as_pixels:
                np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))

    def close(self):
        self.thread.submit(self.playwright.stop).result()


def by_playwright(peers, sites, as_pixels, folder):
    queue = SimpleQueue()
    for number, site in enumerate(sites):
        place = Path(folder, str(number))
        place.mkdir(exist_ok=True)
        for name, data in site.files.items():
            (place / name).write_bytes(data)
        queue.put(place / site.entry)
    for job in [peer.thread.submit(peer.work, queue, as_pixels) for peer in peers]:
        job.result()


def by_proofdesk(pool, sites, as_pixels):
    for shot in pool.capture_all(CaptureRequest(site, as_pixels=as_pixels) for site in sites):
        shot.picture.pixels() if as_pixels else shot.picture.png()


def unseen(sites):
    """The same pages with a new comment, as in a real batch, where no page comes twice."""
    comment = f"<!-- {time.time_ns()} -->".encode()
    return [Site(site.entry, {**site.files, site.entry: site.files[site.entry] + comment}) for site in sites]


def cpu_s():
    me = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (me, *me.children(recursive=True)))


def race(sites, workers, rounds):
    peers, rates, costs = [Peer() for _ in range(workers)], defaultdict(list), defaultdict(list)
    with CapturePool(workers=workers) as pool, tempfile.TemporaryDirectory() as folder:
        sides = {
            "Proofdesk": lambda as_pixels: by_proofdesk(pool, unseen(sites), as_pixels),
            "Playwright": lambda as_pixels: by_playwright(peers, unseen(sites), as_pixels, folder),
        }
        for run in sides.values():
            run(False)
        for goal in ["pixels", "PNG"] * rounds:
            for side, run in sides.items():
                began, used = time.perf_counter(), cpu_s()
                run(goal == "pixels")
                rates[goal, side].append(len(sites) / (time.perf_counter() - began))
                costs[goal, side].append((cpu_s() - used) / len(sites) * 1000)
    for peer in peers:
        peer.close()
    for goal in ("pixels", "PNG"):
        ours, theirs = (statistics.median(rates[goal, side]) for side in sides)
        cpu = " and ".join(f"{statistics.median(costs[goal, side]):.0f}" for side in sides)
        print(f"To {goal}: {ours:.2f} pages/s, Playwright {theirs:.2f}: {ours / theirs:.2f}x. CPU ms: {cpu}")


def same_bytes(sites, workers, times):
    """New processes every other round, at alternating screen scales, with the pages in rotating order."""
    pictures, names = defaultdict(set), list(sites)
    for first in range(0, times, 2):
        os.environ["QT_SCALE_FACTOR"] = str(1 + first // 2 % 2)
        order = (names[first % len(names) :] + names[: first % len(names)]) * min(2, times - first)
        with CapturePool(workers=workers) as pool:
            for name, shot in zip(
                order, pool.capture_all(CaptureRequest(sites[n]) for n in order), strict=True
            ):
                pictures[name].add(shot.picture.png())
    varying = {name: len(kinds) for name, kinds in pictures.items() if len(kinds) > 1}
    print(
        f"{len(names) - len(varying)} of {len(names)} pages gave one PNG in {times} captures", varying or ""
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--same-bytes", type=int)
    options = parser.parse_args()
    if options.same_bytes:
        same_bytes(public_sites(DATA), options.workers, options.same_bytes)
    else:
        race(list(public_sites(DATA).values()), options.workers, options.rounds)
