"""Our own JSON Lines, one attempt a line. docs/formats.md describes it."""

import json
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Annotated, Any, cast

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    with_config,
)

from ...judge.geometry import Rect
from ...judge.pages import Action, ActionKind, Typing, Upload
from ...judge.protocol import Protocol
from ...judge.records import Check, Task
from ...judge.spending import AMOUNTS, Spending
from .bundles import Bundle, Options, PendingAttempt, RecordedItem, Runs
from .problems import Problem, UnreadableError
from .source import Entry
from .text import first_keys, read_objects, read_text
from .words import describe


def _tidying(record: type) -> BeforeValidator:
    """Null is absent. Keys that the record lacks are added to the context, which is a list."""
    known = {each.name for each in fields(record)}

    def tidied(data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, dict):
            raise ValueError("input should be a valid dictionary")
        if not known.issuperset(data) or None in data.values():
            data = {key.strip().lower(): value for key, value in data.items() if value is not None}
            cast(list[str], info.context).extend(key for key in data if key not in known)
        return data

    return BeforeValidator(tidied)


# A file's records are all held at once, and as `BaseModel`s they would take much more memory.
@with_config(ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False))
@dataclass(slots=True)
class _Action:
    kind: ActionKind
    text: str | None = None
    selector: str | None = None
    point: tuple[float, float] | None = None
    rect: Annotated[Rect, _tidying(Rect)] | None = None
    scroll_px: tuple[float, float] | None = None
    modifiers: tuple[str, ...] = ()
    typing: Typing | None = None
    values: tuple[str, ...] = ()
    path: tuple[tuple[float, float], ...] = ()
    onto: str | None = None
    files: tuple[Annotated[Upload, _tidying(Upload)], ...] = ()
    replies: tuple[str | None, ...] = ()
    wait_ms: NonNegativeInt | None = None

    def record(self) -> Action:
        return Action(**{each.name: getattr(self, each.name) for each in fields(self)})


@dataclass(slots=True)
class _Turn:
    words: str = ""
    reasoning: str = ""
    output: str = ""
    message: str = ""
    action: Annotated[_Action, _tidying(_Action)] | None = None
    screenshot: str = ""
    site: str = ""


@dataclass(slots=True)
class _Track:
    instruction: str = ""
    expected: str = ""
    category: str = ""
    turns: list[Annotated[_Turn, _tidying(_Turn)]] = field(default_factory=list)
    closing: str = ""
    reference_answer: str = ""
    not_run: str = ""


@with_config(ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True))
@dataclass(slots=True, kw_only=True)
class _Attempt(_Track):
    task: Annotated[str, Field(min_length=1)]
    system: str = ""
    run: str = ""
    site: str = ""
    viewport: tuple[PositiveInt, PositiveInt] | None = None
    checks: list[Annotated[_Track, _tidying(_Track)]] = field(default_factory=list)
    golden: str = ""
    benchmark: str = ""
    protocol: str = ""
    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None
    cached_tokens: NonNegativeInt | None = None
    cost_usd: NonNegativeFloat | None = None
    duration_s: NonNegativeFloat | None = None
    metadata: dict[str, Any] = field(default_factory=dict)


def detect(entry: Entry) -> bool:
    return bool(_files(entry))


def read(entry: Entry, options: Options) -> Runs:
    runs = Runs()
    first_of_task: dict[str, _Attempt] = {}
    tasks: dict[str, Task] = {}
    adapter = TypeAdapter[_Attempt](Annotated[_Attempt, _tidying(_Attempt)])
    for file in _files(entry) if entry.is_dir else [entry]:
        for line, data in read_objects(file, runs.problems):
            unknown_keys: list[str] = []
            try:
                attempt = adapter.validate_python(data, context=unknown_keys)
                _inherit(attempt, first_of_task.setdefault(attempt.task, attempt))
            except ValueError as error:
                runs.problems.append(Problem(file.path, line, _cause(error)))
                continue
            attempt.system = attempt.system or options.system_of(file)
            if attempt.protocol and attempt.benchmark not in runs.protocols:
                found = file.folder.find(attempt.protocol)
                runs.protocols[attempt.benchmark] = Protocol.parse(read_text(found), origin=found.path)
            for unknown in unknown_keys:
                file.source.notes[
                    f"{file.path}: the key “{unknown}” is not part of the format, and is not used."
                ] = None
            if (key := attempt.task) not in tasks:
                tasks[key] = Task.of(
                    key, attempt.instruction, expected=attempt.expected, category=attempt.category
                )
            bundle = partial(_bundle, tasks[key], attempt, json.dumps(data).encode(), file, line)
            runs.attempts.append(PendingAttempt(attempt.system, key, bundle))
    return runs


