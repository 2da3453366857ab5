"""Withdrawing and restoring by id, and saying first what that would do."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import select

from ...judge.corrections import REPLACED
from ...judge.facts import NAME, Fact, Key
from ...judge.imports import BY_HAND, WITHDRAWN
from ...judge.judgments import Cell, Rater
from ...judge.records import Turn
from ..connections import bulk_cache
from ..queries import facts, in_use, rulings
from ..rows import Db, append, batches, corrected, from_row, get_all, to_row
from ..tables import RECORD_TABLES
from ..tables.answers import judgment, rater
from ..tables.evidence import attempt, fact, item, turn
from ..tables.teams import ruling
from ..tables.withdrawal import TWINS
from . import twins
from .ledger import Ledger, has_marks
from .reach import reach, settle

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Effect:
    """What withdrawing would take out, or restoring bring back."""

    rows: Counter[str]
    """By the name of their table. Items whose place others have taken are not counted."""
    answers: int
    """Those that go or come altogether."""
    changed_answers: int
    """Those of which another revision comes into force."""
    work: Mapping[str, int]
    """By person, those answers and rulings that were given in Proofdesk, and did not come with it."""
    stale_rulings: int
    """Rulings in force that stay, but have seen an answer that goes."""
    imports: frozenset[str]
    """The ids of other imports, some of whose rows rest on it."""
    repeats: Mapping[str, int]
    """By system's name, the tasks at which an attempt comes back beside another that is in use."""


def withdraw(db: Db, ids: Iterable[str]) -> None:
    """`ids` are those of imports, tasks, checks, systems, attempts, items or raters."""
    _mark(db, ids, withdrawn=True)


def restore(db: Db, ids: Iterable[str]) -> None:
    _mark(db, ids, withdrawn=False)


def withdrawn(db: Db, kind: type[T]) -> list[T]:
    """The records of this kind that are withdrawn by name."""
    if not has_marks(db):
        return []
    twin = TWINS[RECORD_TABLES[kind]]
    queries = (select(twin).where(twin.c.id.in_(some)) for some in batches(sorted(Ledger(db).marked)))
    rows = (row for query in queries for row in db.execute(query.order_by(twin.c.id)))
    return corrected(db, (from_row(kind, row) for row in rows))


def withdrawn_among(db: Db, kind: type, ids: Collection[str]) -> set[str]:
    """By name or otherwise."""
    return twins.withdrawn_among(db, RECORD_TABLES[kind], ids)


def differ_from_withdrawn(db: Db, turns: Iterable[Turn]) -> bool:
    """A turn's id does not depend on what it shows."""
    return twins.differ(db, turn, [to_row(each) for each in turns])


def withdrawn_facts(db: Db, key: Key, subjects: Iterable[str]) -> dict[str, Any]:
    """By subject, the value that each of these withdrawn records last had."""
    twin = TWINS[fact]
    query = select(twin.c.subject, twin.c.value).where(twin.c.key == key.name)
    query = query.order_by(twin.c.revision, twin.c.id)
    found = (row for some in batches(subjects) for row in db.execute(query.where(twin.c.subject.in_(some))))
    return {row.subject: row.value for row in found}


