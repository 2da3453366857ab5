"""What every type of question has, and what a type may do in its own way."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, model_validator

from ..errors import ProofdeskError
from ..geometry import Box
from ..ids import content_id
from ..json_schema import Schema
from ..judgments import Judgment
from ..records import Level
from ..wording import counted, readable

Label = str | int | float
BoxReader = Callable[[Mapping[str, Any]], Box]
"""From a box in a model's own units to pixels of the screenshot."""
_SOME_ABSTAINED = 0.01


@dataclass(frozen=True, slots=True)
class ModelAnswer:
    """A judge's answer and its reason. A `value` of None is "cannot judge"."""

    value: Any
    reason: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)
    could_not_test: bool = False
    """Whether it has no `value` because of something that we withheld from the page."""


@dataclass(frozen=True, slots=True)
class TypeEditing:
    """How the protocol editor offers a type."""

    title: str
    start: Mapping[str, Any] = field(default_factory=dict)
    """The settings of a new question."""
    fields: tuple[str, ...] = ()
    """Of `aspects` and `range`, those that it has."""
    line: str = ""
    """What one of its options or levels is called, if it has any."""
    columns: tuple[str, ...] = ()
    """Of `key`, `meaning`, `worth` and `cost`, those that a line has."""
    implied: Mapping[str, Any] = field(default_factory=dict)
    """The settings that a question has if it leaves them out."""
    hint: str = ""


