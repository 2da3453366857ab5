"""What to import, and how."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self


@dataclass(frozen=True, slots=True)
class ImportRequest:
    """The fields are the arguments of `Project.import_`."""

    path: str | Path
    format: str | None = None
    tasks: str | Path | None = None
    system: str | None = None
    missing: Sequence[str] = ()
    map: Mapping[str, str] = field(default_factory=dict)
    rater: str | None = None
    protocol: str | Path | None = None
    encoding: str | None = None
    dry_run: bool = False

    def without(self, options: Iterable[str]) -> Self:
        blank = ImportRequest(self.path)
        return replace(self, **{name: getattr(blank, name) for name in options})
