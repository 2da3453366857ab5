"""Turning what a person did in the live page into a test that runs on every system."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QLineEdit, QListWidget, QWidget

from ....app.capturing.stored import playable_site
from ....app.guard import Clash, FactOf, Guard
from ....app.replay.traces import LiveTrace
from ....app.review.sheet import ItemSheet
from ....judge.errors import ProofdeskError
from ....judge.pages import Viewport
from ....judge.progress import Progress
from ....judge.refcraft.scenarios import ScenarioStep, in_words, steps_of_trace
from ....judge.refcraft.tasks import validated
from ....storage.rows import Db
from ...clashes import ClashBanner
from ...controls import STRETCH, WrappingDelegate, button, column, label, named, row
from ...desk import Desk
from ...messages import Banner
from ...theme.tokens import GRID

_ASSERTIONS = {
    "Text": ("expect_text", "value", "The words to find"),
    "Element": ("expect_element", "count", "How many (optional)"),
    "Pixels": ("expect_pixels", "color", "A colour such as #0a0; empty for any change"),
}


def offer_scenario(desk: Desk, sheet: ItemSheet, parent: QWidget) -> None:
    """The trace on the desk, followed by the assertions saved before; without one, the saved scenario."""

    def work(_: Progress) -> tuple[list[ScenarioStep], Viewport, FactOf, Any]:
        from ....app.benchmarks.refcraft.scenarios import made_portable, scenario_of, steps_in

        trace = LiveTrace.from_json(sheet.draft.details.get("trace", ()))
        scenario = scenario_of(sheet.evidence.item)
        with desk.store.read() as db:
            saved = scenario.version(db)
        kept = [step for step in steps_in(saved) if step.is_assertion or not trace.actions]
        site, size = (
            playable_site(desk.store, str(sheet.evidence.site_id)),
            trace.viewport or sheet.evidence.viewport,
        )
        return (
            [*made_portable(desk.captures, site, steps_of_trace(trace.actions), size), *kept],
            size,
            scenario,
            saved,
        )

    desk.bridge.start(
        "Preparing the scenario",
        work,
        lambda found: ScenarioDialog(desk, sheet.item_id, *found, parent).open(),
        owner=parent,
    )


class ScenarioDialog(QDialog):
    def __init__(
        self,
        desk: Desk,
        item_id: str,
        steps: Sequence[ScenarioStep],
        viewport: Viewport | None,
        scenario: FactOf,
        saved: Any,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Scenario")
        self.setMinimumSize(92 * GRID, 68 * GRID)
        self.finished.connect(self.deleteLater)
        self._desk, self._item_id, self._steps, self._viewport = desk, item_id, list(steps), viewport
        self._scenario, self._guard, self._clash = scenario, Guard(desk.store), ClashBanner()
        self._guard.has_shown(scenario, saved)
        self.list, self.banner = named(QListWidget(), "Steps"), Banner()
        self.list.setWordWrap(True)
        self.list.setItemDelegate(WrappingDelegate(self))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._show(steps, viewport)
        self.kind = named(QComboBox(), "What to assert")
        self.kind.addItems(list(_ASSERTIONS))
        self._value, self._absent = named(QLineEdit(), "Value"), QCheckBox("Must be absent")
        self._selector = named(QLineEdit(placeholderText="Where: a selector"), "Selector")
        self._selector.setFixedWidth(19 * GRID)
        add = button("Add", self._add, icon_name="plus")
        add.setDefault(True)
        hint = (
            "These steps run on each system's page for this test. A step that finds no target leaves that "
            "system unresolved; an assertion that does not hold fails it."
        )
        save = button("Save and run on every system", self._save, role="primary")
        self.setLayout(
            column(
                label("Scenario", "title"),
                label(hint, "muted", wrap=True),
                self.list,
                label("ASSERT, AFTER THE SELECTED STEP OR THE LAST", "section"),
                row(self.kind, self._value, self._selector, self._absent, add),
                self._clash,
                self.banner,
                row(button("Remove step", self._remove), STRETCH, button("Cancel", self.reject), save),
                gap=12,
                margin=3 * GRID,
            )
        )
        self.kind.currentTextChanged.connect(
            lambda kind: self._value.setPlaceholderText(_ASSERTIONS[kind][2])
        )
        self._value.setPlaceholderText(_ASSERTIONS["Text"][2])
        self._value.setFocus()

    def _show(self, steps: Sequence[ScenarioStep], viewport: Viewport | None) -> None:
        self._steps, self._viewport = list(steps), viewport
        self.list.clear()
        self.list.addItems([in_words(step.to_json()) for step in steps])

    def _add(self) -> bool:
        action, name, _ = _ASSERTIONS[self.kind.currentText()]
        given = {name: self._value.text().strip() or None, "selector": self._selector.text().strip() or None}
        try:
            step = validated(
                ScenarioStep, {"action": action, "present": not self._absent.isChecked(), **given}
            )
        except ProofdeskError as error:
            self.banner.error(f"This assertion is incomplete: {error}.")
            return False
        place = self.list.currentRow() + 1 or len(self._steps)
        self._steps.insert(place, step)
        self.list.insertItem(place, in_words(step.to_json()))
        self.list.setCurrentRow(place)
        for part in (self._value, self._selector):
            part.clear()
        self.banner.hide()
        return True

    def _remove(self) -> None:
        if (place := self.list.currentRow()) >= 0:
            del self._steps[place]
            self.list.takeItem(place)

    def _save(self) -> None:
        if (self._value.text() or self._selector.text()) and not self._add():
            return
        asked = (self._item_id, list(self._steps), self._viewport)

        def save(db: Db) -> str:
            from ....app.benchmarks.refcraft.scenarios import save_scenario

            return save_scenario(db, *asked)

        def ended(result: str | Clash) -> None:
            if isinstance(result, Clash):
                self._clash.report("this scenario", partial(self._show_theirs, result.unseen[self._scenario]))
            else:
                self._run(result)

        self._desk.bridge.write(
            self._guard.over([self._scenario], save), ended, self.banner.error, owner=self
        )

    def _show_theirs(self, saved: Any) -> None:
        from ....app.benchmarks.refcraft.scenarios import steps_in

        self._clash.offer_mine((self._steps, self._viewport), lambda mine: self._show(*mine))
        self._show(steps_in(saved), Viewport(*saved["viewport"]) if saved else None)
        self._guard.has_shown(self._scenario, saved)

    def _run(self, subject: str) -> None:
        desk = self._desk

        def work(progress: Progress) -> dict[str, int]:
            from ....app.benchmarks.refcraft.scenarios import run_scenarios

            return run_scenarios(desk.store, desk.captures, progress, only=subject)

        def done(found: dict[str, int]) -> None:
            desk.changed.emit()
            desk.told.emit("Scenario: {pass} passed, {fail} failed, {blocked} unresolved.".format(**found))

        if self._steps:
            desk.bridge.start("Running the scenario", work, done)
        self.accept()
