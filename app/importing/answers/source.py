"""What the pipeline needs from a file of answers, whatever its format."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from ....judge.assets import Asset
from ....judge.geometry import Box
from ....judge.judgments import Secret, Status
from ....judge.questions import Question
from ....judge.records import Attempt, System, Task, Turn
from ....judge.spelling import number_in
from ....storage.formats.annotations.annotated import AnnotatedPicture
from ....storage.formats.label_columns import AnswererKind
from ....storage.formats.label_table import LabelRow
from ....storage.formats.problems import Problem
from ....storage.queries.names import NamedItem
from ....storage.rows import Db

Place = LabelRow | AnnotatedPicture
"""Where in a file an answer stands."""
REMEMBERED = 4096
"""How many different answers are kept at hand, so that a repeated one need not be worked out again."""


class StatedRater(NamedTuple):
    name: str
    kind: AnswererKind | None
    """None if the file does not say."""
    header: str = ""
    """Of the table's column that gives the name."""


@dataclass(frozen=True, slots=True, eq=False)
class StatedAnswer:
    """An answer as a file has it, not yet checked against its question. Many rows may share one."""

    rater: StatedRater
    question: str
    value: str | list[Box] | None
    status: Status | None = None
    """Without a value. By default a person abstained, and a model failed."""
    seen: Sequence[Secret] = ()
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Further fields of `Judgment`, such as `reason`."""
    written: str = ""
    """The value before `--map` renamed it."""
    question_type: str = ""


Statement = tuple[Place, StatedAnswer, str]
"""With its note, which is kept apart since notes seldom repeat."""


@dataclass(slots=True)
class AnsweredItem:
    item: NamedItem
    records: list[object] = field(default_factory=list)
    """What makes the item, if it is new."""
    pictures: list[AnnotatedPicture] = field(default_factory=list)
    category: str = ""
    rows: Sequence[LabelRow] = ()


@dataclass(frozen=True, slots=True)
class MatchedPicture:
    """A picture that fits its item, and the id that its boxes name."""

    picture: AnnotatedPicture
    image_id: str | None
    asset: Asset | None


class AnswerSource(ABC):
    """A file's answers, sorted by the items that they are about."""

    benchmark: ClassVar[str]
    """Of the items that it makes."""
    question_advice: ClassVar[str] = ""
    """Follows the message that an item has no question called `{name}`."""
    shared_kinds: ClassVar[tuple[type, ...]] = (Task, System, Attempt, Turn)
    """The kinds of record that two of its items may both bring."""
    item_count: int
    has_own_items: bool
    """Whether any item is of `benchmark`."""

    def __init__(self) -> None:
        self.faults: dict[str, Problem] = {}
        """What makes the file invalid, by cause. An import writes nothing if there are any."""

    def refuse(self, fault: Problem) -> None:
        """Of those with one cause, the first in the file is kept."""
        self.faults[fault.cause] = min(self.faults.get(fault.cause, fault), fault, key=file_order)

    @abstractmethod
    def items(self, *, in_any_order: bool = False) -> Iterator[AnsweredItem]:
        """In the file's order, unless another is allowed and is quicker to store."""

    def to_check_first(self) -> Iterable[AnsweredItem]:
        """Where an invalid answer stops the import before anything is written. Elsewhere it is left out."""
        return ()

    def to_compare(self) -> Iterable[tuple[NamedItem, Iterable[Statement]]]:
        """Its answers to the project's items, where they are not among those to check first."""
        return ()

    @abstractmethod
    def raters(self) -> Counter[StatedRater]:
        """With the number of their answers."""

    @abstractmethod
    def questions(self, known: Mapping[str, Question]) -> Iterable[Question]:
        """Those that its own items need: each is new, or replaces the `known` one of its name."""

    @abstractmethod
    def answers(
        self, db: Db, answered: AnsweredItem, pictures: Sequence[MatchedPicture]
    ) -> Iterable[Statement]:
        """Asked once the questions are settled, with those of the item's pictures that fit it."""


class ValueMapping:
    """The user's `--missing` and `--map`, which ignore letter case."""

    def __init__(self, missing: Sequence[str], renamed: Mapping[str, str]) -> None:
        self._missing = {_folded(word) for word in missing}
        self._renamed = {_folded(word): label.strip() for word, label in renamed.items()}

    def renamed(self, word: str) -> str:
        return self._renamed.get(_folded(word), word) if self._renamed else word

    def value(self, written: str) -> str | None:
        """None for a word that means no answer."""
        return None if self._missing and _folded(written) in self._missing else self.renamed(written)


def file_order(problem: Problem) -> tuple[str, int]:
    return problem.file, problem.line or 0


def mapping_advice(word: str) -> str:
    word = word if word.replace("_", "").isalnum() else f'"{word[:40]}"'
    return f"If it means no answer, give --missing {word}; to rename it, --map {word}=LABEL"


def _folded(word: str) -> str:
    """`1` and `1.0` are one word, as a spreadsheet may write either."""
    return word.strip().casefold() if (number := number_in(word)) is None else str(number)
