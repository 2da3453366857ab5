"""Results of WebArena and VisualWebArena: a `render_N.html` for each task, and logs with the verdicts.

The harness escapes nothing and leaves elements open, so its HTML is split at known markers and never parsed.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ....judge.pages import Action, ActionKind
from ....judge.records import Task
from ..bundles import UNREADABLE, Bundle, Options, PendingAttempt, Runs
from ..pictures import InlinePicture
from ..problems import Problem, UnreadableError
from ..source import Entry
from ..task_lists import read_instructions
from ..text import as_object, as_text, peek, read_json, read_text
from ..words import describe, element_name, node_name
from .episodes import Episode, harness_runs
from .settings import RecordedSystem, name_by_place, name_systems, settings_in
from .tool_calls import key_combination

_DEPTH = 5
_RENDER = re.compile(r"render_(\d{1,9})\.html", re.IGNORECASE)
_NEW_PAGE = re.compile(r"<h2>[^<]*</h2>\s*<h3 class='url'>")
_PICTURE = re.compile(r"<img src='(data:image/[^']*)'[^<>]*>\s*\Z")
_LOG_LINE = re.compile(r"\[(?:Config file\]:|Result\] \((PASS|FAIL)\)) .*?(\d{1,9})\.json\s*$", re.MULTILINE)
_DATED = re.compile(r"\d{14}")
_TASK_COUNTS = {
    "webarena": 812,
    "visualwebarena.classifieds": 234,
    "visualwebarena.reddit": 210,
    "visualwebarena.shopping": 466,
}
"""The harness's default range of task numbers goes beyond these."""
_KINDS: dict[str, ActionKind] = {
    "click": "click",
    "hover": "hover",
    "type": "type",
    "clear": "type",
    "press": "press",
    "scroll": "scroll",
    "goto": "navigate",
    "go_back": "back",
    "go_forward": "forward",
    "stop": "answer",
}
_OTHER_WORDS = {"new_tab": "Open a new tab", "close_tab": "Close the tab", "page_focus": "Go to tab"}
_NO_LOG = (
    "{} has no verdicts: they are in the harness's logs, which log_files.txt names. "
    "Copy those into that folder, and import it again."
)


@dataclass(slots=True)
class _Results:
    """One result folder."""

    folder: Entry
    system: str
    settings: dict[str, Any]
    prefix: str
    """Of its tasks' keys. VisualWebArena numbers each site's tasks from 0."""
    renders: dict[int, Entry]
    verdicts: dict[int, str] = field(default_factory=dict)
    """By number, for each task that a log names: PASS, FAIL or nothing."""
    logs: list[str] = field(default_factory=list)
    """The names that `log_files.txt` gives."""

    @property
    def benchmark(self) -> str:
        return self.prefix.partition(".")[0]

    @property
    def recorded(self) -> RecordedSystem:
        """A log's name has its time. VisualWebArena needs another prompt and window than WebArena."""
        own = settings_in(self.settings)
        of_model = {key: value for key, value in own.items() if key in ("model", "temperature", "top_p")}
        settings = {"model": of_model, self.benchmark: own} if own else {}
        return RecordedSystem(self.system, settings, [each for each in self.logs if _DATED.search(each)])


def detect(entry: Entry) -> bool:
    files = (
        (file for folder in entry.walk(depth=_DEPTH) for file in folder.files()) if entry.is_dir else [entry]
    )
    return any(_RENDER.fullmatch(each.name) and "intent" in _configuration(peek(each)) for each in files)


def read(entry: Entry, options: Options) -> Runs:
    runs = harness_runs()
    listed = read_instructions(options.tasks, runs.problems)
    folders = [each for each in entry.folder.walk(depth=_DEPTH if entry.is_dir else 0) if _renders(each)]
    found = [_results(folder, entry, options, runs.problems) for folder in folders]
    _name_systems(runs, found, options)
    places = Counter((each.system, each.prefix, number) for each in found for number in each.renders)
    counted: dict[tuple[str, str], set[int]] = defaultdict(set)
    for results in found:
        runs.protocols |= harness_runs(results.benchmark).protocols
        asked = _asked_for(results) if entry.is_dir else set()
        # A run may be spread over several folders, each of which asks for all of its tasks.
        never_ran = {number for number in asked if not places[results.system, results.prefix, number]}
        never_ran -= counted[results.system, results.prefix]
        counted[results.system, results.prefix] |= never_ran
        for number in sorted({*results.renders, *never_ran}):
            key = f"{results.prefix}.{number}"
            bundle = partial(_bundle, results, number, key, listed.get(key) or listed.get(str(number), ""))
            runs.attempts.append(PendingAttempt(results.system, key, bundle))
    if found:
        prefix = f"{found[0].prefix}."
        tasks = [Task.of(prefix + key if key.isdigit() else key, text) for key, text in listed.items()]
        runs.add_absent(found[0].benchmark, tasks)
    return runs


