"""Which judge: paired comparisons on the items that both answered, and agreement against cost."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...judge.stats import means
from ...judge.stats.confusion import Confusion
from ...judge.stats.figure import MISSING, Figure, Floats, Ints, Mask
from ...judge.stats.significance import holm, paired_p
from ...storage.queries import ratings
from ...storage.store import Store
from . import audit
from .ensembles import members_of
from .scores import distinguishable, pairs_to_compare
from .study import Sheet, TaskSet

PRICED_ITEMS = 1000
"""The mean cost is taken from at most this many, evenly spread."""


@dataclass(frozen=True)
class Standing:
    agreement: Figure
    kappa: Figure
    cost_per_1000: float | None
    """In the currency of the judge's prices, for 1,000 answers; None if it has none."""
    members: list[str]
    wrong: Ints = field(repr=False)


@dataclass(frozen=True)
class Match:
    """`first` minus `second`. `p` is for agreement, corrected for all pairs by Holm's method."""

    first: str
    second: str
    agreement: Figure
    kappa: Figure
    only_first_right: int
    only_second_right: int
    p: float | None
    distinguishable: bool
    differing: Ints = field(repr=False)


@dataclass(frozen=True)
class Comparison:
    judges: Mapping[str, Standing]
    """Best first. Kappa is linear on an ordered scale."""
    pairs: list[Match]


@dataclass(frozen=True)
class Comparisons:
    questions: Mapping[str, Comparison]
    set: TaskSet


def compare(store: Store, sheet: Sheet) -> Comparison:
    costs = _costs(store, sheet)
    references = {name: audit.fair_reference(sheet, judge) for name, judge in sheet.judges.items()}
    standings = {name: _standing(sheet, name, references[name], costs) for name in sheet.judges}
    ranked = sorted(standings, key=lambda name: -(standings[name].agreement.value or 0))
    pairs = pairs_to_compare([name for name in ranked if standings[name].agreement.n])
    shared = [
        np.flatnonzero(
            np.min([references[a], references[b], sheet.judges[a].codes, sheet.judges[b].codes], axis=0)
            != MISSING
        )
        for a, b in pairs
    ]
    leads = [
        _right(sheet, a, items).astype(float) - _right(sheet, b, items)
        for (a, b), items in zip(pairs, shared, strict=True)
    ]
    p_values = holm(
        [paired_p(lead, sheet.items.clusters[items]) for lead, items in zip(leads, shared, strict=True)]
    )
    matches = [_match(sheet, *each) for each in zip(pairs, shared, leads, p_values, strict=True)]
    return Comparison({name: standings[name] for name in ranked}, matches)


def _right(sheet: Sheet, judge: str, items: Ints) -> Mask:
    return np.asarray(sheet.judges[judge].codes[items] == sheet.reference[items])


def _table(sheet: Sheet, judge: str, items: Ints) -> Confusion:
    answers = sheet.reference[items], sheet.judges[judge].codes[items]
    return Confusion(*answers, sheet.items.clusters[items], sheet.labels, names=("the reference", judge))


def _standing(sheet: Sheet, name: str, reference: Ints, costs: Mapping[str, float]) -> Standing:
    judge = sheet.judges[name]
    items = np.flatnonzero(judge.answered & (reference != MISSING))
    table, parts = _table(sheet, name, items), members_of(judge) or [judge.rater.id]
    return Standing(
        table.agreement(),
        table.kappa("linear" if sheet.ordered else "plain"),
        sum(costs[part] for part in parts) if all(part in costs for part in parts) else None,
        [other for other, each in sheet.judges.items() if each.rater.id in members_of(judge)],
        items[~_right(sheet, name, items)],
    )


def _match(sheet: Sheet, pair: tuple[str, str], items: Ints, lead: Floats, p: float | None) -> Match:
    first, second = (_table(sheet, judge, items) for judge in pair)
    gain = means.difference(lead, sheet.items.clusters[items], 1.0)
    kappa = first.kappa_minus(second, "linear" if sheet.ordered else "plain")
    counts = int((lead > 0).sum()), int((lead < 0).sum())
    return Match(*pair, gain, kappa, *counts, p, distinguishable(gain, p), items[lead != 0])


def _costs(store: Store, sheet: Sheet) -> dict[str, float]:
    """By rater id. Failed requests were paid for too, so the cost is per usable answer."""
    costs = {}
    with store.read() as db:
        for judge in sheet.judges.values():
            asked = sheet.items.ids[judge.status.codes != MISSING]
            sample = asked[:: 1 + len(asked) // PRICED_ITEMS]
            said = ratings.remarks(db, judge.rater.id, sheet.question_ids, sample).values()
            paid = [cost for each in said if isinstance(cost := each.details.get("cost"), int | float)]
            if paid and judge.answered.any():
                costs[judge.rater.id] = round(
                    float(1000 * np.mean(paid) * len(asked) / judge.answered.sum()), 9
                )
    return costs
