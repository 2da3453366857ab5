"""One item as one person has it before them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...judge.evidence import Evidence
from ...judge.facts import FLAG
from ...judge.ids import content_id
from ...judge.judgments import Cell, Judgment, Rater, Secret
from ...judge.protocol import Protocol
from ...judge.questions import Question
from ...judge.records import Level
from ...judge.replies import Feedback
from ...storage.queries import evidence, facts, judgments, levels, passwords, protocols, replies, workspace
from ...storage.rows import Db
from . import blindness
from .draft import Draft, needed

Stamp = str
"""Stands for one person's stored answers and draft on an item, and changes when they do."""


@dataclass(frozen=True, slots=True)
class ItemSheet:
    evidence: Evidence
    protocol: Protocol
    questions: tuple[Question, ...]
    """The questions that are being asked now."""
    saved: Draft
    draft: Draft
    """Equal to `saved` unless there are changes that have not been submitted."""
    done: bool
    flagged: bool
    seen: frozenset[Secret]
    """What the person has been shown of it, on any screen."""
    stamp: Stamp = field(compare=False)
    feedback: Feedback = field(default_factory=Feedback)
    """The lead's, on the person's flag or note."""

    @property
    def item_id(self) -> str:
        return self.evidence.item.id


def load_sheet(db: Db, rater: Rater, item_id: str, *, only: str | None = None) -> ItemSheet:
    shown = evidence.of_item(db, item_id)
    protocol = protocols.in_force(db)[shown.item.benchmark]
    every = protocol.asks(shown.item.level)
    current = judgments.current(db, [item_id], rater_id=rater.id)
    given = given_among(current, rater, item_id, every)
    saved = _masked(db, item_id, Draft.of_judgments(given))
    kept = workspace.draft(db, rater.id, item_id)
    questions = asked(protocol, shown.item.level, only, is_added=bool(levels.added_ids(db, [item_id])))
    settled = {question.name for question, mine in given if mine.status in ("answered", "abstained")}
    return ItemSheet(
        shown,
        protocol,
        questions,
        saved,
        draft=_masked(db, item_id, Draft(**kept).fitted_to(every)) if kept else saved,
        done=all(question.name in settled for question in needed(questions)),
        flagged=bool(facts.value(db, item_id, FLAG, owner=rater.id)),
        seen=blindness.seen(db, rater, shown.item, current.values()),
        stamp=stamp_of(current, kept),
        feedback=replies.feedback(db, item_id, rater.id),
    )


def stamp_of(current: Mapping[Cell, Judgment], kept: Any) -> Stamp:
    return content_id("stamp", sorted(each.id for each in current.values()), kept)


def given_among(
    current: Mapping[Cell, Judgment], rater: Rater, item_id: str, questions: Iterable[Question]
) -> list[tuple[Question, Judgment]]:
    return [(q, mine) for q in questions if (mine := current.get(Cell(item_id, q.id, rater.id)))]


def asked(
    protocol: Protocol, level: Level, only: str | None, *, is_added: bool = False
) -> tuple[Question, ...]:
    return tuple(each for each in protocol.asks(level, is_added=is_added) if only in (None, each.name))


def _masked(db: Db, item_id: str, draft: Draft) -> Draft:
    details, typed = passwords.masked_details(db, item_id, draft.details)
    return replace(draft, details=details, note=typed.mask(draft.note))
