"""A folder of sites that have yet to be tested, named after the lines of WebGen-Bench's task file."""

import re
from functools import partial

from ...judge.facts import START_FAILED
from .bundles import Bundle, Pending, Runs
from .problems import Problem, UnreadableError
from .sites import PAGE_SUFFIXES, index_page
from .source import Entry
from .webgen_tasks import Brief, read_briefs

BENCHMARK = "webgen-bench"
WINDOW_PX = (1024, 768)
NOT_READ = "its site could not be read"
"""A value of the fact `NOT_RUN`."""

_NAME = re.compile(r"(?P<from_one>\d{1,9})|(?:workspace|task)_(?P<from_zero>\d{1,5})")


def read(folder: Entry, task_file: Entry, system: str) -> Runs:
    """One attempt for every line of the task file: a site that is absent has failed to start."""
    runs = Runs()
    briefs = read_briefs(task_file, runs.problems)
    sites: dict[int, Entry] = {}
    for each in (folder.child("extracted") or folder).children.values():
        if (each.is_dir or each.suffix in PAGE_SUFFIXES) and (name := _NAME.fullmatch(each.stem)):
            number = int(name["from_one"] or int(name["from_zero"]) + 1)
            if number not in briefs:
                runs.problems.append(Problem(each.path, None, "the task file has no such site"))
            elif (first := sites.setdefault(number, each)) is not each:
                runs.problems.append(Problem(each.path, None, f"it repeats {first.name}, and was left out"))
    if not sites:
        example = next(iter(briefs.values())).task.key
        raise UnreadableError(
            folder.path, f"it holds no site named after an id in the task file, such as {example}/index.html"
        )
    for number, brief in briefs.items():
        bundle = partial(_bundle, brief, system, sites.get(number), folder)
        runs.attempts.append(Pending(system, brief.task.key, bundle))
    return runs


def _bundle(brief: Brief, system: str, site: Entry | None, folder: Entry) -> Bundle:
    bundle = Bundle(BENCHMARK, brief.task, system, file=(site or folder).path)
    not_run = None if site else START_FAILED
    try:
        if site:
            bundle.site_id = bundle.add_site(_unwrapped(site), skip=site.child("shots"))
            bundle.viewport = WINDOW_PX
    except UnreadableError as error:
        bundle.problems.append(error.problem)
        not_run = NOT_READ
    for check in (*brief.checks, None):
        bundle.add_case(check).not_run = not_run
    return bundle


def _unwrapped(site: Entry) -> Entry:
    """An archive often unpacks into one more folder."""
    inner = [each for each in site.folders() if each.name != "shots"]
    is_wrapper = len(inner) == 1 and not index_page(site) and not site.child("package.json")
    return inner[0] if is_wrapper else site
