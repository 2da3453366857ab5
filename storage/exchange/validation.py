"""Checking that stored rows are ones that Proofdesk could have written."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, get_args

from sqlalchemy import BigInteger, Column, Table, func, select

from ...judge.assets import Asset
from ...judge.errors import ProofdeskError
from ...judge.ids import content_id
from ...judge.judgments import RaterKind, Selection, Status
from ...judge.progress import Progress
from ...judge.protocol import Protocol
from ...judge.questions import Question, parse_question
from ..rows import Db
from ..tables import RECORD_TABLES, metadata
from ..tables.columns import Json
from ..tables.withdrawal import both, import_part
from . import raw

TABLES = [table for table in metadata.sorted_tables if table in RECORD_TABLES.values()]
"""The tables of the study's immutable rows, parents first."""
MERGED = [*TABLES, import_part]
_SELECTIONS = get_args(Selection)
_FAULTS = (ProofdeskError, ValueError, RecursionError)


def count_rows(db: Db) -> int:
    tables = (each for table in MERGED for each in both(table))
    return sum(db.scalar(select(func.count()).select_from(table)) or 0 for table in tables)


def row_faults(db: Db, progress: Progress) -> Iterator[str]:
    """Each names its table, row and cause."""
    meanings, done, total = _RowChecks(), 0, count_rows(db)
    for table in MERGED:
        check: Callable[[dict[str, Any]], None] | None = getattr(meanings, table.name, None)
        names = table.c.keys()
        for rows in (rows for each in both(table) for rows in raw.stream(db, each)):
            progress(done := done + len(rows), total)
            if faults := list(_column_faults(table, rows)):
                yield from faults
            elif check:
                for row in rows:
                    try:
                        check(dict(zip(names, row, strict=True)))
                    except _FAULTS as error:
                        yield f"{table.name} {row[0]}: {' '.join(str(error).split())}"


def _column_faults(table: Table, rows: Sequence[raw.RawRow]) -> Iterator[str]:
    for column, values in zip(table.c, zip(*rows, strict=True), strict=True):
        accepts = _acceptor(column)
        for value in {value for value in set(values) if not accepts(value)}:
            yield f"{table.name} {rows[values.index(value)][0]}: its {column.name} cannot be {value!r:.60}"


def _acceptor(column: Column[Any]) -> Callable[[Any], bool]:
    kind = raw.undecoded(column.table).c[column.name].type.python_type
    limit = 2**63 if isinstance(column.type, BigInteger) else 2**31
    rules: dict[type, Callable[[Any], bool]] = {
        str: _is_json if isinstance(column.type, Json) else lambda text: "\0" not in text,
        int: lambda number: -limit <= number < limit,
        float: math.isfinite,
    }
    rule = rules.get(kind, lambda _: True)
    return lambda value: bool(column.nullable) if value is None else type(value) is kind and rule(value)


def _is_json(text: str) -> bool:
    try:
        json.loads(text, parse_constant=int)  # `int` refuses NaN and Infinity, which JSON lacks
    except (ValueError, RecursionError):
        return False
    return True


class _RowChecks:
    """Checks of what well-formed rows say, each named after its table. They raise on a fault."""

    def __init__(self) -> None:
        self._questions: dict[str, Question] = {}
        self._models: set[str] = set()
        self._check_answer = lru_cache(maxsize=4096)(self._check_new_answer)

    def asset(self, row: dict[str, Any]) -> None:
        _require(Asset(row["id"], row["data"]).is_sound, "its bytes do not match their hash")

    def protocol(self, row: dict[str, Any]) -> None:
        _require(Protocol.parse(row["source"]).id == row["id"], "its text does not match its id")

    def question(self, row: dict[str, Any]) -> None:
        question = self._questions[row["id"]] = parse_question(json.loads(row["meaning"]))
        _require(question.id == row["id"], "its wording does not match its id")

    def rater(self, row: dict[str, Any]) -> None:
        _require(row["kind"] in get_args(RaterKind), f"a rater cannot be of the kind {row['kind']!r}")
        if row["kind"] == "model":
            self._models.add(row["id"])

    def fact(self, row: dict[str, Any]) -> None:
        said = (row["subject"], row["key"], row["owner"], row["revision"], json.loads(row["value"]))
        respelled = "\ufffd" in row["subject"]
        _require(respelled or content_id("fact", *said) == row["id"], "its value does not match its id")

    def judgment(self, row: dict[str, Any]) -> None:
        _require(row["details"].startswith("{"), "its details are not an object")
        _require(row["selection"] in _SELECTIONS, f"its selection cannot be {row['selection']!r:.60}")
        question = self._questions.get(row["question_id"])
        is_models = row["rater_id"] in self._models and row["status"] == "answered"
        is_number = row["value"].replace(".", "", 1).removeprefix("-").isdecimal()
        if not (question and is_models and is_number and question.accepts_from_model(float(row["value"]))):
            self._check_answer(row["question_id"], row["status"], row["value"])

    def adjudication(self, row: dict[str, Any]) -> None:
        _require(row["seen"].startswith("["), "it does not list the answers that it settles")
        self._check_answer(row["question_id"], row["status"], row["value"])

    def import_part(self, row: dict[str, Any]) -> None:
        for ids in (json.loads(row["added"]), json.loads(row["shared"])):
            _require(isinstance(ids, list) and set(map(type, ids)) <= {str}, "it does not list ids")

    def _check_new_answer(self, question_id: str, status: str, value: str) -> None:
        _require(status in get_args(Status), f"{status!r} is not a status")
        _require((status == "answered") != (value == "null"), f"it is {status}, yet its value is {value:.60}")
        _require(question_id in self._questions, "its question is missing")
        if status == "answered":
            self._questions[question_id].check(json.loads(value))


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
