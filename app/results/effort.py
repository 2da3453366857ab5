"""What a system's attempts took: money, tokens and steps. What a run did not record is never a zero."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...judge.stats import means
from ...judge.stats.figure import Figure, Ints
from ...storage.queries import attempts
from ...storage.store import Store
from ..study.counting import ItemValues

Amounts = Mapping[str, Mapping[str, float]]
"""By measure, and then by the id of each attempt that recorded it."""


@dataclass(frozen=True)
class Effort:
    """Means for one attempt. Each `n` counts the attempts that recorded the amount."""

    attempts: int
    cost_usd: Figure
    tokens: Figure
    steps: Figure


def recorded_amounts(store: Store) -> Amounts:
    with store.read() as db:
        spent, steps = attempts.spending(db), attempts.step_counts(db)
    return {
        "cost_usd": {key: each.cost_usd for key, each in spent.items() if each.cost_usd is not None},
        "tokens": {key: each.tokens for key, each in spent.items() if each.tokens is not None},
        "steps": steps,
    }


def effort(values: ItemValues, items: Ints, amounts: Amounts) -> Effort:
    """Of the attempts behind the score of `items`; of all their attempts while there is no score."""
    columns = values.sheet.items
    if values.has_score(items):
        items = items[values.counted[items]]
    items = items[~columns.rival.named[items]]
    tasks = dict(zip(columns.attempt_ids[items].tolist(), columns.clusters[items].tolist(), strict=True))
    tasks.pop("", None)
    return Effort(len(tasks), **{measure: _mean(each, tasks) for measure, each in amounts.items()})


def _mean(amounts: Mapping[str, float], tasks: Mapping[str, int]) -> Figure:
    """As in a score, the repeats of a task weigh as one."""
    known = [attempt_id for attempt_id in tasks if attempt_id in amounts]
    if not known:
        return Figure.undefined("the runs did not record it")
    task = np.unique([tasks[each] for each in known], return_inverse=True)[1]
    by_task = np.bincount(task, [amounts[each] for each in known]) / np.bincount(task)
    figure = means.mean_amount(by_task, len(known))
    if len(known) < len(tasks):
        return figure.warning(f"only {len(known):,} of {len(tasks):,} attempts recorded it")
    return figure
