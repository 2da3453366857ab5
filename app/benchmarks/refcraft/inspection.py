"""Running probes on a site in the capture workers."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any

from ....judge.denials import Denial
from ....judge.errors import ProofdeskError
from ....judge.imaging.shots import CaptureFailure, Pixels, Shot
from ....judge.pages import Site, Viewport
from ....judge.progress import Progress, no_progress
from ....render.client import CapturePool, CaptureRequest, PageScript
from .probes import PROBES, run_probe

_SCRIPTS = tuple(
    f"probes/{name}.js" for name in ("common", "style", "access", "measure", "lists", "clicks", "legibility")
)
_DEADLINES_S = {"measure": 30, "nextTexts": 180}
_USUAL_DEADLINE_S = 90
"""`measure` goes first and finds a page that hangs, so the rest can be given time."""
STANDARD_CHECKS = tuple({"id": name, "probe": name} for name in PROBES if not name.startswith("palette"))
"""Every probe that needs no parameter."""


class InspectedPage:
    """Loads the page once for each distinct call, however many probes need its result."""

    def __init__(self, pool: CapturePool, site: Site, signatures: Mapping[str, Any]) -> None:
        self.signatures = signatures
        self.denied: set[Denial] = set()
        self._pool = pool
        self._site = site
        self._loads: dict[tuple[Any, ...], Future[Shot | CaptureFailure]] = {}
        self._unloadable: str | None = None

    def read(self, calls: Iterable[tuple[Any, ...]]) -> list[Any]:
        return [shot.answer for shot in self._shots(list(calls))]

    def notices(self, call: tuple[Any, ...]) -> Sequence[str]:
        return self._shots([call])[0].report.notices

    def screen_after(self, call: tuple[Any, ...]) -> Pixels:
        return self._shots([call])[0].picture.pixels()

    def requested(self, viewport: Viewport) -> Sequence[str]:
        fetched = (path for path in self._site.files if "://" in path)
        return sorted({*self._shots([(viewport, "measure")])[0].report.blocked, *fetched})

    def screens(self, viewport: Viewport, count: int) -> list[Pixels]:
        calls = [(viewport, "measure"), *((viewport, "showScreen", index) for index in range(1, count))]
        return [shot.picture.pixels() for shot in self._shots(calls)]

    def _shots(self, calls: Sequence[tuple[Any, ...]]) -> list[Shot]:
        # A page that hangs would cost a whole deadline on every load, so one load goes ahead of the rest.
        if not self._loads and calls:
            first = self._load(calls[0][0], "measure").result()
            self._unloadable = first.reason if isinstance(first, CaptureFailure) else None
        if self._unloadable:
            raise ProofdeskError(self._unloadable)
        shots = []
        for load in [self._load(*call) for call in calls]:
            if isinstance(shot := load.result(), CaptureFailure):
                raise ProofdeskError(shot.reason)
            shots.append(shot)
            self.denied.update(shot.report.denied)
        return shots

    def _load(self, viewport: Viewport, function: str, *arguments: Any) -> Future[Shot | CaptureFailure]:
        if (call := (viewport, function, *arguments)) not in self._loads:
            script = PageScript(
                _SCRIPTS,
                function,
                arguments,
                any_host=True,
                after_picture=function in ("measure", "keyboardReach"),
                reads_contrast=function == "nextTexts",
                presses_tab=function == "keyboardReach",
            )
            deadline_s = _DEADLINES_S.get(function, _USUAL_DEADLINE_S)
            self._loads[call] = self._pool.submit(
                CaptureRequest(
                    self._site, viewport, full_page=False, deadline_s=deadline_s, page_script=script
                )
            )
        return self._loads[call]


def check_site(
    pool: CapturePool, site: Site, checks: Sequence[Mapping[str, Any]], progress: Progress = no_progress
) -> list[dict[str, Any]]:
    """A check may bring the palette signatures that it needs, as `ref_sigs`."""
    page, found = InspectedPage(pool, site, {}), []
    for done, check in enumerate(checks):
        progress(done, len(checks))
        given = check.get("ref_sigs")
        page.signatures = given if isinstance(given, dict) else {}
        named = {"id": check.get("id", done + 1), "probe": check.get("probe")}
        found.append(named | run_probe(page, check).to_json())
    return found
