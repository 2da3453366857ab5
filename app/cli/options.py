"""Arguments and options that mean the same in every command."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

import click

from ...judge.collecting import loading_for_good

if TYPE_CHECKING:
    from ..project import Project

project_argument = click.argument("project_path", metavar="PROJECT")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Render on this Dask cluster.")
encoding_option = click.option(
    "--encoding", metavar="NAME", help="Of text files that are not UTF-8, such as windows-1252 or gbk."
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would happen, and write nothing.")
answers_option = click.option(
    "--answers",
    type=click.Choice(["keep", "again"]),
    help="Where a wording changes: keep its answers, or ask for them again.",
)
cap_option = click.option(
    "--cap", type=click.FloatRange(0), metavar="AMOUNT", help="Stop before spending more than this."
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
workers_option = click.option("--workers", type=click.IntRange(1), help="How many pages to capture at once.")


def opened(project_path: str, *, create: bool = False) -> "Project":
    """The project that PROJECT names. Its code loads only now, which keeps `--help` quick."""
    return _opener()(project_path, create=create)


@cache
def _opener() -> Callable[..., "Project"]:
    with loading_for_good():
        from ..project import open_project

    return open_project
