"""Recognising a project, and bringing its schema up to date."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import inspect, select, text

from ..judge.errors import ProofdeskError
from ..judge.ids import event_id, now_ms
from .rows import Db
from .tables import RECORD_TABLES
from .tables.evidence import project

_MIGRATIONS = Path(__file__).with_name("migrations")


def revisions() -> list[str]:
    """Read from the scripts' names, `r0001_what.py`, so that Alembic loads only when it has work."""
    return sorted(script.name[1:5] for script in (_MIGRATIONS / "versions").glob("r[0-9]*.py"))


def latest_revision() -> str:
    return revisions()[-1]


def check_file(path: Path, *, create: bool) -> None:
    """Refuse what is not a project before opening it for writing, which would alter it."""
    if path.is_dir():
        raise ProofdeskError(f"{path} is a folder. A project is one file, such as study.proofdesk.")
    if not path.exists() or path.stat().st_size == 0:
        if not create:
            raise ProofdeskError(f"There is no project at {path}. `proofdesk import` creates one.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ProofdeskError(f"Cannot create {path}: {error.strerror}.") from error
        return
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as connection:
            tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    except sqlite3.Error:
        return  # opening it properly fails the same way, and explains why
    if tables and not {"alembic_version", "judgment"} <= tables:
        raise ProofdeskError(f"{path} is a database of another program, not a Proofdesk project.")


def stored_revision(db: Db, place: str) -> str | None:
    """None for an empty database. A project from a newer Proofdesk is refused."""
    if not inspect(db).has_table("alembic_version"):
        return None
    revision = str(db.scalar(text("SELECT version_num FROM alembic_version")))
    if revision not in revisions():
        raise ProofdeskError(
            f"{place} has format {revision}, from a newer Proofdesk; this one reads up to "
            f"{latest_revision()}. Update Proofdesk to open it."
        )
    return revision


def upgrade(db: Db) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
    _forbid_changes(db)
    if db.scalar(select(project.c.id)) is None:
        db.execute(project.insert().values(id=event_id(), created_ms=now_ms()))


def _forbid_changes(db: Db) -> None:
    """Run after every migration, because altering a table on SQLite drops its triggers."""
    for table in (project, *RECORD_TABLES.values()):
        for change in ("UPDATE", "DELETE"):
            db.exec_driver_sql(
                f"CREATE TRIGGER IF NOT EXISTS {table.name}_no_{change.lower()} BEFORE {change} "
                f"ON {table.name} BEGIN SELECT RAISE(ABORT, 'rows of {table.name} never change'); END"
            )
