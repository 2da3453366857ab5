"""Saved messages of OpenAI's and Anthropic's computer use: plain lists, Agent SDK logs and Cua's folders."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from ....judge.errors import ProofdeskError
from ....judge.ids import content_id
from ....judge.records import Task
from ....judge.spelling import composed
from ....judge.spending import Spending, total
from ..bundles import NO_TRACE, UNREADABLE, Bundle, Options, PendingAttempt, Picture, Runs
from ..problems import Problem, UnreadableError
from ..source import Entry
from ..task_lists import instruction_of, read_instructions
from ..text import JSON_SUFFIXES, as_list, as_object, as_text, peek, read_json, read_objects
from .agent_names import model_in, task_key_without
from .conversations import Conversation
from .episodes import Episode, harness_runs
from .settings import RecordedSystem, Settings, name_systems, settings_in
from .task_folders import without_a_trace

BENCHMARK = "computer-use"

_SIGNS = re.compile(
    r'"type"\s*:\s*"(computer_call(_output)?|function_call|tool_use|input_image|base64)"'
    r'|"(parentUuid|parent_tool_use_id|agent_loop)"\s*:|"name"\s*:\s*"computer"'
)
_SUBAGENT = re.compile(r'"isSidechain"\s*:\s*(true|false)')
_LISTS = ("messages", "conversation", "history", "trajectory", "items", "input", "new_items", "output")
_PLAIN_NAME = re.compile(rf"(?i){'|'.join(_LISTS)}|responses?|transcript|log|run|session|metadata")
_SESSION_NAME = re.compile(r"(?i)[0-9a-f]{8}-[0-9a-f]{4}-")
_MODEL = re.compile(r'"model"\s*:\s*"([^"]{1,200})"')
_FROM_USER = re.compile(r'"role"\s*:\s*"user"')
_SETTINGS = (
    *("temperature", "top_p", "top_k", "reasoning", "reasoning_effort", "thinking", "agent_loop"),
    *("max_tokens", "max_output_tokens"),
)
_PROMPTS = ("system", "system_prompt", "instructions")
_MOMENT = re.compile(
    r"(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[/.]\d\d?[/.]\d{4}"
    r"|\d\d?:\d\d[\d:.]*( ?[AP]M)?"
    r"|(\d\d? )?(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}( \d\d?[a-z]{0,2})?,? \d{4}"
)
"""A system prompt often tells the date and time."""
_CUA_TURN = re.compile(r"turn_\d+")
_CUA_TICKS_PER_S = 10**7


def detect(entry: Entry) -> bool:
    return any(_logs(entry))


def read(entry: Entry, options: Options) -> Runs:
    runs = harness_runs(BENCHMARK)
    listed = read_instructions(options.tasks, runs.problems)
    logs = _with_toolless(list(_logs(entry))) if entry.is_dir else [entry]
    are_named_by_task, are_named_by_model = True, all(model_in(_named_by(each).name) for each in logs)
    found, recorded = [], []
    for file in logs:
        key, system = Options().task_and_system_of(_named_by(file))
        key, run, log = key.removesuffix(file.suffix), "", _Log(file)
        if key not in listed and _is_named_by_run(file, key):
            are_named_by_task = False
            asked = log.instruction
            known = next((each for each, text in listed.items() if composed(text) == asked), None)
            key, run = known or f"task-{content_id(asked or key)[:8]}", key
            system = log.model or (model_in(run) if are_named_by_model and not model_in(system) else system)
        found.append((file, key, run))
        recorded.append(RecordedSystem(system, log.agent))
    by_folder = [options.system or each.name for each in recorded]
    for each in recorded if are_named_by_task and options.system else ():
        each.name = recorded[0].name
    _settle_prompts(
        recorded, [key for _, key, _ in found], is_named=are_named_by_task or bool(options.system)
    )
    names = name_systems(runs, recorded, options)
    for (file, key, run), system in zip(found, names, strict=True):
        runs.attempts.append(
            PendingAttempt(system, key, partial(_bundle, file, key, system, run, listed.get(key)))
        )
    if are_named_by_task:
        called = dict(zip(by_folder, names, strict=True))
        runs.attempts += without_a_trace(BENCHMARK, map(_named_by, logs), listed, options, called)
    runs.add_absent(BENCHMARK, [Task.of(*each) for each in listed.items()])
    return runs


def _settle_prompts(recorded: list[RecordedSystem], keys: list[str], *, is_named: bool) -> None:
    """Prompts that differ only from task to task may be one agent's. The user's name for it says they are."""
    prompts = defaultdict(set)
    for each, key in zip(recorded, keys, strict=True):
        if "prompt" in each.settings:
            prompts[each.name].add((key, each.settings["prompt"].get("prompt")))
    for name, pairs in prompts.items():
        if len({prompt for _, prompt in pairs}) > 1 and len(dict(pairs)) == len(pairs):
            if not is_named:
                raise ProofdeskError(
                    f"The logs of “{name}” have different system prompts for different tasks. If they are "
                    "one system's, name it with --system. If not, import each system's logs by themselves."
                )
            for each in (each for each in recorded if each.name == name):
                each.settings.pop("prompt", None)


def _logs(entry: Entry, depth: int = 4) -> Iterator[Entry]:
    """Files, and for Cua its run's folder."""
    if not entry.is_dir:
        start = peek(entry) if entry.suffix in JSON_SUFFIXES else ""
        if _SIGNS.search(start) and not _is_other(start):
            yield entry
    elif _turn_files(entry):
        yield entry
    elif depth >= 0:
        for each in entry.children.values():
            yield from _logs(each, depth - 1)


