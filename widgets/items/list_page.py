"""The list of items in the order that the person chose, and the queues that it starts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from ...app.finding.listing import Filter, FilterChoices, Listing
from ...app.finding.order import SECRET_ASPECTS, Aspect, ItemGroup, Order
from ...app.review.queue import Queue
from ...judge.judgments import Secret
from ...storage.queries import assignments
from ..actions import KeyAction
from ..bridge import Latest
from ..controls import button, column
from ..desk import Desk
from ..evidence.side_by_side import MOST_CANDIDATES, Candidate
from . import model
from .model import ItemsModel
from .table import ItemsTable

_GROUPINGS: dict[Aspect | None, str] = {
    None: "Nothing",
    "task": "Task",
    "category": "Category",
    "answer": "My answer",
    "system": "System",
    "ruling": "Ruling",
}


class ListPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._sorting = desk, Latest(desk.bridge, self, slow=True)
        self._filter, self._order, self._choices = Filter(), Order(), FilterChoices()
        self.model = ItemsModel(desk, self)
        self.listing = self.model.listing
        """The newest; the model has it once it is sorted."""
        self.view = ItemsTable(self.model)
        self.grouping = button("Group", icon_name="tree-structure")
        """It goes in the top bar."""
        self._groupings = QMenu(self.grouping)
        self._groupings.aboutToShow.connect(self._offer_groupings)
        self.grouping.setMenu(self._groupings)
        self.setLayout(column(self.view))
        self.setFocusProxy(self.view)
        self.view.sort_requested.connect(self.sort_by)

    def action_list(self) -> list[KeyAction]:
        sortings = {model.ASPECTS[each]: model.HEADINGS[each] for each in model.COLUMNS}
        return [
            *(
                KeyAction(f"items.sort.{aspect}", f"Sort by: {name}", partial(self.sort_by, aspect))
                for aspect, name in sortings.items()
                if self._may_use(aspect)
            ),
            *(
                KeyAction(f"items.group.{aspect}", f"Group by: {name}", partial(self.group_by, aspect))
                for aspect, name in _GROUPINGS.items()
                if self._may_use(aspect)
            ),
        ]

    def show_listing(self, found: Listing, wanted: Filter) -> None:
        is_same = wanted == self._filter
        self.listing, self._filter = found, wanted
        self._arrange(self._order.blind() if wanted.blind else self._order, keep_place=is_same)

    def show_columns_for(self, choices: FilterChoices) -> None:
        self._choices = choices
        self._show_columns()

    def sort_by(self, aspect: Aspect) -> None:
        """Again, to turn the order round."""
        order = self._order
        self._arrange(replace(order, by=aspect, descending=aspect == order.by and not order.descending))

    def group_by(self, aspect: Aspect | None) -> None:
        self._arrange(replace(self._order, grouped_by=aspect))

    def is_on_heading(self) -> bool:
        return self.view.is_on_heading()

    def fold_current(self) -> None:
        self.view.fold()

    def selected_ids(self) -> list[str]:
        return self.model.item_ids_at(self.view.selected_rows())

    def selection_in_words(self) -> str:
        selected = len(self.selected_ids())
        return f"{selected:,} selected" if selected > 1 else "from here" if selected else ""

    def listed_in_words(self) -> str:
        shown = len(self.listing.item_ids)
        if shown in (0, self.listing.total):
            return ""
        return f"these {shown:,}" if shown > 1 else "this one"

    def candidates(self) -> list[Candidate]:
        """To see side by side."""
        return [
            Candidate(each, names_system=not self._filter.blind)
            for each in self.selected_ids()[:MOST_CANDIDATES]
        ]

    @property
    def tells(self) -> tuple[Secret, ...]:
        """What an item gives away by being listed, and by its place."""
        return tuple(sorted({*self._filter.tells, *self._order.tells}))

    def grade_selected(self) -> None:
        """Several become the queue. With one, all that are listed do, from that one."""
        chosen = self.selected_ids()
        if len(chosen) > 1:
            self._desk.review(self._queue("selected items", chosen))
        else:
            hit = self.model.hit_at(self.view.selected_rows()[0])
            self.grade_listed(chosen[0], hit.turn if hit else None)

    def grade_listed(self, start: str | None = None, turn: int | None = None) -> None:
        """All items in the usual order are the person's own queue, unless that lacks `start`."""
        desk, is_filtered = self._desk, bool(self.listed_in_words())
        item_ids = tuple(item_id for group in self.model.groups for item_id in group.item_ids)
        listed = self._queue(f"{'filtered' if is_filtered else 'all'} items", item_ids)

        def own_or_listed() -> Queue:
            with desk.store.read() as db:
                mine = assignments.queue(db, desk.rater.id, start=start, most=1)
            return Queue(tells=listed.tells) if mine is None or mine else listed

        review = partial(desk.review, start=start, turn=turn)
        if is_filtered or self._order != Order():
            review(listed)
        else:
            desk.bridge.read(own_or_listed, review, owner=self)

    def _queue(self, title: str, item_ids: Sequence[str]) -> Queue:
        return Queue(title, tuple(item_ids), selection="picked", tells=self.tells, search=self._filter.text)

    def _may_use(self, aspect: Aspect | None) -> bool:
        return not (self._filter.blind and aspect in SECRET_ASPECTS)

    def _show_columns(self) -> None:
        """Not those that are empty for every item. Groups' headings and search hits use two of them."""
        has, is_grouped = self._choices, self._order.grouped_by
        contents = {
            model.PICTURE: has.has_evidence or is_grouped,
            model.ASKED: has.has_instructions or is_grouped or self._filter.text,
            model.CATEGORY: has.categories,
            model.EVIDENCE: has.has_evidence,
            model.SYSTEM: has.systems,
        }
        empty = [section for section, content in contents.items() if not content]
        self.view.show_columns(blind=self._filter.blind, empty=empty)

    def _offer_groupings(self) -> None:
        self._groupings.clear()
        for aspect, name in _GROUPINGS.items():
            if self._may_use(aspect):
                entry = self._groupings.addAction(name, partial(self.group_by, aspect))
                entry.setCheckable(True)
                entry.setChecked(aspect == self._order.grouped_by)

    def _arrange(self, order: Order, *, keep_place: bool = False) -> None:
        desk, found, wanted, self._order = self._desk, self.listing, self._filter, order
        self.grouping.setText(f" By {_GROUPINGS[order.grouped_by].lower()}" if order.grouped_by else " Group")

        def read() -> list[ItemGroup]:
            from ...app.finding.sorting import arranged  # it loads NumPy, which the window starts without

            return arranged(desk.store, desk.rater, found, order)

        def show(groups: list[ItemGroup]) -> None:
            self.unsetCursor()
            with self.view.keeping_place(keep_place):
                self.model.show_listing(found, wanted, order, groups)
                self._show_columns()

        self._sorting.drop()
        if order == Order():
            show([ItemGroup("", found.item_ids)])
        else:
            self.setCursor(Qt.CursorShape.BusyCursor)
            self._sorting.read(read, show)
