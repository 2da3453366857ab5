"""Database connections with the settings that durability needs, and their errors in plain words."""

import sqlite3
from pathlib import Path

from sqlalchemy import Engine, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from ..judge.errors import ProofdeskError

BUSY_TIMEOUT_S = 30
_PRAGMAS = (
    "page_size=16384",  # screenshots span fewer pages; only a new file is affected
    "journal_mode=WAL",
    "synchronous=FULL",  # a commit is on the disk, even if the power fails next
    "foreign_keys=ON",
    "recursive_triggers=ON",  # or INSERT OR REPLACE would slip past the triggers that forbid change
    "journal_size_limit=67108864",
)
_CAUSES = {
    "SQLITE_FULL": "the disk is full. Free some space and try again",
    "SQLITE_READONLY": "the file or its folder is read-only. Allow writing and try again",
    "SQLITE_IOERR": "the disk refused the operation. Check its free space and try again",
    "SQLITE_BUSY": f"another program has been writing to it for {BUSY_TIMEOUT_S} s. Try again",
    "SQLITE_CANTOPEN": "it cannot be opened. Check that its folder exists and that you may write there",
    "SQLITE_NOTADB": "it is not a Proofdesk project",
    "SQLITE_CORRUPT": "the file is damaged. Restore it from a copy",
}


def sqlite_engine(path: Path) -> Engine:
    def connect() -> sqlite3.Connection:
        # With no isolation level the driver begins nothing by itself, and `Store` chooses how to.
        connection = sqlite3.connect(
            path, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
        )
        try:
            for pragma in _PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    return create_engine("sqlite://", creator=connect, poolclass=QueuePool, max_overflow=-1)


def explain(error: DBAPIError, place: str) -> ProofdeskError | None:
    """The error as a user can act on it, or None if it is a fault of ours."""
    code = getattr(error.orig, "sqlite_errorname", "")
    cause = next((text for prefix, text in _CAUSES.items() if code.startswith(prefix)), None)
    return ProofdeskError(f"{place}: {cause}.") if cause else None
