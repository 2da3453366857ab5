"""RefCraft's B, C, R and overall. Each is the exact range that the unresolved answers leave open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .tasks import ReferenceTask

COMPONENTS = ("B", "C", "R", "overall")
_WEIGHTS = {"existence": Fraction(1, 2), "correctness": Fraction(1), "precision": Fraction(3, 2)}


@dataclass(frozen=True, slots=True)
class Span:
    """On 0 to 100."""

    lower: Fraction
    upper: Fraction

    @classmethod
    def of(cls, score: int | None, top: int) -> "Span":
        if score is None:
            return cls(Fraction(0), Fraction(100))
        return cls(Fraction(100 * score, top), Fraction(100 * score, top))

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    def to_json(self) -> dict[str, Any]:
        lower, upper = float(self.lower), float(self.upper)
        return {
            "value": lower if self.exact else None,
            "interval": [lower, upper],
            "reason": None if self.exact else "some keypoints or core cases are unresolved",
            "exact": self.exact,
            "rational": [str(self.lower), str(self.upper)],
        }

    def __str__(self) -> str:
        return " to ".join(f"{float(end):.2f}" for end in dict.fromkeys((self.lower, self.upper)))


Components = dict[str, Span | None]
"""By the names in `COMPONENTS`. One that a task gives no means of measuring is None."""


def task_scores(
    task: ReferenceTask, scores: Mapping[str, int], passed: Mapping[tuple[str, int], bool]
) -> Components:
    """`scores` are by keypoint id and `passed` by outcome and case. What they lack is unresolved."""
    spans = {str(each.id): Span.of(scores.get(str(each.id)), each.top) for each in task.keypoints}
    counted = [each for each in task.keypoints if each.importance != "zero"]
    outcomes = [
        mean([Span.of(passed.get((outcome.key, index)), 1) for index in range(len(outcome.cases))])
        for outcome in task.outcomes
    ]
    parts = {
        "B": mean([spans[str(each.id)] for each in counted], [_WEIGHTS[each.depth] for each in counted]),
        "C": _least(outcomes),
        "R": mean([mean([spans[name] for name in group.keypoints]) for group in task.groups]),
    }
    return {**parts, "overall": _least(list(parts.values()))}


def mean(spans: Sequence[Span | None], weights: Sequence[Fraction] | None = None) -> Span | None:
    """Of those that are not None."""
    weighted = zip(spans, [Fraction(1)] * len(spans) if weights is None else weights, strict=True)
    pairs = [(span, weight) for span, weight in weighted if span]
    if not pairs:
        return None
    total = sum((weight for _, weight in pairs), Fraction(0))
    return Span(sum(s.lower * w for s, w in pairs) / total, sum(s.upper * w for s, w in pairs) / total)


def _least(spans: Sequence[Span | None]) -> Span | None:
    known = [span for span in spans if span]
    return Span(min(s.lower for s in known), min(s.upper for s in known)) if known else None
