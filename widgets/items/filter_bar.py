"""Search, filters and saved views above the items table."""

from dataclasses import asdict
from functools import partial

from PySide6.QtCore import QSignalBlocker, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu, QWidget

from ...app.finding import indexing
from ...app.finding.listing import OPEN_EYED_STATES, STATES, Filter, FilterChoices
from ..asking import InputPrompt
from ..choosers import dot_systems
from ..controls import STRETCH, button, column, row, tooltip
from ..desk import Desk
from ..theme.icons import icon
from ..theme.tokens import GRID
from .model import NOT_GRADED
from .more_filters import FilterCombo, MoreFilters

_TYPING_PAUSE_MS = 150
_SEARCH_HINT = (
    "Finds items with all of these words in their task, test, actions, reasoning, tool output or your notes. "
    "With others' answers shown, it also reads their notes and judges' reasons. "
    'Put "a phrase" in quotes.'
)


class FilterBar(QWidget):
    changed = Signal()
    views_changed = Signal(object)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._choices = FilterChoices()
        self._text = ""
        """What is searched for. It follows the field once the index is ready."""
        self._is_indexing = False
        self.search = QLineEdit(
            placeholderText="Search tests, steps and notes  ( / )", clearButtonEnabled=True
        )
        self.search.setAccessibleName("Search")
        self.search.setToolTip(tooltip(_SEARCH_HINT))
        self.search.addAction(icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.setMinimumWidth(34 * GRID)
        self._state, self._category, self._system = map(FilterCombo, ("State", "Category", "System"))
        self.more = MoreFilters(desk)
        self.more.hide()
        self._unfold = button("Filters", icon_name="funnel", role="quiet")
        self._unfold.setCheckable(True)
        self._unfold.toggled.connect(self._show_more)
        self.open_eyed = QCheckBox("Show systems and others' answers")
        self.open_eyed.setToolTip(
            tooltip("Your later answers to the items that you see this way will be marked not blind.")
        )
        self.open_eyed.toggled.connect(self._offer)
        self.open_eyed.toggled.connect(self.changed)
        self._views = QMenu(self)
        views = button("Views", icon_name="bookmark-simple", role="quiet")
        views.setMenu(self._views)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._catch_up)
        for typing in (self.search.textChanged, self.more.typed):
            typing.connect(lambda: self._pause.start())
        combos = self._state, self._category, self._system
        for choosing in (self.more.changed, *(each.currentIndexChanged for each in combos)):
            choosing.connect(self.changed)
        first = row(self.search, *combos, self._unfold, views, STRETCH, self.open_eyed)
        self.setLayout(column(first, self.more))
        self._offer()

    def filter(self) -> Filter:
        chosen = self._state.chosen(), self._category.chosen(), self._system.chosen()
        wanted = Filter(self._text, *chosen, blind=not self.open_eyed.isChecked())
        return self.more.added_to(wanted) if self._unfold.isChecked() else wanted

    def set_filter(self, wanted: Filter) -> None:
        with QSignalBlocker(self):
            self.open_eyed.setChecked(not wanted.blind)
            with QSignalBlocker(self.search):
                self.search.setText(wanted.text)
            self._state.choose(wanted.state)
            self._category.choose(wanted.category)
            self._system.choose(wanted.system_id)
            self.more.show_filter(wanted)
            if self.more.added_to(plain := Filter(blind=wanted.blind)) != plain:
                self._unfold.setChecked(True)
        self._catch_up()

    def set_choices(self, choices: FilterChoices) -> None:
        if choices != self._choices:
            before, self._choices = self.filter(), choices
            self._offer()
            if self.filter() != before:
                self.changed.emit()

    def _show_more(self, is_shown: bool) -> None:
        """Filters that are folded away do not apply."""
        self.more.setVisible(is_shown)
        self.changed.emit()

    def _catch_up(self) -> None:
        store, bridge = self._desk.store, self._desk.bridge

        def index(is_slow: bool) -> None:
            work = partial(indexing.catch_up, store)
            if is_slow:
                bridge.start("Preparing the search", work, self._search, self._give_up, owner=self)
            else:
                bridge.wait_for(work, self._search, self._give_up, owner=self)

        if not self.search.text().strip():
            self._text = ""
            self.changed.emit()
        elif not self._is_indexing:
            self._is_indexing = True
            bridge.read(partial(indexing.is_slow, store), index, self._give_up, owner=self)

    def _search(self, _: None) -> None:
        self._is_indexing, self._text = False, self.search.text()
        self.changed.emit()

    def _give_up(self, why: str) -> None:
        self._is_indexing = False
        self.search.clear()
        self._desk.told.emit(why)

    def _offer(self) -> None:
        is_open_eyed = self.open_eyed.isChecked()
        states = (*STATES, *(OPEN_EYED_STATES if is_open_eyed else ()))
        self._state.offer("Any state", {each: NOT_GRADED if each == "Open" else each for each in states})
        self._category.offer("Any category", {each: each for each in self._choices.categories})
        self._system.offer("Any system", self._choices.systems if is_open_eyed else {})
        dot_systems(self._system, self._choices.colours)
        self.more.offer(self._choices, is_open_eyed=is_open_eyed)
        self._views.clear()
        for name, saved in self._choices.views.items():
            self._views.addAction(name.replace("&", "&&"), partial(self.set_filter, Filter(**saved)))
        self._views.addSeparator()
        self._views.addAction("Save this view…", self._ask_name)
        forget = self._views.addMenu("Forget")
        forget.setEnabled(bool(self._choices.views))
        for name in self._choices.views:
            kept = {other: saved for other, saved in self._choices.views.items() if other != name}
            forget.addAction(name.replace("&", "&&"), partial(self.views_changed.emit, kept))

    def _ask_name(self) -> None:
        explanation = "The search and the filters are kept under Views."
        InputPrompt(self, "Save this view", explanation, "Save").for_name(self.save_view)

    def save_view(self, name: str) -> None:
        self.views_changed.emit({**self._choices.views, name.strip() or "View": asdict(self.filter())})
