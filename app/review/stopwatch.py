"""Active time on an item."""

import time
from collections.abc import Callable

IDLE_AFTER_S = 120


class Stopwatch:
    """Adds up the time between signs of life. A longer pause than `IDLE_AFTER_S` counts as that long."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._seconds: dict[str, float] = {}
        self._running: str | None = None
        self._since = 0.0

    def run(self, item_id: str | None) -> None:
        """Time this item from now on, or none."""
        self.touch()
        self._running = item_id

    def touch(self) -> None:
        now = self._clock()
        if self._running:
            spent = min(now - self._since, IDLE_AFTER_S)
            self._seconds[self._running] = self._seconds.get(self._running, 0) + spent
        self._since = now

    def spent_ms(self, item_id: str) -> int:
        self.touch()
        return round(1000 * self._seconds.get(item_id, 0))

    def reset(self, item_id: str) -> None:
        self._seconds.pop(item_id, None)
