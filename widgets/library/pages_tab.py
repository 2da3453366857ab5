"""Golden pages as a gallery: add, check, compare, approve or reject, tag, and go on to damage."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QStackedWidget, QWidget

from ...app.benchmarks.repair import library
from ...app.benchmarks.repair.library import AddedPages, DecisionOn, IntakeOptions, TagOf
from ...app.capturing.render_pool import RenderPool
from ...judge.progress import Progress
from ...judge.repair.curation import CHECKS, GoldenPage, Status
from ...judge.wording import counted
from ...storage.queries import repair
from ..actions import KeyAction
from ..bridge import Latest
from ..clashes import GuardedEdits
from ..controls import STRETCH, button, column, frame, label, row
from ..desk import Desk
from ..key_button import KeyButton, Look
from ..messages import Banner, EmptyState
from ..theme.icons import verdict_icon
from ..theme.tokens import GRID
from ..workspace import Workspace
from .add_dialog import AddDialog
from .fields import named
from .gallery import Gallery, GalleryCard
from .page_panel import PagePanel
from .pair import PicturePair
from .workbench import Workbench

_SHOWN = {"All pages": None, "Pending": "pending", "Approved": "approved", "Rejected": "rejected"}


class PagesTab(Workspace):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._pages: dict[str, GoldenPage] = {}
        self._new_ids: set[str] = set()
        self._reads, self._comparisons = Latest(desk.bridge, self), Latest(desk.bridge, self)
        self._actions = {action.id.removeprefix("library."): action for action in self._own_actions()}
        self.gallery, self.pair = Gallery(desk, "Golden pages"), PicturePair("Original", "Frozen")
        self.banner, self._count = Banner(), label("", "muted")
        self._edits = GuardedEdits(desk)
        self._search = QLineEdit(placeholderText="Search names, tags and checks", clearButtonEnabled=True)
        self._search.setAccessibleName("Search")
        self._status = named(QComboBox(), "Status")
        self._status.addItems(list(_SHOWN))
        self._buttons = {
            "approve": self._button("approve", "Approve", verdict="YES"),
            "reject": self._button("reject", "Reject", verdict="NO"),
            "compare": self._button("compare", "Compare"),
            "damage": self._button("damage", "Damage"),
        }
        first, second, third, fourth = self._buttons.values()
        self.panel = PagePanel(row(first, second), row(third, fourth))
        self.workbench = Workbench(desk)
        self._empty = EmptyState(
            "books",
            "No golden pages yet",
            "To test how well an agent repairs pages, start from pages that are known to be right. Each is "
            "frozen and checked. Those that you approve can be damaged into repair tasks.",
            button("Add pages", self._ask_for_pages, role="primary"),
        )
        self._stack, self._middle, self._browser = QStackedWidget(), QStackedWidget(), QWidget()
        self._lay_out()
        self._connect()

    def action_list(self) -> Sequence[KeyAction]:
        return (
            self.workbench.action_list()
            if self._stack.currentWidget() is self.workbench
            else list(self._actions.values())
        )

    def unsaved(self) -> str | None:
        return self.workbench.unsaved()

    def refresh(self) -> None:
        def work() -> list[GoldenPage]:
            with self.desk.store.read() as db:
                return repair.pages(db)

        self._reads.read(work, self._show_pages)

    def add(self, places: list[str], attempts: list[str], intake: IntakeOptions) -> None:
        def work(progress: Progress) -> AddedPages:
            with RenderPool() as render_pool:
                return library.add_pages(
                    self.desk.store, render_pool, places, intake, attempts=attempts, progress=progress
                )

        self.banner.hide()
        self.desk.bridge.start("Freezing pages", work, self._added, self._stopped, owner=self)

    def _own_actions(self) -> list[KeyAction]:
        return [
            KeyAction("library.add", "Add pages…", self._ask_for_pages, "N"),
            KeyAction("library.approve", "Approve", lambda: self._decide("approved"), "A", self._selected),
            KeyAction("library.reject", "Reject, with a reason", self._ask_for_reason, "X", self._selected),
            KeyAction(
                "library.pending",
                "Take the decision back",
                lambda: self._decide("pending"),
                "U",
                self._selected,
            ),
            KeyAction(
                "library.compare", "Compare the original and the frozen page", self._compare, "C", self._one
            ),
            KeyAction("library.damage", "Damage", self._damage, "D", self._one),
            KeyAction(
                "library.tag",
                "Edit the tags",
                lambda: self.panel.tags["domain"].setFocus(),
                "T",
                self._selected,
            ),
            KeyAction("library.search", "Search", lambda: self._search.setFocus(), "/"),
            KeyAction("library.leave", "Back to the gallery", self._show_gallery, "Esc"),
        ]

    def _button(self, name: str, text: str, *, verdict: str = "", look: Look = "outlined") -> KeyButton:
        action, shape = self._actions[name], verdict_icon(verdict)
        return KeyButton.of(self.desk.keymap, action, text, icon=shape, look=look, tone=verdict)

    def _lay_out(self) -> None:
        self._search.setFixedWidth(36 * GRID)
        add = self._button("add", "Add pages", look="primary")
        tools = row(self._search, self._status, GRID, self._count, STRETCH, add, margin=(2 * GRID, GRID))
        for page in (self.gallery, self.pair, self._empty):
            self._middle.addWidget(page)
        body = row(column(self._edits, self.banner, self._middle, gap=0), self.panel, gap=0)
        self._tools = frame("top-bar", tools)
        self._browser.setLayout(column(self._tools, body, gap=0))
        self._stack.addWidget(self._browser)
        self._stack.addWidget(self.workbench)
        self.setLayout(column(self._stack))
        self.setFocusProxy(self.gallery)

    def _connect(self) -> None:
        self._search.textChanged.connect(self._filter)
        self._status.currentIndexChanged.connect(self._filter)
        self.gallery.chosen.connect(self._show_selected)
        self.gallery.doubleClicked.connect(self._compare)
        self.panel.reason.returnPressed.connect(lambda: self._decide("rejected", self.panel.reason.text()))
        self.panel.tagged.connect(self._tag)
        for field in (self._search, *self.panel.tags.values()):
            field.returnPressed.connect(self.setFocus)
        self.workbench.left.connect(self._show_gallery)

    def _selected(self) -> list[GoldenPage]:
        return [self._pages[page_id] for page_id in self.gallery.selected_ids()]

    def _one(self) -> GoldenPage | None:
        return pages[0] if len(pages := self._selected()) == 1 else None

    def _show_pages(self, pages: list[GoldenPage]) -> None:
        had_none, self._pages = not self._pages, {page.id: page for page in pages}
        self.panel.setVisible(bool(pages))
        self._tools.setVisible(bool(pages))
        pending = sum(page.status == "pending" for page in pages)
        self._count.setText(f"{pending} of {len(pages)} to decide" if pages else "")
        self._filter()
        self._select_first_new()
        if had_none:
            self._show_gallery()
            if edited := [
                self._pages[each] for each in self.workbench.unsaved_edits() if each in self._pages
            ]:
                self._show_workbench(edited[0])

    def _select_first_new(self) -> None:
        """Select a page just added, so that the next decision is not about one that was selected before."""
        if self._new_ids & self._pages.keys():
            if rows := [place for place, card in enumerate(self.gallery.cards) if card.id in self._new_ids]:
                self.gallery.clearSelection()
                self.gallery.select(rows[:1])
            self._new_ids = set()

    def _filter(self) -> None:
        status, words = _SHOWN[self._status.currentText()], self._search.text().casefold().split()
        shown = [
            page
            for page in self._pages.values()
            if status in (None, page.status) and all(word in _searchable(page) for word in words)
        ]
        self.gallery.show_cards([_card(page) for page in shown])
        self._show_selected()

    def _show_selected(self) -> None:
        pages, one = self._selected(), self._one()
        self.panel.show_pages(pages)
        for page in pages:
            self._edits.guard.has_shown(DecisionOn(page.id), (page.status, page.reason))
            for name, field in self.panel.tags.items():
                if not field.isModified():
                    self._edits.guard.has_shown(TagOf(page.id, name), page.tags.get(name, ""))
        for name, each in self._buttons.items():
            each.setEnabled(bool(self._actions[name].when()))
        self._buttons["approve"].setChecked({page.status for page in pages} == {"approved"})
        self._buttons["reject"].setChecked({page.status for page in pages} == {"rejected"})
        if one and self._middle.currentWidget() is self.pair:
            full = self.desk.pictures.full
            self._comparisons.read(
                lambda: [full(one.original_image_id), full(one.image_id)], self.pair.show_pictures
            )

    def _show_gallery(self) -> None:
        self._stack.setCurrentWidget(self._browser)
        self._middle.setCurrentWidget(self.gallery if self._pages else self._empty)
        self._buttons["compare"].setChecked(False)
        self.panel.reason.hide()
        self.setFocusProxy(self.gallery)
        self.setFocus()

    def _compare(self) -> None:
        if self._middle.currentWidget() is self.pair:
            return self._show_gallery()
        self.pair.show_message("Loading…")
        self._middle.setCurrentWidget(self.pair)
        self._buttons["compare"].setChecked(True)
        self.setFocusProxy(self.pair)
        self.setFocus()
        self._show_selected()

    def _damage(self) -> None:
        if (page := self._one()) and page.status != "approved":
            self.desk.told.emit("Only an approved page can be damaged. Approve it first.")
        elif page:
            self._show_workbench(page)

    def _show_workbench(self, page: GoldenPage) -> None:
        self._stack.setCurrentWidget(self.workbench)
        self.setFocusProxy(self.workbench)
        self.setFocus()
        self.workbench.open_page(page)

    def _ask_for_pages(self) -> None:
        dialog = AddDialog(self.desk, self)
        dialog.asked.connect(self.add)
        dialog.open()

    def _ask_for_reason(self) -> None:
        self.panel.reason.clear()
        self.panel.reason.show()
        self.panel.reason.setFocus()

    def _decide(self, status: Status, reason: str = "") -> None:
        if status == "rejected" and not reason.strip():
            return
        ids, by = self.gallery.selected_ids(), self.desk.rater.name

        def compare(decision: DecisionOn, theirs: tuple[Status, str]) -> str:
            title = self._pages[decision.page_id].title
            return f"{title} is {_in_words(*theirs)}. Yours: {_in_words(status, reason)}."

        decide = partial(library.decide, names=ids, status=status, reason=reason, by=by)
        self._edits.save([DecisionOn(each) for each in ids], decide, compare)
        self.panel.reason.hide()
        self.setFocus()
        if status != "pending" and len(ids) == 1:
            self.gallery.advance()

    def _tag(self, ids: Sequence[str], tags: Mapping[str, str]) -> None:
        def compare(tag: TagOf, theirs: str) -> str:
            title = self._pages[tag.page_id].title
            return f"The {tag.name} of {title} is “{theirs}”. Yours: “{tags[tag.name]}”."

        subjects = [TagOf(page_id, name) for page_id in ids for name in tags]
        self._edits.save(subjects, partial(library.tag, names=ids, tags=tags), compare)

    def _added(self, added: AddedPages) -> None:
        self._new_ids = {page.id for page in added.pages}
        self.desk.changed.emit()
        known = f" Already there: {len(added.known):,}." if added.known else ""
        self.desk.told.emit(f"Added {counted(len(added.pages), 'page')}.{known}")
        if added.failed:
            self.banner.error("\n".join(f"{place}: {why}" for place, why in list(added.failed.items())[:5]))

    def _stopped(self, why: str) -> None:
        self.desk.changed.emit()
        self.banner.error(why)


def _in_words(status: Status, reason: str) -> str:
    return f"{status} (“{reason}”)" if reason else status


def _card(page: GoldenPage) -> GalleryCard:
    faults = ", ".join(CHECKS[name] for name in page.faults)
    remark, verdict = {
        "approved": (" · ".join(filter(None, ("Approved", page.tags.get("domain")))), "YES"),
        "rejected": (f"Rejected: {page.reason}", "NO"),
        "pending": (faults, "PARTIAL") if faults else ("Pending · all checks passed", ""),
    }[page.status]
    return GalleryCard(page.id, page.image_id, page.title, remark, verdict)


def _searchable(page: GoldenPage) -> str:
    return " ".join(
        [page.title, page.reason, *page.tags.values(), *(CHECKS[name] for name in page.faults)]
    ).casefold()
