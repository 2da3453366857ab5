"""What every table is made of, and which record each one stores."""

import json
import re
from collections.abc import Sequence
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Dialect, MetaData, Table, Text, TypeDecorator
from sqlalchemy.orm import registry
from sqlmodel import Field, SQLModel

from ...judge.ids import canonical

metadata = MetaData()
RECORD_TABLES: dict[type, Table] = {}
"""The tables of immutable rows, by the record that each stores. A record's fields are its table's columns."""

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class TableRow(SQLModel, registry=registry(metadata=metadata)):
    """The base of our tables. Its own registry keeps them out of a host program's SQLModel metadata."""

    # Rows only declare tables and are never made, so start-up need not build their validators.
    model_config = {"defer_build": True}


class Prose(TypeDecorator[str]):
    """Text from outside. PostgreSQL cannot hold NUL, and no database holds half a surrogate pair."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return storable(value)


class Json(TypeDecorator[Any]):
    """A JSON value as canonical text, so that equal values are equal in SQL on every database."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str:
        return json_text(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        if value is None or value == "null":
            return None
        return {} if value == "{}" else json.loads(value)


def storable(text: str | None) -> str | None:
    return text and _UNSTORABLE.sub("\ufffd", text)


def all_storable(texts: Sequence[str | None]) -> Sequence[str | None]:
    joined = "".join(filter(None, texts))
    is_sound = "\0" not in joined if joined.isascii() else not _UNSTORABLE.search(joined)
    return texts if is_sound else list(map(storable, texts))


def json_text(value: Any) -> str:
    if value == {}:
        return "{}"
    return canonical(value.to_json() if hasattr(value, "to_json") else value)


def unindexed(column: ColumnElement[str]) -> ColumnElement[str]:
    """The same text, but the planner cannot use the column's index for it.

    Walking the index to one rater's many rows is slower than finding them by item, or reading all in order.
    """
    return column + ""


def primary() -> Any:
    return Field(primary_key=True, sa_type=Text)


def token() -> Any:
    """Text that the program chose, such as an id or a status."""
    return Field(sa_type=Text)


def link(table: str) -> Any:
    return Field(foreign_key=f"{table}.id", sa_type=Text)


def prose() -> Any:
    return Field(sa_type=Prose)


def json_value() -> Any:
    return Field(sa_type=Json, nullable=False)


def big_int() -> Any:
    return Field(sa_type=BigInteger)


def table_of(row: type[TableRow], *, stores: type | None = None) -> Table:
    table = metadata.tables[str(row.__tablename__)]
    if stores:
        RECORD_TABLES[stores] = table
    return table
