"""One HTTP exchange with a model server. Waiting and trying again are the caller's."""

import base64
import json
import queue
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urljoin

import httpx

from ..errors import ProofdeskError
from ..network import NETWORK_ERRORS, http_client
from .chat import Chat, ChatPicture, ChatReply
from .faults import Fault, diagnose, diagnose_connection
from .providers import provider_for
from .providers.base import at, count_at, list_at, text_at
from .settings import Endpoint

_CONNECT_TIMEOUT_S = 10
_SHORTEST_SECRET = 8
"""A shorter key is a placeholder, such as "x", and blanking it would garble replies."""


@dataclass(frozen=True, slots=True)
class HttpExchange:
    reply: ChatReply
    fault: Fault | None = None
    http_status: int | None = None
    body: str = ""
    unreachable: bool = False
    context_tokens: int | None = None
    """The most that the model can hold, if its server tells."""

    @property
    def maybe_billed(self) -> bool:
        """A request that timed out may still have been worked on."""
        return self.http_status in (None, 200) and not self.unreachable


class ModelClient:
    """Safe to share between threads. The key goes to the endpoint's origin only, and into no result."""

    def __init__(self, endpoint: Endpoint, key: str | None, *, timeout_s: float) -> None:
        if key and not (key.isascii() and key.isprintable()):
            raise ProofdeskError(f"The key for {endpoint.origin} holds characters that no key has.")
        self.provider = provider_for(endpoint)
        self._key = key
        self._timeout_s = timeout_s
        self._idle: queue.SimpleQueue[httpx.Client] = queue.SimpleQueue()

    def encode(self, chat: Chat) -> bytes:
        """The request's body. Base64 needs no escaping, so megabytes of it go around the JSON encoder."""
        mark, pictures = secrets.token_hex(16), list[ChatPicture]()

        def set_aside(picture: ChatPicture) -> str:
            pictures.append(picture)
            return mark

        first, *rest = json.dumps(self.provider.body(chat, set_aside)).encode().split(mark.encode())
        pieces = [first]
        for picture, text in zip(pictures, rest, strict=False):
            pieces += (base64.b64encode(picture.load()), text)
        return b"".join(pieces)

    def send(self, request: bytes) -> HttpExchange:
        exchange, body = self._request("POST", self.provider.chat_url, request)
        if at(body, "system_fingerprint") != "fp_ollama":
            return exchange
        return replace(exchange, context_tokens=self._ollamas_context())

    def model_names(self) -> list[str]:
        """Raises `ProofdeskError` saying what is wrong."""
        exchange, body = self._request("GET", self.provider.models_url, None)
        if exchange.fault:
            raise ProofdeskError(exchange.fault.why)
        return sorted(self.provider.model_names(body))

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()

    def _ollamas_context(self) -> int | None:
        """Its replies never say that a prompt was cut, but it lists each loaded model's context."""
        loaded = self._request("GET", urljoin(self.provider.chat_url, "../../api/ps"), None)[1]
        model = self.provider.endpoint.model.casefold()
        for each in list_at(loaded, "models"):
            if text_at(each, "name").casefold() in (model, f"{model}:latest"):
                return count_at(each, "context_length")
        return None

    def _request(self, method: str, url: str, content: bytes | None) -> tuple[HttpExchange, Any]:
        try:
            with self._connection() as http:
                response = http.request(method, url, content=content)
        except NETWORK_ERRORS as error:
            cause = self._scrub(str(error)) or type(error).__name__
            fault = diagnose_connection(self.provider.endpoint, error, cause, self._timeout_s)
            unreachable = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError)
            return HttpExchange(ChatReply("error", why=fault.why), fault, unreachable=unreachable), None
        raw, status = self._scrub(response.content.decode(errors="replace")), response.status_code
        try:
            body = json.loads(raw)
        except (ValueError, RecursionError):
            body = None
        reply = self.provider.read(body if isinstance(body, dict) else {})
        failed_late = at(body, "error") or at(body, "choices", 0, "error")
        if status == 200 and isinstance(body, dict) and not failed_late:
            return HttpExchange(reply, None, status, raw), body
        fault = diagnose(self.provider, status, response.headers, body, raw)
        failure = ChatReply("blocked" if fault.blocked else "error", why=fault.why, usage=reply.usage)
        return HttpExchange(failure, fault, status, raw), body

    @contextmanager
    def _connection(self) -> Iterator[httpx.Client]:
        """One for each request in flight: a shared pool inspects all its connections at every request."""
        try:
            http = self._idle.get_nowait()
        except queue.Empty:
            http = http_client(
                use_proxy=not self.provider.endpoint.is_loopback,
                headers={"Content-Type": "application/json", **self.provider.headers(self._key)},
                timeout=httpx.Timeout(self._timeout_s, connect=min(self._timeout_s, _CONNECT_TIMEOUT_S)),
            )
        try:
            yield http
        finally:
            self._idle.put(http)

    def _scrub(self, text: str) -> str:
        if not self._key or len(self._key) < _SHORTEST_SECRET:
            return text
        return text.replace(self._key, "[key]").replace(self._key.replace("/", "\\/"), "[key]")
