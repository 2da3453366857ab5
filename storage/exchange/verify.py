"""Checking a whole project."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import exists, select

from ...judge.assets import Manifest
from ...judge.facts import SITE
from ...judge.progress import Progress
from ..queries import facts
from ..rows import Db
from ..tables.evidence import asset, turn
from . import raw
from .validation import TABLES, count_rows, row_faults


@dataclass(frozen=True, slots=True)
class Verified:
    rows: int
    faults: tuple[str, ...]


def verify(db: Db, progress: Progress) -> Verified:
    faults = [*_file_faults(db), *row_faults(db, progress), *_broken_links(db)]
    return Verified(count_rows(db), tuple(faults or _incomplete_sites(db)))


def _file_faults(db: Db) -> list[str]:
    said = db.exec_driver_sql("PRAGMA integrity_check").scalars() if db.dialect.name == "sqlite" else ()
    return [f"the file: {each}" for each in said if each != "ok"]


def _broken_links(db: Db) -> Iterator[str]:
    for table in TABLES:
        for link in sorted(table.foreign_keys, key=lambda link: link.parent.name):
            dangling = (link.parent.is_not(None), ~exists().where(link.column == link.parent))
            for row_id, named in db.execute(select(table.c.id, link.parent).where(*dangling)):
                yield f"{table.name} {row_id}: its {link.column.table.name} {named} is missing"


def _incomplete_sites(db: Db) -> Iterator[str]:
    sites = {*facts.values(db, SITE).values(), *db.scalars(select(turn.c.site_id).distinct())} - {None}
    for site_id in sorted(sites):
        stored = db.scalar(select(asset.c.data).where(asset.c.id == site_id))
        if stored is None:
            yield f"site {site_id}: it is missing"
            continue
        needed = Manifest.parse(stored).files
        present = raw.present(db, asset, needed.values())
        yield from (f"site {site_id}: {path} is missing" for path in needed if needed[path] not in present)
