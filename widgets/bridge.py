"""The one place where work leaves the GUI thread and its result comes back."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal

from ..app.log import describe
from ..judge.errors import CancelledError
from ..judge.progress import Progress
from ..storage.connections import rerunning

T = TypeVar("T")
OnError = Callable[[str], object]
SWITCH_INTERVAL_S = 0.0005
"""A key's work waits this long for the interpreter after each query or call of Qt, if a long read has it."""


class Job(QObject):
    """A long operation that shows its progress and can be cancelled."""

    progressed = Signal(int, int)
    ended = Signal()

    def __init__(self, title: str, parent: QObject) -> None:
        super().__init__(parent)
        self.title = title
        self._cancelled = threading.Event()
        self._reported_at = 0.0

    def cancel(self) -> None:
        self._cancelled.set()

    def report(self, done: int, total: int) -> None:
        """The operation's `Progress`; it is called on the operation's thread."""
        if self._cancelled.is_set():
            raise CancelledError
        if done == total or time.monotonic() - self._reported_at > 0.05:
            self._reported_at = time.monotonic()
            self.progressed.emit(done, total)


class Bridge(QObject):
    """Runs `work` on another thread, then `then` with its result on this one.

    A failure goes, as a sentence, to `failed` if one is given and to the signal `failed` if not. Neither
    callback is called once its `owner` has been deleted or the bridge closed.
    """

    failed = Signal(str)
    job_started = Signal(Job)
    woke = Signal()
    """It was `idle`, and has been given work."""
    _finished = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._writer = ThreadPoolExecutor(1, "writer")  # one thread, so that writes keep their order
        self._readers = ThreadPoolExecutor(3, "reader")
        self._workers = ThreadPoolExecutor(6, "job")
        self._pending = 0
        self._last_write: Future[Any] | None = None
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return self._pending == 0

    @property
    def has_writes(self) -> bool:
        return self._last_write is not None and not self._last_write.done()

    @property
    def has_jobs(self) -> bool:
        return bool(self.findChildren(Job))

    def read(
        self,
        work: Callable[[], T],
        then: Callable[[T], object],
        failed: OnError | None = None,
        *,
        owner: QObject | None = None,
    ) -> Future[T]:
        """Run a quick query or decoding. Cancelling the future drops work that has not begun."""
        return self._submit(self._readers, lambda: rerunning(work), then, failed, owner)

    def write(
        self,
        work: Callable[[], T],
        then: Callable[[T], object] | None = None,
        failed: OnError | None = None,
        *,
        owner: QObject | None = None,
    ) -> Future[T]:
        """Run a short write. Writes happen in the order asked, and a grader's answer waits behind each."""
        self._last_write = future = self._submit(self._writer, work, then, failed, owner)
        return future

    def wait_for(
        self,
        work: Callable[[], T],
        then: Callable[[T], object],
        failed: OnError | None = None,
        *,
        owner: QObject | None = None,
    ) -> Future[T]:
        """Run slow work whose screen shows by itself that it is waiting."""
        return self._submit(self._workers, work, then, failed, owner)

    def start(
        self,
        title: str,
        work: Callable[[Progress], T],
        then: Callable[[T], object] | None = None,
        failed: OnError | None = None,
        *,
        owner: QObject | None = None,
    ) -> Job:
        """Start a long job. The window shows `title`, a progress bar and Cancel."""
        job = Job(title, self)
        self.job_started.emit(job)
        self._submit(self._workers, lambda: work(job.report), then, failed, owner, job)
        return job

    def close(self) -> None:
        """Stop the jobs, and wait until every queued write is on the disk."""
        self._closed = True
        for job in self.findChildren(Job):
            job.cancel()
        self._writer.shutdown()
        self._readers.shutdown(cancel_futures=True)
        self._workers.shutdown(cancel_futures=True)

    def _submit(
        self,
        pool: ThreadPoolExecutor,
        work: Callable[[], T],
        then: Callable[[T], object] | None,
        failed: OnError | None,
        owner: QObject | None,
        job: Job | None = None,
    ) -> Future[T]:
        if self._closed:
            return Future()
        self._pending += 1
        if self._pending == 1:
            self.woke.emit()
        future = _hand_to(pool, work)
        future.add_done_callback(lambda done: self._finished.emit([done, then, failed, owner, job]))
        return future

    def _deliver(self, delivery: list[Any]) -> None:
        done, then, failed, owner, job = delivery
        self._pending -= 1
        if job:
            job.ended.emit()
            job.deleteLater()
        if self._closed or done.cancelled() or (owner is not None and not shiboken6.isValid(owner)):
            return
        if (error := done.exception()) is not None:
            (failed or self.failed.emit)(describe(error))
        elif then:
            then(done.result())


def _hand_to(pool: ThreadPoolExecutor, work: Callable[[], T]) -> Future[T]:
    """With no memory for a thread, the pool raises but keeps the work, which must not run later."""
    refused: Future[T] = Future()
    try:
        return pool.submit(lambda: refused.result() if refused.done() else work())
    except (RuntimeError, MemoryError) as error:
        refused.set_exception(error)
        return refused


class Latest:
    """Reads of which only the newest matters: an earlier one that ends late is dropped."""

    def __init__(self, bridge: Bridge, owner: QObject, *, slow: bool = False) -> None:
        self._submit = bridge.wait_for if slow else bridge.read
        self._report = bridge.failed.emit
        self._owner = owner
        self._future: Future[Any] | None = None
        self._number = 0

    def read(self, work: Callable[[], T], then: Callable[[T], object], failed: OnError | None = None) -> None:
        self.drop()
        # The callbacks hold a number, not the future: that cycle would keep a picture until a collection.
        number = self._number
        self._future = self._submit(
            work,
            lambda result: self._number == number and then(result),
            lambda text: self._number == number and (failed or self._report)(text),
            owner=self._owner,
        )

    def drop(self) -> None:
        if self._future:
            self._future.cancel()
        self._future = None
        self._number += 1


class Remainder:
    """Reads the rest of a list whose start is in use, while a move beyond that start waits."""

    def __init__(self, bridge: Bridge, owner: QObject) -> None:
        self._reading = Latest(bridge, owner, slow=True)
        self.move: Callable[[], object] | None = None
        """It is tried again when more has been read. Whatever the person does instead must clear it."""
        self.has_failed = False

    def read(self, work: Callable[[], T], then: Callable[[T], object], failed: OnError) -> None:
        def follow(result: T) -> None:
            move, self.move = self.move, None
            then(result)
            if move:
                move()

        def fail(why: str) -> None:
            self.move, self.has_failed = None, True
            failed(why)

        self.has_failed = False
        self._reading.read(lambda: rerunning(work), follow, fail)

    def drop(self) -> None:
        self._reading.drop()
        self.move = None
