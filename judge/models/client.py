"""One HTTP exchange with a model server. Waiting and trying again are the caller's."""

import base64
import json
import queue
import secrets
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpx

from ..errors import ProofdeskError
from .chat import Chat, Picture, Reply
from .faults import Fault, diagnose
from .providers import provider_for
from .providers.base import at
from .settings import Endpoint

_CONNECT_TIMEOUT_S = 10
_SHORTEST_SECRET = 8
"""A shorter key is a placeholder, such as "x", and blanking it would garble replies."""


@dataclass(frozen=True, slots=True)
class Exchange:
    reply: Reply
    fault: Fault | None = None
    http_status: int | None = None
    body: str = ""
    unreachable: bool = False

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
        mark, pictures = secrets.token_hex(16), list[Picture]()

        def set_aside(picture: Picture) -> str:
            pictures.append(picture)
            return mark

        first, *rest = json.dumps(self.provider.body(chat, set_aside)).encode().split(mark.encode())
        pieces = [first]
        for picture, text in zip(pictures, rest, strict=False):
            pieces += (base64.b64encode(picture.load()), text)
        return b"".join(pieces)

    def send(self, request: bytes) -> Exchange:
        return self._request("POST", self.provider.chat_url, request)[0]

    def model_names(self) -> list[str]:
        """Raises `ProofdeskError` saying what is wrong."""
        exchange, body = self._request("GET", self.provider.models_url, None)
        if exchange.fault:
            raise ProofdeskError(exchange.fault.why)
        return sorted(self.provider.model_names(body))

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()

    def _request(self, method: str, url: str, content: bytes | None) -> tuple[Exchange, Any]:
        try:
            with self._connection() as http:
                response = http.request(method, url, content=content)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            fault = self._unreachable(error)
            unreachable = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            return Exchange(Reply("error", why=fault.why), fault, unreachable=unreachable), None
        raw, status = self._scrub(response.content.decode(errors="replace")), response.status_code
        try:
            body = json.loads(raw)
        except (ValueError, RecursionError):
            body = None
        reply = self.provider.read(body if isinstance(body, dict) else {})
        failed_late = at(body, "error") or at(body, "choices", 0, "error")
        if status == 200 and isinstance(body, dict) and not failed_late:
            return Exchange(reply, None, status, raw), body
        fault = diagnose(self.provider, status, response.headers, body, raw)
        failure = Reply("blocked" if fault.blocked else "error", why=fault.why, usage=reply.usage)
        return Exchange(failure, fault, status, raw), body

    @contextmanager
    def _connection(self) -> Iterator[httpx.Client]:
        """One for each request in flight: a shared pool inspects all its connections at every request."""
        try:
            http = self._idle.get_nowait()
        except queue.Empty:
            http = httpx.Client(
                headers={"Content-Type": "application/json", **self.provider.headers(self._key)},
                timeout=httpx.Timeout(self._timeout_s, connect=min(self._timeout_s, _CONNECT_TIMEOUT_S)),
                follow_redirects=False,  # httpx would carry x-api-key along to another host
                trust_env=not self.provider.endpoint.is_loopback,  # what is local stays away from proxies
                verify=_trusted_roots(),
            )
        try:
            yield http
        finally:
            self._idle.put(http)

    def _unreachable(self, error: Exception) -> Fault:
        origin, cause = self.provider.endpoint.origin, self._scrub(str(error)) or type(error).__name__
        if isinstance(error, httpx.InvalidURL | UnicodeError):
            return Fault("stop", f"{origin} is not a usable address ({cause}).")
        if "[SSL" in cause:
            return Fault("stop", f"No secure connection to {origin}; should it be http://? ({cause})")
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            return Fault("retry", f"Cannot reach {origin}. Is the server running at that address? ({cause})")
        if isinstance(error, httpx.TimeoutException):
            return Fault("retry", f"No reply within {self._timeout_s:g} s. It may still have been billed.")
        return Fault("retry", f"The connection to {origin} broke ({cause}).")

    def _scrub(self, text: str) -> str:
        if not self._key or len(self._key) < _SHORTEST_SECRET:
            return text
        return text.replace(self._key, "[key]").replace(self._key.replace("/", "\\/"), "[key]")


@cache
def _trusted_roots() -> ssl.SSLContext:
    return httpx.create_ssl_context()
