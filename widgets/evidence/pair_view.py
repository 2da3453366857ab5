"""The evidence of a pair: two pages side by side, as pictures or running."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from ...judge.denials import Denial
from ...judge.evidence import Evidence
from ...storage.queries import evidence as stored
from ..actions import KeyAction
from ..bridge import Latest
from ..controls import STRETCH, ElidedLabel, column, frame, label, row, tooltip
from ..desk import Desk
from ..key_button import KeyButton, segments
from ..theme.tokens import GRID
from . import frames
from .denial_banner import DenialBanner
from .picture_view import PictureView
from .plain_page import PlainPage


class PairView(QWidget):
    """Two attempts, shown the same way and at the same size so that neither has an advantage."""

    released = Signal()
    """A live page gave up the keyboard."""
    fetch_requested = Signal(str, list)
    could_not_load = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._reading = Latest(desk.bridge, self)
        self._wants_live = False
        self.sides = (_Side(desk, "Left"), _Side(desk, "Right"))
        self._actions = [
            KeyAction("view.page", "Show both as pictures", partial(self._choose, live=False), "E"),
            KeyAction(
                "view.live",
                "Use both pages live (F6 leaves one)",
                partial(self._choose, live=True),
                "L",
                self._can_run,
            ),
            KeyAction("live.reset", "Reset both pages", self._reset, "R", self._is_live),
            KeyAction("scroll.down", "Scroll both down", partial(self._scroll, 1), "PgDown", repeats=True),
            KeyAction("scroll.up", "Scroll both up", partial(self._scroll, -1), "PgUp", repeats=True),
            KeyAction(
                "page.unloadable",
                "We could not load it",
                self.could_not_load.emit,
                "Shift+U",
                self._is_denied,
            ),
        ]
        self._buttons = [
            KeyButton.of(desk.keymap, action, text, look="quiet" if text == "Reset" else "segment")
            for text, action in zip(("Pictures", "Live", "Reset"), self._actions, strict=False)
        ]
        self.controls = QWidget()
        """The controls that go in the top bar."""
        self.controls.setLayout(row(self._buttons[2], segments(*self._buttons[:2])))
        layout = row(gap=1)
        for side in self.sides:
            side.released.connect(self.released)
            side.banner.fetch_requested.connect(self.fetch_requested)
            layout.addWidget(side, 1)
        self.setLayout(layout)

    @property
    def page_has_keyboard(self) -> bool:
        return any(side.live and side.live.page.has_keyboard() for side in self.sides)

    def action_list(self) -> list[KeyAction]:
        return self._actions

    def show_evidence(self, left: Evidence) -> None:
        def read_rival() -> Evidence:
            with self._desk.store.read() as db:
                return stored.of_attempt(db, left.item, left.task, left.item.rival_id)

        self.rest()
        self._reading.read(read_rival, partial(self._show_both, left))

    def rest(self) -> None:
        self._reading.drop()
        for side in self.sides:
            side.clear()

    def shutdown(self) -> None:
        for side in self.sides:
            if side.live:
                side.live.shutdown()

    def _show_both(self, left: Evidence, right: Evidence) -> None:
        self.sides[0].evidence, self.sides[1].evidence = left, replace(right, viewport=left.viewport)
        self._choose(live=self._wants_live)

    def _can_run(self) -> bool:
        return all(side.evidence and side.evidence.site_id for side in self.sides)

    def _is_live(self) -> bool:
        return self._wants_live and self._can_run()

    def _is_denied(self) -> bool:
        return any(not side.banner.isHidden() for side in self.sides)

    def _choose(self, *, live: bool) -> None:
        self._wants_live = live
        if self.page_has_keyboard:
            self.released.emit()
        for side in self.sides:
            side.run() if self._is_live() else side.show_picture(of_page=self._can_run())
        pictures, running, reset = self._buttons
        pictures.setChecked(not self._is_live())
        running.setChecked(self._is_live())
        running.setVisible(self._can_run())
        reset.setVisible(self._is_live())

    def _reset(self) -> None:
        for side in self.sides:
            if side.live:
                side.live.reset()

    def _scroll(self, pages: int) -> None:
        for side in self.sides:
            side.picture.scroll_pages(pages)


class _Side(QWidget):
    released = Signal()

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__()
        self._desk = desk
        self._loading = Latest(desk.bridge, self, slow=True)
        self.evidence: Evidence | None = None
        self.live: PlainPage | None = None
        self.picture = PictureView(fits_width=True)
        self.picture.setAccessibleName(f"{name} page")
        self._stage = QStackedWidget()
        self._caveat = ElidedLabel(role="small")
        self._still = QWidget()
        self._still.setLayout(column(self.picture, row(self._caveat, margin=(GRID, 2)), gap=0))
        self._stage.addWidget(self._still)
        heading = frame("top-bar", row(STRETCH, label(name, "strong"), STRETCH, margin=6))
        self.banner = DenialBanner()
        layout = column(heading, self._stage, self.banner, gap=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def clear(self) -> None:
        self.evidence = None
        self._loading.drop()
        self.banner.hide()
        self._show_caveat("")
        self.picture.show_message("")
        self._stage.setCurrentWidget(self._still)
        if self.live:
            self.live.clear()

    def show_picture(self, *, of_page: bool) -> None:
        """A capture of the whole page; or, unless `of_page`, the last screenshot if there is one."""
        self._stage.setCurrentWidget(self._still)
        if (shown := self.evidence) and self.picture.image.isNull():
            shots = (n for n, each in enumerate(shown.turns) if each.screenshot_id and not of_page)
            turn = max(shots, default=None)
            self.picture.show_message("Capturing the page…" if turn is None else "")
            load = partial(frames.load_frame, self._desk, shown, turn, current=True)
            self._loading.read(load, self._show_frame)

    def run(self) -> None:
        if self.live is None:
            self.live = PlainPage(self._desk)
            self.live.left.connect(self.released)
            self.live.denied.connect(self._show_denials)
            self._stage.addWidget(self.live)
        if self.evidence and self.evidence.site_id:
            self.live.show_site(self.evidence.site_id, self.evidence.viewport)
        self._stage.setCurrentWidget(self.live)

    def _show_frame(self, shown: frames.Frame) -> None:
        self.picture.show_picture(shown.image)
        self.picture.message = shown.message
        self._show_caveat(shown.caveat)
        self._show_denials(shown.denials)

    def _show_caveat(self, text: str) -> None:
        self._caveat.setText(text)
        self._caveat.setToolTip(tooltip(text))

    def _show_denials(self, denials: Sequence[Denial]) -> None:
        self.banner.show_denials(self.evidence.site_id if self.evidence else None, denials)
