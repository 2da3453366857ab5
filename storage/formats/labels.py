"""The labels table, in its long and wide forms. docs/formats.md describes it."""

import csv
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import TextIO

from ...judge.errors import ProofdeskError
from ...judge.questions import VERDICTS
from .bundles import Options
from .label_columns import (
    COLUMNS,
    ITEM_COLUMNS,
    OPTIONAL_COLUMNS,
    ROLES,
    SINGLE_ROLES,
    SYNONYMS,
    TableColumn,
    columns_of,
    place_of,
    plain_header,
)
from .label_table import ABOUT_ITEM, NOTED, AnswerCells, LabelTable
from .parquet import read_parquet
from .problems import Problem
from .sheets import Spreadsheet, TablePicture, guard_formula, read_sheets
from .source import Entry
from .text import JSON_SUFFIXES, as_text, first_keys, read_objects

_SHEET_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".parquet")
_SUMMARY = re.compile(r"(?i)(grand |sub)?totals?:?|sum|mean|average")
_ANSWERS_REMEMBERED = 4096
_NO_HEADER = "no row names the columns. A labels table has item, rater and value, or item and one per rater"


def detect(entry: Entry) -> bool:
    keys = {plain_header(key) for key in first_keys(entry)}
    has = {name: bool(keys & {name, *others}) for name, others in SYNONYMS.items()}
    return entry.suffix in _SHEET_SUFFIXES or "item" in keys or (has["item"] and has["rater"])


def read(entry: Entry, options: Options) -> LabelTable:
    if unknown := [role for role in options.columns.values() if role not in ROLES]:
        raise ProofdeskError(f"A column has no role “{unknown[0]}”. The roles are {', '.join(ROLES)}.")
    table = LabelTable()
    sheets = _sheets(entry, partial(_is_header, options.columns), table.problems)
    if table.problems and not sheets:
        return table
    # Where no row has the wanted headers, the message lists those of the first row that could be a header.
    for sheet in sheets or _sheets(entry, lambda cells: sum(map(bool, cells)) > 1, [])[:1]:
        _read_sheet(entry, sheet, options, table)
    if not table.columns:
        table.faults.append(Problem(entry.path, None, _NO_HEADER))
    headers = [each.header for each in table.columns]
    for header in (each for each in options.columns if headers and place_of(each, headers) is None):
        cause = f"there is no column “{header}”. Its columns are {', '.join(headers)}"
        table.faults = [Problem(entry.path, None, cause)]
    return table


def write(rows: Sequence[Mapping[str, str]], out: TextIO) -> None:
    """The long form. Columns beyond the usual ones appear only if some row has them."""
    used = {column for row in rows for column, cell in row.items() if cell}
    header = [*COLUMNS, *(each for each in OPTIONAL_COLUMNS if each in used)]
    header += sorted(used.difference(header))
    writer = csv.writer(out)
    writer.writerow(map(guard_formula, header))
    writer.writerows([guard_formula(row.get(column, "")) for column in header] for row in rows)


def _sheets(
    entry: Entry, is_header: Callable[[Sequence[str]], bool], problems: list[Problem]
) -> list[Spreadsheet]:
    if entry.suffix == ".parquet":
        return [read_parquet(entry)]
    if entry.suffix not in JSON_SUFFIXES:
        return read_sheets(entry, is_header)
    header = list(dict.fromkeys(key for _, row in read_objects(entry, problems) for key in row))
    rows = ((line, [as_text(row.get(key)) for key in header]) for line, row in read_objects(entry, []))
    return [Spreadsheet(entry.path, (1, header), rows)] if header else []


def _is_header(chosen: Mapping[str, str], cells: Sequence[str]) -> bool:
    named = [each for each in columns_of(cells, chosen) if each.header]
    return len(named) > 1 and any(each.role == "item" for each in named)


def _read_sheet(entry: Entry, sheet: Spreadsheet, options: Options, table: LabelTable) -> None:
    header_line, written = sheet.header
    columns = columns_of(written, options.columns, {place for _, place in sheet.pictures})
    reader = _RowReader(entry, sheet, columns, options, table)
    examples: dict[int, str] = {}
    lacking = [place for place, column in enumerate(columns) if column.header]
    cause = _column_fault(columns, examples, options)
    for line, cells in sheet.rows:
        if cells == written or _is_comment(cells):
            continue
        if lacking and (met := {at: c for at in lacking if at < len(cells) and (c := cells[at].strip())}):
            examples |= met
            lacking = [place for place in lacking if place not in met]
            cause = _column_fault(columns, examples, options)
        if not cause:
            reader.read(line, cells)
    known = {each.header for each in table.columns}
    table.columns += (
        replace(column, example=examples.get(place, ""))
        for place, column in enumerate(columns)
        if column.header and column.header not in known
    )
    if cause:
        table.faults.append(Problem(sheet.name, header_line or None, cause))


def _is_comment(cells: list[str]) -> bool:
    return bool(cells) and cells[0].startswith("#") and not any(cells[1:])


