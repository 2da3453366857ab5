"""A web page as the renderer sees it: its files, its window, and what is done to it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from .geometry import Rect

ActionKind = Literal[
    "click",
    "hover",
    "type",
    "press",
    "select",
    "scroll",
    "navigate",
    "back",
    "wait",
    "answer",
    "edit",
    "other",
]


@dataclass(frozen=True, slots=True)
class Site:
    """A page and every file that it may load, by path from the site's root with `/` separators."""

    entry: str
    files: Mapping[str, bytes]


@dataclass(frozen=True, slots=True)
class Viewport:
    width_px: int = 1280
    height_px: int = 800


@dataclass(frozen=True, slots=True)
class Action:
    """One thing done to a page. `point` and `rect` are in pixels of the viewport just before it."""

    kind: ActionKind
    text: str | None = None
    """What was typed, chosen or answered, the key's name, or the address."""
    selector: str | None = None
    point: tuple[float, float] | None = None
    rect: Rect | None = None
    scroll_px: tuple[float, float] | None = None

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        point, rect, scroll = data.get("point"), data.get("rect"), data.get("scroll_px")
        return cls(
            data["kind"],
            data.get("text"),
            data.get("selector"),
            point and (point[0], point[1]),
            rect and Rect(**rect),
            scroll and (scroll[0], scroll[1]),
        )
