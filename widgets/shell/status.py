"""The strip under the workspace: running jobs, and messages that belong to no one screen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from ..bridge import Job
from ..controls import STRETCH, ElidedLabel, button, column, frame, label, row
from ..messages import Banner
from ..theme.tokens import GRID

_PASSING_MS = 6000
_JOB_DELAY_MS = 300


class StatusStrip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.banner = Banner()
        self._jobs = column(gap=0)
        self.setLayout(column(self.banner, self._jobs, gap=0))
        self._fade = QTimer(self, singleShot=True, interval=_PASSING_MS)
        self._fade.timeout.connect(self.banner.hide)

    def tell(self, text: str) -> None:
        self.banner.say(text)
        self._fade.start()

    def error(self, text: str) -> None:
        self._fade.stop()
        self.banner.error(text)

    def warn(self, text: str, remedy: tuple[str, Callable[[], object]] | None = None) -> None:
        """It stays. One without a remedy leaves in view whatever else was meant to stay."""

        def mend(action: Callable[[], object]) -> None:
            self.banner.hide()
            action()

        if remedy or self._fade.isActive():
            self.banner.say(text, "warning", remedy=remedy and (remedy[0], partial(mend, remedy[1])))
        else:
            self.banner.add_warning(text)
        self._fade.stop()

    def watch(self, job: Job) -> None:
        bar, count = QProgressBar(maximum=0, textVisible=False), label(role="small")
        bar.setFixedWidth(24 * GRID)
        cancel = button("Cancel", job.cancel, role="quiet")
        line = frame(
            "bottom-bar", row(ElidedLabel(job.title), bar, count, STRETCH, cancel, margin=(2 * GRID, 2))
        )

        def show_progress(done: int, total: int) -> None:
            bar.setRange(0, total)
            bar.setValue(done)
            count.setText(f"{done:,} of {total:,}" if total else "")

        self._jobs.addWidget(line)
        line.hide()
        QTimer.singleShot(_JOB_DELAY_MS, line, line.show)  # a job that ends at once should not flash
        job.progressed.connect(show_progress)
        job.destroyed.connect(line.deleteLater)
