"""From a file's answers to the project: settle raters and questions, check, and write in batches."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ....judge.assets import Asset
from ....judge.corrections import AnswersChoice, checked_choice
from ....judge.errors import ProofdeskError
from ....judge.facts import CATEGORY, PROTOCOL, Fact
from ....judge.judgments import Cell, Judgment, SharedJudgment
from ....judge.progress import Progress
from ....judge.protocol import Protocol
from ....judge.records import Attempt, Item, System, Task, Turn
from ....judge.teamwork import Ruling
from ....judge.wording import counted
from ....storage.formats.annotations.annotated import Annotated
from ....storage.formats.label_table import LabelTable
from ....storage.queries import facts, imported, protocols, replacing, rulings
from ....storage.queries.names import NamedItem
from ....storage.queries.raters import merged
from ....storage.rows import Db
from ....storage.store import Store
from ...corrections import questions
from ...corrections.cases import HOW_TO_CHOOSE
from ..batches import BATCH_BYTES, BATCH_ROWS, Batches
from ..catalog import Catalog
from ..inference import protocol_with
from ..report import ImportReport, State
from ..request import ImportRequest
from .checking import AnswerChecker, CheckedAnswer, Placed, Seat
from .moving import move_answers, to_wider_questions
from .other_system import UnnamedChanges
from .picture_items import load_pictures
from .pictures import PictureSource
from .raters import RaterFinder
from .revisions import revision, ruling_revision
from .source import AnsweredItem, AnswerSource, ValueMapping, file_order
from .table import TableSource

_FAULTS_SHOWN = 10
_LARGE = 2000
"""With more items than this, the order of writing them decides how long it takes."""
_COUNTED = {"tasks": Task, "systems": System, "attempts": Attempt, "turns": Turn}
_Histories = Mapping[Seat, list[Judgment]]
"""Of one item, oldest first."""


class _ReadItem(NamedTuple):
    answered: AnsweredItem
    evidence: list[object]
    answers: list[Placed]


class AnswersImport:
    """Making one reads the project, and raises `ProofdeskError` if the file is invalid. `run` writes."""

    def __init__(
        self,
        store: Store,
        found: LabelTable | Annotated,
        request: ImportRequest,
        chosen: Protocol | None,
        report: ImportReport,
    ) -> None:
        self._store, self._report, self._batches = store, report, Batches(store, report)
        self._protocol: Protocol | None = None
        self._wider: dict[str, str] = {}
        """The ids of questions that take more answers than before, by the id of the one replaced."""
        self._kept_as_text: set[str] = set()
        self._to_earlier_wording = 0
        self._uncounted: Counter[tuple[str, str]] = Counter()
        """By the names of the question and the item."""
        with store.read() as db:
            self._catalog, self._merged = Catalog(db), merged(db)
            may_revise = bool(self._catalog.raters) and not request.revise
            self._predecessors = {} if request.answers == "keep" else replacing.predecessors(db)
            self._source = source = _source_of(found, request, self._catalog, report)
            self._raise_faults()
            self._raters = raters = RaterFinder(self._catalog, source.raters(), request.rater_kinds, report)
            self._settle_questions(db, chosen, checked_choice(request.answers))
            self._raise_faults()
            self._checker = AnswerChecker(self._catalog, raters, source.question_advice, source.refuse)
            unnamed = UnnamedChanges(db, self._merged, self._wider, report.format)
            for each in source.to_check_first():
                answers = self._checker.checked(db, each.item, source.answers(db, each, ()))
                if may_revise and each.item.id in self._catalog.items:
                    unnamed.add(each.item, answers)
            silent = AnswerChecker(self._catalog, raters, "", lambda _: None)  # writing lists the faults
            for item, statements in source.to_compare() if may_revise else ():
                unnamed.add(item, silent.checked(db, item, statements))
            self._raise_faults()
            report.notes += unnamed.settle(Path(request.path).resolve().name)
            self._checker.refuse = report.leave_out

    def run(self, progress: Progress) -> None:
        report, total = self._report, self._source.item_count
        progress(0, total)
        stated, first_problem = list(report.raters), len(report.problems)
        report.raters.clear()  # so far as the file states them; writing counts those that it uses
        self._put_questions_in_force()
        is_large = total > _LARGE and not report.dry_run
        waiting = enumerate(self._source.items(in_any_order=is_large), 1)
        while batch := self._read_batch(waiting):
            with self._batches.transaction() as db:
                self._write(db, list(batch.values()))
            progress(max(batch), total)
        if is_large:
            report.problems[first_problem:] = sorted(report.problems[first_problem:], key=file_order)
            report.raters = Counter(
                {each: 0 for each in stated if each in report.raters} | dict(report.raters)
            )
        report.notes += self._notes()

    def _settle_questions(self, db: Db, chosen: Protocol | None, answers: AnswersChoice | None) -> None:
        """Those of the source's own items: the user's protocol, or the earlier one and what the file adds."""
        benchmark = self._source.benchmark
        if not self._source.has_own_items:
            if chosen:
                self._report.notes.append("--protocol has no effect: every item has its questions already.")
            return
        protocol = before = self._catalog.protocols.get(benchmark)
        known = before.questions if before else {}
        needed = () if chosen else self._source.questions(known)
        if changed := [each for each in needed if known.get(each.name) != each]:
            protocol = protocol_with(before, changed, name=benchmark)
            self._wider = {known[each.name].id: each.id for each in changed if each.name in known}
        if chosen and before and chosen.id != before.id:
            chosen = questions.settled(db, benchmark, chosen, answers)
        else:
            chosen = chosen and protocols.as_corrected(db, benchmark, chosen)
            protocol = protocol and protocols.as_corrected(db, benchmark, protocol)
        self._protocol = self._catalog.protocols[benchmark] = chosen or protocol or Protocol.built_in("pages")
        if chosen and before and chosen.id != before.id:
            self._report.protocols[benchmark] = chosen

    def _put_questions_in_force(self) -> None:
        """Answers move to a widened question, since it asks the same."""
        if self._protocol and not self._report.dry_run:
            benchmark = self._source.benchmark
            own = (each.id for each in self._catalog.items.values() if each.benchmark == benchmark)
            with self._batches.transaction() as db:
                protocols.note_corrections(db, benchmark, self._protocol)
                protocols.put_in_force(db, benchmark, self._protocol)
                if self._wider:
                    cause = facts.current(db, benchmark, PROTOCOL)
                    move_answers(db, to_wider_questions(own, self._wider), cause.id if cause else None)

    def _raise_faults(self) -> None:
        if faults := sorted(self._source.faults.values(), key=file_order):
            more = [f"… and {len(faults) - _FAULTS_SHOWN:,} more."] if len(faults) > _FAULTS_SHOWN else []
            lines = [*(f"{fault}." for fault in faults[:_FAULTS_SHOWN]), *more, "Nothing was imported."]
            raise ProofdeskError("\n".join(lines))

    def _read_batch(self, waiting: Iterator[tuple[int, AnsweredItem]]) -> dict[int, _ReadItem]:
        """By each item's number. Reading pictures is slow, and must not keep others from grading."""
        batch: dict[int, _ReadItem] = {}
        rows = size = 0
        with self._store.read() as db:
            for number, answered in waiting:
                if (read := self._read(db, answered)) is None:
                    continue
                batch[number] = read
                rows += len(answered.records) + len(read.evidence) + len(read.answers)
                size += sum(len(each.data) for each in read.evidence if isinstance(each, Asset))
                if rows >= BATCH_ROWS or size >= BATCH_BYTES:
                    break
        return batch

    def _read(self, db: Db, answered: AnsweredItem) -> _ReadItem | None:
        """None if the project has other pictures under the item's name."""
        item = answered.item
        pictures, evidence = load_pictures(db, answered, self._source.benchmark, self._report)
        if answered.pictures and not pictures:
            self._report.mark(item.system, item.case, "different")
            return None
        answers = self._checker.checked(db, item, self._source.answers(db, answered, pictures))
        return _ReadItem(answered, evidence, answers)

    def _write(self, db: Db, batch: Sequence[_ReadItem]) -> None:
        records: list[Any] = [record for each in batch for record in each.answered.records + each.evidence]
        stored = self._count(db, [each.answered.item.id for each in batch], records)
        histories, withdrawn = self._histories(db, stored), imported.last_of_withdrawn_raters(db, stored)
        has_rulings = any(answer.kind == "ruling" for each in batch for _, answer, _ in each.answers)
        ruled = rulings.current(db, among=stored) if has_rulings else {}
        known = (each.answered.item for each in batch if not each.answered.records)
        imported.rely_on_items(db, [each.id for each in known if each.benchmark == self._source.benchmark])
        given: list[Placed] = []
        said: list[SharedJudgment | Ruling] = []
        for answered, evidence, answers in batch:
            item = answered.item
            own = histories.get(item.id, {})
            fresh = self._without_outdated(db, item, answers, own)
            new = self._new_answers(db, item.id, fresh, own, withdrawn, ruled)
            given += fresh
            for _, answer, _ in fresh if item.id in self._catalog.added_ids else ():
                if self._catalog.is_for_others(item, answer.question):
                    self._uncounted[answer.question.name, item.name] += 1
            said += new
            self._report.completed += bool(evidence and not answered.records)
            is_empty = not (answers or answered.pictures)
            state: State = "present" if new or evidence else "missing" if is_empty else "already there"
            self._report.mark(item.system, item.case, state)
        self._count_raters(Counter(answer for _, answer, _ in given))
        records += said
        records += map(self._raters.found_by_id, {each.rater_id for each in said})
        categories = {each.item.id: each.category for each, _, _ in batch if each.category}
        self._batches.append(db, [*records, *self._categorised(db, categories)])

    def _count(self, db: Db, item_ids: list[str], records: list[Any]) -> set[str]:
        """Returns the ids of the items that are stored."""
        by_kind: dict[type, list[str]] = defaultdict(list)
        for each in records:
            by_kind[type(each)].append(each.id)
        for name, kind in _COUNTED.items():
            self._batches.count(db, name, kind, by_kind[kind], may_recur=kind in self._source.shared_kinds)
        return self._batches.count(db, "items", Item, item_ids, may_recur=False)

    def _histories(self, db: Db, item_ids: Iterable[str]) -> dict[str, dict[Seat, list[Judgment]]]:
        """By item. In a dry run, answers have not moved to the widened questions."""
        found: dict[str, dict[Seat, list[Judgment]]] = {}
        moves = self._wider if self._report.dry_run else {}
        for (item_id, question_id, rater_id, trial), history in imported.histories(db, item_ids).items():
            seat = self._kept((moves.get(question_id, question_id), rater_id, trial))
            shared = found.setdefault(item_id, {}).setdefault(seat, [])
            shared[:] = sorted([*shared, *history], key=lambda each: (each.revision, each.id))
        return found

    def _kept(self, seat: Seat) -> Seat:
        """Merged raters share their cells."""
        return (seat[0], self._merged[seat[1]], seat[2]) if seat[1] in self._merged else seat

    def _without_outdated(
        self, db: Db, item: NamedItem, answers: list[Placed], own: _Histories
    ) -> list[Placed]:
        """An old table must not bring back, for a corrected test, the answers that were set aside."""
        if not (earlier_ids := self._predecessors.get(item.id)):
            return answers
        earlier = [
            (seat, said.value)
            for some in self._histories(db, earlier_ids).values()
            for seat, history in some.items()
            for said in history
            if seat not in own
        ]
        fresh = [
            (at, a, note) for at, a, note in answers if (self._kept(a.seat), a.judgment.value) not in earlier
        ]
        if len(fresh) < len(answers):
            fresh = [(at, a, note) for at, a, note in fresh if a.kind != "ruling"]
            self._to_earlier_wording += len(answers) - len(fresh)
            self._report.left_out += len(answers) - len(fresh)
            self._report.needs_choice = True
        return fresh

    def _count_raters(self, given: Mapping[CheckedAnswer, int]) -> None:
        for answer in sorted(given, key=lambda each: each.kind == "ruling"):
            name = self._catalog.rater_names.get(answer.rater.id, answer.rater.name)
            self._report.raters[name, answer.kind] += given[answer]
            if "question_type" in answer.judgment.details:
                self._kept_as_text.add(answer.question.name)

    def _new_answers(
        self,
        db: Db,
        item_id: str,
        answers: list[Placed],
        histories: _Histories,
        withdrawn: Mapping[Cell, list[Judgment]],
        ruled: Mapping[rulings.Place, list[Ruling]],
    ) -> list[SharedJudgment | Ruling]:
        """Rulings come last, since they settle the answers beside them."""
        report, settling = self._report, []
        records: list[SharedJudgment | Ruling] = []
        added: dict[Seat, str] = {}
        for placed in answers:
            answer = placed[1]
            seat = self._kept(answer.seat)
            history = histories.get(seat) or withdrawn.get(Cell(item_id, *seat)) or ()
            if answer.kind == "ruling":
                settling.append(placed)
            elif judgment := revision(db, item_id, placed, history, report):
                added[seat] = judgment.id
                records.append(judgment)
                report.under_earlier_wording += answer.stated.question in self._catalog.earlier_questions
        for placed in settling:
            question_id = placed[1].judgment.question_id
            stored = {seat: last.id for seat, (*_, last) in histories.items() if last.status != "retracted"}
            seen = self._of_people(stored | added, question_id)
            is_new = bool(self._of_people(added, question_id))
            before = ruled.get((item_id, question_id), [])
            if ruling := ruling_revision(db, item_id, placed, before, seen, report, has_new_answers=is_new):
                records.append(ruling)
        return records

    def _of_people(self, answer_ids: Mapping[Seat, str], question_id: str) -> list[str]:
        return sorted(
            answer_id
            for (asked, rater_id, _), answer_id in answer_ids.items()
            if asked == question_id and self._catalog.raters[rater_id].kind == "human"
        )

    def _categorised(self, db: Db, categories: Mapping[str, str]) -> list[Fact]:
        stored = facts.values(db, CATEGORY, categories)
        facts.rely_on_current(db, [CATEGORY], (each for each in stored if stored[each] == categories[each]))
        changed = [each for each, category in categories.items() if stored.get(each) != category]
        self._report.categorised += len(changed)
        last = facts.revisions(db, CATEGORY, changed)
        return [Fact.of(each, CATEGORY, categories[each], revision=last.get(each, 0) + 1) for each in changed]

    def _notes(self) -> Iterator[str]:
        for name in sorted(self._kept_as_text):
            yield f"“{name}” is kept as text, in no figure: only --protocol can give its scale."
        if self._uncounted:
            question, item = min(self._uncounted)
            yield (
                f"Kept, but in no figure: {counted(self._uncounted.total(), 'answer')}, such as “{question}” "
                f"for “{item}”. That item is there only for the questions whose `per` names its kind."
            )
        if count := self._to_earlier_wording:
            yield (
                f"Left out, as given to a wording that has since been corrected: {counted(count, 'answer')}. "
                f"{HOW_TO_CHOOSE}."
            )


def _source_of(
    found: LabelTable | Annotated, request: ImportRequest, catalog: Catalog, report: ImportReport
) -> AnswerSource:
    mapping = ValueMapping(request.missing, request.map)
    if isinstance(found, Annotated):
        return PictureSource(found, mapping, catalog, report)
    return TableSource(found, mapping, catalog, report, (request.rater or "").strip())
