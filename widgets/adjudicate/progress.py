"""Where the adjudicator is among the disputes, and the test cases that have been left out."""

from functools import partial

from PySide6.QtWidgets import QMenu, QProgressBar, QPushButton, QWidget

from ...app.teams.disputes import DisputeList
from ..actions import Keymap
from ..controls import STRETCH, ElidedLabel, button, label, row, tooltip
from ..review.progress import fill_bar, step_buttons
from ..theme.tokens import GRID
from .state import AdjudicationState


class DisputeProgress(QWidget):
    def __init__(self, state: AdjudicationState, keymap: Keymap) -> None:
        super().__init__()
        self._place, self._left = label(role="strong"), ElidedLabel(role="small")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Disputes settled")
        self._bar.setMaximumWidth(10 * GRID)
        self._bar.setMinimumWidth(1)
        state.listed.connect(lambda: self.show_place(state.disputes, state.index))
        back, on = step_buttons("dispute", keymap, state.step)
        self.setLayout(
            row(row(back, self._place, on, gap=2), self._bar, self._left, faulty_button(state), STRETCH)
        )

    def show_place(self, disputes: DisputeList, index: int) -> None:
        total, ruled, stale = len(disputes), disputes.counts["ruled"], disputes.counts["stale"]
        if not disputes.is_whole:
            self._place.setText(f"Dispute {index + 1:,}")
            return self._left.setText("Counting…")
        self._place.setText(f"Dispute {index + 1:,} of {total:,}")
        fill_bar(self._bar, ruled, total)
        self._left.setText(
            f"{ruled:,} ruled, {total - ruled:,} left" + (f", {stale:,} stale" if stale else "")
        )


def faulty_button(state: AdjudicationState) -> QPushButton:
    """Shown while there are faulty test cases. Its menu lists them, and takes one back in."""
    made = button("", icon_name="warning", role="quiet")
    made.setMenu(menu := QMenu(made))
    made.setAccessibleName("Faulty test cases")
    made.setToolTip(tooltip("Test cases that are left out for every system"))
    made.hide()

    def list_cases() -> None:
        made.setText(f" {len(state.faulty):,} faulty")
        made.setVisible(bool(state.faulty))
        menu.clear()
        for case in state.faulty:
            text = f"Take back in {case.title} ({case.reason[:60]})".replace("&", "&&")
            menu.addAction(text, partial(state.take_back_in, case))

    state.listed.connect(list_cases)
    return made
