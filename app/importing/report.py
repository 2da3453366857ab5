"""What an import added, found already there, and left out."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from ...judge.protocol import Protocol
from ...judge.wording import counted, listed
from ...storage.formats.account import files_in_words
from ...storage.formats.label_columns import AnswererKind, TableColumn
from ...storage.formats.problems import Problem
from ...storage.formats.source import Entry

State = Literal["present", "missing", "already there", "unreadable", "different"]
"""What became of one imported case. A `different` one is not what the project holds under its name."""

KINDS = ("tasks", "systems", "attempts", "turns", "items", "judgments")
KIND_WORDS = {"human": "person", "model": "model", "ruling": "ruling"}

_RATERS_SHOWN = 50
_CORRECTED_SHOWN = 3


@dataclass(slots=True)
class ImportReport:
    """`added` and `already_there` count what `Project.status` counts. In a dry run they say what would be."""

    format: str
    dry_run: bool
    added: Counter[str] = field(default_factory=Counter)
    already_there: Counter[str] = field(default_factory=Counter)
    completed: int = 0
    """Items that were there, and got more of their evidence."""
    revised: int = 0
    """Answers from an earlier table that this one changed."""
    unanswered: int = 0
    """Abstentions and failures that were added."""
    other_records: int = 0
    """Rows that a whole project added besides judgments, such as its rulings, judges and golden pages."""
    rulings: int = 0
    categorised: int = 0
    """Items that a table gave a category."""
    joined: int = 0
    """Items of earlier tables whose answers moved to this run's items."""
    corrected: list[str] = field(default_factory=list)
    """The names of the tasks and tests that get the files' wording."""
    asked_again: int = 0
    """Their items that are open again."""
    needs_choice: bool = False
    """Whether the user has to say, or has said, if answers hold under a new wording."""
    protocols: dict[str, Protocol] = field(default_factory=dict, repr=False)
    """By benchmark, those that replace the one in force."""
    under_earlier_wording: int = 0
    """Answers that the import added to, or left with, a question that is not in force."""
    raters: Counter[tuple[str, AnswererKind | None]] = field(default_factory=Counter)
    """How many answers each name and kind has in the files. The kind is None while it is in doubt."""
    columns: list[TableColumn] = field(default_factory=list)
    left_out: int = 0
    problems: list[Problem] = field(default_factory=list)
    """Why each record was left out, and what is missing from the others."""
    only_in_tasks: int = 0
    """Tasks in `--tasks` of which the run has no trace, counted for each system."""
    files_used: int = 0
    files_left_out: list[str] = field(default_factory=list)
    """The paths of those in the chosen folder that the format did not read."""
    notes: list[str] = field(default_factory=list)
    cases: dict[str, dict[str, State]] = field(default_factory=dict, repr=False)
    """The state of each case, by system and case."""

    @property
    def changes(self) -> bool:
        changed = (
            self.completed,
            self.revised,
            self.categorised,
            self.joined,
            self.protocols,
            self.corrected,
        )
        return any((self.added.total(), self.unanswered, self.rulings, self.other_records, *changed))

    def leave_out(self, *problems: Problem) -> None:
        self.left_out += len(problems)
        self.problems += problems

    def note_absent(self, task_keys: Sequence[str], *, are_counted: bool) -> None:
        self.only_in_tasks = len(task_keys)
        if task_keys:
            effect = (
                "Each counts as never run."
                if are_counted
                else "They are in no score. If the run was given them, count them with --all-tasks."
            )
            number = counted(len(task_keys), "task")
            self.notes.append(f"Only in the task file: {number}, such as {task_keys[0]}. {effect}")

    def account_for(self, chosen: Entry, tasks: Entry | None) -> None:
        """Say what became of the input, once it has all been read."""
        account, explained = chosen.source.account, {problem.file for problem in self.problems}
        self.files_used = len(account.used - explained)
        self.files_left_out = chosen.unused_files()
        self.notes += account.notes()
        if tasks:
            self.notes += tasks.source.account.notes()
            read = {tasks.source.location / path for path in tasks.source.account.used}
            self.files_left_out = [p for p in self.files_left_out if chosen.source.location / p not in read]
        if empty := sorted(account.empty - explained):
            self.notes.append(f"Empty: {files_in_words(empty)}.")
        if unused := self.files_left_out:
            count = counted(len(unused), "file")
            self.notes.append(f"Left out: {count} not read as {self.format}: {files_in_words(unused)}.")

    def mark(self, system: str, case: str, state: State) -> None:
        self.cases.setdefault(system, {}).setdefault(sys.intern(case), state)  # systems share their cases

    def summary(self) -> str:
        """What the import did, in a sentence or two."""
        counts = [counted(self.added[kind], kind.removesuffix("s")) for kind in KINDS if self.added[kind]]
        counts += [f"{counted(self.unanswered, 'reply')} with no answer"] if self.unanswered else []
        counts += [counted(self.rulings, "ruling")] if self.rulings else []
        counts += [counted(self.other_records, "record")] if self.other_records and not counts else []
        would = self.dry_run
        sentences = [
            counts and f"{'Will add' if would else 'Added'} {listed(counts)}.",
            self.completed
            and f"{'Will complete' if would else 'Completed'} {counted(self.completed, 'item')}.",
            self.revised and f"{'Will revise' if would else 'Revised'} {counted(self.revised, 'judgment')}.",
            self.categorised
            and f"{'Will give' if would else 'Gave'} {counted(self.categorised, 'item')} a category.",
            self.joined
            and f"Earlier labels {'will join' if would else 'joined'} {counted(self.joined, 'item')}.",
            self.corrected and f"{'Will correct' if would else 'Corrected'} {self._corrected_in_words()}.",
            self.asked_again and f"That opens {counted(self.asked_again, 'item')} again.",
            self.protocols and f"{'Will replace' if would else 'Replaced'} the protocol.",
            not (self.changes or self.needs_choice) and "Nothing new: the project has it all.",
            self.left_out and f"{counted(self.left_out, 'record')} left out.",
        ]
        return " ".join(each for each in sentences if isinstance(each, str))

    def _corrected_in_words(self) -> str:
        shown, more = self.corrected[:_CORRECTED_SHOWN], len(self.corrected) - _CORRECTED_SHOWN
        return f"the wording of {listed([*shown, f'{more:,} more'] if more > 0 else shown)}"

    def raters_in_words(self) -> str:
        named = [f"{name} ({KIND_WORDS[kind]})" for name, kind in self.raters if kind]
        more = [f"{len(named) - _RATERS_SHOWN:,} more"] if len(named) > _RATERS_SHOWN else []
        return f"Raters: {listed([*named[:_RATERS_SHOWN], *more])}." if named else ""

    def to_json(self) -> dict[str, Any]:
        return {
            "format": self.format,
            "dry_run": self.dry_run,
            "added": {kind: self.added[kind] for kind in KINDS},
            "already_there": {kind: self.already_there[kind] for kind in KINDS},
            "completed": self.completed,
            "revised": self.revised,
            "unanswered": self.unanswered,
            "rulings": self.rulings,
            "categorised": self.categorised,
            "joined": self.joined,
            "corrected": self.corrected,
            "asked_again": self.asked_again,
            "under_earlier_wording": self.under_earlier_wording,
            "raters": [
                {"name": name, "kind": kind, "answers": count} for (name, kind), count in self.raters.items()
            ],
            "left_out": self.left_out,
            "only_in_tasks": self.only_in_tasks,
            "files_used": self.files_used,
            "files_left_out": self.files_left_out,
            "systems": {system: dict(Counter(states.values())) for system, states in self.cases.items()},
            "problems": [asdict(problem) for problem in self.problems],
            "notes": self.notes,
        }
