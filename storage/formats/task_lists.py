"""Instructions for formats whose files do not hold them."""

from .problems import Problem, UnreadableError
from .source import Entry
from .text import as_text, read_objects

_INSTRUCTION_KEYS = ("instruction", "prompt", "task", "query", "input")


def read_instructions(file: Entry | None, problems: list[Problem]) -> dict[str, str]:
    """By the task's key, from JSON Lines with `id` and `instruction`."""
    rows = [row for _, row in read_objects(file, problems)] if file else []
    found = {as_text(row["id"]).strip(): instruction_of(row) for row in rows if "id" in row}
    if file and not any(found.values()):
        raise UnreadableError(file.path, "no line has an id and an instruction")
    return found


def instruction_of(row: dict[str, object]) -> str:
    return next((text.strip() for key in _INSTRUCTION_KEYS if isinstance(text := row.get(key), str)), "")
