"""JSON Lines files: read with each row's own text, and written whole or not at all."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...judge.errors import ProofdeskError
from ...judge.ids import event_id


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    instruction: str
    source: bytes


def read_rows(path: Path) -> list[Row]:
    try:
        lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    except OSError as error:
        raise ProofdeskError(f"Cannot read {path}: {error.strerror}.") from error
    rows = []
    for line, source in enumerate(lines, 1):
        if not source.strip():
            continue
        try:
            data = json.loads(source.decode())
        except (ValueError, RecursionError):
            raise ProofdeskError(f"{path}, line {line}: this is not JSON in UTF-8.") from None
        instruction = data.get("instruction") if isinstance(data, dict) else None
        if not isinstance(instruction, str) or not instruction.strip():
            raise ProofdeskError(f"{path}, line {line}: the row needs an “instruction” that is text.")
        rows.append(Row(line, instruction, source))
    return rows


def write_lines(path: Path, lines: Iterable[bytes]) -> int:
    """Returns how many there were."""
    if path.is_dir():
        raise ProofdeskError(f"{path} is a folder. Name a file, such as train.jsonl.")
    draft, count = path.with_name(f".{event_id()}.part"), 0
    try:
        if path.is_file():
            with path.open("rb") as before:
                if before.read(15) == b"SQLite format 3":
                    raise ProofdeskError(f"{path} is a project. Choose another file to write.")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                for line in lines:
                    file.write(line + b"\n")
                    count += 1
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ProofdeskError(f"Cannot write {path}: {error.strerror}.") from error
    return count
