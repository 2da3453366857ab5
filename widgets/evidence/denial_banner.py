"""Over a page or its capture: that we could not run it, and what can be done."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from ...app.capturing.cdn import fetchable
from ...judge.denials import Denial, could_not_run
from ..controls import ElidedLabel, button, column, row, tooltip
from ..key_button import KeyButton
from ..theme.tokens import GRID


class DenialBanner(QFrame):
    """Hidden unless the page was denied something that it may need in order to work."""

    fetch_requested = Signal(str, list)
    """A site's id, and the addresses that it was refused."""

    def __init__(self, answer: KeyButton | None = None) -> None:
        """`answer` gives "We could not load it"."""
        super().__init__()
        self.setProperty("role", "banner-warning")
        self._site_id, self._addresses = "", list[str]()
        self._why = ElidedLabel(role="body")
        self._fetch = button("Fetch the files…", self._request_fetch)
        heading = ElidedLabel("We could not run this page, so what fails may not be its fault", "strong")
        buttons = (self._fetch, answer) if answer else (self._fetch,)
        layout = row(column(heading, self._why, gap=0), *buttons, margin=(GRID + GRID // 2, GRID // 2))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def show_denials(self, site_id: str | None, denials: Sequence[Denial]) -> None:
        """`site_id` is None for an attached site, which has no files in the project."""
        sentence = could_not_run(denials) or ""
        self._site_id, self._addresses = site_id or "", fetchable([each.what for each in denials])
        reasons = sentence.partition(": ")[2]
        self._why.setText(reasons[:1].upper() + reasons[1:])
        self.setToolTip(tooltip(sentence))
        self._fetch.setVisible(bool(site_id and fetchable([each.what for each in denials if each.is_vital])))
        self.setVisible(bool(sentence))

    def _request_fetch(self) -> None:
        self.fetch_requested.emit(self._site_id, self._addresses)
