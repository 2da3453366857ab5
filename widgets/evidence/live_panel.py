"""The running page, with a border that shows when it has the keyboard and a line on what it was refused."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ...app.capturing.stored import playable_site
from ...judge.pages import Viewport
from ...render.live import LivePage
from ..bridge import Latest
from ..controls import ElidedLabel, column, tooltip
from ..desk import Desk
from ..theme.tokens import GRID, colours

_REMARKS_KEPT = 50


class LivePanel(QWidget):
    keyboard_changed = Signal(bool)
    left = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._loading = Latest(desk.bridge, self)
        self._site_id: str | None = None
        self._remarks: list[str] = []
        self._remark = ElidedLabel()
        self.page = LivePage()
        self.page.leave_requested.connect(self.left)
        self.page.keyboard_changed.connect(self.keyboard_changed)
        self.page.keyboard_changed.connect(self.update)
        self.page.notice.connect(self._note)
        self.page.blocked.connect(lambda url: self._note(f"Blocked a request to {url}"))
        self.page.console_error.connect(lambda text: self._note(f"Console error: {text}"))
        layout = column(self.page, self._remark, gap=GRID // 2, margin=GRID)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_site(self, site_id: str, viewport: Viewport) -> None:
        """A page that is running already is left as it is."""
        if site_id == self._site_id:
            return
        self.clear()
        self._site_id = site_id
        read = partial(playable_site, self._desk.store, site_id)
        self._loading.read(read, lambda site: self.page.show_site(site, viewport), self._note)

    def reset(self) -> None:
        self._forget_remarks()
        self.page.reset()

    def clear(self) -> None:
        self._loading.drop()
        self._site_id = None
        self._forget_remarks()
        self.page.clear()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours().surround))
            if self.page.has_keyboard():
                painter.setPen(QPen(QColor(colours().accent), 4))
                painter.drawRect(self.rect())

    def _note(self, text: str) -> None:
        if text not in self._remarks and len(self._remarks) < _REMARKS_KEPT:
            self._remarks.append(text)
            more = len(self._remarks) - 1
            self._remark.setText(f"{text} (and {more} more)" if more else text)
            self._remark.setToolTip(tooltip("\n".join(self._remarks)))

    def _forget_remarks(self) -> None:
        self._remarks = []
        self._remark.clear()
        self._remark.setToolTip("")
