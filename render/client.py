"""A pool of capture workers. It loads no Qt, so it serves the command line, scripts and the window alike."""

import os
import subprocess
import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import LifoQueue
from typing import Self

from ..judge.imaging.shots import CaptureFailure, Shot
from .environment import own_command, worker_environment
from .isolation import warn_unless_sandboxed
from .webgl import PROBE_LIMIT_S
from .wire import READY, CaptureRequest, PageScript, read_result, write_request

__all__ = ["CaptureFailure", "CapturePool", "CaptureRequest", "PageScript", "Shot"]

_GRACE_S = 30
"""A worker keeps the deadline itself. This covers the case that it is the one stuck."""
_START_S = PROBE_LIMIT_S + _GRACE_S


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
        self._retired = self._is_ready = False

    def capture(self, request: CaptureRequest) -> Shot | CaptureFailure:
        with self._starting:
            if self._retired:
                return CaptureFailure("The capture was stopped.")
            process = self._running()
        assert process.stdin and process.stdout
        late = f"The capture worker did not start within {_START_S} s."
        try:
            if not self._is_ready:  # a slow start is not the page's fault, and takes none of its time
                with _killed_after(process, _START_S):
                    if process.stdout.read(len(READY)) != READY:
                        raise EOFError
                self._is_ready = True
            late = f"The page did not finish within {request.allowance_s:g} s."
            with _killed_after(process, request.allowance_s + _GRACE_S):
                write_request(process.stdin, request)
                result = read_result(process.stdout)
        except (EOFError, OSError, ValueError) as error:
            self._end()
            if self._retired:
                return CaptureFailure("The capture was stopped.")
            if isinstance(error, TimeoutError):
                return CaptureFailure(late)
            return CaptureFailure(f"The capture worker stopped unexpectedly. {self._last_words()}".strip())
        with self._starting:  # which keeps the engine running meanwhile
            if not self._retired:
                warn_unless_sandboxed()
        return result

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
            self._is_ready = False
            self._log.seek(0)
            self._log.truncate()
            self._process = subprocess.Popen(
                own_command("--render-worker"),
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


@contextmanager
def _killed_after(process: subprocess.Popen[bytes], limit_s: float) -> Iterator[None]:
    """A conversation that breaks off because the time ran out ends in TimeoutError."""
    ran_out = threading.Event()

    def kill() -> None:
        ran_out.set()
        process.kill()

    watchdog = threading.Timer(limit_s, kill)
    watchdog.daemon = True
    watchdog.start()
    try:
        yield
    except (EOFError, OSError, ValueError) as error:
        if ran_out.is_set():
            raise TimeoutError from error
        raise
    finally:
        watchdog.cancel()
