"""Records of teamwork: who should judge what, and how a disagreement was settled."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from .facts import Key
from .ids import content_ids
from .judgments import Selection

FAULTY = Key("faulty", hidden=True)
"""A fact about a check, or a task that has none: `{"reason", "by"}` while no system is scored on it."""
KNOWN = Key("known", hidden=True)
"""A fact about a control item: `{question id: the right answer}`."""
GAVE_KNOWN = Key("gave_known", hidden=True)
"""A rater's fact about a control item: true once their answers have been taken as the right ones."""
SHARED_QUEUE = Key("shared_queue", hidden=True)
"""A fact about the project: how many people answer each item, while they draw items from one queue."""
_ids = lru_cache(256, typed=True)(content_ids)


class Assignment(NamedTuple):
    """An item in a person's queue. For one item and rater, the highest `(revision, id)` is current."""

    item_id: str
    rater_id: str
    place: str
    """Sorts the person's queue."""
    probability: float | None
    """The chance that the plan had of giving this item to this person; None if it was not left to chance."""
    selection: Selection = "assigned"
    active: bool = True
    revision: int = 1
    id: str = ""

    def following(self, before: "Assignment | None") -> "Assignment":
        revision = before.revision + 1 if before else 1
        return Assignment(*self[:-2], revision, self._id_at(revision))

    def derived_id(self) -> str:
        return self._id_at(self.revision)

    def _id_at(self, revision: int) -> str:
        rest = self.probability, self.selection, self.active, revision
        return _ids("assignment", ..., self.rater_id, ..., *rest)(self.item_id, self.place)


@dataclass(frozen=True, slots=True)
class Ruling:
    """An adjudicator's answer. It is current until another replaces it, so a merge can leave several.

    One that is `abstained` says that the item cannot be graded, whatever the votes were.
    """

    id: str
    item_id: str
    question_id: str
    rater_id: str
    revision: int
    status: Literal["answered", "abstained", "retracted"]
    value: Any
    cause: str
    """One of `causes.CAUSES`, or empty."""
    reason: str
    seen: Sequence[str] = field(compare=False)
    """The sorted ids of people's judgments that it settles. It is stale once those answers have changed."""
    created_ms: int