def effect(db: Db, ids: Iterable[str], *, undo: bool = False) -> Effect:
    """It only reads."""
    named = dict.fromkeys(ids, not undo)
    ledger = Ledger(db, named)
    now, then = twins.withdrawn_ids(db), reach(db, ledger)
    fewer, more = (then, now) if undo else (now, then)
    moving = {table: more[table] - fewer[table] for table in TWINS}
    origins = {table: ledger.added_by_import(table.name, some) for table, some in moving.items()}
    own = {each for table in (judgment, ruling) for one in named for each in origins[table].get(one, ())}
    standing = {part.import_id for part in ledger.parts if part.id not in ledger.out} - {BY_HAND, *named}
    whole, changed = _current_answers(db, moving[judgment], fewer[judgment])
    made = twins.anywhere(db, ruling, "id", moving[ruling], "id", "rater_id", "created_ms", "status")
    people = _people(db)
    work = Counter(
        people[rater_id]
        for row_id, rater_id, created_ms, status in (*whole, *changed, *made)
        if created_ms and status != "retracted" and rater_id in people and row_id not in own
    )
    in_force = rulings.fresh(db).values() if moving[judgment] and not undo else ()
    replaced = (withdrawn_facts if undo else facts.values)(db, REPLACED, moving[item])
    moving[item] -= {item_id for item_id, why in replaced.items() if why}
    return Effect(
        Counter({table.name: len(some) for table, some in moving.items() if some}),
        sum(status == "answered" for *_, status in whole),
        len(changed),
        dict(sorted(work.items())),
        sum(
            each.id not in moving[ruling] and not moving[judgment].isdisjoint(each.seen) for each in in_force
        ),
        frozenset(standing & {import_id for each in origins.values() for import_id in each}),
        _repeats(db, moving[attempt], moving[item]) if undo else {},
    )


def _repeats(db: Db, attempt_ids: set[str], item_ids: set[str]) -> dict[str, int]:
    """Of the attempts and items that come back. Systems that share a name are one."""
    with_items = attempt_ids & {row[0] for row in twins.anywhere(db, item, "id", item_ids, "attempt_id")}
    back = {tuple(row) for row in twins.anywhere(db, attempt, "id", with_items, "task_id", "system_id")}
    names = withdrawn_facts(db, NAME, {each for _, each in back if each}) | facts.system_names(db)
    others = twins.having(db, attempt, "task_id", {each for each, _ in back}, "id", "task_id", "system_id")
    there = {own_id: (task_id, names.get(system_id)) for own_id, task_id, system_id in others}
    unused = in_use.unused_ids(db)
    items = twins.having(db, item, "attempt_id", there, "id", "attempt_id")
    tried = {there[attempt_id] for item_id, attempt_id in items if item_id not in unused}
    twice = tried & {(task_id, names.get(system_id)) for task_id, system_id in back}
    return dict(sorted(Counter(name for _, name in twice if name).items()))


def _mark(db: Db, ids: Iterable[str], *, withdrawn: bool) -> None:
    marked, stated = Ledger(db).marked, []
    for each in dict.fromkeys(ids):
        if (each in marked) != withdrawn:
            before = facts.current(db, each, WITHDRAWN)
            stated.append(Fact.of(each, WITHDRAWN, withdrawn, revision=before.revision + 1 if before else 1))
    if stated:
        append(db, stated)
        with bulk_cache(db):
            settle(db)


def _current_answers(db: Db, moving: set[str], staying_out: set[str]) -> tuple[list[Any], list[Any]]:
    """The moving rows that are current while in use: those whose whole cell moves, and the others."""
    item_ids = {row[0] for row in twins.anywhere(db, judgment, "id", moving, "item_id")}
    columns = (
        "revision",
        "id",
        "rater_id",
        "created_ms",
        "status",
        *(n for n in Cell._fields if n != "rater_id"),
    )
    cells = defaultdict[tuple[Any, ...], list[Any]](list)
    for row in twins.anywhere(db, judgment, "item_id", item_ids, *columns):
        if row[1] not in staying_out:
            cells[row[2], *row[5:]].append(tuple(row[:5]))
    whole, changed = list[Any](), list[Any]()
    for history in cells.values():
        if (last := max(history))[1] in moving:
            (whole if all(each[1] in moving for each in history) else changed).append(last[1:])
    return whole, changed


def _people(db: Db) -> dict[str, str]:
    everyone = [*get_all(db, Rater), *(from_row(Rater, row) for row in db.execute(select(TWINS[rater])))]
    return {each.id: each.name for each in everyone if each.kind == "human"}
