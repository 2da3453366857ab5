from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...judge.progress import Progress, no_progress
from ..arguments import several
from ..capability import Capability
from .request import ImportRequest

if TYPE_CHECKING:
    from .formats import ImportFormat


class ImportApi(Capability):
    """Bringing runs and labels into a project."""

    _import_formats: "Callable[[], list[ImportFormat]]"

    def import_(
        self,
        path: str | Path,
        *,
        format: str | None = None,
        tasks: str | Path | None = None,
        system: str | None = None,
        missing: str | Sequence[str] = (),
        map: Mapping[str, str] | None = None,
        rater: str | None = None,
        protocol: str | Path | None = None,
        encoding: str | None = None,
        column: Mapping[str, str | Sequence[str]] | None = None,
        rater_kind: str | Mapping[str, str] | None = None,
        all_tasks: bool = False,
        answers: str | None = None,
        revise: bool = False,
        dry_run: bool = False,
        progress: Progress = no_progress,
    ) -> dict[str, Any]:
        """Import a run, a folder of pages or a labels table; the arguments are `proofdesk import`'s options.

        Returns what that command prints with `--json`.
        Importing again adds nothing. Records that cannot be read are listed there and the rest is
        imported; if nothing can be, or a table's labels are invalid, `ProofdeskError` is raised.
        """
        from .operation import run_import

        request = ImportRequest(
            path, format, tasks, system, several(missing), map or {}, rater, protocol, encoding, dry_run
        )
        request = replace(request, column=column or {}, rater_kind=rater_kind or {}, all_tasks=all_tasks)
        request = replace(request, answers=answers, revise=revise)
        with self._backed_up(is_import=True, dry_run=dry_run):
            return run_import(self._store, self._import_formats(), request, progress).to_json()
