"""The Library's tab of reference tasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from ....app.benchmarks.refcraft import library
from ....app.benchmarks.refcraft.editing import TaskDraft
from ....app.benchmarks.refcraft.queue import unresolved_queue
from ....app.guard import Clash, Guard
from ....app.review.queue import Queue
from ....judge.refcraft.tasks import CURATED, ReferenceTask
from ....storage.queries import refcraft
from ...actions import KeyAction
from ...bridge import Latest
from ...clashes import ClashBanner
from ...controls import STRETCH, button, column, frame, label, row
from ...desk import Desk
from ...entry_list import Entry, EntryList
from ...file_dialogs import ask_where_to_save
from ...key_button import KeyButton
from ...messages import EmptyState
from ...theme.tokens import GRID
from ...workspace import Workspace
from .editor import TaskEditor


@dataclass(frozen=True, slots=True)
class _Edit:
    draft: TaskDraft
    replaces: str | None
    """The id of the stored task, if there is one."""
    version: Any
    """Of that task, as this person last saw it."""


class ReferencesTab(Workspace):
    """While a task has unsaved changes, no other can be opened."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._reads = Latest(desk.bridge, self)
        self._tasks: dict[str, ReferenceTask] = {}
        self._attempted: set[str] = set()
        self._open: str | None = None
        self._is_changed = False
        self._guard, self._clash = Guard(desk.store), ClashBanner()
        self.list, self.editor = EntryList("Reference tasks"), TaskEditor(desk)
        self._status = label(role="small")
        actions = {action.id: action for action in self.action_list()}
        save = KeyButton.of(desk.keymap, actions["references.save"], "Save", look="primary")
        self._saving = button("Discard", self._give_up), save
        self._delete = button("Withdraw", self._withdraw, icon_name="trash")
        self._others = (
            KeyButton.of(desk.keymap, actions["references.new"], "New task", look="plain"),
            button("Copy", self._copy, icon_name="copy"),
            button("Run probes", self._probe, icon_name="play"),
            button("Grade unresolved", self._grade, icon_name="check-square"),
            button("Export…", self._choose_folder, icon_name="export"),
        )
        tools = row(*self._others[:2], self._delete, STRETCH, *self._others[2:], margin=(2 * GRID, GRID))
        editing = column(self.editor, row(self._status, STRETCH, *self._saving), margin=2 * GRID)
        page, self._pages = QWidget(), QStackedWidget()
        page.setLayout(column(frame("top-bar", tools), row(self.list, editing, gap=0), gap=0))
        text = (
            "A reference task shows whether an agent can follow a design. Give it an instruction, up to five "
            "pictures to work from, and keypoints: the requirements that its page is graded on."
        )
        first = button("New task", self._new, role="primary"), button("Import…", desk.import_requested.emit)
        self._pages.addWidget(EmptyState("image", "No reference tasks yet", text, *first))
        self._pages.addWidget(page)
        self.setLayout(column(self._clash, self._pages, gap=0))
        self.list.currentRowChanged.connect(lambda index: self._show(list(self._tasks)[index]))
        self.editor.edited.connect(partial(self._mark, True))
        if kept := desk.edits.track("Library › Reference tasks", _Edit, self._unsaved_edit):
            self._bring_back(kept)

    def action_list(self) -> Sequence[KeyAction]:
        board = self.editor.board
        return (
            KeyAction("references.new", "New reference task", self._new, "N", lambda: not self._is_changed),
            KeyAction("references.save", "Save the task", self._save, "Ctrl+S", self.editor.isVisible),
            KeyAction("references.paste", "Paste a reference", board.paste, "Ctrl+V", board.isVisible),
            KeyAction(
                "references.unbox", "Delete the box", board.canvas.delete_selected, "Del", board.isVisible
            ),
        )

    def unsaved(self) -> str | None:
        return "A reference task has changes that are not saved." if self._unsaved_edit() else None

    def refresh(self) -> None:
        self._read(self._list)

    def _unsaved_edit(self) -> _Edit | None:
        version = self._open and self._guard.shown(library.DefinitionOf(self._open))
        return _Edit(self.editor.draft(), self._open, version) if self._is_changed else self._clash.mine

    def _read(self, then: Callable[[dict[str, ReferenceTask], set[str]], object]) -> None:
        def work() -> tuple[dict[str, ReferenceTask], set[str]]:
            with self.desk.store.read() as db:
                return refcraft.definitions(db), refcraft.attempted_task_ids(db)

        self._reads.read(work, lambda found: then(*found))

    def _list(self, tasks: dict[str, ReferenceTask], attempted: set[str]) -> None:
        self._tasks, self._attempted = tasks, attempted
        with QSignalBlocker(self.list):
            self.list.show_entries(Entry("image", task.key, task.instruction) for task in tasks.values())
        if not self._is_changed:
            self._discard()

    def _give_up(self) -> None:
        self._clash.hide()
        self._discard()
        self.refresh()

    def _discard(self) -> None:
        self._mark(False)
        self._pages.setCurrentIndex(int(bool(self._tasks)))
        if self._tasks:
            self._show(self._open if self._open in self._tasks else next(iter(self._tasks)))

    def _show(self, task_id: str) -> None:
        self._open = task_id
        with QSignalBlocker(self.list):
            self.list.setCurrentRow(list(self._tasks).index(task_id))
        self._note_shown(task_id, self._tasks[task_id])
        self.editor.show_draft(TaskDraft.of(self._tasks[task_id]), editable=task_id not in self._attempted)
        self._mark(False)

    def _note_shown(self, task_id: str, task: ReferenceTask) -> None:
        self._guard.has_shown(library.DefinitionOf(task_id), task.model_dump(mode="json"))

    def _mark(self, is_changed: bool, *_: object) -> None:
        self._is_changed = is_changed
        self._status.setText("Not saved" if is_changed else "")
        for part in self._saving:
            part.setEnabled(is_changed)
            part.setVisible(self._open not in self._attempted or is_changed)
        for other in (self.list, *self._others):
            other.setEnabled(not is_changed)
        self._delete.setEnabled(not is_changed and self._open not in self._attempted)

    def _new(self) -> None:
        self._begin(ReferenceTask(key="task"))

    def _copy(self) -> None:
        if self._open:
            self._begin(self._tasks[self._open])

    def _begin(self, model: ReferenceTask) -> None:
        taken = {task.key for task in self._tasks.values()}
        key = next(key for number in count(1) if (key := f"{model.key}-{number}") not in taken)
        self._open = None
        with QSignalBlocker(self.list):
            self.list.setCurrentRow(-1)
        changes = {"key": key, "collection": CURATED, "number": None}
        self.editor.show_draft(TaskDraft.of(model.model_copy(update=changes)))
        self._pages.setCurrentIndex(1)
        self._mark(True)
        self.editor.instruction.setFocus()

    def _save(self) -> None:
        if not ((task := self.editor.task()) and self._is_changed):
            return
        used = {frame for each in task.references for frame in each.frames}
        pictures = [each for each in self.editor.board.pictures.values() if each.id in used]

        def ended(result: str | Clash) -> None:
            if isinstance(result, Clash):
                return self._clash.report("this task", self._show_theirs)
            self._open = result
            self._note_shown(result, task)
            self._clash.hide()
            self._mark(False)
            self.desk.changed.emit()

        save = partial(library.save_task, task=task, pictures=pictures, replacing=self._open)
        work = self._guard.over([library.DefinitionOf(self._open)] if self._open else [], save)
        self.desk.bridge.write(work, ended, self.editor.banner.error, owner=self)

    def _withdraw(self) -> None:
        """The task stays in the editor, so that saving brings it back."""

        def ended(result: Clash | None) -> None:
            if result:
                return self._clash.report("this task", self._show_theirs)
            self._open = None
            self._mark(True)
            self._status.setText("Withdrawn. Save to bring it back, or discard it.")
            self.desk.changed.emit()

        if self._open:
            withdraw = partial(library.withdraw_task, task_id=self._open)
            self.desk.bridge.write(
                self._guard.over([library.DefinitionOf(self._open)], withdraw), ended, owner=self
            )

    def _show_theirs(self) -> None:
        """A task whose instruction was changed has another id, and is found by its name."""

        def show(tasks: dict[str, ReferenceTask], attempted: set[str]) -> None:
            self.editor.setFocus()  # which commits a cell that is being typed in
            same_name = (task_id for task_id, task in tasks.items() if task.key == self.editor.stored_key)
            self._open = theirs = self._open if self._open in tasks else next(same_name, None)
            if theirs is None:
                self._mark(True)
                text = "The other window withdrew or renamed this task. Save yours as new, or discard it."
                self._clash.say(text, "warning")
            elif self._is_changed:
                mine = _Edit(self.editor.draft(), theirs, tasks[theirs].model_dump(mode="json"))
                self._clash.offer_mine(mine, self._bring_back)
                self._mark(False)
            else:
                self._clash.hide()
            self._list(tasks, attempted)

        self._read(show)

    def _bring_back(self, mine: _Edit) -> None:
        self._open = mine.replaces
        if mine.replaces:
            self._guard.has_shown(library.DefinitionOf(mine.replaces), mine.version)
        self.editor.show_draft(mine.draft)
        self._pages.setCurrentIndex(1)
        self._mark(True)

    def _probe(self) -> None:
        def done(found: dict[str, dict[str, int]]) -> None:
            totals = {name: sum(each[name] for each in found.values()) for name in found["probes"]}
            self.desk.changed.emit()
            self.desk.told.emit("{pass} passed, {fail} failed and {blocked} were blocked.".format(**totals))

        self.desk.bridge.start(
            "Running probes", lambda progress: self.desk.project.probe(progress=progress), done
        )

    def _grade(self) -> None:
        def show(queue: Queue) -> None:
            if queue.item_ids:
                self.desk.review(queue)
            else:
                self.desk.told.emit("No keypoint or core case is unresolved.")

        self.desk.bridge.wait_for(partial(unresolved_queue, self.desk.store), show, owner=self)

    def _choose_folder(self) -> None:
        ask_where_to_save(self, "Export into a new folder", "reference-tasks", self._export)

    def _export(self, folder: str) -> None:
        self.desk.bridge.start(
            "Exporting",
            lambda _: library.export_tasks(self.desk.store, Path(folder)),
            lambda _: self.desk.told.emit(f"The reference tasks are in {folder}."),
        )
