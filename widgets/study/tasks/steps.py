"""The side panel that leads from tasks to grading, and shows how far the study has come."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from ....app.authoring.folder_plan import some_of
from ....app.outline.tasks import StudyOutline
from ....judge.protocol import Protocol
from ....judge.system_colours import SystemColours
from ....judge.wording import counted
from ...controls import STRETCH, NameLabel, button, clear, column, frame, label, row, scrolling
from ...theme.system_marks import DOT_PX, SystemDot
from ...theme.tokens import GRID

_Act = Callable[[], object]


class StepsPanel(QFrame):
    def __init__(self, choose_folder: _Act, show_questions: _Act, grade: _Act) -> None:
        super().__init__()
        self.setProperty("role", "side")
        self.setFixedWidth(35 * GRID)
        self._written, self._systems = label(role="muted", wrap=True), column(gap=GRID // 2, margin=(0, 2))
        self._grade = button("Start grading", grade, icon_name="play-fill", role="primary")
        invitation = label("Drop a folder of pages\nfor each system", "muted")
        invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        choose = row(STRETCH, button("Choose a folder…", choose_folder), STRETCH)
        self._questions = label(role="muted", wrap=True)
        steps = (
            (label("STEP 1 · TASKS AND TESTS", "section"), self._written),
            (
                label("STEP 2 · SYSTEMS", "section"),
                self._systems,
                frame("drop", column(invitation, choose, margin=2 * GRID)),
            ),
            (
                label("STEP 3 · QUESTIONS", "section"),
                self._questions,
                row(button("Add a rubric, or edit…", show_questions), STRETCH),
            ),
        )
        page = column(*(column(*parts) for parts in steps), STRETCH, gap=3 * GRID, margin=2 * GRID)
        self.setLayout(column(scrolling(page), row(self._grade, margin=(2 * GRID, 12)), gap=0, margin=(1, 0)))

    def show_outline(self, outline: StudyOutline, protocols: Sequence[Protocol], systems: list[str]) -> None:
        asked = dict.fromkeys(each.heading for protocol in protocols for each in protocol.questions.values())
        self._questions.setText(some_of([*asked]) or "Yes, partly or no for each test, to begin with.")
        tests, items = (
            sum(len(each.tests) for each in outline.tasks),
            sum(each.items for each in outline.tasks),
        )
        counts = counted(len(outline.tasks), "task"), counted(tests, "test"), counted(items, "item")
        self._written.setText(" · ".join(counts) if outline.tasks else "None yet.")
        clear(self._systems)
        colours, pages = SystemColours(systems), counted(len(outline.own_tasks), "page")
        for name in sorted(systems, key=lambda name: (name not in outline.paged, name)):
            has = f"{len(outline.paged[name]):,} of {pages}" if name in outline.paged else "imported"
            heading = row(SystemDot(colours, name), NameLabel(name), STRETCH)
            self._systems.addLayout(column(heading, row(DOT_PX + 2 + GRID, label(has, "small")), gap=0))
        self._grade.setEnabled(items > 0)
