"""Importing a WebGen-Bench run of 647 cases, beside copying its files and syncing them to the disk.

    python tests/perf/bench_import.py [--steps 5] [--rounds 3] [--folder DIR]

The screenshots are the real WebVoyager ones of the public test data, each made unique, since equal files are
stored once. The import is timed as it is, and again with its closing backup taken out. This process commits a
small row every 50 ms during one more import, to show how long it waits.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.runs import write_case, write_grade
from support.turns import waits_during

DATA = Path(os.environ.get("PROOFDESK_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data")
TASKS = DATA / "webgen-bench/test.jsonl"
MAIN = "from proofdesk.main import main; main()"
NO_BACKUP = "from proofdesk.storage.backups import changes; changes.ChangeBackups.finish = lambda _: None; "


def write_run(run, steps):
    real = itertools.cycle([file.read_bytes() for file in sorted(DATA.glob("webvoyager/results/*/*.png"))])
    thought = "Thought: " + "The page shows the form, so I go on. " * 8
    replies = [f"{thought}\nAction: Click [3]"] * (steps - 1) + [f"{thought}\nAction: ANSWER; YES"]

    def picture(step=0):
        return next(real) + os.urandom(8)

    for site, line in enumerate(TASKS.read_text("utf-8").splitlines(), 1):
        for position in range(len(json.loads(line)["ui_instruct"])):
            write_case(run, site, position, replies, picture=picture)
        write_grade(run, site, "Grade: 3", picture=picture())
    os.sync()


def timed(*commands):
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def import_command(project, run, code=MAIN):
    return [sys.executable, "-Pc", code, "import", project, run, "--tasks", TASKS]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=5)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--folder", help="on the disk to measure")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        run, out = Path(folder, "run"), Path(folder, "out")
        write_run(run, options.steps)
        sizes = [file.stat().st_size for file in run.rglob("*") if file.is_file()]
        print(f"{len(sizes):,} files, {sum(sizes) / 1e6:,.0f} MB")
        project = out / "study.proofdesk"
        work = {
            "copy and sync": [["cp", "-r", "--reflink=never", run, out], ["sync", "-f", out]],
            "import": [import_command(project, run)],
            "import without a backup": [import_command(project, run, NO_BACKUP + MAIN)],
        }
        times = {name: [] for name in work}
        for _ in range(options.rounds):
            for name, commands in work.items():
                times[name].append(timed(*commands))
                shutil.rmtree(out)
                os.sync()
            print(", ".join(f"{name} {some[-1]:.2f} s" for name, some in times.items()), flush=True)
        copy, whole, bare = map(statistics.median, times.values())
        print(
            f"ratio of medians {whole / copy:.2f}, without a backup {bare / copy:.2f} (the goal is at most 3)"
        )
        print(waits_during(project, import_command(project, run)))


if __name__ == "__main__":
    main()
