"""A trajectory on screen: its steps to choose from, the two states of one, and what the agent is told."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLayout, QTabBar, QWidget

from ...judge.repair.trajectory import DamageStep, Trajectory
from ..actions import KeyAction
from ..bridge import Latest
from ..controls import STRETCH, button, clear, column, frame, label, row, scrolling
from ..desk import Desk
from ..pictures import decode
from ..theme.tokens import GRID
from .pair import PicturePair


class StepsView(QWidget):
    turned = Signal()

    def __init__(self, desk: Desk, tools: QLayout | None = None) -> None:
        super().__init__()
        self.trajectory: Trajectory | None = None
        self._reads = Latest(desk.bridge, self)
        self.pair, self.bar = PicturePair("Correct", "Damaged"), QTabBar(expanding=False)
        self.bar.setAccessibleName("Steps")
        self.bar.currentChanged.connect(self._show_step)
        self._about, self._defects = label("", "small"), column(gap=12)
        side = frame("side", column(scrolling(column(self._defects, STRETCH, margin=2 * GRID)), gap=0))
        side.setFixedWidth(42 * GRID)
        if tools is not None and (layout := side.layout()) is not None:
            layout.addWidget(frame("bottom-bar", tools))
        steps = frame("bottom-bar", row(self.bar, STRETCH, self._about, margin=(2 * GRID, 0)))
        steps.setFixedHeight(5 * GRID)
        self.setLayout(row(column(self.pair, steps, gap=0), side, gap=0))

    @property
    def index(self) -> int:
        return self.bar.currentIndex()

    @property
    def step(self) -> DamageStep | None:
        return self.trajectory.steps[self.index] if self.trajectory and self.trajectory.steps else None

    def action_list(self) -> list[KeyAction]:
        view = self.pair.left
        return [
            KeyAction("steps.next", "Next step", lambda: self.bar.setCurrentIndex(self.index + 1), "Right"),
            KeyAction(
                "steps.previous", "Previous step", lambda: self.bar.setCurrentIndex(self.index - 1), "Left"
            ),
            KeyAction("steps.down", "Scroll down", lambda: view.scroll_pages(0.3), "Down", repeats=True),
            KeyAction("steps.up", "Scroll up", lambda: view.scroll_pages(-0.3), "Up", repeats=True),
            KeyAction("steps.zoom", "Fitted or actual size", view.toggle_zoom, "Z"),
            KeyAction("steps.boxes", "Show or hide the boxes", self.pair.toggle_marks, "H"),
        ]

    def show_trajectory(self, trajectory: Trajectory | None, message: str = "") -> None:
        """It stays on the same step, if there still is one."""
        self.trajectory, count = trajectory, len(trajectory.steps) if trajectory else 0
        self.bar.blockSignals(True)
        while self.bar.count() > count:
            self.bar.removeTab(self.bar.count() - 1)
        while self.bar.count() < count:
            self.bar.addTab(f"Step {self.bar.count() + 1}")
        self.bar.blockSignals(False)
        if not count:
            self.pair.show_message(message)
        self._show_step()

    def _show_step(self) -> None:
        self._reads.drop()
        clear(self._defects)
        self._about.clear()
        if self.trajectory and (step := self.step):
            turn = len(self.trajectory.steps) - self.index
            self._about.setText(f"The agent undoes this step in turn {turn}.")
            self._defects.addWidget(label("What the agent is told", "section"))
            for number in range(len(step.defects)):
                self._defects.addWidget(self._defect(step, number))
            states = self.trajectory.states[self.index : self.index + 2]
            self._reads.read(
                lambda: [decode(state.png) for state in states],
                lambda pictures: self.pair.show_pictures(pictures, step),
            )
        self.turned.emit()

    def _defect(self, step: DamageStep, index: int) -> QFrame:
        defect = step.defects[index]
        show = button("Show", lambda: self.pair.left.bring_into_view(defect.boxes[0]), role="link")
        kind = label(f"{index + 1} · {defect.dimension or 'Region'}", "strong")
        top = row(kind, label(defect.operator, "small"), STRETCH, show)
        return frame("well", column(top, label(defect.instruction, wrap=True), gap=0, margin=(12, GRID)))
