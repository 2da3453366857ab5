"""Identifiers: a hash for what can be derived twice, a UUIDv7 for what happens once."""

import hashlib
import json
import secrets
import time
from collections.abc import Callable
from typing import Any

_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), allow_nan=False)


def canonical(value: Any) -> str:
    """One spelling of a JSON value. It is ASCII, so every database and locale can hold it."""
    return _CANONICAL.encode(value)


def content_id(*parts: Any) -> str:
    """128 bits of the SHA-256 of `canonical(parts)`."""
    return _digest(canonical(parts))


def content_ids(*parts: Any) -> Callable[..., str]:
    """Gives `content_id(*parts)` with its arguments in place of each `...`, and spells the rest only once."""
    spelled = ("%s" if part is ... else canonical(part).replace("%", "%%") for part in parts)
    template = f"[{','.join(spelled)}]"
    return lambda *given: _digest(template % tuple(map(_CANONICAL.encode, given)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def event_id() -> str:
    """A UUIDv7 (RFC 9562, section 5.7) as 32 hex digits."""
    bits = now_ms() << 80 | 0x7 << 76 | secrets.randbits(12) << 64 | 0b10 << 62 | secrets.randbits(62)
    return f"{bits:032x}"


def now_ms() -> int:
    return time.time_ns() // 1_000_000
