"""What is kept from a grader until they have answered: the system, and everybody else's answers."""

from dataclasses import dataclass

from ...judge.facts import CLOSING, NAME, REVEALED
from ...judge.judgments import Judgment, Rater
from ...judge.questions import Question
from ...judge.records import Attempt
from ...storage.queries import facts, judgments
from ...storage.rows import Db, append, get_many
from .sheet import Sheet


@dataclass(frozen=True, slots=True)
class Opinion:
    rater: Rater
    answers: tuple[tuple[Question, Judgment], ...]


@dataclass(frozen=True, slots=True)
class Revelation:
    systems: tuple[str, ...]
    """One name, or for a pair the left and the right."""
    closing: str | None
    opinions: tuple[Opinion, ...]
    """Models first."""


def may_reveal(sheet: Sheet) -> bool:
    return sheet.done or not sheet.protocol.review.blind


def reveal(db: Db, rater: Rater, sheet: Sheet) -> Revelation:
    """Also notes that the rater has seen this, so that an answer changed afterwards is not blind."""
    append(db, [rater])
    facts.revise(db, sheet.item_id, REVEALED, True, owner=rater.id)
    item = sheet.evidence.item
    attempts = get_many(db, Attempt, (item.attempt_id, item.rival_id))
    system_ids = [attempts[each].system_id or "" for each in (item.attempt_id, item.rival_id) if each]
    names = facts.values(db, NAME, system_ids)
    given = {
        (each.rater_id, each.question_id): each
        for each in judgments.current(db, [item.id]).values()
        if each.rater_id != rater.id and each.trial == 0 and each.status != "retracted"
    }
    others = get_many(db, Rater, (rater_id for rater_id, _ in given)).values()
    questions = sheet.protocol.asks(item.level)
    opinions = (
        Opinion(other, tuple((q, given[other.id, q.id]) for q in questions if (other.id, q.id) in given))
        for other in sorted(others, key=lambda each: (each.kind == "human", each.name))
    )
    return Revelation(
        tuple(names[each] for each in system_ids if each in names),
        facts.value(db, item.id, CLOSING),
        tuple(opinion for opinion in opinions if opinion.answers),
    )
