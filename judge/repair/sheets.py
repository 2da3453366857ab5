"""The pictures that go with a turn: the reference for an agent, and the sheet that a rater grades from."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..geometry import Rect
from ..imaging.shots import encode_png
from .trajectory import REMOVE_REGION, RepairTurn

_WIDTH, _GAP, _MARGIN, _HEADING = 1280, 16, 24, 32
_HALF = (_WIDTH - 3 * _GAP) // 2
_SURROUND, _INK, _OUTLINE = "#d9d9d9", "#1a1a1a", "#e5007d"
_Row = Sequence[tuple[str, Image.Image]]


def reference_picture(turn: RepairTurn) -> bytes | None:
    """A PNG of the region that a macro turn is to rebuild. A micro turn has none."""
    defect = turn.step.defects[0]
    if defect.operator != REMOVE_REGION:
        return None
    return encode_png(np.asarray(_open(turn.correct.png).crop(_edges(defect.box))))


def grading_sheet(turn: RepairTurn, result_png: bytes) -> bytes:
    """Each box as wanted and as it came out, then both pages whole."""
    pages = {"Wanted": _open(turn.correct.png), "Result": _open(result_png)}
    boxes = [defect.boxes[0] for defect in turn.step.defects]
    for page in pages.values():
        for box in (box for defect in turn.step.defects for box in defect.boxes):
            ImageDraw.Draw(page).rectangle(_edges(box, 4), outline=_OUTLINE, width=2)
    rows: list[_Row] = []
    for number, box in enumerate(boxes, 1):
        left, top, right, bottom = _edges(box, _MARGIN)
        part = (max(0, left), max(0, top), min(right, pages["Wanted"].width), bottom)
        name = f"box {number}" if len(boxes) > 1 else "the box"
        pair = [(f"{side}: {name}", _cropped(page, part)) for side, page in pages.items()]
        rows += [pair] if part[2] - part[0] <= _HALF else [pair[:1], pair[1:]]
    rows.append([(f"{side}: the whole page", page) for side, page in pages.items()])
    return encode_png(np.asarray(_laid_out(rows)))


def _laid_out(rows: Sequence[_Row]) -> Image.Image:
    placed, top = [], _GAP
    for row in rows:
        room = _HALF if len(row) > 1 else _WIDTH - 2 * _GAP
        for column, (title, picture) in enumerate(row):
            picture.thumbnail((room, picture.height), Image.Resampling.LANCZOS)
            placed.append((title, picture, _GAP + column * (_HALF + _GAP), top))
        top += _HEADING + max(picture.height for _, picture in row) + _GAP
    sheet = Image.new("RGB", (_WIDTH, top), _SURROUND)
    for title, picture, x, y in placed:
        ImageDraw.Draw(sheet).text((x, y + 4), title, _INK, ImageFont.load_default(18))
        sheet.paste(picture, (x, y + _HEADING))
    return sheet


def _cropped(page: Image.Image, part: tuple[int, int, int, int]) -> Image.Image:
    """Where the page has ended, the surround shows."""
    crop = Image.new("RGB", (part[2] - part[0], part[3] - part[1]), _SURROUND)
    crop.paste(page, (-part[0], -part[1]))
    return crop


def _edges(box: Rect, margin: int = 0) -> tuple[int, int, int, int]:
    return int(box.x) - margin, int(box.y) - margin, int(box.right) + margin, int(box.bottom) + margin


def _open(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png)).convert("RGB")
