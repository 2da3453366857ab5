from pathlib import Path
from typing import Any

from ..capability import Capability


class ExportApi(Capability):
    """Writing a project's answers for other programs."""

    def export(self, out: str | Path, *, format: str = "labels", rater: str | None = None) -> dict[str, Any]:
        """Write everyone's current answers, or one rater's, to `out`.

        Returns `format`, `out`, the number of `rows`, and how many of them are answered `judgments`.
        """
        from .operation import run_export

        return run_export(self._store, Path(out).expanduser(), format, rater)
