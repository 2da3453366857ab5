"""Studies in which people compare two systems' pages."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...judge import pairing
from ...judge.errors import ProofdeskError
from ...judge.facts import SITE
from ...judge.protocol import Protocol
from ...judge.questions import BOTH_BAD, LEFT, PREFERENCES, RIGHT, TIE, PreferenceQuestion
from ...judge.records import Attempt, Item, Task
from ...judge.stats import means
from ...judge.stats.figure import Figure
from ...judge.stats.preferences import bradley_terry
from ...storage.queries import facts, pairs, protocols, study_keys, systems
from ...storage.queries.study_keys import require_study
from ...storage.rows import append, get_all, get_many
from ...storage.store import Store
from ..study.counting import votes
from ..study.items import NO_SYSTEM
from ..study.study import Study

BENCHMARK = "pairwise"
_LEFT_WINS = {LEFT: 1.0, TIE: 0.5, RIGHT: 0.0}


@dataclass(frozen=True, slots=True)
class AddedPairs:
    added: int
    pairs: int
    possible: int
    nothing_to_show: int
    """Attempts left out because they have neither a page nor a screenshot."""
    criteria: Sequence[str]


@dataclass(frozen=True, slots=True)
class PairwiseStanding:
    win_rate: Figure
    strength: Figure


@dataclass(frozen=True, slots=True)
class Preferences:
    systems: Mapping[str, PairwiseStanding]
    """Strongest first."""
    votes: Mapping[str, int]
    """A tie is half a win each. “Both bad” is counted here, and is in no other figure."""
    left_share: Figure
    """The left side's share of the votes for one side. Sides are random, so far from a half means a habit."""


def add_pairs(
    store: Store, criteria: Sequence[str], total: int | None, *, dry_run: bool = False
) -> AddedPairs:
    if total is not None and total < 1:
        raise ProofdeskError(f"The number of pairs is at least 1, not {total}.")
    with store.read() if dry_run else store.write() as db:
        require_study(db, "make pairs")
        if not dry_run:
            study_keys.create_if_lacking(db)
        kept = {each: ids[0] for ids in systems.ids_by_name(db).values() for each in ids}
        attempts = {
            each.id: replace(each, system_id=kept.get(each.system_id or "", each.system_id))
            for each in get_all(db, Attempt)
        }
        showable = {*facts.values(db, SITE), *pairs.attempts_with_pictures(db)}
        possible = pairing.possible_pairs(attempts[each] for each in showable & attempts.keys())
        if not possible:
            raise ProofdeskError("Pairs need two systems with a page or a screenshot for the same task.")
        made = [(attempts[left], attempts[right]) for left, right in pairs.sides(db, BENCHMARK)]
        new = pairing.choose_pairs(possible, made, total, study_keys.seed(db))
        protocol = _with_criteria(protocols.in_force(db).get(BENCHMARK), criteria)
        if not dry_run:
            tasks = get_many(db, Task, (left.task_id for left, _ in new))
            append(db, [Item.of(BENCHMARK, tasks[left.task_id], left, rival=right) for left, right in new])
            protocols.put_in_force(db, BENCHMARK, protocol)
    left_out = len(attempts.keys() - showable)
    return AddedPairs(len(new), len(made) + len(new), len(possible), left_out, list(protocol.questions))


def preferences(study: Study, rater: str | None = None) -> dict[str, Preferences]:
    """By criterion: from one rater, or from everyone's votes, with a ruling in place of those it settles."""
    study.check_rater(rater)
    found = {}
    for name, sheet in study.sheets.items():
        if isinstance(sheet.question, PreferenceQuestion):
            left, right, task = sheet.items.system, sheet.items.rival, sheet.items.task
            given = [
                _Vote(
                    left.name_of(item),
                    right.name_of(item) or NO_SYSTEM,
                    sheet.labels[code],
                    task.name_of(item),
                )
                for item, code in zip(*votes(sheet, rater), strict=True)
            ]
            given = [vote for vote in given if vote.left != vote.right]  # the two have since been merged
            named = {*left.groups(), *right.groups(), *(vote.right for vote in given)}
            found[name] = _rank(sorted(named), given)
    return found


@dataclass(frozen=True, slots=True)
class _Vote:
    left: str
    right: str
    value: str
    task_id: str


def _rank(names: Sequence[str], given: Sequence[_Vote]) -> Preferences:
    counts = Counter(vote.value for vote in given)
    games = [vote for vote in given if vote.value != BOTH_BAD]
    won, tasks = (
        np.array([_LEFT_WINS[vote.value] for vote in games], float),
        np.unique([v.task_id for v in games], return_inverse=True)[1],
    )
    left = np.array([names.index(vote.left) for vote in games], np.int64)
    right = np.array([names.index(vote.right) for vote in games], np.int64)
    ranking, decided = bradley_terry(names, left, right, won, tasks), won != 0.5
    order = sorted(
        names, key=lambda name: (ranking.strengths[name].value is None, -(ranking.strengths[name].value or 0))
    )
    return Preferences(
        {name: PairwiseStanding(ranking.win_rates[name], ranking.strengths[name]) for name in order},
        {label: counts[label] for label in PREFERENCES},
        means.share(won[decided] == 1, tasks[decided], empty="no vote for either side"),
    )


def _with_criteria(before: Protocol | None, criteria: Sequence[str]) -> Protocol:
    """A criterion is a name, or `name: the question`. One that is asked already keeps its wording."""
    if before and not criteria:
        return before
    data: dict[str, Any] = (
        before.to_data()
        if before
        else {"name": BENCHMARK, "review": {"adjudicate": "never"}, "questions": {}}
    )
    for criterion in criteria or ["overall: Which page is better, all things considered?"]:
        title, _, prompt = (part.strip() for part in criterion.partition(":"))
        if not (name := re.sub(r"\W+", "_", title.casefold()).strip("_")):
            raise ProofdeskError(f"The criterion “{criterion}” needs a name, such as layout.")
        asked = {"type": "preference", "prompt": prompt or f"Which page has the better {title.lower()}?"}
        data["questions"].setdefault(name, asked)
    return before if before and data == before.to_data() else Protocol.from_data(data)
