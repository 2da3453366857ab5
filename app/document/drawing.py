"""Charts laid out as plain shapes, in pixels from the top left. The window and matplotlib paint them."""

import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from ...judge.geometry import Rect
from ...judge.wording import in_two
from .blocks import NO_NUMBER, Bar, Bars, Chart, Grid, LinkedItems, Scatter, ShownFigure

Ink = Literal["text", "muted", "border", "border_strong", "accent", "no", "sunken"]
"""The name of a colour of the theme."""
Align = Literal["left", "center", "right"]

_TITLE, _ROW, _AXIS, _VALUE = 28, 36, 22, 172
_AMPLE_BARS = 440
"""Long labels may have whatever room is left beside bars as wide as this."""
_PLOT, _KEY_ROW = 232, 22
_CHARACTER = 7.2
"""About the width of one, at 13 px."""
_SHORT_LABEL = 16
"""Labels of up to this many characters all get the same room, so that stacked charts line up."""


@dataclass(frozen=True, slots=True)
class Patch:
    rect: Rect
    ink: Ink
    opacity: float = 1
    radius: float = 0
    system: str = ""
    """If this is a system's name, its colour takes the place of `ink`."""


@dataclass(frozen=True, slots=True)
class TextShape:
    """One line, centred from top to bottom of `rect` and cut short to fit it."""

    rect: Rect
    text: str
    ink: Ink = "text"
    align: Align = "left"
    small: bool = False
    bold: bool = False


@dataclass(frozen=True, slots=True)
class Spot:
    """Where a bar or a cell is, for the pointer and the keyboard."""

    rect: Rect
    hint: str
    target: LinkedItems | None


@dataclass
class Drawing:
    width: float
    height: float
    patches: list[Patch] = field(default_factory=list)
    words: list[TextShape] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)


def height_of(chart: Chart) -> int:
    if isinstance(chart, Bars):
        return _TITLE + _ROW * len(chart.bars) + _AXIS
    if isinstance(chart, Grid):
        return _TITLE + 40 + _square_height(chart) * len(chart.labels)
    return _PLOT + _KEY_ROW * len(chart.points)


def lay_out(chart: Chart, width: float) -> Drawing:
    drawing = Drawing(width, height_of(chart))
    drawing.words.append(TextShape(Rect(0, 0, width, 20), chart.title, bold=True))
    if isinstance(chart, Bars):
        _bars(drawing, chart)
    elif isinstance(chart, Grid):
        _grid(drawing, chart)
    else:
        _scatter(drawing, chart)
    return drawing


def ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers from `low` to `high`."""
    rough = (high - low) / max(2, most) or 1
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 2.5, 5, 10) if power * each >= rough * 0.999)
    found = [k * step for k in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
    return found if len(found) > 1 or high <= low else ticks(low, high, most + 1)  # one alone gives no scale


def width_in_letters(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _bars(drawing: Drawing, chart: Bars) -> None:
    labels = [bar.label for bar in chart.bars]
    most = max(drawing.width * 0.38, drawing.width - _VALUE - _AMPLE_BARS)
    is_tight = _room_for(labels) > most
    left = min(most, _room_for(part for each in labels for part in each.rsplit(" · ", int(is_tight))))
    room, bottom = max(40, drawing.width - left - _VALUE), drawing.height - _AXIS
    low, high = map(chart.format.convert, chart.axis)

    def x_of(number: float) -> float:
        return left + room * min(1, max(0, (number - low) / (high - low or 1)))

    for tick in ticks(low, high, min(5, int(room / 48))):
        drawing.patches.append(
            Patch(Rect(x_of(tick), _TITLE, 1, bottom - _TITLE), "border" if tick else "border_strong")
        )
        text = f"{tick:g}".replace("-", "−")
        drawing.words.append(
            TextShape(Rect(x_of(tick) - 24, bottom + 2, 48, 16), text, "muted", "center", small=True)
        )
    for index, bar in enumerate(chart.bars):
        top, figure = _TITLE + index * _ROW, bar.figure
        drawing.spots.append(
            Spot(Rect(0, top, drawing.width, _ROW), f"{bar.label}: {chart.format.full(figure)}", bar.target)
        )
        drawing.words += _bar_label(bar, Rect(4, top, left - 12, _ROW), is_tight=is_tight)
        if figure.value is None:
            drawing.words.append(
                TextShape(Rect(left + room + 16, top, _VALUE - 16, _ROW), NO_NUMBER, "muted")
            )
            continue
        ends = [x_of(chart.format.convert(end)) for end in figure.interval or ()]
        _bar(drawing, bar, x_of(0), x_of(chart.format.convert(figure.value)), ends, top + _ROW / 2)
        beside = Rect(left + room + 16, top + 2, _VALUE - 16, 17)
        drawing.words.append(TextShape(beside, chart.format.value(figure), bold=True))
        detail = ShownFigure(figure, chart.format).detail
        drawing.words.append(TextShape(Rect(beside.x, top + 19, beside.w, 14), detail, "muted", small=True))


def _room_for(labels: Iterable[str]) -> float:
    return max(_SHORT_LABEL, *map(width_in_letters, labels)) * _CHARACTER + 24


def _bar_label(bar: Bar, place: Rect, *, is_tight: bool) -> list[TextShape]:
    """Two lines rather than a cut. In a tight chart, each label of two parts has a line for each."""
    ink: Ink = "muted" if bar.muted else "text"
    first, _, second = bar.label.rpartition(" · ")
    upper, lower = Rect(place.x, place.y + 2, place.w, 17), Rect(place.x, place.y + 19, place.w, 14)
    if first and is_tight:
        return [TextShape(upper, first, ink), TextShape(lower, second, "muted", small=True)]
    if width_in_letters(bar.label) * _CHARACTER <= place.w:
        return [TextShape(place, bar.label, ink)]
    first, second = in_two(bar.label)
    return [
        TextShape(replace(upper, y=upper.y + 2), first, ink, small=True),
        TextShape(lower, second, ink, small=True),
    ]


def _bar(drawing: Drawing, bar: Bar, base: float, tip: float, ends: list[float], middle: float) -> None:
    ink: Ink = "muted" if bar.muted else "accent"
    paint = partial(Patch, ink=ink, system="" if bar.muted else bar.system)
    body = Rect.between(base, middle - 9, tip, middle + 9)
    drawing.patches.append(paint(body, opacity=0.22 if bar.muted else 0.36, radius=3))
    if ends:
        drawing.patches.append(paint(Rect.between(ends[0], middle - 1, ends[1], middle + 1)))
        drawing.patches += [paint(Rect(end - 0.75, middle - 4, 1.5, 8)) for end in ends]
    drawing.patches.append(paint(Rect(tip - 4, middle - 4, 8, 8), radius=4))


def _square_height(chart: Grid) -> int:
    return 44 if len(chart.labels) <= 3 else 32


def _grid(drawing: Drawing, chart: Grid) -> None:
    longest = max(map(width_in_letters, (*chart.labels, chart.row_title)))
    left, top = min(drawing.width * 0.3, longest * _CHARACTER + 24), _TITLE + 40
    wide, tall = min(120, (drawing.width - left) / len(chart.labels)), _square_height(chart)
    across = Rect(left, _TITLE, wide * len(chart.labels), 16)
    drawing.words.append(TextShape(across, chart.column_title, "muted", "center", small=True, bold=True))
    drawing.words.append(
        TextShape(Rect(0, top - 20, left - 10, 18), chart.row_title, "muted", "right", small=True, bold=True)
    )
    for row, name in enumerate(chart.labels):
        drawing.words.append(
            TextShape(Rect(left + row * wide + 4, top - 20, wide - 8, 18), name, align="center", small=True)
        )
        drawing.words.append(
            TextShape(Rect(8, top + row * tall, left - 18, tall), name, align="right", small=True)
        )
        for column, square in enumerate(chart.squares[row]):
            place = Rect(left + column * wide + 1.5, top + row * tall + 1.5, wide - 3, tall - 3)
            drawing.patches.append(Patch(place, "sunken", radius=4))
            drawing.patches.append(
                Patch(place, "no" if square.alarming else "accent", 0.42 * square.shade, 4)
            )
            ink: Ink = "text" if square.target else "muted"
            drawing.words.append(TextShape(place, square.text, ink, "center", wide < 56, bold=row == column))
            if square.hint:
                drawing.spots.append(Spot(place, square.hint, square.target))


def _scatter(drawing: Drawing, chart: Scatter) -> None:
    """Points are numbered and named in a key below, since long names beside them would collide."""
    plot, convert = Rect(44, _TITLE + 8, drawing.width - 68, _PLOT - _TITLE - 56), chart.format.convert
    ends = [convert(end) for bar in chart.bars for end in bar.figure.interval or (bar.figure.value or 0,)]
    floor, ceiling = map(convert, chart.axis)
    margin = (ceiling - floor) / 20 or 1
    low, high = min(max(floor, min(ends) - margin), *ends), max(min(ceiling, max(ends) + margin), *ends)
    widest = 1.1 * max(x for x, _ in chart.points) or 1

    def y_of(number: float) -> float:
        return plot.bottom - plot.h * (number - low) / (high - low or 1)

    for tick in ticks(low, high, 4):
        drawing.patches.append(Patch(Rect(plot.x, y_of(tick), plot.w, 1), "border"))
        text = f"{tick:g}{chart.format.unit}"
        drawing.words.append(TextShape(Rect(0, y_of(tick) - 8, 38, 16), text, "muted", "right", small=True))
    for tick in ticks(0, widest, min(6, int(plot.w / 56))):
        x = plot.x + plot.w * tick / widest
        drawing.patches.append(Patch(Rect(x, plot.y, 1, plot.h), "border" if tick else "border_strong"))
        place = Rect(x - 28, plot.bottom + 6, 56, 16)
        drawing.words.append(TextShape(place, _short(tick), "muted", "center", small=True))
    drawing.words.append(
        TextShape(Rect(plot.x, plot.bottom + 24, plot.w, 16), chart.x_title, "muted", "center", small=True)
    )
    numbered: list[Rect] = []
    for row, (amount, bar) in enumerate(chart.points):
        x, y = plot.x + plot.w * amount / widest, y_of(convert(bar.figure.value or 0))
        paint = partial(Patch, ink="accent", system=bar.system)
        if interval := bar.figure.interval:
            line = Rect.between(x - 1, y_of(convert(interval[0])), x + 1, y_of(convert(interval[1])))
            drawing.patches.append(paint(line, opacity=0.5))
        drawing.patches.append(paint(Rect(x - 5, y - 5, 10, 10), radius=5))
        number = Rect(x + 7, y - 16, 7 * len(chart.number_of(bar)) + 4, 14)
        while any(abs(each.x - number.x) < each.w and abs(each.y - number.y) < 11 for each in numbered):
            number = replace(number, x=number.x + 4)
        numbered.append(number)
        drawing.words.append(TextShape(number, chart.number_of(bar), small=True, bold=True))
        _key_row(drawing, chart, row, Rect(x - 8, y - 8, 16, 16))


def _key_row(drawing: Drawing, chart: Scatter, row: int, point: Rect) -> None:
    (amount, bar), top = chart.points[row], _PLOT + row * _KEY_ROW
    cost, right = chart.x_format.number(amount), drawing.width - 24
    said = f"{chart.format.value(bar.figure)} at {cost}"
    name_end = right - 6.4 * len(said)
    drawing.patches.append(Patch(Rect(6, top + 7, 8, 8), "accent", radius=4, system=bar.system))
    drawing.words += [
        TextShape(Rect(19, top, 18, _KEY_ROW), chart.number_of(bar), small=True, bold=True),
        TextShape(Rect(37, top, name_end - 41, _KEY_ROW), bar.label),
        TextShape(Rect(name_end, top, right - name_end, _KEY_ROW), said, "muted", "right", small=True),
    ]
    hint = f"{bar.label}: {chart.format.full(bar.figure)}. {chart.x_title}: {cost}"
    drawing.spots += [Spot(place, hint, bar.target) for place in (point, Rect(0, top, right + 6, _KEY_ROW))]


def _short(amount: float) -> str:
    for size, letter in ((1e6, "M"), (1e3, "k")):
        if amount >= size:
            return f"{amount / size:g}{letter}"
    return f"{amount:.7f}".rstrip("0").rstrip(".")
