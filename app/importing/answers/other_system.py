"""A file that names no system, or no rater: does it correct earlier answers, or is it somebody else's?

Two systems may differ in one answer, so any change needs `--revise`, unless an imported table returns under
its own name with a few cells mended.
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
from ....storage.withdrawal.ledger import Ledger
from .checking import CheckedAnswer, Placed
from .revisions import has_value
from .source import Place

HOW_TO_REVISE = "If it corrects those answers, give --revise"
_HOW_TO_NAME = {
    "system": "If it is about another system's work, name that system with --system",
    "rater": "If it holds another rater's answers, name that rater with --rater",
}
_FEW, _FEW_SHARE = 3, 0.05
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

    def settle(self, file_name: str) -> list[str]:
        """Returns a note if a table was mended. Any other change raises `ProofdeskError`."""
        self._count()
        if not self._changed:
            return []
        if not self._is_mended_table(file_name):
            raise ProofdeskError(
                f"{file_name} names no {self._lacking}, and would change {self._changed:,} of "
                f"{counted(self._shared, 'answer')} from an earlier file. {_HOW_TO_NAME[self._lacking]}. "
                f"{HOW_TO_REVISE}.\nNothing was imported."
            )
        return [
            f"The file names no system, so it corrects {counted(self._changed, 'answer')} from an earlier "
            "file. If it is about another system's work, import it with --system NAME instead."
        ]

    def _is_mended_table(self, file_name: str) -> bool:
        is_few = self._changed <= max(_FEW, _FEW_SHARE * self._shared)
        sources = (part.source for part in Ledger(self._db).parts)
        return self._format == "labels" and is_few and file_name in sources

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
