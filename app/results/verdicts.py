"""The one sentence that a judge's figures support. docs/statistics.md lists the rules."""

import math
from dataclasses import dataclass
from typing import Literal

from ...judge.stats.figure import Figure
from ...judge.stats.means import items_for_width

Level = Literal["unknown", "poor", "limited", "good"]

WANTED_WIDTH = 0.2
"""Agreement must be known to about 10 points either way."""
LABELS_FROM_SCRATCH = 100
AS_GOOD_MARGIN = 0.05
SUBSTANTIAL_KAPPA = 0.6
"""Landis and Koch (1977)."""
NOTABLE_BIAS = 0.02


@dataclass(frozen=True)
class Verdict:
    level: Level
    sentence: str
    more_labels: int = 0


def verdict(
    agreement: Figure,
    kappa: Figure,
    bias: Figure,
    span: float,
    commonest: str | None,
    over_commonest: Figure,
    over_people: Figure,
) -> Verdict:
    """`span` is the width of the scale that `bias` is on."""
    more = items_for_width(agreement, WANTED_WIDTH)
    if more is None:
        more = max(20, LABELS_FROM_SCRATCH - agreement.n)
        return Verdict("unknown", f"Too few labels: about {more} more are needed, on several tasks.", more)
    rote = f"always answering {commonest}"
    if more and not (over_commonest.below(0) and not kappa.above(0)):
        more = 5 * math.ceil(more / 5)
        return Verdict(
            "unknown",
            f"Too few labels: about {more} more are needed to know its agreement within 10 points.",
            more,
        )
    if kappa.interval is None:
        level: Level = "poor" if agreement.below(0.9) else "unknown"
        return Verdict(level, f"Agreement alone proves nothing here, because {kappa.reason}.")
    lean = _lean(bias, span)
    if not kappa.above(0):
        return Verdict(
            "poor", f"Do not rely on it: it is not shown to agree with people beyond chance{lean}."
        )
    if not over_commonest.above(0):
        return Verdict(
            "poor", f"Do not use it alone: it matches people no more often than {rote} would{lean}."
        )
    if over_people.interval is None:
        good = kappa.above(SUBSTANTIAL_KAPPA)
        finding = "it agrees well with people" if good else f"it beats {rote}, but is not shown to agree well"
    else:
        good = over_people.above(-AS_GOOD_MARGIN)
        compared = (
            "as often as"
            if good
            else "less often than"
            if over_people.below(0)
            else "perhaps less often than"
        )
        finding = f"it agrees with people {compared} they agree with each other"
    if good and not lean:
        return Verdict("good", f"Fit to use on tasks like these: {finding}.")
    return Verdict("limited", f"Use it with a random audit to correct its scores: {finding}{lean}.")


def _lean(bias: Figure, span: float) -> str:
    if bias.value is None or abs(bias.value) < NOTABLE_BIAS * span:
        return ""
    return ", and it is too optimistic" if bias.above(0) else ", and it is too harsh" if bias.below(0) else ""
