"""An open project database, and its transactions."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self, TypeVar

from sqlalchemy import select

from ..judge.errors import ProofdeskError
from . import schema
from .connections import Database, SqliteFile, rerunning
from .locations import is_url
from .postgres import PostgresDatabase
from .rows import Db
from .tables.evidence import project

T = TypeVar("T")


class Store:
    """Safe to share between threads: each transaction has a connection to itself."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.location = database.location
        """The file's path, or the server's URL without its password."""

    @classmethod
    def open(cls, location: str | Path, *, create: bool = False) -> Self:
        """Open a project file or a PostgreSQL URL. An older file is backed up, then brought up to date."""
        if is_url(location):
            store = cls(PostgresDatabase(str(location)))
        else:
            path = Path(location).expanduser().absolute()
            schema.check_file(path, create=create)
            store = cls(SqliteFile(path))
        try:
            store._upgrade(create=create)
        except BaseException:
            store.close()
            raise
        return store

    def read(self) -> AbstractContextManager[Db]:
        """One consistent view of the project, which never waits for a writer."""
        return self._database.transaction(write=False)

    def write(self) -> AbstractContextManager[Db]:
        """All or nothing. When the block has ended without an error, the change is on the disk."""
        return self._database.transaction(write=True)

    def transact(self, operation: Callable[[Db], T]) -> T:
        """`operation` in a `write`, run again if a server's connection drops before it takes effect."""

        def once() -> T:
            with self.write() as db:
                return operation(db)

        return rerunning(once)

    def project_id(self) -> str:
        with self.read() as db:
            return str(db.scalar(select(project.c.id)))

    def close(self) -> None:
        self._database.close()

    def _upgrade(self, *, create: bool) -> None:
        with self.read() as db:
            revision = schema.stored_revision(db, self.location)
        if revision is None and not create:
            raise ProofdeskError(f"There is no project at {self.location}. `proofdesk import` creates one.")
        if revision == schema.latest_revision():
            return
        backup = Path(f"{self.location}.format-{revision}.bak")
        if revision and isinstance(self._database, SqliteFile) and not backup.exists():
            self._database.copy_to(backup)
        with self.write() as db:
            schema.upgrade(db)
