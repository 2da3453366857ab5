"""Reading whole columns, each of which the database joins into one string in a single pass.

For a million rows that is several times faster than fetching them, and it leaves the interpreter free for
the window meanwhile.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, repeat
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Select, func, select

from ...judge.stats.figure import Ints
from ..rows import Db

BREAK = "\x1f"
"""It occurs in no id, token or canonical JSON."""
_ID_BYTES, _CHARACTERS_AT_ONCE = 16, 200_000
Groups = Sequence[str]
"""A column as a joined string for each group of rows. Working on one at a time takes far less memory."""


@dataclass(frozen=True, slots=True)
class CodedColumn:
    """Row k holds `distinct[codes[k]]`."""

    distinct: list[Any]
    codes: Ints


def joining(*columns: ColumnElement[Any]) -> "Select[*tuple[Any, ...]]":
    """The columns hold text, and no NULL."""
    return select(*(func.aggregate_strings(column, BREAK) for column in columns))


def in_groups(
    db: Db, query: "Select[*tuple[Any, ...]]", keys: Mapping[ColumnElement[str], Mapping[str, int]]
) -> tuple[list[Ints], list[Groups]]:
    """For each row, the number that `keys` gives to each of its keys, or -1; and the columns of `query`.

    A key is sent once for all rows that share it. That also keeps each reply under PostgreSQL's 1 GB.
    """
    width = len(query.selected_columns)
    groups = db.execute(query.add_columns(*keys, func.count()).group_by(*keys)).all()
    sizes = np.array([group[-1] for group in groups], np.int64)
    numbers = [
        np.repeat(np.array([known.get(group[place], -1) for group in groups], np.int64), sizes)
        for place, known in enumerate(keys.values(), width)
    ]
    return numbers, [[group[place] for group in groups] for place in range(width)]


def numbered(ids: Iterable[str]) -> dict[str, int]:
    return {each: place for place, each in enumerate(ids)}


def split(joined: str | None) -> list[str]:
    return [] if joined is None else joined.split(BREAK)


def split_groups(column: Groups) -> list[str]:
    return list(chain.from_iterable(map(split, column)))


def split_repeating(joined: str | None) -> list[str]:
    """As `split`, but equal texts are one object, and never all in memory as copies."""
    found, distinct, start = list[str](), dict[str, str](), 0
    while joined is not None and start <= len(joined):
        end = joined.find(BREAK, start + _CHARACTERS_AT_ONCE)
        end = len(joined) if end < 0 else end
        texts, start = joined[start:end].split(BREAK), end + 1
        found += map(distinct.setdefault, texts, texts)
    return found


def whole_numbers(column: Groups) -> Ints:
    return _together(np.fromstring(joined, np.int64, sep=BREAK) for joined in column)


def coded(column: Groups, parse: Callable[[str], Any]) -> CodedColumn:
    places: dict[str, int] = defaultdict(count().__next__)

    def codes(joined: str) -> Ints:
        first, rows = joined.partition(BREAK)[0], joined.count(BREAK) + 1
        if len(joined) + 1 == (len(first) + 1) * rows and joined + BREAK == (first + BREAK) * rows:
            return np.full(rows, places[first])
        return np.fromiter(map(places.__getitem__, joined.split(BREAK)), np.int64, rows)

    found = _together(map(codes, column))
    return CodedColumn([parse(text) for text in places], found)


def _together(parts: Iterable[Ints]) -> Ints:
    return np.concatenate([np.zeros(0, np.int64), *parts])


class IdPlaces:
    """Finds where ids are in a list of them."""

    def __init__(self, known: Sequence[str]) -> None:
        self._known = known

    def of(self, joined: str) -> Ints:
        """The position of each, or -1."""
        wanted = _hashes(joined) if joined else np.zeros(0, np.int64)
        if wanted is None or self._sorted is None:
            return np.fromiter(map(self._places.get, split(joined or None), repeat(-1)), np.int64)
        keys, order = self._sorted
        found, rising = np.empty_like(wanted), np.argsort(wanted)  # a search in order stays in the cache
        found[rising] = np.searchsorted(keys, wanted[rising]).clip(max=len(keys) - 1)
        return np.where(keys[found] == wanted, order[found], -1)

    def in_groups(self, column: Groups) -> Ints:
        return _together(map(self.of, column))

    def among(self, ids: Iterable[str]) -> Ints:
        return self.of(BREAK.join(ids))

    @cached_property
    def _places(self) -> dict[str, int]:
        return numbered(self._known)

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints] | None:
        """The hashes in order, and their positions. None unless they tell the ids apart."""
        if (keys := _hashes(BREAK.join(self._known))) is None:
            return None
        order = np.argsort(keys)
        return (keys[order], order) if np.diff(keys[order]).all() else None


def _hashes(joined: str) -> Ints | None:
    """64 bits of each id, read without making a string of it. None unless all are content hashes."""
    width = 2 * _ID_BYTES + 1
    if (len(joined) + 1) % width or joined[width - 1 :: width].strip(BREAK):
        return None
    try:
        return np.frombuffer(bytes.fromhex(joined.replace(BREAK, " ")), np.int64)[::2].copy()
    except ValueError:
        return None
