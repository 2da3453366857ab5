"""Choosing what to import, seeing what would happen, and doing it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QProgressBar, QWidget

from ...app.benchmark import import_formats
from ...app.importing.formats import ImportFormat
from ...app.importing.operation import format_of, preview_import, run_import
from ...app.importing.report import ImportReport
from ...app.importing.request import ImportRequest
from ...judge.errors import ProofdeskError
from ...judge.progress import Progress
from ...storage.queries.systems import names_as_added
from ..bridge import Job
from ..controls import STRETCH, button, column, frame, label, row
from ..desk import Desk
from ..file_dialogs import ask_for_file, ask_for_folder
from ..theme.tokens import GRID
from .options import OptionsForm
from .preview import ImportPreview
from .table_form import TableForm

T = TypeVar("T")
_TYPING_PAUSE_MS = 350


class ImportDialog(QDialog):
    """Import can be pressed only while the preview shows what the fields say."""

    def __init__(self, desk: Desk, parent: QWidget | None = None, *, path: str | None = None) -> None:
        super().__init__(parent)
        self._desk = desk
        self._formats = import_formats(desk.benchmarks)
        self._job: Job | None = None
        self._previewed: ImportRequest | None = None
        self._is_writing = False
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self.path = QLineEdit(placeholderText="A folder, a zip archive or a file")
        self.options = OptionsForm(self._formats)
        self.table = TableForm()
        self.preview = ImportPreview()
        self._doing = label(role="muted")
        self._progress = QProgressBar(textVisible=False)
        self._cancel = button("Cancel", self.reject)
        self.import_button = button("Import", self._import, role="primary")
        self._lay_out()
        self._typing.timeout.connect(self._look)
        self.path.textChanged.connect(self.table.reset)
        self.path.textChanged.connect(self.options.forget_answers)
        self.path.textChanged.connect(self._outdate)
        self.table.changed.connect(self._outdate)
        self.options.changed.connect(self._outdate)
        self.choose(path or "")

    def choose(self, path: str) -> None:
        self.path.setText(path)
        self._outdate()
        self._look()

    def reject(self) -> None:
        """While writing, the dialog stays open to say what became of the import."""
        if self._is_writing and self._job:
            self._job.cancel()
        else:
            self._stop()
            super().reject()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if len(urls) == 1 and urls[0].isLocalFile() and not self._is_writing:
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.choose(event.mimeData().urls()[0].toLocalFile())

    def _lay_out(self) -> None:
        self.setWindowTitle("Import")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAcceptDrops(True)
        self.path.setAcceptDrops(False)
        self.path.setAccessibleName("Path")
        self._progress.setAccessibleName("Progress")
        self.import_button.setDefault(True)
        self._progress.setFixedWidth(25 * GRID)
        folder = button("Folder…", partial(self._browse, ask_for_folder), icon_name="folder-open")
        file = button("File…", partial(self._browse, ask_for_file), icon_name="file")
        margin = (2 * GRID, 3 * GRID // 2)
        self._top = frame(
            "top-bar", row(label("Import", "title"), GRID, self.path, folder, file, margin=margin)
        )
        found = column(self.table, self.preview, gap=2 * GRID)
        found.setStretch(1, 1)
        body = row(self.options, found, gap=2 * GRID, margin=2 * GRID)
        actions = row(self._progress, self._doing, STRETCH, self._cancel, self.import_button, margin=margin)
        layout = column(self._top, body, frame("bottom-bar", actions), gap=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize(144 * GRID, 80 * GRID)

    def _browse(self, ask: Callable[..., None]) -> None:
        ask(self, "Import", self.choose, start=self.path.text())

    def _outdate(self) -> None:
        self._stop()
        self._previewed = None
        self.import_button.setEnabled(False)
        self._typing.start()

    def _look(self) -> None:
        self._typing.stop()
        try:
            request = self.options.request(self.path.text().strip().strip('"'))
        except ProofdeskError as error:
            self.preview.say(str(error), is_error=True)
            return
        if request.path:
            self._run("Looking…", lambda _: format_of(self._formats, request), partial(self._read, request))
        else:
            self.options.show_format(None)
            self.preview.invite()

    def _read(self, request: ImportRequest, format: ImportFormat) -> None:
        self.options.show_format(format)
        request = replace(
            request, column=self.table.column_headers(), rater_kind={**self.table.raters.chosen}
        )
        request = request.without(format.unused_options)
        store, formats = self._desk.store, self._formats

        def work(progress: Progress) -> tuple[ImportReport, str | None, list[str]]:
            with store.read() as db:
                systems = names_as_added(db)
            return *preview_import(store, formats, request, progress), systems

        self._run("Reading…", work, partial(self._show_preview, request, format))

    def _show_preview(
        self,
        request: ImportRequest,
        format: ImportFormat,
        outcome: tuple[ImportReport, str | None, list[str]],
    ) -> None:
        report, fault, systems = outcome
        has_table = "rater_kind" in format.options
        if report.needs_choice:
            self.options.ask_about_answers()
        causes = (each.cause for each in report.problems)
        self.options.unfold_for(" ".join((fault or "", *report.notes, *causes)))
        if fault:
            self.preview.say(fault, is_error=True)
        else:
            self.preview.show_report(report, systems, with_raters=not has_table)
            self._previewed = request
            self.import_button.setEnabled(report.changes)
        if has_table:
            self.table.show_report(report)
        else:
            self.table.reset()

    def _import(self) -> None:
        if self._previewed:
            self._set_writing(True)
            self._run(
                "Importing…",
                partial(run_import, self._desk.store, self._formats, self._previewed),
                self._finish,
            )

    def _finish(self, report: ImportReport) -> None:
        self._set_writing(False)
        self._desk.told.emit(report.summary())
        self.accept()

    def _fail(self, message: str) -> None:
        self.options.unfold_for(message)
        self.preview.say(message, is_error=True)
        if self._is_writing:
            self._set_writing(False)
            self.import_button.setEnabled(True)  # importing again completes it

    def _set_writing(self, is_writing: bool) -> None:
        self._is_writing = is_writing
        for part in (self._top, self.options, self.table, self.import_button):
            part.setEnabled(not is_writing)
        if not is_writing:
            self._desk.changed.emit()

    def _run(self, doing: str, work: Callable[[Progress], T], then: Callable[[T], object]) -> None:
        """Only the latest work counts."""
        self._stop()
        job = self._job = Job(doing, self._desk.bridge)  # its child, so that closing the project cancels it

        def end(handle: Callable[[Any], object], outcome: object) -> None:
            job.deleteLater()
            if self._job is job:
                self._stop()
                handle(outcome)

        job.progressed.connect(self._show_progress)
        self._desk.bridge.wait_for(
            lambda: work(job.report), partial(end, then), partial(end, self._fail), owner=self
        )
        self._doing.setText(doing)
        self._show_progress(0, 0)
        self._progress.show()

    def _show_progress(self, done: int, total: int) -> None:
        self._progress.setRange(0, total)
        self._progress.setValue(done)

    def _stop(self) -> None:
        self._typing.stop()
        if self._job:
            self._job.cancel()
        self._job = None
        self._doing.clear()
        self._progress.hide()
