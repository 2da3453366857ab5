"""For each system, how many items failed through its site, through the testing agent, or through us."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from ...judge.causes import CAUSES, NOT_LOADED, SITE_FAILED, cause_of
from ...judge.facts import NOT_RUN, START_FAILED
from ...judge.records import Attempt, Item
from ...judge.teamwork import Ruling
from ...storage.queries import facts, remarks, rulings
from ...storage.rows import Db, get_many
from .ledger import Ledger

DISPUTED = "people disagree"


def items_by_cause(db: Db) -> dict[str, dict[str, list[str]]]:
    """Item ids by system, then cause: the adjudicator's, else the one that most people named."""
    ruled, names = rulings.fresh(db), facts.system_names(db)
    not_started = {item_id for item_id, why in facts.values(db, NOT_RUN).items() if why == START_FAILED}
    with_cause = {item_id for (item_id, _), ruling in ruled.items() if ruling.cause}
    ledger = Ledger.read(db, among=remarks.items_with_causes(db) | not_started | with_cause)
    attempts = get_many(db, Attempt, (each.attempt_id for each in ledger.items.values()))
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: {cause: [] for cause in (*CAUSES, DISPUTED)})
    for item in ledger.items.values():
        cause = _cause(ledger, item, ruled) or (SITE_FAILED if item.id in not_started else "")
        if cause and item.attempt_id and not item.rival_id:
            found[names.get(attempts[item.attempt_id].system_id or "", "(no system)")][cause].append(item.id)
    return {system: found[system] for system in sorted({*names.values(), *found})}


def _cause(ledger: Ledger, item: Item, ruled: Mapping[tuple[str, str], Ruling]) -> str:
    asked = ledger.asked(item)
    if settled := [ruled[item.id, each].cause for each in ledger.needed(item) if (item.id, each) in ruled]:
        return next(filter(None, settled), "")
    said = [one for each in asked for one in ledger.said(item.id, each).values()]
    named = {one.rater_id: cause for one in said if (cause := cause_of(one))}
    if any(one.status == "answered" for one in said):  # it did load for someone
        named = {rater_id: cause for rater_id, cause in named.items() if cause != NOT_LOADED}
    ranked = Counter(named.values()).most_common(2)
    if len(ranked) == 2 and ranked[0][1] == ranked[1][1]:
        return DISPUTED
    return ranked[0][0] if ranked else ""