def _is_other(start: str) -> bool:
    """A subagent's log, or attempts that quote messages."""
    return _SUBAGENT.findall(start)[:1] == ["true"] or bool(re.search(r'"turns"\s*:\s*\[', start))


def _with_toolless(logs: list[Entry]) -> list[Entry]:
    """A conversation that ended before any tool was used is known by standing where the others do."""
    found = dict.fromkeys(logs)
    files = [each for each in logs if not _is_cua(each)]
    for run, name in dict.fromkeys((each.folder.parent, each.name) for each in files if _is_plain(each)):
        beside = filter(None, (folder.child(name) for folder in (run.folders() if run else ())))
        found |= dict.fromkeys(each for each in beside if each not in found and not _is_other(peek(each)))
    for folder, suffix in dict.fromkeys((each.folder, each.suffix) for each in files if not _is_plain(each)):
        for file in (each for each in folder.files() if each.suffix == suffix and each not in found):
            if _FROM_USER.search(start := peek(file)) and not _is_other(start):
                found[file] = None
    return list(found)


def _is_plain(file: Entry) -> bool:
    return not file.is_dir and bool(_PLAIN_NAME.fullmatch(file.stem))


def _named_by(file: Entry) -> Entry:
    return file.folder if _is_plain(file) else file


def _is_named_by_run(file: Entry, name: str) -> bool:
    """Whether the name says nothing of the task, or would tell graders the model."""
    if _is_cua(file) or _SESSION_NAME.search(name) or model_in(name):
        return True
    return task_key_without(name, _MODEL.findall(peek(file))[:1]) != name


def _is_cua(file: Entry) -> bool:
    return file.is_dir or '"trajectory_id"' in peek(file)


def _turn_files(folder: Entry) -> list[Entry]:
    turns = (each for each in folder.folders() if _CUA_TURN.fullmatch(each.name))
    return [
        file
        for turn in turns
        for file in turn.files()
        if re.match(r"\d{4}_(api|agent|screenshot|computer)_", file.name)
    ]


def _bundle(file: Entry, key: str, system: str, run: str, listed: str | None) -> Bundle:
    log = _Log(file)
    task = Task.of(key, listed or log.instruction)
    names = [name for name in (log.model, as_text(log.details.get("cwd"))) if name]
    episode = Episode(BENCHMARK, task, system, file=file.path, run=run, agent_names=names)
    log.conversation.tell(episode)
    episode.bundle.problems += log.problems
    if not task.instruction:
        episode.leave_out(f"it has no instruction. Give one for “{key}” with --tasks")
    episode.bundle.spending, episode.bundle.metadata = log.spending, log.details
    return episode.finish(not_run=UNREADABLE if log.problems else NO_TRACE)


