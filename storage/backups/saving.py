"""Making a backup. SQLite copies the rows by itself, which leaves Python free for the window."""

import shutil
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import ColumnElement, literal_column, select

from ...judge.assets import Asset
from ...judge.errors import ProofdeskError
from ...judge.ids import content_id
from ...judge.progress import Progress
from ..backup_folder import ASSETS, Backup, backups_of, file_name, folder_of, outdated, summary_of
from ..connections import DamagedError, NewSqliteFile, SqliteFile, sync_to_disk
from ..exchange import raw
from ..queries import counts
from ..rows import Db
from ..scratch import scratch_folder
from ..search.engines import SEARCH_PREFIX
from ..store import Store
from ..tables import RECORD_TABLES
from ..tables.evidence import asset, project
from ..tables.withdrawal import TWINS, import_part
from ..tables.workspace import draft

SPARE_BYTES = 200_000_000
"""Left free, so that a backup is never the reason that an answer cannot be saved."""
_ASSET_TABLE = "CREATE TABLE IF NOT EXISTS asset (id TEXT PRIMARY KEY, data BLOB NOT NULL)"
_NOT_KEPT = "SELECT id FROM backup.asset WHERE id NOT IN (SELECT id FROM main.asset) ORDER BY id"


def back_up(store: Store, progress: Progress, *, hurry: bool = False) -> Backup | None:
    """None if the latest backup has everything already. The store can be written to meanwhile.

    With `hurry`, a first backup takes the disk for itself, and starts over if it is interrupted.
    """
    path = store.file()
    folder, earlier = folder_of(path), backups_of(path)
    with store.read() as db:
        state = _state(db)  # read first: a change made during the copy then leads to another backup
    if earlier and _is_up_to_date(earlier[0], state):
        return None
    try:
        _check_room(path, earlier)
        folder.mkdir(exist_ok=True)
        with scratch_folder(folder) as scratch:
            part = scratch / "file"
            with store.read():  # protects what these read through connections of their own
                if hurry and not any(folder.glob(f"{ASSETS}*")):
                    _copy_all_assets(path, part)
                _copy_rows(path, part, state, progress)
            _copy_assets(store, folder, part, progress)
            backup = _publish(part, folder, earlier)
    except OSError as error:
        raise ProofdeskError(f"Cannot write to {folder}: {error.strerror}.") from error
    with suppress(OSError):  # another window may be doing the same
        _tidy(path)
    return backup


def _state(db: Db) -> str:
    """The last row of each table stands for the rest: withdrawing adds one too. Drafts do change."""
    tables = (project, import_part, *RECORD_TABLES.values(), *TWINS.values())
    rowid: ColumnElement[int] = literal_column("rowid")
    last = [
        list(db.execute(select(rowid, table.c.id).order_by(rowid.desc()).limit(1)).first() or ())
        for table in sorted(tables, key=lambda table: table.name)
    ]
    return content_id("state", last, sorted(row for rows in raw.stream(db, draft) for row in rows))


def _is_up_to_date(backup: Backup, state: str) -> bool:
    summary = summary_of(backup)
    has_assets = backup.path.with_name(ASSETS).exists()
    return summary is not None and summary.state == state and has_assets and backup.is_intact


def _check_room(path: Path, earlier: list[Backup]) -> None:
    def size(file: Path) -> int:
        return file.stat().st_size if file.exists() else 0

    folder = folder_of(path)
    not_kept_yet = size(path) + size(Path(f"{path.resolve()}-wal")) - size(folder / ASSETS)
    needed = max(not_kept_yet, size(earlier[0].path) if earlier else 0) + SPARE_BYTES
    if (free := shutil.disk_usage(folder if folder.exists() else folder.parent).free) < needed:
        raise ProofdeskError(
            f"A backup needs {needed / 1e6:,.0f} MB free at {folder}, and there are {free / 1e6:,.0f} MB."
        )


