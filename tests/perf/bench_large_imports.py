"""Importing and assigning a large synthetic study, beside plain `sqlite3` and commit 9a9ccf1.

    python tests/perf/bench_large_imports.py [--items 50000] [--only PART] [--postgres]

Each figure is a whole command in a process of its own, with its start and its backups. An attempt has a task
and three turns without pictures; an item has three people's answers. Plain `sqlite3` gets the very rows that
the import added to `judgment`, from memory, and stores them with one index in one commit. `growth` imports
tables of a quarter and all of the answers; on PostgreSQL, the server's CPU time is not counted. `turns`
times the commits of another process during an import.
"""

import argparse
import compileall
import csv
import io
import json
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.postgres import Server
from support.turns import waits_during

ROOT = Path(__file__).parents[2]
RELEASE = "9a9ccf1"
PARTS = ["attempts", "answers", "growth", "turns"]
PROOFDESK = [sys.executable, "-Pc", "from proofdesk.main import main; main()"]
SYSTEMS, RATERS = 5, ("ana", "ben", "cleo")
ASSIGN = [*(part for name in RATERS for part in ("--to", name)), "--overlap", "2"]


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    peak_mb: float

    def __str__(self):
        return f"{self.cpu_s:6.2f} s of CPU, {self.wall_s:6.2f} s, {self.peak_mb:5.0f} MB"


def write_attempts(path, items):
    with path.open("w") as out:
        for number in range(items):
            task, system = divmod(number, SYSTEMS)
            turns = [
                {"reasoning": f"Step {step} of run {number}: the form is there.", "words": f"Click [{step}]"}
                for step in range(3)
            ]
            line = {"task": f"t{task}", "instruction": f"Build shop {task}.", "system": f"model-{system}"}
            print(
                json.dumps({**line, "benchmark": "webvoyager", "turns": turns, "closing": "Done"}), file=out
            )
    return path


def write_answers(path, items, *, notes=False):
    """Each person's answers stand together, so an item's rows are far apart."""
    choose = random.Random(0).choice
    with path.open("w", newline="") as out:
        table = csv.writer(out)
        table.writerow(["item", "system", "rater", "value", *(["note"] if notes else [])])
        for rater in RATERS:
            table.writerows(
                [f"t{number // SYSTEMS}", f"model-{number % SYSTEMS}", rater, choose(["YES", "NO"])]
                + ([f"{rater} found the form of run {number}."] if notes else [])
                for number in range(items)
            )
    return path


def checked_out(commit, folder):
    archive = subprocess.check_output(["git", "archive", "--prefix=proofdesk/", commit], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    compile_package(folder / "proofdesk")
    return folder


def compile_package(root):
    """As installing does, so that neither version is timed compiling itself."""
    for package in ("app", "judge", "render", "storage"):
        compileall.compile_dir(root / package, quiet=1)


def command(*arguments, code=None):
    """Its cost and its report. `code` is a folder that holds another version of the package."""
    start = time.perf_counter()
    with subprocess.Popen(
        [*PROOFDESK, *map(str, arguments), "--json"],
        env=os.environ | ({"PYTHONPATH": str(code)} if code else {}),
        stdout=subprocess.PIPE,
    ) as process:
        report = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024), report


def plain_sqlite(project, path):
    """CPU seconds."""
    with closing(sqlite3.connect(project)) as source:
        found = source.execute("SELECT * FROM judgment")
        columns, rows = [each[0] for each in found.description], found.fetchall()
    path.unlink(missing_ok=True)
    start = time.process_time()
    with closing(sqlite3.connect(path)) as plain, plain:
        plain.execute(f"CREATE TABLE answer ({', '.join(columns)})")
        plain.execute("CREATE INDEX answer_by_cell ON answer (item_id, question_id, rater_id)")
        plain.executemany(f"INSERT INTO answer VALUES ({', '.join('?' * len(columns))})", rows)
    return time.process_time() - start


def attempts(folder, items, versions):
    file, costs = write_attempts(folder / "attempts.jsonl", items), {}
    for name, code in versions.items():
        costs["import", name], report = command("import", folder / name, file, code=code)
        assert report["added"]["attempts"] == items, report
        costs["assign", name], report = command("assign", folder / name, *ASSIGN, code=code)
        assert report["added"] == 2 * items, report
    for (work, name), cost in sorted(costs.items()):
        share = cost.cpu_s / costs[work, RELEASE].cpu_s
        print(f"{work} {items:,} attempts, {name:7} {cost}: {share:.2f} of {RELEASE}'s CPU time", flush=True)


def answers(folder, items):
    run, noted = folder / "ours", folder / "noted"
    if not run.exists():
        command("import", run, write_attempts(folder / "attempts.jsonl", items))
    shutil.copy(run, noted)
    shutil.copytree(f"{run}.backups", f"{noted}.backups")
    cases = (("a run's items", run, 0), ("them, with notes", noted, 0), ("new items", folder / "new", items))
    for what, project, made in cases:
        file = write_answers(folder / "answers.csv", items, notes=project == noted)
        cost, report = command("import", project, file)
        assert (report["added"]["items"], report["added"]["judgments"]) == (made, 3 * items), report
        plain_s = statistics.median(plain_sqlite(project, folder / "plain") for _ in range(3))
        times = f"{cost.cpu_s / plain_s:.1f} times plain sqlite3's {plain_s:.2f} s"
        print(f"{3 * items:,} answers to {what:16} {cost}: {times}", flush=True)


def growth(folder, items, server):
    for part in (items // 4, items):
        project = server.url(server.new_database()) if server else folder / "growing" / "study"
        cost, report = command("import", project, write_answers(folder / "answers.csv", part))
        assert report["added"]["judgments"] == 3 * part, report
        print(f"{3 * part:9,} answers {cost}: {1e6 * cost.cpu_s / (3 * part):.0f} µs each", flush=True)
        shutil.rmtree(folder / "growing", ignore_errors=True)


def turns(folder, items):
    """How long another process's commit waits during an import."""
    project, file = folder / "shared", write_answers(folder / "answers.csv", items)
    print(waits_during(project, [*PROOFDESK, "import", project, file]), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=50_000)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--postgres", action="store_true", help="for growth, on a server of its own")
    options = parser.parse_args()
    parts = options.only or PARTS
    compile_package(ROOT)
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        if "growth" in parts:  # first, since a child's peak memory starts at its parent's
            growth(folder, options.items, options.postgres and stack.enter_context(Server(durable=True)))
        if "attempts" in parts:
            attempts(folder, options.items, {"ours": None, RELEASE: checked_out(RELEASE, folder / "code")})
        if "answers" in parts:
            answers(folder, options.items)
        if "turns" in parts:
            turns(folder, options.items)


if __name__ == "__main__":
    main()
