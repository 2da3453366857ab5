"""What a format makes of its files: one bundle of records per attempt."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ...judge.assets import Asset, site_assets
from ...judge.judgments import Rater
from ...judge.limits import MAX_FILE_BYTES
from ...judge.page_fields import PageFields
from ...judge.pages import Action, Site
from ...judge.passwords import mask_turns
from ...judge.protocol import Protocol
from ...judge.questions import Label
from ...judge.records import Attempt, Check, Item, System, Task, Turn
from ...judge.spending import Spending
from .pictures import InlinePicture, LfsPointerError, picture_size
from .problems import Problem, UnreadableError
from .sites import collect_site
from .source import Entry, names_upwards

UNREADABLE = "its record could not be read"
NO_TRACE = "the run left no trace of it"
"""Values of the fact `NOT_RUN`."""

Picture = tuple[Entry, str] | InlinePicture
"""A folder and a path from it, or the picture itself."""

_NOT_PULLED = "of which there is only a Git LFS pointer (run `git lfs pull` before importing)"
_GENERIC_NAME = re.compile(r"results?|extracted|outputs?|examples|test-results|\d{8}[_\d]*", re.IGNORECASE)
_PLAIN_TRACE = re.compile(r"traces?|(agent_?)?histor(y|ies)", re.IGNORECASE)
_TRACE_SUFFIX = re.compile(r"(\.trace)?\.(zip|json)$", re.IGNORECASE)


def says_nothing(name: str) -> bool:
    """Whether a trace's name, or a folder's, is no task's or system's."""
    name = _TRACE_SUFFIX.sub("", name)
    return bool(_GENERIC_NAME.fullmatch(name) or _PLAIN_TRACE.fullmatch(name))


@dataclass(frozen=True, slots=True)
class Options:
    """What a format may be told besides its files."""

    tasks: Entry | None = None
    system: str | None = None
    rater: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """The role that the user gave each column of a table, by its header."""
    known_systems: Sequence[dict[str, Any]] = ()
    """The `Runs.systems` of the project's earlier imports."""

    def system_of(self, run: Entry) -> str:
        """By default the name of the run's folder, or of the nearest one around it that says something."""
        names = names_upwards(run)
        names = names if run.is_dir else [run.stem, *names[1:]]
        return self.system or next((name for name in names if not _GENERIC_NAME.fullmatch(name)), run.name)

    def task_and_system_of(self, trace: Entry) -> tuple[str, str]:
        """Of a file that holds one attempt: its own name unless that says nothing, then its folders'."""
        telling = [_TRACE_SUFFIX.sub("", name) for name in names_upwards(trace) if not says_nothing(name)]
        key, system, *_ = [*telling, "trace", "agent"]
        return key, self.system or system


@dataclass(frozen=True, slots=True)
class RecordedVerdict:
    """An answer that came with a run. Without a value it is a failure, and `note` holds the reply."""

    rater: Rater
    question: str
    value: Label | list[dict[str, Any]] | dict[str, Label] | None
    note: str = ""


@dataclass(slots=True)
class RecordedItem:
    """One item, and what was recorded for it."""

    item: Item
    check: Check | None
    file: str
    turns: list[Turn] = field(default_factory=list)
    not_run: str | None = None
    closing: str | None = None
    reference_answer: str | None = None
    messages: list[str] = field(default_factory=list)
    """The raw message of each turn, or of none."""
    verdicts: list[RecordedVerdict] = field(default_factory=list)
    originals: dict[str, str] = field(default_factory=dict)
    """Asset ids of the files as they came, by path."""


