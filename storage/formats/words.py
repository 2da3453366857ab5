"""An action in plain words, the same for every format."""

from ...judge.pages import Action

CLOSING_WORDS = "End the test"
"""In place of a testing agent's verdict."""

_MAX_NAME_LENGTH = 80


def describe(action: Action, target: str | None = None) -> str:
    """`target` names the element better than the action's selector or point does."""
    point = action.point and f"the point ({action.point[0]:.0f}, {action.point[1]:.0f})"
    target = target or action.selector or point
    text = action.text or ""
    match action.kind:
        case "click":
            verb = {"double": "Double-click", "right": "Right-click"}.get(text, "Click")
            return f"{verb} {target or 'the page'}"
        case "hover":
            return f"Hover over {target or 'the page'}"
        case "type":
            return f"Type “{text}”{_joined('into', target)}"
        case "press":
            return f"Press {text or 'a key'}{_joined('in', target)}"
        case "select":
            return f"Choose “{text}”{_joined('in', target)}"
        case "scroll":
            return f"Scroll {_direction(action)}".strip() + _joined("in", target)
        case "navigate":
            return f"Go to {text or 'another page'}"
        case "back":
            return "Go back"
        case "wait":
            return "Wait"
        case "answer":
            return f"Answer: {text}" if text else "Finish without an answer"
        case "edit":
            return text or "Edit the page"
    return text or "Do something else"


def element_name(text: str, kind: str = "") -> str:
    """Such as `the button “Sort by”`; `kind` is an HTML tag or an ARIA role."""
    text = " ".join(text.replace("\u200e", "").split())
    text = text if len(text) <= _MAX_NAME_LENGTH else text[: _MAX_NAME_LENGTH - 1].rstrip() + "…"
    nouns = {"a": "link", "input": "field", "textarea": "field", "textbox": "field", "select": "list"}
    noun = nouns.get(kind) or (kind if kind in ("button", "link", "checkbox", "tab", "option") else "")
    return " ".join(filter(None, (noun and f"the {noun}", text and f"“{text}”")))


def _direction(action: Action) -> str:
    right, down = action.scroll_px or (0, 0)
    if abs(right) > abs(down):
        return "right" if right > 0 else "left"
    return "down" if down > 0 else "up" if down else action.text or ""


def _joined(preposition: str, target: str | None) -> str:
    return f" {preposition} {target}" if target else ""