def _copy_rows(path: Path, part: Path, state: str, progress: Progress) -> None:
    """Every table as it is at one moment, without any index. Of the assets it has only the ids."""
    file = NewSqliteFile(part, name=f"The backup of {path}", page_bytes=4096)
    with closing(file), file.transaction(write=True) as db:
        db.exec_driver_sql("ATTACH ? AS original", (SqliteFile.read_only_uri(path),))
        db.exec_driver_sql(
            "CREATE TABLE backup_schema AS SELECT type, name, sql FROM original.sqlite_master "
            f"WHERE name NOT GLOB 'sqlite_*' AND name NOT GLOB '{SEARCH_PREFIX}*'"
        )
        for name in db.exec_driver_sql("SELECT name FROM backup_schema WHERE type = 'table'").scalars().all():
            progress(0, 0)
            quoted = db.dialect.identifier_preparer.quote_identifier(name)
            rows = f"SELECT {'id' if name == asset.name else '*'} FROM original.{quoted}"
            # In two steps, SQLite copies each row without taking it apart.
            db.exec_driver_sql(f"CREATE TABLE main.{quoted} AS {rows} LIMIT 0")
            db.exec_driver_sql(f"INSERT INTO main.{quoted} {rows}")
        # Counted in the original, which has the indexes.
        totals = counts.totals(db.execution_options(schema_translate_map={None: "original"}))
        db.exec_driver_sql(
            "CREATE TABLE backup_summary AS SELECT ? AS state, ? AS items, ? AS judgments",
            (state, totals["items"], totals["judgments"]),
        )


def _copy_all_assets(path: Path, part: Path) -> None:
    """Copy every asset in one go, without a log. Their hashes are left for a restore to check."""
    kept = folder_of(path) / ASSETS
    file = NewSqliteFile(part, name=str(kept), page_bytes=65536)
    with closing(file), file.transaction(write=True) as db:
        db.exec_driver_sql("ATTACH ? AS original", (SqliteFile.read_only_uri(path),))
        db.exec_driver_sql(_ASSET_TABLE)
        db.exec_driver_sql("INSERT INTO main.asset SELECT id, data FROM original.asset")
    sync_to_disk(part)
    if kept.exists():  # a window has begun it meanwhile
        part.unlink()
    else:
        part.rename(kept)


def _copy_assets(store: Store, folder: Path, part: Path, progress: Progress) -> None:
    """A few to a commit, so that a grader's own commit never waits for the disk behind gigabytes."""
    with closing(_AssetFile(folder / ASSETS)) as kept:
        with kept.transaction(write=True) as db:
            db.exec_driver_sql(_ASSET_TABLE)
            db.exec_driver_sql("ATTACH ? AS backup", (SqliteFile.read_only_uri(part),))
            missing = db.exec_driver_sql(_NOT_KEPT).scalars().all()
        for start in range(0, len(missing), raw.ASSETS_AT_ONCE):
            progress(start, len(missing))
            with store.read() as db:
                found = raw.matching(db, asset, "id", missing[start : start + raw.ASSETS_AT_ONCE])
            if sound := [(asset_id, data) for asset_id, data in found if Asset(asset_id, data).is_sound]:
                with kept.transaction(write=True) as db:
                    db.exec_driver_sql("INSERT INTO asset VALUES (?, ?) ON CONFLICT DO NOTHING", sound)


class _AssetFile(SqliteFile):
    def _explanation(self, code: str) -> ProofdeskError | None:
        if isinstance(usual := super()._explanation(code), DamagedError):
            return ProofdeskError(f"{self.path} is damaged. Delete it, and the next backup makes it again.")
        return usual


def _publish(part: Path, folder: Path, earlier: list[Backup]) -> Backup:
    # After the latest even if the clock has been put back, or the new backup would be the first to go.
    made = max([datetime.now(UTC), *(each.made + timedelta(microseconds=1) for each in earlier[:1])])
    sync_to_disk(part)
    return Backup(part.replace(folder / file_name(made, part)), made)


def _tidy(path: Path) -> None:
    for backup in outdated(backups_of(path)):
        backup.path.unlink()
