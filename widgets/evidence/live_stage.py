"""The running page, with a border that shows when it has the keyboard, and the next page kept ready."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette, QPen
from PySide6.QtWidgets import QWidget

from ...app.capturing.stored import playable_site
from ...app.capturing.videos import unplayable_videos
from ...judge.pages import Action, Site, Viewport
from ...render.deck import PageDeck
from ...storage.store import Store
from ..bridge import Latest
from ..controls import column
from ..desk import Desk
from ..sites.issues import Issues
from ..theme.tokens import GRID, colours

if TYPE_CHECKING:
    from ...app.capturing.attached import AttachedSite

_PRELOAD_AFTER_MS = 80
"""Starting a renderer holds up this thread, so the page on view is painted first."""


@dataclass(frozen=True, slots=True)
class Source:
    """A site of the project's, unless the address of a running one is given."""

    site_id: str | None
    viewport: Viewport
    url: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class _Read:
    """Also the deck's key for the page, so that one read before its files changed is never shown."""

    site: "Site | AttachedSite"
    videos: tuple[str, ...] = ()


class LiveStage(QWidget):
    issues_changed = Signal()
    failed = Signal(str)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._store = desk.store
        self._loading, self._preloading = Latest(desk.bridge, self), Latest(desk.bridge, self)
        self._running: _Read | None = None
        self._next: Source | None = None
        self._preloaded: tuple[Source, _Read] | None = None
        self._delay = QTimer(self, singleShot=True, interval=_PRELOAD_AFTER_MS)
        self._delay.timeout.connect(self._read_next)
        self.issues = Issues()
        self.deck = PageDeck()
        self.deck.blocked.connect(lambda url: self._note(self.issues.blocked, url))
        self.deck.console_error.connect(lambda text: self._note(self.issues.errors, text))
        self.deck.notice.connect(self.remark)
        self.deck.keyboard_changed.connect(self.update)
        self.deck.failed.connect(self.failed)
        self.setLayout(column(self.deck, margin=GRID // 2))

    def open(self, source: Source, actions: tuple[Action, ...], then: Callable[[], None]) -> None:
        """Start it with empty storage, and repeat `actions` if there are any."""
        preloaded = self._preloaded
        self.clear()
        start = partial(self._start, source, actions, then)
        if preloaded and preloaded[0] == source:
            self._preloaded = None
            start(preloaded[1])
        else:
            self._loading.read(partial(_read, self._store, source), start, self.failed.emit)

    def preload(self, source: Source) -> None:
        self._next = source
        self._delay.start()

    def forget_preloaded(self) -> None:
        """Its files may have changed."""
        self._preloading.drop()
        self._preloaded = None

    def clear(self) -> None:
        self._loading.drop()
        self.deck.current.stop_recording()
        self.deck.clear()
        if self._running and not isinstance(self._running.site, Site):
            self._running.site.close()
        self._running, self.issues = None, Issues()
        self.issues_changed.emit()

    def remark(self, text: str) -> None:
        self._note(self.issues.notices, text)

    def shutdown(self) -> None:
        self._delay.stop()
        self.forget_preloaded()
        self.clear()
        self.deck.shutdown()

    def paintEvent(self, event: QPaintEvent) -> None:
        surround = QColor(colours().surround)
        if self.deck.palette().window().color() != surround:
            palette = QPalette()
            palette.setColor(QPalette.ColorRole.Window, surround)
            for widget in (self.deck, *self.deck.findChildren(type(self.deck.current))):
                widget.setPalette(palette)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), surround)
            if self.deck.current.has_keyboard():
                painter.setPen(QPen(QColor(colours().accent), 4))
                painter.drawRect(self.rect())

    def _start(
        self, source: Source, actions: tuple[Action, ...], then: Callable[[], None], read: _Read
    ) -> None:
        self._running = read
        for path in read.videos:
            self._note(self.issues.videos, path)
        if actions:
            page = self.deck.current
            page.source, page.viewport = read.site, source.viewport
            page.replay(actions)
        else:
            self.deck.show_site(read, read.site, source.viewport)
        then()

    def _note(self, texts: list[str], text: str) -> None:
        if text not in texts:
            texts.append(text)
            self.issues_changed.emit()

    def _read_next(self) -> None:
        if (source := self._next) and not (self._preloaded and self._preloaded[0] == source):
            # A site that cannot be read says so when its item is shown.
            self._preloading.read(
                partial(_read, self._store, source), partial(self._load_next, source), lambda why: None
            )

    def _load_next(self, source: Source, read: _Read) -> None:
        if isinstance(read.site, Site):
            self._preloaded = (source, read)
            self.deck.preload(read, read.site, source.viewport)


def _read(store: Store, source: Source) -> _Read:
    if source.url:
        from ...app.capturing.attached import AttachedSite

        return _Read(AttachedSite(source.url))
    site = playable_site(store, source.site_id or "")
    return _Read(site, tuple(unplayable_videos(site)))
