"""Bringing the sites that are to be tested into the project."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...judge.errors import ProofdeskError
from ...judge.facts import SITE
from ...judge.progress import Progress
from ...judge.records import Attempt, Item, System
from ...storage.formats import webgen_sites
from ...storage.formats.bundles import Options
from ...storage.formats.problems import Problem
from ...storage.formats.source import open_entry
from ...storage.formats.webgen_tasks import find_task_file, read_briefs
from ...storage.queries import facts
from ...storage.store import Store
from ..importing.report import ImportReport
from ..importing.runs import RunsImport

STEPS = 15


@dataclass(frozen=True, slots=True)
class Order:
    """The fields are the arguments of `Project.test_sites`."""

    judge: str
    sites: str | Path
    tasks: str | Path
    system: str | None = None
    steps: int = STEPS
    limit: int | None = None
    retry_failed: bool = False

    def __post_init__(self) -> None:
        if self.steps < 1 or (self.limit is not None and self.limit < 1):
            raise ProofdeskError("The tester needs at least 1 step, and at least 1 site.")


@dataclass(frozen=True, slots=True)
class Sites:
    system: str
    items: Sequence[Item]
    """Of every line of the task file: its test cases, and the site itself."""
    chosen_ids: Sequence[str]
    """The items whose site is there, within the limit."""
    problems: Sequence[Problem]


def import_sites(store: Store, order: Order, progress: Progress) -> Sites:
    folder, given = open_entry(order.sites), open_entry(order.tasks)
    task_file = find_task_file(given) if given.is_dir else given
    if task_file is None:
        raise ProofdeskError(f"{order.tasks} holds no task file, such as WebGen-Bench's data/test.jsonl.")
    system = Options(system=(order.system or "").strip() or None).system_of(folder)
    report = ImportReport(webgen_sites.BENCHMARK, False)
    RunsImport(store, webgen_sites.read(folder, task_file, system), None, report).run(progress)
    # Testing the stored sites in place of the ones in the folder would give another run's figures.
    if clash := next((each for each in report.problems if "--system" in each.cause), None):
        raise ProofdeskError(f"{clash}.")
    attempts = {
        (attempt := Attempt.of(brief.task, System.of(system))).id: [
            Item.of(webgen_sites.BENCHMARK, brief.task, attempt, check=check)
            for check in (*brief.checks, None)
        ]
        for brief in read_briefs(task_file, []).values()
    }
    with store.read() as db:
        present = facts.values(db, SITE, attempts)
    chosen = [items for attempt_id, items in attempts.items() if attempt_id in present][: order.limit]
    every = [item for items in attempts.values() for item in items]
    return Sites(system, every, [item.id for items in chosen for item in items], report.problems)
