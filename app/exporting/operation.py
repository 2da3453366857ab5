"""One export, from a project to a file."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from ...judge.errors import ProofdeskError
from ...storage.formats import labels
from ...storage.store import Store
from .labels import label_rows

FORMATS = ("labels",)


def run_export(store: Store, out: Path, format: str, rater: str | None) -> dict[str, Any]:
    if format not in FORMATS:
        raise ProofdeskError(f"There is no export format “{format}”. The formats are {', '.join(FORMATS)}.")
    if out.suffix.lower() in (".proofdesk", ".xlsx") or out.resolve() == Path(store.location).resolve():
        raise ProofdeskError(f"{out} is no name for a CSV file. Choose one such as labels.csv.")
    with store.read() as db:
        rows = label_rows(db, rater=rater)
    with _replacing(out) as file:
        labels.write(rows, file)
    answered = sum(bool(row["value"]) for row in rows)
    return {"format": format, "out": str(out), "rows": len(rows), "judgments": answered}


@contextmanager
def _replacing(path: Path) -> Iterator[TextIO]:
    """An earlier file stays whole until the new one is."""
    if path.exists() and not path.is_file():
        raise ProofdeskError(f"Cannot write {path}: it is not a file.")
    path = path.resolve()
    draft = path.parent / f".{secrets.token_hex(6)}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("x", encoding="utf-8", errors="replace", newline="") as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ProofdeskError(f"Cannot write {path}: {error.strerror}.") from error
