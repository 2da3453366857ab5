"""Arguments and options that mean the same in every command."""

import click

project_argument = click.argument("project_path", metavar="PROJECT")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Render on this Dask cluster.")
