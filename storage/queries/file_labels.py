"""Whether a file is the study itself, one person's pack, or the work that they sent back."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from sqlalchemy import select

from ..rows import Db
from ..tables.evidence import project
from ..tables.teams import file_label


@dataclass(frozen=True, slots=True)
class FileLabel:
    kind: Literal["pack", "work"]
    rater_name: str
    details: Mapping[str, Any]


def read(db: Db) -> FileLabel | None:
    row = db.execute(select(file_label)).first()
    return FileLabel(*row) if row else None


def write(db: Db, label: FileLabel) -> None:
    db.execute(file_label.insert().values(asdict(label)))


def pack_owner(db: Db) -> str | None:
    """The name of the person whose pack this is; None for the study itself."""
    name: str | None = db.scalar(select(file_label.c.rater_name).where(file_label.c.kind == "pack"))
    return name


def study_id(db: Db) -> str:
    """A study shares its id with its packs, its returned work and its copies."""
    return db.scalar(select(project.c.id)) or ""
