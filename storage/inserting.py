"""Adding many rows at once, a column at a time: SQLAlchemy's work on each row costs more than storing it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Boolean, Column, Connection, Double, LargeBinary, Table

from .tables.columns import Json, Prose, all_storable, json_text

Columns = Mapping[str, Sequence[Any]]
"""Some rows of one table: the values of each column, by its name."""

_ROWS_AT_ONCE, _ASSETS_AT_ONCE = 5000, 16
"""To a server, where a statement cannot be larger than 1 GB."""
_SKIPPING = "ON CONFLICT (id) DO NOTHING"


def insert_new(db: Connection, table: Table, columns: Columns) -> set[str]:
    """Rows whose id is stored already are skipped. Returns the ids of the others."""
    if not (count := len(columns["id"])):
        return set()
    used = [each for each in table.c if not each.nullable or columns[each.name].count(None) < count]
    values = [_encoded(db, column, columns[column.name]) for column in used]
    names = ", ".join(f'"{column.name}"' for column in used)
    into = f'INSERT INTO "{table.name}" ({names})'
    if db.dialect.name != "sqlite":
        return set(_send_arrays(db, into, used, values))
    added = _send_rows(db, into, values)
    if added == len(ids := set(columns["id"])):
        return ids
    latest = f'SELECT id FROM "{table.name}" ORDER BY rowid DESC LIMIT ?'
    return set(db.exec_driver_sql(latest, (added,)).scalars()) if added else set()


def _send_rows(db: Connection, into: str, values: list[Sequence[Any]]) -> int:
    """Returns how many were added."""
    marks = f"({', '.join('?' * len(values))})"
    return db.exec_driver_sql(f"{into} VALUES {marks} {_SKIPPING}", list(zip(*values, strict=True))).rowcount


def _send_arrays(
    db: Connection, into: str, columns: list[Column[Any]], values: list[Sequence[Any]]
) -> Iterator[str]:
    """Yields the ids of those added. Bytes go as they are: as text they would take four times the room."""
    marks = ["%b" if isinstance(each.type, LargeBinary) else "%s" for each in columns]
    arrays = (
        f"CAST({m} AS {each.type.compile(db.dialect)}[])" for m, each in zip(marks, columns, strict=True)
    )
    statement = f"{into} SELECT * FROM unnest({', '.join(arrays)}) {_SKIPPING} RETURNING id"
    step = _ASSETS_AT_ONCE if "%b" in marks else _ROWS_AT_ONCE
    for start in range(0, len(values[0]), step):
        some = tuple(list(each[start : start + step]) for each in values)
        yield from db.exec_driver_sql(statement, some).scalars().all()


def _encoded(db: Connection, column: Column[Any], values: Sequence[Any]) -> Sequence[Any]:
    match column.type:
        case Prose():
            return all_storable(values)
        case Json():
            return _once_each(json_text, values)
        case Double():
            return [None if each is None else float(each) for each in values]
        case Boolean() if checked := column.type.bind_processor(db.dialect):  # type: ignore[no-untyped-call]
            return _once_each(checked, values)
    return values


def _once_each(encode: Callable[[Any], Any], values: Sequence[Any]) -> list[Any]:
    """Many rows hold the very same object. Equal ones will not do, as 1 equals true."""
    identities = list(map(id, values))
    encoded = {key: encode(value) for key, value in dict(zip(identities, values, strict=True)).items()}
    return list(map(encoded.__getitem__, identities))
