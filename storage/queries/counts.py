"""How much a project holds."""

from sqlalchemy import func, select

from ..rows import Db
from ..tables.answers import judgment
from ..tables.evidence import attempt, item, system, task, turn
from .judgments import CURRENT


def totals(db: Db) -> dict[str, int]:
    tables = {"tasks": task, "systems": system, "attempts": attempt, "turns": turn, "items": item}
    counts = {name: db.scalar(select(func.count()).select_from(table)) or 0 for name, table in tables.items()}
    answered = select(func.count()).select_from(judgment).where(judgment.c.status == "answered", CURRENT)
    return {**counts, "judgments": db.scalar(answered) or 0}
