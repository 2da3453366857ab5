"""Choosing two things to compare, and saying what the comparison found and what it rests on."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from ....app.replay.comparison import compare
from ....app.replay.rehearsal import Rehearsals
from ....app.replay.sides import GOLDEN_PAGE, RERUN, THIS, ComparisonSide, sides_of
from ....judge.evidence import Evidence
from ....judge.pages import Viewport
from ....judge.wording import counted
from ...actions import KeyAction
from ...bridge import Latest
from ...choosers import NameBox
from ...controls import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    frame,
    icon_button,
    label,
    row,
    set_role,
    tooltip,
)
from ...desk import Desk
from ...key_button import KeyButton, segments
from ...theme.tokens import GRID
from .pictures import ComparedPictures, prepared
from .stage import VIEWS, CompareStage, View
from .views import MarkedView

_SCRUBBING_MS = 120
_SLIDER_STEP = 0.05


class ComparePanel(QWidget):
    moved = Signal()

    def __init__(self, desk: Desk, rehearsals: Rehearsals) -> None:
        super().__init__()
        self._desk, self._rehearsals = desk, rehearsals
        self._listing, self._comparing = Latest(desk.bridge, self), Latest(desk.bridge, self, slow=True)
        self._delay = QTimer(self, singleShot=True, interval=_SCRUBBING_MS)
        self._delay.timeout.connect(self._compare)
        self._sides: list[ComparisonSide] = []
        self._wanted: tuple[str | None, str | None] = (None, None)
        self._preferred: View = "beside"
        self._is_view_chosen = False
        self._is_of_finished_page = False
        self._recorded_in = Viewport()
        self._width: Viewport | None = None
        self.stage = CompareStage()
        self.stage.moved.connect(self.moved)
        self.choosers = self._chooser("First picture"), self._chooser("Second picture")
        self._actions = {action.id: action for action in self._make_actions()}
        self._views = {
            view: KeyButton(name, "", partial(self._choose_view, view), look="segment")
            for view, name in VIEWS.items()
        }
        self._finding, self._basis = label(role="strong"), ElidedLabel(role="small")
        self._recapture = button("Capture both again", partial(self._compare, afresh=True), role="quiet")
        self._back = icon_button("caret-up", "Previous difference", partial(self._step, -1))
        hint = desk.keymap.hint(self._actions["compare.next"])
        self._next = KeyButton("Next difference", hint, partial(self._step, 1), look="quiet")
        self._next.setMinimumWidth(self._next.sizeHint().width())
        top = row(
            self.choosers[0],
            label("and", "muted"),
            self.choosers[1],
            STRETCH,
            segments(*self._views.values()),
            margin=(GRID + GRID // 2, GRID // 2),
            gap=6,
        )
        for chooser in self.choosers:
            top.setStretchFactor(chooser, 100)
        foot = row(
            self._finding,
            self._basis,
            STRETCH,
            self._recapture,
            self._back,
            self._next,
            margin=(2 * GRID, GRID // 2),
        )
        foot.addStrut(self._next.sizeHint().height() + 2)
        layout = column(frame("top-bar", top), self.stage, frame("bottom-bar", foot), gap=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def action_list(self) -> list[KeyAction]:
        return list(self._actions.values())

    def picture_view(self) -> MarkedView:
        return self.stage.picture_view()

    def prefer(self, against: str | None, view: View, *, finished: bool) -> None:
        """What the next `show_item` sets against this turn, or with `finished`, against the finished page."""
        self._wanted = (THIS, RERUN) if against == RERUN else (against, THIS)
        self._is_of_finished_page = finished
        self._preferred, self._is_view_chosen = view, False
        self._set_view(view)

    def follow_turns(self) -> None:
        self._is_of_finished_page = False

    def show_item(self, evidence: Evidence, turn: int | None, width: Viewport | None) -> None:
        def read() -> list[ComparisonSide]:
            with self._desk.store.read() as db:
                return sides_of(db, evidence, None if self._is_of_finished_page else turn)

        self._recorded_in, self._width = evidence.viewport, width
        self.clear("Comparing…")
        self._listing.read(read, self._offer, self.clear)

    def clear(self, message: str = "") -> None:
        self._listing.drop()
        self._comparing.drop()
        self._delay.stop()
        self.stage.show_message(message)
        self._describe()

    def _make_actions(self) -> list[KeyAction]:
        stage = self.stage

        def differs() -> object:
            return stage.compared and stage.compared.regions

        def slide(action_id: str, title: str, key: str, by: float) -> KeyAction:
            def run() -> None:
                stage.slider.set_split(stage.slider.split + by)

            return KeyAction(action_id, title, run, key, lambda: stage.view == "slider", repeats=True)

        return [
            KeyAction("view.compare", "Side by side, slider, blink or heat map", self._next_view, "D"),
            KeyAction(
                "compare.next", "Next difference", partial(self._step, 1), "Down", differs, repeats=True
            ),
            KeyAction(
                "compare.back", "Previous difference", partial(self._step, -1), "Up", differs, repeats=True
            ),
            KeyAction("compare.first", "Change the first picture", partial(self._choose_next, 0), ","),
            KeyAction("compare.second", "Change the second picture", partial(self._choose_next, 1), "."),
            slide("compare.left", "Move the slider left", "Shift+Left", -_SLIDER_STEP),
            slide("compare.right", "Move the slider right", "Shift+Right", _SLIDER_STEP),
        ]

    def _chooser(self, name: str) -> QComboBox:
        chooser = NameBox(placeholderText="Choose…")
        chooser.setAccessibleName(name)
        chooser.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # it would take the letters that grade
        chooser.setMinimumWidth(12 * GRID)
        chooser.setMaximumWidth(25 * GRID)
        chooser.setStyleSheet("QComboBox { padding: 4px 8px }")
        chooser.activated.connect(self._on_chosen)
        return chooser

    def _offer(self, sides: list[ComparisonSide]) -> None:
        self._sides = sides
        keys, (first, second) = [side.key for side in sides], self._wanted
        second = second if second in keys else THIS if THIS in keys else None
        lacks_golden = first == GOLDEN_PAGE and first not in keys
        if not lacks_golden and (first not in keys or first == second):
            first = min((key for key in keys if key != second), key=lambda key: key == RERUN, default=None)
        for chooser, key in zip(self.choosers, (first, second), strict=True):
            chooser.clear()
            chooser.addItems([side.title for side in sides])
            chooser.setCurrentIndex(keys.index(key) if key in keys else -1)
        if lacks_golden:
            self.clear("This task has no golden page.")
        elif first is None or second is None:
            self.clear("There is nothing to compare here: no earlier turn, golden page or other system.")
        else:
            self._delay.start()

    def _choose_next(self, which: int) -> None:
        chooser, other = self.choosers[which], self.choosers[1 - which]
        order = [(chooser.currentIndex() + 1 + n) % chooser.count() for n in range(chooser.count())]
        chooser.setCurrentIndex(next((index for index in order if index != other.currentIndex()), -1))
        self._on_chosen()

    def _on_chosen(self) -> None:
        if pair := self._pair():
            self._wanted = (pair[0].key, pair[1].key)
            self.clear("Comparing…")
            self._delay.start()

    def _pair(self) -> tuple[ComparisonSide, ComparisonSide] | None:
        first, second = (chooser.currentIndex() for chooser in self.choosers)
        return None if min(first, second) < 0 else (self._sides[first], self._sides[second])

    def _compare(self, *, afresh: bool = False) -> None:
        if (pair := self._pair()) is None:
            return
        work = partial(
            compare, self._rehearsals, *pair, recorded_in=self._recorded_in, width=self._width, afresh=afresh
        )
        self.clear("Comparing…")
        self._comparing.read(lambda: prepared(work()), partial(self._show, pair), self.clear)

    def _show(self, pair: tuple[ComparisonSide, ComparisonSide], compared: ComparedPictures) -> None:
        if not self._is_view_chosen:
            self.stage.view = "beside" if compared.are_unlike else self._preferred
        self.stage.show_compared(compared, (pair[0].title, pair[1].title))
        self._describe()

    def _set_view(self, view: View) -> None:
        self.stage.set_view(view)
        self._describe()

    def _choose_view(self, view: View) -> None:
        self._is_view_chosen = True
        self._set_view(view)

    def _next_view(self) -> None:
        views = list(VIEWS)
        self._choose_view(views[(views.index(self.stage.view) + 1) % len(views)])

    def _step(self, step: int) -> None:
        self.stage.step(step)
        self._describe()

    def _describe(self) -> None:
        compared = self.stage.compared
        is_refused = compared is not None and compared.heat is None
        for view, made in self._views.items():
            made.setChecked(view == ("beside" if is_refused else self.stage.view))
            made.setEnabled(view == "beside" or not is_refused)
        self._finding.setText(_finding(compared, self.stage.current) if compared else "")
        set_role(self._finding, "error" if is_refused else "strong")
        self._basis.setText(compared.basis if compared else "")
        self._basis.setToolTip(tooltip(self._basis.text()))
        self._recapture.setVisible(bool(compared and compared.can_recapture))
        for stepper in (self._back, self._next):
            stepper.setVisible(bool(compared and compared.regions))


def _finding(compared: ComparedPictures, current: int | None) -> str:
    if compared.heat is None:
        return "Not compared"
    if not (count := len(compared.regions)):
        return "No difference"
    if current is not None:
        return f"Difference {current + 1} of {count}"
    if compared.are_unlike:
        return f"They differ nearly all over: {compared.share:.0%} of the pixels"
    share = f"{compared.share:.1%}" if compared.share >= 0.001 else "under 0.1%"
    return f"{counted(count, 'difference')}, {share} of the pixels"
