"""The grid of tasks by systems as one person may see it: its lines, and what each cell says."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ...judge.facts import NAME
from ...judge.judgments import Rater, Secret
from ...judge.records import Item, Task
from ...judge.stats.figure import Ints, Mask
from ...judge.system_colours import SystemColours
from ...judge.wording import counted
from ...storage.queries import arrangement, facts
from ...storage.queries.names import without_system
from ...storage.queries.systems import names_as_added
from ...storage.rows import Db, get_many
from ...storage.store import Store
from ..review.blindness import secrets
from ..review.route import still_to_grade
from ..review.rows import ListedItem, rows
from ..study.grid import CaseGrid
from ..study.loading import load_study
from ..study.study import QuestionSheet, RaterAnswers, Study

RULED, PEOPLE_DIFFER, JUDGE_DIFFERS = "ruling", "people differ", "judge differs"


class GridLine(NamedTuple):
    """A case, or the heading of a task that has several."""

    rows: range
    task: int | None
    """For a heading, the task's place among all."""


@dataclass(frozen=True)
class GridCell:
    item_ids: list[str]
    text: str
    secrets: dict[str, frozenset[Secret]]
    """What it gives away, by item id."""
    is_covered: bool = False
    has_value: bool = False
    """Otherwise `text` says why not."""
    has_best: bool = False
    """Whether a YES is good, and a NO bad."""
    marks: tuple[str, ...] = ()
    answers: str = ""
    """Every rater's, a line each."""


@dataclass(frozen=True)
class LineCaption:
    title: str
    instruction: str
    items: dict[str, ListedItem]
    """The first of each system, for its picture."""
    is_test: bool = False


@dataclass(frozen=True)
class GridSource:
    """All that is read from the project to make a person's grids."""

    study: Study
    sheets: dict[str, QuestionSheet]
    to_grade: set[str]
    colours: SystemColours
    is_whole: bool

    @classmethod
    def read(cls, store: Store, person: Rater, *, around: Sequence[str] | None = None) -> Self:
        """With `around`, only the tasks of these few items."""
        with store.read() as db:
            task_ids = (
                None
                if around is None
                else list({each.task_id for each in get_many(db, Item, around).values()})
            )
        study = load_study(store, task_ids=task_ids)
        with store.read() as db:
            laid_out = {name: _laid_out(db, sheet) for name, sheet in study.sheets.items()}
            sheets = {name: sheet for name, sheet in laid_out.items() if len(sheet.items)}
            colours = SystemColours(names_as_added(db))
            shown = (
                None if around is None else [each for sheet in sheets.values() for each in sheet.items.ids]
            )
            return cls(study, sheets, still_to_grade(db, person, among=shown), colours, around is None)


def _laid_out(db: Db, sheet: QuestionSheet) -> QuestionSheet:
    """In the order that the lead gave the tasks, and without pairs, which belong under no one system."""
    if not (sheet.items.rival.named.any() or arrangement.places(db)):
        return sheet
    places = {sheet.items.ids[place]: place for place in np.flatnonzero(~sheet.items.rival.named)}
    return sheet[np.array([places[each] for each in arrangement.arranged(db, list(places))], np.int64)]


