"""Beside the gallery: a page's checks and tags, and the decision on it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QFrame, QLayout, QLineEdit

from ...judge.repair.curation import CHECKS, GoldenPage
from ..controls import STRETCH, Glyph, NameLabel, clear, column, frame, label, row, scrolling
from ..theme.icons import icon
from ..theme.tokens import GRID
from .fields import named, tag_fields

_PASSED = {
    "differs": "Looks as the original did",
    "blank": "Not blank",
    "broken_images": "No broken images",
    "blocked": "No blocked requests",
    "unstable": "Renders the same twice",
    "overflow": "Fits its window",
    "duplicate": "Like no earlier page",
}


class PagePanel(QFrame):
    tagged = Signal(list, dict)
    """The ids of the pages that were shown while a tag was typed, and the tag."""

    def __init__(self, *buttons: QLayout) -> None:
        super().__init__()
        self.setProperty("role", "side")
        self.setFixedWidth(42 * GRID)
        self._ids: list[str] = []
        self._title, self._status = NameLabel("", "title"), label("", "muted", wrap=True)
        self._checks = column(gap=6)
        self.tags = tag_fields()
        form = QFormLayout(labelAlignment=Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for name, field in self.tags.items():
            form.addRow(label(name.capitalize(), "muted"), field)
            field.editingFinished.connect(self._send_tags)
        self.reason = named(QLineEdit(placeholderText="Why is it rejected? Then press Enter"), "Reason")
        self.reason.hide()
        facts = column(
            column(self._title, self._status, gap=2),
            GRID,
            self._checks,
            GRID,
            label("Tags", "section"),
            form,
            STRETCH,
            margin=2 * GRID,
        )
        bottom = frame("bottom-bar", column(self.reason, *buttons, margin=2 * GRID))
        self.setLayout(column(scrolling(facts), bottom, gap=0))

    def show_pages(self, pages: Sequence[GoldenPage]) -> None:
        if (ids := [page.id for page in pages]) != self._ids:
            self._send_tags()
            self.reason.hide()
        self._ids = ids
        self.setEnabled(bool(pages))
        one = pages[0] if len(pages) == 1 else None
        self._title.setText(one.title if one else f"{len(pages) or 'No'} pages selected")
        self._status.setText(_status(one) if one else "")
        for name, field in self.tags.items():
            values = {page.tags.get(name, "") for page in pages}
            field.setPlaceholderText("Several" if len(values) > 1 else "")
            if not field.isModified():
                field.setText(values.pop() if len(values) == 1 else "")
        clear(self._checks)
        if one:
            self._checks.addWidget(label("Checks", "section"))
            for name in sorted(CHECKS, key=lambda name: name not in one.faults):
                self._checks.addLayout(_check(name, one.faults.get(name)))

    def _send_tags(self) -> None:
        typed = {name: field.text() for name, field in self.tags.items() if field.isModified()}
        for field in self.tags.values():
            field.setModified(False)
        if typed:
            self.tagged.emit(self._ids, typed)


def _status(page: GoldenPage) -> str:
    status = f"{page.status.capitalize()} · version {page.version} · {page.id[:8]}"
    return f"{status}\n{page.reason}" if page.reason else status


def _check(name: str, fault: str | None) -> QLayout:
    mark = Glyph(icon("warning-fill", "partial") if fault else icon("check", "yes"))
    words = (
        [label(CHECKS[name], "strong"), label(fault, "small", wrap=True)] if fault else [label(_PASSED[name])]
    )
    line = row(mark, column(*words, gap=0))
    line.setAlignment(mark, Qt.AlignmentFlag.AlignTop)
    line.setStretch(1, 1)
    return line
