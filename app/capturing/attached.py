"""A site that the user serves on this computer, used live through Python since the engine is offline."""

from collections.abc import Mapping
from typing import Self

import httpx

from ...judge.errors import ProofdeskError
from ...render.content import Request, Response

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
# These describe one connection or name the page's stand-in origin, and would be untrue if passed on.
_OWN_REQUEST_HEADERS = {"host", "origin", "referer", "cookie", "content-length", "accept-encoding"}
_OWN_RESPONSE_HEADERS = {
    "set-cookie",
    "content-type",
    "content-length",
    "content-encoding",
    "transfer-encoding",
}
_MAX_BODY_BYTES = 200_000_000


class AttachedSite:
    """Give it to `LivePage.show_site`. Its cookies are its own, and last until the page is reset."""

    def __init__(self, url: str) -> None:
        try:
            self._url = httpx.URL(url)
        except httpx.InvalidURL as error:
            raise ProofdeskError(f"{url} is not an address: {error}") from error
        if self._url.scheme != "http" or self._url.host not in LOOPBACK_HOSTS or self._url.userinfo:
            raise ProofdeskError(
                f"Only a site on this computer can be attached, such as http://localhost:5173, not {url}"
            )
        self.origin = f"http://{self._url.netloc.decode()}"
        self.entry = self._url.raw_path.decode() + (f"#{self._url.fragment}" if self._url.fragment else "")
        self._client = httpx.Client(timeout=30, trust_env=False, verify=False)  # plain HTTP: no certificates

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._client.close()

    def restart(self) -> None:
        self._client.cookies.clear()

    def respond(self, request: Request) -> Response:
        headers = _without(request.headers, _OWN_REQUEST_HEADERS) | {"referer": f"{self.origin}/"}
        if request.method not in ("GET", "HEAD"):
            headers["origin"] = self.origin
        try:
            url = self._url.copy_with(raw_path=request.target.encode(), fragment=None)
            return self._exchange(
                self._client.build_request(request.method, url, headers=headers, content=request.body)
            )
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, RuntimeError) as error:
            return _trouble(f"{self.origin} did not answer ({error}). Is its server running?")

    def _exchange(self, request: httpx.Request) -> Response:
        for _ in range(10):
            answer = self._client.send(request, stream=True)
            try:
                if (following := answer.next_request) is None:
                    return _read(answer)
            finally:
                answer.close()
            if (following.url.scheme, following.url.netloc) != ("http", self._url.netloc):
                return _trouble(f"The site redirected to {following.url}, which is outside it.")
            if following.method == "GET":  # the page's address must follow
                return Response(answer.status_code, redirect=following.url.raw_path.decode())
            request = following
        return _trouble("The site redirects in a circle.")


def _read(answer: httpx.Response) -> Response:
    kind = answer.headers.get("content-type", "text/plain")
    if kind.startswith("text/event-stream"):
        return _trouble("Event streams are not passed on to attached sites.")
    body = bytearray()
    for chunk in answer.iter_bytes():
        body += chunk
        if len(body) > _MAX_BODY_BYTES:
            return _trouble("The site's answer is too large to pass on.")
    return Response(answer.status_code, kind, bytes(body), _without(answer.headers, _OWN_RESPONSE_HEADERS))


def _trouble(message: str) -> Response:
    return Response(502, "text/plain;charset=utf-8", message.encode())


def _without(headers: Mapping[str, str], names: set[str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name not in names}
