"""Histories that browser-use saves, as of its version 0.13. Each action of a step becomes a turn."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any

from ...judge.geometry import Rect
from ...judge.judgments import Rater
from ...judge.pages import Action, ActionKind
from ...judge.records import Task
from .bundles import Bundle, Case, Options, Pending, Runs, Verdict
from .problems import UnreadableError
from .source import Entry
from .task_lists import read_instructions
from .text import as_list, as_object, as_text, first_keys, numbers_in, read_json
from .words import describe, element_name

BENCHMARK = "traces"
JUDGE = Rater.of("model", "browser-use-judge")

_ACTIONS: dict[str, tuple[ActionKind, str]] = {
    "click": ("click", ""),
    "click_element_by_index": ("click", ""),
    "input": ("type", "text"),
    "input_text": ("type", "text"),
    "send_keys": ("press", "keys"),
    "select_dropdown": ("select", "text"),
    "select_dropdown_option": ("select", "text"),
    "scroll": ("scroll", ""),
    "navigate": ("navigate", "url"),
    "go_to_url": ("navigate", "url"),
    "go_back": ("back", ""),
    "wait": ("wait", ""),
    "done": ("answer", "text"),
}
"""By name: the kind, and the parameter that holds its text."""
_LEAVE_THE_PAGE_ALONE = re.compile(
    r"extract.*|search_page|find_elements|.*dropdown_options|screenshot|\w+_file"
)


def detect(entry: Entry) -> bool:
    return bool(_histories(entry))


def read(entry: Entry, options: Options) -> Runs:
    runs = Runs.of_browsing(BENCHMARK)
    listed = read_instructions(options.tasks, runs.problems)
    for file in _histories(entry) if entry.is_dir else [entry]:
        key, system = options.task_and_system_of(file)
        runs.attempts.append(Pending(system, key, partial(_bundle, file, key, system, listed.get(key))))
    return runs


def _histories(entry: Entry) -> list[Entry]:
    files = [file for folder in entry.walk(depth=2) for file in folder.files()] if entry.is_dir else [entry]
    return [
        each for each in files if each.suffix == ".json" and {"history", "model_output"} <= first_keys(each)
    ]


def _bundle(file: Entry, key: str, system: str, listed: str | None) -> Bundle:
    original = file.read()
    steps = [as_object(step) for step in as_list(as_object(read_json(file, original)).get("history"))]
    if not steps:
        raise UnreadableError(file.path, "it has no history with steps")
    prompts = (as_text(step.get("state_message")) for step in steps)
    asked = (re.search(r"<user_request>(.*?)</user_request>", prompt, re.DOTALL) for prompt in prompts)
    task = Task.of(key, listed or next((found[1].strip() for found in asked if found), ""))
    bundle = Bundle(BENCHMARK, task, system, file=file.path)
    case = bundle.add_case()
    scrolled: set[str] = set()
    for step in steps:
        _add_step(bundle, case, step, file.folder, scrolled)
    results = (as_object(result) for result in as_list(steps[-1].get("result")))
    for judgement in filter(None, (as_object(result.get("judgement")) for result in results)):
        verdict = {"true": "YES", "false": "NO"}.get(as_text(judgement.get("verdict")))
        case.verdicts = [Verdict(JUDGE, "outcome", verdict, as_text(judgement.get("reasoning")))]
    bundle.viewport = bundle.picture_size
    bundle.keep_original(case, file.name, original)
    return bundle


def _add_step(bundle: Bundle, case: Case, step: dict[str, Any], folder: Entry, scrolled: set[str]) -> None:
    """Only its first action has a screenshot. `scrolled` holds the addresses of pages that have scrolled."""
    output, state = as_object(step.get("model_output")), as_object(step.get("state"))
    thoughts = (
        as_text(output.get(key)).strip() for key in ("thinking", "evaluation_previous_goal", "next_goal")
    )
    reasoning, url = "\n".join(filter(None, thoughts)), as_text(state.get("url"))
    screenshot = _screenshot(folder, as_text(state.get("screenshot_path")))
    calls, results = as_list(output.get("action")), as_list(step.get("result"))
    if not calls:
        bundle.add_turn(case, "Reply with no action", reasoning=reasoning, screenshot=screenshot)
    elements = as_list(state.get("interacted_element"))
    # Once the page has changed, the rest of a step's actions are not run, and have no result.
    for call, element, result in list(zip_longest(calls, elements, results))[
        : min(len(calls), len(results) or 1)
    ]:
        action, words = _action(as_object(call), as_object(element))
        words += " (the action failed)" if as_object(result).get("error") else ""
        bundle.add_turn(case, words, reasoning=reasoning, action=action, screenshot=screenshot)
        reasoning, screenshot = "", None
        if action is None:
            continue
        height = bundle.picture_size[1] if bundle.picture_size else 0
        if action.kind == "scroll" or (action.rect and action.rect.bottom > height):
            scrolled.add(url)
        if url in scrolled:  # bounds are from the top of the document, and the scroll position is not saved
            case.turns[-1] = replace(case.turns[-1], action=replace(action, rect=None))


def _action(call: dict[str, Any], element: dict[str, Any]) -> tuple[Action | None, str]:
    name, given = next(
        ((key, as_object(value)) for key, value in call.items() if value is not None), ("", {})
    )
    if name not in _ACTIONS:
        subject = next((value for value in given.values() if isinstance(value, str)), "")
        words = f"{name.replace('_', ' ').capitalize() or 'Do nothing'} {element_name(subject)}".strip()
        return None if _LEAVE_THE_PAGE_ALONE.fullmatch(name) else Action("other", words), words
    kind, text_key = _ACTIONS[name]
    text = as_text(given.get(text_key, given.get("data"))) if text_key else None
    if kind == "scroll":
        text = "up" if given.get("down") is False else "down"
    point = numbers_in(given, "coordinate_x", "coordinate_y")
    bounds = numbers_in(element.get("bounds"), "x", "y", "width", "height")
    action = Action(
        kind,
        text,
        _selector(element),
        (point[0], point[1]) if point else None,
        Rect(*bounds) if bounds else None,
    )
    attributes = as_object(element.get("attributes"))
    label = element.get("ax_name") or attributes.get("aria-label") or attributes.get("placeholder")
    index = f"element [{given['index']}]" if given.get("index") else None
    return action, describe(
        action, element_name(as_text(label), as_text(element.get("node_name")).lower()) or index
    )


def _selector(element: dict[str, Any]) -> str | None:
    """CSS for its id, or else for its XPath, which has only tags and positions."""
    if re.fullmatch(r"[A-Za-z][\w-]*", element_id := as_text(as_object(element.get("attributes")).get("id"))):
        return f"#{element_id}"
    path = as_text(element.get("x_path")).strip("/")
    if not re.fullmatch(r"html(/[\w-]+(\[\d+\])?)*", path):
        return None
    return re.sub(r"\[(\d+)\]", r":nth-of-type(\1)", path).replace("/", " > ")


def _screenshot(folder: Entry, recorded: str) -> tuple[Entry, str] | None:
    """The path is of the recording machine; the longest end of it that exists beside the history counts."""
    names = [name for name in re.split(r"[/\\]", recorded) if name not in ("", "..")]
    for start in range(len(names)):
        with suppress(UnreadableError):
            folder.find(path := "/".join(names[start:]))
            return folder, path
    return (folder, f"screenshots/{names[-1]}") if names else None
