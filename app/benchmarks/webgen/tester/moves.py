"""A tester's reply, read as actions on the page or as a verdict."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from .....judge.errors import ProofdeskError
from .....judge.json_schema import TEXT, WHOLE, list_of, one_of, or_null, record
from .....judge.models import strict_json
from .....judge.pages import Action, Viewport
from .....judge.questions import VERDICTS
from .marks import Mark
from .uploads import upload_named
from .view import WindowView

MAX_TYPED_CHARACTERS = 500
MAX_PATH_POINTS = 20
MAX_WAIT_S = 60
COULD_NOT_TEST = "COULD NOT TEST"

_VERDICTS = (*VERDICTS, COULD_NOT_TEST)
_ACTIONS = (
    *("click", "hover", "drag", "type", "press", "hold", "upload", "reply", "cancel"),
    *("scroll", "wait", "back", "reload", "answer"),
)
_POINT = record({"x": {"type": "number"}, "y": {"type": "number"}})
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_PICKED = ("range", "color", "date", "datetime-local", "time", "month", "week")
_TAKES_TEXT = ("textbox", "combobox", "canvas", "iframe", *_PICKED)

STEP_SCHEMA = record(
    {
        "reason": TEXT,
        "action": one_of(_ACTIONS),
        "mark": or_null(WHOLE),
        "point": or_null(_POINT),
        "text": or_null(TEXT),
        "enter": or_null({"type": "boolean"}),
        "path": or_null(list_of(_POINT)),
        "onto": or_null(WHOLE),
        "file": or_null(TEXT),
        "verdict": or_null(one_of(_VERDICTS)),
    }
)
DECISION_SCHEMA = record({"reason": TEXT, "finished": {"type": "boolean"}, "verdict": one_of(_VERDICTS)})


@dataclass(frozen=True, slots=True)
class Move:
    """One of: `actions`, on `mark` if they have one; `replies` to the last action's dialogs; a `verdict`."""

    reason: str
    actions: tuple[Action, ...] = ()
    mark: Mark | None = None
    onto: Mark | None = None
    replies: tuple[str | None, ...] = ()
    verdict: str | None = None
    is_finished: bool = False
    """Whether the model, told that no steps are left, said that it had carried the test through."""


def read_move(text: str, view: WindowView) -> Move:
    """Raises `ProofdeskError`, in words that the model is then told, for a reply that cannot be acted on."""
    reply = _fields(text)
    reason, kind = reply["reason"] or "", reply["action"]
    if kind is None:
        raise ProofdeskError("the reply names no action")
    if kind == "answer":
        return read_decision(text)
    if kind in ("reply", "cancel"):
        if view.question is None:
            raise ProofdeskError("no dialog is open")
        said = _typed(reply["text"] or "") if view.question.kind == "prompt" else ""
        return Move(reason, replies=view.replies_ending_in(said if kind == "reply" else None))
    if view.question and view.question.kind == "prompt":
        raise ProofdeskError("a dialog is open, and needs reply or cancel first")
    if kind == "wait":
        return Move(reason, (Action(kind, wait_ms=_wait_ms(reply["text"])),))
    if kind in ("back", "reload"):
        return Move(reason, (Action(kind),))
    aimed, mark = _aimed(Action(kind), reply, view)
    if kind == "drag":
        onto = _mark(reply["onto"], view)
        return Move(reason, (_drag(aimed, reply["path"] or [], onto, view),), mark, onto)
    return Move(reason, _actions(aimed, reply, mark, view.ruler.viewport), mark)


def read_decision(text: str) -> Move:
    """Only the verdict's own field counts: a YES in the reason is none."""
    reply = _fields(text)
    if reply["verdict"] is None or reply["action"] not in (None, "answer"):
        raise ProofdeskError(f"an answer needs a verdict: {', '.join(_VERDICTS)}")
    return Move(reply["reason"] or "", verdict=reply["verdict"], is_finished=bool(reply["finished"]))


def action_named(text: str) -> str | None:
    """What a reply set out to do, even if `read_move` refuses it."""
    with suppress(ProofdeskError):
        return str(_fields(text)["action"])
    return None


