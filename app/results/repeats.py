"""pass@k (Chen et al., 2021) and pass^k (Yao et al., 2024), where a system ran a case several times."""

import math
from collections.abc import Callable

import numpy as np

from ...judge.stats import means
from ...judge.stats.figure import Figure, Ints
from ..study.counting import ItemValues

FEWER_RUNS = "count with the runs that they have"
_SHOWN_K = (1, 2, 3, 4, 5, 10, 100)
_MOST_WITH_FEWER = 0.01
"""Cases with fewer than k runs move a rate by up to their share."""


def pass_rates(values: ItemValues, items: Ints) -> tuple[dict[str, Figure], dict[str, Figure]]:
    """By k: the chance that any of k runs of a case gets the top verdict, and that all of them do."""
    sheet, answers = values.sheet, values.answers
    if sheet.is_numeric or not values.has_score(items):
        return {}, {}
    items = items[values.counted[items]]
    _, first, case = np.unique(sheet.items.cases[items], return_index=True, return_inverse=True)
    if len(first) == len(items):
        return {}, {}
    passed = answers.per_item(values.of_answers == values.scale[1])[items]
    runs, tasks = np.bincount(case), sheet.items.clusters[items[first]]
    # Cases with equal counts have equal chances, so each kind is worked out once.
    totals, total = np.unique(np.bincount(case, passed), return_inverse=True)
    kinds, kind = np.unique(runs * len(totals) + total, return_inverse=True)
    counts = [(int(each // len(totals)), float(totals[each % len(totals)])) for each in kinds]

    def rate(chance: Callable[[int, float, int], float], k: int) -> Figure:
        fewer = int((runs < k).sum())
        short = f"{fewer:,} of {len(runs):,} cases have fewer than {k} runs"
        if fewer > _MOST_WITH_FEWER * len(runs):
            return Figure.undefined(short)
        chances = np.array([chance(*each, k) for each in counts])[kind]
        figure = means.mean(chances, tasks, (0.0, 1.0))
        return figure.warning(f"{short}, and {FEWER_RUNS}") if fewer else figure

    shown = [*(k for k in _SHOWN_K if k < runs.max()), int(runs.max())]
    return {str(k): rate(_any_of, k) for k in shown}, {str(k): rate(_all_of, k) for k in shown}


def _all_of(runs: int, passes: float, k: int) -> float:
    """Drawing without replacement. Half a pass, from a split item, lies halfway between its neighbours."""
    k, whole, part = min(k, runs), math.floor(passes), passes % 1
    return ((1 - part) * math.comb(whole, k) + part * math.comb(whole + 1, k)) / math.comb(runs, k)


def _any_of(runs: int, passes: float, k: int) -> float:
    return 1 - _all_of(runs, runs - passes, k)
