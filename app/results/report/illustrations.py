"""The one small picture that stands for an item in the report."""

import base64
import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile

from PIL import Image

from ....judge.denials import could_not_run
from ....judge.errors import ProofdeskError
from ....judge.evidence import Evidence
from ....judge.geometry import Box, Rect, corners
from ....judge.imaging.decoding import shown
from ....judge.imaging.shots import CaptureFailure
from ....judge.passwords import MASK
from ....judge.wording import counted
from ....render.client import CapturePool, CaptureRequest
from ....storage.queries.evidence import asset_bytes
from ....storage.store import Store
from ...capturing.stored import playable_site, shown_id_of, stored_capture

WIDTH_PX = 800
_QUALITY = 60
_USUAL_SHAPE, _TALLEST_SHAPE = 0.8, 1.5
"""Of the part of a long page that is shown: its height over its width."""


@dataclass(frozen=True)
class Illustration:
    caption: str
    """What it shows, or why there is no picture."""
    source: str = ""
    """A `data:` address."""
    size_px: tuple[int, int] = (0, 0)
    boxes: Sequence[Box] = field(default=())
    """In percent of its width and height."""


class Illustrator:
    """A page that has no stored capture is captured for the report alone: a report changes no project."""

    def __init__(self, store: Store, pool: CapturePool) -> None:
        self._store, self._pool = store, pool
        self._pages: dict[tuple[str, object], tuple[bytes, str]] = {}

    def illustrate(
        self, evidence: Evidence, boxes: Sequence[Box], wrong_turns: Sequence[int]
    ) -> Illustration:
        """The picture with the most boxes; else that of a wrong turn; else the last one; else the page."""
        on: dict[str | None, list[Box]] = defaultdict(list)
        for box in boxes:
            on[_picture_of(box, evidence)].append(box)
        pictures = [turn.picture_id for turn in evidence.turns]
        is_rewritten = bool(evidence.turns and evidence.turns[-1].site_id)
        likeliest = [
            *sorted(on, key=lambda each: -len(on[each])),
            *(pictures[turn] for turn in wrong_turns if turn < len(pictures) and pictures[turn]),
            *(() if is_rewritten else filter(None, reversed(pictures))),
        ]
        picture_id = likeliest[0] if likeliest else None
        if picture_id and picture_id in _since_a_password(evidence):
            return Illustration(
                "Its screenshot is left out, because it could show a password that was typed."
            )
        try:
            if picture_id:
                with self._store.read() as db:
                    data, caption = asset_bytes(db, picture_id), _caption(evidence, picture_id, wrong_turns)
            elif evidence.site_id:
                data, caption = self._page(evidence.site_id, evidence)
            else:
                return Illustration(_why_none(evidence))
            made = _cut(shown(data), on[picture_id], caption)
        except ProofdeskError as error:
            return Illustration(str(error))
        if elsewhere := len(boxes) - len(made.boxes):
            return replace(made, caption=f"{caption} Not in this picture: {counted(elsewhere, 'box')}.")
        return made

    def _page(self, site_id: str, evidence: Evidence) -> tuple[bytes, str]:
        if (key := (site_id, evidence.viewport)) not in self._pages:
            self._pages[key] = self._capture(site_id, evidence)
        return self._pages[key]

    def _capture(self, site_id: str, evidence: Evidence) -> tuple[bytes, str]:
        caption = "The page as it opens."
        with self._store.read() as db:
            if stored := stored_capture(db, shown_id_of(db, site_id), evidence.viewport):
                return asset_bytes(db, stored.image_id), caption
        request = CaptureRequest(playable_site(self._store, site_id), evidence.viewport)
        if isinstance(shot := self._pool.submit(request).result(), CaptureFailure):
            raise ProofdeskError(f"The page could not be captured. {shot.reason}")
        return shot.picture.png(), " ".join(filter(None, (caption, could_not_run(shot.report.denied))))


def _picture_of(box: Box, evidence: Evidence) -> str | None:
    """None for the whole page. A box that names no picture is on its turn, or the first."""
    turn = box.extra.get("turn", 0)
    return box.image or (evidence.turns[int(turn)].picture_id if turn in range(len(evidence.turns)) else None)


def _since_a_password(evidence: Evidence) -> list[str | None]:
    """The pictures of the first turn that has a masked password, and of those after it."""
    turns = dropwhile(lambda turn: MASK not in f"{turn.words} {turn.action}", evidence.turns)
    return [turn.picture_id for turn in turns]


def _caption(evidence: Evidence, picture_id: str, wrong_turns: Sequence[int]) -> str:
    places = [place for place, turn in enumerate(evidence.turns) if turn.picture_id == picture_id]
    if not places:
        return "The page, as it was when the boxes were drawn."
    place = next((each for each in wrong_turns if each in places), places[-1])
    return f"Turn {place + 1} of {len(evidence.turns)}: {evidence.turns[place].words}"


def _why_none(evidence: Evidence) -> str:
    if evidence.turns:
        return f"No screenshot was kept. Turn {len(evidence.turns)}, the last: {evidence.turns[-1].words}"
    return (
        f"Nothing was recorded: {evidence.not_run}." if evidence.not_run else "It has no screenshot or page."
    )


def _cut(image: Image.Image, boxes: Sequence[Box], caption: str) -> Illustration:
    """Of a long page, the part with its boxes, or else its top."""
    width, ys = image.width, [y for box in boxes for _, y in corners(box)] or [0]
    margin = width / 16
    wanted = min(max(_USUAL_SHAPE * width, max(ys) - min(ys) + 2 * margin), _TALLEST_SHAPE * width)
    height = image.height if image.height <= 1.25 * wanted else max(1, round(wanted))
    top = round(max(0, min((min(ys) + max(ys) - height) / 2, min(ys) - margin, image.height - height)))
    part = image.crop((0, top, width, top + height))
    part.thumbnail((WIDTH_PX, 2 * WIDTH_PX), Image.Resampling.LANCZOS)
    part.save(out := io.BytesIO(), "WEBP", quality=_QUALITY)
    across, down = 100 / width, 100 / height
    inside = [
        replace(box, rect=Rect(rect.x * across, (rect.y - top) * down, rect.w * across, rect.h * down))
        for box in boxes
        if (rect := box.rect).y < top + height and rect.bottom > top
    ]
    source = "data:image/webp;base64," + base64.b64encode(out.getvalue()).decode()
    return Illustration(caption, source, part.size, inside)
