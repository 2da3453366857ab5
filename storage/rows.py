"""Records to rows and back, and the one way that rows are added."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Connection,
    Row,
    Table,
    TableClause,
    Text,
    bindparam,
    func,
    literal,
    select,
)
from sqlalchemy.dialects import sqlite

from ..judge.corrections import CORRECTED
from ..judge.judgments import Judgment, Rater, SharedJudgment
from ..judge.pages import Action
from ..judge.protocol import Protocol
from ..judge.questions import Question, parse_question
from ..judge.records import Check, Task, Turn
from .inserting import insert_new
from .tables import RECORD_TABLES, metadata
from .tables.answers import judgment, question, rater
from .tables.columns import all_storable
from .tables.evidence import fact

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

Db = Connection
"""An open transaction. Layers above only pass it to the functions of this one."""

T = TypeVar("T")
INTAKE = "intake"
"""The key in `Db.info` of what takes in the rows of a `Store.write`: see `withdrawal.intake`."""
_IDS_PER_QUERY = 900


def append(db: Db, records: Iterable[object]) -> None:
    """Add records, given in any order. One whose id is stored already is skipped; an invalid one raises."""
    by_kind: dict[type, list[Any]] = defaultdict(list)
    for record in records:
        by_kind[type(record)].append(record)
    questions = [each for kind in list(by_kind) if issubclass(kind, Question) for each in by_kind.pop(kind)]
    if shared := by_kind.pop(SharedJudgment, []):  # they go first, and get their own fields below
        by_kind[Judgment][:0] = (each.like for each in shared)
    by_table: dict[Table, dict[str, list[Any]]] = {
        RECORD_TABLES[kind]: {name: list(map(attrgetter(name), some)) for name in _COLUMNS[kind]}
        for kind, some in by_kind.items()
    }
    for name in ("id", "item_id", "note") if shared else ():
        by_table[judgment][name][: len(shared)] = map(attrgetter(name), shared)
    if questions:
        by_table[question] = _as_columns(question, [to_row(each) for each in questions])
    in_order = {table: by_table[table] for table in _PARENTS_FIRST if table in by_table}
    if intake := db.info.get(INTAKE):
        intake.add(in_order)
    else:
        for table, columns in in_order.items():
            insert_new(db, table, columns)


def rely_on(db: Db, kind: type, ids: Iterable[str]) -> None:
    """The import under way brings these stored rows too, so they outlast the one that added them."""
    if intake := db.info.get(INTAKE):
        intake.rely_on(RECORD_TABLES[kind], ids)


def put(db: Db, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """For `append` and its intake alone."""
    insert_new(db, table, _as_columns(table, rows))


def _as_columns(table: Table, rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    return {column.name: [row[column.name] for row in rows] for column in table.c}


def insert(db: Db, table: TableClause) -> "sqlite.Insert | postgresql.Insert":
    if db.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def get(db: Db, kind: type[T], record_id: str | None) -> T | None:
    if record_id is None:
        return None
    row = db.execute(_BY_ID[kind], {"id": record_id}).first()
    return corrected(db, [from_row(kind, row)])[0] if row else None


def get_many(db: Db, kind: type[T], ids: Iterable[str | None]) -> dict[str, T]:
    table = RECORD_TABLES[kind]
    found = (row for some in batches(ids) for row in db.execute(select(table).where(table.c.id.in_(some))))
    records = {row.id: from_row(kind, row) for row in found}
    return dict(zip(records, corrected(db, records.values()), strict=True))


def get_all(db: Db, kind: type[T]) -> list[T]:
    """By id. They are sorted here, as fetching them in the index's order takes twice as long."""
    records = (from_row(kind, row) for row in db.execute(select(RECORD_TABLES[kind])))
    return corrected(db, sorted(records, key=attrgetter("id")))


