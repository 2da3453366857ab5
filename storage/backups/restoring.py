"""Putting a backup in a project's place. The file that was there is kept beside it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from ...judge.assets import Asset
from ...judge.errors import ProofdeskError
from ...judge.progress import Progress
from .. import schema
from ..backup_folder import ASSETS, Backup, backups_of
from ..connections import DamagedError, NewSqliteFile, SqliteFile, file_uri, sync_to_disk
from ..exchange import raw
from ..logs import unclaimed
from ..logs.stamps import stamp
from ..queries import file_labels, study_keys
from ..rows import Db
from ..scratch import scratch_folder
from ..tables.evidence import asset, fact


@dataclass(frozen=True, slots=True)
class Restored:
    backup: Backup
    kept_as: Path | None
    """Where the replaced file is now; None if there was none."""
    assets_lost: int
    """How many assets neither the backups nor the replaced file had."""
    unclaimed_logs: tuple[Path, ...]
    """The logs that were set aside since the backup was made, which may hold later answers."""


def restore(project: Path, backup: Backup, progress: Progress) -> Restored:
    """Refused while anything has the project open. A failure leaves the project as it was."""
    path = project.resolve()
    try:
        if not backup.is_intact:
            raise ProofdeskError(f"The backup {backup.path} is damaged. Choose an earlier one.")
        with _alone_with(path):
            pass  # refuse now rather than after copying gigabytes
        with scratch_folder(path.parent) as scratch:
            lost = _rebuild(backup, part := scratch / "file", path, progress)
            with _alone_with(path):
                kept_as = _set_aside(path)
                part.replace(path)
    except OSError as error:
        raise ProofdeskError(f"Cannot restore {path}: {error.strerror}.") from error
    return Restored(backup, kept_as, lost, unclaimed.beside(path, since=backup.made))


def _rebuild(backup: Backup, part: Path, path: Path, progress: Progress) -> int:
    """The project in the format that it had; opening it brings that up to date."""
    file = NewSqliteFile(part, name=str(path), page_bytes=16384)
    with closing(file), file.transaction(write=True) as db:
        db.exec_driver_sql("ATTACH ? AS backup", (SqliteFile.read_only_uri(backup.path),))
        parts = db.exec_driver_sql("SELECT type, name, sql FROM backup_schema ORDER BY type != 'table'").all()
        for kind, name, sql in parts:
            progress(0, 0)
            db.exec_driver_sql(sql)
            if kind == "table" and name != asset.name:
                quoted = db.dialect.identifier_preparer.quote_identifier(name)
                db.exec_driver_sql(f"INSERT INTO main.{quoted} SELECT * FROM backup.{quoted}")
        schema.stored_revision(db, str(backup.path))
        stamp(db)
        lost = list(db.exec_driver_sql("SELECT id FROM backup.asset").scalars())
        for source in (backup.path.with_name(ASSETS), path):
            lost = _add_assets(db, source, lost, progress)
        if study_keys.is_lacking(db):
            for source in (path, *(each.path for each in backups_of(path))):
                _add_keys(db, source)
    sync_to_disk(part)
    return len(lost)


def _add_keys(db: Db, source: Path) -> None:
    """A backup may be older than the study's key, without which no pack made since would merge."""
    if not source.exists():
        return
    found = []
    with (
        suppress(ProofdeskError, DBAPIError),
        closing(SqliteFile(source, read_only=True)) as file,
        file.transaction(write=False) as kept,
    ):
        found = raw.matching(kept, fact, "key", [study_keys.STUDY_KEY.name])
    found = [row for row in found if row.subject == file_labels.study_id(db)]
    stored = raw.present(db, fact, (row.id for row in found))
    raw.put(db, fact, [row for row in found if row.id not in stored])


def _add_assets(db: Db, source: Path, wanted: list[str], progress: Progress) -> list[str]:
    """Returns those that `source` lacks or holds damaged: a lost picture is no reason to lose the answers."""
    if not source.exists():
        return wanted
    lacking = []
    with closing(SqliteFile(source, read_only=True)) as file:
        for done, asset_id in enumerate(wanted):
            progress(done, len(wanted))
            found = []
            with suppress(DamagedError, DBAPIError), file.transaction(write=False) as kept:
                found = raw.matching(kept, asset, "id", [asset_id])
            if found and isinstance(found[0].data, bytes) and Asset(asset_id, found[0].data).is_sound:
                raw.put(db, asset, found)
            else:
                lacking.append(asset_id)
    return lacking


@contextmanager
def _alone_with(path: Path) -> Iterator[None]:
    """Every connection to a project holds a shared lock until it closes, so an exclusive one tells."""
    unclaimed.set_aside(path)
    with ExitStack() as stack:
        if path.exists() and path.stat().st_size:
            try:
                connection = sqlite3.connect(f"{file_uri(path)}?mode=rw", uri=True, timeout=1)
                stack.callback(connection.close)
                connection.execute("PRAGMA locking_mode=EXCLUSIVE")
                connection.execute("BEGIN EXCLUSIVE")
            except sqlite3.DatabaseError as error:  # damage shows only once the lock has been had
                if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise ProofdeskError(
                        f"{path} is open in another window or program. Close that, and restore again."
                    ) from error
            if os.name == "nt":
                stack.close()  # Windows renames no open file, which also guards against a latecomer
        yield


def _set_aside(path: Path) -> Path | None:
    """Move the file aside with its log, which SQLite would otherwise play into the restored file."""
    stem = f"{path.stem}.replaced-{datetime.now():%Y%m%d-%H%M%S}"
    names = (path.with_name(f"{stem}{f'-{n}' if n > 1 else ''}{path.suffix}") for n in count(1))
    aside = next(name for name in names if not name.exists())
    for suffix in ("", "-wal", "-journal", "-shm"):
        if (file := Path(f"{path}{suffix}")).exists():
            is_needed = not suffix or (suffix != "-shm" and file.stat().st_size)
            if is_needed:
                file.rename(f"{aside}{suffix}")
            else:
                file.unlink()
    return aside if aside.exists() else None
