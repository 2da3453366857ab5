"""The panel of every run: its forecast, destination, cap, progress, Pause, Cancel and report."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QProgressBar, QWidget

from ...app.runs.control import Control, RunOptions
from ...app.runs.forecast import Recipient, RunForecast
from ...app.runs.report import RunReport
from ...judge.progress import Progress
from ..actions import KeyAction
from ..bridge import Latest
from ..controls import STRETCH, ElidedLabel, button, column, frame, label, named, row, tooltip
from ..desk import Desk
from ..key_button import KeyButton
from ..messages import Banner, Tone
from ..theme.tokens import GRID

Work = Callable[[RunOptions, Progress], RunReport]
_MAX_REMARKS = 4


@dataclass(slots=True)
class _ActiveRun:
    control: Control
    done: int = 0
    total: int = 0
    doing: str = ""


class RunPanel(QWidget):
    """Each subject, such as a judge, has one run at a time, which goes on whatever is shown."""

    changed = Signal()
    finished = Signal(RunReport)
    _began = Signal(object, str)

    def __init__(self, desk: Desk, text: str, title: str, *, action_id: str = "", key: str = "") -> None:
        """`text` and `key` are printed on the button that starts a run. `title` is for the status bar."""
        super().__init__()
        self._desk, self._title = desk, title
        self._subject = ""
        self._offer: tuple[Callable[[], RunForecast], Work] | None = None
        self._forecast: RunForecast | None = None
        self._forecasting = Latest(desk.bridge, self, slow=True)
        self._active: dict[str, _ActiveRun] = {}
        self._reports: dict[str, tuple[str, Tone]] = {}
        self.action = KeyAction(action_id, text, self.run, key, lambda: self.isVisible() and self.can_run())
        self._run_button = KeyButton.of(desk.keymap, self.action, text, look="primary")
        self._lay_out()
        self._began.connect(self._show_doing)
        self._show_state()

    def offer(self, forecast: Callable[[], RunForecast], work: Work, *, subject: str = "") -> None:
        """What the button would start. Both functions are called on another thread."""
        self._offer = forecast, work
        if subject != self._subject:
            self._subject = subject
            self._show_report()
        self._forecast_again()

    def withdraw(self, why: str) -> None:
        """There is nothing to start yet."""
        self._offer = None
        self._forecasting.drop()
        self._say(why)

    def is_running(self) -> bool:
        return self._subject in self._active

    def is_free(self) -> bool:
        """Whether a run could start, if there were work for it."""
        recipient = self._recipient
        return bool(self._forecast) and not self.is_running() and (recipient is None or recipient.approved)

    def can_run(self) -> bool:
        return self.is_free() and bool(self._forecast and self._forecast.has_work)

    def run(self) -> None:
        if self._offer and self.can_run():
            self.start(self._offer[1])

    def start(self, work: Work, then: Callable[[], object] = lambda: None) -> None:
        """Run `work` in place of what is on offer, with the same model and under the same cap."""
        if not self.is_free():
            return
        subject, recipient = self._subject, self._recipient
        run = self._active[subject] = _ActiveRun(Control())
        options = RunOptions(
            run.control,
            cap=self._cap.value() or None,
            key=self._desk.keys.get(recipient.endpoint.origin) if recipient else None,
            doing=partial(self._began.emit, run),
        )

        def progressed(done: int, total: int) -> None:
            run.done, run.total = done, total
            self._show_state()

        def finished(report: RunReport) -> None:
            self._end(subject, _words(report), _tone(report))
            self.finished.emit(report)
            then()

        title = f"{self._title} {subject}".strip()
        failed = partial(self._end, subject, tone="error")
        job = self._desk.bridge.start(title, partial(work, options), finished, failed, owner=self)
        job.progressed.connect(progressed)
        self._reports.pop(subject, None)
        self._show_report()
        self._show_state()

    def toggle_pause(self) -> None:
        if run := self._active.get(self._subject):
            if run.control.paused:
                run.control.resume()
            else:
                run.control.pause()
            self._show_state()

    def cancel(self) -> None:
        if run := self._active.get(self._subject):
            run.control.cancel()

    @property
    def _recipient(self) -> Recipient | None:
        return self._forecast.recipient if self._forecast else None

    def _lay_out(self) -> None:
        self._summary, self._destination = label(wrap=True), label(role="small", wrap=True)
        self._allow_button = button("Allow", self._allow)
        self._cap = named(QDoubleSpinBox(maximum=10**6), "Spending cap")
        self._cap.setSpecialValueText("None")
        self._cap.setFixedWidth(15 * GRID)
        self._cap.setToolTip(tooltip("The run stops before it could cost more than this."))
        self._cap_field, self._starting, self._progress = QWidget(), QWidget(), QWidget()
        self._cap_field.setLayout(row(label("Spending cap", "muted"), self._cap))
        self._starting.setLayout(row(self._cap_field, STRETCH, self._run_button))
        self._bar, self._count = QProgressBar(textVisible=False), ElidedLabel(role="muted")
        self._pause = button("Pause", self.toggle_pause)
        switches = row(self._count, self._pause, button("Cancel", self.cancel))
        switches.setStretch(0, 1)
        self._progress.setLayout(column(self._bar, switches))
        self._report = Banner()
        told = column(self._summary, self._destination, row(self._allow_button, STRETCH), gap=4, margin=GRID)
        self._told = frame("well", told)
        self.setLayout(column(self._told, self._starting, self._progress, self._report, gap=12))

    def _forecast_again(self) -> None:
        if self._offer:
            self._say("Counting…")
            self._forecasting.read(self._offer[0], self._show_forecast, self._say)

    def _say(self, text: str, forecast: RunForecast | None = None) -> None:
        self._forecast = forecast
        self._summary.setText(text)
        self._destination.setVisible(self._recipient is not None)
        self._allow_button.setVisible(bool(self._recipient and not self._recipient.approved))
        self._show_state()

    def _show_forecast(self, forecast: RunForecast) -> None:
        recipient = forecast.recipient
        has_prices = bool(recipient and recipient.has_prices)
        self._cap_field.setVisible(recipient is not None)
        self._cap.setEnabled(has_prices)
        self._cap.setSpecialValueText("None" if has_prices else "Needs prices")
        if not has_prices:
            self._cap.setValue(0)
        if recipient:
            lead = (
                "Sent" if recipient.approved else "This judge came with the project. It would send evidence"
            )
            self._destination.setText(f"{lead} to {recipient.destination}.")
        self._say(forecast.summary, forecast)

    def _allow(self) -> None:
        if recipient := self._recipient:
            approve = partial(recipient.approve, self._desk.store)
            self._desk.bridge.write(approve, lambda _: self._look_again(), owner=self)

    def _show_doing(self, run: _ActiveRun, doing: str) -> None:
        run.doing = doing
        self._show_state()

    def _show_state(self) -> None:
        run = self._active.get(self._subject)
        for part in (self._told, self._starting):
            part.setVisible(run is None)
        self._run_button.setEnabled(self.can_run())
        self._progress.setVisible(run is not None)
        if run:
            self._bar.setRange(0, run.total)
            self._bar.setValue(run.done)
            count = f"{run.done:,} of {run.total:,}" if run.total else "Starting"
            going = f"{count} · {run.doing}" if run.doing else count
            self._count.setText(f"Paused at {run.done:,} of {run.total:,}" if run.control.paused else going)
            self._pause.setText("Resume" if run.control.paused else "Pause")
            self._pause.setAccessibleName(self._pause.text())
        self.changed.emit()

    def _show_report(self) -> None:
        if report := self._reports.get(self._subject):
            self._report.say(*report)
        else:
            self._report.hide()

    def _end(self, subject: str, text: str, tone: Tone) -> None:
        del self._active[subject]
        self._reports[subject] = (text, tone)
        self._show_report()
        self._show_state()
        if not self.isVisible() or subject != self._subject:
            self._desk.told.emit(text)
        self._look_again()

    def _look_again(self) -> None:
        self._forecast_again()
        self._desk.changed.emit()


def _words(report: RunReport) -> str:
    return "\n".join(filter(None, (report.summary, report.why, *report.remarks[:_MAX_REMARKS])))


def _tone(report: RunReport) -> Tone:
    if report.stopped == "fault":
        return "error"
    return "warning" if report.stopped == "cap" or report.remarks else "info"
