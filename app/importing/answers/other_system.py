"""A file that names no system, or no rater: does it correct earlier answers, or is it somebody else's?

No count of the changes can tell, since two systems may differ in one answer. So any change needs `--revise`.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ....judge.errors import ProofdeskError
from ....judge.spelling import name_key
from ....judge.wording import counted
from ....storage.formats.label_table import LabelRow
from ....storage.formats.problems import UnreadableError
from ....storage.formats.text import as_text
from ....storage.queries import imported, rulings
from ....storage.queries.names import NamedItem
from ....storage.rows import Db
from .checking import CheckedAnswer, Placed
from .revisions import has_value
from .source import Place

HOW_TO_REVISE = "If it corrects those answers, give --revise"
_HOW_TO_NAME = {
    "system": "If it is about another system's work, name that system with --system",
    "rater": "If it holds another rater's answers, name that rater with --rater",
}
_ITEMS_AT_ONCE = 500


class UnnamedChanges:
    """Counts the imported answers that a file would change without saying whose they are."""

    def __init__(self, db: Db, merged: Mapping[str, str], wider: Mapping[str, str], format: str) -> None:
        """`merged` and `wider` give the ids of raters and questions that stand for others."""
        self._db, self._merged, self._wider, self._format = db, merged, wider, format
        self._waiting: dict[str, list[tuple[Place, CheckedAnswer, str]]] = {}
        self._shared = self._changed = 0
        self._lacking = ""

    def add(self, item: NamedItem, answers: Sequence[Placed]) -> None:
        """`item` is one that the project has."""
        if unnamed := [(at, a, lacking) for at, a, _ in answers if (lacking := self._lacks(item, at, a))]:
            self._waiting[item.id] = unnamed
            if len(self._waiting) >= _ITEMS_AT_ONCE:
                self._count()

    def refuse_any(self, file_name: str) -> None:
        self._count()
        if self._changed:
            raise ProofdeskError(
                f"{file_name} names no {self._lacking}, and would change {self._changed:,} of "
                f"{counted(self._shared, 'answer')} from an earlier file. {_HOW_TO_NAME[self._lacking]}. "
                f"{HOW_TO_REVISE}.\nNothing was imported."
            )

    def _lacks(self, item: NamedItem, place: Place, answer: CheckedAnswer) -> str:
        """An annotator whom the file does not name is called after its format."""
        if not isinstance(place, LabelRow) and answer.stated.rater.name == self._format:
            return "rater"
        name = place.item if isinstance(place, LabelRow) else place.name
        return "system" if not place.system and name_key(name) == name_key(item.case) else ""

    def _count(self) -> None:
        histories = {
            (item_id, self._wider.get(question_id, question_id), self._merged.get(rater_id, rater_id), n): h
            for (item_id, question_id, rater_id, n), h in imported.histories(self._db, self._waiting).items()
        }
        ruled = rulings.current(self._db, among=self._waiting.keys())
        # Label Studio gives an annotation an id, which it keeps when it is edited.
        origins = {as_text(each[-1].details.get("origin")) for each in histories.values()} - {""}
        for item_id, answers in self._waiting.items():
            for place, answer, lacking in answers:
                question_id, rater_id, trial = answer.seat
                earlier = (
                    ruled.get((item_id, question_id))
                    if answer.kind == "ruling"
                    else histories.get((item_id, question_id, self._merged.get(rater_id, rater_id), trial))
                )
                if earlier and earlier[-1].status == "answered" and not earlier[-1].created_ms:
                    self._shared += 1
                    is_edited = as_text(answer.judgment.details.get("origin")) in origins
                    if is_edited or any(has_value(answer, each.value) for each in earlier):
                        continue
                    if lacking == "rater" or not _has_picture(place):
                        self._changed, self._lacking = self._changed + 1, lacking
        self._waiting.clear()


def _has_picture(place: Place) -> bool:
    """Another system's picture is refused when it is read."""
    with suppress(UnreadableError):
        return not isinstance(place, LabelRow) and bool(place.load and place.load())
    return False
