"""OSWorld's results (Xie et al., arXiv 2404.07972), as its `lib_run_single.py` writes them."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from ....judge.pages import Action
from ....judge.records import Task
from ....judge.spending import Spending
from ..bundles import UNREADABLE, Bundle, Options, PendingAttempt, Runs
from ..problems import Problem, UnreadableError
from ..source import Entry, names_upwards
from ..task_lists import instruction_of, read_instructions
from ..text import as_object, as_text, first_keys, read_json, read_objects, read_text
from .episodes import Episode, harness_runs, reward_in
from .pyautogui_code import deeds_in
from .settings import RecordedSystem, name_by_place, name_systems, settings_in
from .tool_calls import Deed, computer_deed

BENCHMARK = "osworld"

_TRACE = "traj.jsonl"
_DEPTH = 8
_OBSERVATIONS = ("screenshot", "a11y_tree", "screenshot_a11y_tree", "som")
_TASK_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TASK_FILES = re.compile(r"traj\.jsonl|result\.txt|runtime\.log|recording\.mp4|step_\d.*")
_FIELDS = (
    "step_num action_timestamp action response reward done info screenshot_file Error "
    "instruction initial_state"
)
_NO_SETTINGS = ("model", "domain", "path_to_vm", "provider_name", "run_name")
_SIGNALS = {
    "WAIT": Deed(Action("wait"), "Wait"),
    "DONE": Deed(Action("answer"), "Say that the task is done"),
    "FAIL": Deed(Action("answer"), "Say that the task cannot be done"),
}
_Line = tuple[int, dict[str, Any]]


def detect(entry: Entry) -> bool:
    files = (each.child(_TRACE) for each in entry.walk(depth=_DEPTH)) if entry.is_dir else [entry]
    found = (first_keys(file) for file in files if file and file.name == _TRACE)
    return any(
        {"step_num", "action"} <= keys or keys == {"error"} or "initial_state" in keys for keys in found
    )


def read(entry: Entry, options: Options) -> Runs:
    runs = harness_runs(BENCHMARK)
    listed = _listed(options.tasks, runs.problems)
    folders = _task_folders(entry) if entry.is_dir else [entry.folder]
    systems = _systems(runs, folders, options)
    for folder in folders:
        task, checked = listed.get(folder.name, (Task.of(folder.name), ""))
        read = partial(_bundle, folder, task, checked, systems[folder])
        runs.attempts.append(PendingAttempt(systems[folder], folder.name, read))
    runs.add_absent(BENCHMARK, (task for task, _ in listed.values()))
    if unlisted := {each.name for each in folders} - listed.keys():
        advice = "Give OSWorld's folder evaluation_examples/examples with --tasks"
        entry.source.notes[
            f"The run does not hold the instruction of {len(unlisted)} of its tasks. {advice}."
        ] = None
    return runs


def _task_folders(entry: Entry) -> list[Entry]:
    """Those with a trace, and those of tasks that stopped before they had one."""
    folders = list(entry.walk(depth=_DEPTH))
    traced = [each for each in folders if each.child(_TRACE)]
    depths, domains = {len(each.parts) for each in traced}, {each.parent for each in traced}
    has_other_ids = not all(_TASK_ID.match(each.name) for each in traced)

    def is_task(folder: Entry) -> bool:
        has_its_files = any(_TASK_FILES.fullmatch(name) for name in folder.children)
        is_left_empty = has_other_ids and not folder.children and folder.parent in domains
        return bool(has_its_files or is_left_empty or _TASK_ID.match(folder.name))

    return [each for each in folders if len(each.parts) in depths and is_task(each)]


def _systems(runs: Runs, folders: list[Entry], options: Options) -> dict[Entry, str]:
    """By the model's folder, or by the whole way to it where nothing else tells two of its runs apart."""
    tasks_at = defaultdict(list)
    for folder in folders:
        tasks_at["/".join(folder.parts[:-2])].append(folder)
    recorded = [_recorded(tasks, runs.problems) for tasks in tasks_at.values()]
    name_by_place(recorded, [{each.name for each in tasks} for tasks in tasks_at.values()], list(tasks_at))
    names = zip(tasks_at.values(), name_systems(runs, recorded, options), strict=True)
    return {folder: name for tasks, name in names for folder in tasks}


def _recorded(tasks: list[Entry], problems: list[Problem]) -> RecordedSystem:
    """Newer runners save their arguments above the domains. A task's first picture has its time."""
    model = _model(tasks[0])
    above = names_upwards(tasks[0])[model.count("/") + 3 :]
    settings = {"model": settings_in({"model": model})}
    if above[1:] and above[0] in _OBSERVATIONS:
        settings["spaces"] = settings_in({"observation_type": above[0], "action_space": above[1]})
    folder = tasks[0].parent
    while folder and not folder.child("args.json"):
        folder = folder.parent
    try:
        if given := folder and as_object(read_json(folder.find("args.json"))):
            settings["arguments"] = settings_in({key: given[key] for key in given.keys() - _NO_SETTINGS})
    except UnreadableError as error:
        problems.append(error.problem)
    firsts = (f"{task.name} {name}" for task in tasks for name in task.children if name.startswith("step_1_"))
    return RecordedSystem(model, settings, list(firsts))


def _model(task: Entry) -> str:
    """A model's name may hold a slash, and so be several folders."""
    above = names_upwards(task)[2:]
    length = next((place for place, name in enumerate(above[:4]) if place and name in _OBSERVATIONS), 1)
    return "/".join(reversed(above[:length])) or "agent"


