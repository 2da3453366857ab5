"""The UI agent that carries out test cases, as a method of `Project`."""

from pathlib import Path
from typing import Any

from ...judge.progress import Progress, no_progress
from ..capability import Capability


class TesterApi(Capability):
    """The UI agent that carries out test cases."""

    def test_sites(
        self,
        sites: str | Path,
        *,
        tasks: str | Path,
        judge: str,
        system: str | None = None,
        steps: int = 15,
        limit: int | None = None,
        retry_failed: bool = False,
        cap: float | None = None,
        key: str | None = None,
        progress: Progress = no_progress,
    ) -> dict[str, Any]:
        """Have `judge`'s model work through each test case of `tasks` on the `sites`, and rate their looks.

        Returns what `proofdesk test-sites` prints with `--json`. Calling it again does only what is left.
        """
        from ..judging.asking import Means
        from .runs import run_tester
        from .sites import Order

        order = Order(judge, sites, tasks, system, steps, limit, retry_failed)
        return run_tester(self._store, order, Means(cap=cap, key=key), progress)
