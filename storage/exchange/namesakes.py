"""Two copies of a study may each have given one system's name to another run. Its id is that of the name."""

from collections import defaultdict
from itertools import product
from typing import Any

from sqlalchemy import Table, select

from ...judge.errors import ProofdeskError
from ...judge.facts import AGENT_SETTINGS, SETTINGS, SITE, Key
from ...judge.records import Attempt
from ..formats.runs.settings import RecordedSystem
from ..queries import facts
from ..rows import Db, get
from ..tables.evidence import fact
from ..tables.withdrawal import both

HOW_TO_PART = "Import the other run here under another --system, and its answers as a labels table"
_HOW_TO_RENAME = "In one copy, withdraw that import, and repeat it under another --system"


def refuse_namesakes(ours: Db, theirs: Db, both_files: str) -> None:
    """Merged, they would count as one system, or share the answers to two different pages."""

    def refusal(system_id: str | None, what: str, advice: str) -> ProofdeskError:
        name = (facts.system_names(ours) | facts.system_names(theirs)).get(system_id or "")
        system = f"the system “{name}”" if name else "a withdrawn system"
        return ProofdeskError(
            f"{both_files} have different {what} for {system}. {advice}. Nothing was merged."
        )

    if system_ids := _with_other_settings(ours, theirs):
        raise refusal(min(system_ids), "settings", _HOW_TO_RENAME)
    if system_ids := _unrelated(AGENT_SETTINGS, ours, theirs):
        raise refusal(min(system_ids), "settings", HOW_TO_PART)
    if attempt_ids := _unrelated(SITE, ours, theirs):
        attempt = get(ours, Attempt, min(attempt_ids)) or get(theirs, Attempt, min(attempt_ids))
        raise refusal(attempt.system_id if attempt else None, "pages", HOW_TO_PART)


def _with_other_settings(*files: Db) -> set[str]:
    """Settings that one file has under one name, withdrawn or not, were put together by its user."""
    ours, theirs = (_stated(db, SETTINGS, fact) for db in files)
    held = [_stated(db, SETTINGS, *both(fact)) for db in files]
    return {
        system_id
        for system_id in ours.keys() & theirs.keys()
        for a, b in product(ours[system_id], theirs[system_id])
        if not RecordedSystem(**a).fits(RecordedSystem(**b))
        and not any(_has(each[system_id], a) and _has(each[system_id], b) for each in held)
    }


def _has(recorded: list[dict[str, Any]], wanted: dict[str, Any]) -> bool:
    return any(each["settings"] == wanted["settings"] for each in recorded)


def _unrelated(key: Key, *files: Db) -> set[str]:
    """The subjects of which they never said the same. A withdrawn one would return with its answers."""
    ours, theirs = (_stated(db, key, *both(fact)) for db in files)
    return {each for each in ours.keys() & theirs.keys() if not any(v in theirs[each] for v in ours[each])}


def _stated(db: Db, key: Key, *tables: Table) -> dict[str, list[Any]]:
    found = defaultdict(list)
    for table in tables:
        for subject, value in db.execute(
            select(table.c.subject, table.c.value).where(table.c.key == key.name)
        ):
            if value is not None:
                found[subject].append(value)
    return dict(found)
