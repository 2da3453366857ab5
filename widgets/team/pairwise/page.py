"""A pairwise study's pairs, and what the votes say."""

from collections.abc import Sequence

from ....app.document.blocks import LinkedItems, Section
from ....app.results.reasons import told_by
from ....app.review.queue import Queue
from ....app.study.loading import load_study
from ....app.teams import pairwise
from ....app.teams.sections import preference_sections
from ....judge.system_colours import SystemColours
from ....judge.wording import counted
from ....storage.queries import items
from ....storage.queries.systems import names_as_added
from ...actions import KeyAction
from ...bridge import Latest
from ...controls import STRETCH, button, clear, column, scrolling
from ...desk import Desk
from ...document.section import SectionCard
from ...messages import EmptyState
from ...tab_page import TabPage, advice
from ...theme.tokens import GRID
from .dialog import PairsDialog


class PairsPage(TabPage):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._reads = desk, Latest(desk.bridge, self, slow=True)
        self._cards = column(gap=2 * GRID)
        self._area = scrolling(column(self._cards, STRETCH, margin=2 * GRID))
        self._empty = EmptyState(
            "columns",
            "No pairs yet",
            "Show people two systems' pages side by side, and rank the systems by what they prefer.",
            button("Make pairs…", self._make, role="primary"),
        )
        self.setLayout(column(self._area, self._empty))
        self._empty.hide()

    def action_list(self) -> Sequence[KeyAction]:
        return [KeyAction("pairs.make", "Make pairs…", self._make, "N")]

    def refresh(self) -> None:
        store = self._desk.store

        def read() -> tuple[list[str], list[Section], SystemColours]:
            with store.read() as db:
                pair_ids = items.search(db, [(pairwise.BENCHMARK, "pair")])
                systems = SystemColours(names_as_added(db))
            return pair_ids, preference_sections(load_study(store)) if pair_ids else [], systems

        self._reads.read(read, lambda found: self._show(*found))

    def _show(self, pair_ids: list[str], sections: list[Section], systems: SystemColours) -> None:
        self._area.setVisible(bool(pair_ids))
        self._empty.setVisible(not pair_ids)
        clear(self._cards)
        compare = button("Compare them myself", lambda: self._desk.review(Queue("Pairs", tuple(pair_ids))))
        text = f"Assign them under People. In Study, their questions are those of “{pairwise.BENCHMARK}”."
        self._cards.addWidget(advice(counted(len(pair_ids), "pair"), text, compare))
        if pair_ids and not sections:
            waiting = EmptyState(
                "chart-bar", "No votes yet", "Once people have chosen, the systems are ranked here."
            )
            waiting.setMinimumHeight(48 * GRID)
            self._cards.addWidget(waiting)
        for section in sections:
            self._cards.addWidget(card := SectionCard(section, systems))
            card.opened.connect(self._open)

    def _open(self, target: LinkedItems) -> None:
        item_ids = tuple(target.sheet.items.ids[target.places()])
        self._desk.review(Queue(target.title, item_ids, selection="picked", tells=told_by(target)))

    def _make(self) -> None:
        PairsDialog(self._desk, self).open()
