"""Turns capture requests into shots, one at a time, inside a worker process."""

import hashlib
from concurrent.futures import Future
from functools import partial
from typing import Any

import shiboken6
from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, qVersion
from PySide6.QtGui import QFontDatabase
from PySide6.QtWebEngineCore import QWebEngineSettings, qWebEngineChromiumVersion

from ..judge.imaging.elements import Elements
from ..judge.imaging.shots import (
    CAMERA,
    ActionShot,
    CaptureFailure,
    Conditions,
    PageDialog,
    Picture,
    Pixels,
    Report,
    Shot,
    encode_png,
)
from ..judge.pages import Action, Site
from .actor import Actor
from .camera import SETTLE_MS, Camera
from .content import AttachedSite
from .flow import Flow
from .tab import PageError, Tab
from .tab_order import read_keyboard_reach
from .wire import CaptureRequest, PageScript

_PAGES_PER_TAB = 100
_MAX_DIALOGS = 20


class Studio(QObject):
    """Keeps one tab warm, since starting a renderer costs more than most pages do."""

    def __init__(self) -> None:
        super().__init__()
        self._engine = f"Qt {qVersion()!s}, Chromium {qWebEngineChromiumVersion()!s}, {CAMERA}"
        self._fonts = _installed_fonts()
        self._loop = QEventLoop(self)
        self._result: Shot | CaptureFailure = CaptureFailure("")
        self._seen: dict[str, set[Any]] = {name: set() for name in ("errors", "blocked", "notices", "denied")}
        self._step_notices: list[str] = []
        self._step_dialogs: list[PageDialog] = []
        self._hosts: set[str] = set()
        self._tab = self._new_tab()
        self._camera = Camera(self._tab)

    def capture(self, request: CaptureRequest) -> Shot | CaptureFailure:
        if not self._fonts:
            return CaptureFailure("This computer has no fonts. Install some, such as fonts-liberation.")
        host, acts = _host_of(request.site), bool(request.actions or request.scenario)
        acts |= bool(request.page_script and request.page_script.presses_tab)
        if request.page_script and request.page_script.any_host:
            host = f"n{len(self._hosts)}{host}"
        # A tab remembers storage by host, and a history, mouse and focus that actions would meet.
        # A running renderer may learn of a new size only after the next page's scripts have read the old one.
        resized = self._tab.size().toTuple() != (request.viewport.width_px, request.viewport.height_px)
        if host in self._hosts or len(self._hosts) >= _PAGES_PER_TAB or (self._hosts and (acts or resized)):
            self._replace_tab()
        self._hosts.add(host)
        self._result = CaptureFailure(f"The page did not finish within {request.allowance_s:g} s.")
        deadline = QTimer(singleShot=True, interval=round(request.allowance_s * 1000))
        deadline.timeout.connect(self._loop.quit)
        deadline.start()
        flow = Flow(self, self._shoot(request, host), self._finish)
        self._loop.exec()
        deadline.stop()
        flow.stop()
        # The pages of a tab share a domain, so a cookie for all of it may have come from an earlier page.
        shares_cookies = self._tab.gateway.has_domain_cookie
        is_tainted = shares_cookies and len(self._hosts) > 1
        if isinstance(self._result, CaptureFailure) or acts or shares_cookies:
            self._replace_tab()
        return self.capture(request) if is_tainted else self._result

    def close(self) -> None:
        shiboken6.delete(self._tab)

    def _new_tab(self) -> Tab:
        tab = Tab(frozen=True)
        tab.settings().setImageAnimationPolicy(QWebEngineSettings.ImageAnimationPolicy.Disallow)
        tab.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        tab.console_error.connect(lambda text: self._seen["errors"].add(text))
        tab.blocked.connect(lambda text: self._seen["blocked"].add(text))
        tab.notice.connect(lambda text: self._seen["notices"].add(text))
        tab.denied.connect(lambda denial: self._seen["denied"].add(denial))
        tab.notice.connect(self._step_notices.append)
        tab.sandbox.unplanned.connect(self._step_dialogs.append)
        tab.crashed.connect(self._fail_crashed)
        return tab

    def _replace_tab(self) -> None:
        self.close()
        self._hosts.clear()
        self._tab = self._new_tab()
        self._camera = Camera(self._tab)

    def _fail_crashed(self) -> None:
        self._result = CaptureFailure("The page crashed its renderer. It may have run out of memory.")
        self._loop.quit()

    def _finish(self, outcome: Future[Shot]) -> None:
        error = outcome.exception()
        self._result = outcome.result() if error is None else CaptureFailure(str(error) or repr(error))
        self._loop.quit()

    async def _shoot(self, request: CaptureRequest, host: str) -> Shot:
        tab, camera = self._tab, self._camera
        for texts in self._seen.values():
            texts.clear()
        self._begin_step()
        tab.resize(request.viewport.width_px, request.viewport.height_px)
        tab.show()
        tab.open(request.site, host)
        camera.start_page()
        await camera.steadily(camera.settle)
        actor = Actor(tab, camera.settle)
        steps = [await self._step(actor, action, request) for action in request.actions]
        answer = await self._play(request) if request.scenario else None
        page_script = request.page_script
        if page_script and not page_script.after_picture:
            answer = await self._run(page_script)
        whole = not request.actions if request.full_page is None else request.full_page
        full_page = partial(
            camera.full_page, max_height_px=request.max_height_px, may_widen=request.may_widen
        )
        pixels = await camera.steadily(full_page if whole else camera.screen)
        elements = Elements.from_json(await tab.call("elements", whole))
        if page_script and page_script.after_picture:
            answer = await self._run(page_script)
        await tab.call("retire")
        report = Report(elements, *(tuple(sorted(texts)) for texts in self._seen.values()))
        conditions = Conditions(request.viewport, self._engine, self._fonts)
        dialogs = tuple(self._step_dialogs[:_MAX_DIALOGS])
        return Shot(_picture(pixels, request), conditions, report, tuple(steps), answer, dialogs)

    def _begin_step(self) -> None:
        self._step_notices.clear()
        self._step_dialogs.clear()

    async def _run(self, page_script: PageScript) -> Any:
        self._tab.lend(page_script.scripts)
        if page_script.reads_contrast:
            from .legibility import read_contrast  # pydantic would slow every worker's start

            return await read_contrast(self._tab, self._camera)
        if page_script.presses_tab:
            return await read_keyboard_reach(self._tab)
        return await self._tab.call(page_script.function, *page_script.arguments)

    async def _play(self, request: CaptureRequest) -> list[dict[str, Any]]:
        from ..judge.refcraft.scenarios import parse_steps  # pydantic would slow every worker's start
        from .scenario import ScenarioPlayer

        return await ScenarioPlayer(self._tab, self._camera).play(parse_steps(request.scenario))

    async def _step(self, actor: Actor, action: Action, request: CaptureRequest) -> ActionShot:
        camera, target, problem = self._camera, None, None
        try:
            target = await actor.aim(action)
        except PageError as error:
            problem = str(error)
        await self._tab.call("settle", SETTLE_MS, True)  # aiming may have scrolled
        before = _picture(await camera.steadily(camera.screen), request)
        self._begin_step()
        if problem is None:
            self._tab.tell("watchAction")
            try:
                await actor.perform(action, target)
            except PageError as error:
                problem = str(error)
            await camera.steadily(partial(camera.settle, 1000))
            await camera.steadily(partial(self._tab.call, "unpictured", action.kind == "hover"))
        return ActionShot(before, target, problem, tuple(self._step_notices))


def _picture(pixels: Pixels, request: CaptureRequest) -> Picture:
    data = pixels.tobytes() if request.as_pixels else encode_png(pixels)
    return Picture(pixels.shape[1], pixels.shape[0], data, not request.as_pixels)


def _host_of(site: Site | AttachedSite) -> str:
    """The same for the same site, which may print its address. The shared domain shares one renderer."""
    if isinstance(site, AttachedSite):
        return site.host
    digest = hashlib.sha256(site.entry.encode())
    for path in sorted(site.files):
        digest.update(site.files[path])
    return f"p{digest.hexdigest()[:16]}.capture"


def _installed_fonts() -> str:
    families = sorted(QFontDatabase.families())
    digest = hashlib.sha256("\n".join(families).encode()).hexdigest()[:12]
    return f"{len(families)} families, {digest}" if families else ""
