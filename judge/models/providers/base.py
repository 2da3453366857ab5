"""What every dialect provides, and forgiving access to bodies whose shape cannot be trusted."""

import base64
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar
from urllib.parse import urlsplit

from ..chat import Chat, Json, Outcome, Picture, Reply, Usage
from ..settings import Endpoint

Encode = Callable[[Picture], str]
_MAX_COUNT = 2**31


def in_base64(picture: Picture) -> str:
    return base64.b64encode(picture.load()).decode("ascii")


class Provider(ABC):
    backoff_s: ClassVar[tuple[float, float]] = (0.5, 8)
    """The first and the longest wait between tries, as in the provider's own SDK."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint

    @property
    @abstractmethod
    def chat_url(self) -> str: ...

    @property
    @abstractmethod
    def models_url(self) -> str: ...

    @abstractmethod
    def headers(self, key: str | None) -> dict[str, str]: ...

    @abstractmethod
    def read(self, body: Json) -> Reply:
        """The meaning of a body that came with HTTP 200."""

    @abstractmethod
    def _body(self, chat: Chat, encode: Encode) -> Json: ...

    def body(self, chat: Chat, encode: Encode = in_base64) -> Json:
        return _merged(self._body(chat, encode), self.endpoint.extra)

    def model_names(self, body: Any) -> list[str]:
        return [name for model in list_at(body, "data") if (name := text_at(model, "id"))]

    def retries(self, status: int) -> bool:
        return status in (408, 409, 429) or status >= 500

    def picture_tokens(self, width_px: int, height_px: int) -> int:
        """An estimate: a token for each patch of 28 px."""
        return math.ceil(width_px / 28) * math.ceil(height_px / 28)

    def input_tokens(self, chat: Chat) -> int:
        """An estimate, since only the server has the tokenizer."""
        return text_tokens(chat) + sum(self.picture_tokens(p.width_px, p.height_px) for p in chat.pictures)

    def _url(self, version: str, path: str) -> str:
        """`version` is added to an address that names none, so that a bare host works."""
        parts = urlsplit(self.endpoint.base_url)
        root = parts.path if "/v1" in parts.path else parts.path + version
        return parts._replace(path=root + path).geturl()


def text_tokens(chat: Chat) -> int:
    return math.ceil(len(chat.text.encode(errors="replace")) / 4)


def finished(
    stop: str, meanings: Mapping[str, Outcome], *, text: str, usage: Usage, model: str, detail: str = ""
) -> Reply:
    """The reply that ended for the reason `stop`. A reason that we do not know is a failure."""
    outcome = meanings.get(stop, "error")
    if outcome == "ok" and not text.strip():
        outcome = "empty"
    why = {
        "ok": "",
        "empty": "The model replied with no text.",
        "truncated": f"The reply was cut off ({stop}). Raise the judge's limit on reply tokens.",
        "refused": "The model refused to answer.",
        "blocked": f"The provider's filter blocked it ({stop}).",
        "invalid": "The provider could not make the reply fit its format.",
        "error": f"The reply ended for an unexpected reason ({stop or 'none given'}).",
    }[outcome]
    return Reply(outcome, text, f"{why} {detail}".strip(), usage, model)


def at(data: Any, *path: str | int) -> Any:
    """The value at `path`, or None if the body is not shaped like that."""
    for step in path:
        if isinstance(step, int):
            data = data[step] if isinstance(data, list) and step < len(data) else None
        else:
            data = data.get(step) if isinstance(data, dict) else None
    return data


def text_at(data: Any, *path: str | int) -> str:
    return value if isinstance(value := at(data, *path), str) else ""


def list_at(data: Any, *path: str | int) -> list[Any]:
    return value if isinstance(value := at(data, *path), list) else []


def count_at(data: Any, *path: str | int) -> int | None:
    value = at(data, *path)
    return value if type(value) is int and 0 <= value < _MAX_COUNT else None


def given(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value not in (None, "", {})}


def _merged(base: Json, extra: Mapping[str, Any]) -> Json:
    merged = dict(base)
    for name, value in extra.items():
        both_objects = isinstance(value, dict) and isinstance(base.get(name), dict)
        merged[name] = _merged(base[name], value) if both_objects else value
    return merged
