"""A table that names no system: does it correct an earlier one, or is it about another system's work?"""

from collections.abc import Mapping, Sequence

from ....judge.errors import ProofdeskError
from ....judge.spelling import name_key
from ....judge.wording import counted
from ....storage.queries import imported, rulings
from ....storage.rows import Db
from ....storage.withdrawal.ledger import Ledger
from .checking import CheckedAnswer, Placed
from .source import AnsweredItem

HOW_TO_SAY = (
    "If it is about another system's work, name that system with --system NAME. "
    "If it corrects those answers, give --revise"
)
_FEW_SHARE = 0.05
"""Two systems' results hardly ever differ in so small a share of the answers."""
_FEW = 3
_ITEMS_AT_ONCE = 500


class UnnamedChanges:
    """Counts the imported answers that a table would change in items whose system it does not give."""

    def __init__(self, db: Db, merged: Mapping[str, str], wider: Mapping[str, str]) -> None:
        """`merged` and `wider` give the ids of raters and questions that stand for others."""
        self._db, self._merged, self._wider = db, merged, wider
        self._waiting: dict[str, list[CheckedAnswer]] = {}
        self._shared = self._changed = 0

    def add(self, answered: AnsweredItem, answers: Sequence[Placed]) -> None:
        """`answered` is an item that the project has."""
        case = name_key(answered.item.case)
        if all(not row.system and name_key(row.item) == case for row in answered.rows):
            self._waiting[answered.item.id] = [answer for _, answer, _ in answers]
            if len(self._waiting) >= _ITEMS_AT_ONCE:
                self._count()

    def settle(self, file_name: str) -> list[str]:
        """A few changes are a correction, of which it returns a note. More raise `ProofdeskError`."""
        self._count()
        if not self._changed:
            return []
        is_same_file = any(part.source == file_name for part in Ledger(self._db).parts)
        few = _FEW if is_same_file else min(_FEW, self._shared // 3)
        if self._changed > max(1, few, _FEW_SHARE * self._shared):
            raise ProofdeskError(
                f"{file_name} names no system, and would change {self._changed:,} of {self._shared:,} "
                f"answers from an earlier file. {HOW_TO_SAY}.\nNothing was imported."
            )
        return [
            f"The file names no system, so it corrects {counted(self._changed, 'answer')} from an earlier "
            "file. If it is about another system's work, import it with --system NAME instead."
        ]

    def _count(self) -> None:
        histories = {
            (item_id, self._wider.get(question_id, question_id), self._merged.get(rater_id, rater_id), n): h
            for (item_id, question_id, rater_id, n), h in imported.histories(self._db, self._waiting).items()
        }
        ruled = rulings.current(self._db, among=self._waiting.keys())
        for item_id, answers in self._waiting.items():
            for answer in answers:
                question_id, rater_id, trial = answer.seat
                earlier = (
                    ruled.get((item_id, question_id))
                    if answer.kind == "ruling"
                    else histories.get((item_id, question_id, self._merged.get(rater_id, rater_id), trial))
                )
                if earlier and earlier[-1].status == "answered" and not earlier[-1].created_ms:
                    self._shared += 1
                    self._changed += all(each.value != answer.judgment.value for each in earlier)
        self._waiting.clear()