def _name_systems(runs: Runs, found: list[_Results], options: Options) -> None:
    recorded = [each.recorded for each in found]
    tasks = [{f"{each.prefix}.{number}" for number in each.renders} for each in found]
    name_by_place(recorded, tasks, [f"{each.system}/{each.folder.path}" for each in found])
    for results, name in zip(found, name_systems(runs, recorded, options), strict=True):
        results.system = name


def _renders(folder: Entry) -> dict[int, Entry]:
    return {int(found[1]): file for file in folder.files() if (found := _RENDER.fullmatch(file.name))}


def _results(folder: Entry, chosen: Entry, options: Options, problems: list[Problem]) -> _Results:
    renders = {
        number: file for number, file in _renders(folder).items() if chosen.is_dir or file.name == chosen.name
    }
    settings = {}
    try:
        settings = as_object(read_json(file)) if (file := folder.child("config.json")) else {}
    except UnreadableError as error:
        problems.append(error.problem)
    system = as_text(settings.get("model")) or ("agent" if options.system else options.system_of(folder))
    results = _Results(folder, system, settings, _prefix(renders, settings), renders)
    results.logs = _log_names(folder, problems)
    for log in _logs(folder, chosen.folder, results.logs):
        try:
            # A task that is run again loses its verdict until the next one.
            results.verdicts |= {
                int(number): verdict for verdict, number in _LOG_LINE.findall(read_text(log))
            }
        except UnreadableError as error:
            problems.append(error.problem)
    if not any(results.verdicts.values()):
        folder.source.notes[_NO_LOG.format(folder.path)] = None
    return results


def _prefix(renders: dict[int, Entry], settings: dict[str, Any]) -> str:
    configurations = [each for file in renders.values() if (each := _configuration(peek(file)))]
    if not any("visual_difficulty" in each or "overall_difficulty" in each for each in configurations):
        return "webarena"
    named = [
        as_text(settings.get("test_config_base_dir")),
        *(each.get("sites", "") for each in configurations),
    ]
    sites = [site for text in named for site in re.findall("classifieds|reddit|shopping", text)]
    return ".".join(["visualwebarena", *(site for site, _ in Counter(sites).most_common(1))])


def _log_names(folder: Entry, problems: list[Problem]) -> list[str]:
    try:
        if listing := folder.child("log_files.txt"):
            return [re.split(r"[/\\]", line.strip())[-1] for line in read_text(listing).splitlines()]
    except UnreadableError as error:
        problems.append(error.problem)
    return []


def _logs(folder: Entry, chosen: Entry, names: list[str]) -> list[Entry]:
    """Those in the result folder, and those that it names anywhere in the chosen one, oldest first."""
    own = (
        file for each in folder.walk(depth=1) if each is folder or not _renders(each) for file in each.files()
    )
    logs = [file for file in own if file.suffix == ".log" or file.name == "merged_log.txt"]
    logs += (
        file for each in chosen.walk(depth=_DEPTH) for name in names if (file := each.children.get(name))
    )
    return sorted(dict.fromkeys(logs), key=lambda log: log.name)


def _asked_for(results: _Results) -> set[int]:
    """The numbers in the logs and in `config.json`, which only the first run into a folder writes."""
    start, end = (results.settings.get(f"test_{each}_idx") for each in ("start", "end"))
    if not (isinstance(start, int) and isinstance(end, int)):
        return set(results.verdicts)
    numbers = range(max(start, 0), min(end, _TASK_COUNTS.get(results.prefix, 0)))
    said = f"config.json in {results.folder.path} asks for tasks {start} to {end - 1}"
    if any(number not in numbers for number in results.renders):
        results.folder.source.notes[f"{said}, but others were run, so that range was not used."] = None
        return set(results.verdicts)
    if len(numbers) > len(results.renders):
        results.folder.source.notes[f"{said}. Those with no render count as never run."] = None
    return {*numbers, *results.verdicts}