def corrected(db: Db, records: Iterable[T]) -> list[T]:
    """Records of one kind as they read now. Those that `get` and its like return already do."""
    found: list[Any] = list(records)
    if not found or not (fields := _CORRECTABLE.get(type(found[0]))):
        return found
    if isinstance(found[0], Rater) and any(each.settings for each in found):
        found = _numbered(db, found)
    asked = (_CORRECTIONS, {}) if len(found) > 1 else (_CORRECTIONS_OF_ONE, {"id": found[0].id})
    latest = {row.subject: row.value for row in db.execute(*asked)}
    return [
        replace(each, **{name: said[name] for name in fields if name in said})
        if (said := latest.get(each.id))
        else each
        for each in found
    ]


def _numbered(db: Db, raters: Iterable[Rater]) -> list[Any]:
    """A judge's first version shows its number once there is a second."""
    revised = {row.name.partition("@")[0] for row in db.execute(_LATER_VERSIONS) if row.settings}
    return [
        replace(each, name=each.numbered_name)
        if each.settings and each.numbered_name.partition("@")[0] in revised
        else each
        for each in raters
    ]


def stored_ids(db: Db, kind: type, ids: Iterable[str]) -> set[str]:
    """Those of `ids` that are stored, found without reading their rows."""
    column = RECORD_TABLES[kind].c.id
    if not (wanted := set(filter(None, ids))):
        return set()
    return set(db.scalars(select(column).where(is_among(db, column, wanted))).all())


def is_among(db: Db, column: ColumnElement[str], ids: Iterable[str]) -> ColumnElement[bool]:
    """`IN` with one parameter, which for thousands of ids is several times as quick as a list of them."""
    wanted = all_storable(sorted(ids))
    if db.dialect.name == "sqlite":
        return column.in_(select(func.json_each(json.dumps(wanted)).table_valued("value")))
    return column.in_(select(func.unnest(literal(wanted, ARRAY(Text)))))


def batches(ids: Iterable[str | None]) -> Iterator[Sequence[str]]:
    """The distinct `ids`, few enough at a time for one `IN` clause."""
    distinct = [each for each in dict.fromkeys(ids) if each is not None]
    for start in range(0, len(distinct), _IDS_PER_QUERY):
        yield distinct[start : start + _IDS_PER_QUERY]


def to_row(record: object) -> dict[str, Any]:
    if isinstance(record, Question):
        return {"id": record.wording_id, "name": record.name, "meaning": record.meaning()}
    return {column: getattr(record, column) for column in _COLUMNS[type(record)]}


def from_row(kind: type[T], row: Row[Any]) -> T:
    """The record in a row of `select(table)`."""
    if kind in _MADE_OF_A_ROW:
        return kind(*row)  # type: ignore[call-arg]
    fields = dict(zip(_COLUMNS[kind], row, strict=True))
    record: Any
    if kind is Question:
        record = parse_question(fields["meaning"])
    elif kind is Protocol:
        record = Protocol.parse(fields["source"])
    else:
        if kind is Turn and fields["action"]:
            fields["action"] = Action.from_json(fields["action"])
        record = kind(**fields)
    return record  # type: ignore[no-any-return]


_WORDING = ("instruction", "expected", "category")
_CORRECTABLE: dict[type, tuple[str, ...]] = {Task: _WORDING, Check: _WORDING, Rater: ("name", "kind")}
_CORRECTIONS = (
    select(fact.c.subject, fact.c.value)
    .where(fact.c.key == CORRECTED.name, fact.c.owner == "")
    .order_by(fact.c.revision, fact.c.id)
)
_CORRECTIONS_OF_ONE = _CORRECTIONS.where(fact.c.subject == bindparam("id"))
_LATER_VERSIONS = select(rater.c.name, rater.c.settings).where(rater.c.name.contains("@"))
_PARENTS_FIRST = metadata.sorted_tables
_BY_ID = {kind: select(table).where(table.c.id == bindparam("id")) for kind, table in RECORD_TABLES.items()}
_COLUMNS = {kind: tuple(table.c.keys()) for kind, table in RECORD_TABLES.items()}
_MADE_OF_A_ROW = {kind for kind in _COLUMNS if getattr(kind, "__match_args__", ()) == _COLUMNS[kind]} - {Turn}
"""The records whose fields are their row's values, in that order."""
