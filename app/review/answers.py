"""Storing what a person did to an item. Each function is one transaction's worth of work."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from ...judge.facts import FLAG
from ...judge.judgments import Judgment, Rater, Selection
from ...storage.queries import facts, judgments, leases, workspace
from ...storage.rows import Db, append
from .draft import Draft, needed
from .sheet import Sheet, saved_draft


@dataclass(frozen=True, slots=True)
class Circumstances:
    """How an answer came about. None of this could be worked out later."""

    blind: bool = True
    selection: Selection = "queue"
    probability: float | None = None
    stratum: str = ""
    duration_ms: int | None = None


@dataclass(frozen=True, slots=True)
class State:
    """What undo and redo put back: the form, and the cells and flag that a step changed."""

    draft: Draft
    judgments: tuple[Judgment, ...] = ()
    flagged: bool | None = None


def submit(
    db: Db, rater: Rater, sheet: Sheet, circumstances: Circumstances
) -> tuple[tuple[Judgment, ...], tuple[Judgment, ...]]:
    """Store the sheet's draft as answers. Returns the cells that changed, as they were and as they are."""
    current = judgments.current(db, [sheet.item_id], rater_id=rater.id)
    before, after = [], []
    for said in _statements(rater, sheet):
        old = current.get(said.cell) or Judgment(*said.cell, status="retracted")
        if _content(old) != _content(said):
            before.append(old)
            after.append(replace(said, **asdict(circumstances)))
    restore(db, rater, sheet.item_id, State(sheet.draft, tuple(after)))
    return tuple(before), tuple(after)


def restore(db: Db, rater: Rater, item_id: str, state: State) -> None:
    """Make `state` current by adding revisions, so that history and merging keep every step."""
    if any(each.status != "retracted" for each in state.judgments):
        leases.confirm(db, rater.id, item_id)
    current = judgments.current(db, [item_id], rater_id=rater.id)
    append(db, [rater, *(each.following(current.get(each.cell)) for each in state.judgments)])
    if state.flagged is not None:
        facts.revise(db, item_id, FLAG, state.flagged, owner=rater.id)
    keep_draft(db, rater, item_id, state.draft)


def keep_draft(db: Db, rater: Rater, item_id: str, draft: Draft) -> None:
    """A draft that equals the stored answers is no draft, and is removed."""
    differs = draft != saved_draft(db, rater, item_id)
    workspace.set_draft(db, rater.id, item_id, asdict(draft) if differs else None)


def _statements(rater: Rater, sheet: Sheet) -> Iterator[Judgment]:
    """What the draft says in each cell. The note and details go with the first that is not empty."""
    draft = sheet.draft
    must: Sequence[str] = [question.name for question in needed(sheet.questions)]
    note, details = draft.note, draft.details
    for question in sheet.questions:
        cell = (sheet.item_id, question.id, rater.id, 0)
        if question.name in draft.answers:
            said = Judgment(*cell, value=question.check(draft.answers[question.name]))
        elif question.name not in must:
            yield Judgment(*cell, status="retracted")
            continue
        elif draft.cannot_judge:
            said = Judgment(*cell, status="abstained", reason=draft.cannot_judge)
        else:
            said = Judgment(*cell, value=question.check([]))
        yield replace(said, note=note, details=details)
        note, details = "", {}


def _content(judgment: Judgment) -> tuple[object, ...]:
    return judgment.status, judgment.value, judgment.reason, judgment.note, judgment.details
