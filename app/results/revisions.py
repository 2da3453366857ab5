"""From every revision of a rater's answers to the current ones, for all items at once."""

from collections.abc import Iterable, Mapping
from itertools import repeat

import numpy as np

from ...judge.judgments import Rater
from ...judge.questions import Question
from ...judge.stats.figure import MISSING, Ints, Mask
from ...storage.queries.ratings import Ratings, Said
from .study import Answers, Factor

_NOTHING = Said(0, 0, "", True, "", None, None)


def current_answers(
    rater: Rater, found: Iterable[Ratings], question: Question, places: Mapping[str, int], version_of: Factor
) -> Answers | None:
    """None if the rater has nothing current. Only answers to the version in force count."""
    versions = list(found)
    if not versions:
        return None
    distinct = [*(said for each in versions for said in each.distinct), _NOTHING]
    items, rows = _oldest_first(versions, distinct, places, version_of)
    label_codes = {label: code for code, label in enumerate(question.labels)}
    codes = np.array([label_codes.get(said.value, MISSING) for said in distinct])
    numbers = np.array([said.value if isinstance(said.value, int | float) else 0 for said in distinct], float)
    status = Factor.of([said.status.replace("retracted", "") for said in distinct])
    trial = np.array([said.trial for said in distinct])[rows]
    blind = np.array([said.blind for said in distinct])[rows]

    def latest(wanted: Mask) -> Ints:
        """For each item, its last row among those wanted; -1, which is `_NOTHING`, if it has none."""
        last = np.full(len(places), -1)
        np.maximum.at(last, items[wanted], np.flatnonzero(wanted))
        return np.asarray(np.append(rows, -1)[last])

    trials = [latest(trial == number) for number in np.unique(trial)]
    if not trials or (status.codes[first := trials[0]] == MISSING).all():
        return None
    latest_blind = codes[latest(blind & (trial == trial.min()))]
    return Answers(
        rater,
        codes[first],
        np.where(status.codes[first] == MISSING, MISSING, latest_blind),
        status[first],
        Factor.of([said.selection for said in distinct])[first],
        np.array([said.probability or 0.0 for said in distinct])[first],
        codes[np.stack(trials, axis=1)],
        np.where(codes == MISSING, numbers, 0.0)[first],
    )


def _oldest_first(
    versions: list[Ratings], distinct: list[Said], places: Mapping[str, int], version_of: Factor
) -> tuple[Ints, Ints]:
    """Each row's item and its index in `distinct`, sorted so that a cell's current row comes last."""
    all_items, all_rows, offset = [], [], 0
    revision, trial = np.array([said[:2] for said in distinct]).T
    for each in versions:
        items = np.fromiter(map(places.get, each.item_ids, repeat(-1)), np.int64, len(each.item_ids))
        rows = np.array(each.rows) + offset
        offset += len(each.distinct)
        order = np.arange(len(items))
        cells = (items * (trial.max() + 1) + trial[rows]) * (revision.max() + 1) + revision[rows]
        if not np.diff(np.sort(cells[items >= 0])).all():  # one revision twice, from two computers
            order = np.argsort(each.ids())
        order = order[np.argsort(revision[rows][order], kind="stable")]
        in_force = np.append(version_of.where(each.question_id), False)
        order = order[in_force[items[order]]]
        all_items.append(items[order])
        all_rows.append(rows[order])
    return np.concatenate(all_items), np.concatenate(all_rows)
