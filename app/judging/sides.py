"""Fetching what a judge is shown of an item: the evidence that a person gets, and its page's capture."""

import threading
from collections.abc import Callable

from ...judge.assets import Asset
from ...judge.evidence import Evidence
from ...judge.models.exhibit import Side, stands_alone
from ...render.client import CapturePool
from ...storage.queries import evidence, facts, references
from ...storage.store import Store
from ..capturing.stored import COMPLETED, capture_site

Alter = Callable[[bytes], bytes]
"""Makes another picture of a screenshot."""


class Sides:
    """Safe to share between threads. A renderer starts only when a page has no capture yet."""

    def __init__(self, store: Store, pool: CapturePool | None = None) -> None:
        self._store = store
        self._pool, self._owns_pool = pool, pool is None
        self._capturing = threading.Lock()

    def of_item(self, item_id: str, *, alter: Alter | None = None, capture: bool = True) -> list[Side]:
        """One side, or a pair's two. Without `capture`, a page not yet captured has no `page_id`."""
        with self._store.read() as db:
            own = evidence.of_item(db, item_id)
            rival, to_follow = own.item.rival_id, references.of_task(db, own.task.id)
            found = [own, evidence.of_attempt(db, own.item, own.task, rival)] if rival else [own]

        def load(asset_id: str) -> Asset:
            with self._store.read() as db:
                data = evidence.asset_bytes(db, asset_id)
            return Asset.of(alter(data)) if alter else Asset(asset_id, data)

        return [Side(each, self._page(each, capture), load, to_follow) for each in found]

    def close(self) -> None:
        if self._pool and self._owns_pool:
            self._pool.close()

    def _page(self, shown: Evidence, capture: bool) -> str | None:
        if not (shown.site_id and shows_page(shown)):
            return None
        size = (shown.viewport.width_px, shown.viewport.height_px)
        with self._store.read() as db:
            site_id = facts.value(db, shown.site_id, COMPLETED) or shown.site_id
            stored = [c for c in evidence.captures(db, site_id) if (c.width_px, c.height_px) == size]
        if stored or not capture:
            return stored[0].image_id if stored else None
        with self._capturing:  # the items of one site come together, and must all get the same picture
            self._pool = self._pool or CapturePool(workers=1)
            return capture_site(self._store, self._pool, shown.site_id, shown.viewport).image_id


def shows_page(shown: Evidence) -> bool:
    """A turn's screenshot is the page before its action, so an item that is one turn needs the page after."""
    if shown.not_run or not shown.site_id or stands_alone(shown):
        return False
    return bool(shown.item.turn_id) or not any(turn.screenshot_id for turn in shown.turns)
