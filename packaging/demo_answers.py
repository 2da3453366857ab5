"""The demo's synthetic answers: the planted truth, with seeded mistakes that differ by rater."""

import csv
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from proofdesk.judge.geometry import Box, Rect
from proofdesk.judge.questions import VERDICTS

SEED = 10
SCORES = (1, 2, 3, 4, 5)
COLUMNS = ("item", "question", "rater", "rater_kind", "value", "note", "status", "reason")


@dataclass(frozen=True)
class Truth:
    item: str
    answers: dict[str, str | int]
    seen: str
    boxes: Sequence[Box] = ()
    obvious: bool = False
    """Nobody gets it wrong."""


@dataclass(frozen=True)
class Rater:
    name: str
    kind: str
    too_kind: float
    too_harsh: float
    """With `too_kind`, the chance of an answer one step from the truth."""
    draws_boxes: bool = True


RATERS = (
    Rater("synthetic-rater-1", "human", 0.10, 0.04),
    Rater("synthetic-rater-2", "human", 0.30, 0.02),
    Rater("synthetic-rater-3", "human", 0.05, 0.14),
    Rater("synthetic-judge-careful", "model", 0.12, 0.06),
    Rater("synthetic-judge-lenient", "model", 0.65, 0.05, draws_boxes=False),
)
EXCUSES = {
    (
        "outcome",
        +1,
    ): "The page responds to each action, and the result looks close enough to what was expected.",
    ("outcome", -1): "The last screenshot does not convince me that the expected result was reached.",
    ("appearance", +1): "The colours and pictures make a good first impression.",
    ("appearance", -1): "It is less finished than it seems at first sight.",
}
UNANSWERED = {
    ("synthetic-judge-lenient", "2-plant-shop_1|synthetic-large"): ("failed", "The reply held no verdict."),
    ("synthetic-rater-2", "4-recipe_2|synthetic-medium"): ("abstained", "I lost count of the steps."),
}


def write_labels(path: Path, truths: Sequence[Truth]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)
        for truth in truths:
            for rater in RATERS:
                if why := UNANSWERED.get((rater.name, truth.item)):
                    writer.writerow((truth.item, "outcome", rater.name, rater.kind, "", "", *why))
                    continue
                for question, value, note in answers(rater, truth):
                    writer.writerow((truth.item, question, rater.name, rater.kind, value, note, "", ""))


def answers(rater: Rater, truth: Truth) -> Iterator[tuple[str, str | int, str]]:
    chance = Random(f"{SEED} {rater.name} {truth.item}")
    noticed = True
    for question, right in truth.answers.items():
        scale: Sequence[str | int] = VERDICTS if question == "outcome" else SCORES
        roll = chance.random()
        slip = 0 if truth.obvious else (roll < rater.too_kind) - (roll > 1 - rater.too_harsh)
        if not 0 <= scale.index(right) + slip < len(scale):
            slip = 0
        noticed &= slip <= 0
        explains = question != "legibility" and (rater.kind == "model" or slip or truth.boxes)
        note = EXCUSES.get((question, slip), truth.seen) if explains else ""
        yield question, scale[scale.index(right) + slip], note
    if truth.boxes and noticed and rater.draws_boxes:
        yield "defects", json.dumps([loosened(box, chance).to_json() for box in truth.boxes]), ""


def loosened(box: Box, chance: Random) -> Box:
    left, top, right, bottom = (chance.randint(2, 10) for _ in range(4))
    rect = box.rect
    return replace(
        box, rect=Rect.between(rect.x - left, rect.y - top, rect.right + right, rect.bottom + bottom)
    )
