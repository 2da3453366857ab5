"""What the repair turns add up to. Intervals treat the tasks of one golden page as one cluster."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from ...judge.repair.runs import Variant
from ...judge.repair.trajectory import MODES, Mode
from ...judge.stats import coefficients, means
from ...judge.stats.figure import Figure, Interval
from ...judge.stats.resampling import Groups, Resamples
from ...storage.store import Store
from ..results.loading import load_study
from ..results.study import Sheet, Study
from .scorings import PEOPLE, Mark, Scoring, Taken, bounds_of, scorings, shares, sheet_named, taken_turns

_RANK_BINS = 20


@dataclass(frozen=True, slots=True)
class Mean:
    figure: Figure
    item_ids: Sequence[str]


@dataclass(frozen=True, slots=True)
class SystemResult:
    variant: Variant
    means: Mapping[str, Mean]
    breakdowns: Mapping[str, Mapping[str, Mean]]
    """Of the scoring's measure, by `turn`, `operator`, `dimension` and `domain`."""
    failed: int
    pasted: int

    def to_json(self) -> dict[str, Any]:
        parts = {f"by_{name}": _figures(found) for name, found in self.breakdowns.items()}
        return _figures(self.means) | parts | {"failed": self.failed, "pasted": self.pasted}


@dataclass(frozen=True, slots=True)
class RaterResult:
    scoring: Scoring
    systems: Mapping[Variant, SystemResult]
    snowballing: Mapping[Variant, Mean]
    """For a chained system: its turns after the first, minus the same turns from the correct state."""
    captions: Mapping[Variant, Mean]
    """For a system with captions: minus the same turns without."""

    def to_json(self) -> dict[str, Any]:
        return {
            "measure": self.scoring.measure,
            "systems": {variant.system_name: each.to_json() for variant, each in self.systems.items()},
            "snowballing": _figures({v.system_name: each for v, each in self.snowballing.items()}),
            "captions": _figures({v.system_name: each for v, each in self.captions.items()}),
        }


@dataclass(frozen=True, slots=True)
class ModeResult:
    mode: Mode
    raters: Mapping[str, RaterResult]
    against_people: Mapping[str, Mapping[str, Figure]]
    """By rater: `spearman`, and for pixels also `agreement` on the verdict."""
    sheet: Sheet | None

    def to_json(self) -> dict[str, Any]:
        agreed = {
            r: {name: f.to_json() for name, f in found.items()} for r, found in self.against_people.items()
        }
        return {
            "raters": {name: each.to_json() for name, each in self.raters.items()},
            "against_people": agreed,
        }


def repair_results(store: Store, study: Study | None = None) -> list[ModeResult]:
    with store.read() as db:
        turns = taken_turns(db)
    if not turns:
        return []
    study = study or load_study(store)
    by_mode = {mode: [turn for turn in turns if turn.task.recipe.mode == mode] for mode in MODES}
    return [_of_mode(mode, some, study) for mode, some in by_mode.items() if some]


def _of_mode(mode: Mode, turns: Sequence[Taken], study: Study) -> ModeResult:
    pixels, *others = every = list(scorings(mode, turns, study))
    sheet = sheet_named(study, "outcome", mode)
    verdicts = shares(sheet, None) if sheet else {}
    rubric = next((each for each in others if each.rater == PEOPLE), None)
    people = {m.turn.item_id: m.numbers["score"] for m in rubric.marks} if rubric else verdicts
    against = {each.rater: {"spearman": _spearman(each, people)} for each in every if each is not rubric}
    against[pixels.rater]["agreement"] = _same_verdict(turns, verdicts)
    return ModeResult(mode, {each.rater: _of_rater(each) for each in every}, against, sheet)


def _of_rater(scoring: Scoring) -> RaterResult:
    marks: dict[Variant, list[Mark]] = defaultdict(list)
    for mark in sorted(scoring.marks, key=lambda mark: mark.turn.variant.system_name):
        marks[mark.turn.variant].append(mark)
    snowballing = {
        variant: _paired(scoring, [m for m in mine if m.turn.number > 1], marks[other])
        for variant, mine in marks.items()
        if variant.chained and (other := replace(variant, chained=False)) in marks
    }
    captions = {
        variant: _paired(scoring, mine, marks[other])
        for variant, mine in marks.items()
        if variant.captions and (other := replace(variant, captions=False)) in marks
    }
    systems = {variant: _of_system(scoring, mine) for variant, mine in marks.items()}
    return RaterResult(scoring, systems, snowballing, captions)