@dataclass(frozen=True)
class PersonsGrid:
    grid: CaseGrid
    person: Rater
    to_grade: Mask

    @classmethod
    def of(cls, grid: CaseGrid, person: Rater, to_grade: Collection[str]) -> Self:
        """It works out all that is slow, so that cells can be asked for while painting."""
        made = cls(grid, person, _among(grid, to_grade))
        for system in grid.systems:
            grid.values_of(system)
            made.cell(made.line(0), system, np.zeros_like(made.to_grade))
        return made

    def among(self, item_ids: Collection[str]) -> Mask:
        return _among(self.grid, item_ids)

    def rows_with(self, item_ids: Collection[str]) -> Mask:
        return self.grid.count_in_rows(_among(self.grid, item_ids)) > 0

    def lines(self, wanted: Mask, *, folded: Collection[int]) -> Ints:
        """Numbers for `line`, of the `wanted` rows under their tasks' headings."""
        grid, shown = self.grid, np.flatnonzero(wanted)
        starts = grid.task_starts
        tasks = np.searchsorted(starts, shown, "right") - 1
        is_headed = (np.diff(starts) > 1) | grid.sheet.items.check.named[grid.examples[starts[:-1]]]
        headed = np.unique(tasks[is_headed[tasks]])
        shown = shown[~(is_headed[tasks] & np.isin(tasks, list(folded)))]
        return np.append(~headed, shown)[np.argsort(np.r_[starts[headed], shown], kind="stable")]

    def line(self, number: int) -> GridLine:
        if number >= 0:
            return GridLine(range(number, number + 1), None)
        starts = self.grid.task_starts
        return GridLine(range(starts[~number], starts[~number + 1]), ~number)

    def in_cells(self, numbers: Ints, systems: Sequence[str]) -> Mask:
        """The items that these systems have in these lines."""
        grid = self.grid
        is_chosen = np.zeros(len(grid.task_starts) - 1, bool)
        is_chosen[~numbers[numbers < 0]] = True
        chosen = np.repeat(is_chosen, np.diff(grid.task_starts))
        chosen[numbers[numbers >= 0]] = True
        return np.asarray(chosen[grid.rows] & grid.sheet.items.system.where(*systems))

    def cell(self, line: GridLine, system: str, covered: Mask) -> GridCell:
        """A `covered` item shows no answer, and no picture either, which would tell whose attempt it is."""
        grid, items = self.grid, self.grid.items_in(line.rows, system)
        if not len(items):
            return GridCell([], "–", {})
        item_ids, of_others = grid.sheet.items.ids[items].tolist(), self._of_others[items]
        is_case, is_alone = line.task is None, len(items) == grid.count_items(line.rows)
        if covered[items].any():
            # Where no other system made an attempt, the column alone tells whose it is.
            told = dict.fromkeys(item_ids, secrets(system=is_alone))
            return GridCell(item_ids, "covered" if of_others.any() else "to grade", told, is_covered=True)
        told = {
            item_id: secrets(system=is_case or is_alone, answers=is_answered)
            for item_id, is_answered in zip(item_ids, of_others, strict=True)
        }
        masks = {RULED: grid.ruled, PEOPLE_DIFFER: grid.people_differ, JUDGE_DIFFERS: grid.judge_differs}
        marks = [mark for mark, mask in masks.items() if mask[items].any()]
        if is_case and len(items) > 1:
            marks.append(counted(len(items), "run"))
        return GridCell(
            item_ids,
            grid.in_words(line.rows, system),
            told,
            has_value=bool(grid.answered[items].any()),
            has_best=grid.has_best,
            marks=tuple(marks),
            answers="\n\n".join(map(self._every_answer, items[:10].tolist())).strip() if is_case else "",
        )

    def captions(self, db: Db, numbers: Sequence[int]) -> list[LineCaption]:
        grid, items = self.grid, self.grid.sheet.items
        lines = [self.line(number) for number in numbers]
        firsts = [
            {system: its[0] for system in grid.systems if len(its := grid.items_in(line.rows, system))}
            for line in lines
        ]
        item_ids = list({items.ids[item] for some in firsts for item in some.values()})
        listed = {each.item_id: each for each in rows(db, self.person, item_ids, blind=True)}
        tasks = get_many(db, Task, (items.task.name_of(grid.examples[line.rows.start]) for line in lines))
        names = facts.values(db, NAME, item_ids)

        def caption(line: GridLine, first: dict[str, int]) -> LineCaption:
            system, item = next(iter(first.items()))
            task, row = tasks.get(items.task.name_of(item)), listed.get(items.ids[item])
            if task is None or row is None:  # withdrawn since the grid was read
                return LineCaption("", "", {})
            if line.task is not None:
                return LineCaption(task.key, task.instruction, {})
            name = without_system(names.get(row.item_id, ""), system) if row.title == task.key else ""
            pictured = {
                each: listed[items.ids[its]] for each, its in first.items() if items.ids[its] in listed
            }
            return LineCaption(name or row.title, row.instruction, pictured, bool(items.check.name_of(item)))

        return list(map(caption, lines, firsts))

    def _every_answer(self, item: int) -> str:
        grid, sheet = self.grid, self.grid.sheet
        said = [
            f"{each.rater.name}: {grid.label(each.codes[item], each.numbers[item])}"
            for each in self._raters
            if not np.isnan(each.numbers[item])
        ]
        if grid.ruled[item]:
            code, number = sheet.rulings.codes[item], sheet.rulings.numbers[item]
            said.insert(0, f"Ruling: {'cannot be graded' if np.isnan(number) else grid.label(code, number)}")
        return "\n".join(said)

    @property
    def _raters(self) -> list[RaterAnswers]:
        return [*self.grid.sheet.people.values(), *self.grid.sheet.judges.values()]

    @cached_property
    def _of_others(self) -> Mask:
        given = (each.status.named for each in self._raters if each.rater.id != self.person.id)
        return np.asarray(np.any([self.grid.ruled, *given], axis=0))


def _among(grid: CaseGrid, item_ids: Collection[str]) -> Mask:
    ids = grid.sheet.items.ids
    return np.fromiter(map(set(item_ids).__contains__, ids), bool, len(ids))
