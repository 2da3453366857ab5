"""Walks through a frozen tab with real presses of Tab, for resources/js/probes/access.js."""

from typing import Any

from .input import InputDriver
from .tab import Tab


async def read_keyboard_reach(tab: Tab) -> Any:
    keys = InputDriver(tab)
    await tab.call("listControls")
    while await tab.call("wantsTab"):
        keys.attend()
        await keys.press("Tab")
    return await tab.call("keyboardReach")
