"""Setting items aside, and giving them successors that show the same evidence and have no answers yet."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqlalchemy import func, select

from ...judge import facts as keys
from ...judge.corrections import ADDED, REPLACED, SUCCEEDS, UNASKED
from ...judge.facts import Fact
from ...judge.ids import content_id
from ...judge.records import Item
from ..rows import Db, append, batches, from_row
from ..tables.answers import judgment
from ..tables.evidence import item
from . import assignments, facts
from .in_use import IN_USE
from .judgments import CURRENT

_INHERITED = (
    keys.NAME,
    keys.SOURCE,
    keys.CLOSING,
    keys.MESSAGES,
    keys.REFERENCE_ANSWER,
    keys.DENIED,
    keys.NOT_RUN,
    keys.CATEGORY,
    ADDED,
)


def items_of(db: Db, case_ids: Iterable[str]) -> list[Item]:
    """The items in use of these tasks or checks."""
    found = (
        row
        for some in batches(case_ids)
        for row in db.execute(
            select(item).where(item.c.task_id.in_(some) | item.c.check_id.in_(some), IN_USE)
        )
    )
    return list({row.id: from_row(Item, row) for row in found}.values())


def count_answers(db: Db, item_ids: Iterable[str]) -> int:
    query = select(func.count()).select_from(judgment).where(judgment.c.status == "answered", CURRENT)
    return sum(db.scalar(query.where(judgment.c.item_id.in_(some))) or 0 for some in batches(item_ids))


def mark(db: Db, item_ids: Iterable[str], why: str | None) -> None:
    """Set the items aside, or with None take them back into use."""
    ids = list(item_ids)
    before = facts.revisions(db, REPLACED, ids)
    append(db, (Fact.of(each, REPLACED, why, revision=before.get(each, 0) + 1) for each in ids))


def ask_again(db: Db, items: Sequence[Item], correction_id: str) -> list[str]:
    """Returns the successors' ids, which two copies of a project that both do this derive alike."""
    if not items:
        return []
    mark(db, (each.id for each in items), correction_id)
    new_ids = {each.id: content_id("item", each.id, correction_id) for each in items}
    append(db, (replace(each, id=new_ids[each.id]) for each in items))
    append(db, (Fact.of(new, SUCCEEDS, [old, correction_id]) for old, new in new_ids.items()))
    for key in _INHERITED:
        append(db, (Fact.of(new_ids[old], key, said) for old, said in facts.values(db, key, new_ids).items()))
    for given in assignments.current(db).values():
        if given.active and given.item_id in new_ids:
            append(db, [given._replace(item_id=new_ids[given.item_id]).following(None)])
    return list(new_ids.values())


def predecessors(db: Db) -> dict[str, list[str]]:
    """By the id of each successor in use, the ids of the items that stood in its place, latest first."""
    earlier = {new: old for new, (old, _) in facts.values(db, SUCCEEDS).items()}
    found: dict[str, list[str]] = {}
    for latest in sorted(earlier.keys() - facts.values(db, REPLACED, earlier).keys()):
        line = found[latest] = [earlier[latest]]
        while (step := earlier.get(line[-1])) and step not in line:
            line.append(step)
    return found


def count_set_aside(db: Db) -> int:
    """The answers to items that a correction has replaced."""
    return count_answers(db, (each for each, why in facts.values(db, REPLACED).items() if why != UNASKED))


def replaced_by(db: Db, item_ids: set[str]) -> set[str]:
    """The other items that have at some time stood in the place of one of these."""
    earlier = {new: old for new, (old, _) in facts.values(db, SUCCEEDS).items()}
    found = set(item_ids)
    while more := {each for link in earlier.items() if not found.isdisjoint(link) for each in link} - found:
        found |= more
    return found - item_ids
