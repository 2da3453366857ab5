"""How the time of each screen grows with the study, and `team` and `conflicts` beside `scores`.

    xvfb-run -a python tests/perf/bench_scale.py [PART…] [--items N]… [--keep FOLDER] [--postgres]

The parts are commands, grading, items, search, team, adjudicate and results. The studies are those of
`tests/support/large_study.py`. Each size gets a process and a real window of its own. Answers and rulings are
undone again, so a study that is kept can be used many times; the part `none` only builds it. `--postgres`
runs a server of its own. Over 100,000 items, the search index is written in SQL too, and the first search
adds only 2,000 items to it. A key is timed until its result has been painted. The first Enter comes as soon
as an item or dispute is shown, and one follows every half second until the rest of the list has been read.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from functools import partial
from multiprocessing import Process
from pathlib import Path

from proofdesk.app.review import bookmarks
from proofdesk.app.review.queue import Queue
from proofdesk.storage.queries import leases

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.postgres import Server

PARTS = ("commands", "grading", "items", "search", "team", "adjudicate", "results")
ANSWERS, RULINGS, ROUNDS, LOOK_S, EARLY_LOOK_S = 15, 15, 3, 0.06, 0.5
MOST_INDEXED, LEFT_TO_INDEX = 100_000, 2_000


def commands(location):
    times = {name: [] for name in ("scores", "team", "conflicts")}
    for _ in range(ROUNDS):
        for name, own in times.items():
            start, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run(
                [Path(sys.executable).with_name("proofdesk"), name, location], check=True, capture_output=True
            )
            cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
            own.append((time.perf_counter() - start, cpu))
    for name, own in times.items():
        yield f"proofdesk {name}", middle(own)


def middle(times):
    return [statistics.median(each) for each in zip(*times, strict=True)]


def look(shown):
    """As a person does between two keys."""
    end = time.perf_counter() + LOOK_S
    shown.timed(is_done=lambda: time.perf_counter() > end and shown.is_idle())


def presses(shown, count, on_view, *keys):
    """The last key is timed, until `on_view` gives something else."""
    times = []
    for _ in range(count):
        for key in keys[:-1]:
            key() if callable(key) else shown.press(key)
        look(shown)
        before = on_view()
        times.append(shown.press(keys[-1], lambda before=before: on_view() not in (None, before)))
    shown.timed()
    return middle(times)


def while_the_rest_is_read(shown, screen, rest, is_whole, on_view, answer):
    """The answers are undone again."""
    times, began = [], (time.perf_counter(), time.process_time())
    while not times or not is_whole():
        before = on_view()
        shown.press("Y", lambda: True)
        answer()
        times.append(shown.press("Return", lambda before=before: on_view() not in (None, before)))
        end = time.perf_counter() + EARLY_LOOK_S
        shown.timed(is_done=lambda end=end: time.perf_counter() > end or is_whole())
    yield f"{screen}: first Enter after opening", times[0]
    yield f"{screen}: then the whole {rest}", (time.perf_counter() - began[0], time.process_time() - began[1])
    if times[1:]:
        yield f"{screen}: Enter meanwhile", middle(times[1:])
        yield f"{screen}: the slowest of {len(times) - 1}", max(times[1:])
    return len(times)


def opening(shown, location):
    def has_an_item():
        return shown.window.view and shown.workspace.session.is_ready

    yield "Opening the project in Review", shown.open(location, "rater-1", has_an_item, review=True)
    session = shown.workspace.session
    yield from while_the_rest_is_read(
        shown, "Review", "queue", lambda: session.route.is_whole, partial(item_on_view, session), lambda: None
    )
    undo_grades(shown)


def item_on_view(session):
    return session.sheet.item_id if session.is_ready else None


def undo_grades(shown):
    while shown.workspace.session.history.to_undo:
        shown.press("Ctrl+Z")


def grading(shown):
    shown.go("review")
    session = shown.workspace.session
    yield "Review: Enter to the next item", grade_and_undo(shown)
    to_the_top = partial(shown.workspace.open_queue, Queue())
    yield "Review: finding the first open item", shown.timed(to_the_top, lambda: session.is_ready)
    shown.timed()
    resumed_at = session.sheet.item_id
    desk = shown.workspace.desk
    desk.store.transact(lambda db: leases.set_overlap(db, 3))
    yield "Review: opening a shared queue", shown.timed(to_the_top, lambda: session.is_ready)
    shown.timed()
    yield "Review: Enter in a shared queue", grade_and_undo(shown)
    desk.store.transact(lambda db: leases.set_overlap(db, None))
    bookmarks.mark_item(desk.store, desk.rater, resumed_at)


def grade_and_undo(shown):
    took = presses(shown, ANSWERS, partial(item_on_view, shown.workspace.session), "Y", "Return")
    undo_grades(shown)
    return took


def items(shown):
    shown.go("items")
    screen = shown.workspace
    shown.timed(lambda: screen.filters.open_eyed.setChecked(True))
    yield "Items: the end of the list", shown.timed(screen.table.scrollToBottom)
    yield "Items: sorting by system", shown.timed(lambda: screen.list.sort_by("system"))
    shown.timed(lambda: screen.list.sort_by("item"))
    yield "Grid: first screen", shown.timed(screen.show_grid, shown.is_grid_full)
    lines = screen.list.listing.total * 3 // 10 - 1
    yield (
        "Grid: all lines, compared",
        shown.timed(is_done=lambda: screen.grid.model.rowCount() == lines and shown.is_idle()),
    )
    shown.timed(screen.show_list)
    shown.timed(lambda: screen.filters.open_eyed.setChecked(False))


def search(shown):
    from support.large_study import WORDS

    shown.go("items")
    yield "Search: the first, with indexing", shown.search("nowhere")
    for title, text in (
        ("a rare word", WORDS[3000]),
        ("a word in every item", "the"),
        ("a phrase", '"of the"'),
    ):
        times = [shown.search(text + " " * n) for n in range(ROUNDS)]
        yield f"Search: {title}", middle(times)
    shown.search("")


def team(shown):
    from PySide6.QtWidgets import QProgressBar

    yield "Team: opening", shown.go("team", lambda: shown.workspace.findChild(QProgressBar))
    yield "Team: then agreement on boxes", shown.timed()
    yield "Team: the inbox", shown.timed(lambda: shown.workspace.show_page("Inbox"))


def adjudicate(shown):
    yield "Adjudicate: opening", shown.go("adjudicate", lambda: shown.workspace.state.is_ready)
    screen = shown.workspace

    def item_id():
        return screen.state.dispute.evidence.item.id if screen.state.is_ready else None

    def give_a_reason():
        screen.panel.reason.setText("It works by hand.")

    ruled = yield from while_the_rest_is_read(
        shown, "Adjudicate", "list", lambda: screen.state.disputes.is_whole, item_id, give_a_reason
    )
    presses(shown, ruled, item_id, "Ctrl+Z")
    yield "Adjudicate: a ruling", presses(shown, RULINGS, item_id, "Y", give_a_reason, "Return")
    yield "Adjudicate: an undo", presses(shown, RULINGS, item_id, "Ctrl+Z")


def results(shown):
    yield "Results: opening", shown.go("results")
    tabs = shown.workspace.tabs
    for index in filter(tabs.isTabVisible, range(1, tabs.count())):
        yield f"Results: {tabs.tabText(index)}", shown.timed(lambda index=index: tabs.setCurrentIndex(index))


def measure(location, parts):
    """Runs in a process of its own."""
    if "commands" in parts:
        yield from commands(location)
    if not (screens := [globals()[each] for each in parts if each in PARTS[1:]]):
        return
    from support.timed_window import TimedWindow

    with tempfile.TemporaryDirectory() as folder:
        shown = TimedWindow(Path(folder, "settings.ini"))
        yield from opening(shown, location)
        yield "Items: opening", shown.go("items")
        for screen in screens:
            yield from screen(shown)
        shown.window.close()


def build(location, size):
    from support import large_study

    large_study.build(location, size)
    if size > MOST_INDEXED:
        large_study.write_index(location, but=LEFT_TO_INDEX)


def study_of(size, folder, server):
    if server:
        import psycopg

        with psycopg.connect(server.url("postgres"), autocommit=True) as connection:
            name, location = f"scale_{size}", server.url(f"scale_{size}")
            if is_new := not connection.execute(
                "SELECT 1 FROM pg_database WHERE datname = %s", [name]
            ).rowcount:
                connection.execute(f"CREATE DATABASE {name}")
    else:
        location = str(folder / f"scale-{size}.proofdesk")
        is_new = not Path(location).exists()
    if is_new:
        builder = Process(target=build, args=(location, size))
        builder.start()
        builder.join()
    return location


def run(parts, sizes, folder, server):
    for size in sizes:
        print(f"{f'{size:,} items':40}  seconds   of CPU    pause  peak MB", flush=True)
        command = [sys.executable, __file__, *parts, "--measure", study_of(size, folder, server)]
        subprocess.run(command, check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--items", type=int, action="append")
    parser.add_argument("--keep", type=Path, help="keep the studies here, to use again")
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        for title, took in measure(options.measure, options.parts):
            peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"  {title:38}{''.join(f'{each:9.3f}' for each in took):27}{peak_mb:9.0f}", flush=True)
    else:
        with tempfile.TemporaryDirectory() as temporary:
            kept = options.keep and options.keep.resolve() / "postgres"
            with Server(durable=True, folder=kept) if options.postgres else nullcontext() as server:
                sizes, folder = options.items or (1_000, 50_000), options.keep or Path(temporary)
                run(options.parts, sizes, folder, server)