class _Log:
    """One file's conversation, out of whatever it is wrapped in, and what the wrapping says."""

    def __init__(self, entry: Entry) -> None:
        self.problems: list[Problem] = []
        self.details: dict[str, Any] = {}
        self.settings: dict[str, Any] = {}
        self._entry = entry
        self._usage: dict[object, dict[str, Any]] = {}
        """Of each reply, by its id: an Agent SDK log repeats it on each of the reply's lines."""
        self._totals: list[dict[str, Any]] = []
        self._times: list[float] = []
        self._seen: set[str] = set()
        self._task = ""
        self._screenshots: dict[str, Picture] = {}
        self._turn_items = list(self._cua_items())
        self.conversation = Conversation(entry, self._saved_picture)
        try:
            self._read(entry.find("metadata.json") if entry.is_dir else entry)
        except UnreadableError as error:
            self.problems.append(error.problem)
        for item in self._turn_items:
            self.conversation.add(item)

    @property
    def instruction(self) -> str:
        return composed(self.conversation.instruction or self._task)

    @property
    def model(self) -> str:
        return as_text(self.details.get("model"))

    @property
    def agent(self) -> Settings:
        """Its system prompt counts without the task and the date that were filled in."""
        model = {"model": settings_in({"model": self.model})} if self.model else {}
        if not (asked := self.instruction):
            return model
        prompt = _MOMENT.sub("", composed("\n".join(self.conversation.system_prompt)).replace(asked, ""))
        said = settings_in({"prompt": " ".join(prompt.split())})
        return model | {"request": settings_in(self.settings), "prompt": said}

    @property
    def spending(self) -> Spending:
        """Anthropic counts cached tokens beside its input tokens, and OpenAI among them."""
        usages = self._totals or list(self._usage.values())

        def summed(*keys: str) -> float | None:
            holders = (part for usage in usages for part in (usage, *map(as_object, usage.values())))
            return total(holder.get(key) for holder in holders for key in keys)

        stated_ms = summed("duration_ms")
        return Spending.of(
            input_tokens=summed(
                "input_tokens", "prompt_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
            ),
            output_tokens=summed("output_tokens", "completion_tokens"),
            cached_tokens=summed("cache_read_input_tokens", "cached_tokens"),
            cost_usd=summed("response_cost", "total_cost_usd"),
            duration_s=stated_ms / 1000
            if stated_ms
            else max(self._times) - min(self._times)
            if self._times[1:]
            else None,
        )

    def _read(self, file: Entry) -> None:
        records = list(read_objects(file, self.problems))
        if not records and not self.problems:
            raise UnreadableError(file.path, "it holds no messages")
        if sum(any(as_list(record.get(key)) for key in _LISTS[:5]) for _, record in records) > 1:
            raise UnreadableError(file.path, "it holds several conversations. Save each in a file of its own")
        for line, record in records:
            self._note(record)
            if "trajectory_id" in record and "kwargs" in record:
                self._add_cua(record, file)
            elif record.get("isSidechain") or record.get("parent_tool_use_id"):
                self._note(as_object(record.get("message")), is_main=False)
                file.leave_out("line", "of a subagent", line)
            elif isinstance(record.get("message"), dict):
                self._add_line(record, file, line)
            elif record.get("type") == "result":
                whole = {key: record.get(key) for key in ("duration_ms", "total_cost_usd")}
                self._totals.append(as_object(record.get("usage")) | whole)
            elif "role" in record or "type" in record:
                self.conversation.add(record)
            else:
                self._add_lists(record, file, line)

    def _add_line(self, record: dict[str, Any], file: Entry, line: int) -> None:
        """Of an Agent SDK log, which repeats lines when a session is resumed."""
        uuid = as_text(record.get("uuid"))
        if record.get("isMeta") or record.get("isCompactSummary") or uuid in self._seen:
            file.leave_out("line", "that the SDK wrote for itself", line)
            return
        self._seen.update(filter(None, [uuid]))
        self._note(record["message"])
        self.conversation.add({"role": record.get("type"), **record["message"]})

    def _add_lists(self, record: dict[str, Any], file: Entry, line: int) -> None:
        """A request, a response, or somebody's own object around the list."""
        if not any(as_list(record.get(key)) for key in _LISTS):
            file.leave_out("record", "with no messages", line)
        self._task = self._task or instruction_of(record)
        self.settings |= {key: record[key] for key in _SETTINGS if key in record}
        for prompt in filter(None, map(record.get, _PROMPTS)):
            self.conversation.add({"role": "system", "content": prompt})
        for item in (as_object(each) for key in _LISTS for each in as_list(record.get(key))):
            self._note(item)
            self.conversation.add(item)
        file.leave_out_fields(
            record, (*_LISTS, *_PROMPTS, "id", "model", "usage", "instruction", "prompt", "task", "query")
        )

    def _add_cua(self, metadata: dict[str, Any], file: Entry) -> None:
        given = as_object(metadata.get("kwargs"))
        self._note(given)
        self.settings = {key: given[key] for key in given.keys() - {"messages", "model"}}
        self.details["status"] = metadata.get("status")
        if usage := as_object(metadata.get("total_usage")):
            self._totals.append(usage)
        with suppress(ValueError, OverflowError):
            self._times = [
                int(as_text(metadata.get(key))) / _CUA_TICKS_PER_S for key in ("created_at", "completed_at")
            ]
        asked = given.get("messages")
        *earlier, last = map(as_object, as_list(asked) or [{"role": "user", "content": asked}])
        for position, message in enumerate(earlier):
            if message.get("role") in ("system", "developer"):
                self.conversation.add(message)
            else:
                file.leave_out("message", "from before the run's own task", position)
        self.conversation.add(last)
        items = [as_object(each) for each in as_list(metadata.get("new_items"))]
        # The turns' folders repeat these, and are all that a run has that was not finished.
        if items and {as_text(each.get("call_id")) for each in items} >= set(self._screenshots):
            self._turn_items = items

    def _cua_items(self) -> Iterator[dict[str, Any]]:
        screenshot = None
        for file in _turn_files(self._entry) if self._entry.is_dir else ():
            if file.name.endswith("_screenshot_after.png"):
                screenshot = file
            elif file.name.endswith(("_agent_response.json", "_computer_call_result.json")):
                try:
                    saved = as_object(read_json(file))
                except UnreadableError as error:
                    self.problems.append(error.problem)
                    continue
                self._note(response := as_object(saved.get("response")))
                if screenshot and screenshot.parent is file.parent and "item" in saved:
                    call_id = as_text(as_object(saved["item"]).get("call_id"))
                    self._screenshots[call_id], screenshot = (screenshot.folder, screenshot.name), None
                yield from map(as_object, [*as_list(response.get("output")), *as_list(saved.get("result"))])

    def _saved_picture(self, path: str, call_id: str) -> Picture | None:
        """A path is as the recording program saw it, so its last names are tried from each folder above."""
        names = re.split(r"[/\\]", path)[-4:]
        folder: Entry | None = self._entry.folder
        while folder:
            for start in range(len(names) - (folder is not self._entry.folder)):
                with suppress(UnreadableError):
                    if not folder.find(tail := "/".join(names[start:])).is_dir:
                        return folder, tail
            folder = folder.parent
        return self._screenshots.get(call_id)

    def _note(self, record: dict[str, Any], *, is_main: bool = True) -> None:
        if usage := as_object(record.get("usage")):
            self._usage[as_text(record.get("id")) or len(self._usage)] = usage
        for key in ("model", "cwd", "agent_loop") if is_main else ():
            if isinstance(record.get(key), str) and record[key] != "<synthetic>":
                self.details.setdefault(key, record[key])
        with suppress(ValueError, OverflowError, OSError):
            self._times.append(datetime.fromisoformat(as_text(record.get("timestamp"))).timestamp())
