"""Online-Mind2Web runs (Xue et al., arXiv 2504.01382), in both versions of `result.json`."""

import re
from functools import partial
from itertools import zip_longest
from typing import Any

from ...judge.pages import Action, ActionKind
from ...judge.records import Task
from .bundles import Bundle, Options, Pending, Runs
from .pictures import PICTURE_SUFFIXES
from .problems import UnreadableError
from .source import Entry
from .text import as_list, as_object, as_text, first_keys, read_json
from .words import describe, element_name

BENCHMARK = "online-mind2web"

_RESULT = "result.json"
_KINDS: dict[str, ActionKind] = {
    "CLICK": "click",
    "HOVER": "hover",
    "TYPE": "type",
    "SELECT": "select",
    "SCROLL": "scroll",
    "PRESS_KEY": "press",
    "NAVIGATE": "navigate",
    "GO_BACK": "back",
    "WAIT": "wait",
    "TASK_COMPLETE": "answer",
}
_VERB = re.compile(rf"(?:^|->)\s*({'|'.join(_KINDS)})\b")
_COORDINATES = re.compile(r"coords\(\s*(\d{1,6}(?:\.\d+)?),\s*(\d{1,6}(?:\.\d+)?)\s*\)")
_ELEMENT_FIRST = re.compile(
    r"\s*<(\w+)([^<]*)>\s*(.*?)\s*->\s*(CLICK|HOVER|TYPE|SELECT)\b:?\s*(.*)", re.DOTALL
)

_Step = tuple[str, str, str]
"""The action as written, the thought, and the screenshot's name."""


def detect(entry: Entry) -> bool:
    return any(_is_result(folder.child(_RESULT)) for folder in _candidates(entry))


def read(entry: Entry, options: Options) -> Runs:
    runs = Runs.of_browsing(BENCHMARK)
    for folder in _candidates(entry):
        key, system = options.task_and_system_of(folder)
        runs.attempts.append(Pending(system, key, partial(_bundle, folder, key, system)))
    return runs


def _candidates(entry: Entry) -> list[Entry]:
    folders = entry.walk(depth=3) if entry.is_dir else [entry.folder] if entry.name == _RESULT else []
    return [each for each in folders if each.child("trajectory") or _is_result(each.child(_RESULT))]


def _is_result(file: Entry | None) -> bool:
    """Beside a trajectory even a damaged one counts, or its screenshots would be taken for pages."""
    return file is not None and bool(
        file.folder.child("trajectory") or {"task", "action_history"} <= first_keys(file)
    )


def _bundle(folder: Entry, key: str, system: str) -> Bundle:
    file = folder.find(_RESULT)
    original = file.read()
    result = as_object(read_json(file, original))
    if not (instruction := as_text(result.get("task")).strip()):
        raise UnreadableError(file.path, "it does not say what the task was")
    task = Task.of(as_text(result.get("task_id")).strip() or key, instruction)
    bundle = Bundle(BENCHMARK, task, system, file=folder.path)
    case = bundle.add_case()
    steps = _steps(result, folder)
    answer = as_text(result.get("agent_final_answer") or result.get("final_result_response")).strip()
    if answer and not any(written.startswith("TASK_COMPLETE") for written, _, _ in steps):
        _, thought, picture = steps.pop() if steps and not steps[-1][0] else ("", "", "")
        steps.append(("TASK_COMPLETE", thought, picture))
    for number, (written, thought, picture) in enumerate(steps, 1):
        action, words = _action(written, answer) if written else (None, f"Screenshot {number}")
        screenshot = (folder, f"trajectory/{picture}") if picture else None
        bundle.add_turn(case, words, reasoning=thought, action=action, screenshot=screenshot)
    case.not_run = None if steps else "the agent took no step"
    bundle.viewport = bundle.picture_size
    bundle.keep_original(case, f"{folder.name}/{_RESULT}", original)
    return bundle


def _steps(result: dict[str, Any], folder: Entry) -> list[_Step]:
    history = as_list(result.get("action_history"))
    if any(isinstance(step, dict) for step in history):
        rows = (
            [as_text(as_object(s).get(key)).strip() for key in ("action", "thought", "screenshot")]
            for s in history
        )
        return [(action, thought, re.split(r"[/\\]", path)[-1]) for action, thought, path in rows]
    trajectory = folder.child("trajectory")
    names = (
        [each.name for each in trajectory.files() if each.suffix in PICTURE_SUFFIXES] if trajectory else []
    )
    names.sort(key=lambda name: int(found[0]) if (found := re.search(r"\d+", name)) else -1)
    actions, thoughts = (
        [as_text(x).strip() for x in some] for some in (history, as_list(result.get("thoughts")))
    )
    return list(zip_longest(actions, thoughts, names, fillvalue=""))


def _action(written: str, answer: str) -> tuple[Action, str]:
    """Agents describe their steps freely, so the words stay theirs unless they are just a tag and a verb."""
    if found := _ELEMENT_FIRST.fullmatch(written):
        tag, attributes, text, verb, value = found.groups()
        named = re.search(r'(?:aria-label|placeholder|title|name)="([^"]+)"', attributes)
        action = Action(_KINDS[verb], value or None)
        return action, describe(action, element_name(text or (named[1] if named else ""), tag) or f"<{tag}>")
    verb = _VERB.search(written)
    kind = _KINDS[verb[1]] if verb else "other"
    if kind == "answer":
        action = Action("answer", answer or written.partition("ANSWER:")[2].strip())
        return action, describe(action)
    at = _COORDINATES.search(written)
    return Action(kind, point=(float(at[1]), float(at[2])) if at else None), written.replace("->", "→")
