"""Who answered what. An answer is revised by adding a row, never by changing one."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

from .errors import ProofdeskError
from .ids import content_id, content_ids, event_id, now_ms

RaterKind = Literal["human", "model"]
Status = Literal["answered", "abstained", "failed", "retracted"]
Selection = Literal["unknown", "queue", "picked", "assigned", "audit", "suspected"]
"""Why an item was put to a rater."""
Secret = Literal["system", "answers", "unknown"]
"""What a blind rater has not seen: the system's name, or another rater's answer. `unknown` may be either."""
PERSON, JUDGE = "person:", "judge:"
"""Put before a name that a person and a judge share."""
_SEEN = "seen"


@dataclass(frozen=True, slots=True)
class Rater:
    id: str
    kind: RaterKind
    name: str
    settings: Mapping[str, Any]
    """For a model, everything that decides its answers."""

    @classmethod
    def of(cls, kind: RaterKind, name: str, settings: Mapping[str, Any] | None = None) -> Self:
        """Known by name, so that one person on two computers, or in an imported table, is one rater."""
        if not (name := name.strip()):
            raise ProofdeskError("A rater needs a name.")
        return cls(content_id("rater", kind, name, dict(settings or {})), kind, name, settings or {})

    @property
    def examples(self) -> list[dict[str, str]]:
        """Of a judge: the fields of each `JudgeExample` in its prompt."""
        return list(self.settings.get("examples", ()))

    @property
    def bare_name(self) -> str:
        """`local` for a judge's first version, as it is stored, and `local@2` for the second."""
        return self._name_marking_first("")

    @property
    def numbered_name(self) -> str:
        """`local@1` for a judge's first version, as it reads beside a second, `local@2`."""
        return self._name_marking_first("@1")

    def _name_marking_first(self, mark: str) -> str:
        version = self.name.removesuffix("-tester") if "tester_of" in self.settings else self.name
        judge, role = version.removesuffix("@1"), self.name.removeprefix(version)
        return self.name if "@" in judge else judge + mark + role


def shared_name(name: str) -> ProofdeskError:
    return ProofdeskError(
        f"“{name}” is the name of a person and of a judge. Say {PERSON}{name} or {JUDGE}{name}."
    )


class Cell(NamedTuple):
    """The place of one answer; `trial` counts a model's repeats."""

    item_id: str
    question_id: str
    rater_id: str
    trial: int = 0


@dataclass(frozen=True, slots=True)
class Judgment:
    """One revision of a cell. The highest `(revision, id)` is current; clocks decide nothing.

    Only an `answered` judgment has a value. `reason` says why another has none.
    """

    item_id: str
    question_id: str
    rater_id: str
    trial: int = 0
    status: Status = "answered"
    value: Any = None
    reason: str = ""
    note: str = ""
    """A person's note or a model's rationale."""
    blind: bool = True
    selection: Selection = "unknown"
    probability: float | None = None
    stratum: str = ""
    duration_ms: int | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    id: str = ""
    revision: int = 1
    created_ms: int | None = None

    def __post_init__(self) -> None:
        if (self.status == "answered") == (self.value is None):
            raise ValueError(f"a judgment that is {self.status} cannot have the value {self.value!r}")

    @property
    def cell(self) -> Cell:
        return Cell(self.item_id, self.question_id, self.rater_id, self.trial)

    @property
    def seen(self) -> frozenset[Secret]:
        """Why it is not blind: what the rater had been shown of the item. Empty for a blind answer."""
        return frozenset(() if self.blind else self.details.get(_SEEN) or ("unknown",))

    @property
    def stated_details(self) -> dict[str, Any]:
        """The part of `details` that the rater said."""
        return {key: value for key, value in self.details.items() if key != _SEEN}

    def having_seen(self, secrets: Iterable[Secret]) -> Self:
        """This answer as given by someone who had seen these too."""
        seen = self.seen.union(secrets)
        known = {_SEEN: sorted(seen)} if seen - {"unknown"} else {}
        return replace(self, blind=not seen, details=self.stated_details | known)

    def following(self, before: "Judgment | None") -> Self:
        """This answer as given now, replacing `before`."""
        return replace(
            self, id=event_id(), revision=before.revision + 1 if before else 1, created_ms=now_ms()
        )

    def imported(self) -> Self:
        """This answer with an id that is the same whoever imports it."""
        return replace(self, id=content_id(*self._identity(self.item_id, self.note)))

    def imported_ids(self) -> Callable[[str, str], str]:
        """By an item's id and a note, the id that `imported` gives this answer with those."""
        return content_ids(*self._identity(..., ...))

    def _identity(self, item_id: object, note: object) -> tuple[object, ...]:
        cell = (item_id, self.question_id, self.rater_id, self.trial, self.revision)
        return ("judgment", *cell, self.status, self.value, self.reason, note, self.blind, dict(self.details))


class SharedJudgment(NamedTuple):
    """The judgment `like`, but for these fields. A table repeats a few answers, and this is quick to make."""

    like: Judgment
    id: str
    item_id: str
    note: str

    @property
    def rater_id(self) -> str:
        return self.like.rater_id