def _files(entry: Entry) -> list[Entry]:
    def holds_attempts(keys: set[str]) -> bool:
        return "task" in keys and not keys & {"ui_instruct", "ques", "item", "action_history"}

    files = [each for each in entry.files() if each.suffix != ".json"] if entry.is_dir else [entry]
    return [each for each in files if holds_attempts(first_keys(each))]


def _inherit(attempt: _Attempt, first: _Attempt) -> None:
    """What a line leaves out of its task comes from the task's first line."""
    if not attempt.benchmark:
        attempt.benchmark = first.benchmark or "pages"
    attempt.checks.extend(_Track(not_run=attempt.not_run) for _ in first.checks[len(attempt.checks) :])
    for mine, theirs in zip((attempt, *attempt.checks), (first, *first.checks), strict=False):
        for key in ("instruction", "expected", "category"):
            if getattr(mine, key) != getattr(theirs, key):
                if getattr(mine, key):
                    raise ValueError(f"an earlier line gives the task “{attempt.task}” another {key}")
                setattr(mine, key, getattr(theirs, key))


def _bundle(task: Task, attempt: _Attempt, original: bytes, file: Entry, line: int) -> Bundle:
    bundle = Bundle(attempt.benchmark, task, attempt.system, file=file.path, line=line, run=attempt.run)
    bundle.site_id = _site(bundle, file.folder, attempt.site)
    bundle.golden_id = _site(bundle, file.folder, attempt.golden)
    bundle.viewport, bundle.metadata = attempt.viewport, attempt.metadata
    if stated := {name: amount for name in AMOUNTS if (amount := getattr(attempt, name)) is not None}:
        bundle.spending = Spending.of(**stated)
    for position, track in enumerate(attempt.checks):
        check = Check.of(task, position, track.instruction, expected=track.expected, category=track.category)
        track.not_run = track.not_run or attempt.not_run
        _fill(bundle, bundle.add_case(check), track, file.folder)
    if attempt.turns or not attempt.checks:
        _fill(bundle, bundle.add_case(), attempt, file.folder)
    bundle.keep_original(bundle.cases[0], bundle.file, original)
    return bundle


def _fill(bundle: Bundle, case: RecordedItem, track: _Track, folder: Entry) -> None:
    case.closing, case.not_run = track.closing or None, track.not_run or None
    case.reference_answer = track.reference_answer
    if any(turn.message for turn in track.turns):
        case.messages = [turn.message for turn in track.turns]
    for turn in track.turns:
        action = turn.action.record() if turn.action else None
        bundle.add_turn(
            case,
            turn.words or (describe(action) if action else f"Step {len(case.turns) + 1}"),
            reasoning=turn.reasoning,
            action=action,
            screenshot=(folder, turn.screenshot) if turn.screenshot else None,
            site_id=_site(bundle, folder, turn.site),
            details={"output": turn.output} if turn.output else None,
        )


def _site(bundle: Bundle, folder: Entry, path: str) -> str | None:
    try:
        return bundle.add_site(folder.find(path)) if path else None
    except UnreadableError as error:
        raise UnreadableError(bundle.file, f"its site {error.problem}", line=bundle.line) from error


def _cause(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    fault = error.errors()[0]
    message = "it is needed" if fault["type"] == "missing" else fault["msg"][0].lower() + fault["msg"][1:]
    return f"{'.'.join(map(str, fault['loc']))}: {message.removeprefix('value error, ')}"
