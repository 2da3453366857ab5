"""A tester's reply, read as actions on the page or as a verdict."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import ProofdeskError
from ..models import strict_json
from ..models.strict_json import TEXT, WHOLE, one_of, or_null, record
from ..pages import Action, Viewport
from ..questions import VERDICTS
from .marks import Mark

MAX_TYPED_CHARACTERS = 500
STEP_SCHEMA = record(
    {
        "thought": TEXT,
        "action": one_of(("click", "type", "scroll", "wait", "back", "answer")),
        "mark": or_null(WHOLE),
        "text": or_null(TEXT),
        "enter": or_null({"type": "boolean"}),
        "verdict": or_null(one_of(VERDICTS)),
    }
)
DECISION_SCHEMA = record({"thought": TEXT, "verdict": one_of(VERDICTS)})


@dataclass(frozen=True, slots=True)
class Move:
    """Either `actions`, on `mark` if they have a target, or a `verdict`."""

    thought: str
    actions: tuple[Action, ...] = ()
    mark: Mark | None = None
    verdict: str | None = None


def read_move(text: str, marks: Sequence[Mark], viewport: Viewport) -> Move:
    """Raises `ProofdeskError`, in words that the model is then told, for a reply that cannot be acted on."""
    reply = _fields(text)
    thought, kind = reply["thought"] or "", reply["action"]
    if kind == "answer":
        return read_decision(text)
    if kind in ("wait", "back"):
        return Move(thought, (Action(kind),))
    number = reply["mark"]
    if number is not None and number not in range(1, len(marks) + 1):
        raise ProofdeskError(f"there is no mark {number}")
    mark = None if number is None else marks[int(number) - 1]
    if kind == "scroll":
        return Move(thought, (_scroll(reply["text"], mark, viewport),), mark)
    if kind is None or mark is None:
        raise ProofdeskError(f"{kind} needs a mark" if kind else "the reply names no action")
    if kind == "click":
        return Move(thought, (Action("click", None, mark.selector, mark.point, mark.rect),), mark)
    return Move(thought, _typing(reply["text"], mark, enter=bool(reply["enter"])), mark)


def read_decision(text: str) -> Move:
    """Only the verdict's own field counts: a YES among the thoughts is none."""
    reply = _fields(text)
    if reply["verdict"] is None or reply["action"] not in (None, "answer"):
        raise ProofdeskError(f"an answer needs a verdict: {', '.join(VERDICTS)}")
    return Move(reply["thought"] or "", verdict=reply["verdict"])


def _fields(text: str) -> dict[str, Any]:
    """A model that is not held to the schema leaves out the fields that its action does not use."""
    try:
        given = json.loads(strict_json.unfenced(text))
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise ProofdeskError("the reply is not one JSON object")
    known = STEP_SCHEMA["properties"]
    schema = record({name: known[name] for name in given if name in known})
    return {**dict.fromkeys(known), **strict_json.parse(text, schema)}


def _scroll(direction: str | None, mark: Mark | None, viewport: Viewport) -> Action:
    sign = {"up": -1, "down": 1}.get((direction or "").strip().lower())
    if sign is None:
        raise ProofdeskError('to scroll, text is "up" or "down"')
    distance = (0, sign * (viewport.height_px * 2 // 3))
    if mark is None:
        return Action("scroll", scroll_px=distance)
    return Action("scroll", None, mark.selector, mark.point, mark.rect, distance)


def _typing(text: str | None, mark: Mark, *, enter: bool) -> tuple[Action, ...]:
    if mark.kind not in ("textbox", "select"):
        raise ProofdeskError(f"a {mark.kind} takes no text")
    if text is None or len(text) > MAX_TYPED_CHARACTERS or not text.replace("\n", "").isprintable():
        raise ProofdeskError(f"type needs a text of at most {MAX_TYPED_CHARACTERS} printable characters")
    if mark.kind == "select":
        return (Action("select", text, mark.selector, mark.point, mark.rect),)
    typed = Action("type", text, mark.selector, mark.point, mark.rect)
    return (typed, Action("press", "Enter")) if enter else (typed,)
