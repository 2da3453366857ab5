"""Commands for probes, scenarios and reference tasks."""

from pathlib import Path
from typing import Any

import click

from ...judge.errors import ProofdeskError
from .options import json_option
from .output import print_json, print_table, progress_bar


def _read_list(path: Path, of: str) -> list[dict[str, Any]]:
    from ...storage.formats.source import open_entry
    from ...storage.formats.text import read_json

    listed = read_json(open_entry(path))
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise ProofdeskError(f"{path} must hold a JSON list of {of}, each an object.")
    return listed


@click.command()
@click.argument("page", type=click.Path(path_type=Path))
@click.option(
    "--checks",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A JSON list of {id, probe, ...parameters}. The default is every probe that needs no parameter.",
)
@json_option
def check(page: Path, checks: Path | None, as_json: bool) -> None:
    """Run probes, such as contrast and overflow, on a page.

    Example: proofdesk check site/index.html --checks checks.json
    """
    from ...render.client import CapturePool
    from ...storage.formats.sites import read_site
    from ..keypoints.inspection import STANDARD_CHECKS, check_site

    site, asked = read_site(page), _read_list(checks, "checks") if checks else STANDARD_CHECKS
    with CapturePool() as pool, progress_bar("Checking") as progress:
        found = check_site(pool, site, asked, progress)
    if as_json:
        print_json({"checks": found})
    else:
        print_table(str(page), ("Check", "Result", "Why"), [(e["id"], e["status"], e["why"]) for e in found])


COMMANDS: list[click.Command] = [check]
