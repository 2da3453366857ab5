"""Systems by name. Merged systems keep their ids, and share one name."""

from collections import defaultdict
from typing import Any

from sqlalchemy import select

from ...judge.facts import FIRST_RUN, NAME, SETTINGS
from ...judge.ids import now_ms
from ..rows import Db
from ..tables.evidence import attempt, fact, system
from ..tables.withdrawal import both, import_part
from . import facts


def name_histories(db: Db) -> dict[str, list[str]]:
    """By system id, every name that it has had. The last is the current one."""
    query = select(fact.c.subject, fact.c.value).where(
        fact.c.key == NAME.name, fact.c.subject.in_(select(system.c.id))
    )
    found: dict[str, list[str]] = defaultdict(list)
    for system_id, name in db.execute(query.order_by(fact.c.revision, fact.c.id)):
        found[system_id].append(name)
    return dict(found)


def names_as_added(db: Db) -> list[str]:
    """The current names, oldest system first. Those that came together are in order of their first names."""
    histories, added_ms = name_histories(db), facts.values(db, FIRST_RUN)
    imports = select(import_part.c.created_ms, import_part.c.added).where(
        import_part.c.table_name == "system"
    )
    for created_ms, ids in db.execute(imports.order_by(import_part.c.created_ms.desc())):
        added_ms |= dict.fromkeys(ids, created_ms)
    in_order = sorted(histories, key=lambda each: (added_ms.get(each, 0), histories[each]))
    return list(dict.fromkeys(histories[each][-1] for each in in_order))


def name_for_run(db: Db, system_id: str, name: str) -> None:
    if facts.value(db, system_id, NAME) is None:
        facts.revise(db, system_id, FIRST_RUN, now_ms())
    facts.revise(db, system_id, NAME, name)


def telling_names(db: Db) -> list[str]:
    """Every name that a system has had, withdrawn or not, but those that any text may hold."""
    queries = (
        select(stated.c.value).where(stated.c.key == NAME.name, stated.c.subject.in_(select(systems.c.id)))
        for stated, systems in zip(both(fact), both(system), strict=True)
    )
    return sorted({name for query in queries for name in db.scalars(query) if _is_telling(name)})


def _is_telling(name: str) -> bool:
    """`a`, `new` and `2` are everyday words. `o3` is as short, but is not."""
    return len(name) > 3 or (any(map(str.isalpha, name)) and any(map(str.isdigit, name)))


def recorded_settings(db: Db) -> list[dict[str, Any]]:
    """Withdrawn ones too, which may be restored. But their runs are free to come under another name."""
    in_use, withdrawn = (
        db.execute(select(f.c.subject, f.c.value).where(f.c.key == SETTINGS.name).order_by(f.c.id)).all()
        for f in both(fact)
    )
    stated = [*in_use, *((system_id, said | {"runs": []}) for system_id, said in withdrawn)]
    names = facts.system_names(db) if stated else {}
    return [said | {"called": names.get(system_id, said["called"])} for system_id, said in stated]


def attempted_task_ids(db: Db) -> dict[str, set[str]]:
    """By system id."""
    found: dict[str, set[str]] = defaultdict(set)
    for system_id, task_id in db.execute(select(attempt.c.system_id, attempt.c.task_id)):
        found[system_id].add(task_id)
    return dict(found)


def ids_by_name(db: Db, *, former_too: bool = False) -> dict[str, list[str]]:
    """A name that some system has now never means one that had it before."""
    now: dict[str, list[str]] = defaultdict(list)
    before: dict[str, list[str]] = defaultdict(list)
    for system_id, (*former, name) in sorted(name_histories(db).items()):
        now[name].append(system_id)
        for each in dict.fromkeys(former) if former_too else ():
            before[each].append(system_id)
    return {**before, **now}
