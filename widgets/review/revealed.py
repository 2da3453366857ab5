"""The system and the other raters' answers, for someone who has given theirs."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLayout

from ...app.review.reveal import RevealedAnswers, RevealedItem
from ...judge.judgments import Judgment
from ...judge.questions import Question
from ...judge.spending import Spending, total
from ..citing_label import citing_label
from ..controls import NameLabel, clear, column, label, row
from ..evidence.marks import Overlay
from ..theme.system_marks import SystemDot
from ..theme.tokens import GRID, rater_colour

_MAX_REFERENCE_LENGTH = 2000


class RevealedPanel(QFrame):
    turn_requested = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "well")
        self._turn_count = 0
        self._lines = column(gap=GRID // 2, margin=GRID)
        self.setLayout(self._lines)
        self.hide()

    def conceal(self) -> None:
        """The text goes too, so that nothing is left for a screen reader to find."""
        clear(self._lines)
        self.hide()

    def show_revelation(self, revelation: RevealedItem, turn_count: int) -> None:
        self._turn_count = turn_count
        clear(self._lines)
        if revelation.systems:
            line = self._add("System", " against ".join(revelation.systems))
            for name in revelation.systems:
                line.addWidget(SystemDot(revelation.system_colours, name))
        if revelation.spending:
            self._add("It took", _spent(revelation.spending))
        if revelation.reference_answer:
            self._add("Reference answer", "", revelation.reference_answer[:_MAX_REFERENCE_LENGTH])
        for opinion in revelation.opinions:
            answers = " · ".join(_in_short(question, given) for question, given in opinion.answers)
            reasons = "\n".join(dict.fromkeys(given.note for _, given in opinion.answers if given.note))
            self._add(opinion.rater.name, answers, reasons if reasons != revelation.closing else "")
        if not revelation.opinions:
            self._lines.addWidget(label("Nobody else has answered this item.", "muted"))
        if revelation.closing:
            self._add("The testing agent's last message", "", revelation.closing)
        self.show()

    def _add(self, who: str, said: str, reasons: str = "") -> QLayout:
        answers = citing_label(said, "body", self._turn_count, self.turn_requested.emit)
        answers.setAlignment(Qt.AlignmentFlag.AlignRight)
        answers.setMinimumWidth(min(answers.fontMetrics().horizontalAdvance(said) + 2, 14 * GRID))
        line = row(NameLabel(who), answers)
        line.setStretch(1, 1)
        self._lines.addLayout(line)
        if reasons:
            self._lines.addWidget(citing_label(reasons, "small", self._turn_count, self.turn_requested.emit))
        return line


def overlays(opinions: tuple[RevealedAnswers, ...]) -> list[Overlay]:
    return [
        Overlay(
            box,
            f"{opinion.rater.name}: {box.label}".removesuffix(": "),
            rater_colour(n),
        )
        for n, opinion in enumerate(opinions)
        for question, given in opinion.answers
        for box in question.boxes(given.value)
    ]


def _spent(spending: Spending) -> str:
    tokens = total([spending.input_tokens, spending.output_tokens])
    amounts = (
        ("{:,.0f} tokens", tokens),
        ("${:,.3f}", spending.cost_usd),
        ("{:,.0f} s", spending.duration_s),
    )
    return " · ".join(form.format(amount) for form, amount in amounts if amount is not None)


def _in_short(question: Question, given: Judgment) -> str:
    if given.value is None:
        return f"no answer ({given.reason})"
    return question.captioned(given.value)
