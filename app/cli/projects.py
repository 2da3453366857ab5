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


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check that this computer can show and capture pages. Example: proofdesk doctor"""
    from dataclasses import asdict

    from ..doctor import examine

    findings = examine()
    is_ok = all(each.status != "failed" for each in findings)
    if as_json:
        print_json({"ok": is_ok, "checks": [asdict(each) for each in findings]})
    else:
        for each in findings:
            click.echo(f"{each.status:<8} {each.name:<10} {each.detail}")
    if not is_ok:
        raise SystemExit(1)


COMMANDS = [status, doctor]
