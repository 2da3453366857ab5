"""The user's own agent: a command or a function that works in a folder."""

import ctypes
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...judge.errors import ProofdeskError
from ...judge.pages import Site
from ...storage.formats.runs.agent_names import log_without_names
from ...storage.formats.sites import collect_site, index_page
from ...storage.formats.source import Entry, open_entry
from ...storage.writing import write_files
from ..capturing.npm_projects import NpmProject, needs_npm
from ..runs.caller import Purpose
from ..runs.control import Control
from .briefs import AgentOutput, TurnBrief
from .commands import Command, wait_until, without_keys
from .replies import ENTRY

AgentFunction = Callable[[Path, str], object]
"""Given the working folder and the instruction. Text that it returns is kept as the turn's reasoning."""
_CLEAN_UP_S = 1
_NPM_WHERE = (
    "The site is in the working folder: index.html, or an npm project whose `npm run build` leaves static "
    "files in dist. It must work without a server, offline."
)
_MADE_BY_NPM = ("dist/", "out/", "build/", "package-lock.json")


class OwnAuthor:
    def __init__(self, agent: str | AgentFunction, name: str, time_limit_s: float, control: Control) -> None:
        self._agent = Command(agent, time_limit_s, control) if isinstance(agent, str) else agent
        self._name, self._time_limit_s, self._control = name, time_limit_s, control

    def write(self, brief: TurnBrief, purpose: Purpose) -> AgentOutput:
        with tempfile.TemporaryDirectory(prefix="proofdesk-", ignore_cleanup_errors=True) as scratch:
            folder, note = Path(scratch, "site"), Path(scratch, "instruction.txt")
            folder.mkdir()
            write_files(folder, brief.start.files if brief.start else {})
            entry = brief.start.entry if brief.start else "index.html"
            where = f"The page is {entry} in the working folder. It must work as static files, offline."
            if brief.npm:
                where = _NPM_WHERE
            instruction = "\n\n".join([brief.instruction, *_pictures(brief, Path(scratch)), where])
            note.write_text(instruction, encoding="utf-8", errors="replace")
            if isinstance(self._agent, Command):
                fields = {"folder": str(folder), "instruction": instruction, "instruction_file": str(note)}
                said, failure = self._agent.run(folder, instruction, fields)
            else:
                said, failure = map(without_keys, self._call(self._agent, folder, instruction))
            said, failure = (log_without_names(each, self._name) for each in (said, failure))
            return AgentOutput(None, said, failure) if failure else _collected(folder, said, npm=brief.npm)

    def _call(self, function: AgentFunction, folder: Path, instruction: str) -> tuple[str, str]:
        call = _Call(partial(function, folder, instruction))
        call.start()
        try:
            late = wait_until(call.ended.is_set, self._time_limit_s, self._control)
        finally:
            call.stop()
        return ("", late) if late else call.outcome


class _Call(threading.Thread):
    """A thread and not a process, so that the function may be a closure, or hold a model on a GPU."""

    def __init__(self, function: Callable[[], object]) -> None:
        super().__init__(name="own-agent", daemon=True)
        self._function = function
        self.outcome = ("", "The function ended the thread.")
        self.ended, self._dismissed = threading.Event(), threading.Event()

    def run(self) -> None:
        with suppress(SystemExit):
            try:
                said = self._function()
                self.outcome = (said if isinstance(said, str) else "", "")
            except Exception as error:
                self.outcome = ("", f"The function raised {error!r}.")
            finally:
                self.ended.set()
                self._dismissed.wait()  # so that `stop` cannot hit a new thread that was given this one's id

    def stop(self) -> None:
        """Raise `SystemExit` in the function: at once, or when a call that blocks outside Python returns."""
        if not self.ended.is_set():
            thread_id = ctypes.c_ulong(self.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, ctypes.py_object(SystemExit))
        self._dismissed.set()
        self.join(_CLEAN_UP_S)


def _pictures(brief: TurnBrief, beside: Path) -> Iterator[str]:
    for number, exhibit in enumerate(brief.exhibits, 1):
        data, suffix = exhibit.as_file()
        (file := beside / f"picture-{number}{suffix}").write_bytes(data)
        yield f"{exhibit.caption}: {file}"


def _is_project(folder: Entry, *, npm: bool) -> bool:
    """With `npm`, one that the agent has built itself is too, so that its next turn gets the source."""
    page = index_page(folder)
    if not folder.child("package.json") or (page and not npm):
        return False
    return needs_npm(folder) or (page is not None and page.folder is not folder)


def _collected(folder: Path, said: str, *, npm: bool) -> AgentOutput:
    try:
        if not folder.is_symlink() and _is_project(entry := open_entry(folder), npm=npm):
            if not npm:
                return AgentOutput(
                    None, said, "It left an npm project, and this run may not build one (--npm)."
                )
            files = NpmProject.read(entry).files
            return AgentOutput(
                Site(ENTRY, {p: files[p] for p in files if not p.startswith(_MADE_BY_NPM)}), said
            )
        if folder.is_symlink() or index_page(entry := open_entry(folder)) is None:
            return AgentOutput(None, said, "The working folder holds no index.html that a browser can show.")
        return AgentOutput(collect_site(entry), said)
    except ProofdeskError as error:
        return AgentOutput(None, said, f"The page cannot be read. {error}")
