"""What items are called outside the project, in a labels table."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, select, union

from ...judge.facts import NAME
from ...judge.records import Level, case_name
from ..rows import Db, batches
from ..tables.evidence import attempt, check, fact, item, task, turn
from . import facts, systems
from .in_use import IN_USE

_FEW = 900
_ENDINGS = ("$", r"@\d+$", r"_\d+(@\d+)?$")
"""What `case_name` may have added to a task's key."""


class NamedItem(NamedTuple):
    id: str
    benchmark: str
    level: Level
    cluster: str
    case: str
    """The name without its system."""
    system: str
    name: str
    """With `system`, it is unique in the project."""
    system_id: str = ""

    @property
    def full_name(self) -> str:
        """With the system, even if a table gave the name without it."""
        return f"{self.name}|{self.system}" if self.system and self.name == self.case else self.name


def named_items(db: Db, *where: ColumnElement[bool]) -> list[NamedItem]:
    """Every item with its name, in the project's order. An unnamed system goes by the start of its id."""
    rival = attempt.alias()
    query = (
        select(item.c.id, item.c.benchmark, item.c.level, task.c.key, check.c.position, turn.c.position)
        .add_columns(attempt.c.system_id, rival.c.system_id)
        .join(task, task.c.id == item.c.task_id)
        .outerjoin(check, check.c.id == item.c.check_id)
        .outerjoin(turn, turn.c.id == item.c.turn_id)
        .outerjoin(attempt, attempt.c.id == item.c.attempt_id)
        .outerjoin(rival, rival.c.id == item.c.rival_id)
        .where(IN_USE, *where)
        .order_by(item.c.sort_key, item.c.id)
    )
    rows = db.execute(query).all()
    given = facts.values(db, NAME, (each for row in rows for each in (row[0], *row[-2:])) if where else None)
    renamed = {each: names[:-1] for each, names in systems.name_histories(db).items()}
    found = []
    for item_id, benchmark, level, key, check_position, turn_position, *system_ids in rows:
        system = "|".join(given.get(each, each[:8]) for each in system_ids if each)
        case = case_name(key, check_position, turn_position)
        name = given.get(item_id) or (f"{case}|{system}" if system else case)
        for earlier in renamed.get(system_ids[0], ()) if item_id in given else ():
            if name.endswith(f"|{earlier}"):
                name = f"{without_system(name, earlier)}|{system}"
        case = without_system(name, system)
        found.append(NamedItem(item_id, benchmark, level, key, case, system, name, system_ids[0] or ""))
    if bare := {each.name for each in found if not each.system}:  # these items have no other name to go by
        found = [e._replace(name=e.full_name) if e.system and e.name in bare else e for e in found]
    uses = Counter((each.name, each.system) for each in found)
    return [
        each._replace(name=qualified(each.name, each.id)) if uses[each.name, each.system] > 1 else each
        for each in found
    ]


def names_of(db: Db, item_ids: Sequence[str]) -> dict[str, str]:
    """By id, as `named_items` gives them. For a few, it reads only the items that could share a name."""
    where: list[ColumnElement[bool]] = []
    if len(item_ids) <= _FEW:
        own = named_items(db, item.c.id.in_(item_ids))
        stems = {re.sub(ending, "", each.case) for each in own for ending in _ENDINGS}
        keyed = task.alias()
        tasks = select(keyed.c.id).where(keyed.c.key.in_(stems | {each.cluster for each in own}))
        named = select(fact.c.subject).where(fact.c.key == NAME.name, fact.c.value.in_([e.name for e in own]))
        near = item.alias()
        where.append(item.c.id.in_(union(select(near.c.id).where(near.c.task_id.in_(tasks)), named)))
    wanted = set(item_ids)
    return {each.id: each.name for each in named_items(db, *where) if each.id in wanted}


def public_names(db: Db, item_ids: Sequence[str]) -> dict[str, str]:
    """By id, the names that a blind grader may know, which several items may share."""
    query = (
        select(item.c.id, task.c.key, check.c.position, turn.c.position)
        .join(task, task.c.id == item.c.task_id)
        .outerjoin(check, check.c.id == item.c.check_id)
        .outerjoin(turn, turn.c.id == item.c.turn_id)
    )
    rows = (row for some in batches(item_ids) for row in db.execute(query.where(item.c.id.in_(some))))
    return {item_id: case_name(*parts) for item_id, *parts in rows}


def without_system(name: str, system: str) -> str:
    return (system and name.removesuffix(f"|{system}").strip()) or name


def qualified(name: str, record_id: str) -> str:
    """A name that tells apart one of several items, raters or questions that share `name`."""
    return f"{name}~{record_id[:8]}"