def _column_fault(columns: list[TableColumn], examples: Mapping[int, str], options: Options) -> str | None:
    roles = [each.role for each in columns]
    names = [each.role if each.role in SINGLE_ROLES else each.header for each in columns if each.header]
    headers = ", ".join(each.header for each in columns if each.header)
    if "item" not in roles:
        return f"no column is called “item”. Say which of {headers} it is, with --column item=HEADER"
    if twice := next((name for name in names if names.count(name) > 1), None):
        return f"two columns are called “{twice}”"
    if "value" in roles and "rater" not in roles and not options.rater:
        value = columns[roles.index("value")].header
        return (
            f"nothing says whose answers “{value}” holds. Give --rater NAME, or say which column has the "
            "raters' names, with --column rater=HEADER"
        )
    if "rater" not in roles:
        return None
    rater = columns[roles.index("rater")].header
    if "value" not in roles:
        advice = f"Say which of {headers} it is, with --column value=HEADER"
        return f"“{rater}” names raters, but no column is called “value”. {advice}"
    if examples.get(roles.index("rater"), "").upper() in VERDICTS:
        return f"“{rater}” holds answers, not raters' names. Say so, with --column answers=HEADER"
    return None


class _RowReader:
    """Adds the answers in a sheet's rows to `table`."""

    def __init__(
        self,
        entry: Entry,
        sheet: Spreadsheet,
        columns: list[TableColumn],
        options: Options,
        table: LabelTable,
    ) -> None:
        self._folder, self._sheet, self._table, self._options = entry.folder, sheet, table, options
        self._width = len(columns)
        self._is_wide = all(each.role != "value" for each in columns)
        places = {each.role: place for place, each in enumerate(columns) if each.header}
        self._about_places = [places.get(role) for role in ABOUT_ITEM]
        self._note_place = places.get("note")
        self._pictured = {place: each for place, each in enumerate(columns) if each.role == "picture"}
        self._answering = {
            place: each
            for place, each in enumerate(columns)
            if each.header and each.role not in ("item", "system", "cluster", "picture")
        }
        self._answers = lru_cache(_ANSWERS_REMEMBERED)(self._answers_in)

    def read(self, line: int, cells: list[str]) -> None:
        if len(cells) != self._width:
            if any(cell.strip() for cell in cells[self._width :]):
                cause = f"it has {len(cells)} cells for {self._width} columns; put text with commas in quotes"
                return self._leave_out(line, cause)
            cells = cells + [""] * (self._width - len(cells))
        about = ["" if place is None else cells[place].strip() for place in self._about_places]
        about[1] = about[1] or self._options.system or ""
        pictures = self._pictures(line, cells) if self._pictured else ()
        note = ""
        if (at := self._note_place) is not None and cells[at].strip():
            note, cells = cells[at], [*cells[:at], NOTED, *cells[at + 1 :]]
        answers, has_rater = self._answers(*[cells[place] for place in self._answering])
        if not (answers or pictures):
            return None
        if not (item := about[0]) or not (self._is_wide or has_rater):
            return self._leave_out(line, f"it names no {'rater' if item else 'item'}")
        if self._is_wide and _SUMMARY.fullmatch(item):
            return self._leave_out(line, f"“{item}” was taken for a summary, and left out")
        for answer, is_noted in answers or [(AnswerCells({}, {}).packed(), False)]:
            self._table.add_packed(self._sheet.name, line, answer, note if is_noted else "", about, pictures)
        return None

    def _leave_out(self, line: int, cause: str) -> None:
        self._table.problems.append(Problem(self._sheet.name, line, cause))

    def _pictures(self, line: int, cells: list[str]) -> list[TablePicture]:
        found: list[TablePicture] = []
        for place, column in self._pictured.items():
            found += self._sheet.pictures.get((line, place), ())
            if column.header and (path := cells[place].strip()):
                found.append(TablePicture(path, partial(_picture_at, self._folder, path)))
        return found

    def _answers_in(self, *cells: str) -> tuple[list[tuple[bytes, bool]], bool]:
        """Each with whether the row's note is about it; and whether the row names a rater."""
        filled = [pair for pair in zip(self._answering.values(), cells, strict=True) if pair[1].strip()]
        ours = {"question": "outcome"} | ({"rater": self._options.rater} if self._options.rater else {})
        others, rater_header = {}, ""
        for column, cell in filled:
            if column.role in ("other", *ITEM_COLUMNS):
                others[column.header] = cell
            elif column.role in SINGLE_ROLES:
                ours[column.role] = cell if column.role == "value" else cell.strip()
            if column.role == "rater":
                rater_header = column.header
                ours |= {"rater_kind": column.kind} if column.kind else {}
        answers = [] if self._is_wide else [AnswerCells(ours, others, rater_header)]
        # Beside a column `value`, what the row says of that answer, such as its note, is not about the rest.
        shared = {name: ours[name] for name in ours if self._is_wide or name in ("question", "question_type")}
        for column, cell in filled:
            if column.role == "answers":
                kind = {"rater_kind": column.kind} if column.kind else {}
                answers.append(AnswerCells({**shared, **kind, "rater": column.header, "value": cell}, others))
        return [(each.packed(), "note" in each.ours) for each in answers], "rater" in ours


def _picture_at(folder: Entry, path: str) -> bytes:
    return folder.find(path).read()
