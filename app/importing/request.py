"""What to import, and how."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from ...judge.errors import ProofdeskError
from ..arguments import several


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
    column: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    """By role, the header of the column that has it, or the headers of several."""
    rater_kind: str | Mapping[str, str] = field(default_factory=dict)
    """By name; or one kind for every rater whose kind the file does not give."""
    all_tasks: bool = False
    """Whether the run was given every task in `tasks`, so that one without a trace never ran."""
    answers: str | None = None
    """`keep` or `again`, for the answers to a task, test or question whose wording the files change."""
    revise: bool = False
    """Whether a file that names no system, or no rater, corrects the answers of an earlier one."""

    @property
    def rater_kinds(self) -> Mapping[str, str]:
        """By name. The kind of all others is under the empty name."""
        return {"": self.rater_kind} if isinstance(self.rater_kind, str) else self.rater_kind

    @property
    def column_roles(self) -> dict[str, str]:
        """By header."""
        roles: dict[str, str] = {}
        for role, headers in self.column.items():
            for header in several(headers):
                if roles.setdefault(header, role) != role:
                    raise ProofdeskError(f"The column “{header}” cannot be both {roles[header]} and {role}.")
        return roles

    def without(self, options: Iterable[str]) -> Self:
        blank = ImportRequest(self.path)
        return replace(self, **{name: getattr(blank, name) for name in options})
