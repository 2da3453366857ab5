"""What was asked and what was expected: the words that an item is graded against."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ...judge.evidence import Evidence
from ..controls import STRETCH, ElidedLabel, NameLabel, column, label, row
from ..theme.tokens import GRID


class BriefView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._title, self._category = NameLabel(), ElidedLabel(role="small")
        self._asked, self._expected, self._answer, self._site = (_Passage() for _ in range(4))
        self._evidence: Evidence | None = None
        self._shows_site = False
        parts = (
            row(self._title, STRETCH, self._category),
            self._asked,
            self._expected,
            self._answer,
            self._site,
        )
        self.setLayout(column(*parts, gap=GRID + GRID // 4))

    @property
    def has_site_brief(self) -> bool:
        return bool(self._evidence and self._evidence.check and self._evidence.task.instruction)

    def show_evidence(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._title.setText(evidence.title)
        self._category.setText((evidence.check or evidence.task).category)
        is_asset = evidence.check and not evidence.is_test
        self._asked.say("TEST" if evidence.is_test else "TASK", evidence.instruction)
        self._expected.say("WHAT IT SHOULD SHOW" if is_asset else "EXPECTED", evidence.expected)
        self._answer.say("THE AGENT'S ANSWER", evidence.agents_answer)
        self._show_site()

    def answer_height(self, width: int) -> int:
        return 0 if self._answer.isHidden() else self._answer.heightForWidth(width)

    def toggle_site_brief(self) -> None:
        self._shows_site = not self._shows_site
        self._show_site()

    def _show_site(self) -> None:
        shown = self._evidence and self._shows_site and self.has_site_brief
        self._site.say(
            "THE SITE'S BRIEF", self._evidence.task.instruction if self._evidence and shown else ""
        )


class _Passage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._heading, self._text = label(role="section"), label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self._heading, self._text, gap=2))

    def say(self, heading: str, text: str) -> None:
        self._heading.setText(heading)
        self._text.setText(text)
        self.setVisible(bool(text))