def _configuration(html: str) -> dict[str, str]:
    """The task's `key: value` lines. A value may go on over further lines."""
    head = _NEW_PAGE.split(html, maxsplit=1)[0].partition("<pre>")[2]
    _, *parts = re.split(r"(?m)^([a-z_]+): ", _with_newlines(head.rpartition("</pre>")[0] or head))
    return {key: value.strip() for key, value in zip(parts[::2], parts[1::2], strict=True)}


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _bundle(results: _Results, number: int, key: str, listed: str) -> Bundle:
    file, html, fault = results.renders.get(number), "", None
    try:
        html = _with_newlines(read_text(file)) if file else ""
    except UnreadableError as error:
        fault = error.problem.cause
    configuration = _configuration(html)
    if file and "intent" not in configuration:
        fault = fault or "it does not begin with a task's configuration"
    model = as_text(results.settings.get("model"))
    episode = Episode(
        results.benchmark,
        Task.of(key, configuration.pop("intent", listed)),
        results.system,
        file=(file or results.folder).path,
        agent_names=[model],
    )
    if fault:
        episode.leave_out(fault)
        return episode.finish(not_run=UNREADABLE)
    episode.case.reference_answer = configuration.pop("eval", None)
    episode.bundle.metadata = configuration | ({"model": model} if model else {})
    for page in _NEW_PAGE.split(html)[1:]:
        _add_page(episode, page)
    if file and configuration.get("image", "None") not in ("None", "[]"):
        file.leave_out("task", "whose own pictures are not in the run")
    if file and not html.rstrip().endswith("</html>"):
        episode.leave_out("it is cut short, so turns may be missing")
    if episode.steps and (verdict := results.verdicts.get(number)):
        episode.score(int(verdict == "PASS"))
    elif episode.steps and any(results.verdicts.values()):
        episode.leave_out("no log has its verdict")
    return episode.finish()


def _add_page(episode: Episode, page: str) -> None:
    """The page's own text comes first and may hold anything, so the markers are looked for from the end."""
    state, marker, predicted = page.rpartition("<div class='predict_action'>")
    seen = state.rpartition("<div class='prev_action'")[0] if marker else page
    if picture := _PICTURE.match(seen, max(seen.rfind("<img src='data:image/"), 0)):
        episode.see(InlinePicture(episode.bundle.file, picture[1]))
    if not marker:
        return
    reply, parsed = _block(predicted, "raw_parsed_prediction"), _block(predicted, "parsed_action")
    # With Playwright's code for actions, there is only that code.
    action, words = _deed(parsed or predicted.partition("</div>")[0], seen, is_own=bool(reply))
    url = seen.partition(">URL: ")[2].partition("</a>")[0]
    episode.act(action, words, reasoning=reply, message=reply, url=url)


def _block(html: str, name: str) -> str:
    inside = html.partition(f"<div class='{name}'")[2].partition("<pre>")[2]
    return re.split(r"</pre></div>(?:<div class='|</div>)", inside, maxsplit=1)[0]


def _deed(written: str, tree: str, *, is_own: bool) -> tuple[Action | None, str]:
    """From the likes of `type [13] [tea] where [13] is …`. The harness, too, may write a `stop`."""
    name, _, rest = written.strip().partition(" ")
    if name == "none":
        return None, "Reply with no action that the harness could read"
    if name not in _KINDS:
        words = (
            f"{_OTHER_WORDS[name]} {rest.strip('[]')}".strip() if name in _OTHER_WORDS else written.strip()
        )
        return Action("other", words), words
    target = None
    if name in ("click", "hover", "type", "clear"):
        element, _, rest = rest.removeprefix("[").partition("]")
        rest, _, described = rest.partition(f" where [{element}]")
        target = _element(element, described.removeprefix(" is ").removeprefix(f"[{element}] "), tree)
    text = rest.strip().removeprefix("[").removesuffix("]")
    if name == "stop" and not is_own and text.startswith(("Early stop: ", "ERROR: ")):
        cause = (
            text.removeprefix("Early stop: ") if text.startswith("Early") else "an error"
        )  # it may name the model
        return None, f"The harness stopped the run: {cause}"
    text = key_combination([text]) if name == "press" else text
    action = Action(_KINDS[name], text.removesuffix("\n") if _KINDS[name] == "type" else text or None)
    return action, describe(action, target) + " and press Enter" * (name == "type" and text.endswith("\n"))


def _element(element: str, described: str, tree: str) -> str:
    """With its number, which may be drawn on the picture. VisualWebArena lists `[7] [BUTTON] [Search]`."""
    line = re.search(rf"(?m)(?:^|<pre>)\t*\[{re.escape(element)}\] (.*)", tree)
    if marked := re.match(r"\[(\w*)\] \[(.*)\]", line[1] if line else ""):
        name = element_name(marked[2], marked[1].lower())
    elif line or re.match(r"\w+ ['\"]|No match found|\s*$", described):
        name = node_name(line[1] if line else described, element)
    else:
        name = element_name(described)
    return f"{name.removesuffix(f' [{element}]') or 'element'} [{element}]"
