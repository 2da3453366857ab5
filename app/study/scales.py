"""The scale on which a question's answers are counted, and each answer's place on it."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from ...judge.naming import Asked
from ...judge.questions import VERDICTS, Label, Question
from ...judge.records import TABLE_BENCHMARK
from ...judge.stats.figure import MISSING


def label_numbers(question: Question) -> tuple[float, ...] | None:
    """A scale's points, or the options of an ordered choice if they are rising numbers."""
    if question.points or not question.ordered:
        return question.points or None
    try:
        numbers = tuple(map(float, question.labels))
    except ValueError:
        return None
    return numbers if math.isfinite(sum(numbers)) and all(a < b for a, b in pairwise(numbers)) else None


@dataclass(frozen=True)
class CountingScale:
    asked: Question
    question: Question
    """A choice or scale: `asked` itself, that of the scores which it implies, or that of one aspect."""
    aspect: str | None = None

    @classmethod
    def of(cls, asked: Asked, given: Iterable[Any]) -> "CountingScale":
        """A table declares no labels, so one whose `given` answers are all YES or NO has no PARTIAL."""
        question = max((each for _, each in asked.values()), key=lambda each: len(each.labels))
        is_inferred = all(
            benchmark == protocol.name == TABLE_BENCHMARK for benchmark, (protocol, _) in asked.items()
        )
        if is_inferred and question.labels == VERDICTS and "PARTIAL" not in given:
            return cls(
                question, question.model_copy(update={"options": ("NO", "YES"), "keys": (), "levels": ()})
            )
        return cls(question, question.scale)

    def aspects(self, given: Iterable[Any]) -> Collection["CountingScale"]:
        return [CountingScale(self.asked, part, aspect) for aspect, part in self.asked.parts(given).items()]

    @cached_property
    def top(self) -> int:
        """The position of the best answer. A wrong turn's parts have none."""
        return len(self.question.labels) - 1 if self.asked.scale.labels else MISSING

    @property
    def is_implied(self) -> bool:
        return self.asked.scale is not self.asked and not self.aspect

    def place(self, value: Any) -> tuple[int, float]:
        """The position of the nearest label, and the exact number. No answer is `MISSING` and NaN."""
        if self.aspect:
            value = self.asked.part_of(value, self.aspect)
        if value is None:
            return MISSING, math.nan
        if self.is_implied:
            return self._places.get(self.asked.on_scale(value), (MISSING,))[0], self.asked.score(value)
        return self._places.get(value) or (MISSING, value if isinstance(value, int | float) else math.nan)

    @cached_property
    def _places(self) -> dict[Label, tuple[int, float]]:
        labels = self.question.labels
        numbers = label_numbers(self.question) or range(len(labels))
        return dict(zip(labels, enumerate(numbers), strict=True))
