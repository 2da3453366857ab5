"""An open project database, and its transactions."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Self

from sqlalchemy import Engine, select
from sqlalchemy.exc import DBAPIError

from ..judge.errors import ProofdeskError
from . import schema
from .connections import explain, sqlite_engine
from .rows import Db
from .tables.evidence import project


class Store:
    """Safe to share between threads: each transaction has a connection to itself."""

    def __init__(self, engine: Engine, location: str) -> None:
        self._engine = engine
        self.location = location

    @classmethod
    def open(cls, location: str | Path, *, create: bool = False) -> Self:
        """Open a project, bringing an older one up to date after backing it up."""
        path = Path(location).expanduser().absolute()
        schema.check_file(path, create=create)
        store = cls(sqlite_engine(path), str(path))
        try:
            store._upgrade()
        except BaseException:
            store.close()
            raise
        return store

    def read(self) -> AbstractContextManager[Db]:
        """One consistent view of the project, which never waits for a writer."""
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[Db]:
        """All or nothing. When the block has ended without an error, the change is on the disk."""
        return self._transaction("BEGIN IMMEDIATE")

    def project_id(self) -> str:
        with self.read() as db:
            return str(db.scalar(select(project.c.id)))

    def copy_to(self, path: Path) -> None:
        """A complete copy. Copying the file of an open project would miss its latest commits."""
        with self._explained(), self._engine.connect() as db:
            db.exec_driver_sql("VACUUM INTO ?", (str(path),))

    def close(self) -> None:
        self._engine.dispose()

    def _upgrade(self) -> None:
        with self.read() as db:
            revision = schema.stored_revision(db, self.location)
        if revision == schema.latest_revision():
            return
        if revision and not (backup := Path(f"{self.location}.format-{revision}.bak")).exists():
            self.copy_to(backup)
        with self.write() as db:
            schema.upgrade(db)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Db]:
        with self._explained(), self._engine.connect() as db:
            db.exec_driver_sql(begin)
            yield db
            db.commit()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            explained: ProofdeskError | None = explain(error, self.location)
            if explained is None:
                raise
            raise explained from error
