"""Running a command that this user typed: without a shell, and with a time limit."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from ...judge.errors import ProofdeskError
from ...judge.passwords import Passwords
from ..capturing.npm import SECRET_NAME
from ..runs.control import Control, StoppedError

_POLL_S = 0.05
_TAIL_BYTES = 4000
_SHORTEST_KEY = 12


class Command:
    """A `{name}` in an argument is filled in after the line is split, so text never becomes arguments."""

    def __init__(self, line: str, time_limit_s: float, control: Control) -> None:
        try:
            name, *arguments = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
        except ValueError:
            raise ProofdeskError(
                "The command is empty, or has a quotation mark that is not closed."
            ) from None
        if (program := shutil.which(Path(name).expanduser() if name.startswith("~") else name)) is None:
            raise ProofdeskError(f"There is no program “{name}” to run.")
        self._program, self._arguments = str(Path(program).absolute()), arguments
        self._time_limit_s, self._control = time_limit_s, control

    def run(self, folder: Path, text: str, fields: Mapping[str, str]) -> tuple[str, str]:
        """Run it with `text` on its input.

        Returns the end of what it printed, and why it failed, if it did.
        """
        names = re.compile("|".join(re.escape(f"{{{name}}}") for name in fields))
        filled = (names.sub(lambda found: fields[found[0][1:-1]], each) for each in self._arguments)
        arguments = [each.replace("\0", "") for each in filled]
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as log:
            given.write(text.encode(errors="replace"))
            given.seek(0)
            try:
                process = subprocess.Popen(
                    [self._program, *arguments],
                    cwd=folder,
                    stdin=given,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                raise ProofdeskError(f"Cannot start {self._program}: {error}.") from error
            try:
                failure = wait_until(lambda: process.poll() is not None, self._time_limit_s, self._control)
            finally:
                _end(process)
            log.seek(max(0, log.seek(0, os.SEEK_END) - _TAIL_BYTES))
            printed = without_keys(log.read().decode(errors="replace").strip())
        if process.returncode and not failure:
            failure = f"The command ended with status {process.returncode}. {printed[-200:]}".strip()
        return printed, failure


def without_keys(text: str) -> str:
    """An agent may print the keys in its environment, and what it prints is stored and shown to graders."""
    secrets = (value for name, value in os.environ.items() if SECRET_NAME.match(name))
    return Passwords(each for each in secrets if len(each) >= _SHORTEST_KEY).mask(text)


def wait_until(ended: Callable[[], bool], time_limit_s: float, control: Control) -> str:
    """Empty if it ended in time, else the failure. Raises `StoppedError` if the run is cancelled."""
    deadline = time.monotonic() + time_limit_s
    while not ended():
        if control.cause == "cancelled":
            raise StoppedError
        if time.monotonic() > deadline:
            return f"It did not finish within {time_limit_s:g} s."
        time.sleep(_POLL_S)
    return ""


def _end(process: subprocess.Popen[bytes]) -> None:
    """End the process and whatever it started, such as a development server."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
