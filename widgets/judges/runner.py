"""The runs in progress, which go on whichever judge or workspace is shown."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ...app.judging import runs
from ...app.judging.asking import Means
from ...app.judging.control import Control
from ...app.judging.plan import Scope
from ...app.judging.roster import Judge
from ..desk import Desk
from ..messages import Tone


@dataclass(slots=True)
class Running:
    control: Control
    done: int = 0
    total: int = 0


class Runner(QObject):
    """At most one run for each judge."""

    moved = Signal()

    def __init__(self, desk: Desk, screen: QWidget) -> None:
        super().__init__(screen)
        self._desk, self._screen = desk, screen
        self.running: dict[str, Running] = {}
        self.reports: dict[str, tuple[str, Tone]] = {}
        self.keys: dict[str, str] = {}
        """Keys typed in since the project was opened, by origin."""

    def start(
        self, judge: Judge, scope: Scope, cap: float | None, then: Callable[[], object] | None = None
    ) -> None:
        if judge.name in self.running:
            return
        run = self.running[judge.name] = Running(Control())
        self.reports.pop(judge.name, None)
        means, store = Means(run.control, cap, self.keys.get(judge.settings.origin)), self._desk.store

        def progressed(done: int, total: int) -> None:
            run.done, run.total = done, total
            self.moved.emit()

        def finished(result: runs.RunResult) -> None:
            self._end(judge, *_report(result))
            if then:
                then()

        job = self._desk.bridge.start(
            f"Asking {judge.rater.name}",
            lambda progress: runs.run_judge(store, judge.name, scope, means, progress),
            finished,
            lambda text: self._end(judge, text, "error"),
            owner=self,
        )
        job.progressed.connect(progressed)
        self.moved.emit()

    def toggle_pause(self, name: str) -> None:
        if run := self.running.get(name):
            run.control.resume() if run.control.paused else run.control.pause()
            self.moved.emit()

    def cancel(self, *names: str) -> None:
        for name in self.running.keys() & names:
            self.running[name].control.cancel()

    def _end(self, judge: Judge, text: str, tone: Tone) -> None:
        del self.running[judge.name]
        self.reports[judge.name] = (text, tone)
        self.moved.emit()
        self._desk.changed.emit()
        if not self._screen.isVisible():
            self._desk.told.emit(text)


def _report(result: runs.RunResult) -> tuple[str, Tone]:
    notes = list(filter(None, dict.fromkeys((result.why or result.last_failure, result.meter.warning))))
    tone: Tone = "warning" if notes and result.stopped != "cancelled" else "info"
    return " ".join([runs.describe(result.to_json()), *notes]), "error" if result.stopped == "fault" else tone
