"""Messages between the pool and a worker: JSON and plain bytes, because a worker runs untrusted pages."""

import json
import struct
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass
from typing import IO, Any

from ..judge.errors import ProofdeskError
from ..judge.geometry import Rect
from ..judge.imaging.shots import (
    ActionShot,
    CaptureFailure,
    Conditions,
    PageDialog,
    Picture,
    Report,
    Shot,
    Target,
)
from ..judge.pages import Action, Site, Viewport
from .content import AttachedSite

MIN_SIDE_PX, MAX_SIDE_PX = 100, 8192
_LENGTH = struct.Struct(">I")
_MAX_PART_BYTES = 2**31

READY = b"R"
"""What a worker writes once, when it has started."""


@dataclass(frozen=True, slots=True)
class PageScript:
    """A function that `scripts` (paths below resources/js) add to `probe`, called before the last picture."""

    scripts: tuple[str, ...]
    function: str
    arguments: tuple[Any, ...] = ()
    any_host: bool = False
    """Whether the page's address may differ from its usual one, which saves a new renderer on each load."""
    after_picture: bool = False
    """Call it once the picture is taken instead, when `probe.placeInPicture` knows where things are."""
    reads_contrast: bool = False
    """The scripts include probes/legibility.js, and the answer is that of `legibility.read_contrast`."""
    presses_tab: bool = False
    """The scripts include probes/access.js, and the answer is that of `tab_order.read_keyboard_reach`."""


@dataclass(frozen=True, slots=True)
class CaptureRequest:
    """The full page; or, given `actions`, the viewport before each of them and after the last."""

    site: Site | AttachedSite
    viewport: Viewport = Viewport()  # noqa: RUF009 - it is frozen
    actions: Sequence[Action] = ()
    full_page: bool | None = None
    """Whether the last picture is the full page. By default it is when there are no actions."""
    as_pixels: bool = False
    """Skip PNG encoding: quicker when only pixels are wanted, and about 30 times the memory."""
    deadline_s: float = 30
    """The time allowed for the page; each action adds two seconds."""
    max_height_px: int = 40_000
    page_script: PageScript | None = None
    scenario: Sequence[Mapping[str, Any]] = ()
    """Steps to take before the last picture. What came of each is the shot's `answer`."""
    may_widen: bool = True
    """Whether the full page may be wider than the viewport, to hold a main panel that scrolls sideways."""

    def __post_init__(self) -> None:
        width, height = self.viewport.width_px, self.viewport.height_px
        if not all(MIN_SIDE_PX <= side <= MAX_SIDE_PX for side in (width, height)):
            raise ProofdeskError(
                f"A viewport's sides are {MIN_SIDE_PX} to {MAX_SIDE_PX} px, not {width} × {height}."
            )

    @property
    def allowance_s(self) -> float:
        return self.deadline_s + 2 * (len(self.actions) + len(self.scenario))


def write_request(stream: IO[bytes], request: CaptureRequest) -> None:
    site = request.site
    files = site.files if isinstance(site, Site) else {}
    header = {
        "entry": site.entry,
        "paths": list(files),
        "server": None if isinstance(site, Site) else [site.host, site.port],
        "viewport": asdict(request.viewport),
        "actions": [action.to_json() for action in request.actions],
        "page_script": request.page_script and asdict(request.page_script),
        "scenario": list(request.scenario),
        "may_widen": request.may_widen,
        "options": [request.full_page, request.as_pixels, request.deadline_s, request.max_height_px],
    }
    _write(stream, header, list(files.values()))


def read_request(stream: IO[bytes]) -> CaptureRequest:
    header, parts = _read(stream)
    site: Site | AttachedSite = Site(header["entry"], dict(zip(header["paths"], parts, strict=True)))
    if server := header["server"]:
        site = AttachedSite(server[0], server[1], site.entry)
    actions = [Action.from_json(action) for action in header["actions"]]
    full_page, as_pixels, deadline_s, max_height_px = header["options"]
    viewport, page_script = (
        Viewport(**header["viewport"]),
        header["page_script"] and PageScript(**header["page_script"]),
    )
    return CaptureRequest(
        site,
        viewport,
        actions,
        full_page,
        as_pixels,
        deadline_s,
        max_height_px,
        page_script,
        header["scenario"],
        header["may_widen"],
    )


def write_result(stream: IO[bytes], result: Shot | CaptureFailure) -> None:
    if isinstance(result, CaptureFailure):
        return _write(stream, {"failure": result.reason}, [])
    pictures = [result.picture, *(step.picture for step in result.steps)]
    header = {
        "pictures": [[picture.width_px, picture.height_px, picture.is_png] for picture in pictures],
        "conditions": asdict(result.conditions),
        "report": result.report.to_json(),
        "answer": result.answer,
        "steps": [[step.target and asdict(step.target), step.problem, step.notices] for step in result.steps],
        "dialogs": [astuple(dialog) for dialog in result.dialogs],
    }
    _write(stream, header, [picture.data for picture in pictures])


def read_result(stream: IO[bytes]) -> Shot | CaptureFailure:
    """Raises EOFError if the worker has gone, and ValueError if what it sent makes no sense."""
    try:
        header, parts = _read(stream)
        return CaptureFailure(str(header["failure"])) if "failure" in header else _shot(header, parts)
    except (LookupError, TypeError) as error:
        raise ValueError(f"not a capture: {error!r}") from error


def _shot(header: dict[str, Any], parts: list[bytes]) -> Shot:
    last, *earlier = (
        Picture(int(width), int(height), data, bool(is_png))
        for (width, height, is_png), data in zip(header["pictures"], parts, strict=True)
    )
    steps = tuple(
        ActionShot(
            picture,
            aim and Target(Rect(**aim["rect"]), tuple(aim["point"]), aim["guessed"]),
            problem,
            tuple(map(str, notices)),
        )
        for picture, (aim, problem, notices) in zip(earlier, header["steps"], strict=True)
    )
    stated = header["conditions"]
    conditions = Conditions(Viewport(**stated["viewport"]), str(stated["engine"]), str(stated["fonts"]))
    dialogs = tuple(PageDialog(*map(str, dialog)) for dialog in header["dialogs"])
    return Shot(last, conditions, Report.from_json(header["report"]), steps, header["answer"], dialogs)


def _write(stream: IO[bytes], header: dict[str, Any], parts: list[bytes]) -> None:
    for part in (json.dumps(header | {"parts": len(parts)}).encode(), *parts):
        stream.write(_LENGTH.pack(len(part)))
        stream.write(part)
    stream.flush()


def _read(stream: IO[bytes]) -> tuple[dict[str, Any], list[bytes]]:
    header = json.loads(_read_part(stream))
    return header, [_read_part(stream) for _ in range(header["parts"])]


def _read_part(stream: IO[bytes]) -> bytes:
    (length,) = _LENGTH.unpack(_read_exactly(stream, _LENGTH.size))
    if length >= _MAX_PART_BYTES:
        raise ValueError(f"a part of {length} bytes")
    return _read_exactly(stream, length)


def _read_exactly(stream: IO[bytes], length: int) -> bytes:
    data = stream.read(length)
    if len(data) != length:
        raise EOFError
    return data
