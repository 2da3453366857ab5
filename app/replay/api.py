"""The part of `Project` that captures its pages."""

from dataclasses import asdict
from typing import Any

from ...judge.progress import Progress, no_progress
from ..capability import Capability


class ReplayApi(Capability):
    def capture_pages(
        self, *, workers: int | None = None, progress: Progress = no_progress
    ) -> dict[str, Any]:
        """Capture every page that has no capture yet. `pages` lists what went wrong with each."""
        from .survey import capture_project

        found = capture_project(self._store, workers=workers, progress=progress)
        failed = sum(each.failure is not None for each in found)
        return {"captured": len(found) - failed, "failed": failed, "pages": [asdict(each) for each in found]}
