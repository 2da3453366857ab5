"""A call in a Playwright trace as an action."""

import re
from typing import Any

from ...judge.geometry import Rect
from ...judge.pages import Action, ActionKind
from .text import as_list, as_object, as_text, numbers_in
from .words import describe, element_name

_METHODS: dict[str, tuple[ActionKind, str]] = {
    **dict.fromkeys(("click", "dblclick", "tap", "check", "uncheck", "mouseClick"), ("click", "")),
    **dict.fromkeys(("hover", "mouseMove"), ("hover", "")),
    **dict.fromkeys(("type", "keyboardType", "keyboardInsertText"), ("type", "text")),
    **dict.fromkeys(("press", "keyboardPress"), ("press", "key")),
    "touchscreenTap": ("click", ""),
    "fill": ("type", "value"),
    "selectOption": ("select", ""),
    "mouseWheel": ("scroll", ""),
    "goto": ("navigate", "url"),
    "goBack": ("back", ""),
    "waitForTimeout": ("wait", ""),
}
"""By method: the kind, and the parameter that holds its text."""
_OTHERS = {
    "reload": "Reload the page",
    "goForward": "Go forward",
    "dragAndDrop": "Drag and drop",
    "setInputFiles": "Choose files",
    "setContent": "Replace the page",
    "mouseDown": "Press the mouse button",
    "mouseUp": "Release the mouse button",
    "keyboardDown": "Hold a key",
    "keyboardUp": "Release a key",
    "dispatchEvent": "Send an event",
    "setViewportSize": "Resize the window",
}
_NOT_CSS = re.compile(r"""^(\w[\w:-]*=|//|\.\.|["'(])|>>|:(has-text|text|text-is|visible|nth-match)\b""")
_QUOTED = r'"((?:[^"\\]|\\.)*)"'


def is_action(call: dict[str, Any]) -> bool:
    """Routing, queries and assertions are not what a user does."""
    method = as_text(call.get("method"))
    return call.get("class") in ("Frame", "Page", "ElementHandle") and (
        method in _METHODS or method in _OTHERS
    )


def action_of(call: dict[str, Any]) -> tuple[Action, str]:
    """`call` is its `before`, `input` and `after` events in one. One that failed did nothing."""
    method, given = call["method"], as_object(call.get("params"))
    if method in _OTHERS:
        return Action("other", _OTHERS[method]), _OTHERS[method]
    kind, text_key = _METHODS[method]
    locator = as_text(given.get("selector"))
    point = numbers_in(call.get("point"), "x", "y") or numbers_in(given, "x", "y")
    box = numbers_in(call.get("box"), "x", "y", "width", "height")
    wheel = numbers_in(given, "deltaX", "deltaY")
    action = Action(
        kind,
        as_text(given.get(text_key)) if text_key else _text(method, given),
        _css(locator),
        (point[0], point[1]) if point else None,
        Rect(*box) if box else None,
        (wheel[0], wheel[1]) if wheel else None,
    )
    return action, describe(action, _name(locator) or action.selector or locator)


def _text(method: str, given: dict[str, Any]) -> str | None:
    if method == "selectOption":
        option = as_object(next(iter(as_list(given.get("options"))), None))
        return as_text(next(iter(option.values()), None))
    if method == "dblclick" or given.get("clickCount") == 2:
        return "double"
    return "right" if given.get("button") == "right" else None


def _css(locator: str) -> str | None:
    """None for Playwright's own kinds of locator, which only the recorded point or box can stand in for."""
    if found := re.fullmatch(rf"internal:(?:testid|attr)=(\[[\w-]+={_QUOTED})[si]?\]", locator):
        return f"{found[1]}]"
    locator = locator.removeprefix("css=")
    return locator if locator and not _NOT_CSS.search(locator) else None


def _name(locator: str) -> str:
    last = locator.rpartition(" >> ")[2]
    role, text = re.match(r"internal:role=(\w+)", last), re.search(_QUOTED, last)
    if not last.startswith("internal:") or not (role or text):
        return ""
    return element_name(re.sub(r"\\(.)", r"\1", text[1]) if text else "", role[1] if role else "")
