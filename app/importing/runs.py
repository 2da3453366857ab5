"""Importing attempts: reading them a batch at a time, and adding what the project lacks."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from ...judge.assets import Asset
from ...judge.corrections import ADDED, REPLACED, UNASKED, AnswersChoice
from ...judge.facts import (
    CLOSING,
    MESSAGES,
    METADATA,
    NAME,
    NOT_RUN,
    REFERENCE_ANSWER,
    SETTINGS,
    SITE,
    SOURCE,
    VIEWPORT,
    Fact,
    Key,
)
from ...judge.golden import GOLDEN
from ...judge.judgments import Judgment
from ...judge.passwords import PASSWORD_TURNS
from ...judge.progress import Progress
from ...judge.protocol import Protocol
from ...judge.records import Attempt, Item, System, Task, case_name
from ...judge.spending import SPENDING
from ...judge.wording import counted
from ...storage.formats.bundles import NO_TRACE, UNREADABLE, Bundle, PendingAttempt, RecordedItem, Runs
from ...storage.formats.problems import Problem, UnreadableError
from ...storage.queries import facts, imported
from ...storage.rows import Db, rely_on, stored_ids
from ...storage.store import Store
from .after_withdrawal import AfterWithdrawal
from .bare_traces import TRACE_IDS, BareTraces
from .batches import BATCH_BYTES, BATCH_ROWS, Batches
from .comparison import StoredAttempts
from .placeholders import Placeholders, is_placeholder
from .protocols import ImportedProtocols
from .reading_ahead import read_ahead, size_bytes
from .report import ImportReport, State
from .rewording import Rewordings

_SAMPLE_SIZE = 20
_ADVICE = "Import it under another name, with --system"
_IF_RUN_AGAIN = "If it was run again to replace that one, withdraw the earlier import first"


class RunsImport:
    def __init__(
        self,
        store: Store,
        runs: Runs,
        protocol: Protocol | None,
        report: ImportReport,
        answers: AnswersChoice | None = None,
    ) -> None:
        self._store = store
        self._runs = runs
        self._report = report
        self._batches = Batches(store, report)
        self._protocols = ImportedProtocols(store, protocol, runs.protocols, report, answers)
        self._places: dict[str, str] = {}
        self._repeats: dict[tuple[str, str], dict[str, int]] = {}
        """By system and case, the number of each attempt at it."""
        self._lacking = 0
        self._without_trace: list[str] = []
        with store.read() as db:
            self._rewordings = Rewordings(db, {each.task_key for each in runs.attempts}, answers, report)
            names = {each.system for each in runs.attempts}
            self._system_ids = {name: self._rewordings.system_ids(name) for name in names}
            self._attempted = imported.attempted_tasks(db, chain(*self._system_ids.values()))
            self._placeholders = Placeholders(db)
            self._withdrawn = AfterWithdrawal(db)
            self._bare = BareTraces(db)

    def run(self, progress: Progress) -> None:
        self._report.leave_out(*self._runs.problems)
        for bundles in self._read(self._of_this_run(), progress):
            for bundle in bundles:
                self._protocols.prepare(bundle.benchmark)
                for case in bundle.cases:
                    self._protocols.prepare(case.item.benchmark, is_auxiliary=True)
            with self._batches.transaction() as db:
                self._write(db, bundles)
        if not self._report.dry_run:
            with self._batches.transaction() as db:
                self._placeholders.name_earlier_tasks(db)
        self._protocols.finish()
        self._report.notes += (*self._notes(), *self._rewordings.notes(), *self._withdrawn.notes())

    def _notes(self) -> Iterator[str]:
        if keys := self._without_trace:
            yield f"Never run, for want of a trace: {counted(len(keys), 'attempt')}, such as {keys[0]}."
        if self._lacking:
            yield (
                f"The project holds {counted(self._lacking, 'attempt')} without pictures or reasoning that "
                f"these files have, and a stored turn never changes. {_ADVICE}, to see them."
            )

    def _of_this_run(self) -> list[PendingAttempt]:
        """Without systems whose name the project uses for another run: filling its gaps would mix the two."""
        attempts = self._runs.attempts
        for system, ids in self._system_ids.items():
            known = [
                a
                for a in attempts
                if a.system == system and any((i, a.task_key) in self._attempted for i in ids)
            ]
            sample = known[:: len(known) // _SAMPLE_SIZE + 1]
            if fault := self._withdrawn_system(system) or self._another_run(sample):
                for each in (each for each in attempts if each.system == system):
                    self._report.left_out += 1
                    self._report.mark(system, each.task_key, "different")
                self._report.problems.append(fault)
                attempts = [each for each in attempts if each.system != system]
        return attempts

    def _withdrawn_system(self, name: str) -> Problem | None:
        cause = f"the system “{name}” is withdrawn. {_ADVICE}, or restore it with `proofdesk withdraw --undo`"
        return Problem(name, None, cause) if self._withdrawn.names.has_system(name) else None

    def _another_run(self, sample: list[PendingAttempt]) -> Problem | None:
        faults, same = [], 0
        for pending in sample:
            with suppress(UnreadableError):  # it is listed when its turn comes
                bundle = self._with_its_task(self._placed(self._masked(pending)))
                with self._store.read() as db:
                    stored = StoredAttempts(db, [bundle], self._attempted)
                if what := self._difference(stored, bundle):
                    cause = f"the project has a different run called “{bundle.system_name}” (with {what})"
                    faults.append(Problem(bundle.file, bundle.line, f"{cause}. {_ADVICE}. {_IF_RUN_AGAIN}"))
                else:
                    same += stored.shares_evidence(bundle)
        return faults[0] if len(faults) > same else None

    def _read(self, attempts: list[PendingAttempt], progress: Progress) -> Iterator[list[Bundle]]:
        batch: list[Bundle] = []
        rows = size = 0
        for bundle in self._placeholders_last(attempts, progress):
            if not self._is_first_of_its_name(bundle):
                continue
            batch.append(bundle)
            rows += 4 + len(bundle.assets) + sum(4 + len(case.turns) for case in bundle.cases)
            size += size_bytes(bundle)
            if rows >= BATCH_ROWS or size >= BATCH_BYTES:
                yield batch
                batch, rows, size = [], 0, 0
        if batch:
            yield batch
        progress(len(attempts), len(attempts))

    def _placeholders_last(self, attempts: list[PendingAttempt], progress: Progress) -> Iterator[Bundle]:
        """By then, another attempt may have said what their task is."""
        waiting = []
        for done, (pending, read) in enumerate(read_ahead(attempts, self._masked)):
            progress(done, len(attempts))
            if isinstance(read, UnreadableError):
                self._report.leave_out(read.problem)
                self._report.mark(pending.system, pending.task_key, "unreadable")
                continue
            bundle = self._placed(read)
            if is_placeholder(bundle):
                waiting.append(bundle)
            else:
                self._placeholders.meet(bundle)
                yield bundle
        yield from map(self._with_its_task, waiting)

    def _masked(self, pending: PendingAttempt) -> Bundle:
        return pending.read().mask_passwords(self._runs.encoding)

    def _placed(self, bundle: Bundle) -> Bundle:
        """With the ids that it has in this project."""
        bundle = self._rewordings.align(bundle)
        if self._withdrawn.matters:
            with self._store.read() as db:
                self._withdrawn.place(db, bundle)
        return bundle

    def _difference(self, stored: StoredAttempts, bundle: Bundle) -> str | None:
        is_unlinked = self._rewordings.needs_shared_evidence(bundle) and not stored.shares_evidence(bundle)
        return "another instruction" if is_unlinked else stored.difference(bundle)

    def _with_its_task(self, bundle: Bundle) -> Bundle:
        if is_placeholder(bundle):
            with self._store.read() as db:
                self._placeholders.name_task(db, bundle)
        return bundle

    def _is_first_of_its_name(self, bundle: Bundle) -> bool:
        name = f"{bundle.benchmark} {bundle.attempt.id}"
        if earlier := self._places.get(name):
            cause = f"it repeats the attempt of “{bundle.system_name}” in {earlier}, and was left out"
            self._report.leave_out(Problem(bundle.file, bundle.line, cause))
            return False
        self._places[name] = Problem(bundle.file, bundle.line, "").place
        return True

    def _write(self, db: Db, bundles: list[Bundle]) -> None:
        stored = StoredAttempts(db, bundles, self._attempted)
        bundles = [bundle for bundle in bundles if self._agrees(db, stored, bundle)]
        self._batches.count(db, "tasks", Task, (bundle.task.id for bundle in bundles))
        self._batches.count(db, "systems", System, (bundle.system.id for bundle in bundles))
        self._batches.count(db, "attempts", Attempt, (bundle.attempt.id for bundle in bundles))
        item_ids = [each for bundle in bundles for each in self._protocols.item_ids(bundle)]
        self._batches.count(db, "items", Item, item_ids)
        rely_on(db, Item, stored_ids(db, Item, set(item_ids) - {c.item.id for b in bundles for c in b.cases}))
        stored.rely_on_same(db, bundles)
        records = [record for bundle in bundles for record in self._attempt_records(db, stored, bundle)]
        for system, name in dict.fromkeys((bundle.system, bundle.system_name) for bundle in bundles):
            if system == System.of(name):  # else that is a name which it was given later
                records.append(Fact.of(system.id, NAME, name))
            records += (Fact.of(system.id, SETTINGS, e) for e in self._runs.systems if e["called"] == name)
        cases = (case for bundle in bundles for case in bundle.cases)
        verdicts = {(c.item.benchmark, v.rater.id, v.question): v for c in cases for v in c.verdicts}
        for (benchmark, *_), verdict in verdicts.items():
            records += (verdict.rater, self._protocols.question(benchmark, verdict.question))
        there = stored_ids(db, Asset, (each.id for each in records if isinstance(each, Asset)))
        self._batches.append(db, (r for r in records if not (isinstance(r, Asset) and r.id in there)))
        for bundle in bundles if not self._report.dry_run else ():
            self._bare.replace_twins(db, bundle)
            self._rewordings.set_aside_outdated(db, bundle, stored.item_ids)

    def _agrees(self, db: Db, stored: StoredAttempts, bundle: Bundle) -> bool:
        twins = self._bare.twins(bundle)
        if twins and bundle.is_bare:
            self._report.already_there["items"] += 1
            self._mark(bundle, bundle.cases[0], "already there")
            return False
        if twins and self._bare.has_twin_answered_on_less(db, bundle):
            cause = "its trajectory was imported alone, and answered without these pictures or turns"
            self._report.leave_out(Problem(bundle.file, bundle.line, f"{cause}. Withdraw that import first"))
        elif what := self._difference(stored, bundle):
            cause = f"the project has {what} for “{bundle.system_name}” on {bundle.task.key}"
            self._report.leave_out(Problem(bundle.file, bundle.line, f"{cause}. {_ADVICE}. {_IF_RUN_AGAIN}"))
        elif self._rewordings.settle(db, bundle):
            self._bare.meet(bundle)
            return True
        for case in bundle.cases:
            self._mark(bundle, case, "different")
        return False

    def _attempt_records(self, db: Db, stored: StoredAttempts, bundle: Bundle) -> Iterator[object]:
        attempt, is_new = bundle.attempt, bundle.attempt.id not in stored.attempt_ids
        self._report.problems += bundle.problems
        yield from (bundle.task, bundle.system, attempt)
        gains_site = bool(bundle.site_id) and attempt.id not in stored.sites
        if gains_site and any(map(stored.is_answered, bundle.cases)):
            self._leave_unchanged(bundle.file, bundle.line, "its site")
            gains_site = False
        if gains_site:
            yield from (Fact.of(attempt.id, SITE, bundle.site_id), *bundle.assets_for([bundle.site_id]))
        if gains_viewport := stored.needs_viewport(bundle):
            yield _revision(db, attempt.id, VIEWPORT, list(bundle.viewport or ()), is_new)
        self._lacking += not is_new and stored.lacks_evidence(bundle)
        for key, value in ((SPENDING, bundle.spending.to_json()), (METADATA, bundle.metadata)):
            if value and (fact := _revision(db, attempt.id, key, value, is_new)):
                yield fact
        if not is_new and (in_clear := stored.passwords_in_clear(bundle)):
            yield Fact.of(attempt.id, PASSWORD_TURNS, in_clear)
        if all(case.not_run == NO_TRACE and not stored.turns(case) for case in bundle.cases):
            self._without_trace.append(bundle.task.key)
        yield from self._placeholders.records_for(db, bundle)
        yield from self._withdrawn.records_for(bundle)
        yield from self._golden_records(stored, bundle)
        for case in bundle.cases:
            moves_targets = gains_viewport and any(turn.screenshot_id for turn in stored.turns(case))
            yield from self._case_records(db, stored, bundle, case, gains_site or moves_targets)

    def _golden_records(self, stored: StoredAttempts, bundle: Bundle) -> Iterator[object]:
        task, golden_id = bundle.task, bundle.golden_id
        if golden_id and task.id not in stored.goldens:
            stored.goldens[task.id] = golden_id
            yield from (Fact.of(task.id, GOLDEN, golden_id), *bundle.assets_for([golden_id]))
        elif golden_id and golden_id != stored.goldens[task.id]:
            cause = f"{task.key} has another golden page already, and keeps it"
            self._report.problems.append(Problem(bundle.file, bundle.line, cause))

    def _case_records(
        self, db: Db, stored: StoredAttempts, bundle: Bundle, case: RecordedItem, attempt_grows: bool
    ) -> Iterator[object]:
        item, known = case.item, len(stored.turns(case))
        turns, is_new = case.turns[known:], item.id not in stored.item_ids
        if turns and stored.is_answered(case):
            self._leave_unchanged(case.file, bundle.line, "its further turns")
            self._mark(bundle, case, "different")
            return
        answers = self._new_answers(stored, case) if case.verdicts and len(case.turns) >= known else []
        grows = bool(is_new or turns or attempt_grows or (answers and not known))
        self._report.added["turns"] += len(turns)
        self._report.already_there["turns"] += len(case.turns) - len(turns)
        self._report.completed += grows and not is_new
        self._report.left_out += case.not_run == UNREADABLE
        fresh: State = "missing" if case.not_run and not case.turns else "present"
        self._mark(
            bundle, case, "unreadable" if case.not_run == UNREADABLE else fresh if grows else "already there"
        )
        yield from (*filter(None, [case.check]), item, *turns, *answers)
        yield from bundle.assets_for(each for turn in turns for each in (turn.screenshot_id, turn.site_id))
        if turns and not is_new and not case.check:  # no longer an item for one question's sake
            for key, state in ((ADDED, True), (REPLACED, UNASKED)):
                if facts.value(db, item.id, key) == state:
                    yield _revision(db, item.id, key, None, is_new)
        if grows or answers:
            for key, value in (
                (NOT_RUN, case.not_run),
                (CLOSING, case.closing),
                (SOURCE, case.originals or None),
                (MESSAGES, case.messages or None),
            ):
                if fact := _revision(db, item.id, key, value, is_new):
                    yield fact
            yield from bundle.assets_for(case.originals.values())
        if (ids := bundle.trace_ids) and (
            fact := _revision(db, item.id, TRACE_IDS[bundle.is_bare], ids, is_new)
        ):
            yield fact
        if (said := case.reference_answer) and (
            fact := _revision(db, item.id, REFERENCE_ANSWER, said, is_new)
        ):
            yield fact

    def _new_answers(self, stored: StoredAttempts, case: RecordedItem) -> list[Judgment]:
        current = {each.cell: each for each in stored.answers.get(case.item.id, ())}
        found = []
        tally: Counter[str] = Counter()
        for verdict in case.verdicts:
            question = self._protocols.question(case.item.benchmark, verdict.question)
            answer = Judgment(
                case.item.id,
                question.id,
                verdict.rater.id,
                status="failed" if verdict.value is None else "answered",
                value=verdict.value,
                reason="the reply gives no answer" if verdict.value is None else "",
                note=verdict.note,
            )
            self._report.raters[verdict.rater.name, verdict.rater.kind] += 1
            before = current.get(answer.cell)
            if before and before.value == answer.value:
                self._report.already_there["judgments"] += answer.status == "answered"
                continue
            tally["revised" if before and before.status == "answered" else answer.status] += 1
            found.append(replace(answer, revision=before.revision + 1 if before else 1).imported())
        self._report.added["judgments"] += tally["answered"]
        self._report.unanswered += tally["failed"]
        self._report.revised += tally["revised"]
        return found

    def _leave_unchanged(self, file: str, line: int | None, what: str) -> None:
        cause = f"it has been answered without {what}, and evidence under an answer never changes"
        self._report.leave_out(Problem(file, line, f"{cause}. {_ADVICE}"))

    def _mark(self, bundle: Bundle, case: RecordedItem, state: State) -> None:
        name = case_name(bundle.task.key, case.check.position if case.check else None)
        repeats = self._repeats.setdefault((bundle.system_name, name), {})
        number = repeats.setdefault(bundle.attempt.id, len(repeats) + 1)
        self._report.mark(bundle.system_name, name if number == 1 else f"{name}~{number}", state)


def _revision(db: Db, subject: str, key: Key, value: object, is_new: bool) -> Fact | None:
    before = None if is_new else facts.current(db, subject, key)
    if value == (before.value if before else None):
        return None
    return Fact.of(subject, key, value, revision=before.revision + 1 if before else 1)
