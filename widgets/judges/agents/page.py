"""Choosing an agent and its tasks, and watching it run."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from ....app.agents.request import AgentRequest
from ....app.agents.runs import AgentRun
from ....app.judging import judges
from ....storage.store import Store
from ...bridge import Latest
from ...controls import STRETCH, ElidedLabel, button, column, frame, label, row, scrolling
from ...desk import Desk
from ...messages import Banner
from ...theme.tokens import GRID
from ..run_panel import RunPanel
from .form import AgentForm
from .paths import choose_output
from .training import TrainingCards


class AgentsPage(QWidget):
    def __init__(self, desk: Desk, leave: Callable[[], object]) -> None:
        super().__init__()
        self._desk = desk
        self._listing = Latest(desk.bridge, self)
        self._report, self._form, self.panel = (
            Banner(),
            AgentForm(),
            RunPanel(desk, "Run the agent", "Running the agent", action_id="agent.run", key="Ctrl+Shift+R"),
        )
        self.training = TrainingCards(desk, self._report)
        self.training.setFixedWidth(45 * GRID)
        export = button("Export hierarchical runs", partial(choose_output, self, "outputs", self.export))
        back = button("Back to judges", leave, icon_name="arrow-left")
        purpose = ElidedLabel(
            "Have a model or your own command build the tasks' pages, then grade them.", "muted"
        )
        title = label("Agents under test", "title")
        heading = row(title, purpose, STRETCH, row(export, back), gap=2 * GRID, margin=(2 * GRID, 12))
        next_run = column(label("Next run", "strong"), self._form, self.panel, gap=12, margin=2 * GRID)
        cards = row(column(frame("card", next_run), STRETCH), self.training, gap=2 * GRID)
        body = scrolling(column(self._report, cards, gap=2 * GRID, margin=2 * GRID))
        self.setLayout(column(frame("top-bar", heading), body, gap=0))
        self._form.changed.connect(self._offer)
        self.panel.changed.connect(lambda: self._form.setEnabled(not self.panel.is_running()))
        self.panel.finished.connect(self.training.refresh)

    def refresh(self) -> None:
        self._listing.read(partial(_models, self._desk.store), self._form.offer)
        self.training.refresh()

    def export(self, out: str) -> None:
        project, report = self._desk.project, self._report
        self._desk.bridge.start(
            "Exporting",
            lambda _: project.export_agent_pages(out),
            lambda result: report.say(f"Attempts written to {out}: {result['attempts']:,}."),
            report.error,
            owner=self,
        )

    def _offer(self) -> None:
        store, chosen = self._desk.store, self._form.options()

        def plan() -> AgentRun:
            return AgentRun(store, AgentRequest.of(**chosen))

        self.panel.offer(
            lambda: plan().forecast(), lambda options, progress: plan().through(options, progress)
        )


def _models(store: Store) -> list[str]:
    with store.read() as db:
        return [name for name, each in judges.judges(db).items() if not each.is_function]
