"""A document as text."""

from collections.abc import Sequence

from ..results.document import Charts, Note, Section, Shown, Table, Tiles
from .output import console, print_table


def print_sections(sections: Sequence[Section]) -> None:
    out = console()
    if not sections:
        out.print("There is nothing to report yet. Import a run or a labels table first.")
    for section in sections:
        out.print(section.title, style="bold underline")
        out.print(section.sentence, end="\n\n")
        for block in section.blocks:
            if isinstance(block, Note):
                out.print(block.text, style="dim", end="\n\n")
            elif isinstance(block, Charts):
                for chart in block.charts:
                    _print(chart.table())
            else:
                _print(block.table() if isinstance(block, Tiles) else block)


def _print(table: Table) -> None:
    if len(table.rows) == 1 and all(isinstance(cell, Shown) for cell in table.rows[0]):
        print_table(table.title, ("Figure", "Value"), zip(table.headings, table.rows[0], strict=True))
    else:
        print_table(table.title, table.headings, table.rows)
