"""The record of one request to a model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..ids import content_id
from .chat import Chat, Outcome

if TYPE_CHECKING:
    from .settings import Endpoint


@dataclass(frozen=True, slots=True)
class Call:
    id: str
    request_hash: str
    owner: str
    """The id of the judge, or agent, that asked."""
    subject: str
    """The id of the item, or attempt, that it asked about."""
    outcome: Outcome
    why: str
    text: str
    model: str
    http_status: int | None
    body: str
    """The reply as it came, less any key."""
    request: Mapping[str, Any]
    """The chat, `max_tokens`, our `estimated_tokens`, the server's `cache_write_tokens`, `context_tokens`."""
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None
    reasoning_tokens: int | None
    cost: float | None
    tries: int
    duration_ms: int
    created_ms: int


@dataclass(frozen=True, slots=True)
class Spending:
    """Sums over the calls that gave counts; `uncounted` is how many replies gave none."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    uncounted: int = 0


def request_hash(endpoint: "Endpoint", chat: Chat, *purpose: str | int) -> str:
    """Equal for equal requests with one `purpose`, which tells subjects and deliberate repeats apart."""
    from .settings import Endpoint  # every project loads `Call`, and few ask a model

    sent = endpoint.model_dump(mode="json", include=set(Endpoint.model_fields), exclude_defaults=True)
    return content_id("request", sent, chat.to_json(), purpose)
