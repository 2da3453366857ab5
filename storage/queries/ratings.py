"""All of a project's items and answers in bulk, as columns for the statistics."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Integer, Text, case, cast, func, select

from ...judge.causes import CAUSES, TRACE, cause_of
from ...judge.facts import NAME
from ...judge.judgments import Judgment, Secret
from ...judge.stats.figure import Ints
from ..rows import Db, batches, is_among
from ..tables.answers import judgment
from ..tables.columns import unindexed
from ..tables.evidence import attempt, check, fact, item, system, task, turn
from .in_use import IN_USE
from .joined import (
    BREAK,
    CodedColumn,
    Groups,
    IdPlaces,
    coded,
    in_groups,
    joining,
    numbered,
    split,
    split_groups,
    split_repeating,
)
from .judgments import CURRENT
from .raters import ids_of, places


class ItemColumns(NamedTuple):
    """In no particular order. A system or check that an item lacks is the empty string."""

    ids: list[str]
    sort_keys: list[str]
    benchmarks: list[str]
    levels: list[str]
    task_ids: list[str]
    attempt_ids: list[str]
    system_ids: list[str]
    check_ids: list[str]

    def order(self) -> Ints:
        """Their positions, in review order."""
        keys = list(map(str.__add__, self.sort_keys, self.ids))
        return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)


class Circumstances(NamedTuple):
    """What decides whether an answer counts, apart from its value."""

    status: str = "answered"
    seen: frozenset[Secret] = frozenset()
    cause: str = ""
    tried: bool = False
    """Whether the person recorded steps of their own on the live page."""


@dataclass(frozen=True, slots=True)
class Ratings:
    """Every revision of every answer. `question` and `rater` are positions among the ids given, or -1."""

    joined_ids: Groups
    joined_item_ids: Groups
    question: Ints
    rater: Ints
    revision: CodedColumn
    trial: CodedColumn
    circumstances: CodedColumn
    selection: CodedColumn
    probability: CodedColumn
    value: CodedColumn

    def ids(self) -> list[str]:
        return split_groups(self.joined_ids)

    def items_among(self, item_ids: Sequence[str]) -> Ints:
        return IdPlaces(item_ids).in_groups(self.joined_item_ids)


class Remark(NamedTuple):
    reason: str
    details: Mapping[str, Any]


def items(
    db: Db, task_ids: Sequence[str] | None = None, *, among: Iterable[str] | None = None
) -> ItemColumns:
    """Of all tasks, or of these few; or only the items `among` these."""
    prose = (func.replace(column, BREAK, " ") for column in (item.c.sort_key, item.c.benchmark))
    optional = (func.coalesce(column, "") for column in (item.c.attempt_id, item.c.check_id))
    query = joining(item.c.id, *prose, item.c.level, item.c.task_id, *optional).where(IN_USE)
    systems_query = joining(attempt.c.id, func.coalesce(attempt.c.system_id, ""))
    if task_ids is not None:
        query = query.where(item.c.task_id.in_(task_ids))
        systems_query = systems_query.where(attempt.c.task_id.in_(task_ids))
    if among is not None:
        wanted = is_among(db, item.c.id, among)
        query = query.where(wanted)
        systems_query = systems_query.where(attempt.c.id.in_(select(item.c.attempt_id).where(wanted)))
    columns, of_attempts = db.execute(query).one(), db.execute(systems_query).one()
    ids, sort_keys = map(split, columns[:2])
    benchmarks, levels, task_ids, attempt_ids, check_ids = map(split_repeating, columns[2:])
    systems = dict(zip(split(of_attempts[0]), split_repeating(of_attempts[1]), strict=True))
    system_ids = list(map(systems.get, attempt_ids, repeat("")))
    return ItemColumns(ids, sort_keys, benchmarks, levels, task_ids, attempt_ids, system_ids, check_ids)


def answers(
    db: Db, question_ids: Sequence[str], rater_ids: Sequence[str], task_ids: Sequence[str] | None = None
) -> Ratings:
    c = judgment.c
    parsed: dict[ColumnElement[Any], Callable[[str], Any]] = {
        cast(c.revision, Text): int,
        cast(c.trial, Text): int,
        _unusual(): _circumstances,
        c.selection: str,
        func.coalesce(cast(c.probability, Text), "0"): float,
        cast(c.value, Text): json.loads,
    }
    query, rater_id = joining(c.id, c.item_id, *parsed), unindexed(c.rater_id)
    if task_ids is None:
        rater_id = c.rater_id  # its index has the groups in order, which saves sorting them
    else:
        query = query.where(c.item_id.in_(select(item.c.id).where(item.c.task_id.in_(task_ids))))
    keys = {rater_id: places(db, rater_ids), c.question_id: numbered(question_ids)}
    (raters, questions), (ids, item_ids, *texts) = in_groups(
        db, query.where(c.question_id.in_(question_ids)), keys
    )
    columns = (coded(text, parse) for text, parse in zip(texts, parsed.values(), strict=True))
    return Ratings(ids, item_ids, questions, raters, *columns)


def item_names(db: Db) -> dict[str, str]:
    """By id, the name of each item that came with one."""
    wanted = fact.c.key == NAME.name, fact.c.revision == 1, fact.c.subject.not_in(select(system.c.id))
    query = joining(fact.c.subject, cast(fact.c.value, Text)).where(*wanted)
    subjects, texts = db.execute(query).one()
    return dict(zip(split(subjects), json.loads(f"[{(texts or '').replace(BREAK, ',')}]"), strict=True))


def rival_systems(db: Db) -> dict[str, str]:
    """By the id of each pair, the system id of its second attempt."""
    query = select(item.c.id, attempt.c.system_id).join(attempt, attempt.c.id == item.c.rival_id)
    return {row.id: row.system_id or "" for row in db.execute(query)}


def count_answers(db: Db, question_ids: Sequence[str]) -> int:
    """The current first answers to these questions."""
    c = judgment.c
    wanted = c.question_id.in_(question_ids), c.status == "answered", c.trial == 0, CURRENT
    return (db.scalar(select(func.count()).where(*wanted)) or 0) if question_ids else 0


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
    theirs = unindexed(c.rater_id).in_(ids_of(db, rater_id))
    query = select(c.item_id, c.reason, c.details).where(theirs, c.trial == 0, CURRENT)
    query = query.where(c.question_id.in_(question_ids))
    found = (row for some in batches(item_ids) for row in db.execute(query.where(c.item_id.in_(some))))
    return {row.item_id: Remark(row.reason, row.details) for row in found}


def _unusual() -> ColumnElement[str]:
    """Empty for a blind answer that names no cause, as nearly all are. Else `status|blind|cause|details`."""
    c, details = judgment.c, cast(judgment.c.details, Text)
    cause = case((c.reason.in_(CAUSES), c.reason), else_="")
    start = c.status + "|" + cast(cast(c.blind, Integer), Text) + "|" + cause + "|"
    has_details = ~c.blind | details.like('%"cause":%')
    return case((has_details, start + details), (c.status != "answered", start + "{}"), else_="")


def _circumstances(text: str) -> Circumstances:
    if not text:
        return Circumstances()
    status, blind, reason, details = text.split("|", 3)
    said = Judgment("", "", "", status="abstained", blind=blind == "1", details=json.loads(details))
    cause = cause_of(said if status == "answered" else replace(said, reason=reason))
    return Circumstances(status, said.seen, cause, bool(said.details.get(TRACE)))
