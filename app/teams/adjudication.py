"""Settling disagreements. A ruling is added beside people's answers, and never replaces them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from ...judge.causes import CAUSES, NOT_LOADED, cause_of
from ...judge.errors import ProofdeskError
from ...judge.evidence import Evidence
from ...judge.geometry import Box
from ...judge.ids import content_id, event_id, now_ms
from ...judge.judgments import Judgment, Rater
from ...judge.protocol import Protocol
from ...judge.questions import Label, Question
from ...judge.references import Reference
from ...judge.rulings import REPLACES, in_force, standing
from ...judge.teamwork import FAULTY, Ruling
from ...storage.queries import (
    evidence,
    facts,
    file_labels,
    judgments,
    leases,
    passwords,
    protocols,
    references,
    rulings,
)
from ...storage.queries.study_keys import require_study
from ...storage.rows import Db, append
from ...storage.store import Store
from ..guard import FactOf, Subject
from .disputes import ListedDispute, State


@dataclass(frozen=True, slots=True)
class AnonymousAnswer:
    """What one person said, with nothing to tell who they are."""

    value: Any
    """None if they could not judge it."""
    reason: str
    cause: str
    note: str
    boxes: Sequence[Box]
    turns: Sequence[int]
    """Those that they marked as wrong, counted from 1."""
    details: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Dispute:
    """One dispute as the adjudicator has it before them."""

    evidence: Evidence
    protocol: Protocol
    question: Question
    columns: Sequence[AnonymousAnswer]
    seen: Sequence[str]
    majority: Label | None
    rulings: Sequence[Ruling]
    """Those that stand, stale or not. There are several after merging copies that were ruled on apart."""
    faulty: Mapping[str, str] | None
    """`{"reason", "by"}` while its test case is left out."""
    references: Sequence[Reference]

    @property
    def ruling(self) -> Ruling | None:
        """The one in force."""
        return in_force(self.rulings, self.seen)

    @property
    def stale(self) -> bool:
        return bool(self.rulings) and self.ruling is None

    @property
    def state(self) -> State:
        return "ruled" if self.ruling else "stale" if self.stale else "open"

    def versions(self) -> dict[Subject, Any]:
        """What a decision on this dispute would be saved over."""
        return {
            _RulingsOn(self.evidence.item.id, self.question.id): list(self.rulings),
            FactOf(_case_of(self.evidence), FAULTY): self.faulty,
        }


@dataclass(frozen=True, slots=True)
class _RulingsOn:
    item_id: str
    question_id: str

    def version(self, db: Db) -> list[Ruling]:
        current = rulings.current(db, item_id=self.item_id).get((self.item_id, self.question_id), [])
        return passwords.masked_rulings(db, standing(current))


def hear(db: Db, item_id: str, question_name: str) -> Dispute:
    shown = evidence.of_item(db, item_id)
    protocol = protocols.in_force(db)[shown.item.benchmark]
    asked = {question.id: question for question in protocol.asks(shown.item.level)}
    question = next((each for each in asked.values() if each.name == question_name), None)
    if question is None:
        raise ProofdeskError(f"“{question_name}” is not asked of {shown.title}.")
    people = {rater.id for rater in judgments.raters(db) if rater.kind == "human"}
    current = [
        each
        for each in passwords.masked_judgments(db, judgments.current(db, [item_id]).values())
        if each.rater_id in people and each.question_id in asked and each.status != "retracted"
    ]
    study_id, question_id = file_labels.study_id(db), question.id
    said = [each for each in current if each.question_id == question_id]
    said.sort(key=lambda each: content_id(study_id, item_id, each.rater_id))
    return Dispute(
        shown,
        protocol,
        question,
        [_column(one, [each for each in current if each.rater_id == one.rater_id], asked) for one in said],
        sorted(each.id for each in said),
        question.majority(said),
        _RulingsOn(item_id, question_id).version(db),
        facts.value(db, _case_of(shown), FAULTY),
        references.of_task(db, shown.task.id),
    )


def draw(
    store: Store, window_id: str, waiting: Iterable[ListedDispute]
) -> tuple[Dispute | None, list[ListedDispute]]:
    """Hear and hold the first that no other window holds. Also returns those found to be settled."""

    def take(db: Db, listed: ListedDispute) -> Dispute | Literal["settled", "taken"]:
        dispute = hear(db, listed.item, listed.question)
        if dispute.ruling or dispute.faulty:
            return "settled"
        return dispute if leases.hold_dispute(db, window_id, listed.item, listed.question) else "taken"

    settled: list[ListedDispute] = []
    for listed in waiting:
        outcome = store.transact(partial(take, listed=listed))
        if isinstance(outcome, Dispute):
            return outcome, settled
        if outcome == "settled":
            settled.append(listed)
    return None, settled


def rule(db: Db, by: Rater, dispute: Dispute, value: Any, *, reason: str = "", cause: str = "") -> Ruling:
    """Settle the answers that `dispute` showed. The value is None for an item that could not be loaded."""
    require_study(db, "adjudicate")
    if cause and cause not in CAUSES:
        raise ProofdeskError(f"The cause is one of {', '.join(CAUSES)}, not “{cause}”.")
    if (value is None) != (cause == NOT_LOADED):
        raise ProofdeskError(f"A ruling has either an answer or the cause “{NOT_LOADED}”.")
    value = value if value is None else dispute.question.check(value)
    dispute.question.check_turns(value, len(dispute.evidence.turns))
    if value is not None and dispute.majority not in (None, value) and not reason.strip():
        raise ProofdeskError(f"Most people said {dispute.majority}. Give a reason for overruling them.")
    place = (dispute.evidence.item.id, dispute.question.id)
    status: Literal["abstained", "answered"] = "abstained" if value is None else "answered"
    append(db, [by])
    return _add(db, [Ruling("", *place, by.id, 0, status, value, cause, reason.strip(), dispute.seen, 0)])[0]


def restore(db: Db, made: Ruling, before: Sequence[Ruling]) -> None:
    """Undo `made` by adding the rulings that it replaced, or a retraction."""
    _add(db, before or [replace(made, status="retracted", value=None, cause="", reason="")])


def mark_faulty(db: Db, by: Rater, item_id: str, reason: str | None) -> None:
    """Leave the item's test case out for every system; None takes it back in."""
    require_study(db, "leave a test case out")
    if reason is not None and not reason.strip():
        raise ProofdeskError("Say what is wrong with the test case: the reason is shown with the results.")
    stated = reason and {"reason": passwords.of_item(db, item_id).mask(reason.strip()), "by": by.name}
    facts.revise(db, _case_of(evidence.of_item(db, item_id)), FAULTY, stated)


