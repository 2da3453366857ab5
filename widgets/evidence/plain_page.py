"""A running page with no trace to repeat, over a line that says what it was refused."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ...judge.pages import Viewport
from ...render.live import LivePage
from ..controls import STRETCH, ElidedLabel, column, label, row, tooltip
from ..desk import Desk
from ..theme.tokens import GRID
from .live_stage import LiveSource, LiveStage


class PlainPage(QWidget):
    left = Signal()
    denied = Signal(list)
    """All that the page has been denied."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._source: LiveSource | None = None
        self._stage, self._remark = LiveStage(desk), ElidedLabel(role="small")
        self._stage.deck.leave_requested.connect(self.left)
        self._stage.issues_changed.connect(self._show_issues)
        self._stage.failed.connect(self._remark.setText)
        way_out = label("F6 leaves the page", "small")
        way_out.hide()
        self._stage.deck.keyboard_changed.connect(lambda: way_out.setVisible(self.page.has_keyboard()))
        foot = row(self._stage.controls, self._remark, STRETCH, way_out, margin=(GRID, 2))
        layout = column(self._stage, foot, gap=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    @property
    def page(self) -> LivePage:
        return self._stage.deck.current

    def show_site(self, site_id: str, viewport: Viewport) -> None:
        """A page that is running already is left as it is."""
        if (source := LiveSource(site_id, viewport)) != self._source:
            self._source = source
            self.reset()

    def reset(self) -> None:
        if self._source:
            self._stage.open(self._source, (), lambda: None)

    def clear(self) -> None:
        self._source = None
        self._stage.clear()

    def shutdown(self) -> None:
        self._stage.shutdown()

    def _show_issues(self) -> None:
        issues = self._stage.issues
        self.denied.emit(issues.denials)
        self._remark.setText(issues.summary())
        self._remark.setToolTip(tooltip("\n".join([*issues.blocked, *issues.errors, *issues.notices])))
