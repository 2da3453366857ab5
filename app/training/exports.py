"""Judged attempts as TRL's conversational datasets: `messages`; or `prompt`, `chosen` and `rejected`."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, permutations
from pathlib import Path
from typing import Any

from ...judge.agents.replies import as_text
from ...judge.errors import ProofdeskError
from ...judge.facts import SITE
from ...judge.records import Attempt, Task
from ...judge.repair.runs import TRAJECTORY
from ...storage.queries import evidence, facts, references
from ...storage.rows import Db, get_all
from ...storage.store import Store
from .grades import Grades
from .lines import write_lines

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class _Example:
    task: Task
    system: str
    answer: str

    @property
    def prompt(self) -> list[Json]:
        return [{"role": "user", "content": self.task.instruction}]

    @property
    def reply(self) -> list[Json]:
        return [{"role": "assistant", "content": self.answer}]


class _Examples:
    def __init__(self, db: Db) -> None:
        self._db, self._names = db, facts.system_names(db)
        self._tasks = {task.id: task for task in get_all(db, Task)}
        ordered = sorted(get_all(db, Attempt), key=lambda each: (self._tasks[each.task_id].key, each.id))
        self.attempts = {attempt.id: attempt for attempt in ordered}
        self._need_more = facts.values(db, TRAJECTORY).keys() | {
            task_id for task_id, task in references.definitions(db).items() if task.references
        }
        self.left_out: Counter[str] = Counter()

    def of(self, attempt_id: str) -> _Example | None:
        """None, with the reason counted, unless the instruction alone led to a page."""
        attempt, db = self.attempts[attempt_id], self._db
        task = self._tasks[attempt.task_id]
        written = (turn.site_id for turn in reversed(evidence.track(db, attempt_id, None)) if turn.site_id)
        if task.id in self._need_more:
            self.left_out["needs pictures or a starting page"] += 1
        elif not task.instruction.strip():
            self.left_out["no instruction"] += 1
        elif site_id := facts.value(db, attempt_id, SITE) or next(written, None):
            return _Example(
                task, self._names.get(attempt.system_id or "", ""), as_text(evidence.site(db, site_id))
            )
        else:
            self.left_out["no page"] += 1
        return None

    def write(self, out: Path, rows: Iterator[Json]) -> Json:
        if (first := next(rows, None)) is None:
            reasons = (
                ", ".join(f"{why}: {count:,}" for why, count in self.left_out.items()) or "no candidates"
            )
            raise ProofdeskError(
                f"There is nothing to export ({reasons}). People's answers count, unless a rater is named."
            )
        lines = (json.dumps(row, ensure_ascii=False).encode(errors="replace") for row in chain([first], rows))
        return {"rows": write_lines(out, lines), "left_out": dict(self.left_out)}


def export_chats(store: Store, out: Path, at_least: Mapping[str, str | float], rater: str | None) -> Json:
    if not at_least:
        raise ProofdeskError("Give a filter, such as appearance=3.")
    grades = Grades(store, rater)
    bars = [(grades.scores(question), grades.worth(question, bar)) for question, bar in at_least.items()]

    def rows(examples: _Examples) -> Iterator[Json]:
        for each in examples.attempts:
            if any(each not in scores for scores, _ in bars):
                examples.left_out["not fully graded"] += 1
            elif not all(scores[each] >= bar for scores, bar in bars):
                examples.left_out["below the filter"] += 1
            elif found := examples.of(each):
                yield {"messages": found.prompt + found.reply, "task": found.task.key, "system": found.system}

    with store.read() as db:
        examples = _Examples(db)
        return examples.write(out, rows(examples))


def export_pairs(store: Store, out: Path, question: str | None, gap: float | None, rater: str | None) -> Json:
    if gap is not None and not (question and gap > 0):
        raise ProofdeskError("Pairing by scores needs a question, and a gap above 0.")
    grades = Grades(store, rater)
    with store.read() as db:
        examples = _Examples(db)
        pairs = (
            _apart(examples.attempts, grades.scores(question), gap)
            if question and gap
            else grades.votes(question)
        )
        return examples.write(out, _pair_rows(examples, pairs))


def _apart(
    attempts: Mapping[str, Attempt], scores: Mapping[str, float], gap: float
) -> Iterator[tuple[str, str]]:
    by_task = defaultdict(list)
    for attempt in attempts.values():
        if attempt.id in scores:
            by_task[attempt.task_id].append(attempt.id)
    for rivals in by_task.values():
        yield from ((a, b) for a, b in permutations(rivals, 2) if round(scores[a] - scores[b], 6) >= gap)


def _pair_rows(examples: _Examples, pairs: Iterator[tuple[str, str] | None]) -> Iterator[Json]:
    for pair in pairs:
        if pair is None:
            examples.left_out["no winner"] += 1
        elif (winner := examples.of(pair[0])) and (loser := examples.of(pair[1])):
            if winner.answer == loser.answer:
                examples.left_out["same source"] += 1
                continue
            yield {
                "prompt": winner.prompt,
                "chosen": winner.reply,
                "rejected": loser.reply,
                "task": winner.task.key,
                "chosen_system": winner.system,
                "rejected_system": loser.system,
            }