@dataclass(frozen=True, slots=True)
class FaultyCase:
    title: str
    instruction: str
    reason: str
    items: Sequence[str]
    subject: FactOf
    version: Mapping[str, str]


def faulty_cases(db: Db) -> list[FaultyCase]:
    cases = []
    for case_id, item_ids in rulings.items_of_faulty_cases(db).items():
        shown, mark = evidence.of_item(db, item_ids[0]), FactOf(case_id, FAULTY)
        stated = mark.version(db)
        cases.append(FaultyCase(shown.title, shown.instruction, stated["reason"], item_ids, mark, stated))
    return sorted(cases, key=lambda case: case.title)


def _case_of(shown: Evidence) -> str:
    return (shown.check or shown.task).id


def _column(one: Judgment, theirs: Sequence[Judgment], asked: Mapping[str, Question]) -> AnonymousAnswer:
    """The note, cause and boxes may be stored with any of the person's answers to the item."""
    in_order = [one, *(each for each in theirs if each is not one)]
    drawn = in_order if asked[one.question_id].box_labels is None else [one]
    return AnonymousAnswer(
        one.value,
        one.reason,
        next(filter(None, map(cause_of, in_order)), ""),
        next((each.note for each in in_order if each.note), ""),
        [box for each in drawn for box in asked[each.question_id].boxes(each.value)],
        asked[one.question_id].turns(one.value)
        or [turn for each in theirs for turn in asked[each.question_id].turns(each.value)],
        next(filter(None, (each.stated_details for each in in_order)), {}),
    )


def _add(db: Db, said: Sequence[Ruling]) -> list[Ruling]:
    """In place of the current ones. Naming those lets a merge tell which rulings never met."""
    before = rulings.as_made(db, among=[said[0].item_id]).get((said[0].item_id, said[0].question_id), [])
    revision = max((each.revision for each in before), default=0) + 1
    added = [replace(each, id=event_id(), revision=revision, created_ms=now_ms()) for each in said]
    append(db, added)
    for each in added if before else ():
        facts.revise(db, each.id, REPLACES, [old.id for old in before])
    return added
