"""Building or starting an npm project. That runs its code as the user, so it is described first."""

import json
import math
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

import httpx
import psutil

from ...judge.encodings import decode_text
from ...judge.errors import ProofdeskError
from ...judge.pages import Site
from ...judge.progress import Progress, no_progress
from ...storage.formats.sites import read_site

Purpose = Literal["build", "start"]
START_SCRIPTS = ("dev", "start", "preview", "serve")
_SCRIPTS = {"build": ("build",), "start": START_SCRIPTS}
_ADDRESS = re.compile(r"http://(?:localhost|127\.0\.0\.1|\[::1\]):[1-5]?\d{1,4}(?:/\S*|\b)")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
SECRET_NAME = re.compile(r"(?!npm_).*(KEY|TOKEN|SECRET|PASSWORD)", re.IGNORECASE)
_CHANGES_BUILDS = ("CI", "NODE_ENV")
"""With these, warnings fail a build, and its tools are not installed."""
_NOISE = re.compile(r"\s+at .*\d\)?$|npm (warn|notice)|npm error A complete log")
_OUR_LACK = re.compile(
    r"\b(ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ECONNREFUSED|ECONNRESET|ENETUNREACH|ENOSPC|ENOMEM|EADDRINUSE|EMFILE"
    r"|ENOTCACHED|ERR_SOCKET_TIMEOUT|SELF_SIGNED_CERT\w*|UNABLE_TO_GET_ISSUER\w*|code E(40[137]|429|5\d\d))\b"
    r"|gyp ERR!|heap out of memory|^Killed|requires Node\.js version|Node\.js version .* is required"
    r"|Failed to fetch .*Google Fonts"
)
_POLL_S = 0.1
_PAGE_PATIENCE_S = 15


class NpmError(ProofdeskError):
    def __init__(self, message: str, *, is_ours: bool = False) -> None:
        super().__init__(message)
        self.is_ours = is_ours
        """Whether this computer lacked something, such as the network, a free port or a database."""


@dataclass(frozen=True, slots=True)
class NpmPlan:
    """What would be run. Making a plan runs nothing."""

    folder: Path
    purpose: Purpose
    commands: tuple[tuple[str, ...], ...]
    scripts: dict[str, str]
    """The project's own command lines that npm will run, by name."""

    @classmethod
    def read(cls, folder: Path, purpose: Purpose) -> Self:
        path = folder / "package.json"
        try:
            scripts = dict(json.loads(decode_text(path.read_bytes())).get("scripts", {}))
        except (OSError, ValueError, AttributeError, TypeError) as error:
            raise ProofdeskError(f"{path} cannot be read: {error}") from error
        name = next((name for name in _SCRIPTS[purpose] if name in scripts), None)
        if name is None:
            raise ProofdeskError(f"{path} has no script called {' or '.join(_SCRIPTS[purpose])}.")
        install = ("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund")
        commands = (*(() if (folder / "node_modules").is_dir() else (install,)), ("npm", "run", name))
        run = {each: str(scripts[each]) for each in (f"pre{name}", name, f"post{name}") if each in scripts}
        return cls(folder, purpose, commands, run)

    def describe(self) -> str:
        """What to show before asking."""
        lines = [f"In {self.folder}, run:", *(f"  {' '.join(command)}" for command in self.commands)]
        lines += [f"    {name}: {script}" for name, script in self.scripts.items()]
        return "\n".join([*lines, "This runs the project's code outside the page sandbox, with your rights."])


