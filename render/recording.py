"""Joins a person's input events into the actions that a reader would name."""

from dataclasses import replace

from ..judge.pages import Action


def extended(trace: tuple[Action, ...], event: Action) -> tuple[Action, ...]:
    """`trace` followed by `event`. Keystrokes join into a text, and turns of the wheel into one scroll."""
    joined = _joined(trace[-1], event) if trace else None
    return (*trace[:-1], joined) if joined else (*trace, event)


def _joined(last: Action, event: Action) -> Action | None:
    if last.kind != event.kind:
        return None
    if event.kind == "type":
        return replace(last, text=f"{last.text}{event.text}")
    if event.kind == "click" and event.text == "double":
        return replace(last, text="double")
    if last.scroll_px and event.scroll_px and last.point == event.point:
        (x1, y1), (x2, y2) = last.scroll_px, event.scroll_px
        # Down and up again do not cancel out: the first may have met the end of the page.
        if x1 * x2 >= 0 and y1 * y2 >= 0:
            return replace(last, scroll_px=(x1 + x2, y1 + y2))
    return None
