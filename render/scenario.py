"""Carries out a scenario's steps in a frozen tab, and tests its assertions."""

from typing import Any

import numpy as np

from ..judge.imaging.shots import Pixels
from ..judge.keypoints.colours import parse_hex
from ..judge.keypoints.scenarios import Step, as_action
from ..judge.keypoints.viewports import PRESETS
from ..judge.pages import Action
from .actor import Actor
from .camera import Camera
from .flow import pause
from .input import Hands, Point
from .tab import NavigatedError, PageError, Tab

_SCRIPTS = ("probes/common.js", "probes/scenario.js")
_REACTION_MS = 1000
_CHANNEL_TOLERANCE = 16


class Player:
    def __init__(self, tab: Tab, camera: Camera) -> None:
        self._tab = tab
        self._camera = camera
        self._actor = Actor(tab, camera.settle)
        self._as_loaded: Pixels = np.zeros((0, 0, 3), np.uint8)
        self._copied = ""

    async def play(self, steps: list[Step]) -> list[dict[str, Any]]:
        """For each step reached: `holds` of an assertion, what was `seen`, or the `problem` that ended it."""
        self._as_loaded = await self._camera.steadily(self._camera.screen)
        results: list[dict[str, Any]] = []
        for step in steps:
            try:
                if step.fallback and not await self._ask("countShown", step.selector):
                    step = step.model_copy(update={"selector": step.fallback})
                results.append(await (self._assert(step) if step.is_assertion else self._take(step)))
            except PageError as error:
                return [*results, {"problem": str(error)}]
        return results

    async def _ask(self, function: str, *arguments: Any) -> Any:
        self._tab.lend(_SCRIPTS)  # each time, since any step may have loaded another document
        return await self._tab.call(function, *arguments)

    async def _take(self, step: Step) -> dict[str, Any]:
        target = await self._ask("describe", step.selector) if step.selector else {}
        if step.action == "inspect":
            return {"seen": await self._ask("textIn", step.selector)}
        if step.action == "read_clipboard":
            self._copied = await self._ask("clipboard")
            return {"seen": self._copied}
        portable = await self._ask("portable", step.selector) if step.selector else None
        try:
            await self._act(step, target)
        except NavigatedError:
            await self._tab.until_loaded()
        rest_ms = _REACTION_MS if step.milliseconds is None else step.milliseconds
        await self._camera.steadily(lambda: self._camera.settle(rest_ms))
        return {"portable": portable} if portable else {}

    async def _act(self, step: Step, target: dict[str, Any]) -> None:
        match step.action:
            case "click":
                await self._perform(Action("click", "double" if step.count == 2 else None, step.selector))
            case "fill" if target["isPicked"]:
                await self._ask("setValue", step.selector, step.value)
            case "check":
                await self._ask("setChecked", step.selector, step.checked)
            case "range":
                await self._ask("setRange", step.selector, step.fraction)
            case "drag_to" if target["draggable"]:
                await self._ask("dropOn", step.selector, step.target)
            case "drag" | "drag_to":
                await self._drag(step, target)
            case "attach_fixture":
                await self._ask("attach", step.selector, step.fixture)
            case "scroll":
                await self._ask("scrollPage", step.pixels)
            case "media":
                await self._ask("useMedia", step.preset)
            case "viewport":
                size = PRESETS[str(step.preset)]
                self._tab.resize(size.width_px, size.height_px)
                await self._camera.steadily(self._camera.screen)  # a frame at the new size has been drawn
            case "reload":
                documents = self._tab.documents
                self._tab.reload()
                while self._tab.documents == documents:
                    await pause(self._tab, 5)
                self._camera.start_page()
            case "wait":
                pass
            case _:
                await self._perform(as_action(step.to_json()))

    async def _perform(self, action: Action) -> None:
        await self._actor.perform(action, await self._actor.aim(action))

    async def _drag(self, step: Step, target: dict[str, Any]) -> None:
        if target["draggable"]:
            raise PageError(f"{step.selector} is dragged by the browser itself; use drag_to.")
        await self._actor.aim(Action("hover", selector=step.selector))
        source = (await self._ask("describe", step.selector))["rect"]
        end = (await self._ask("describe", step.target))["rect"] if step.target else source
        await self._tab.call("expectInput", "pointerup", 1)
        Hands(self._tab).drag(_within(source, step.from_x, step.from_y), _within(end, step.to_x, step.to_y))
        await self._tab.call("awaitInput")

    async def _assert(self, step: Step) -> dict[str, Any]:
        if step.action == "expect_text":
            text = f"{await self._ask('textIn', step.selector)} {'' if step.selector else self._copied}"
            found = " ".join(str(step.value).split()).casefold() in text.casefold()
            seen = f"the text is {'there' if found else 'not there'}"
        elif step.action == "expect_element":
            count = await self._ask("countShown", step.selector)
            found, seen = count > 0 if step.count is None else count == step.count, f"{count} are shown"
        else:
            share = await self._share_of_pixels(step)
            found, seen = share > step.share, f"{share:.1%} of the pixels"
        return {"holds": found == step.present, "seen": seen}

    async def _share_of_pixels(self, step: Step) -> float:
        now = (await self._camera.steadily(self._camera.screen)).astype(np.int16)
        if step.color:
            hits = np.abs(now - parse_hex(step.color)).max(axis=2) <= _CHANNEL_TOLERANCE
        elif now.shape == self._as_loaded.shape:
            hits = np.abs(now - self._as_loaded).max(axis=2) > _CHANNEL_TOLERANCE
        else:
            raise PageError("The window has changed its size, so its pixels cannot be compared.")
        if step.selector:
            x, y, w, h = map(round, (await self._ask("describe", step.selector))["rect"])
            hits = hits[max(0, y) : max(0, y + h), max(0, x) : max(0, x + w)]
        if not hits.size:
            raise PageError(f"{step.selector} is not on the screen.")
        return float(hits.mean())


def _within(rect: list[float], across: float | None, down: float | None) -> Point:
    x, y, w, h = rect
    return x + (w - 1) * (0.5 if across is None else across), y + (h - 1) * (0.5 if down is None else down)