class Bundle:
    """One attempt, filled in by a format. A picture or site that cannot be read becomes a problem."""

    def __init__(
        self, benchmark: str, task: Task, system: str, *, file: str, line: int | None = None, run: str = ""
    ) -> None:
        self.benchmark = benchmark
        self.task = task
        self.system_name = system
        self.system = System.of(system)
        self.attempt = Attempt.of(task, self.system, run=run)
        self.run = run
        self.planned_run = ""
        """The `run` under which it was listed as never run, before the harness had started it."""
        self.trace_ids: list[str] = []
        """What its trajectory is known by, wherever that lies."""
        self.is_bare = False
        """Whether the trajectory came without the job that says what was run."""
        self.is_known_by_key = False
        """Whether the task's key alone says which it is, so that its instruction may come at another time."""
        self.file = file
        self.line = line
        self.site_id: str | None = None
        self.golden_id: str | None = None
        """The site that its task should have given."""
        self.viewport: tuple[int, int] | None = None
        self.picture_size: tuple[int, int] | None = None
        """Of its first screenshot."""
        self.spending = Spending()
        self.metadata: dict[str, Any] = {}
        self.cases: list[RecordedItem] = []
        self.assets: dict[str, Asset] = {}
        self.passed_over: set[str] = set()
        """The ids of its pictures that a project may hold in place of those that its turns have here."""
        self.site_files: dict[str, list[str]] = {}
        """The ids of each site's files, by the site's id."""
        self.password_turns: set[str] = set()
        """The ids of those that the format saw to type into a password field."""
        self.problems: list[Problem] = []

    def add_case(
        self, check: Check | None = None, *, file: str | None = None, benchmark: str = ""
    ) -> RecordedItem:
        """With `benchmark`, the case is asked another protocol's questions than its attempt is."""
        item = Item.of(benchmark or self.benchmark, self.task, self.attempt, check=check)
        self.cases.append(RecordedItem(item, check, file or self.file))
        return self.cases[-1]

    def move_to(
        self, task: Task, system: System | None = None, checks: Mapping[str, Check] | None = None
    ) -> None:
        """Make it an attempt at another task, or another system's. `checks` replace its own, by their ids."""
        self.system = system or self.system
        self.task, self.attempt = task, Attempt.of(task, self.system, run=self.run)
        new_ids: dict[str, str] = {}
        for case in self.cases:
            case.check = case.check and (checks or {}).get(case.check.id, case.check)
            case.item = Item.of(case.item.benchmark, task, self.attempt, check=case.check)
            new_ids |= {turn.id: Turn.id_for(self.attempt, case.check, turn.position) for turn in case.turns}
            case.turns = [
                replace(turn, id=new_ids[turn.id], attempt_id=self.attempt.id, check_id=case.item.check_id)
                for turn in case.turns
            ]
        self.password_turns = {new_ids.get(each, each) for each in self.password_turns}

    def add_turn(
        self,
        case: RecordedItem,
        words: str,
        *,
        reasoning: str = "",
        action: Action | None = None,
        screenshot: Picture | None = None,
        site_id: str | None = None,
        details: dict[str, Any] | None = None,
        in_password_field: bool = False,
    ) -> None:
        """A field whose label or selector says that it takes a password needs no `in_password_field`."""
        screenshot_id, details = None, dict(details or {})
        if screenshot:
            try:
                screenshot_id = self._add_picture(screenshot)
            except UnreadableError as error:
                cause = error.problem.cause  # graders see it, so it has no path, which may name the system
                if isinstance(error, LfsPointerError) and isinstance(screenshot, tuple):
                    screenshot[0].find(screenshot[1]).leave_out("picture", _NOT_PULLED)
                else:
                    self.problems.append(Problem(error.problem.file, None, f"{cause}; it shows as missing"))
                details["screenshot_missing"] = cause
        position = len(case.turns)
        ids = Turn.id_for(self.attempt, case.check, position), self.attempt.id, case.item.check_id
        case.turns.append(Turn(*ids, position, words, reasoning, action, screenshot_id, site_id, details))
        if in_password_field:
            self.password_turns.add(ids[0])

    def mask_passwords(self, encoding: str | None = None) -> Self:
        """In its turns and in whatever repeats them. Importing calls this, so a format need not."""
        fields = PageFields(self.site_id, lambda asset_id: self.assets[asset_id].data)
        every = [turn for case in self.cases for turn in case.turns]
        turns, typed = mask_turns(every, fields, self.password_turns)
        masked = iter(turns)
        for case in self.cases if typed else ():
            case.turns = [next(masked) for _ in case.turns]
            case.closing = case.closing and typed.mask(case.closing)
            case.messages = [typed.mask(each, short_too=True) for each in case.messages]
            self.metadata = typed.mask_json(self.metadata)
            case.verdicts = [replace(each, note=typed.mask(each.note)) for each in case.verdicts]
            for path, asset_id in case.originals.items():
                case.originals[path] = self._add(typed.mask_file(self.assets[asset_id].data, encoding))
        return self

    def add_site(self, page: Entry, *, skip: Entry | None = None) -> str:
        """Returns the site's id."""
        return self.keep_site(collect_site(page, self.problems, skip=skip))

    def keep_site(self, site: Site) -> str:
        manifest, files = site_assets(site)
        self.assets.update((each.id, each) for each in (manifest, *files))
        self.site_files[manifest.id] = [each.id for each in files]
        return manifest.id

    def pass_over(self, folder: Entry, path: str) -> None:
        with suppress(UnreadableError):
            self.passed_over.add(Asset.of(folder.find(path).read(MAX_FILE_BYTES)).id)

    def keep_original(self, case: RecordedItem, path: str, data: bytes) -> None:
        case.originals[path] = self._add(data)

    def assets_for(self, ids: Iterable[str | None]) -> list[Asset]:
        """Those with these ids, and the files of those that are sites."""
        wanted = (each for some in ids if some for each in (some, *self.site_files.get(some, ())))
        return [self.assets[each] for each in dict.fromkeys(wanted)]

    def _add_picture(self, picture: Picture) -> str:
        if isinstance(picture, InlinePicture):
            file, data = picture.file, picture.read()
        else:
            entry = picture[0].find(picture[1])
            file, data = entry.path, entry.read()
        size = picture_size(data, file)
        self.picture_size = self.picture_size or size
        return self._add(data)

    def _add(self, data: bytes) -> str:
        asset = Asset.of(data)
        self.assets[asset.id] = asset
        return asset.id


