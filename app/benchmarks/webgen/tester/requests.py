"""What the tester is told at each step. A request stands alone, so its length hardly grows with the run."""

from collections.abc import Sequence
from dataclasses import dataclass

from .....judge.assets import Asset
from .....judge.denials import could_not_run, for_a_model
from .....judge.models.chat import Chat, Message, Part
from .....judge.models.pictures import Screenshot
from .....judge.models.settings import JudgeSettings
from .....judge.models.strict_json import sketch
from .....judge.records import Check, Turn
from .....resources import resource_text
from .marks import with_marks
from .moves import COULD_NOT_TEST, DECISION_SCHEMA, STEP_SCHEMA
from .view import WindowView

MAX_PICTURES = 3
_MAX_REASON_CHARACTERS = 500
_LAST_CALL = (
    "No steps are left. `finished` is true only if you did all that the test asks, or saw that the site does "
    f"not let you. Decide from what you have seen. What you never tried is {COULD_NOT_TEST}."
)


@dataclass(frozen=True, slots=True)
class Situation:
    check: Check
    turns: Sequence[Turn]
    earlier: Sequence[Asset]
    """The window before each of the latest turns."""
    sight: WindowView
    steps_left: int
    complaint: str = ""
    """What was wrong with the last reply."""


def request(situation: Situation, settings: JudgeSettings) -> Chat:
    """With no steps left, the only reply allowed is a verdict."""
    check, sight = situation.check, situation.sight
    steps = [
        f"{turn.position + 1}. {turn.words}. {turn.reasoning[:_MAX_REASON_CHARACTERS]}".strip()
        for turn in situation.turns
    ]
    history = "\n".join(["Steps so far:", *steps]) if steps else "No step has been taken yet."
    parts: list[Part] = [f"The test: {check.instruction}\nExpected: {check.expected}\n\n{history}"]
    room = min(MAX_PICTURES, settings.max_pictures) - 1
    for earlier in situation.earlier[-room:] if room else ():
        parts += ["The window earlier:", _picture(earlier, settings)]
    marked = Asset.of(with_marks(sight.screenshot.data, sight.marks))
    parts += ["The window now:", _picture(marked, settings)]
    listed = "\n".join(f"[{number}] {mark}" for number, mark in enumerate(sight.marks, 1))
    schema = STEP_SCHEMA if situation.steps_left > 0 else DECISION_SCHEMA
    closing = (
        listed or "Nothing in the window has a mark.",
        "In a point, x runs from 0 at the left to {}, and y from 0 at the top to {}.".format(
            *sight.ruler.extent
        ),
        *sight.notices,
        _about_dialog(sight),
        for_a_model(sight.denied),
        could_not_run(sight.denied)
        and f"If the test depends on any of those, the verdict is {COULD_NOT_TEST}.",
        situation.complaint and f"Your last reply could not be used: {situation.complaint}",
        f"Steps left: {situation.steps_left}." if situation.steps_left > 0 else _LAST_CALL,
        f"Reply with one JSON object and nothing else:\n{sketch(schema)}",
    )
    parts.append("\n\n".join(filter(None, closing)))
    return Chat(resource_text("prompts", "tester.txt").strip(), (Message("user", tuple(parts)),), schema)


def _about_dialog(sight: WindowView) -> str:
    if sight.question is None:
        return "To give it a file, use upload." if sight.dialogs else ""
    if sight.question.kind == "confirm":
        return "To answer Cancel instead, use cancel."
    return (
        f"A dialog asks for text: “{sight.question.message}”. The picture is without your answer. "
        "Use reply or cancel."
    )


def _picture(asset: Asset, settings: JudgeSettings) -> Part:
    return Screenshot.of(asset).overview(settings.tile_width_px, settings.tile_height_px).picture
