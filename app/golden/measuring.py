"""The job that renders one candidate and scores it."""

import hashlib
from dataclasses import dataclass, replace

from ...judge.assets import site_assets
from ...judge.errors import ProofdeskError
from ...judge.geometry import Rect
from ...judge.imaging.elements import Elements
from ...judge.imaging.shots import CaptureFailure, Picture, Pixels, decode_image
from ...judge.pages import Site, Viewport
from ...judge.repair.pasting import brings_a_picture, covers_with_element
from ...judge.repair.scoring import RepairScore, Yardstick
from ...render.client import CaptureRequest
from ...render.damage.freezing import shoot
from ..capturing.farm import Station

Page = Site | bytes
"""A page to render, or a picture of one."""


@dataclass(frozen=True, slots=True)
class Trial:
    golden: Page
    damaged: Page
    candidate: Page
    viewport: Viewport
    deadline_s: float = 30
    scenes: tuple[Rect, ...] = ()
    """Boxes to give a gain of their own."""


@dataclass(frozen=True, slots=True)
class Measured:
    score: RepairScore
    picture: Picture | None = None
    scene_gains: tuple[float | None, ...] = ()


@dataclass(frozen=True, slots=True)
class _Seen:
    pixels: Pixels
    elements: Elements | None = None


def with_assets(candidate: Site, start: Site) -> Site:
    """An agent that hands in only the HTML still gets the pictures and fonts of the page it was given."""
    lent = {path: data for path, data in start.files.items() if path != start.entry}
    return Site(candidate.entry, {**lent, **candidate.files})


def score_trial(station: Station, trial: Trial) -> RepairScore:
    return measure(station, trial).score


def measure(station: Station, trial: Trial) -> Measured:
    """All three pages are rendered at this station, so that fonts and engine cannot differ between them."""
    key = f"{_name(trial.golden)} {_name(trial.damaged)} {trial.viewport}"
    yardstick, known = station.remember(key, lambda: _prepare(station, trial))
    if isinstance(trial.candidate, bytes):
        return Measured(yardstick.score(decode_image(trial.candidate)))
    request = CaptureRequest(trial.candidate, trial.viewport, as_pixels=True, deadline_s=trial.deadline_s)
    shot = station.pool.submit(request).result()
    if isinstance(shot, CaptureFailure):
        return Measured(RepairScore.failed(shot.reason))
    pixels = shot.picture.pixels()
    score = yardstick.score(pixels)
    if isinstance(trial.golden, Site) and isinstance(trial.damaged, Site):
        covered = covers_with_element(shot.report.elements, known, yardstick.footprint)
        brought = brings_a_picture(trial.candidate, (trial.golden, trial.damaged), yardstick.footprint)
        score = replace(score, pasted=covered or brought)
    return Measured(score, shot.picture, tuple(yardstick.gain_within(box, pixels) for box in trial.scenes))


def _prepare(station: Station, trial: Trial) -> tuple[Yardstick, list[Elements]]:
    golden = _see(station, trial.golden, trial.viewport, "golden")
    damaged = _see(station, trial.damaged, trial.viewport, "damaged")
    return Yardstick(golden.pixels, damaged.pixels), [s.elements for s in (golden, damaged) if s.elements]


def _see(station: Station, page: Page, viewport: Viewport, role: str) -> _Seen:
    def look() -> _Seen:
        if isinstance(page, bytes):
            return _Seen(decode_image(page))
        shot = shoot(station.pool, page, viewport)
        return _Seen(shot.picture.pixels(), shot.report.elements)

    try:
        return station.remember(
            f"{_name(page)} {viewport}", look
        )  # one turn's answer is the next one's start
    except ProofdeskError as error:
        raise ProofdeskError(f"The {role} page: {error}") from error


def _name(page: Page) -> str:
    return hashlib.sha256(page).hexdigest() if isinstance(page, bytes) else site_assets(page)[0].id
