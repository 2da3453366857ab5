"""What tasks, systems and raters go by, whether they are in use or withdrawn by name."""

from dataclasses import replace
from typing import NamedTuple

from ...judge.corrections import CORRECTED, MERGED_INTO
from ...judge.facts import NAME
from ...judge.judgments import JUDGE, PERSON, Rater
from ...judge.records import System, Task
from ...judge.spelling import name_key
from ..queries import facts
from ..rows import Db, get_all
from . import marks


class Named(NamedTuple):
    name: str
    role: str = ""
    """Of a rater, `PERSON` or `JUDGE`."""


def names(db: Db, kind: type[Task | System | Rater], *, withdrawn: bool) -> dict[str, Named]:
    """By id, as they were last called. A rater who was merged into another goes by that one's name."""
    read, values = (marks.withdrawn, marks.withdrawn_facts) if withdrawn else (get_all, facts.values)
    if kind is Task:
        return {each.id: Named(each.key) for each in read(db, Task)}
    if kind is System:
        given = values(db, NAME, ids := [each.id for each in read(db, System)])
        return {each: Named(given.get(each) or each[:8]) for each in ids}
    raters, found = {each.id: each for each in read(db, Rater)}, {}
    merged_into, corrected = values(db, MERGED_INTO, raters), values(db, CORRECTED, raters)
    for own_id, rater in raters.items():
        for _ in raters if own_id in merged_into else ():  # merged copies may have made a circle
            rater = raters.get(merged_into.get(rater.id) or "", rater)
        said = corrected.get(rater.id) or {}
        rater = replace(rater, **{field: said[field] for field in ("name", "kind") if field in said})
        found[own_id] = Named(rater.name, PERSON if rater.kind == "human" else JUDGE)
    return found


def is_withdrawn_name(db: Db, kind: type[System | Rater], name: str) -> bool:
    """In whatever letter case."""
    return any(name_key(each.name) == name_key(name) for each in names(db, kind, withdrawn=True).values())
