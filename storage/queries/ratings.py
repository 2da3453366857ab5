"""All of a project's items and answers in bulk, as columns for the statistics."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Integer, Text, cast, func, select

from ..rows import Db
from ..tables.answers import judgment, rater
from ..tables.evidence import attempt, check, item, task, turn
from .judgments import CURRENT

_ROW, _FIELD = "\n", "\t"
"""Neither occurs in an id, a token or canonical JSON."""


class ItemColumns(NamedTuple):
    """In review order. A system or check that an item lacks is the empty string."""

    ids: Sequence[str]
    benchmarks: Sequence[str]
    levels: Sequence[str]
    task_ids: Sequence[str]
    system_ids: Sequence[str]
    check_ids: Sequence[str]


class Said(NamedTuple):
    """The parts of a judgment that statistics use. Many judgments share one."""

    revision: int
    trial: int
    status: str
    blind: bool
    selection: str
    probability: float | None
    value: Any


@dataclass(frozen=True, slots=True)
class Ratings:
    """Every revision of a rater's answers to a question: `distinct[rows[k]]` is said of `item_ids[k]`."""

    question_id: str
    item_ids: list[str]
    rows: list[int]
    distinct: list[Said]
    joined_ids: str

    def ids(self) -> list[str]:
        return self.joined_ids.split(_ROW)


def items(db: Db) -> ItemColumns:
    system_id, check_id = func.coalesce(attempt.c.system_id, ""), func.coalesce(item.c.check_id, "")
    query = select(item.c.id, item.c.benchmark, item.c.level, item.c.task_id, system_id, check_id)
    query = query.outerjoin(attempt, attempt.c.id == item.c.attempt_id).order_by(item.c.sort_key, item.c.id)
    rows = db.execute(query).all()
    return ItemColumns(*(zip(*rows, strict=True) if rows else [()] * len(ItemColumns._fields)))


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


def abstentions(db: Db, reason: str) -> list[tuple[str, str]]:
    """The item and question of each current abstention by a person for this reason."""
    people = select(rater.c.id).where(rater.c.kind == "human")
    query = select(judgment.c.item_id, judgment.c.question_id).where(judgment.c.rater_id.in_(people))
    query = query.where(judgment.c.status == "abstained", judgment.c.reason == reason, CURRENT)
    return [(row.item_id, row.question_id) for row in db.execute(query)]


def details(db: Db, rater_id: str, question_ids: Sequence[str]) -> dict[str, Any]:
    """By item, the `details` of a rater's current first answers."""
    query = select(judgment.c.item_id, judgment.c.details).where(judgment.c.rater_id == rater_id, CURRENT)
    query = query.where(judgment.c.question_id.in_(question_ids), judgment.c.trial == 0)
    return {row.item_id: row.details for row in db.execute(query) if row.details}


def of_rater(db: Db, rater_id: str, question_ids: Sequence[str]) -> Iterator[Ratings]:
    """The database joins each column into one string, which is several times faster than fetching rows."""
    columns = (judgment.c.item_id, _said(), judgment.c.id)
    query = select(judgment.c.question_id, *(func.aggregate_strings(column, _ROW) for column in columns))
    query = query.where(judgment.c.rater_id == rater_id, judgment.c.question_id.in_(question_ids))
    for question_id, item_ids, said, ids in db.execute(query.group_by(judgment.c.question_id)).all():
        texts = said.split(_ROW)
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        rows = list(map(places.__getitem__, texts))
        yield Ratings(question_id, item_ids.split(_ROW), rows, [_parse(text) for text in places], ids)


def _said() -> ColumnElement[str]:
    c = judgment.c
    first, *rest = (
        cast(c.revision, Text),
        cast(c.trial, Text),
        c.status,
        cast(cast(c.blind, Integer), Text),
        c.selection,
        func.coalesce(cast(c.probability, Text), ""),
        cast(c.value, Text),
    )
    joined: ColumnElement[str] = first
    for column in rest:
        joined = joined + _FIELD + column
    return joined


def _parse(text: str) -> Said:
    revision, trial, status, blind, selection, chance, value = text.split(_FIELD)
    probability = float(chance) if chance else None
    return Said(int(revision), int(trial), status, blind == "1", selection, probability, json.loads(value))