def _of_system(scoring: Scoring, marks: Sequence[Mark]) -> SystemResult:
    def by(parts: Callable[[Mark], Iterable[tuple[str, float]]]) -> dict[str, Mean]:
        groups = defaultdict(list)
        for mark in marks:
            for name, value in parts(mark):
                groups[name].append((mark.turn, value))
        names = sorted(groups, key=lambda name: name.zfill(4) if name.isdigit() else name)
        return {name: _mean(groups[name], scoring.bounds) for name in names if name}

    measure = scoring.measure
    breakdowns = {
        "turn": by(lambda mark: [(str(mark.turn.number), mark.numbers[measure])]),
        "operator": by(lambda mark: mark.operators),
        "dimension": by(lambda mark: mark.dimensions),
        "domain": by(lambda mark: [(mark.turn.domain, mark.numbers[measure])]),
    }
    found = {
        name: _mean([(m.turn, m.numbers[name]) for m in marks], bounds_of(name)) for name in marks[0].numbers
    }
    failed, pasted = sum(bool(m.turn.pixels.failure) for m in marks), sum(m.turn.pixels.pasted for m in marks)
    return SystemResult(marks[0].turn.variant, found, breakdowns, failed, pasted)


def _paired(scoring: Scoring, mine: Sequence[Mark], theirs: Sequence[Mark]) -> Mean:
    rivals = defaultdict(list)
    for mark in theirs:
        rivals[mark.turn.task.task.id, mark.turn.number].append(mark.numbers[scoring.measure])
    gaps = [
        (mark.turn, mark.numbers[scoring.measure] - fmean(repeats))
        for mark in mine
        if (repeats := rivals.get((mark.turn.task.task.id, mark.turn.number)))
    ]
    span = scoring.bounds[1] - scoring.bounds[0]
    return _mean(gaps, (-span, span))


def _mean(values: Sequence[tuple[Taken, float]], bounds: Interval) -> Mean:
    numbers = np.array([value for _, value in values], float)
    clusters = np.array([turn.page for turn, _ in values], np.int64)
    item_ids = list(dict.fromkeys(turn.item_id for turn, _ in values))
    return Mean(means.mean(numbers, clusters, bounds, empty="no turns in common"), item_ids)


def _spearman(scoring: Scoring, people: Mapping[str, float]) -> Figure:
    """On ranks in up to 20 bands, so that pages can be resampled as for any table of agreement."""
    marks = [mark for mark in scoring.marks if mark.turn.item_id in people and not mark.turn.pixels.failure]
    sides = [mark.numbers[scoring.measure] for mark in marks], [people[mark.turn.item_id] for mark in marks]
    if min(len(set(side)) for side in sides) < 2:
        why = "one side gave every turn the same" if len(marks) > 1 else "people have graded too few turns"
        return Figure.undefined(why, len(marks))
    rows, columns = (_bands(side) for side in sides)
    groups = Groups.of(np.array([mark.turn.page for mark in marks], np.int64))
    tables = groups.tables(rows, columns, int(max(rows.max(), columns.max())) + 1)
    return Resamples(groups, tables).figure(coefficients.spearman)


def _bands(values: Sequence[float]) -> Any:
    distinct, places = np.unique(values, return_inverse=True)
    return places * min(_RANK_BINS, len(distinct)) // len(distinct)


def _same_verdict(turns: Sequence[Taken], people: Mapping[str, float]) -> Figure:
    graded = [turn for turn in turns if turn.item_id in people]
    worth = {"NO": 0, "PARTIAL": 50, "YES": 100}
    hits = np.array([worth[turn.pixels.outcome] == people[turn.item_id] for turn in graded], bool)
    clusters = np.array([turn.page for turn in graded], np.int64)
    return means.share(hits, clusters, empty="people have given no verdicts")


def _figures(found: Mapping[str, Mean]) -> dict[str, Any]:
    return {name: each.figure.to_json() for name, each in found.items()}