def _listed(tasks: Entry | None, problems: list[Problem]) -> dict[str, tuple[Task, str]]:
    """Each task, and what its checker looks for."""
    if tasks is None or not (tasks.is_dir or "evaluator" in first_keys(tasks)) or tasks.suffix == ".jsonl":
        return {key: (Task.of(key, said), "") for key, said in read_instructions(tasks, problems).items()}
    found: dict[str, tuple[Task, str]] = {}
    files = [file for folder in tasks.walk(depth=3) for file in folder.files()] or [tasks]
    for file in (each for each in files if each.suffix == ".json"):
        try:
            example = as_object(read_json(file))
        except UnreadableError as error:
            problems.append(error.problem)
            continue
        if said := instruction_of(example):
            task = Task.of(file.stem, said, category=file.folder.name)
            found.setdefault(file.stem, (task, as_text(example.get("evaluator"))))
    if not found:
        raise UnreadableError(tasks.path, "it holds no file DOMAIN/TASK.json with an instruction")
    return found


def _bundle(folder: Entry, listed: Task, checked: str, system: str) -> Bundle:
    problems: list[Problem] = []
    file, lines = folder.child(_TRACE), []
    try:
        lines = _last_run(file, list(read_objects(file, problems))) if file else []
    except UnreadableError as error:
        problems.append(error.problem)
    said = listed.instruction or next(
        filter(None, (as_text(line.get("instruction")) for _, line in lines)), ""
    )
    task = Task.of(folder.name, said, category=[*names_upwards(folder), ""][1])
    episode = Episode(BENCHMARK, task, system, file=folder.path, agent_names=[_model(folder)])
    episode.bundle.problems += problems
    episode.case.reference_answer = checked
    if file:
        _tell(episode, file, lines)
    episode.case.not_run = UNREADABLE if problems and not episode.steps else None
    _score(episode, folder)
    episode.bundle.spending = Spending(duration_s=_seconds([line for _, line in lines]))
    return episode.finish()


def _last_run(file: Entry, lines: list[_Line]) -> list[_Line]:
    """A task that is run again adds to the same file, and result.txt is of the last run."""
    start, reached, has_ended = 0, 0, False
    for place, (_, line) in enumerate(lines):
        if isinstance(step := line.get("step_num"), int):
            if step < reached or (has_ended and step <= 1):
                start = place
            reached = step
        has_ended = "Error" in line or line.get("done") is True
    for number, _ in lines[:start]:
        file.leave_out("line", "of an earlier run of the same task", number)
    return lines[start:]


def _tell(episode: Episode, file: Entry, lines: list[_Line]) -> None:
    previous = None
    for number, line in lines:
        file.leave_out_fields(line, _FIELDS.split())
        if "Error" in line:
            episode.bundle.metadata["error"] = as_text(line["Error"])
        elif "action" in line:
            given = line["action"]
            reply = _reply(line.get("response")) or _reply(given if isinstance(given, dict) else None)
            is_new = previous != (previous := (line.get("step_num"), reply))
            reasoning = re.sub(r"(?s)```.*?```", "", reply) if is_new else ""
            raw = "\n\n".join(filter(None, (as_text(line.get("response")), as_text(given))))
            for deed in _deeds(given):
                step = episode.act(deed.action, deed.words, reasoning=reasoning, message=raw)
                reasoning = ""
            info = as_object(line.get("info"))
            step.output = as_text({key: info[key] for key in info if key not in ("done", "fail")} or None)
        elif "initial_state" not in line and "screenshot_file" not in line:
            file.leave_out("line", "with no action", number)
        if picture := as_text(line.get("screenshot_file") or line.get("initial_state")):
            episode.see((file.folder, re.split(r"[/\\]", picture)[-1]))


def _deeds(action: Any) -> list[Deed]:
    """An object's code comes before its `input`, whose points may be in a reduced picture."""
    if not isinstance(action, dict):
        return [_SIGNALS[code]] if (code := as_text(action).strip()) in _SIGNALS else deeds_in(code)
    if (signal := as_text(action.get("action_type"))) in _SIGNALS:
        return [_SIGNALS[signal]]
    code = as_text(action.get("command") or action.get("action"))
    if "command" in action or "action_space" in action or "pyautogui" in code or code in _SIGNALS:
        return _deeds(code)
    return [computer_deed(action | as_object(action.get("parameters")))]


def _reply(response: Any) -> str:
    said = as_object(response)
    return as_text(said.get("response") or said.get("raw_response") if said else response)


def _score(episode: Episode, folder: Entry) -> None:
    try:
        if file := folder.child("result.txt"):
            episode.score(reward_in(read_text(file)))
        elif episode.steps:
            episode.leave_out("it has no result.txt, and so no verdict")
    except UnreadableError as error:
        episode.bundle.problems.append(error.problem)


def _seconds(lines: list[dict[str, Any]]) -> float | None:
    """From the first action to the last, which is all that the run records."""
    stamps = [as_text(line["action_timestamp"])[:15] for line in lines if "action_timestamp" in line]
    with suppress(ValueError):
        times = [datetime.strptime(f"{each}Z", "%Y%m%d@%H%M%S%z") for each in stamps]
        return (max(times) - min(times)).total_seconds() if times[1:] else None
    return None
