"""What a page is given when it asks for something: a file of its site, or the answer of a back end."""

import mimetypes
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Protocol
from urllib.parse import unquote

from ..judge.pages import Site

# The system's table differs between computers, and on Windows often calls JavaScript plain text.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".jsx": "text/javascript",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".ttf": "font/ttf",
    ".otf": "font/otf",
}


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    target: str
    """The percent-encoded path and query."""
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    content_type: str = "text/plain"
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)
    redirect: str | None = None
    """The target to load instead, on the same origin."""


class Backend(Protocol):
    """A running site that the page reaches through Python. `respond` is called off the GUI thread."""

    @property
    def origin(self) -> str: ...

    @property
    def entry(self) -> str: ...

    def restart(self) -> None:
        """The page is about to start afresh."""

    def respond(self, request: Request) -> Response: ...


def site_response(site: Site, path: str, *, is_page: bool) -> Response:
    """The file at `path`. A page address with no file is a route of a single-page app, and gets the entry."""
    name = unquote(path).strip("/")
    folder = site.entry.rpartition("/")[0]
    candidates = [name, f"{folder}/{name}"] if name else [site.entry]
    if is_page:
        candidates += [f"{name}/index.html", f"{name}.html"]
        if not PurePosixPath(name).suffix:
            candidates.append(site.entry)
    for candidate in candidates:
        if candidate in site.files and "://" not in candidate:
            data = site.files[candidate]
            return Response(200, content_type(candidate, data, "text/html" if is_page else None), data)
    return Response(404, body=f"This site has no file {name}".encode())


def content_type(name: str, data: bytes, default: str | None = None) -> str:
    """By suffix. Text that is valid UTF-8 is declared so, since generated pages often forget to."""
    suffix = PurePosixPath(name.partition("?")[0]).suffix.lower()
    kind = _TYPES.get(suffix) or default or "application/octet-stream"
    if not kind.startswith("text/"):
        return kind
    try:
        data.decode()
    except UnicodeDecodeError:
        return kind
    return f"{kind};charset=utf-8"
