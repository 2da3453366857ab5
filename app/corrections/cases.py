"""Correcting the wording of a task or a test. Its id stays, and so does the number of its items."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from ...judge.corrections import AGAIN, CORRECTED, MENDS, UNDOES, AnswersChoice, Wording, standing
from ...judge.errors import ProofdeskError
from ...judge.records import Check, Task, case_name
from ...judge.references import REFERENCE_TASK
from ...judge.repair.tasks import TRAJECTORY
from ...judge.teamwork import FAULTY
from ...judge.wording import counted
from ...storage.queries import asking_again, facts, replacing, study_keys, wordings
from ...storage.queries.names import qualified
from ...storage.queries.study_keys import require_study
from ...storage.rows import Db, get

HOW_TO_CHOOSE = "Keep the answers with --answers keep, or ask for new ones with --answers again"


@dataclass(frozen=True, slots=True)
class CorrectionEffect:
    name: str
    changed: bool
    items: int
    answers: int
    """Those that count now, judges' too."""
    needs_choice: bool
    """Whether more than spacing or category changes, and there are answers, here or perhaps in a pack."""

    @property
    def question(self) -> str:
        if not self.answers:
            return f"{self.name} may have been answered in a pack. Would those answers still hold?"
        they = "Does it" if self.answers == 1 else "Do they"
        return f"{self.name} has {counted(self.answers, 'answer')}. {they} still hold?"

    def summary(self, choice: AnswersChoice | None, *, is_done: bool, is_undo: bool = False) -> str:
        if is_undo:
            return f"{'Took' if is_done else 'Takes'} back the latest correction of {self.name}."
        if not self.changed:
            return f"{self.name} reads so already."
        said = f"{'Corrected' if is_done else 'Corrects'} {self.name}, for {counted(self.items, 'item')}."
        if choice == "again":
            return f"{said} They are open again; out of the figures: {counted(self.answers, 'answer')}."
        if self.needs_choice and not choice:
            return f"{said} {self.question} {HOW_TO_CHOOSE}."
        return f"{said} Still counting: {counted(self.answers, 'answer')}." if self.answers else said


def called(db: Db, name: str) -> Task | Check:
    """The task or test with this name. Several that share one are told apart by the start of their ids."""
    key = name.rpartition("_")[0]
    tasks = wordings.tasks_with_keys(db, {name, name.rpartition("~")[0], key})
    named = {case.record.id: _case(db, case.record.id) for task in tasks for case in (task, *task.checks)}
    found = {
        qualified(own, case.id): case
        for case, own in named.values()
        if name in (own, qualified(own, case.id))
    }
    if not found:
        raise ProofdeskError(
            f"This project has no task or test “{name}”. Tests count from 0, as in trains_0."
        )
    if len(found) > 1:
        choices = "; ".join(f"{each} ({case.instruction:.40})" for each, case in found.items())
        raise ProofdeskError(f"“{name}” fits several. Use one of these names: {choices}.")
    return next(iter(found.values()))


def effect(db: Db, case_id: str, wording: Wording) -> CorrectionEffect:
    """What `correct` would do. `case_id` is a task's or a check's."""
    case, name = _case(db, case_id)
    items = replacing.items_of(db, [case_id])
    answers = replacing.count_answers(db, (each.id for each in items))
    may_have_answers = bool(answers or (items and study_keys.has_packs(db)))
    now = Wording.of(case)
    return CorrectionEffect(
        name, wording != now, len(items), answers, may_have_answers and wording.gist != now.gist
    )


def correct(db: Db, case_id: str, wording: Wording, answers: AnswersChoice | None = None) -> CorrectionEffect:
    """With `again`, the items are open again, even if faulty. Their answers are kept, but in no figure."""
    if not (found := effect(db, case_id, wording)).changed:
        return found
    _check_correctable(db, case_id, wording)
    if found.needs_choice and answers is None:
        raise ProofdeskError(f"{found.question} {HOW_TO_CHOOSE}. Nothing was changed.")
    mends = {MENDS: True} if answers == "again" and facts.revise(db, case_id, FAULTY, None) else {}
    facts.revise(db, case_id, CORRECTED, asdict(wording) | {AGAIN: answers == "again"} | mends)
    if answers == "again" and (correction := facts.current(db, case_id, CORRECTED)):
        asking_again.follow(db, case_id, correction.id)
    return found


def undo(db: Db, case_id: str) -> None:
    """Go back to the wording before the latest correction, and to the answers that it set aside."""
    require_study(db, "correct it")
    earlier = before_correction(db, case_id)
    last = standing(facts.history(db, case_id, CORRECTED))[-1]
    facts.revise(db, case_id, CORRECTED, asdict(earlier) | {UNDOES: last.id})
    if last.value.get(AGAIN):
        asking_again.follow(db, case_id, last.id)
    if last.value.get(MENDS) and (marks := [e.value for e in facts.history(db, case_id, FAULTY) if e.value]):
        facts.revise(db, case_id, FAULTY, marks[-1])


def before_correction(db: Db, case_id: str) -> Wording:
    """The wording that `undo` goes back to."""
    case, name = _case(db, case_id)
    if len(every := wordings.of_case(db, case).wordings) < 2:
        raise ProofdeskError(f"{name} has no correction to undo.")
    return every[-2]


def corrected_ids(db: Db) -> set[str]:
    """Among them are those of all tasks and tests that have a correction to undo."""
    return set(wordings.standing_corrections(db))


def library_task_ids(db: Db, among: Sequence[str]) -> set[str]:
    """Those of these tasks that are made from an entry in the Library."""
    return {each for key in (REFERENCE_TASK, TRAJECTORY) for each in facts.revisions(db, key, among)}


def _case(db: Db, case_id: str) -> tuple[Task | Check, str]:
    """With its name in tables."""
    check = get(db, Check, case_id)
    if (task := get(db, Task, check.task_id if check else case_id)) is None:
        raise ProofdeskError(f"This project has no task or test {case_id}.")
    return check or task, case_name(task.key, check.position if check else None)


def _check_correctable(db: Db, case_id: str, wording: Wording) -> None:
    require_study(db, "correct it")
    case, name = _case(db, case_id)
    if case.instruction and not wording.instruction.strip():
        raise ProofdeskError(f"{name} needs an instruction.")
    task_id = case.task_id if isinstance(case, Check) else case.id
    if library_task_ids(db, [task_id]):
        raise ProofdeskError(f"{name} is made from its entry in the Library. Edit it there.")
