"""A pool of capture workers. It loads no Qt, so it serves the command line, scripts and the window alike."""

import os
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue
from typing import Self

from ..judge.imaging.shots import CaptureFailure, Shot
from .environment import worker_environment
from .wire import CaptureRequest, Errand, read_result, write_request

__all__ = ["CaptureFailure", "CapturePool", "CaptureRequest", "Errand", "Shot"]

_GRACE_S = 30
"""A worker keeps the deadline itself. This covers its start, and the case that it is the one stuck."""


class CapturePool:
    """Workers start on first use, and one that dies is replaced. Any thread may submit."""

    def __init__(self, *, workers: int | None = None) -> None:
        count = workers or min(4, os.cpu_count() or 1)
        self._workers = [_Worker() for _ in range(count)]
        self._idle: LifoQueue[_Worker] = LifoQueue()  # the warmest first
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(count, "proofdesk-capture")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def submit(self, request: CaptureRequest) -> Future[Shot | CaptureFailure]:
        return self._threads.submit(self._capture, request)

    def capture_all(self, requests: Iterable[CaptureRequest]) -> Iterator[Shot | CaptureFailure]:
        """Results in the order asked. Only a few requests are read ahead, so `requests` may be endless."""
        pending: deque[Future[Shot | CaptureFailure]] = deque()
        try:
            for request in requests:
                pending.append(self.submit(request))
                if len(pending) > 3 * len(self._workers):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()

    def close(self) -> None:
        """Stop at once: waiting requests are cancelled, and those under way fail."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.retire()
        self._threads.shutdown()
        for worker in self._workers:
            worker.reap()

    def _capture(self, request: CaptureRequest) -> Shot | CaptureFailure:
        worker = self._idle.get()
        try:
            return worker.capture(request)
        finally:
            self._idle.put(worker)


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `reap`
        self._starting = threading.Lock()
        self._retired = False

    def capture(self, request: CaptureRequest) -> Shot | CaptureFailure:
        with self._starting:
            if self._retired:
                return CaptureFailure("The capture was stopped.")
            process = self._running()
        assert process.stdin and process.stdout
        watchdog = threading.Timer(request.allowance_s + _GRACE_S, process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            write_request(process.stdin, request)
            return read_result(process.stdout)
        except (EOFError, OSError, ValueError):
            self._end()
            if self._retired:
                return CaptureFailure("The capture was stopped.")
            if watchdog.finished.is_set():
                return CaptureFailure(f"The page did not finish within {request.allowance_s:g} s.")
            return CaptureFailure(f"The capture worker stopped unexpectedly. {self._last_words()}".strip())
        finally:
            watchdog.cancel()

    def retire(self) -> None:
        with self._starting:
            self._retired = True
            if process := self._process:
                process.kill()  # it has nothing to save, and its renderers end with it

    def reap(self) -> None:
        self._end()
        self._log.close()

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self._end()
            self._log.seek(0)
            self._log.truncate()
            self._process = subprocess.Popen(
                _worker_command(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=worker_environment(os.environ),
            )
        return self._process

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError), process:  # closes the pipes and waits
                pass

    def _last_words(self) -> str:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 1000))
        return self._log.read().decode(errors="replace").strip().rpartition("\n")[2]


def _worker_command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable, "--render-worker"]
    # -P: the current folder may be an agent's output, whose Python files must not shadow ours.
    return [sys.executable, "-P", "-m", "proofdesk.main", "--render-worker"]
