"""What is judged: tasks, the attempts of systems on them, their turns, and items.

Records never change. Each `of` derives the id from what identifies the record, so importing twice, or on two
computers, gives the same rows. Whatever can be revised, or must be kept from a grader, is a `Fact`.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, Self

from .ids import content_id, content_ids
from .pages import Action

Level = Literal["task", "attempt", "check", "turn", "pair"]
MEDIA = ("image", "video", "chart")
"""The categories of a check that is one asset of a page, and not a test case."""
TABLE_BENCHMARK = "labels"
"""Of the items that a labels table made. It also names the protocol that was inferred from its values."""


@dataclass(frozen=True, slots=True)
class Task:
    """An instruction. It is also the cluster that intervals resample."""

    id: str
    key: str
    instruction: str
    expected: str
    category: str
    details: Mapping[str, Any]

    @classmethod
    def of(
        cls,
        key: str,
        instruction: str = "",
        *,
        expected: str = "",
        category: str = "",
        details: Mapping[str, Any] | None = None,
    ) -> Self:
        """Known by key and instruction, so that a run imported with and without its task file is one run."""
        return cls(content_id("task", key, instruction), key, instruction, expected, category, details or {})


@dataclass(frozen=True, slots=True)
class Check:
    """One test case of a task; `position` counts from 0."""

    id: str
    task_id: str
    position: int
    instruction: str
    expected: str
    category: str
    details: Mapping[str, Any]

    @classmethod
    def of(
        cls,
        task: Task,
        position: int,
        instruction: str,
        *,
        expected: str = "",
        category: str = "",
        details: Mapping[str, Any] | None = None,
    ) -> Self:
        check_id = content_id("check", task.id, position, instruction, expected)
        return cls(check_id, task.id, position, instruction, expected, category, details or {})

    def within(self, task: Task, position: int) -> Self:
        """The same test in another task, or at another position."""
        if (task.id, position) == (self.task_id, self.position):
            return self
        return self.of(
            task,
            position,
            self.instruction,
            expected=self.expected,
            category=self.category,
            details=self.details,
        )


@dataclass(frozen=True, slots=True)
class System:
    """An agent configuration under test. Its name is a hidden fact."""

    id: str

    @classmethod
    @lru_cache
    def of(cls, name: str) -> Self:
        return cls(content_id("system", name))


@dataclass(frozen=True, slots=True)
class Attempt:
    """One run of a system on a task. Its page, if it has one, is the fact `SITE`."""

    id: str
    task_id: str
    system_id: str | None

    @classmethod
    def of(cls, task: Task, system: System | None, *, run: str = "") -> Self:
        """`run` tells repeats apart."""
        system_id = system.id if system else None
        return cls(content_id("attempt", task.id, system_id, run), task.id, system_id)


@dataclass(frozen=True, slots=True)
class Turn:
    """One step of a track: the attempt's own when `check_id` is None, else the trace of that test case.

    `screenshot_id` shows the page that the action was taken on; `site_id` is the page that the turn wrote.
    `details["screenshot_missing"]` says why a picture that should exist does not. `details["output"]` is
    what the tool replied to the action, and `details["url"]` the address that it was taken at.
    """

    id: str
    attempt_id: str
    check_id: str | None
    position: int
    words: str
    reasoning: str = ""
    action: Action | None = None
    screenshot_id: str | None = None
    site_id: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def picture_id(self) -> str | None:
        """Its screenshot, or else the asset that it made before there was a page."""
        return self.screenshot_id or self.details.get("picture")

    @staticmethod
    def id_for(attempt: Attempt, check: Check | None, position: int) -> str:
        return _turn_ids(check.id if check else None, position)(attempt.id)


@lru_cache(4096)
def _turn_ids(check_id: str | None, position: int) -> Callable[[str], str]:
    return content_ids("turn", ..., check_id, position)


@dataclass(frozen=True, slots=True)
class Item:
    """What one form is filled in for. Its questions are those of its benchmark's protocol at its level."""

    id: str
    benchmark: str
    level: Level
    task_id: str
    attempt_id: str | None
    check_id: str | None
    turn_id: str | None
    rival_id: str | None
    """The second attempt of a pair."""
    sort_key: str

    @classmethod
    def of(
        cls,
        benchmark: str,
        task: Task,
        attempt: Attempt | None = None,
        *,
        check: Check | None = None,
        turn: Turn | None = None,
        rival: Attempt | None = None,
    ) -> Self:
        level: Level = (
            "pair" if rival else "turn" if turn else "check" if check else "attempt" if attempt else "task"
        )
        attempt_id, check_id, turn_id, rival_id = [r.id if r else None for r in (attempt, check, turn, rival)]
        item_id = content_id("item", benchmark, task.id, attempt_id, check_id, turn_id, rival_id)
        # One site's items stay together, its test cases first. Sorting attempts by id puts the systems in
        # another order for each task, so that position gives none of them away.
        place = f"{check.position if check else 9999:04d}{turn.position if turn else 9999:04d}"
        sort_key = f"{natural_order(task.key)} {(attempt_id or task.id)[:8]} {place}"
        return cls(item_id, benchmark, level, task.id, attempt_id, check_id, turn_id, rival_id, sort_key)


@dataclass(frozen=True, slots=True)
class Capture:
    """A full-page picture of a site, and the conditions that decide its pixels."""

    id: str
    site_id: str
    image_id: str
    width_px: int
    height_px: int
    """With `width_px`, the viewport; the picture may be taller."""
    engine: str
    fonts: str
    report_id: str | None = None
    """A JSON asset: what the renderer saw besides pixels."""


def case_name(task_key: str, check_position: int | None, turn_position: int | None = None) -> str:
    """A test case counts from 0, as in WebGen-Bench's folders; a turn from 1, as on the screen."""
    name = task_key if check_position is None else f"{task_key}_{check_position}"
    return name if turn_position is None else f"{name}@{turn_position + 1}"


@lru_cache(4096)
def natural_order(key: str) -> str:
    """Sorts `task2` before `task10`. Items store it, so the eight digits must stay."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(8), key.casefold())
