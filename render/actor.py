"""Carries out a trace's actions in a tab. The live page and the capture worker share it."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QUrl

from ..judge.geometry import Rect
from ..judge.imaging.shots import Target
from ..judge.pages import Action
from .flow import pause
from .gateway import request_target
from .input import Hands
from .tab import NavigatedError, PageError, Tab

_NEED_A_TARGET = ("click", "hover", "select")
_SEARCHES = 4


class Actor:
    """`rest(ms)` lets that much of the page's time pass."""

    def __init__(self, tab: Tab, rest: Callable[[int], Awaitable[None]]) -> None:
        self._tab = tab
        self._rest = rest
        self._hands = Hands(tab)
        self._opens_list = False

    async def aim(self, action: Action) -> Target | None:
        """Find the action's target and scroll it into view. None if the action needs none."""
        point = action.point
        if point is None and action.rect:
            point = (action.rect.x + action.rect.w / 2, action.rect.y + action.rect.h / 2)
        if action.kind not in (*_NEED_A_TARGET, "type", "press", "scroll") or not (action.selector or point):
            if action.kind in _NEED_A_TARGET:
                raise PageError(f"The trace does not say where to {action.kind}.")
            return None
        found = await self._search(action.selector, point) if action.selector else None
        guessed = bool(action.selector) and found is None
        found = found or await self._tab.call("aim", None, point)
        if found is None:
            raise PageError(f"The page has nothing at {action.selector or point}.")
        self._opens_list = found["opensList"]
        return Target(Rect(*found["rect"]), (found["point"][0], found["point"][1]), guessed)

    async def _search(self, selector: str, point: tuple[float, float] | None) -> Any:
        for _ in range(_SEARCHES):
            if found := await self._tab.call("aim", selector, point):
                return found
            await self._rest(500)
        return None

    async def perform(self, action: Action, target: Target | None) -> None:
        """Act, and wait for any page that the action loads."""
        self._hands.attend()
        with suppress(NavigatedError):
            await self._act(action, target)
        await self._tab.until_loaded()

    async def _act(self, action: Action, target: Target | None) -> None:
        hands, text = self._hands, action.text or ""
        match action.kind, target:
            case "click", Target() if self._opens_list:
                await self._tab.call("focusTarget")
            case "click", Target(point=point):
                times = 2 if text == "double" else 1
                await self._input(
                    "pointerup", times, partial(hands.click, point, times=times, right=text == "right")
                )
            case "hover", Target(point=point):
                await self._input("pointermove", 1, partial(hands.move, point))
            case "select", _:
                if not await self._tab.call("choose", text):
                    raise PageError(f"The list has no option “{text}”.")
            case "type", _:
                await self._type(text, target)
            case "press", _:
                if target:
                    await self._tab.call("focusTarget")
                await self._input("keyup", 1, partial(hands.press, text))
            case "scroll", _:
                await self._scroll(action, target)
            case "navigate", _:
                self._navigate(text)
            case "back", _:
                if self._tab.history().canGoBack():
                    self._tab.back()
                    await pause(self._tab, 50)
                    await self._tab.call("awaitInput")
            case "wait", _:
                await self._rest(1000)
            case "answer", _:
                pass
            case _:
                raise PageError(f"This step cannot be repeated: {text or action.kind}.")

    async def _input(self, arrives_as: str, events: int, send: Callable[[], None]) -> None:
        await self._tab.call("expectInput", arrives_as, events)
        send()
        await self._tab.call("awaitInput")

    async def _type(self, text: str, target: Target | None) -> None:
        """Into a named field the text replaces what was there; without one it goes where the caret is."""
        if target:
            await self._input("pointerup", 1, partial(self._hands.click, target.point))
            await self._input("keyup", 1, partial(self._hands.press, "Control+a"))
            if not text:
                await self._input("keyup", 1, partial(self._hands.press, "Delete"))
        await self._input("keyup", len(text), partial(self._hands.type, text))

    async def _scroll(self, action: Action, target: Target | None) -> None:
        if action.scroll_px:
            zoom = self._tab.zoomFactor()
            point = target.point if target else (self._tab.width() / zoom / 2, self._tab.height() / zoom / 2)
            await self._input("wheel", 1, partial(self._hands.scroll, point, action.scroll_px))
        elif target is None:
            raise PageError("The trace does not say how far to scroll.")

    def _navigate(self, address: str) -> None:
        """The trace was recorded against a server on the agent's computer, which our copy stands in for."""
        url = self._tab.url().resolved(QUrl(address))
        if url.isLocalFile():
            url = self._tab.url().resolved(QUrl(url.fileName()))
        if not (self._tab.gateway.own(url) or url.host() in ("localhost", "127.0.0.1", "0.0.0.0", "::1")):
            raise PageError(f"{address} is not part of this site.")
        own = self._tab.gateway.address(request_target(url))
        if url.hasFragment():
            own.setFragment(url.fragment())
        self._tab.go(own)
