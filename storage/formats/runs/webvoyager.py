"""WebVoyager runs (He et al., arXiv 2401.13919). The agent's answer is evidence; there is no verdict."""

from functools import partial
from typing import Any

from ....judge.records import Task
from ..bundles import Bundle, Options, PendingAttempt, Runs
from ..problems import Problem, UnreadableError
from ..source import Entry
from ..text import as_text, first_keys, read_json, read_objects
from .task_folders import TaskFolders
from .voyager_trace import MESSAGES, read_trace, task_folders

BENCHMARK = "webvoyager"

_TASK_FILE = "WebVoyager_data.jsonl"


def detect(entry: Entry) -> bool:
    return bool(task_folders(entry))


def is_task_file(entry: Entry) -> bool:
    return entry.name == _TASK_FILE


def read(entry: Entry, options: Options) -> Runs:
    runs = Runs()
    requests: dict[str, str] = {}
    answers: dict[str, str] = {}
    for file in (*_task_files(entry), *([options.tasks] if options.tasks else ())):
        for each in _task_files(file) if file.is_dir else [file]:
            try:
                if "answers" in first_keys(each):
                    answers |= _reference_answers(each)
                else:
                    requests |= _requests(each, runs.problems)
            except UnreadableError as error:
                runs.problems.append(error.problem)
    folders = task_folders(entry)
    known = TaskFolders([each for each in folders if each.child(MESSAGES)], requests)
    for folder in folders:
        system = options.system_of(folder.parent or folder)
        key = folder.name.removeprefix("task") or folder.name
        task = _task(key, requests.get(key, ""), answers.get(key, ""))
        if folder.child(MESSAGES):
            runs.attempts.append(PendingAttempt(system, key, partial(_bundle, folder, task, system)))
        elif key != "s" and known.is_task(folder, key):  # a folder called `tasks` is no task's
            runs.attempts.append(PendingAttempt.never_ran(BENCHMARK, task, system, file=folder.path))
    runs.add_absent(BENCHMARK, (_task(key, text, answers.get(key, "")) for key, text in requests.items()))
    return runs


def _task(key: str, request: str, answer: str, start_url: str = "") -> Task:
    details = {"start_url": start_url} if start_url else {}
    return Task.of(key, request, expected=answer, category=key.rpartition("--")[0], details=details)


def _bundle(folder: Entry, listed: Task, system: str) -> Bundle:
    trace = read_trace(folder)
    request = trace.request or listed.instruction
    if not request:
        raise UnreadableError(
            f"{folder.path}/{MESSAGES}", "it does not hold the task; give the list with --tasks"
        )
    task = _task(listed.key, request, listed.expected, trace.start_url)
    bundle = Bundle(BENCHMARK, task, system, file=folder.path)
    case = bundle.add_case()
    for step in trace.steps:
        trace.add_step(bundle, case, step)
    trace.finish(bundle, case)
    return bundle


def _task_files(folder: Entry) -> list[Entry]:
    places = filter(None, (folder, folder.child("data")))
    names = (_TASK_FILE, "reference_answer.json")
    return [file for place in places for name in names if (file := place.child(name))]


def _requests(file: Entry, problems: list[Problem]) -> dict[str, str]:
    return {
        as_text(row.get("id")): as_text(row.get("ques")).strip() for _, row in read_objects(file, problems)
    }


def _reference_answer(answer: dict[str, Any]) -> str:
    kinds = {"golden": "Reference answer", "possible": "One possible answer"}
    return f"{kinds.get(as_text(answer.get('type')).strip().lower(), 'Answer')}: {as_text(answer['ans'])}"


def _reference_answers(file: Entry) -> dict[str, str]:
    try:
        return {
            f"{site}--{as_text(answer['id'])}": _reference_answer(answer)
            for site, listed in read_json(file).items()
            for answer in listed["answers"]
        }
    except (AttributeError, KeyError, TypeError):
        raise UnreadableError(file.path, "it is not WebVoyager's list of reference answers") from None
