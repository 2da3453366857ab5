"""Team: progress, assignment and files for the lead; in a pack, the person's own work and sending it back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from ...app.results.document import Section
from ...app.review.queue import Queue
from ...app.teams import pairwise, sections
from ...app.teams.overview import Team, overview
from ...app.teams.wording import count
from ...storage.queries import items, protocols
from ...storage.store import Store
from ..actions import Action
from ..bridge import Latest
from ..controls import STRETCH, button, clear, column, frame, label, row, scrolling
from ..desk import Desk
from ..messages import Banner
from ..pairwise.dialog import PairsDialog
from ..results.section import SectionCard
from ..theme.tokens import GRID
from ..workspace import Workspace
from .assign_dialogs import AssignDialog, ReassignDialog
from .exchange import Exchange
from .people import coverage_card, people_card, progress_of


@dataclass(frozen=True, slots=True)
class _Shown:
    team: Team
    benchmarks: Sequence[str]
    pair_ids: tuple[str, ...]

    @classmethod
    def read(cls, store: Store) -> "_Shown":
        with store.read() as db:
            pair_ids = items.search(db, [(pairwise.BENCHMARK, "pair")])
            return cls(overview(db), list(protocols.in_force(db)), tuple(pair_ids))


class TeamWorkspace(Workspace):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._shown: _Shown | None = None
        self._reads, self._slow_reads = (
            Latest(desk.bridge, self, slow=True),
            Latest(desk.bridge, self, slow=True),
        )
        self.banner, self._cards, self._figures = Banner(), column(gap=2 * GRID), column(gap=2 * GRID)
        self.exchange = Exchange(desk, self, self.banner)
        self._actions = self._pack_actions() if desk.pack_owner else self._study_actions()
        page = scrolling(
            column(self.banner, self._cards, self._figures, STRETCH, gap=2 * GRID, margin=2 * GRID)
        )
        self.setLayout(column(self._top_bar(), page, gap=0))

    def action_list(self) -> Sequence[Action]:
        return self._actions

    def refresh(self) -> None:
        store = self.desk.store
        self._reads.read(partial(_Shown.read, store), self._show, self.banner.error)
        if not self.desk.pack_owner:
            self._slow_reads.read(
                lambda: [*sections.preference_sections(store), *sections.box_sections(store)],
                self._show_figures,
            )

    def _study_actions(self) -> list[Action]:
        exchange = self.exchange
        return [
            Action("team.assign", "Assign…", self._assign, "A"),
            Action("team.pack", "Write packs…", self._pack, "P"),
            Action("team.merge", "Merge…", exchange.choose_files_to_merge, "M"),
            Action("team.refresh", "Refresh", self.desk.changed.emit, "F5"),
            Action("team.share", "Share one queue…", self._share_queue),
            Action("team.server", "Copy to a shared database…", exchange.choose_server),
            Action("team.copy", "Copy to a file…", exchange.choose_copy_file),
            Action("team.verify", "Check the project for damage", exchange.verify),
        ]

    def _pack_actions(self) -> list[Action]:
        return [
            Action("team.return", "Send back my work…", self.exchange.choose_work_file, "S"),
            Action("team.merge", "Add a newer pack…", self.exchange.choose_files_to_merge, "M"),
        ]

    def _top_bar(self) -> QWidget:
        bar = row(
            label("My work" if self.desk.pack_owner else "Team", "title"), STRETCH, margin=(2 * GRID, 12)
        )
        first, *others = self._actions[:3]
        for made in (
            button(first.title, first.run, role="primary"),
            *(button(a.title, a.run) for a in others),
        ):
            bar.addWidget(made)
        if rest := self._actions[3:]:
            menu, more = QMenu(self), button("More", icon_name="dots-three")
            for action in rest:
                menu.addAction(action.title, action.run)
            more.setMenu(menu)
            bar.addWidget(more)
        return frame("top-bar", bar)

    def _show(self, shown: _Shown) -> None:
        self._shown = shown
        clear(self._cards)
        for card in self._own_cards(shown.team) if self.desk.pack_owner else self._study_cards(shown):
            self._cards.addWidget(card)

    def _study_cards(self, shown: _Shown) -> list[QWidget]:
        team = shown.team
        gaps = Queue("Gaps", tuple(team.gap_items), selection="picked")
        openers: dict[str, Callable[[], object]] = {
            "gaps": partial(self.desk.review, gaps),
            "faulty": partial(self.desk.workspace_requested.emit, "adjudicate"),
        }
        cards = [coverage_card(team, openers)]
        if not team.assigned and not team.shared_queue:
            steps = (
                "Assign the items, send each person their pack, and merge the work that they send back. A pack "
                "is one file with no system names, judges' output or other people's answers in it."
            )
            cards.append(_advice("Grade as a team", steps, button("Assign items…", self._assign)))
        if team.people:
            cards.append(people_card(team.people, self._reassign if team.assigned else None))
        make = button("Make pairs…", lambda: PairsDialog(self.desk, self).open())
        if shown.pair_ids:
            compare = button("Compare them", partial(self.desk.review, Queue("Pairs", shown.pair_ids)))
            text = f"{count(len(shown.pair_ids), 'pair')}. Their criteria are the protocol “{pairwise.BENCHMARK}”."
            return [*cards, _advice("Pairwise study", text, make, compare)]
        text = "Show people two systems' pages side by side, and rank the systems by what they prefer."
        return [*cards, _advice("Pairwise study", text, make)]

    def _own_cards(self, team: Team) -> list[QWidget]:
        advice = (
            "Send back your work whenever you like, as often as you like. The file is small, and holds all of "
            "your answers so far."
        )
        return [
            frame(
                "card",
                column(
                    label(name, "title"),
                    progress_of(person),
                    label(advice, "muted", wrap=True),
                    margin=2 * GRID,
                ),
            )
            for name, person in team.people.items()
        ]

    def _show_figures(self, found: list[Section]) -> None:
        clear(self._figures)
        for section in found:
            self._figures.addWidget(SectionCard(section))

    def _assign(self) -> None:
        if shown := self._shown:
            graders = [name for name, person in shown.team.people.items() if person.answered]
            AssignDialog(self.desk, self, shown.team.assigned, graders, shown.benchmarks).open()

    def _reassign(self, name: str) -> None:
        if shown := self._shown:
            ReassignDialog(
                self.desk, self, name, [each for each in shown.team.assigned if each != name]
            ).open()

    def _pack(self) -> None:
        if self._shown and self._shown.team.assigned:
            self.exchange.choose_pack_folder(self._shown.team.assigned)
        else:
            self.banner.say(
                "A pack holds one person's items, so assign some first.",
                remedy=("Assign items…", self._assign),
            )

    def _share_queue(self) -> None:
        dialog = QInputDialog(self)
        dialog.setWindowTitle("Share one queue")
        dialog.setLabelText(
            "People who open this project draw items from one queue.\nPeople for each item (0 turns it off):"
        )
        dialog.setIntRange(0, 99)
        dialog.setIntValue((self._shown and self._shown.team.shared_queue) or 1)
        dialog.intValueSelected.connect(self._set_overlap)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _set_overlap(self, overlap: int) -> None:
        share = partial(self.desk.project.share_queue, overlap or None)
        self.desk.bridge.write(share, lambda _: self.desk.changed.emit(), self.banner.error, owner=self)


def _advice(title: str, text: str, *buttons: QWidget) -> QWidget:
    line = row(
        column(label(title, "strong"), label(text, "muted", wrap=True), gap=2),
        GRID,
        *buttons,
        margin=2 * GRID,
    )
    line.setStretch(0, 1)
    return frame("card", line)
