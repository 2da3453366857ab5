"""The project's repair tasks: look through them, export them, and import an agent's outputs."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QStackedWidget, QWidget

from ...app.benchmarks.repair import runs, tasks
from ...app.benchmarks.repair.folders import read_run
from ...app.benchmarks.repair.rescoring import rescore
from ...app.capturing.render_pool import RenderPool
from ...app.guard import FactOf
from ...judge.progress import Progress
from ...judge.records import Task
from ...judge.repair.tasks import RepairTask
from ...judge.repair.trajectory import DamageRecipe, Hints
from ...judge.wording import counted
from ..actions import KeyAction
from ..bridge import Latest
from ..clashes import GuardedEdits
from ..controls import STRETCH, button, column, frame, label, row
from ..desk import Desk
from ..file_dialogs import ask_for_folder
from ..key_button import KeyButton
from ..messages import Banner, EmptyState
from ..theme.tokens import GRID
from ..workspace import Workspace
from .gallery import Gallery, GalleryCard
from .steps import StepsView
from .task_dialogs import ask_for_hints, ask_for_recipe, ask_for_variant

T = TypeVar("T")


class TasksTab(Workspace):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._tasks: dict[str, RepairTask] = {}
        self._reads, self._previews = Latest(desk.bridge, self), Latest(desk.bridge, self)
        self.gallery, self.steps, self.banner = Gallery(desk, "Repair tasks"), StepsView(desk), Banner()
        self._edits = GuardedEdits(desk)
        self._count, self._middle = label("", "muted"), QStackedWidget()
        self._empty = EmptyState(
            "wrench",
            "No repair tasks yet",
            "A repair task shows whether an agent can put a broken page right. Damage all approved golden "
            "pages at once, or choose one under Golden pages and press D to see each step.",
            button("Damage approved pages", self._ask_to_damage, role="primary"),
        )
        self._buttons = [
            (action, KeyButton.of(desk.keymap, action, action.title, look="plain"))
            for action in self._tools()
        ]
        buttons = [each for _, each in self._buttons]
        buttons[0].setCheckable(True)
        self._tool_bar = frame(
            "top-bar", row(*buttons[:2], GRID, self._count, STRETCH, *buttons[2:], margin=(2 * GRID, GRID))
        )
        for page in (self.gallery, self.steps, self._empty):
            self._middle.addWidget(page)
        self.setLayout(column(self._tool_bar, self._edits, self.banner, self._middle, gap=0))
        self.setFocusProxy(self.gallery)
        self.gallery.chosen.connect(self._enable)
        self.gallery.doubleClicked.connect(self._preview)

    def action_list(self) -> Sequence[KeyAction]:
        always = [*self._tools(), KeyAction("repairs.rescore", "Score old repairs again", self._rescore)]
        if self._middle.currentWidget() is not self.steps:
            return always
        leave = KeyAction("repairs.leave", "Back", self._show_gallery, "Esc")
        return [*always, *self.steps.action_list(), leave]

    def refresh(self) -> None:
        def work() -> list[RepairTask]:
            with self.desk.store.read() as db:
                return tasks.find_tasks(db)

        self._reads.read(work, self._show_tasks)

    def export(self, out: Path, hints: Hints = "none") -> None:
        keys = self.gallery.selected_ids()
        self.desk.bridge.start(
            "Exporting repair tasks",
            lambda progress: tasks.export_tasks(
                self.desk.store, out, keys if len(keys) > 1 else (), progress, hints=hints
            ),
            lambda count: self.desk.told.emit(f"Tasks written to {out}: {count}."),
            self.banner.error,
            owner=self,
        )

    def import_outputs(self, folder: Path) -> None:
        def score(given: dict[str, object]) -> None:
            store = self.desk.store
            self._start_rendering(
                "Scoring repairs",
                lambda render_pool, p: runs.import_outputs(store, render_pool, folder, given, p),
                self._recorded,
            )

        self.desk.bridge.read(
            lambda: read_run(folder),
            lambda said: ask_for_variant(self, {"system": folder.name, **said}, score),
            self.banner.error,
            owner=self,
        )

    def _tools(self) -> list[KeyAction]:
        def ask_where(hints: Hints) -> None:
            ask_for_folder(self, "Export the repair tasks into", lambda out: self.export(Path(out), hints))

        def ask_to_export() -> None:
            if any(each.recipe.mode == "micro" for each in self._tasks.values()):
                ask_for_hints(self, ask_where)
            else:
                ask_where("none")

        def ask_to_import() -> None:
            ask_for_folder(
                self, "The folder of an agent's outputs", lambda folder: self.import_outputs(Path(folder))
            )

        def has_tasks() -> bool:
            return bool(self._tasks)

        return [
            KeyAction("repairs.preview", "Preview", self._preview, "Return", self.gallery.selected_ids),
            KeyAction("repairs.reject", "Reject", self._reject, "X", self.gallery.selected_ids),
            KeyAction("repairs.damage", "Damage all…", self._ask_to_damage, "D"),
            KeyAction("repairs.baselines", "Score baselines", self._score_baselines, "B", has_tasks),
            KeyAction("repairs.export", "Export…", ask_to_export, "E", has_tasks),
            KeyAction("repairs.import", "Import outputs…", ask_to_import, "I", has_tasks),
        ]

    def _show_tasks(self, found: list[RepairTask]) -> None:
        self._tasks = {each.task.key: each for each in found}
        for each in found:
            self._edits.guard.has_shown(tasks.verdict_on(each.task), None)
        self._count.setText(counted(len(found), "task") if found else "")
        self._tool_bar.setVisible(bool(found))
        self.gallery.show_cards([_card(each) for each in found])
        self._show_gallery()
        self._enable()

    def _enable(self) -> None:
        for action, each in self._buttons:
            each.setEnabled(bool(action.when()))

    def _show_gallery(self) -> None:
        self._show(self.gallery if self._tasks else self._empty)

    def _show(self, page: QWidget) -> None:
        self._middle.setCurrentWidget(page)
        self._buttons[0][1].setChecked(page is self.steps)
        self.setFocusProxy(page)
        if self.isVisible():
            self.setFocus()

    def _preview(self) -> None:
        if self._middle.currentWidget() is self.steps:
            return self._show_gallery()
        stored = self._tasks[self.gallery.selected_ids()[0]]
        self.steps.show_trajectory(None, "Loading…")
        self._show(self.steps)
        self._previews.read(
            lambda: tasks.load_trajectory(self.desk.store, stored), self.steps.show_trajectory
        )

    def _reject(self) -> None:
        self._set_rejected([self._tasks[key].task for key in self.gallery.selected_ids()], True)

    def _set_rejected(self, chosen: Sequence[Task], rejected: bool) -> None:
        keys = {tasks.verdict_on(task): task.key for task in chosen}

        def compare(verdict: FactOf, theirs: Mapping[str, str] | None) -> str:
            stored = f"was rejected by {theirs['by']}" if theirs else "is in use"
            return f"{keys[verdict]} {stored}. Yours: {'rejected' if rejected else 'in use'}."

        def offer_undo(_: None) -> None:
            text = f"Rejected, and left out of exports and repair results: {', '.join([*keys.values()][:5])}."
            self.banner.say(text, remedy=("Undo", partial(self._set_rejected, chosen, False)))

        self.banner.hide()
        change = partial(
            tasks.set_rejected, keys=[*keys.values()], rejected=rejected, by=self.desk.rater.name
        )
        self._edits.save([*keys], change, compare, offer_undo if rejected else None)

    def _ask_to_damage(self) -> None:
        def damage(recipe: DamageRecipe) -> None:
            store = self.desk.store
            self._start_rendering(
                "Damaging pages",
                lambda render_pool, p: tasks.damage_pages(store, render_pool, (), recipe, p),
                self._made,
            )

        ask_for_recipe(self, damage)

    def _score_baselines(self) -> None:
        store = self.desk.store
        self._start_rendering(
            "Scoring baselines",
            lambda render_pool, p: runs.run_baselines(store, render_pool, (), p),
            self._recorded,
        )

    def _rescore(self) -> None:
        self._start_rendering(
            "Scoring repairs",
            partial(rescore, self.desk.store),
            lambda count: self.desk.told.emit(f"Turns scored again: {count}."),
        )

    def _start_rendering(
        self, title: str, work: Callable[[RenderPool, Progress], T], then: Callable[[T], object]
    ) -> None:
        def run(progress: Progress) -> T:
            with RenderPool() as render_pool:
                return work(render_pool, progress)

        self.banner.hide()
        self.desk.bridge.start(title, run, then, self.banner.error, owner=self).ended.connect(
            self.desk.changed
        )

    def _made(self, made: tasks.MadeTasks) -> None:
        self.desk.told.emit(f"Repair tasks made: {len(made.keys)}.")
        if made.failed:
            self.banner.say(
                "\n".join(f"{page}: {why}" for page, why in list(made.failed.items())[:5]), "warning"
            )

    def _recorded(self, recorded: runs.RecordedRepairs) -> None:
        troubles = {
            "Failed": recorded.failed,
            "Pasted a picture": recorded.pasted,
            "No such task": recorded.left_out,
        }
        lines = [f"{name} ({len(some)}): {some[0]}" for name, some in troubles.items() if some]
        self.banner.say(
            "\n".join([f"Turns added: {recorded.added}. Already there: {recorded.already_there}.", *lines]),
            "warning" if lines else "info",
            remedy=("See results", lambda: self.desk.results_requested.emit("repairs", "")),
        )


def _card(stored: RepairTask) -> GalleryCard:
    recipe = stored.recipe
    edited = " · edited" if any(step.roll or step.by_hand for step in stored.steps) else ""
    turns = counted(recipe.turns, "turn")
    remark = f"{recipe.mode.capitalize()} · {turns} · seed {recipe.seed}{edited}"
    return GalleryCard(stored.task.key, stored.image_ids[-1], stored.task.key, remark)
