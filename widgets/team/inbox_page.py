"""The lead's inbox of flags and notes. In a pack, the lead's replies to its owner."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QStackedWidget, QTreeWidgetItem

from ...app.finding import inbox
from ...app.finding.inbox import Thread
from ...app.review.queue import Queue
from ...app.review.route import still_to_grade
from ...judge.wording import counted
from ..actions import KeyAction
from ..blindness import record_shown
from ..bridge import Latest
from ..controls import STRETCH, button, clear, column, frame, label, named, row, scrolling, tooltip
from ..desk import Desk
from ..items.more_filters import FilterCombo
from ..look.thread_card import ThreadCard, unsent_replies
from ..messages import Banner, EmptyState
from ..plain_list import PlainList
from ..tab_page import TabPage
from ..theme.icons import icon, verdict_icon
from ..theme.tokens import GRID

_COLUMNS = {"Item": 26, "From": 16, "Answer": 17, "Note": 0, "Replies": 8}
_ANSWER, _NOTE = map(list(_COLUMNS).index, ("Answer", "Note"))
_LONGEST_INSTRUCTION = 600


class InboxPage(TabPage):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._reads = desk, Latest(desk.bridge, self, slow=True)
        self._threads: list[Thread] = []
        self._listed: list[Thread] = []
        self._unsent = unsent_replies(desk, "Team › Inbox")
        self._recorded: set[str] = set()
        self._shows_all = False
        self._covered = 0
        self._carded: Thread | None = None
        self.card: ThreadCard | None = None
        self.banner, self._count, self._side = Banner(), label(role="muted"), column(gap=12)
        self.kind, self.person = FilterCombo("Which"), FilterCombo("From")
        self.list = PlainList(list(_COLUMNS), wide=_NOTE, narrowest=8, widths=list(_COLUMNS.values()))
        named(self.list, "Flags and notes").setTextElideMode(Qt.TextElideMode.ElideRight)
        self._show_all = button("Show all", self._unfilter)
        self._to_review = button("Go to Review", partial(desk.workspace_requested.emit, "review"))
        self._empty = EmptyState("tray", "", "", self._show_all, self._to_review)
        self._body = QStackedWidget()
        side = frame("side", column(scrolling(column(self._side, STRETCH, margin=2 * GRID))))
        side.setFixedWidth(46 * GRID)
        both = frame("top-bar", row(self.list, side, gap=0))
        for page in (self._empty, both):
            self._body.addWidget(page)
        choices = row(self.kind, self.person, self._count, STRETCH)
        self.setLayout(
            column(frame("top-bar", column(choices, self.banner, margin=(2 * GRID, GRID))), self._body, gap=0)
        )
        if not desk.pack_owner:
            self.kind.offer(
                "Not settled", {"flags": "Flags, not settled", "settled": "Settled", "all": "All"}
            )
        self.kind.setHidden(bool(desk.pack_owner))
        for combo in (self.kind, self.person):
            combo.currentIndexChanged.connect(self._list)
        self.list.currentItemChanged.connect(self._show_current)
        self.list.itemDoubleClicked.connect(self._open)

    @property
    def current(self) -> Thread | None:
        place = self.list.currentIndex().row()
        return self._listed[place] if 0 <= place < len(self._listed) else None

    def action_list(self) -> Sequence[KeyAction]:
        def chosen() -> object:
            return self.card

        def write() -> None:
            if self.card:
                self.card.field.setFocus()

        def settle() -> None:
            if self.card:
                self.card.toggle_settled()

        if self._desk.pack_owner:
            return [KeyAction("inbox.open", "Open the item", self._open, "Return", chosen)]
        return [
            KeyAction("inbox.open", "Look at the item", self._open, "Return", chosen),
            KeyAction("inbox.reply", "Write a reply", write, "R", chosen),
            KeyAction("inbox.settle", "Settle, or open again", settle, "E", chosen),
            KeyAction("inbox.list", "Back to the list", self.list.setFocus, "Esc"),
            KeyAction("inbox.refresh", "Refresh", self._desk.changed.emit, "F5"),
        ]

    def unsaved(self) -> str | None:
        return "A reply has not been sent." if self._unsent else None

    def refresh(self) -> None:
        desk = self._desk

        def read() -> tuple[list[Thread], set[str]]:
            with desk.store.read() as db:
                found = inbox.threads(db)
                if desk.pack_owner:
                    return [each for each in found if each.replies or each.is_settled], set()
                return found, still_to_grade(db, desk.rater) if found and not self._shows_all else set()

        self._reads.read(read, lambda found: self._take(*found), self.banner.error)

    def _take(self, found: list[Thread], to_grade: set[str]) -> None:
        me = self._desk.rater.id
        shown = [each for each in found if each.rater.id == me or each.item_id not in to_grade]
        self.banner.hide()
        self._covered = covered = len(found) - len(shown)
        if covered:
            text = f"Hidden, to keep you blind on items that you have yet to grade: {covered:,} more."
            self.banner.say(text, remedy=("Show them", self._uncover))
        told = {each.item_id for each in shown if each.rater.id != me} - self._recorded
        record_shown(
            self._desk, {each: ["answers"] for each in told}, partial(self._show, shown, told), owner=self
        )

    def _unfilter(self) -> None:
        self.kind.choose("all")
        self.person.choose("")

    def _uncover(self) -> None:
        self._shows_all = True
        self.refresh()

    def _show(self, shown: list[Thread], recorded: set[str]) -> None:
        self._threads = shown
        self._recorded |= recorded
        people = {each.rater.id: each.rater.name for each in sorted(shown, key=lambda each: each.rater.name)}
        self.person.offer("From anyone", people if len(people) > 1 else {})
        self._list()

    def _is_wanted(self, thread: Thread) -> bool:
        kinds = {
            "": not thread.is_settled or bool(self._desk.pack_owner),
            "flags": bool(thread.flag) and not thread.is_settled,
            "settled": thread.is_settled,
            "all": True,
        }
        return kinds[self.kind.chosen()] and self.person.chosen() in ("", thread.rater.id)

    def _list(self) -> None:
        """The same thread stays chosen, or else the one that takes its place."""
        before, place = self.current, max(0, self.list.currentIndex().row())
        self._listed = listed = list(filter(self._is_wanted, self._threads))
        keys = [each.key for each in listed]
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addTopLevelItems([_line(each) for each in listed])
            place = keys.index(before.key) if before and before.key in keys else min(place, len(keys) - 1)
            self.list.setCurrentIndex(self.list.model().index(place, 0))
        flags = sum(each.flag is not None for each in listed)
        self._count.setText(
            f"{counted(flags, 'flag')} · {counted(sum(bool(each.note) for each in listed), 'note')}"
        )
        self._say_empty()
        self._body.setCurrentIndex(1 if listed else 0)
        self._show_current()

    def _say_empty(self) -> None:
        self._show_all.setVisible(bool(self._threads))
        self._to_review.setHidden(bool(self._threads))
        if self._desk.pack_owner:
            self._empty.say(
                "No replies yet", "The lead's replies to your flags and notes come with a newer pack."
            )
        elif self._threads:
            self._empty.say(
                "Nothing is waiting here", "Other flags and notes are settled, or from someone else."
            )
        elif self._covered:
            self._empty.say(
                "Others' flags and notes are hidden", "Each appears here once you have graded its item."
            )
        else:
            self._empty.say(
                "No flags or notes",
                "In Review, F flags an item and C adds a note. Others' come in the work that you merge.",
            )

    def _show_current(self) -> None:
        if (thread := self.current) != self._carded:
            self._carded, self.card = thread, None
            if self.isVisible() and thread:
                self.list.setFocus()
            clear(self._side)
            if thread:
                self.card = ThreadCard(self._desk, thread, self._unsent)
                asked = thread.instruction[:_LONGEST_INSTRUCTION] + "…" * (
                    len(thread.instruction) > _LONGEST_INSTRUCTION
                )
                for part in (
                    label(thread.title, "strong", wrap=True),
                    label(asked, "muted", wrap=True),
                    self.card,
                ):
                    self._side.addWidget(part)
        self.actions_changed.emit()

    def _open(self) -> None:
        if thread := self.current:
            item_ids = tuple(dict.fromkeys(each.item_id for each in self._listed))
            if self._desk.pack_owner:
                self._desk.review(
                    Queue("items with replies", item_ids, selection="picked"), start=thread.item_id
                )
            else:
                self._desk.look(item_ids, start=thread.item_id)


def _line(thread: Thread) -> QTreeWidgetItem:
    note = " ".join(thread.note[:400].split())
    line = QTreeWidgetItem(
        [thread.title, thread.rater.name, thread.answer, note, str(len(thread.replies) or "")]
    )
    mark = (
        icon("check")
        if thread.is_settled
        else icon("flag-fill", "partial")
        if thread.flag
        else icon("chat-text")
    )
    line.setIcon(0, mark)
    if shape := verdict_icon(thread.verdict):
        line.setIcon(_ANSWER, shape)
    for section in range(_NOTE):
        line.setToolTip(section, tooltip(line.text(section)))
    return line
