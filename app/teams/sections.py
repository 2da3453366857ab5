"""Preferences, box agreement and causes of failure, as sections of the results."""

import numpy as np

from ...judge.causes import CAUSES
from ...judge.questions import BOTH_BAD, TIE
from ...judge.stats.figure import Ints
from ...judge.wording import counted
from ...storage.store import Store
from ..document.blocks import (
    PERCENT,
    SIGNED,
    Bar,
    Bars,
    Charts,
    LinkedItems,
    Note,
    Section,
    ShownFigure,
    Table,
)
from ..study.study import QuestionSheet, Study
from . import adjudication, boxes, causes, pairwise


def cause_sections(store: Store, study: Study) -> list[Section]:
    with store.read() as db:
        found, faulty = causes.items_by_cause(db), adjudication.faulty_cases(db)
    sections = []
    if any(any(by_cause.values()) for by_cause in found.values()):
        names = (*CAUSES, causes.DISPUTED)
        table = Table(
            "Items by cause",
            ("System", *(name.capitalize() for name in names)),
            [(system, *(len(by_cause[name]) for name in names)) for system, by_cause in found.items()],
            targets={
                (row, column): target
                for row, (system, by_cause) in enumerate(found.items())
                for column, name in enumerate(names, 1)
                if (target := _linked(f"{system}: {name}", set(by_cause[name]), study))
            },
        )
        sentence = (
            "A site that failed counts against its system. An item on which the testing agent failed, "
            "or that could not be loaded, is left out unless a person gave it a verdict of their own."
        )
        sections.append(Section("Whose failure it was", sentence, [table]))
    if faulty:
        rows = [(case.title, case.instruction, case.reason, len(case.items)) for case in faulty]
        items = counted(sum(len(case.items) for case in faulty), "item")
        sentence = f"{counted(len(faulty), 'test case')} ruled faulty: {items} left out, for every system."
        table = Table("Left out", ("Test case", "Instruction", "Reason", "Items"), rows)
        sections.append(Section("Faulty test cases", sentence, [table], "warning"))
    return sections


def _linked(title: str, item_ids: set[str], study: Study) -> LinkedItems | None:
    """Under the question that is asked of most of them."""
    found = [
        (sheet, np.flatnonzero([each in item_ids for each in sheet.items.ids]))
        for sheet in study.sheets.values()
        if item_ids
    ]
    best = max(found, key=lambda each: len(each[1]), default=None)
    return LinkedItems.of(title, *best) if best and len(best[1]) else None


def preference_sections(study: Study, rater: str | None = None) -> list[Section]:
    found = pairwise.preferences(study, rater)
    return [_preference(study.sheets[name], each) for name, each in found.items() if any(each.votes.values())]


def box_sections(store: Store) -> list[Section]:
    with store.read() as db:
        found = boxes.compare_boxes(db)
    rows: list[tuple[str | int | ShownFigure, ...]] = [
        (
            f"{each.first} and {each.second}",
            each.question,
            *(ShownFigure(at.f1, PERCENT) for at in each.by_iou.values()),
            each.by_iou["0.5"].n_items,
            each.by_iou["0.5"].both_empty,
        )
        for each in found
    ]
    headings = ("Raters", "Question", "IoU 0.25", "IoU 0.5", "IoU 0.75", "Shared items", "Neither drew")
    sentence = (
        "The share of two raters' boxes that pair up one to one, with the same label and at least this "
        "overlap. Small controls lose overlap quickly, so read 0.25 for those."
    )
    return [Section("Agreement on boxes", sentence, [Table("F1", headings, rows)])] if rows else []


def _pairs_of(sheet: QuestionSheet, system: str) -> LinkedItems:
    def places() -> Ints:
        return np.flatnonzero(sheet.items.system.where(system) | sheet.items.rival.where(system))

    return LinkedItems(f"Pairs with {system}", sheet, places, by_answers=False)


def _preference(sheet: QuestionSheet, found: pairwise.Preferences) -> Section:
    name, systems = sheet.name, found.systems.items()
    reach = max((abs(end) for _, each in systems for end in each.strength.interval or ()), default=1)
    charts = (
        Bars(
            "Win rate",
            [Bar(system, each.win_rate, _pairs_of(sheet, system), system=system) for system, each in systems],
            PERCENT,
            (0, 1),
        ),
        Bars(
            "Bradley-Terry strength",
            [Bar(system, each.strength, _pairs_of(sheet, system), system=system) for system, each in systems],
            SIGNED,
            (-reach, reach),
        ),
    )
    notes = [
        f"{counted(sum(found.votes.values()), 'vote')}: {found.votes[TIE]:,} tied, as half a win each, and",
        f"{found.votes[BOTH_BAD]:,} “both bad”, left out.",
        f"The left side won {PERCENT.full(found.left_share)}.",
        *sorted({f"Note: {text}." for _, each in systems for text in each.strength.warnings}),
    ]
    return Section(
        f"Preferences: {name.replace('_', ' ')}", _finding(found), [Charts(charts), Note(" ".join(notes))]
    )


def _finding(found: pairwise.Preferences) -> str:
    (name, first), *rest = found.systems.items()
    if first.strength.interval is None:
        return "There are too few votes to rank the systems."
    floor = first.strength.interval[0]
    if close := [other for other, each in rest if not each.strength.below(floor)]:
        others = f"that of {close[0]}" if len(close) == 1 else f"those of {len(close):,} other systems"
        return f"{name} leads, but its interval overlaps {others}."
    return f"{name} is preferred to every other system."