class Question(BaseModel):
    """A wording and a type of answer. Rewording makes a new `id`, so old answers keep their meaning.

    The fields are the settings that a protocol can give. An answer's *value* is JSON, as `check` returns it.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    type_name: ClassVar[str]
    editing: ClassVar[TypeEditing]
    plural: ClassVar[str]
    """What its answers are called."""
    is_graded: ClassVar[bool] = False
    """Whether its answer is a verdict or marks, and not a remark such as boxes or text."""
    is_about_turns: ClassVar[bool] = False
    """Whether it cannot be answered of an item that has no turns."""
    command_keys: ClassVar[str] = ""
    """Letters that its row uses besides its answers' keys, and so no answer in its protocol can."""
    reply_field: ClassVar[str]
    """The field of a model's reply that holds the answer."""
    orders: ClassVar[int] = 1
    """In how many orders a judge is shown the evidence, each in a request of its own."""

    name: str = Field(min_length=1)
    type: str = ""
    per: Level | None = None
    """The level of the items that it is asked of; None asks it of all."""
    title: str = ""
    prompt: str = ""
    options: tuple[str, ...] = ()
    """A choice's answers, lowest first; a rubric's aspects; the labels of boxes; severities; or causes."""
    prompts: tuple[str, ...] = ()
    """What is asked about each aspect of a rubric."""
    penalties: tuple[float, ...] = ()
    """What a problem of each severity costs."""
    zero_at: float | None = Field(default=None, gt=0)
    """The total of penalties at which the score, which starts at 1, reaches 0."""
    ordered: bool = True
    range: tuple[float, float] | None = None
    step: float = Field(default=1, gt=0)
    levels: tuple[str, ...] = ()
    """What each answer, mark or severity means."""
    keys: tuple[str, ...] = ()
    required: bool | None = None
    _answered_as: dict[str, str] | None = PrivateAttr(default=None)

    # Settings

    @model_validator(mode="before")
    @classmethod
    def _name_the_type(cls, data: Any) -> Any:
        return {"type": cls.type_name, **data} if isinstance(data, dict) else data

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        own = self.editing.start
        if (self.penalties or self.zero_at) and "penalties" not in own:
            raise ValueError('only type = "penalties" has penalties and zero_at')
        if self.prompts and ("aspects" not in self.editing.fields or len(self.prompts) != len(self.options)):
            raise ValueError("only a rubric has prompts, and then one for each of its options")
        if len({option.strip().casefold() for option in self.options} - {""}) < len(self.options):
            raise ValueError("options must be different from each other, and not blank")
        if ("range" in own) != (self.range is not None):
            raise ValueError("a scale or rubric, and nothing else, has a range, such as range = [1, 5]")
        self._check_settings()
        size = len(self.offered)
        for name, given in (("levels", self.levels), ("keys", self.keys)):
            if given and len(given) != size:
                raise ValueError(f"{name} has {len(given)} entries for {size} possible answers")
        if any(len(key) != 1 or not key.isalnum() for key in self.keys):
            raise ValueError("each of keys is one letter or digit")
        return self

    def _check_settings(self) -> None:
        """Raises `ValueError` if the settings do not suit the type."""

    @classmethod
    def fitted_to(cls, name: str, objects: Sequence[Any], stated_type: str) -> Self | None:
        """The question that a table answers, if the type that it states and its JSON values can tell."""
        return None

    @property
    def id(self) -> str:
        """What its answers name: its wording's id, or that of the wording which it corrects."""
        own = self.wording_id
        return (self._answered_as or {}).get(own, own)

    @property
    def wording_id(self) -> str:
        """Keys and `required` are left out: they do not change what an answer means."""
        return content_id("question", self.meaning())

    def answered_as(self, question_id: str) -> Self:
        """This wording, as a correction of another. A copy with other settings is a new question again."""
        copy = self.model_copy()
        copy._answered_as = None if question_id == self.wording_id else {self.wording_id: question_id}
        return copy

    def meaning(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True, exclude={"keys", "required"})

    @property
    def heading(self) -> str:
        return self.title or self.name[0].upper() + self.name[1:].replace("_", " ")

    @property
    def is_required(self) -> bool:
        return self.is_graded if self.required is None else self.required

    # Answers

    @property
    def labels(self) -> tuple[Label, ...]:
        """Every answer, lowest first, if they can be listed."""
        return ()

    @property
    def points(self) -> tuple[int | float, ...]:
        """Of a scale, or of each aspect of a rubric."""
        return ()

    @property
    def offered(self) -> tuple[Label, ...]:
        """What a rater picks from, and so what `levels` and `keys` describe."""
        return self.labels

    @property
    def rows(self) -> dict[str, "Question"]:
        """A rubric's aspects, each as a scale."""
        return {}

    def key_for(self, label: Label) -> str:
        """The key that picks one of `offered`: the protocol's own, or else its place."""
        place = self.offered.index(label)
        if self.keys:
            return self.keys[place].upper()
        return str(place + 1) if place < 9 else ""

    @abstractmethod
    def check(self, value: Any, *, unfinished: bool = False) -> Any:
        """`value` in its stored spelling. Raises `ProofdeskError` if this question does not accept it.

        An `unfinished` answer, in a draft, may lack some of its parts.
        """

    def accepts(self, value: Any, *, unfinished: bool = False) -> bool:
        try:
            self.check(value, unfinished=unfinished)
        except ProofdeskError:
            return False
        return True

    def accepts_from_model(self, value: Any) -> bool:
        """A benchmark's own parser may leave the scale, and its published scores depend on that."""
        return self.accepts(value)

    def from_text(self, text: str, read_json: Callable[[str], Any]) -> Any:
        """The value that a table's cell spells. It has yet to be checked."""
        return read_json(text)

    @property
    def stated_type(self) -> str:
        """A table's `question_type`. It is blank where the values alone show the type."""
        return self.type

    # Boxes

    @property
    def box_labels(self) -> tuple[str, ...] | None:
        """What a box may be labelled. None if its answers have no boxes."""
        return None

    def boxes(self, value: Any) -> list[Box]:
        """Those in an answer, which may be None."""
        return []

    def with_boxes(self, value: Any, boxes: Sequence[Box], *, waiting: int | None = None) -> Any:
        """The answer after its `boxes` were edited. A new box goes to its entry `waiting`."""
        return value

    def box_of_entry(self, value: Any, entry: int) -> int | None:
        """The place among `boxes` of the box of one entry in the answer's list, if that has one."""
        return entry

    # Turns

    def turns(self, value: Any) -> list[int]:
        """Those that an answer names, counted from 1. The answer may be None."""
        return []

    def check_turns(self, value: Any, count: int) -> None:
        """Raises `ProofdeskError` if an answer names a turn beyond the item's `count`."""
        if (last := max(self.turns(value), default=0)) > count:
            raise ProofdeskError(
                f"“{self.name}” names turn {last}, but the item has {counted(count, 'turn')}"
            )

    # Scores

    @property
    def is_ordered(self) -> bool:
        return self.ordered

    @property
    def is_yes_or_no(self) -> bool:
        """Whether it asks if something is so, such as looping, where YES may well be the bad answer."""
        return False

    def verdict(self, value: Any) -> str | None:
        """An answer that is a good YES, a PARTIAL or a bad NO, and so has that verdict's shape and colour."""
        return None

    @property
    def causes(self) -> tuple[str, ...]:
        """The reasons for going wrong that an answer can give."""
        return ()

    @property
    def scale(self) -> "Question":
        """The question whose labels its answers are compared by: itself, unless answers imply a score."""
        return self

    @property
    def score_rule(self) -> str:
        """How an answer implies a score, in words."""
        return ""

    def score(self, value: Any) -> float:
        """Of an answer to a scale, a rubric or a list of problems."""
        return float(value)

    def on_scale(self, value: Any) -> Any:
        """`value` as the nearest label of `scale`."""
        return value

    def parts(self, values: Iterable[Any]) -> dict[str, "Question"]:
        """A choice or scale for each part of an answer that is counted by itself. `values` are all given."""
        return self.rows

    @property
    def is_counted(self) -> bool:
        """Whether Results makes figures of its answers."""
        return bool(self.scale.labels or self.parts(()))

    def applies_to(self, level: Level, *, is_added: bool) -> bool:
        """An item that one question has `ADDED` stays out of the others' figures."""
        return self.per == level or (self.per is None and not (is_added and self.is_counted))

    def part_of(self, value: Any, part: str) -> Any:
        """An answer's label in one of its `parts`, or None."""
        return value.get(part) if isinstance(value, dict) else None

    @property
    def usual_score(self) -> dict[str, Any] | None:
        """The settings of its score in a protocol that nobody wrote. None if there is no evident one."""
        return None

    @property
    def labels_to_value(self) -> tuple[Label, ...]:
        """The labels that are no numbers, for each of which a protocol's score must give one."""
        return ()

    # Conflict

    @abstractmethod
    def gap(self, first: Any, second: Any) -> float:
        """Between two different answers: from 0 if they do not conflict, to 1 if they are opposites."""

    def severity(self, said: Sequence[Judgment]) -> float:
        """The widest `gap` among people's answers; a little if they agree but somebody abstained."""
        values = [each.value for each in said if each.status == "answered"]
        distinct = [value for place, value in enumerate(values) if value not in values[:place]]
        widest = max((self.gap(*pair) for pair in combinations(distinct, 2)), default=0)
        return widest or (_SOME_ABSTAINED if 0 < len(values) < len(said) else 0)

    def majority(self, said: Sequence[Judgment]) -> Label | None:
        """The label that more than half of those who answered gave."""
        votes = Counter(each.value for each in said if each.status == "answered" and self.labels)
        return next((label for label, count in votes.items() if 2 * count > votes.total()), None)

    def compares_with(self, other: "Question") -> bool:
        """Whether answers to the two can be counted together. It must hold both ways."""
        return self.type == other.type

    # Wording

    def in_words(self, value: Any) -> str:
        """An answer at a glance."""
        return readable(value)

    def captioned(self, value: Any) -> str:
        """An answer at a glance, among the answers to other questions."""
        return f"{self.heading} {self.in_words(value)}"

    def itemised(self, value: Any) -> list[str]:
        """What lies behind `in_words`, a line at a time."""
        return []

    @property
    def asked(self) -> str:
        return f"{self.heading}: {self.prompt}" if self.prompt else self.heading

    # Judges

    @property
    def is_judged_unasked(self) -> bool:
        """Whether a judge answers it in a run that names no questions."""
        return self.is_required

    @property
    def request_group(self) -> str:
        """An item's questions of one group are put to a model in one request."""
        return f"question {self.name}"

    @property
    def prompt_name(self) -> str:
        """The template of a model's instructions."""
        return self.name if self.name in ("outcome", "appearance") else "general"

    def instructions(self) -> list[str]:
        """The lines that tell a model the question and its answers."""
        return [self.asked, *self._described(self.reply_labels or self.offered or self.options)]

    def _described(self, names: Sequence[Label]) -> list[str]:
        if self.levels:
            return [f"- {name}: {level}" for name, level in zip(names, self.levels, strict=True)]
        return [f"Choose from: {', '.join(map(str, names))}."] if names else []

    def reply_advice(self, box_units: str) -> list[str]:
        """Lines for the end of a request. `box_units` says how to measure a box."""
        return [] if self.box_labels is None else [box_units]

    @property
    def reply_labels(self) -> tuple[Label, ...]:
        """`labels`, as a model names them."""
        return self.labels

    @abstractmethod
    def reply_schema(self, place: Mapping[str, Schema], turn: Schema) -> Schema:
        """Of `reply_field`. `place` has the fields that say where a box is, and `turn` is a turn's number."""

    def read_reply(self, said: Any, to_box: BoxReader) -> Any:
        """The value in a `reply_field` that fits the schema. Raises `ProofdeskError` if there is none."""
        return self.check(said)

    def read_returned(self, returned: Any, picture_id: str | None) -> Any:
        """The value that a Python judge returned. `picture_id` is the last picture that it was given."""
        return self.check(returned)

    def combine(self, answers: Sequence[ModelAnswer]) -> ModelAnswer:
        """A judge's one answer, from what it said in each of the `orders`."""
        return answers[0]


def matching(labels: Sequence[Label], value: Any) -> Label | None:
    """The label that `value` spells, whatever its letter case or rounding error."""
    if isinstance(value, str):
        spelled = value.strip().casefold()
        return next((each for each in labels if isinstance(each, str) and each.casefold() == spelled), None)
    numbers = (each for each in labels if not isinstance(each, str))
    return next((each for each in numbers if is_number(value) and abs(value - each) < 1e-9), None)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
