"""Damaging one page under a curator's eye: preview each step, re-roll it, reject it, or choose it by hand."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from ...app.benchmarks.repair import drafting, tasks
from ...app.benchmarks.repair.drafting import TrajectoryDraft
from ...judge.progress import Progress
from ...judge.records import Task
from ...judge.repair.curation import GoldenPage
from ...render.damage.engine import DamageEngine, DefectPick
from ..actions import KeyAction
from ..clashes import GuardedEdits
from ..controls import STRETCH, ElidedLabel, column, frame, icon_button, label, row
from ..desk import Desk
from ..key_button import KeyButton, Look
from ..messages import Banner
from ..theme.tokens import GRID
from .fields import RecipeFields
from .picker import Picker
from .steps import StepsView


class Workbench(QWidget):
    """What is drafted for a page stays here, also when the curator looks at another, until it is saved."""

    left = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._engine = desk, DamageEngine(desk.captures)
        self._page: GoldenPage | None = None
        kept = (
            desk.edits.track("Library › Golden pages", dict[str, TrajectoryDraft], self.unsaved_edits) or {}
        )
        self._histories = {page_id: [draft] for page_id, draft in kept.items()}
        self._edited = set(kept)
        self._is_busy = False
        self._actions = {action.id.removeprefix("damage."): action for action in self._own_actions()}
        self._buttons: dict[str, KeyButton] = {}
        self._title, self.banner = ElidedLabel("", "strong"), Banner()
        self._edits = GuardedEdits(desk)
        self.fields = RecipeFields()
        self.caption = QPlainTextEdit(placeholderText="Caption (optional)", tabChangesFocus=True)
        self.caption.setAccessibleName("Caption")
        self.caption.setFixedHeight(14 * GRID)
        self._tools = column(self.caption, margin=2 * GRID)
        self.steps = StepsView(desk, self._tools)
        self.picker = Picker(self.steps.pair.left)
        self._lay_out()
        self.steps.turned.connect(self._show_step)
        self.caption.textChanged.connect(self._keep_caption)
        self.picker.picked.connect(self._redo)

    @property
    def draft(self) -> TrajectoryDraft | None:
        return self._history[-1] if self._history else None

    @property
    def _history(self) -> list[TrajectoryDraft]:
        return self._histories.setdefault(self._page.id, []) if self._page else []

    def action_list(self) -> list[KeyAction]:
        return [*self.picker.action_list(), *self._actions.values(), *self.steps.action_list()]

    def unsaved(self) -> str | None:
        return (
            "A repair task that you have edited in the Library has not been saved." if self._edited else None
        )

    def unsaved_edits(self) -> dict[str, TrajectoryDraft]:
        """By the golden page's id."""
        return {page_id: self._histories[page_id][-1] for page_id in self._edited}

    def open_page(self, page: GoldenPage) -> None:
        self._page = page
        self._title.setText(page.title)
        self._show_draft()
        if self.draft is None:
            self._generate()

    def _own_actions(self) -> list[KeyAction]:
        def has_step() -> bool:
            return not self._is_busy and self.steps.step is not None

        return [
            KeyAction("damage.generate", "Damage afresh", self._generate, when=lambda: not self._is_busy),
            KeyAction("damage.reroll", "Re-roll this step, and redraw later ones", self._redo, "R", has_step),
            KeyAction("damage.reject", "Reject this step and later ones", self._reject, "X", has_step),
            KeyAction("damage.pick", "Pick the element and operator by hand", self._pick, "P", has_step),
            KeyAction(
                "damage.undo", "Undo", self._undo, "Ctrl+Z", lambda: not self._is_busy and self._history[1:]
            ),
            KeyAction("damage.save", "Save as a repair task", self._save, "Ctrl+S", has_step),
            KeyAction("damage.leave", "Back to the gallery", self._leave, "Esc"),
        ]

    def _button(self, name: str, text: str, look: Look = "outlined") -> KeyButton:
        action = self._actions[name]
        self._buttons[name] = KeyButton.of(self._desk.keymap, action, text, look=look)
        self._buttons[name].setToolTip(action.title)
        return self._buttons[name]

    def _lay_out(self) -> None:
        self._tools.addWidget(self.picker)
        self._tools.addLayout(
            row(
                self._button("reroll", "Re-roll"),
                self._button("pick", "Pick"),
                self._button("reject", "Reject"),
            )
        )
        top = row(
            icon_button("arrow-left", "Back to the gallery", self.left.emit),
            self._title,
            STRETCH,
            self.fields.mode,
            *(label("Turns", "muted"), self.fields.turns, label("Seed", "muted"), self.fields.seed),
            self._button("generate", "Damage"),
            2 * GRID,
            self._button("save", "Save task", "primary"),
            margin=(2 * GRID, GRID),
        )
        self.setLayout(column(frame("top-bar", top), self._edits, self.banner, self.steps, gap=0))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def _generate(self) -> None:
        if (page := self._page) is None:
            return
        recipe = tasks.recipe_for(page, self.fields.recipe())

        def work(progress: Progress) -> TrajectoryDraft:
            start = self._engine.begin(tasks.frozen_site(self._desk.store, page), recipe)
            return drafting.fill(self._engine, start, recipe.turns, progress)

        self._change(work, by_curator=False)

    def _redo(self, pick: DefectPick | None = None) -> None:
        if (draft := self.draft) and not self._is_busy:
            index = self.steps.index
            self._change(lambda progress: drafting.redo(self._engine, draft, index, pick, progress))

    def _reject(self) -> None:
        if self._page and (draft := self.draft):
            self._history.append(TrajectoryDraft(draft.trajectory.cut(self.steps.index)))
            self._edited.add(self._page.id)
            self._show_draft()

    def _undo(self) -> None:
        self._history.pop()
        self._show_draft()

    def _pick(self) -> None:
        if self.picker.isVisible():
            self.picker.end()
        elif draft := self.draft:
            start, step = draft.trajectory.cut(self.steps.index), self.steps.step
            mode = start.recipe.mode
            self._desk.bridge.wait_for(
                lambda: self._engine.elements(start),
                lambda elements: self.picker.begin(elements, mode) if self.steps.step is step else None,
                self.banner.error,
                owner=self,
            )
        self.setFocus()

    def _leave(self) -> None:
        self.left.emit() if self.hasFocus() else self.setFocus()

    def _save(self) -> None:
        if (page := self._page) is None or (draft := self.draft) is None:
            return

        def saved(key: str) -> None:
            self._edited.discard(page.id)
            self._desk.told.emit(f"Saved as {key}.")

        def keep(task: Task) -> None:
            self._edits.guard.has_shown(verdict := tasks.verdict_on(task), None)
            self._edits.save(
                [verdict],
                partial(tasks.keep_task, page=page, trajectory=draft.trajectory),
                lambda _, theirs: f"{task.key} was rejected by {theirs['by']}. Yours brings it back.",
                saved,
            )

        self._desk.bridge.read(
            partial(tasks.task_of, page, draft.trajectory), keep, self.banner.error, owner=self
        )

    def _change(self, work: Callable[[Progress], TrajectoryDraft], *, by_curator: bool = True) -> None:
        history, page = self._history, self._page

        def done(draft: TrajectoryDraft) -> None:
            self._is_busy = False
            history.append(draft)
            if page and by_curator:
                self._edited.add(page.id)
            self._show_draft()

        def failed(why: str) -> None:
            self._is_busy = False
            self._enable()
            self.banner.say(why, "warning")
            if self.draft is None:
                self.steps.pair.show_message(self._invitation())

        self._is_busy = True
        self.banner.hide()
        self._enable()
        self.setFocus()
        if self.draft is None:
            self.steps.pair.show_message("Damaging…")
        self._desk.bridge.start("Damaging the page", work, done, failed, owner=self)

    def _invitation(self) -> str:
        return f"Press {self._desk.keymap.hint_of('damage.generate')} to damage this page."

    def _show_draft(self) -> None:
        draft = self.draft
        self.steps.show_trajectory(draft.trajectory if draft else None, self._invitation())
        self.banner.say(draft.shortfall, "warning") if draft and draft.shortfall else self.banner.hide()

    def _show_step(self) -> None:
        step, draft = self.steps.step, self.draft
        self.picker.end()
        self.caption.setVisible(bool(step and draft and draft.trajectory.recipe.mode == "macro"))
        with QSignalBlocker(self.caption):
            self.caption.setPlainText(step.caption if step else "")
        self._enable()

    def _keep_caption(self) -> None:
        if self._page and (draft := self.draft):
            self.steps.trajectory = draft.trajectory.captioned(
                self.steps.index, self.caption.toPlainText().strip()
            )
            self._history[-1] = replace(draft, trajectory=self.steps.trajectory)
            self._edited.add(self._page.id)

    def _enable(self) -> None:
        self.caption.setReadOnly(self._is_busy)
        for name, each in self._buttons.items():
            each.setEnabled(bool(self._actions[name].when()))
