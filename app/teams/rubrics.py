"""Changing a protocol, and what becomes of the answers to its earlier wording."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from ...judge import sharing
from ...judge.corrections import AnswersChoice
from ...judge.errors import ProofdeskError
from ...judge.naming import question_names
from ...judge.protocol import Protocol
from ...judge.questions import Question
from ...judge.records import Item, Level
from ...judge.teamwork import Assignment
from ...storage.queries import assignments, protocols, raters, remarks, study_keys
from ...storage.queries.study_keys import require_study
from ...storage.rows import Db, append, get_all, get_many, stored_ids
from ..corrections import questions
from ..outline.added_items import item_changes
from ..protocols import apply_protocol
from .assigning import revised
from .tally import Tally


@dataclass(frozen=True, slots=True)
class EarlierAnswers:
    """Answers to a wording that is no longer in force, judges' too. They are kept, and are in no figure."""

    benchmark: str
    question: Question
    answers: int
    to_redo: Mapping[str, Sequence[str]]
    """By person, the items that they have not answered under the new wording."""


@dataclass(frozen=True, slots=True)
class ProtocolEffect:
    changed: bool
    items_added: int
    items_retired: int
    answers_set_aside: int
    can_keep: Mapping[str, int]
    """The number of answers to each reworded question that would still count with the choice `keep`."""


def chosen(db: Db, benchmark: str | None) -> tuple[str, Protocol]:
    """A benchmark and its protocol; it need not be named where there is only one."""
    in_force = protocols.in_force(db)
    if benchmark is None and len(in_force) == 1:
        return next(iter(in_force.items()))
    if benchmark is None or benchmark not in in_force:
        raise ProofdeskError(
            f"Name one of this project's benchmarks: {', '.join(in_force) or 'it has none yet'}."
        )
    return benchmark, in_force[benchmark]


def change(db: Db, benchmark: str | None, new: Protocol, answers: AnswersChoice | None = None) -> bool:
    """False if `new` already was in force."""
    return apply_protocol(db, _benchmark_for(db, benchmark, new), new, answers)


def effect(
    db: Db, benchmark: str | None, new: Protocol, answers: AnswersChoice | None = None
) -> ProtocolEffect:
    """What `change` would do."""
    benchmark = _benchmark_for(db, benchmark, new)
    items, now = item_changes(db, benchmark, new), protocols.in_force(db)[benchmark]
    asked = {each.id for each in questions.settled(db, benchmark, new, answers).questions.values()}
    before = {each.id for each in now.questions.values()}
    undecided = [
        each
        for each in (questions.to_decide(db, benchmark, new) if answers is None else ())
        if each.answers or study_keys.has_packs(db)
    ]
    return ProtocolEffect(
        new.id != now.id or asked != before or bool(items.added),
        items.added,
        len(items.retired_ids),
        sum(protocols.count_answers(db, benchmark, each) for each in before - asked),
        {each.new.heading: each.answers for each in undecided},
    )


def _benchmark_for(db: Db, benchmark: str | None, new: Protocol) -> str:
    require_study(db, "change the protocol")
    named = [example.item for example in new.examples]
    if missing := set(named) - stored_ids(db, Item, named):
        raise ProofdeskError(f"An example names the item {min(missing)}, which this project does not have.")
    if benchmark is None and new.name in protocols.in_force(db):
        benchmark = new.name
    return chosen(db, benchmark)[0]


def earlier_answers(db: Db) -> list[EarlierAnswers]:
    asked_of_kinds = {
        (benchmark, level): [each.id for each in protocol.asks(level)]
        for benchmark, protocol in protocols.in_force(db).items()
        for level in get_args(Level)
    }
    tally = Tally(db, among=remarks.items_with_other_answers(db, asked_of_kinds))
    people = {rater.id: rater.name for rater in tally.raters if rater.kind == "human"}
    wordings = {question.id: question for question in get_all(db, Question)}  # type: ignore[type-abstract]
    counts: dict[tuple[str, str], int] = defaultdict(int)
    to_redo: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for item, said in tally.in_full(db, tally.item_ids).items():
        asked = tally.asked(item)
        benchmark = next(iter(asked.values())).benchmark
        for question_id in said.keys() - asked.keys():
            counts[benchmark, question_id] += len(said[question_id])
            for new_id, new in asked.items():
                if new.question.name == wordings[question_id].name:
                    for rater_id in (said[question_id].keys() - said[new_id].keys()) & people.keys():
                        to_redo[benchmark, question_id][people[rater_id]].append(tally.item_ids[item])
    return [
        EarlierAnswers(
            benchmark, wordings[question_id], count, dict(sorted(to_redo[benchmark, question_id].items()))
        )
        for (benchmark, question_id), count in sorted(counts.items())
    ]


def requeue(db: Db, question: str | None = None, *, dry_run: bool = False) -> dict[str, int]:
    """Put the items to redo first in each person's queue, and count them by person.

    Where nothing is assigned there is nothing to change: such items are open to everyone already.
    """
    require_study(db, "queue items again")
    known = question_names(protocols.in_force(db))
    if question is not None and question not in known:
        raise ProofdeskError(f"There is no question “{question}”. Choose from: {', '.join(known)}.")
    again: dict[str, set[str]] = defaultdict(set)
    for earlier in earlier_answers(db):
        for name, item_ids in earlier.to_redo.items():
            if question in (None, earlier.question.name):
                again[name].update(item_ids)
    moved, seed = [], study_keys.seed(db)
    given = assignments.current(db, among=[each for redo in again.values() for each in redo])
    for name, redo in again.items() if assignments.exist(db) else ():
        rater_id = raters.called(db, name).id
        for item_id, item in get_many(db, Item, redo).items():
            first = sharing.place(item, rater_id, seed, sharing.FIRST)
            before = given.get((item_id, rater_id))
            picked = Assignment(item_id, rater_id, first, None, "picked")
            wanted = before._replace(place=first, active=True) if before else picked
            if wanted != before:
                moved.append(wanted)
    if not dry_run:
        append(db, revised(given, moved))
    return {name: len(redo) for name, redo in again.items()}
