"""Tasks that left a folder and no trace, in runs that have no list of their own."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from ....judge.limits import MB
from ....judge.records import Task
from ..bundles import Options, PendingAttempt, says_nothing
from ..problems import UnreadableError
from ..source import Entry
from ..task_lists import instruction_of
from ..text import as_object, read_json

_NO_TASK = re.compile(
    r"(?i)_.*|(screenshot|image|video|recording|download|conversation|log|report|summary|config|script|asset"
    r"|task|eval|evaluation|plot|data|te?mp|cache|\.?venv)s?|.*_(results|logs)"
)
_NUMBER = re.compile(r"[0-9a-f]{8}[0-9a-f-]*|\d+")
_LEFT_BY_A_CRASH = re.compile(r"(?i).*(error|exception|traceback|stderr|stdout|screenshot).*|.*\.log")


class TaskFolders:
    """Tells a folder whose task left no trace from an unrelated one, by the tasks' folders beside it."""

    def __init__(self, traced: Sequence[Entry], listed: Collection[str]) -> None:
        self._listed = listed
        self._shapes = {_shape(each.name) for each in traced}
        self._are_numbered = all("#" in each for each in self._shapes)
        self._contents = {_shape(name) for each in traced for name in each.children}

    def is_task(self, folder: Entry, key: str) -> bool:
        """The report names one that is not."""
        shape = _shape(folder.name)
        if key in self._listed or ("#" in shape and shape in self._shapes):
            return True
        is_alike = all(_shape(n) in self._contents or _LEFT_BY_A_CRASH.fullmatch(n) for n in folder.children)
        if is_alike and ("#" in shape or not self._are_numbered):
            return True
        folder.leave_out("folder", "with no trace, unlike the tasks' folders and not in --tasks")
        return False


def without_a_trace(
    benchmark: str,
    traces: Iterable[Entry],
    instructions: Mapping[str, str],
    options: Options,
    called: Mapping[str, str] | None = None,
) -> Iterator[PendingAttempt]:
    """An attempt that never ran, for each task's folder that stands beside the others and holds no trace.

    `called` has the names in the project of systems that do not go by their folders'.
    """
    traces = list(traces)
    taken = {trace.parts[:length] for trace in traces for length in range(len(trace.parts) + 1)}
    keys = {options.task_and_system_of(trace) for trace in traces}
    traced = [each for each in map(_named_by, traces) if each.is_dir]
    runs, known = {e.parent.parts: e.parent for e in traced if e.parent}, TaskFolders(traced, instructions)
    for folder in (folder for run in runs.values() for folder in run.folders()):
        if folder.parts in taken or says_nothing(folder.name) or _NO_TASK.fullmatch(folder.name):
            continue
        key, system = options.task_and_system_of(folder)
        if (key, system) in keys:
            continue
        if (instruction := instructions.get(key) or _instruction_in(folder)) or known.is_task(folder, key):
            system = (called or {}).get(system, system)
            yield PendingAttempt.never_ran(benchmark, Task.of(key, instruction), system, file=folder.path)


def _shape(name: str) -> str:
    return _NUMBER.sub("#", name)


def _named_by(trace: Entry) -> Entry:
    """The file or folder whose name is the task's."""
    return _named_by(trace.parent) if trace.parent and says_nothing(trace.name) else trace


def _instruction_in(folder: Entry) -> str:
    """A harness often notes the task in some small file before the agent starts."""
    for file in (each for each in folder.files() if each.suffix == ".json"):
        with suppress(UnreadableError):
            instruction = instruction_of(as_object(read_json(file, file.read(MB))))
            if instruction and instruction != folder.name:
                file.source.account.used.add(file.path)
                return instruction
    return ""
