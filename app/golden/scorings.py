"""Every repair turn of a project, with the numbers that pixels, people and judges have given it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ...judge.repair.runs import MEASURED, PIXELS, RepairTask, Variant
from ...judge.repair.scoring import WORST_GAIN, RepairScore, turn_score
from ...judge.repair.trajectory import DIMENSIONS, Mode
from ...judge.stats.figure import MISSING, Interval
from ...storage.queries import facts, golden
from ...storage.rows import Db
from ..results.study import Sheet, Study
from .tasks import find_tasks

PEOPLE = "people"
_RUBRIC = tuple(name.lower() for name in DIMENSIONS)


@dataclass(frozen=True, slots=True)
class Taken:
    """One turn by one system."""

    item_id: str
    task: RepairTask
    variant: Variant
    number: int
    page: int
    """The tasks made from one page are one cluster."""
    domain: str
    pixels: RepairScore
    defect_gains: Sequence[float | None]


@dataclass(frozen=True, slots=True)
class Mark:
    """What one rater makes of a turn."""

    turn: Taken
    numbers: Mapping[str, float]
    """`score`, `in_box`, `out_of_box`, and from pixels also `gain`."""
    dimensions: Sequence[tuple[str, float]] = ()
    operators: Sequence[tuple[str, float]] = ()


@dataclass(frozen=True, slots=True)
class Scoring:
    rater: str
    measure: str
    """The number that is broken down and compared."""
    marks: Sequence[Mark] = field(repr=False)

    @property
    def bounds(self) -> Interval:
        return bounds_of(self.measure)


def bounds_of(measure: str) -> Interval:
    return (WORST_GAIN if measure == "gain" else 0, 100)


def taken_turns(db: Db) -> list[Taken]:
    tasks, measured = {each.task.id: each for each in find_tasks(db)}, facts.values(db, MEASURED)
    pages = {page.id: page for page in golden.pages(db)}
    clusters = {name: number for number, name in enumerate(sorted({page.name for page in pages.values()}))}
    return [
        Taken(
            each.item_id,
            task,
            each.variant,
            each.number,
            clusters[pages[task.page_id].name],
            pages[task.page_id].tags.get("domain", ""),
            RepairScore(**measured[each.item_id]["score"]),
            measured[each.item_id]["defects"],
        )
        for each in golden.taken_turns(db)
        if (task := tasks.get(each.task_id)) and each.item_id in measured
    ]


def scorings(mode: Mode, turns: Sequence[Taken], study: Study) -> Iterator[Scoring]:
    yield Scoring(PIXELS.name, "gain", [_by_pixels(turn) for turn in turns])
    sheets = [sheet_named(study, name, mode) for name in (*_RUBRIC, "collateral")]
    if mode != "macro" or not all(sheets):
        return
    rubric = [sheet for sheet in sheets if sheet]
    for rater in (None, *rubric[0].judges):
        answers = [shares(sheet, rater) for sheet in rubric]
        rated = {turn.item_id for turn in turns if all(turn.item_id in each for each in answers)}
        # Nobody can grade a turn that has no page, and leaving it out would reward failing.
        marks = [
            _by_rubric(turn, [0 if turn.pixels.failure else each[turn.item_id] for each in answers])
            for turn in turns
            if turn.item_id in rated or turn.pixels.failure
        ]
        if rated:
            yield Scoring(rater or PEOPLE, "score", marks)


def sheet_named(study: Study, name: str, mode: Mode) -> Sheet | None:
    """A question that another benchmark asks differently goes by a longer name."""
    return study.sheets.get(f"{name} (repair-{mode})") or study.sheets.get(name)


def shares(sheet: Sheet, judge: str | None) -> dict[str, float]:
    """By item, the answer from 0 to 100: the judge's, or else people's reference."""
    if judge is not None and judge not in sheet.judges:
        return {}
    codes, top = sheet.reference if judge is None else sheet.judges[judge].codes, len(sheet.labels) - 1
    return {
        item: 100 * int(code) / top
        for item, code in zip(sheet.items.ids, codes, strict=True)
        if code != MISSING
    }


def _by_pixels(turn: Taken) -> Mark:
    score, defects = turn.pixels, turn.task.steps[-turn.number].defects
    numbers = {"gain": max(score.gain, WORST_GAIN), "score": score.score}
    gains = [WORST_GAIN] * len(defects) if score.failure else turn.defect_gains
    parts = [
        (defect.operator, defect.dimension, max(gain, WORST_GAIN))
        for defect, gain in zip(defects, gains, strict=True)
        if gain is not None and defect.dimension
    ]
    return Mark(
        turn,
        numbers | {"in_box": score.in_box, "out_of_box": score.out_of_box},
        [(str(dimension), gain) for _, dimension, gain in parts],
        [(operator, gain) for operator, _, gain in parts],
    )


def _by_rubric(turn: Taken, answers: Sequence[float]) -> Mark:
    *rows, out_of_box = answers
    in_box = sum(rows) / len(rows)
    numbers = {"score": turn_score(in_box, out_of_box), "in_box": in_box, "out_of_box": out_of_box}
    return Mark(turn, numbers, list(zip(DIMENSIONS, rows, strict=True)))
