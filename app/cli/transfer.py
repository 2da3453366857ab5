"""Commands that bring files into a project, and write them from one."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from .options import answers_option, encoding_option, json_option, opened, project_argument
from .output import print_json, print_report, print_table, progress_bar, warn

if TYPE_CHECKING:
    from ..importing.report import ImportReport

_PROBLEMS_SHOWN = 30


def _word(argument: str) -> str:
    """In an ASCII locale, Python hands over other letters as escaped bytes."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def _pairs(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = [_word(each).rpartition("=") for each in given]
    if not all(word and label for word, _, label in pairs):
        raise click.BadParameter("write it as WORD=LABEL, such as pass=YES")
    return {word: label for word, _, label in pairs}


def _columns(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    headers: dict[str, list[str]] = {}
    for role, _, header in (_word(each).partition("=") for each in given):
        if not (role and header):
            raise click.BadParameter("write it as ROLE=HEADER, such as item=task_id")
        headers.setdefault(role, []).append(header)
    return headers


def _kinds(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    return {name: kind for name, _, kind in (_word(each).rpartition("=") for each in given)}


@click.command("import")
@project_argument
@click.argument("path")
@click.option("--format", metavar="F", help="By default it is detected. An unknown name lists them all.")
@click.option("--tasks", metavar="FILE", help="The benchmark's task file, such as WebGen-Bench's test.jsonl.")
@click.option("--all-tasks", is_flag=True, help="Count the tasks that are only in --tasks as never run.")
@click.option("--system", metavar="NAME", type=_word, help="Whose work it is. By default, the folder's name.")
@click.option(
    "--missing", metavar="WORD", type=_word, multiple=True, help="A value that means no answer. It repeats."
)
@click.option(
    "--map", metavar="WORD=LABEL", multiple=True, callback=_pairs, help="Rename a value. It repeats."
)
@click.option(
    "--rater", metavar="NAME", type=_word, help="Whose answers they are, where the file does not say."
)
@click.option(
    "--rater-kind",
    metavar="[NAME=]KIND",
    multiple=True,
    callback=_kinds,
    help="Whether a rater is a person, a model or the ruling. It repeats.",
)
@click.option(
    "--column",
    metavar="ROLE=HEADER",
    multiple=True,
    callback=_columns,
    help="What a table's column holds, such as item=task_id or ruling=Final. It repeats.",
)
@click.option("--revise", is_flag=True, help="The file corrects an earlier one, and is nobody else's.")
@click.option("--protocol", metavar="FILE", help="Your own questions, in TOML.")
@answers_option
@encoding_option
@click.option("--dry-run", is_flag=True, help="Report what would happen, and write nothing.")
@json_option
def import_(project_path: str, as_json: bool, **options: Any) -> None:
    """Import a run, pages or labels. Example: proofdesk import study.proofdesk runs/agent-a

    PROJECT is created if there is none. PATH is a folder, a zip archive or a file.
    """
    from ..benchmark import import_formats
    from ..benchmarks import BUILT_IN
    from ..importing.operation import import_into
    from ..importing.request import ImportRequest

    with progress_bar("Importing") as progress:
        report = import_into(project_path, import_formats(BUILT_IN), ImportRequest(**options), progress)
    for line in (*report.problems[:_PROBLEMS_SHOWN], *report.notes):
        warn(str(line))
    if len(report.problems) > _PROBLEMS_SHOWN:
        warn(f"There are {len(report.problems):,} problems in all; --json lists every one.")
    if as_json:
        print_json(report.to_json())
    else:
        _print_report(report)


@click.command()
@project_argument
@click.argument("out")
@click.option("--format", metavar="F", default="labels", show_default=True, help="What to write.")
@click.option(
    "--rater", metavar="NAME", type=_word, help="Only this rater's answers, or the “adjudicated” ones."
)
@click.option("--system", metavar="NAME", type=_word, help="Only the answers about this system.")
@json_option
def export(project_path: str, out: str, as_json: bool, **options: Any) -> None:
    """Write the answers to a file. Example: proofdesk export study.proofdesk labels.csv --format labels

    The formats are labels, label-studio, coco, labelme, webgen-labels, webgen-table and project.
    """
    from ..exporting.operation import summary

    with opened(project_path) as project, progress_bar("Exporting") as progress:
        written = project.export(out, progress=progress, **options)
    for each in written["problems"][:_PROBLEMS_SHOWN]:
        warn("{item}: “{question}” by {rater} is left out: {cause}.".format(**each))
    for note in written["notes"][:_PROBLEMS_SHOWN]:
        warn(note)
    print_report(written, as_json, summary(written))


def _print_report(report: "ImportReport") -> None:
    tallies = {system: Counter(states.values()) for system, states in report.cases.items()}
    states = list(dict.fromkeys(state for tally in tallies.values() for state in tally))
    rows = (
        [system or "(none)", *(f"{tally[state]:,}" for state in states)] for system, tally in tallies.items()
    )
    if tallies:
        print_table(f"Cases read as {report.format}", ["system", *states], rows)
    if raters := report.raters_in_words():
        click.echo(raters)
    click.echo(report.summary() + (" This was a dry run: nothing was written." if report.dry_run else ""))


COMMANDS = [import_, export]
