"""Putting a record right without changing its id, so that whatever points to it still does."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

from .errors import ProofdeskError
from .facts import Fact, Key
from .records import Check, Task
from .spelling import composed

CORRECTED = Key("corrected")
"""A fact about a task, a check or a rater: the fields that are read in place of its row's."""
AGAIN, UNDOES, MENDS = "again", "undoes", "mends"
"""Further entries of a wording's correction: it set the answers aside, takes one back, or lifted `FAULTY`."""
REPLACED = Key("replaced")
"""A fact about an item, null while it is in use: the id of whatever set it aside, or `UNASKED`."""
UNASKED = "unasked"
"""The question that made the item is gone."""
ADDED = Key("added")
"""A fact about an item: true while it is there only for the questions that name its level, else null."""
SUCCEEDS = Key("succeeds")
"""A fact about an item: `[the item whose place it took, the correction that asked for new answers]`."""
MISSED = Key("missed", hidden=True)
"""A fact about an item that was away: the ids of the corrections that were made or undone meanwhile."""
ANSWERED_AS = Key("answered_as")
"""A fact about `BENCHMARK WORDING_ID`: the id of the question that this wording corrects, or null."""
MERGED_INTO = Key("merged_into")
"""A fact about a rater: the id of the rater that they count as, or null."""

AnswersChoice = Literal["keep", "again"]
"""Whether answers to the earlier wording still count, or the items are answered again."""


def checked_choice(answers: str | None) -> AnswersChoice | None:
    match answers:
        case None | "keep" | "again":
            return answers
    raise ProofdeskError(f"The choice for the answers is keep or again, not “{answers}”.")


@dataclass(frozen=True, slots=True)
class Wording:
    """What can be corrected of a task or a test."""

    instruction: str
    expected: str = ""
    category: str = ""

    @classmethod
    def of(cls, case: Task | Check) -> Self:
        return cls(case.instruction, case.expected, case.category)

    @classmethod
    def stated_in(cls, correction: Fact) -> Self:
        return cls(*(correction.value[name] for name in ("instruction", "expected", "category")))

    @property
    def gist(self) -> tuple[str, str]:
        """The same for wordings that differ only in spacing or category."""
        return without_spacing(self.instruction), without_spacing(self.expected)


def without_spacing(text: str) -> str:
    """Letter case stays: a test may well be about it."""
    return " ".join(composed(text).split())


def standing(history: Iterable[Fact]) -> list[Fact]:
    """Of one wording's corrections, oldest first, those that have not been undone."""
    found: list[Fact] = []
    for each in history:
        if UNDOES in each.value:
            del found[-1:]
        else:
            found.append(each)
    return found
