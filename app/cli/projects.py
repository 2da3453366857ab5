"""Commands about a project as a whole."""

import click

from .options import json_option, project_argument
from .output import print_json, print_table


@click.command()
@project_argument
@json_option
def status(project_path: str, as_json: bool) -> None:
    """Count what a project holds. Example: proofdesk status study.proofdesk"""
    from ..project import open_project

    with open_project(project_path) as project:
        counts = project.status()
    if as_json:
        print_json(counts)
    else:
        print_table("", list(counts), [[f"{count:,}" for count in counts.values()]])


COMMANDS = [status]
