"""Withdrawing or restoring one target, and saying in words what that does."""

from dataclasses import dataclass
from typing import Any

from ...judge.wording import counted, listed
from ...storage.queries import study_keys
from ...storage.rows import Db
from ...storage.withdrawal import marks
from ...storage.withdrawal.marks import Effect
from ..outline.items import complete_items
from .listing import ListedImport, list_imports
from .targets import Target

_NOUNS = {"task": "task", "task_check": "test", "system": "system", "item": "item"}


@dataclass(frozen=True, slots=True)
class Withdrawal:
    """What withdrawing the target does, or with `undo`, restoring it."""

    target: Target
    undo: bool
    effect: Effect
    later_imports: tuple[ListedImport, ...]
    """Those that rest on it."""

    @property
    def changes(self) -> bool:
        return self.target.withdrawn == self.undo

    @property
    def summary(self) -> str:
        if not self.changes:
            return f"Nothing changes: {self.target.title} is {'not ' * self.undo}withdrawn."
        effect = self.effect
        counts = [*((effect.rows[table], noun) for table, noun in _NOUNS.items()), (effect.answers, "answer")]
        counts.append((effect.rows["adjudication"], "ruling"))
        does = []
        if whole := [counted(number, noun) for number, noun in counts if number]:
            does.append(f"{'brings back' if self.undo else 'takes out'} {listed(whole)}")
        if effect.changed_answers:
            answers = counted(effect.changed_answers, "answer")
            does.append(f"revises {answers} again" if self.undo else f"undoes the revision of {answers}")
        if not does:
            cause = "what it rests on is withdrawn too" if self.undo else "other imports bring the same"
            does.append("changes no item or answer" + ("" if effect.rows else f": {cause}"))
        return f"{'Restoring' if self.undo else 'Withdrawing'} {self.target.title} {', and '.join(does)}."

    @property
    def resting(self) -> list[str]:
        """A sentence for each kind of later work that rests on it."""
        said, goes = [], "comes back" if self.undo else "goes"
        if repeats := self.effect.repeats:
            where = listed(f"{name} on {counted(number, 'task')}" for name, number in repeats.items())
            said.append(
                f"This makes repeated runs, which changes scores: there is another attempt of {where}. "
                "If that one was a replacement, withdraw it first or leave this withdrawn."
            )
        if work := self.effect.work:
            people = listed(f"{counted(number, 'answer')} by {name}" for name, number in work.items())
            said.append(f"People's work {goes} with it: {people}.")
        if later := self.later_imports:
            said.append(f"All or part of {listed(each.title for each in later)} {goes} with it.")
        if stale := self.effect.stale_rulings:
            said.append(f"{counted(stale, 'ruling')} on its answers will no longer count.")
        return said

    def to_json(self) -> dict[str, Any]:
        effect = self.effect
        return {
            self.target.kind: self.target.name,
            "withdrawn": not self.undo,
            "changed": self.changes,
            **{f"{noun}s": effect.rows[table] for table, noun in _NOUNS.items()},
            "answers": effect.answers,
            "revised": effect.changed_answers,
            "rulings": effect.rows["adjudication"],
            "later_work": {
                "people": dict(effect.work),
                "imports": [each.id for each in self.later_imports],
                "stale_rulings": effect.stale_rulings,
                "repeats": dict(effect.repeats),
            },
            "summary": self.summary,
            "warnings": self.resting,
        }


def foresee(db: Db, target: Target, *, undo: bool) -> Withdrawal:
    study_keys.require_study(db, "withdraw or restore anything")
    effect = marks.effect(db, target.ids, undo=undo)
    later = (each for each in list_imports(db) if target.kind == "import" and each.id in effect.imports)
    return Withdrawal(target, undo, effect, tuple(later))


def carry_out(db: Db, target: Target, *, undo: bool) -> None:
    study_keys.require_study(db, "withdraw or restore anything")
    (marks.restore if undo else marks.withdraw)(db, target.ids)
    complete_items(db)
