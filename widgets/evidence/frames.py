"""Which picture stands for a turn or a page, and loading it. These functions block."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage

from ...app.capturing.stored import capture_caveat, capture_site, site_denials
from ...app.replay.script import site_at
from ...app.replay.sides import WIDTHS
from ...app.replay.traces import STEPS
from ...judge.assets import Asset
from ...judge.denials import Denial
from ...judge.errors import ProofdeskError
from ...judge.evidence import Evidence
from ...judge.facts import START_FAILED
from ...judge.geometry import Box
from ...judge.pages import Viewport
from ...judge.refcraft.viewports import VIEWPORTS
from ...storage.rows import append
from ..desk import Desk


@dataclass(frozen=True, slots=True)
class Frame:
    turn: int | None
    """None for the attempt's whole page."""
    image: QImage
    image_id: str | None = None
    message: str = ""
    """Why the image is null."""
    width: Viewport | None = None
    """The window that the page was captured in, unless it is the attempt's own."""
    caveat: str = ""
    """What a capture lacks, or that it is outdated."""
    denials: tuple[Denial, ...] = ()
    """What the page of a capture is denied."""
    steps: Sequence[Mapping[str, Any]] | None = None
    """For a picture of the live page, the `LiveTrace` that leads to it, as JSON."""


def first_turn(evidence: Evidence) -> int:
    """An item about one turn opens on it, and one about a finished page on that; any other, at the start."""
    is_finished = evidence.turns and evidence.turns[-1].details.get("finished")
    return len(evidence.turns) - 1 if evidence.item.turn_id or is_finished else 0


def place_of(box: Box, evidence: Evidence) -> tuple[int | None, Viewport | None]:
    """The turn that a box is on; or None, and the width of the whole page that it is on."""
    on = [n for n, turn in enumerate(evidence.turns) if box.image in (None, turn.screenshot_id)]
    if (turn := box.extra.get("turn", on[0] if on else None)) in range(len(evidence.turns)):
        return int(turn), None
    return None, _width_of(box)


def is_on_reached_state(box: Box) -> bool:
    return box.image is not None and isinstance(box.extra.get(STEPS), list)


def reached_frame(desk: Desk, box: Box) -> Frame:
    """The picture of the live page that `box` is on."""
    try:
        image = desk.pictures.full(box.image or "")
    except ProofdeskError as error:
        return Frame(None, QImage(), message=str(error))
    return Frame(None, image, box.image, width=_width_of(box), steps=box.extra[STEPS])


def keep_reached(
    desk: Desk, image: QImage, steps: Sequence[Mapping[str, Any]], width: Viewport | None
) -> Frame:
    """Store a picture of the live page, so that boxes can be drawn on it."""
    png = QBuffer()
    image.convertToFormat(QImage.Format.Format_RGB32).save(png, "PNG")  # type: ignore[call-overload]
    picture = Asset.of(bytes(png.data().data()))
    desk.store.transact(lambda db: append(db, [picture]))
    return Frame(None, desk.pictures.full(picture.id), picture.id, width=width, steps=steps)


def _width_of(box: Box) -> Viewport | None:
    size, sizes = box.extra.get("viewport"), (*WIDTHS.values(), *VIEWPORTS)
    return next((each for each in sizes if size == [each.width_px, each.height_px]), None)


def needs_capture(evidence: Evidence, turn: int | None) -> bool:
    """True when the picture has to be made from a page, which can take seconds."""
    if turn is None:
        return evidence.site_id is not None
    return evidence.turns[turn].screenshot_id is None and evidence.turns[turn].site_id is not None


def opening_frame(desk: Desk, evidence: Evidence) -> Frame | None:
    """What the item opens on, if that is quick to get."""
    turn = first_turn(evidence) if evidence.turns else None
    return None if needs_capture(evidence, turn) else load_frame(desk, evidence, turn)


def load_frame(
    desk: Desk, evidence: Evidence, turn: int | None, width: Viewport | None = None, *, current: bool = False
) -> Frame:
    """`current` passes over an outdated capture, for a picture that is shown beside another."""
    image_id, caveat = None if turn is None else evidence.turns[turn].picture_id, ""
    denials: tuple[Denial, ...] = ()
    try:
        if needs_capture(evidence, turn) and (site_id := site_at(evidence, turn)):
            viewport = width or evidence.viewport
            capture = capture_site(desk.store, desk.captures, site_id, viewport, current=current)
            image_id, caveat = capture.image_id, capture_caveat(desk.store, capture)
            denials = site_denials(desk.store, site_id)
        if image_id is None:
            return Frame(turn, QImage(), message=_why_none(evidence, turn))
        return Frame(
            turn, desk.pictures.full(image_id), image_id, width=width, caveat=caveat, denials=denials
        )
    except ProofdeskError as error:
        return Frame(turn, QImage(), message=str(error))


def _why_none(evidence: Evidence, turn: int | None) -> str:
    if turn is not None:
        why = evidence.turns[turn].details.get("screenshot_missing")
        return (
            f"The screenshot of this turn is missing: {why}."
            if why
            else "No screenshot was taken at this turn."
        )
    if evidence.not_run == START_FAILED:
        return "Nothing was recorded: the site failed to start, or this test was never run."
    return (
        f"Nothing was recorded: {evidence.not_run}."
        if evidence.not_run
        else "This item has no screenshot or page."
    )
