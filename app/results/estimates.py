"""Systems' scores as people would have given them, from a judge on every item and people on a random few."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...judge.errors import ProofdeskError
from ...judge.stats import means
from ...judge.stats.correction import Audit
from ...judge.stats.figure import MISSING, Figure, Floats, Interval, Ints, Mask
from . import audit
from .scores import pairs_to_compare
from .study import Sheet

WIDTH = 0.1
ASSUMED = "the human labels are assumed to be a random sample"


@dataclass(frozen=True)
class SystemEstimate:
    raw: Figure
    raw_bounds: Interval
    """`raw` if every missing verdict were the lowest, and if it were the highest."""
    corrected: Figure
    """On these very items."""
    corrected_new_tasks: Figure
    total: int
    more_labels: int | None
    """To narrow `corrected` to the wanted width."""
    items: Ints = field(repr=False)
    audited: Ints = field(repr=False)


@dataclass(frozen=True)
class Gap:
    """`first` minus `second`, corrected, on tasks like these."""

    first: str
    second: str
    difference: Figure
    distinguishable: bool


@dataclass(frozen=True)
class Estimate:
    """Figures run from 0, the lowest answer, to 1, the highest; `scale` says what those two are worth."""

    judge: str
    question: str
    scale: Interval
    width: float
    assume_random: bool
    systems: Mapping[str, SystemEstimate]
    differences: list[Gap]
    left_out: Mapping[str, int]
    """Human labels that could not be used, and audit items that have none, by cause."""


def estimate(sheet: Sheet, name: str, *, assume_random: bool = False, width: float = WIDTH) -> Estimate:
    if not sheet.scorable:
        raise ProofdeskError(f"“{sheet.name}” has unordered answers, so there is no score to correct.")
    if not 0 < width <= 1:
        raise ProofdeskError(f"The wanted width must be above 0 and at most 1, not {width}.")
    judge, items = sheet.judges[name], sheet.items
    worth = (sheet.values - sheet.bounds[0]) / sheet.span
    truth, weights, left_out = _sample(sheet, assume_random=assume_random)
    # An item that never ran is the system's failure, if its benchmark says so. That needs no judge.
    never_ran = (items.not_run.codes != MISSING) & ~judge.answered
    zero = any(score.missing == "zero" for score in sheet.scores.values())
    verdicts = np.where(never_ran, worth.argmin(), judge.codes)
    truth = np.where(never_ran & (truth == MISSING), worth.argmin(), truth)
    scale = _labels_in_play(sheet, worth)
    codes = np.where(truth == MISSING, MISSING, np.searchsorted(scale, truth))
    everything = Audit(verdicts, codes, items.clusters, worth[scale], np.where(never_ran, 0, weights))
    counted = np.flatnonzero(~never_ran | zero)
    groups = {system: counted[some] for system, some in items.system[counted].groups().items()}
    notes = _notes(sheet, left_out, assume_random=assume_random)
    found = {system: _system(everything, its, worth, width, notes) for system, its in groups.items()}
    ranked = sorted(
        found, key=lambda each: (-(found[each].corrected.value or 0), -(found[each].raw.value or 0))
    )
    gaps = []
    for first, second in pairs_to_compare([each for each in ranked if found[each].corrected.n]):
        mine, theirs = items.paired(groups[first], groups[second])
        gap = everything.subset(mine).minus(everything.subset(theirs))
        gaps.append(Gap(first, second, gap, gap.above(0) or gap.below(0)))
    systems = {system: found[system] for system in ranked}
    return Estimate(name, sheet.name, sheet.bounds, width, assume_random, systems, gaps, left_out)


def _sample(sheet: Sheet, *, assume_random: bool) -> tuple[Ints, Floats, dict[str, int]]:
    """People's labels where they may be used, their weights, and counts of what was left out."""
    truth, chances = sheet.settle(sheet.blind_votes), audit.known_chances(sheet)
    labelled, drawn = truth != MISSING, chances > 0
    usable = labelled & (drawn | (assume_random & ~audit.suspected(sheet)))
    weights = np.ones(len(truth)) if assume_random else 1 / np.where(drawn, chances, 1)
    # The judge may have been fitted to a tuning task, so its label says nothing about other items.
    tuning = ~sheet.items.locked & sheet.items.locked.any()
    causes: dict[str, Mask] = {
        "chance_unknown": labelled & ~usable,
        "not_blind": ~labelled & (sheet.reference != MISSING),
        "unresolved": sheet.unresolved & (drawn | assume_random),
        "audit_skipped": (sheet.audited > 0) & ~sheet.graded & ~labelled,
        "on_tuning_tasks": usable & tuning,
    }
    left_out = {cause: int(applies.sum()) for cause, applies in causes.items()}
    return np.where(usable, truth, MISSING), np.where(usable & ~tuning, weights, 0), left_out


def _labels_in_play(sheet: Sheet, worth: Floats) -> Ints:
    """A verdict is two-way if nobody, person or judge, ever gave anything but its two ends."""
    ends = np.sort([worth.argmin(), worth.argmax()])
    answers = [sheet.reference, *(each.codes for each in (*sheet.people.values(), *sheet.judges.values()))]
    two_way = sheet.question.type == "choice" and all(
        np.isin(each, [MISSING, *ends]).all() for each in answers
    )
    return ends if two_way else np.arange(len(worth))


def _notes(sheet: Sheet, left_out: Mapping[str, int], *, assume_random: bool) -> list[str]:
    gaps = left_out["audit_skipped"] + left_out["unresolved"]
    notes = {
        ASSUMED: assume_random,
        f"{gaps} sampled items have no settled label, and they may be the hard ones": gaps,
        f"{sheet.added_since_audit} items were added after the audit was drawn": sheet.added_since_audit,
    }
    return [note for note, applies in notes.items() if applies]


def _system(everything: Audit, items: Ints, worth: Floats, width: float, notes: list[str]) -> SystemEstimate:
    own = everything.subset(items)
    judged = own.strata != MISSING
    points = worth[own.strata[judged]]
    raw = means.mean(points, own.clusters[judged], (0.0, 1.0), empty="the judge gave no verdict")
    bounds = float(points.sum() / len(items)), float((points.sum() + (~judged).sum()) / len(items))
    corrected, further = own.corrected().warning(*notes), own.on_new_tasks().warning(*notes)
    audited = items[(own.weights > 0) & (own.labels != MISSING)]
    return SystemEstimate(raw, bounds, corrected, further, len(items), own.more_labels(width), items, audited)
