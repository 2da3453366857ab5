"""What one row of a labels table states."""

import re
from contextlib import suppress
from typing import Any, get_args

from ....judge.errors import ProofdeskError
from ....judge.judgments import Secret, Selection, Status
from ....judge.spelling import number_in, tidied
from ....storage.formats.label_columns import kind_called
from ....storage.formats.label_table import AnswerCells
from .source import StatedAnswer, StatedRater, ValueMapping

_TRUE, _FALSE = ("", "yes", "y", "true", "t", "1", "1.0"), ("no", "n", "false", "f", "0", "0.0")
_WITHOUT_VALUE: dict[str, Status] = {"abstained": "abstained", "failed": "failed"}


def says_something(row: AnswerCells) -> bool:
    """A row that is merely blank records nothing, so the item stays open for that rater."""
    return bool(row["rater"] and (row["value"] or row["note"] or row["status"].casefold() in _WITHOUT_VALUE))


def stated_answer(row: AnswerCells, mapping: ValueMapping) -> StatedAnswer:
    value = mapping.value(row["value"]) or None
    status = _WITHOUT_VALUE.get(row["status"].casefold())
    others = dict(row.others)
    if row["status"] and (value or not status):
        others["status"] = row["status"]
    seen = _seen(row, others) if says_something(row) else []
    fields = {
        "reason": row["reason"] or ("" if value else row["value"].strip()),
        "stratum": row["stratum"],
        **_circumstances(row, others),
        "details": {"columns": others} if others else {},
    }
    kind = kind_called(tidied(row["rater_kind"])) if row["rater_kind"] else None
    rater = StatedRater(row["rater"], kind, row.rater_header)
    question_type = row["question_type"].casefold()
    return StatedAnswer(rater, row["question"], value, status, seen, fields, row["value"], question_type)


def _circumstances(row: AnswerCells, others: dict[str, str]) -> dict[str, Any]:
    """A column of one of these names that holds something else is the user's own, and goes to `others`."""
    found: dict[str, Any] = {}
    for column in ("trial", "duration_ms", "probability", "selection"):
        if not (cell := row[column]):
            continue
        if column == "selection":
            value: Any = cell if cell in get_args(Selection) else None
        elif column == "probability":
            value = _probability(cell)
        else:
            value = number if isinstance(number := number_in(cell), int) and number >= 0 else None
        if value is None:
            others[column] = cell
        else:
            found[column] = value
    return found


def _probability(cell: str) -> float | None:
    with suppress(ValueError):
        return number if 0 < (number := float(cell.replace(",", "."))) <= 1 else None
    return None


def _seen(row: AnswerCells, others: dict[str, str]) -> list[Secret]:
    """A `had_seen` that holds other words is the user's own, and goes to `others`."""
    if (word := tidied(row["blind"]).casefold()) not in (*_TRUE, *_FALSE):
        raise ProofdeskError(f"blind is yes or no, not “{row['blind']}”")
    named = set(re.findall(r"\w+", row["had_seen"].casefold())) - {"and"}
    seen: list[Secret] = [each for each in get_args(Secret) if each in named]
    if row["had_seen"] and not 0 < len(seen) == len(named):
        others["had_seen"], seen = row["had_seen"], []
    if seen and word and word in _TRUE:
        raise ProofdeskError(f"blind is “{row['blind']}”, but had_seen is “{row['had_seen']}”")
    return seen or ([] if word in _TRUE else ["unknown"])
