"""Writing in short transactions, so that someone grading in another process never waits long."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ...storage.connections import bulk_cache
from ...storage.rows import Db, append, stored_ids
from ...storage.store import Store
from .report import ImportReport

BATCH_ROWS = 16_000
BATCH_BYTES = 8 * 2**20


class Batches:
    """Writes an import a batch at a time. In a dry run it counts the same, and writes nothing."""

    def __init__(self, store: Store, report: ImportReport) -> None:
        self._store = store
        self._report = report
        self._counted: set[str] = set()

    @contextmanager
    def transaction(self) -> Iterator[Db]:
        if self._report.dry_run:
            with self._store.read() as db:
                yield db
            return
        with self._store.write() as db, bulk_cache(db):
            yield db

    def count(self, db: Db, name: str, kind: type, ids: Iterable[str], *, may_recur: bool = True) -> set[str]:
        """Count each id as added or already there, once in the whole import. Call it before `append`.

        Returns those that it counts as there. Unless they `may_recur` in a later batch, it forgets them.
        """
        fresh = set(ids) - self._counted
        if may_recur:
            self._counted |= fresh
        there = stored_ids(db, kind, fresh)
        self._report.already_there[name] += len(there)
        self._report.added[name] += len(fresh) - len(there)
        return there

    def append(self, db: Db, records: Iterable[object]) -> None:
        """A record that many items share, such as their system, may come with each of them."""
        if not self._report.dry_run:
            append(db, {id(each): each for each in records}.values())
