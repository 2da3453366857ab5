"""The list of judges, and the pages of the chosen one."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from ...app.judging import overview
from ...app.judging.overview import JudgeOverview
from ...app.judging.recorded import RecordedJudge, recorded_judges
from ...judge.wording import counted
from ...storage.store import Store
from ..actions import KeyAction
from ..bridge import Latest
from ..controls import STRETCH, ElidedLabel, button, column, frame, row
from ..desk import Desk
from ..entry_list import Entry, EntryList
from ..key_button import KeyButton
from ..messages import EmptyState
from ..theme.tokens import GRID
from ..top_bar import top_bar
from ..workspace import Workspace
from .agents.page import AgentsPage
from .prompts_page import PromptsPage
from .recorded_page import RecordedPage
from .run_page import RunPage
from .run_panel import RunPanel
from .settings_page import SettingsPage
from .tester_page import TesterPage
from .versions_page import VersionsPage

_TABS = ("Run", "Settings", "Prompts", "Versions", "Tester")
_RUN, _SETTINGS, _PROMPTS, _VERSIONS, _TESTER = range(len(_TABS))
_PURPOSE = "Models that answer the same questions as people, from the same evidence."
_Listed = JudgeOverview | RecordedJudge


class JudgesWorkspace(Workspace):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._latest = Latest(desk.bridge, self)
        self._judges: list[_Listed] = []
        self._chosen = ""
        self._adding = False
        self.run_page, self._settings = RunPage(desk), SettingsPage(desk)
        self._prompts, self._versions = PromptsPage(desk), VersionsPage(desk)
        self.tester, self._recorded = TesterPage(desk), RecordedPage(desk)
        self.agents = AgentsPage(desk, lambda: self._halves.setCurrentIndex(0))
        self._halves = QStackedWidget()
        self._empty = EmptyState(
            "robot",
            "No judges yet",
            "A vision model can answer the same questions as people, from the same evidence. "
            "Use a hosted one or a server on this computer, or import a run that has a judge's verdicts.",
            button("Add a judge", self._add, icon_name="plus", role="primary"),
            button("Import…", desk.import_requested.emit),
        )
        self._pages = QStackedWidget()
        tabbed = self.run_page, self._settings, self._prompts, self._versions, self.tester
        for page in (*tabbed, self._recorded, self._empty):
            self._pages.addWidget(page)
        self._pages.setCurrentWidget(self._empty)
        self._list = EntryList("Judges")
        self._tabs = QTabBar(expanding=False)
        self._tabs.setAccessibleName("Pages")
        for title in _TABS:
            self._tabs.addTab(title)
        self._tab_bar = frame("top-bar", row(self._tabs, STRETCH, margin=(GRID, 0)))
        self._lay_out()
        self._list.itemSelectionChanged.connect(self._judge_picked)
        self._tabs.currentChanged.connect(self._pages.setCurrentIndex)
        self._settings.saved.connect(self._saved)
        self._settings.cancelled.connect(self._stop_adding)
        if self._settings.has_new_judge:
            self._add()

    def action_list(self) -> Sequence[KeyAction]:
        page = self.run_page
        panels = page.panel, self.tester.panel, self.agents.panel

        def on_run_page() -> bool:
            return page.isVisible()

        def running() -> list[RunPanel]:
            return [panel for panel in panels if panel.isVisible() and panel.is_running()]

        def turn_to(tab: int) -> KeyAction:
            def is_offered() -> bool:
                return self._tabs.isVisible() and self._tabs.isTabEnabled(tab)

            show = partial(self._tabs.setCurrentIndex, tab)
            return KeyAction(f"judge.{_TABS[tab].lower()}.show", _TABS[tab], show, str(tab + 1), is_offered)

        return (
            *map(turn_to, range(len(_TABS))),
            KeyAction("judge.add", "Add a judge", self._add, "Ctrl+N"),
            page.panel.action._replace(title="Run the judge"),
            self.tester.panel.action,
            KeyAction("agent.open", "Agents under test and training data", self._show_agents, "Ctrl+G"),
            self.agents.panel.action,
            page.try_action,
            KeyAction(
                "judge.pause",
                "Pause or resume",
                lambda: running()[0].toggle_pause(),
                "Ctrl+P",
                lambda: bool(running()),
            ),
            KeyAction(
                "judge.cancel", "Cancel the run", lambda: running()[0].cancel(), when=lambda: bool(running())
            ),
            KeyAction("judge.next", "Next request", partial(page.request.step, 1), "Alt+Right", on_run_page),
            KeyAction(
                "judge.previous", "Previous request", partial(page.request.step, -1), "Alt+Left", on_run_page
            ),
        )

    def refresh(self) -> None:
        self._latest.read(partial(_read_judges, self.desk.store), self._present)
        if self._halves.currentWidget() is self.agents:
            self.agents.refresh()

    def unsaved(self) -> str | None:
        return (
            "A judge has edits that are not saved." if self._prompts.edited or self._settings.edited else None
        )

    def _lay_out(self) -> None:
        keymap, actions = self.desk.keymap, {action.id: action for action in self.action_list()}
        add = KeyButton.of(keymap, actions["judge.add"], "Add a judge", look="plain")
        agents = KeyButton.of(keymap, actions["agent.open"], "Agents under test", look="plain")
        head = top_bar("Judges", None, ElidedLabel(_PURPOSE, "muted"), STRETCH, row(agents, add))
        judges = QWidget()
        judges.setLayout(
            column(head, row(self._list, column(self._tab_bar, self._pages, gap=0), gap=0), gap=0)
        )
        for half in (judges, self.agents):
            self._halves.addWidget(half)
        self.setLayout(column(self._halves))
        self._list.hide()
        self._tab_bar.hide()

    def _present(self, judges: list[_Listed]) -> None:
        self._judges = judges
        with QSignalBlocker(self._list):
            self._list.show_entries(map(_entry, judges))
        self._list.setVisible(bool(judges))
        if not self._adding:
            self._stop_adding()

    def _stop_adding(self) -> None:
        """Show the judge that was chosen before, or the first."""
        self._adding, names = False, [_entry(each).name for each in self._judges]
        if names:
            with QSignalBlocker(self._list):
                self._list.setCurrentRow(names.index(self._chosen) if self._chosen in names else 0)
            self._judge_picked()
        else:
            self._show_without_tabs(self._empty)

    def _judge_picked(self) -> None:
        if picked := self._list.selectedItems():
            self._chosen, self._adding = picked[0].text(), False
            judge = self._judges[self._list.row(picked[0])]
            if isinstance(judge, JudgeOverview):
                self._show_standing(judge)
            else:
                self._recorded.show_judge(judge)
                self._show_without_tabs(self._recorded)

    def _show_without_tabs(self, page: QWidget) -> None:
        self._tab_bar.hide()
        self._pages.setCurrentWidget(page)

    def _show_standing(self, standing: JudgeOverview) -> None:
        judge = standing.judge
        self._versions.show_standing(standing)
        for tab in (_RUN, _SETTINGS, _PROMPTS, _TESTER):
            self._tabs.setTabEnabled(tab, not judge.is_function)
        if not judge.is_function:
            self.run_page.show_standing(standing)
            self._settings.show_judge(judge)
            self._prompts.show_judge(judge)
            self.tester.show_judge(judge)
        self._tab_bar.show()
        self._pages.setCurrentIndex(self._tabs.currentIndex())

    def _show_agents(self) -> None:
        self._halves.setCurrentWidget(self.agents)
        self.setFocus()
        self.agents.refresh()

    def _add(self) -> None:
        self._halves.setCurrentIndex(0)
        self._adding = True
        self._list.clearSelection()
        self._show_without_tabs(self._settings)
        self._settings.show_judge(None)

    def _saved(self, name: str) -> None:
        if self._adding:
            self._tabs.setTabEnabled(_RUN, True)
            self._tabs.setCurrentIndex(_RUN)
        self._chosen, self._adding = name, False
        self.setFocus()  # the field that had the keyboard is about to be hidden
        self.desk.changed.emit()


def _read_judges(store: Store) -> list[_Listed]:
    """Those that can be run come first."""
    standings = overview.standings(store)
    with store.read() as db:
        return [*standings, *recorded_judges(db)]


def _entry(judge: _Listed) -> Entry:
    if isinstance(judge, JudgeOverview):
        answers = counted(judge.current.outcomes.get("answered", 0), "answer")
        return Entry("robot", judge.judge.name, f"{answers} · {judge.judge.rater.settings['model']}")
    if judge.members:
        return Entry("stack", judge.name, f"An ensemble of {len(judge.members)}")
    return Entry("archive", judge.name, counted(judge.outcomes.get("answered", 0), "recorded answer"))
