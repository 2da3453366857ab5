"""What a format makes of a table of answers. The rows of a large one wait on the disk."""

import pickle
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from ...judge.spelling import composed
from ..spool import Spool
from .label_columns import TableColumn
from .problems import Problem
from .sheets import TablePicture

ABOUT_ITEM = ("item", "system", "cluster", "category", "instruction")
NOTED = "…"
"""In `AnswerCells`, in place of a note. That stays with its row, so that answers can still repeat."""
_IN_MEMORY_BYTES = 80_000_000
_ROW_BYTES = 300
"""About what a row takes in memory, without its answer, note and instruction."""


@dataclass(frozen=True, slots=True)
class AnswerCells:
    """One answer as it was written. `ours` has our own columns, and `others` the rest; none is blank."""

    ours: Mapping[str, str]
    others: Mapping[str, str]
    rater_header: str = ""
    """Of the column that names its rater."""

    def __getitem__(self, column: str) -> str:
        return self.ours.get(column, "")

    def packed(self) -> bytes:
        """Most tables repeat a few answers many times, and in this form they are quick to know again."""
        return pickle.dumps((self.ours, self.others, self.rater_header))

    @classmethod
    def unpacked(cls, packed: bytes) -> Self:
        return cls(*pickle.loads(packed))


class LabelRow(NamedTuple):
    number: int
    """Its place among the table's answers."""
    file: str
    line: int
    answer: bytes
    """`AnswerCells.packed`."""
    note: str
    item: str
    system: str
    cluster: str
    category: str
    instruction: str

    def problem(self, cause: str) -> Problem:
        return Problem(self.file, self.line, cause)


class LabelTable:
    def __init__(self, *, makes_items: bool = True) -> None:
        self.makes_items = makes_items
        """Whether a row that names no item of the project makes one."""
        self.problems: list[Problem] = []
        """Rows that were left out."""
        self.columns: list[TableColumn] = []
        self.faults: list[Problem] = []
        """Why its columns cannot be read as they are. The user can mend that by giving them roles."""
        self.systems = Counter[str]()
        """How many rows have each spelling."""
        self.pictures: dict[int, Sequence[TablePicture]] = {}
        """By the row's number."""
        self.row_count = 0
        self.has_instructions = False
        self._rows, self._size_bytes = Spool(), 0

    @property
    def is_on_disk(self) -> bool:
        return self._rows.is_on_disk

    def add(self, file: str, line: int, cells: Mapping[str, str]) -> None:
        """One answer, by the names of our own columns."""
        ours, note = {name: cells[name] for name in cells if name not in ABOUT_ITEM}, cells.get("note", "")
        answer = AnswerCells(ours | {"note": note and NOTED}, {})
        self.add_packed(file, line, answer.packed(), note, [cells.get(name, "") for name in ABOUT_ITEM])

    def add_packed(
        self,
        file: str,
        line: int,
        answer: bytes,
        note: str,
        about: Sequence[str],
        pictures: Sequence[TablePicture] = (),
    ) -> None:
        """`about` has the cells that `ABOUT_ITEM` names."""
        self.row_count += 1
        item, system, cluster, category, instruction = about
        self.systems[system] += 1
        self.has_instructions |= bool(instruction)
        self._size_bytes += _ROW_BYTES + len(answer) + len(note) + len(instruction)
        if self._size_bytes > _IN_MEMORY_BYTES:
            self._rows.move_to_disk()
        row = LabelRow(self.row_count, file, line, answer, note, item, system, cluster, category, instruction)
        self._rows.add(composed(item), row)
        if pictures:
            self.pictures[self.row_count] = pictures

    def rows_by_name(self) -> Iterator[list[LabelRow]]:
        """Those that have one name for their item, together and in the table's order."""
        return self._rows.groups()
