"""What is kept from a grader until they have answered: the system, and everybody else's answers."""

from dataclasses import dataclass, field

from ...judge.facts import CLOSING, MESSAGES, NAME, REFERENCE_ANSWER
from ...judge.judgments import Judgment, Rater
from ...judge.questions import Question
from ...judge.records import Attempt
from ...judge.spending import Spending
from ...judge.system_colours import SystemColours
from ...storage.queries import facts, judgments, passwords
from ...storage.queries.attempts import spending
from ...storage.queries.systems import names_as_added
from ...storage.rows import Db, get_many
from . import blindness
from .sheet import ItemSheet


@dataclass(frozen=True, slots=True)
class RevealedAnswers:
    rater: Rater
    answers: tuple[tuple[Question, Judgment], ...]


@dataclass(frozen=True, slots=True)
class RevealedItem:
    systems: tuple[str, ...]
    """One name, or for a pair the left and the right."""
    closing: str | None
    opinions: tuple[RevealedAnswers, ...]
    """The other raters' answers, with models first."""
    reference_answer: str | None = None
    messages: tuple[str, ...] = ()
    """The raw message of each turn."""
    spending: Spending | None = None
    system_colours: SystemColours = field(default_factory=SystemColours, compare=False)


def may_reveal(sheet: ItemSheet) -> bool:
    return sheet.done or not sheet.protocol.review.blind


def reveal(db: Db, rater: Rater, sheet: ItemSheet) -> RevealedItem:
    """The item's system and others' answers.

    It notes that the rater saw them, so a later change is not blind.
    """
    revelation = hidden_parts(db, sheet, but=rater)
    answers = revelation.closing or revelation.opinions or revelation.reference_answer
    secrets = blindness.secrets(system=revelation.systems, answers=answers)
    blindness.record(db, rater, {sheet.item_id: secrets}, rivals=True)
    return revelation


def hidden_parts(db: Db, sheet: ItemSheet, *, but: Rater | None = None) -> RevealedItem:
    """With the answers of every rater `but` one. Whoever shows them must record that."""
    item = sheet.evidence.item
    attempts = get_many(db, Attempt, (item.attempt_id, item.rival_id))
    system_ids = [attempts[each].system_id or "" for each in (item.attempt_id, item.rival_id) if each]
    names = facts.values(db, NAME, system_ids)
    given = {
        (each.rater_id, each.question_id): each
        for each in passwords.masked_judgments(db, judgments.current(db, [item.id]).values())
        if each.rater_id != (but and but.id) and each.trial == 0 and each.status != "retracted"
    }
    others = get_many(db, Rater, (rater_id for rater_id, _ in given)).values()
    questions = sheet.protocol.asks(item.level)
    opinions = (
        RevealedAnswers(
            other, tuple((q, given[other.id, q.id]) for q in questions if (other.id, q.id) in given)
        )
        for other in sorted(others, key=lambda each: (each.kind == "human", each.name))
    )
    typed = passwords.of_item(db, item.id)
    return RevealedItem(
        tuple(names[each] for each in system_ids if each in names),
        typed.mask_json(facts.value(db, item.id, CLOSING)),
        tuple(opinion for opinion in opinions if opinion.answers),
        facts.value(db, item.id, REFERENCE_ANSWER),
        tuple(map(typed.mask, facts.value(db, item.id, MESSAGES) or ())),
        None if item.rival_id else spending(db, attempts).get(item.attempt_id or ""),
        SystemColours(names_as_added(db)),
    )
