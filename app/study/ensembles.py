"""Several judges voting as one rater. Its answers are computed when read, so they are never out of date."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...judge.errors import ProofdeskError, unknown
from ...judge.judgments import Rater
from ...judge.stats.figure import MISSING, Ints
from ...storage.queries import facts, judgments
from ...storage.store import Store
from . import examples
from .facts import ENSEMBLE
from .items import Factor
from .study import QuestionSheet, RaterAnswers, Study


def define(store: Store, study: Study, name: str, members: Sequence[str]) -> None:
    """With no members, the ensemble is removed."""
    name = name.strip()
    judges = {
        judge: each.rater.id
        for sheet in study.sheets.values()
        for judge, each in sheet.judges.items()
        if not members_of(each)
    }
    for member in members:
        if member not in judges:
            raise unknown("judge with answers named", member, sorted(judges))
    if not name or len(set(members)) == 1:
        raise ProofdeskError("An ensemble needs a name and at least two different judges.")
    with store.write() as db:
        if any(name in (rater.name, rater.bare_name) for rater in judgments.raters(db)):
            raise ProofdeskError(f"“{name}” is already a rater's name. Choose another for the ensemble.")
        if not members and name not in (known := facts.values(db, ENSEMBLE)):
            raise unknown("ensemble", name, sorted(known))
        facts.revise(db, name, ENSEMBLE, sorted({judges[member] for member in members}) or None)


def members_of(judge: RaterAnswers) -> list[str]:
    """Rater ids; none for a plain judge."""
    return list(judge.rater.settings.get("ensemble_of", ()))


def answers(sheet: QuestionSheet, defined: Mapping[str, Sequence[str]]) -> dict[str, RaterAnswers]:
    """The majority or median of the members who answered. It abstains on a tie, or if most did not."""
    by_id = {judge.rater.id: judge for judge in sheet.judges.values()}
    made = {}
    for name, member_ids in sorted(defined.items()):
        members = [by_id[each] for each in member_ids if each in by_id]
        if len(members) < 2 or name in sheet.judges:
            continue
        codes = _vote(sheet, [member.codes for member in members], len(member_ids))
        asked = np.any([member.status.codes != MISSING for member in members], axis=0)
        status = Factor(("abstained", "answered"), np.where(asked, codes != MISSING, MISSING))
        rater = Rater.of("model", name, {"ensemble_of": list(member_ids)})
        voted = replace(
            members[0],
            rater=rater,
            codes=codes,
            numbers=np.append(sheet.numbers, np.nan)[codes],
            blind=codes,
            independent=codes,
            status=status,
            excuse=Factor((), np.full(len(codes), MISSING)),
            trials=codes[:, None],
        )
        made[name] = examples.without(voted, examples.of_any(members, len(codes)))
    return made


def _vote(sheet: QuestionSheet, answers: list[Ints], n_members: int) -> Ints:
    codes, given = sheet.settle(answers).single, (np.array(answers) != MISSING).sum(axis=0)
    has_majority = 2 * (np.array(answers) == codes).sum(axis=0) > given
    return np.where((2 * given > n_members) & (has_majority | sheet.ordered), codes, MISSING)
