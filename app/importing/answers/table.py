"""A labels table as a source of answers."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from ....judge.errors import ProofdeskError
from ....judge.questions import Question
from ....judge.records import TABLE_BENCHMARK, Level, System, Task
from ....judge.spelling import tidied
from ....judge.wording import counted
from ....storage.formats.label_table import AnswerCells, LabelRow, LabelTable
from ....storage.queries.names import NamedItem
from ....storage.rows import Db
from ..catalog import Catalog
from ..inference import ITEMISED_TYPES, infer_question, strays, widened
from ..report import ImportReport
from .source import (
    REMEMBERED,
    AnsweredItem,
    AnswerSource,
    MatchedPicture,
    StatedAnswer,
    StatedRater,
    Statement,
    ValueMapping,
    mapping_advice,
)
from .table_items import ItemFinder
from .table_rows import says_something, stated_answer


class _Wording(NamedTuple):
    """As much of an answer as tells who the raters are, and what the table's own questions are."""

    rater: StatedRater
    says_something: bool
    question: str | None = None
    """None unless it answers an item that a table made."""
    question_type: str = ""
    text: str | None = None


@dataclass(slots=True)
class _Use:
    wording: _Wording
    first: LabelRow
    rows: int = 0


class TableSource(AnswerSource):
    benchmark = TABLE_BENCHMARK
    shared_kinds = (Task, System)

    def __init__(
        self, table: LabelTable, mapping: ValueMapping, catalog: Catalog, report: ImportReport, rater: str
    ) -> None:
        super().__init__()
        report.columns = table.columns
        for fault in table.faults:
            self.refuse(fault)
        self._catalog, self._mapping, self._rater = catalog, mapping, rater
        self._stated = lru_cache(REMEMBERED)(self._stated_in)
        self._uses: dict[_Wording, _Use] = {}
        self._finder = finder = ItemFinder(catalog, table, self.refuse)
        self.has_own_items = False
        for item, rows in finder.find():
            self.has_own_items |= item.benchmark == TABLE_BENCHMARK
            self._tally(item, rows)
        self.item_count = finder.item_count
        report.leave_out(*table.problems, *finder.unknown)
        report.notes += finder.notes()

    def items(self, *, in_any_order: bool = False) -> Iterator[AnsweredItem]:
        return self._finder.items(in_any_order=in_any_order)

    def to_check_first(self) -> Iterator[AnsweredItem]:
        return (AnsweredItem(item, rows=rows) for item, rows in self._finder.rows_by_item())

    def raters(self) -> Counter[StatedRater]:
        counts = Counter[StatedRater]()
        for use in self._uses.values():
            if use.wording.says_something:
                counts[use.wording.rater] += use.rows
        return counts

    def questions(self, known: Mapping[str, Question]) -> Iterator[Question]:
        by_key = {_question_key(name): question for name, question in known.items()}
        own: dict[str, list[_Use]] = defaultdict(list)
        for use in sorted(self._uses.values(), key=lambda use: use.first.number):
            if use.wording.question is not None:
                own[_question_key(use.wording.question)].append(use)
        for key, every in sorted(own.items()):
            uses = [each for each in every if each.wording.question not in self._catalog.earlier_questions]
            by_text: dict[str, list[_Use]] = defaultdict(list)
            for each in uses:
                if each.wording.text is not None:
                    by_text[each.wording.text].append(each)
            if key in by_key:
                yield widened(by_key[key], by_text)
            elif uses:
                yield self._inferred(uses, by_text)

    def answers(
        self, db: Db, answered: AnsweredItem, pictures: Sequence[MatchedPicture]
    ) -> Iterator[Statement]:
        benchmark, level = answered.item.benchmark, answered.item.level
        for row in answered.rows:
            answer, wording = self._stated(row.answer, benchmark, level)
            if wording.says_something:
                yield row, answer, row.note

    def _tally(self, item: NamedItem, rows: list[LabelRow]) -> None:
        for row in rows:
            try:
                _, wording = self._stated(row.answer, item.benchmark, item.level)
            except ProofdeskError as error:
                self.refuse(row.problem(str(error)))
                continue
            use = self._uses.get(wording) or self._uses.setdefault(wording, _Use(wording, row))
            use.rows += 1
            if row.number < use.first.number:
                use.first = row

    def _stated_in(self, packed: bytes, benchmark: str, level: Level) -> tuple[StatedAnswer, _Wording]:
        cells = self._by_question(AnswerCells.unpacked(packed), benchmark, level)
        answer = stated_answer(cells, self._mapping)
        text = answer.value if isinstance(answer.value, str) else None
        asked = (answer.question, answer.question_type, text)
        is_own = benchmark == TABLE_BENCHMARK and cells["rater"]
        return answer, _Wording(answer.rater, says_something(cells), *(asked if is_own else ()))

    def _by_question(self, cells: AnswerCells, benchmark: str, level: Level) -> AnswerCells:
        """A column that is headed by one of a run's questions holds the answers to it, and is no rater's."""
        header, rater = cells["rater"], self._rater
        if (
            cells.rater_header
            or header == rater
            or not self._catalog.is_question_of_run(benchmark, level, header)
        ):
            return cells
        if not rater:
            raise ProofdeskError(f"“{header}” is a question. Say whose answers these are, with --rater NAME")
        return replace(cells, ours={**cells.ours, "rater": rater, "question": header})

    def _inferred(self, uses: list[_Use], by_text: dict[str, list[_Use]]) -> Question:
        stated_type = next(filter(None, (each.wording.question_type for each in uses)), "")
        counts = {text: sum(each.rows for each in some) for text, some in by_text.items()}
        odd, among = strays(counts)
        if stated_type in ("choice", "text", *ITEMISED_TYPES):
            odd = []
        answering = {each.wording.rater for text in by_text.keys() - odd for each in by_text[text]}
        for text in odd:
            word, more = text.strip(), counts[text] - 1
            also = f" (and on {counted(more, 'more line')})" if more else ""
            cause = f"“{word}” stands among {among}{also}. {mapping_advice(word)}"
            if (rater := by_text[text][0].wording.rater) not in answering and not rater.header:
                cause += f". If the column “{rater.name}” is no rater's, give --column other=HEADER"
            self.refuse(by_text[text][0].first.problem(cause))
        names = Counter[str]()
        for each in uses:
            names[each.wording.question or ""] += each.rows
        name = names.most_common(1)[0][0]
        name = "outcome" if _question_key(name) == "outcome" else name
        return infer_question(name, by_text.keys() - set(odd), stated_type)


def _question_key(name: str) -> str:
    return tidied(name).casefold()
