"""A conversation with a model, and its reply, in no provider's dialect."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Failure = Literal["refused", "blocked", "truncated", "empty", "invalid", "error"]
Outcome = Literal["ok"] | Failure
Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Picture:
    """Its bytes are made on demand: an estimate, or finding a stored reply, needs only `id` and the size."""

    id: str
    """The same for the same pixels."""
    width_px: int
    height_px: int
    media_type: Literal["image/png", "image/jpeg"]
    load: Callable[[], bytes] = field(repr=False, compare=False)


Part = str | Picture


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["user", "assistant"]
    parts: tuple[Part, ...]


@dataclass(frozen=True, slots=True)
class Chat:
    system: str
    messages: tuple[Message, ...]
    schema: Mapping[str, Any] | None = None
    """The JSON Schema that the reply should follow."""

    @property
    def pictures(self) -> list[Picture]:
        return [part for message in self.messages for part in message.parts if isinstance(part, Picture)]

    @property
    def text(self) -> str:
        said = (part for message in self.messages for part in message.parts if isinstance(part, str))
        return "\n\n".join((self.system, *said))

    def to_json(self) -> Json:
        """Everything that is sent, with each picture's id in place of its bytes."""
        messages = [
            {"role": m.role, "parts": [p if isinstance(p, str) else {"picture": p.id} for p in m.parts]}
            for m in self.messages
        ]
        return {"system": self.system, "messages": messages, "schema": self.schema}


@dataclass(frozen=True, slots=True)
class Usage:
    """None is a count that the server did not give."""

    input_tokens: int | None = None
    """Cached tokens included."""
    output_tokens: int | None = None
    """Reasoning included."""
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    outcome: Outcome
    text: str = ""
    why: str = ""
    """In plain words, for an outcome other than `ok`."""
    usage: Usage = field(default_factory=Usage)
    model: str = ""
    """As the server names it, which need not be the model asked for."""
