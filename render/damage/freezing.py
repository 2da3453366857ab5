"""A page as a static, self-contained one that looks the same."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from ...judge.errors import ProofdeskError
from ...judge.imaging.shots import CaptureFailure, Shot
from ...judge.pages import Site, Viewport
from ..client import CapturePool, CaptureRequest
from ..content import site_response
from ..wire import Errand

ENTRY = "index.html"
_DEADLINE_S = 90


@dataclass(frozen=True, slots=True)
class Frozen:
    site: Site
    broken_images: tuple[str, ...]
    overflow_px: int
    """How far the page can be scrolled sideways."""


def freeze(pool: CapturePool, site: Site, viewport: Viewport) -> Frozen:
    """Without scripts, and with only the files that it shows, so that no other copy of its source remains."""
    answer = run_errand(pool, site, viewport, Errand(("damage/source.js", "damage/snapshot.js"), "snapshot"))
    files = {ENTRY: answer["html"].encode()}
    for address, path in answer["assets"]:
        if (data := _file_at(site, address, answer["origin"])) is not None:
            files[path] = data
    frozen = Site(ENTRY, dict(sorted(files.items())))
    return Frozen(frozen, tuple(dict.fromkeys(answer["broken"])), answer["overflow"])


def shoot(pool: CapturePool, site: Site, viewport: Viewport) -> Shot:
    return _shot(pool, CaptureRequest(site, viewport, as_pixels=True, deadline_s=_DEADLINE_S))


def run_errand(pool: CapturePool, site: Site, viewport: Viewport, errand: Errand) -> Any:
    request = CaptureRequest(
        site, viewport, full_page=False, as_pixels=True, deadline_s=_DEADLINE_S, errand=errand
    )
    return _shot(pool, request).answer


def _shot(pool: CapturePool, request: CaptureRequest) -> Shot:
    shot = pool.submit(request).result()
    if isinstance(shot, CaptureFailure):
        raise ProofdeskError(f"The page could not be rendered. {shot.reason}")
    return shot


def _file_at(site: Site, address: str, origin: str) -> bytes | None:
    parts = urlsplit(address)
    if address.startswith(f"{origin}/"):
        response = site_response(site, parts.path, is_page=False)
        return response.body if response.status == 200 and response.body != site.files[site.entry] else None
    return site.files.get(address) or site.files.get(parts._replace(scheme="https").geturl())
