"""An untrusted page that a person can use.

The engine is imported with the first page, since a project may be opened and graded without one.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Any

import shiboken6
from PySide6.QtCore import QPointF, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QHideEvent, QImage, QResizeEvent
from PySide6.QtWidgets import QGraphicsView, QLabel, QWidget

from ..judge.imaging.elements import Elements
from ..judge.imaging.shots import Target
from ..judge.pages import Action, Site, Viewport, Way
from .content import AttachedSite
from .downloads import DownloadReceiver
from .flow import Flow, pause
from .isolation import warn_unless_sandboxed
from .keyboard import KeyboardGuard
from .overlay import TargetOverlay
from .questions import PageQuestion
from .recording import Trace, extended, with_files, with_reply

if TYPE_CHECKING:
    from .scaled import ScaledTab
    from .tab import Tab

MIN_ZOOM, MAX_ZOOM = 0.25, 5.0
_PINGS_BEFORE_HANG = 10
_REACTION_MS = 100
_TEARDOWN_DELAY_MS = 100


class LivePage(QWidget):
    """Shows a page at its top centre. Show its signals' texts as plain text."""

    loaded = Signal()
    """Once for each `show_site`, `reset` or `replay`."""
    failed = Signal(str)
    """The page hung or crashed and was ended. `reset` starts it again."""
    notice = Signal(str)
    blocked = Signal(str)
    denied = Signal(object)
    """A `Denial`: something that the page needs and we withheld."""
    console_error = Signal(str)
    leave_requested = Signal()
    """F6 was pressed in the page. Move the focus elsewhere."""
    keyboard_changed = Signal(bool)
    replay_step = Signal(int, object)
    """The index of the action about to be repeated, and its `Target` or None."""
    replay_finished = Signal(int, str)
    """How many actions were repeated, and why no more, or "" if that was all. `failed` replaces it."""
    recorded = Signal(object)
    """The whole trace so far, a tuple of `Action`, whenever it changes."""
    asked = Signal(object)
    """A `PageQuestion` for the person, which the receiver must see closed. Only while `is_attended`."""
    asked_unseen = Signal()
    """A question was answered without the person."""
    downloaded = Signal(object)
    """A `PageDownload`."""
    moved = Signal()
    """The page has another address, so `can_revisit` may have changed."""

    def __init__(self, parent: QWidget | None = None, *, hang_after_ms: int = 8000) -> None:
        super().__init__(parent)
        self.source: Site | AttachedSite | None = None
        self.viewport = Viewport()
        self.is_loaded = False
        self.is_attended = False
        self._view: ScaledTab | None = None
        self._question: PageQuestion | None = None
        self._cover: QWidget | None = None
        self._is_silenced = False
        self._zoom: float | None = None
        self._replay: Flow[tuple[int, str]] | None = None
        self._trace: tuple[Action, ...] | None = None
        self._unanswered_pings = 0
        self._is_muted = False

        self._message = QLabel(self, alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True)
        self._overlay = TargetOverlay(self)
        self._keyboard = KeyboardGuard(self)
        self._keyboard.leave_requested.connect(self.leave_requested)
        self._keyboard.revisit_requested.connect(self.revisit)
        self._keyboard.changed.connect(self.keyboard_changed)
        # Counting pings, not seconds, keeps a sleeping laptop from looking like a hang.
        self._watchdog = QTimer(self, interval=hang_after_ms // _PINGS_BEFORE_HANG)
        self._watchdog.timeout.connect(self._ping)
        QGuiApplication.clipboard().dataChanged.connect(self._on_copied_outside)

    @property
    def _tab(self) -> Tab | None:
        return self._view.tab if self._view else None

    def show_site(self, site: Site | AttachedSite, viewport: Viewport) -> None:
        """Start the site on a new origin with empty storage."""
        from .scaled import ScaledTab
        from .tab import PageError

        self.clear()
        self.source, self.viewport = site, viewport
        view = self._view = ScaledTab(viewport, self)
        tab, downloads = view.tab, DownloadReceiver(view)
        downloads.received.connect(self.downloaded)
        downloads.refused.connect(tab.sandbox.notice)
        tab.sandbox.ask, tab.sandbox.take_download = partial(self._ask, view), downloads.take
        tab.sandbox.setAudioMuted(self._is_muted)
        tab.ready.connect(self._on_ready)
        tab.crashed.connect(self._on_crash)
        tab.urlChanged.connect(self.moved)
        tab.told.connect(self._on_told)
        tab.notice.connect(self.notice)
        tab.blocked.connect(self.blocked)
        tab.denied.connect(self.denied)
        tab.console_error.connect(self.console_error)
        tab.sandbox.replied.connect(partial(self._record, with_reply))
        tab.sandbox.gave_files.connect(partial(self._record, with_files))
        self._keyboard.watch(view)
        self._arrange()
        view.show()
        try:
            tab.open(site, f"p{secrets.token_hex(8)}")
        except PageError as error:
            return self._fail(str(error))
        self._unanswered_pings = 0
        self._watchdog.start()

    def reset(self) -> None:
        if self.source is not None:
            self.show_site(self.source, self.viewport)

    def clear(self) -> None:
        self._end_page()
        self.source = None
        self._message.clear()

    def shutdown(self) -> None:
        """End the renderer now, not on the event loop's next turn. Call it before the application quits."""
        self.clear()
        for view in self.findChildren(QGraphicsView, options=Qt.FindChildOption.FindDirectChildrenOnly):
            shiboken6.delete(view)

    def can_revisit(self, way: Way) -> bool:
        return self._tab is not None and self._replay is None and self._tab.can_revisit(way)

    def revisit(self, way: Way) -> None:
        """As a browser's button would, so the page keeps what it stored."""
        if self._tab and self.can_revisit(way):
            self._close_question()
            self._is_silenced = False
            self._record(extended, Action(way))
            self._tab.revisit(way)

    def cover(self, widget: QWidget) -> None:
        """Lay `widget` over the page, with its keyboard, until the open question is closed."""
        self._cover = widget
        widget.setParent(self)
        self._arrange()
        widget.show()
        self._keyboard.cover(widget)

    def silence(self) -> None:
        """Cancel the open question, and every other until the page is reloaded or reset."""
        self._is_silenced = True
        self._close_question()

    def picture(self) -> QImage:
        """What the page shows, a pixel for each CSS pixel whatever the zoom and the screen."""
        image = self._view.grab_page() if self._view else QImage()
        image.setDevicePixelRatio(1)
        size = QSize(self.viewport.width_px, self.viewport.height_px)
        return image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)

    def find_elements(self) -> Future[Elements]:
        """Those of `picture`. There are none if the page goes first."""
        found: Future[Elements] = Future()

        async def find(tab: Tab) -> None:
            found.set_result(Elements.from_json(await tab.call("elements", False)))

        def give_up(*_: object) -> None:
            if not found.done():
                found.set_result(Elements())

        Flow(self._tab, find(self._tab), give_up).destroyed.connect(give_up) if self._tab else give_up()
        return found

    def scroll_position(self) -> QPointF:
        return self._tab.sandbox.scrollPosition() if self._tab else QPointF()

    def set_zoom(self, factor: float | None) -> None:
        """Draw the same CSS viewport smaller or larger. None, the default, shrinks it to fit."""
        self._zoom = factor
        self._arrange()
        self.updateGeometry()

    def set_muted(self, muted: bool) -> None:
        self._is_muted = muted
        if self._tab:
            self._tab.sandbox.setAudioMuted(muted)

    def focus_page(self) -> None:
        self._keyboard.give()

    def has_keyboard(self) -> bool:
        return self._keyboard.is_held

    def page_rect(self) -> QRect:
        """Where in this widget the page is drawn."""
        width, height = self.viewport.width_px, self.viewport.height_px
        fitting = min(1, self.width() / width, self.height() / height)
        drawn = round(width * max(MIN_ZOOM, min(self._zoom or fitting, MAX_ZOOM)))
        return QRect(max(0, (self.width() - drawn) // 2), 0, drawn, round(height * drawn / width))

    def show_target(self, target: Target | None) -> None:
        self._overlay.show_target(target)

    def replay(self, actions: Sequence[Action], *, show_ms: int = 250) -> None:
        """Reset, then repeat `actions` with real input, drawing each target for `show_ms` first."""
        self.reset()
        if self._tab:
            if actions and actions[0].kind == "wait":  # it has the replies to what the page asks as it opens
                self._tab.sandbox.plan(actions[0].replies)
            self._replay = Flow(self, self._repeat(self._tab, actions, show_ms), self._on_replayed)

    def stop_replay(self) -> None:
        """Leave the page as it is. `replay_finished` does not follow."""
        if replay := self._replay:
            self._replay = None
            replay.stop()
        self.show_target(None)

    def start_recording(self) -> None:
        """Note what is done from here on. A reset empties the trace, since it undoes those actions."""
        self._trace = ()
        if self._tab and self.is_loaded:
            self._tab.tell("record", True)

    def stop_recording(self) -> tuple[Action, ...]:
        trace, self._trace = self._trace, None
        return trace or ()

    def sizeHint(self) -> QSize:
        return QSize(self.viewport.width_px, self.viewport.height_px) * (self._zoom or 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._close_question()

    def _arrange(self) -> None:
        rect = self.page_rect()
        self._message.setGeometry(self.rect())
        self._overlay.zoom = rect.width() / self.viewport.width_px
        for layer in filter(None, (self._view, self._overlay)):
            layer.setGeometry(rect)
        if self._cover:
            self._cover.setGeometry(self.rect())

    def _ask(self, view: ScaledTab, question: PageQuestion) -> bool:
        if view is not self._view or self._is_silenced:
            return True  # and so it is cancelled
        if self._replay or not (self.is_attended and self.isVisible()):
            self.asked_unseen.emit()
            return False
        self._question = question
        question.closed.connect(self._uncover)
        self.asked.emit(question)
        view.is_waiting = True
        question.wait()
        view.is_waiting = False
        if not view.parent():  # see _end_page
            view.deleteLater()
        return True

    def _close_question(self) -> None:
        if self._question:
            self._question.close()

    def _uncover(self) -> None:
        cover, self._cover, self._question = self._cover, None, None
        self._keyboard.cover(None)
        if cover:
            cover.hide()
            cover.deleteLater()

    def _on_copied_outside(self) -> None:
        if self._tab:
            self._tab.tell("copiedOutside")

    async def _repeat(self, tab: Tab, actions: Sequence[Action], show_ms: int) -> tuple[int, str]:
        from .actor import Actor
        from .tab import PageError

        async def rest(duration_ms: int) -> None:
            await pause(tab, duration_ms)
            await tab.until_loaded()

        actor = Actor(tab, rest)
        for index, action in enumerate(actions):
            await rest(_REACTION_MS)
            try:
                target = await actor.aim(action)
                self.show_target(target)
                self.replay_step.emit(index, target)
                await pause(tab, show_ms if target else 0)
                self.show_target(None)
                await actor.perform(action, target)
            except PageError as error:
                return index, str(error)
        await rest(0)
        return len(actions), ""

    def _on_replayed(self, outcome: Future[tuple[int, str]]) -> None:
        self.stop_replay()
        self.moved.emit()
        self.replay_finished.emit(*outcome.result())

    def _on_ready(self) -> None:
        if self._tab and self._trace is not None:
            self._tab.tell("record", True)
        if self._keyboard.is_held:  # each renderer brings a new input widget
            self._keyboard.give()
        if not self.is_loaded:
            self.is_loaded = True
            self.loaded.emit()
            warn_unless_sandboxed()

    def _on_told(self, topic: str, value: Any) -> None:
        if topic == "alive":
            self._unanswered_pings = 0
        elif topic == "action":
            self._record(extended, Action.from_json(value))

    def _record(self, add: Callable[[Trace, Any], Trace], event: Any) -> None:
        if self._trace is not None:
            self._trace = add(self._trace, event)
            self.recorded.emit(self._trace)

    def _ping(self) -> None:
        self._unanswered_pings = 0 if PageQuestion.open_count else self._unanswered_pings + 1
        if self._unanswered_pings > _PINGS_BEFORE_HANG:
            self._fail("The page stopped responding and was closed. Reset it to try again.")
        elif self._tab:
            self._tab.ping()

    def _on_crash(self) -> None:
        self._fail("The page crashed. Reset it to try again.")

    def _fail(self, reason: str) -> None:
        self._end_page()
        self._message.setText(reason)
        self.failed.emit(reason)

    def _end_page(self) -> None:
        self.stop_replay()
        self._watchdog.stop()
        self._keyboard.watch(None)
        self.is_loaded = self._is_silenced = False
        if self._trace:
            self._trace = ()
            self.recorded.emit(())
        if view := self._view:
            self._view = None
            self._close_question()
            view.tab.blockSignals(True)
            view.tab.sandbox.blockSignals(True)
            view.tab.sandbox.setAudioMuted(True)
            view.hide()
            if view.is_waiting:  # the engine is inside `_ask`, and must outlive us if need be
                view.setParent(None)
            else:  # after the next page has been painted
                QTimer.singleShot(_TEARDOWN_DELAY_MS, view, view.deleteLater)
        self.moved.emit()