class NpmProcess:
    """One command, with every process that it starts. Close it to end them."""

    def __init__(self, folder: Path, command: tuple[str, ...]) -> None:
        program = shutil.which(command[0])
        if program is None:
            raise NpmError("npm was not found. Install Node.js, or build the site yourself.", is_ours=True)
        self.url = ""
        """Known after `wait_for_page`."""
        self._name, self._folder = " ".join(command), str(folder.resolve())
        self._output: deque[str] = deque(maxlen=15)
        self._printed: list[str] = []
        self._lacks_something = self._lacks_port = False
        variables = {
            name: value
            for name, value in os.environ.items()
            if not (SECRET_NAME.match(name) or name in _CHANGES_BUILDS)
        }
        self._process = subprocess.Popen(
            [program, *command[1:]],
            cwd=folder,
            env=variables | {"BROWSER": "none", "NO_COLOR": "1"},
            stdin=subprocess.PIPE,  # some servers stop when their input ends
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._read_output, daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def wait(self, timeout_s: float, progress: Progress, *, is_slowness_ours: bool = False) -> None:
        """Until it has ended well."""
        for _ in self._moments(timeout_s, progress):
            if self._process.returncode == 0:
                return
            self._check_running()
        raise self._failure(f"was stopped after {timeout_s:g} s", is_ours=is_slowness_ours)

    def wait_for_page(
        self, timeout_s: float, progress: Progress, *, ports: int = 0, at_least_s: float = 0
    ) -> None:
        """Until it listens on that many ports and has a `url`: one that gives a page, or else any answer."""
        answering_since = math.inf
        for passed_s in self._moments(timeout_s, progress):
            self._check_running()
            if passed_s < at_least_s or len(own := self.ports()) < ports:
                continue
            printed = [url for url in list(self._printed) if urlsplit(url).port in own]
            addresses = dict.fromkeys([*printed, *(f"http://localhost:{port}/" for port in own)])
            answers = {url: is_page for url in addresses if (is_page := _gives_page(url)) is not None}
            if answers:
                answering_since = min(answering_since, passed_s)
            if any(answers.values()) or (answers and passed_s > answering_since + _PAGE_PATIENCE_S):
                if self._lacks_port:  # its other half would be someone else's server
                    raise self._failure("found a port taken")
                self.url = max(answers, key=answers.__getitem__)
                return
        raise self._failure(f"served nothing within {timeout_s:g} s")

    def ports(self) -> list[int]:
        """Those that its processes listen on. An address that it merely prints may be anybody's."""
        found: set[int] = set()
        with suppress(psutil.Error):
            for child in psutil.Process(self._process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    sockets = child.net_connections("tcp")
                    found |= {
                        each.laddr[1] for each in sockets if each.laddr and each.status == psutil.CONN_LISTEN
                    }
        return sorted(found)

    def close(self) -> None:
        if self._process.stdin is None or self._process.stdin.closed:
            return
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(self._process.pid)], check=False)
        else:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.stdin.close()
        self._process.wait()
        self._reader.join(1)  # the output ends with the last of them, and only then are their ports free

    def _moments(self, timeout_s: float, progress: Progress) -> Iterator[float]:
        began = time.monotonic()
        while (passed_s := time.monotonic() - began) < timeout_s:
            progress(0, 1)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_POLL_S)
            yield passed_s

    def _check_running(self) -> None:
        if self._process.returncode is not None:
            self._reader.join(1)
            raise self._failure(f"ended with status {self._process.returncode}")

    def _failure(self, what: str, *, is_ours: bool = False) -> NpmError:
        message = "\n".join([f"{self._name} {what}. It last printed:", *list(self._output)])
        return NpmError(message, is_ours=is_ours or self._lacks_something)

    def _read_output(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for raw in lines:
                line = _COLOUR_CODE.sub("", raw.decode(errors="replace")).rstrip()
                if line and not _NOISE.match(line):
                    self._output.append(line.replace(self._folder, "."))
                # Lines that start with ">" are npm's echo of the script, not the server's word.
                if not line.startswith(">"):
                    self._printed += (url.rstrip(".,)") for url in _ADDRESS.findall(line))
                    self._lacks_something |= bool(_OUR_LACK.search(line))
                    self._lacks_port |= "EADDRINUSE" in line


def _gives_page(url: str) -> bool | None:
    """None if there is no answer yet."""
    try:
        with httpx.stream("GET", url, headers={"accept": "text/html"}, timeout=5, trust_env=False) as answer:
            return answer.is_redirect or (
                answer.is_success and "html" in answer.headers.get("content-type", "")
            )
    except (httpx.HTTPError, httpx.InvalidURL):
        return None


def build(plan: NpmPlan, *, timeout_s: float = 600, progress: Progress = no_progress) -> Site:
    """Run a plan that the user has agreed to, and return the site that it built."""
    _run_to_end(plan, plan.commands, timeout_s, progress)
    return read_site(plan.folder)


def start(plan: NpmPlan, *, timeout_s: float = 600, progress: Progress = no_progress) -> NpmProcess:
    """Run a plan that the user has agreed to, and return the server once it answers at its `url`."""
    _run_to_end(plan, plan.commands[:-1], timeout_s, progress)
    server = NpmProcess(plan.folder, plan.commands[-1])
    try:
        server.wait_for_page(timeout_s, progress)
    except BaseException:
        server.close()
        raise
    return server


def _run_to_end(
    plan: NpmPlan, commands: tuple[tuple[str, ...], ...], timeout_s: float, progress: Progress
) -> None:
    if NpmPlan.read(plan.folder, plan.purpose).scripts != plan.scripts:
        raise ProofdeskError(f"The scripts in {plan.folder / 'package.json'} changed after they were shown.")
    for command in commands:
        with NpmProcess(plan.folder, command) as process:
            process.wait(timeout_s, progress)