def _wait_ms(text: str | None) -> int | None:
    seconds = re.match(r"\s*(\d{1,9})\s*(s|$)", text or "")
    return min(int(seconds[1]), MAX_WAIT_S) * 1000 if seconds else None


def _fields(text: str) -> dict[str, Any]:
    """A model that is not held to the schema leaves out the fields that its action does not use."""
    try:
        given = json.loads(strict_json.unfenced(text))
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise ProofdeskError("the reply is not one JSON object")
    known = DECISION_SCHEMA["properties"] | STEP_SCHEMA["properties"]
    schema = record({name: known[name] for name in given if name in known})
    return {**dict.fromkeys(known), **strict_json.parse(text, schema)}


def _mark(number: float | None, view: WindowView) -> Mark | None:
    if number is not None and number not in range(1, len(view.marks) + 1):
        raise ProofdeskError(f"there is no mark {number}")
    return None if number is None else view.marks[int(number) - 1]


def _aimed(action: Action, reply: dict[str, Any], view: WindowView) -> tuple[Action, Mark | None]:
    """Beside a mark, a point says where in it. One outside it is what a model writes to fill the field."""
    mark, point = _mark(reply["mark"], view), reply["point"] and view.ruler.point(reply["point"])
    if mark:
        point = point if point and mark.rect.contains(*point) else mark.point
        return replace(action, selector=mark.selector, point=point, rect=mark.rect), mark
    if not point and action.kind in ("click", "hover", "drag", "upload"):
        raise ProofdeskError(f"{action.kind} needs a mark or a point")
    return replace(action, point=point), None


def _actions(
    aimed: Action, reply: dict[str, Any], mark: Mark | None, viewport: Viewport
) -> tuple[Action, ...]:
    text = reply["text"]
    word = (text or "").strip().lower()
    match aimed.kind:
        case "click":
            return (replace(aimed, text=word if word in ("double", "right") else None),)
        case "type":
            return _typing(replace(aimed, text=_typed(text)), mark, enter=bool(reply["enter"]))
        case "press" | "hold":
            if not text or len(text) > 40 or not text.isprintable():
                raise ProofdeskError(f'to {aimed.kind}, text is the name of a key, such as "ArrowLeft"')
            key = replace(aimed, text=text.replace(" ", "") or "Space")
            if word in _DIRECTIONS:  # "left" would be a button of the mouse
                key = replace(key, text=f"Arrow{word.title()}")
            return (key,) if aimed.kind == "press" else (key, Action("release", key.text))
        case "upload":
            return (replace(aimed, files=(upload_named(reply["file"], text),)),)
        case "scroll":
            if word not in _DIRECTIONS:
                raise ProofdeskError('to scroll, text is "up", "down", "left" or "right"')
            across, down = _DIRECTIONS[word]
            distance = across * (viewport.width_px * 2 // 3), down * (viewport.height_px * 2 // 3)
            return (replace(aimed, scroll_px=distance),)
    return (aimed,)


def _drag(aimed: Action, said: list[dict[str, float]], onto: Mark | None, view: WindowView) -> Action:
    path = (*map(view.ruler.point, said), *([onto.point] if onto else ()))
    if not 0 < len(path) <= MAX_PATH_POINTS:
        raise ProofdeskError(f"drag needs a mark in onto, or a path of up to {MAX_PATH_POINTS} points")
    return replace(aimed, path=path)


def _typed(text: str | None) -> str:
    if text is None or len(text) > MAX_TYPED_CHARACTERS or not text.replace("\n", "").isprintable():
        raise ProofdeskError(f"this needs a text of at most {MAX_TYPED_CHARACTERS} printable characters")
    return text


def _typing(typed: Action, mark: Mark | None, *, enter: bool) -> tuple[Action, ...]:
    if mark and mark.kind == "select":
        return (replace(typed, kind="select"),)
    if mark and mark.kind not in _TAKES_TEXT:
        raise ProofdeskError(f"a {mark.kind} takes no text")
    return (typed, Action("press", "Enter")) if enter else (typed,)
