"""What an import will do, or has done."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget

from ...app.importing.report import ImportReport
from ...judge.system_colours import SystemColours
from ...judge.wording import counted
from ...storage.formats.problems import Problem
from ..controls import STRETCH, clear, column, frame, label, scrolling, set_role
from ..messages import Banner, EmptyState
from ..theme.tokens import GRID
from .grid import CaseGrid
from .options import naming_fields

_PROBLEMS_SHOWN = 2000


class ImportPreview(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self._invitation = frame(
            "drop",
            column(
                EmptyState(
                    "download-simple",
                    "Drop a folder or a file here",
                    "A WebVoyager or WebGen-Bench run, a folder of pages or screenshots, an agent's trace, "
                    "or a table of labels. You will see what it holds before anything is written.",
                )
            ),
        )
        self._summary, self._rest = label(role="title", wrap=True), label(role="muted", wrap=True)
        self._notes = column()
        self._grid = CaseGrid()
        self._problems_title = label(role="section")
        self.problems = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.problems.setAccessibleName("Problems")
        self.problems.setFixedHeight(13 * GRID)
        cases = scrolling(column(self._notes, self._grid, STRETCH))
        self._report = frame(
            "card",
            column(self._summary, self._rest, cases, self._problems_title, self.problems, margin=2 * GRID),
        )
        self._message = label(wrap=True)
        self._message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._message_card = frame("card", column(scrolling(column(self._message, STRETCH)), margin=2 * GRID))
        for page in (self._invitation, self._report, self._message_card):
            self.addWidget(page)

    def invite(self) -> None:
        self.setCurrentWidget(self._invitation)

    def say(self, text: str, *, is_error: bool = False) -> None:
        self._message.setText(naming_fields(text))
        set_role(self._message, "error" if is_error else "muted")
        self.setCurrentWidget(self._message_card)

    def show_report(self, report: ImportReport, systems: list[str], *, with_raters: bool) -> None:
        """`systems` are those that the project has already."""
        first, stop, rest = report.summary().partition(". ")
        self._summary.setText(first + stop.strip())
        self._rest.setText(f"{rest} {report.raters_in_words() if with_raters else ''}".strip())
        self._rest.setVisible(bool(self._rest.text()))
        clear(self._notes)
        for note in report.notes:
            banner = Banner()
            self._notes.addWidget(banner)
            banner.say(naming_fields(note), "warning")
        self._grid.show_cases(report.cases, SystemColours([*systems, *sorted(filter(None, report.cases))]))
        self._problems_title.setText(counted(len(report.problems), "problem").capitalize())
        self._list(report.problems[:_PROBLEMS_SHOWN])
        for part in (self._problems_title, self.problems):
            part.setVisible(bool(report.problems))
        self.setCurrentWidget(self._report)

    def _list(self, problems: list[Problem]) -> None:
        self.problems.clear()
        cursor, place, cause = QTextCursor(self.problems.document()), QTextCharFormat(), QTextCharFormat()
        place.setFontWeight(QFont.Weight.DemiBold)
        cursor.beginEditBlock()
        for problem in problems:
            cursor.insertText(problem.place if cursor.atStart() else f"\n{problem.place}", place)
            cursor.insertText(f": {naming_fields(problem.cause)}", cause)
        cursor.endEditBlock()
        self.problems.moveCursor(QTextCursor.MoveOperation.Start)