@dataclass(frozen=True, slots=True)
class PendingAttempt:
    """An attempt that has been found but not yet read, so that only a few are in memory at a time."""

    system: str
    task_key: str
    read: Callable[[], Bundle]
    """It may raise `UnreadableError`, and may be called again."""

    @classmethod
    def never_ran(
        cls, benchmark: str, task: Task, system: str, *, file: str, checks: Sequence[Check] = ()
    ) -> Self:
        """For a task that left no trace. It stays in the denominator of every score."""

        def read() -> Bundle:
            bundle = Bundle(benchmark, task, system, file=file)
            for check in checks or (None,):
                bundle.add_case(check).not_run = NO_TRACE
            return bundle

        return cls(system, task.key, read)


@dataclass(slots=True)
class Runs:
    attempts: list[PendingAttempt] = field(default_factory=list)
    absent: list[PendingAttempt] = field(default_factory=list)
    """At tasks that are only in `--tasks`. The run may never have been asked for them."""
    problems: list[Problem] = field(default_factory=list)
    """Records that were left out while looking."""
    protocols: dict[str, Protocol] = field(default_factory=dict)
    """By benchmark, where the files bring their own."""
    encoding: str | None = None
    """The one that the user named. Importing sets it, so a format need not."""
    systems: list[dict[str, Any]] = field(default_factory=list)
    """What the project should remember of a harness's systems: each a `RecordedSystem`, as JSON."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_browsing(cls, benchmark: str) -> Self:
        """For agents that browse, which are all asked WebVoyager's question."""
        return cls(protocols={benchmark: Protocol.built_in("webvoyager")})

    def add_absent(
        self, benchmark: str, listed: Iterable[Task], checks: Callable[[Task], Sequence[Check]] = lambda _: ()
    ) -> None:
        """Give it the tasks of `--tasks`, once all attempts are found."""
        found = {(each.system, each.task_key) for each in self.attempts}
        systems = dict.fromkeys(each.system for each in self.attempts)
        self.absent += (
            PendingAttempt.never_ran(benchmark, task, system, file="--tasks", checks=checks(task))
            for task in listed
            for system in systems
            if (system, task.key) not in found
        )
