"""The keys that work while the canvas has the keyboard."""

from functools import partial

from ..actions import Action
from .canvas import BoxCanvas

_DIRECTIONS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
_NUDGES = (
    ("", 1, False, "Move the box (any arrow)"),
    ("Shift+", 10, False, "Move it by 10 px"),
    ("Ctrl+", 1, True, "Resize the box"),
    ("Ctrl+Shift+", 10, True, "Resize it by 10 px"),
)
HINT = "B adds · arrows move · 1–9 label · Del · Esc"


def box_actions(canvas: BoxCanvas) -> list[Action]:
    def editing() -> bool:
        return canvas.window().focusWidget() is canvas

    def selected() -> bool:
        return editing() and canvas.selected is not None

    return [
        Action(
            "box.cancel", "End the drag", canvas.cancel_drag, "Esc", lambda: canvas.is_dragging, listed=False
        ),
        Action(
            "box.add",
            "New box",
            canvas.add_in_middle,
            "B",
            lambda: editing() and canvas.is_editable,
            listed=False,
        ),
        Action("box.next", "Select the next box", partial(canvas.select_next, 1), "Tab", editing),
        Action("box.previous", "", partial(canvas.select_next, -1), "Shift+Backtab", editing, listed=False),
        Action("box.delete", "Delete the box", canvas.delete_selected, "Del", selected),
        Action("box.erase", "", canvas.delete_selected, "Backspace", selected, listed=False),
        *(
            Action(
                f"box.nudge.{modifiers}{arrow}",
                title,
                partial(canvas.nudge, dx * step, dy * step, resize=resize),
                modifiers + arrow,
                selected,
                repeats=True,
                listed=arrow == "Right",
            )
            for modifiers, step, resize, title in _NUDGES
            for arrow, (dx, dy) in _DIRECTIONS.items()
        ),
        *(
            Action(
                f"box.label.{n}",
                f"Label the box: {label}",
                partial(canvas.relabel, label),
                str(n),
                selected,
                listed=n == 1,
            )
            for n, label in enumerate((canvas.labels or ())[:9], 1)
        ),
    ]
