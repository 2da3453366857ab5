"""A chart as SVG or PNG, painted by matplotlib."""

import io
import threading
import warnings
from functools import cache
from typing import Any, Literal

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Transform

from ...judge.system_colours import SystemColours
from .blocks import Chart
from .drawing import Drawing, Patch, TextShape, lay_out, width_in_letters
from .tables import one_line

_INKS = {
    "text": "#1b1b22",
    "muted": "#61616e",
    "border": "#e2e2e8",
    "border_strong": "#c6c6d0",
    "accent": "#4f46e5",
    "no": "#b9202e",
    "sunken": "#f1f1f4",
}
_FONTS = (
    "Inter",
    "Segoe UI",
    "Helvetica Neue",
    "Liberation Sans",
    "DejaVu Sans",
    "Noto Sans CJK JP",
    "Microsoft YaHei",
)
_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "proofdesk",
    "text.usetex": False,
    "font.sans-serif": ["DejaVu Sans"],  # an SVG repeats this list for each line of text
}
_POINTS_PER_INCH = 72
_ONE_AT_A_TIME = threading.Lock()
"""matplotlib's settings are shared by all threads."""


def picture(chart: Chart, kind: Literal["svg", "png"], systems: SystemColours, *, width: int = 720) -> bytes:
    """The same chart gives the same bytes. In an SVG, text stays text."""
    out = io.BytesIO()
    with (
        _ONE_AT_A_TIME,
        rc_context(_SETTINGS),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type") if kind == "svg" else ("Software",))
        figure = _figure(lay_out(chart, width), systems)
        figure.savefig(out, format=kind, dpi=3 * _POINTS_PER_INCH, metadata=metadata)
    return out.getvalue()


def _figure(drawing: Drawing, systems: SystemColours) -> Figure:
    figure = Figure((drawing.width / _POINTS_PER_INCH, drawing.height / _POINTS_PER_INCH), facecolor="white")
    from_top_left = (
        Affine2D().scale(1 / drawing.width, -1 / drawing.height).translate(0, 1) + figure.transFigure
    )
    for patch in drawing.patches:
        figure.add_artist(_patch(patch, systems.of(patch.system) or _INKS[patch.ink], from_top_left))
    for words in drawing.words:
        figure.add_artist(_text(words, from_top_left))
    return figure


def _patch(patch: Patch, colour: str, transform: Transform) -> FancyBboxPatch:
    rect = patch.rect
    radius = min(patch.radius, rect.w / 2, rect.h / 2)
    style = f"round,pad=0,rounding_size={radius}" if radius else "square,pad=0"
    return FancyBboxPatch(
        (rect.x, rect.y), rect.w, rect.h, style, fc=colour, alpha=patch.opacity, lw=0, transform=transform
    )


def _text(words: TextShape, transform: Transform) -> Text:
    rect, size = words.rect, 11 if words.small else 13
    x = {"left": rect.x, "center": rect.x + rect.w / 2, "right": rect.right}[words.align]
    return Text(
        x,
        rect.y + rect.h / 2 + 0.35 * size,
        _fitted(one_line(words.text), rect.w / (0.5 * size)),
        color=_INKS[words.ink],
        horizontalalignment=words.align,
        parse_math=False,
        fontsize=size,
        fontfamily=[*_installed_fonts(), "sans-serif"],
        fontweight="bold" if words.bold else "normal",
        transform=transform,
    )


def _fitted(text: str, room: float) -> str:
    """Cut to about `room` letters. An SVG's reader chooses the font, so it cannot be measured."""
    length = width_in_letters(text)
    if length <= room:
        return text
    half = max(1, int(len(text) * (room - 2) / length / 2))
    return f"{text[:half]}…{text[-half:]}"


@cache
def _installed_fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [name for name in _FONTS if name in installed]
