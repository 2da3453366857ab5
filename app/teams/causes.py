"""For each system, how many items failed through its site, through the testing agent, or through us."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ...judge.causes import CAUSES, EVIDENCE_NOT_KEPT, NOT_LOADED, SITE_FAILED, cause_of
from ...judge.facts import NOT_RUN
from ...judge.judgments import Judgment
from ...judge.records import Attempt, Item
from ...judge.teamwork import Ruling
from ...storage.formats.bundles import UNREADABLE
from ...storage.queries import facts, levels, remarks, rulings
from ...storage.rows import Db, get_many
from .tally import Tally

DISPUTED = "people disagree"


def items_by_cause(db: Db) -> dict[str, dict[str, list[str]]]:
    """Item ids by system, then cause: the adjudicator's, else the one that most people named.

    As in the scores, an attempt that never ran is its system's failure whatever anybody says.
    """
    ruled, names = rulings.fresh(db), facts.system_names(db)
    not_run = facts.values(db, NOT_RUN)
    unreadable = {item_id for item_id, why in not_run.items() if why in (UNREADABLE, NOT_LOADED)}
    never_ran = {item_id for item_id, why in not_run.items() if why not in EVIDENCE_NOT_KEPT} - unreadable
    with_cause = {item_id for (item_id, _), ruling in ruled.items() if ruling.cause}
    suspects = remarks.items_with_causes(db) | never_ran | unreadable | with_cause
    suspects -= levels.added_ids(db, never_ran | unreadable)  # their tests are counted already
    tally, items = Tally(db, among=suspects), get_many(db, Item, suspects)
    people = {rater.id for rater in tally.raters if rater.kind == "human"}
    attempts = get_many(db, Attempt, (each.attempt_id for each in items.values()))
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: {cause: [] for cause in (*CAUSES, DISPUTED)})
    for number, answers in tally.in_full(db, suspects).items():
        item, asked = items[tally.item_ids[number]], tally.asked(number)
        settled = [
            ruled[item.id, each] for each in asked if asked[each].is_needed and (item.id, each) in ruled
        ]
        said = [one for each in asked for one in answers[each].values() if one.rater_id in people]
        cause = SITE_FAILED if item.id in never_ran else _cause(settled, said, item.id in unreadable)
        if cause and item.attempt_id and not item.rival_id:
            found[names.get(attempts[item.attempt_id].system_id or "", "(no system)")][cause].append(item.id)
    return {system: found[system] for system in sorted({*names.values(), *found})}


def _cause(settled: Sequence[Ruling], said: Sequence[Judgment], is_unreadable: bool) -> str:
    if settled:
        return next((each.cause for each in settled if each.cause), "")
    named = {one.rater_id: cause for one in said if (cause := cause_of(one))}
    if any(one.status == "answered" for one in said):  # it did load for someone
        named = {rater_id: cause for rater_id, cause in named.items() if cause != NOT_LOADED}
    elif is_unreadable:
        return NOT_LOADED
    ranked = Counter(named.values()).most_common(2)
    if len(ranked) == 2 and ranked[0][1] == ranked[1][1]:
        return DISPUTED
    return ranked[0][0] if ranked else ""
