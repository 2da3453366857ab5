"""All of a project's items and answers in bulk, as columns for the statistics.

The database joins each column into one string in a single pass over the table. For a million answers that is
several times faster than fetching rows, and it leaves the interpreter free for the window meanwhile.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Integer, Select, Text, cast, func, select

from ...judge.stats.figure import Ints
from ..rows import Db, batches
from ..tables.answers import judgment
from ..tables.evidence import attempt, check, item, task, turn
from .judgments import CURRENT

_BREAK = "\x1f"
"""It occurs in no id, token or canonical JSON."""
_ID_BYTES = 16


class ItemColumns(NamedTuple):
    """In no particular order. A system or check that an item lacks is the empty string."""

    ids: list[str]
    sort_keys: list[str]
    benchmarks: list[str]
    levels: list[str]
    task_ids: list[str]
    system_ids: list[str]
    check_ids: list[str]


@dataclass(frozen=True, slots=True)
class Column:
    """Row k holds `distinct[codes[k]]`."""

    distinct: list[Any]
    codes: Ints


@dataclass(frozen=True, slots=True)
class Ratings:
    """Every revision of every answer. The first three columns are positions in the lists of ids given."""

    item: Ints
    question: Ints
    rater: Ints
    revision: Column
    trial: Column
    status: Column
    blind: Column
    selection: Column
    probability: Column
    value: Column
    joined_ids: str


class Remark(NamedTuple):
    reason: str
    details: Mapping[str, Any]


def items(db: Db) -> ItemColumns:
    prose = (func.replace(column, _BREAK, " ") for column in (item.c.sort_key, item.c.benchmark))
    optional = (func.coalesce(column, "") for column in (attempt.c.system_id, item.c.check_id))
    query = _joined(item.c.id, *prose, item.c.level, item.c.task_id, *optional)
    query = query.select_from(item.outerjoin(attempt, attempt.c.id == item.c.attempt_id))
    return ItemColumns(*([] if text is None else text.split(_BREAK) for text in db.execute(query).one()))


def answers(
    db: Db, item_ids: Sequence[str], question_ids: Sequence[str], rater_ids: Sequence[str]
) -> Ratings:
    """The answers to these questions. An item that is not listed has the position -1."""
    c = judgment.c
    parsed: dict[ColumnElement[Any], Callable[[str], Any]] = {
        cast(c.revision, Text): int,
        cast(c.trial, Text): int,
        c.status: str,
        cast(cast(c.blind, Integer), Text): lambda text: text == "1",
        c.selection: str,
        func.coalesce(cast(c.probability, Text), "0"): float,
        cast(c.value, Text): json.loads,
    }
    query = _joined(c.id, c.item_id, c.question_id, c.rater_id, *parsed)
    ids, *texts = (text or "" for text in db.execute(query.where(c.question_id.in_(question_ids))).one())
    item_places, questions, raters = map(_positions, texts, (item_ids, question_ids, rater_ids))
    columns = [
        _column(text, parse, len(raters)) for text, parse in zip(texts[3:], parsed.values(), strict=True)
    ]
    revision, trial, status, blind, selection, probability, value = columns
    return Ratings(
        item_places, questions, raters, revision, trial, status, blind, selection, probability, value, ids
    )


def ids_of(ratings: Ratings) -> list[str]:
    return ratings.joined_ids.split(_BREAK)


def categories(db: Db) -> dict[str, str]:
    """By the id of each task and check that has one."""
    queries = (select(table.c.id, table.c.category).where(table.c.category != "") for table in (task, check))
    return {row.id: row.category for query in queries for row in db.execute(query)}


def turn_counts(db: Db) -> dict[str, int]:
    """The length of each item's track, for items that have one."""
    same_track = (turn.c.attempt_id == item.c.attempt_id) & turn.c.check_id.is_not_distinct_from(
        item.c.check_id
    )
    query = select(item.c.id, func.count()).join(turn, same_track).group_by(item.c.id)
    return {row[0]: row[1] for row in db.execute(query)}


def remarks(db: Db, rater_id: str, question_ids: Sequence[str], item_ids: Iterable[str]) -> dict[str, Remark]:
    """By item, the `reason` and `details` of a rater's current first answer."""
    c = judgment.c
    # Appending nothing keeps the planner from the index by rater, which would walk all of a rater's rows.
    query = select(c.item_id, c.reason, c.details).where(c.rater_id + "" == rater_id, c.trial == 0, CURRENT)
    query = query.where(c.question_id.in_(question_ids))
    found = (row for some in batches(item_ids) for row in db.execute(query.where(c.item_id.in_(some))))
    return {row.item_id: Remark(row.reason, row.details) for row in found}


def _joined(*columns: ColumnElement[Any]) -> Select[Any]:
    return select(*(func.aggregate_strings(column, _BREAK) for column in columns))


def _column(joined: str, parse: Callable[[str], Any], rows: int) -> Column:
    if not rows:
        return Column([], np.zeros(0, np.int64))
    first = joined.partition(_BREAK)[0]
    if len(joined) + 1 == (len(first) + 1) * rows and joined + _BREAK == (first + _BREAK) * rows:
        return Column([parse(first)], np.zeros(rows, np.int64))
    texts = joined.split(_BREAK)
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    return Column(
        [parse(text) for text in places], np.fromiter(map(places.__getitem__, texts), np.int64, rows)
    )


def _positions(joined: str, known: Sequence[str]) -> Ints:
    """Where each id is in `known`, or -1."""
    keys, wanted = _hashes(_BREAK.join(known)), _hashes(joined)
    if keys is None or wanted is None or len(np.unique(keys)) < len(keys):
        places = {each: place for place, each in enumerate(known)}
        return np.fromiter(map(places.get, joined.split(_BREAK) if joined else (), repeat(-1)), np.int64)
    order = np.argsort(keys)
    found = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    return np.where(keys[found] == wanted, found, -1)


def _hashes(joined: str) -> Ints | None:
    """64 bits of each id, read without making a string of it. None unless all are content hashes."""
    width = 2 * _ID_BYTES + 1
    if (len(joined) + 1) % width or joined[width - 1 :: width].strip(_BREAK):
        return None
    try:
        return np.frombuffer(bytes.fromhex(joined.replace(_BREAK, " ")), np.int64)[::2].copy()
    except ValueError:
        return None
