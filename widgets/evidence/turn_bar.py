"""Under the picture: this turn's action and reasoning, the filmstrip, and the player's buttons."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QWidget

from ...app.replay.script import target_remark
from ...judge.records import Turn
from ..actions import KeyAction
from ..controls import STRETCH, ElidedLabel, column, icon_button, label, row, scrolling
from ..desk import Desk
from ..theme.icons import icon
from ..theme.tokens import GRID
from .filmstrip import Filmstrip

PLAY_MS = 1200
_LINE_CHARACTERS = 90


@dataclass(frozen=True, slots=True)
class Steps:
    """What a `StepList` shows."""

    turns: Sequence[Turn] = ()
    current: int = 0
    wrong: frozenset[int] = frozenset()
    messages: Sequence[str] = ()
    """The raw message of each turn, once the item has been revealed."""

    @property
    def is_run(self) -> bool:
        """A lone picture, as imported for boxing, is kept as a turn although nobody acted."""
        return len(self.turns) > 1 or any(turn.action or turn.reasoning for turn in self.turns)


class TurnBar(QFrame):
    """Asks for a turn with `wanted`, and describes one only once `show_turn` says that it is on view."""

    wanted = Signal(int)
    moved = Signal(object)
    """The index of the turn that is on view or on its way; None unless the item is a run."""
    text_toggled = Signal()
    steps_changed = Signal(Steps)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setProperty("role", "bottom-bar")
        self.steps = Steps()
        self._lists: set[QWidget] = set()
        self._aim = 0
        self._lead = self._rest = ""
        self._player = QTimer(self, interval=PLAY_MS)
        self._player.timeout.connect(self._play_on)
        self.strip = Filmstrip(desk)
        self.strip.picked.connect(self.go_to)
        self._number, self._words = label(role="muted"), ElidedLabel(role="strong")
        self._remark = ElidedLabel(role="small")
        self._reasoning = label(role="muted", wrap=True)
        self._reasoning.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._reasoning_area = scrolling(column(self._reasoning))
        self._reasoning_area.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        keys = {action.id: desk.keymap.hint(action) for action in self.action_list()}
        self._play = icon_button("play-fill", f"Play ({keys['turn.play']})", self._toggle_play)
        self._text = icon_button("article", f"Text and tool output ({keys['turn.text']})")
        self._text.setCheckable(True)
        self._text.toggled.connect(self.text_toggled)
        player = row(
            self._text,
            icon_button(
                "caret-left-bold", f"Previous turn ({keys['turn.back']})", lambda: self.go_to(self._aim - 1)
            ),
            self._play,
            icon_button(
                "caret-right-bold", f"Next turn ({keys['turn.next']})", lambda: self.go_to(self._aim + 1)
            ),
            gap=0,
        )
        lines = (
            row(self._number, self._words, STRETCH, self._remark),
            self._reasoning_area,
            row(self.strip, player),
        )
        self.setLayout(column(*lines, gap=GRID // 2, margin=(2 * GRID, GRID)))

    @property
    def wants_text(self) -> bool:
        return self._text.isChecked()

    def action_list(self) -> list[KeyAction]:
        def has_turns() -> bool:
            return len(self.steps.turns) > 1

        return [
            KeyAction(
                "turn.next", "Next turn", lambda: self.go_to(self._aim + 1), "Right", has_turns, repeats=True
            ),
            KeyAction(
                "turn.back",
                "Previous turn",
                lambda: self.go_to(self._aim - 1),
                "Left",
                has_turns,
                repeats=True,
            ),
            KeyAction("turn.first", "First turn", lambda: self.go_to(0), "Home", has_turns),
            KeyAction("turn.last", "Last turn", lambda: self.go_to(len(self.steps.turns)), "End", has_turns),
            KeyAction("turn.play", "Play or pause the turns", self._toggle_play, "Space", has_turns),
            KeyAction(
                "turn.text",
                "Show or hide the turn's text and tool output",
                lambda: self._text.toggle(),
                "Shift+V",
                lambda: bool(self.steps.turns),
            ),
        ]

    def set_turns(self, turns: Sequence[Turn], *, start: int) -> None:
        self.pause()
        self._aim = start
        self._change(Steps(turns, start))
        self._offer_reasoning()
        self.strip.set_turns(turns)
        self.setVisible(bool(turns))
        self._announce(start)

    def show_turn(self, index: int) -> None:
        turn = self.steps.turns[index]
        self._number.setText(f"Turn {index + 1} of {len(self.steps.turns)}")
        self._lead, self._rest = _split(turn.words)
        self._show_words()
        self._remark.setText(target_remark(self.steps.turns, index))
        self._reasoning.setText("\n".join(filter(None, (self._rest, turn.reasoning))))
        self.strip.set_current(index)
        self._change(replace(self.steps, current=index))
        self._announce(index)

    def set_messages(self, messages: Sequence[str]) -> None:
        self._change(replace(self.steps, messages=messages))

    def set_wrong(self, indexes: Collection[int]) -> None:
        self._change(replace(self.steps, wrong=frozenset(indexes)))

    def set_listed(self, steps: QWidget, is_shown: bool) -> None:
        """The bar does not repeat reasoning that stands in full in a list of steps."""
        (self._lists.add if is_shown else self._lists.discard)(steps)
        self._offer_reasoning()
        self._show_words()

    def go_to(self, index: int) -> None:
        self.pause()
        self._ask_for(index)

    def pause(self) -> None:
        if self._player.isActive():
            self._player.stop()
            self._play.setIcon(icon("play-fill"))

    def _offer_reasoning(self) -> None:
        has_any = any(turn.reasoning or len(turn.words) > _LINE_CHARACTERS for turn in self.steps.turns)
        self._reasoning_area.setVisible(has_any and not self._lists)

    def _show_words(self) -> None:
        self._words.setText(f"{self._lead} …" if self._rest and self._lists else self._lead)

    def _ask_for(self, index: int) -> None:
        self._aim = max(0, min(index, len(self.steps.turns) - 1))
        self._announce(self._aim)
        self.wanted.emit(self._aim)

    def _announce(self, index: int) -> None:
        self.moved.emit(index if self.steps.is_run else None)

    def _change(self, steps: Steps) -> None:
        if steps != self.steps:
            self.steps = steps
            self.steps_changed.emit(steps)

    def _toggle_play(self) -> None:
        if self._player.isActive():
            return self.pause()
        self._player.start()
        self._play.setIcon(icon("pause-fill", "accent"))
        self._ask_for(0 if self._aim == len(self.steps.turns) - 1 else self._aim)

    def _play_on(self) -> None:
        self._ask_for(self._aim + 1)
        if self._aim == len(self.steps.turns) - 1:
            self.pause()


def _split(words: str) -> tuple[str, str]:
    """What fits the turn's line, and the rest of a long instruction, which runs on below it."""
    if len(words) <= _LINE_CHARACTERS:
        return words, ""
    space = words.rfind(" ", _LINE_CHARACTERS // 2, _LINE_CHARACTERS)
    lead = words[: space if space > 0 else _LINE_CHARACTERS]
    return lead, words[len(lead) :].lstrip()
