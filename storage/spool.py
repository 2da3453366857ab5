"""Grouping any number of values in little memory: if they are many, they wait on the disk."""

import pickle
import sqlite3
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from typing import Any

from ..judge.errors import ProofdeskError

_HELD = 5000
_BY_KEY = "SELECT key, value FROM spooled ORDER BY key, rowid"
_AS_MET = "SELECT min(rowid) OVER (PARTITION BY key) AS first, value FROM spooled ORDER BY first, rowid"


class Spool:
    """Until `move_to_disk` it is a dictionary of lists.

    From then on, values are pickled into a temporary database of SQLite's, which nobody else can open and
    which leaves no file behind.
    """

    def __init__(self, *, on_disk: bool = False) -> None:
        self._file: sqlite3.Connection | None = None
        self._held = defaultdict[str, list[Any]](list)
        self._room = _HELD
        if on_disk:
            self.move_to_disk()

    @property
    def is_on_disk(self) -> bool:
        return self._file is not None

    def move_to_disk(self) -> None:
        if not self._file:
            self._file = sqlite3.connect("", check_same_thread=False)
            weakref.finalize(self, self._file.close)
            self._file.executescript("PRAGMA journal_mode=OFF; CREATE TABLE spooled (key, value)")

    def add(self, key: str, value: object) -> None:
        self._held[key].append(value)
        self._room -= 1
        if self._file and self._room <= 0:
            self._flush(self._file)

    def groups(self, *, by_key: bool = False) -> Iterator[list[Any]]:
        """The values of each key, as they were added. Keys come as they were first met, or else sorted."""
        if not self._file:
            yield from map(self._held.__getitem__, sorted(self._held) if by_key else self._held)
            return
        self._flush(self._file)
        with _explained():
            for _, rows in groupby(self._file.execute(_BY_KEY if by_key else _AS_MET), itemgetter(0)):
                yield [value for _, some in rows for value in pickle.loads(some)]

    def _flush(self, file: sqlite3.Connection) -> None:
        rows = ((key.encode(errors="surrogatepass"), pickle.dumps(some)) for key, some in self._held.items())
        with _explained():
            file.executemany("INSERT INTO spooled VALUES (?, ?)", rows)
        self._held.clear()
        self._room = _HELD


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise ProofdeskError(
            f"A large table needs room among the temporary files ({error}). Free some space there, or set "
            "TMPDIR to another folder, and try again."
        ) from error
