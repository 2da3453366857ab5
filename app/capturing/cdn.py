"""Fetches, once and on the user's word, the files that a page wants from other servers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urldefrag, urljoin

from ...judge.errors import ProofdeskError
from ...judge.pages import Site
from ...judge.progress import Progress, no_progress

if TYPE_CHECKING:
    import httpx

MAX_FILE_BYTES = 30_000_000
MAX_FILES = 300
_MAX_REDIRECTS = 5
# Font services choose the format by browser, and give an unknown one the largest.
_USER_AGENT = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0"
_STYLE_REFERENCE = re.compile(r"""(?:url\(\s*["']?|@import\s+["'])([^"')\s]+)""")
_MODULE_REFERENCE = re.compile(r"""\b(?:from|import)\s*["']((?:\.{0,2}/|https?://)[^"'\s]+)["']""")


@dataclass(frozen=True, slots=True)
class Fetched:
    site: Site
    """With the new files under their absolute URLs."""
    added: tuple[str, ...]
    failed: dict[str, str]
    """Why, by URL."""


def fetchable(blocked: Iterable[str]) -> list[str]:
    """Those of a page's blocked requests that a stored file could answer."""
    return sorted({urldefrag(url).url for url in blocked if url.startswith(("http://", "https://"))})


def fetch_into(site: Site, urls: Iterable[str], *, progress: Progress = no_progress) -> Fetched:
    """Fetch `urls`, which the user has seen and agreed to, with the fonts and modules that they name.

    Only the servers in `urls` are asked, whatever a redirect or a file says. A file on a further server
    shows up as blocked when the page next runs, for the user to decide on.
    """
    import httpx

    wanted = fetchable(urls)
    agreed = {_server(url) for url in wanted}
    files, failed = dict(site.files), {}
    with httpx.Client(timeout=20, headers={"User-Agent": _USER_AGENT}) as client:
        for done, url in enumerate(wanted):  # the list grows
            progress(done, len(wanted))
            if url in files:
                continue
            try:
                if done >= MAX_FILES:
                    raise ProofdeskError(f"more than {MAX_FILES} files were asked for")
                files[url], kind = _download(client, url, agreed)
            except (httpx.HTTPError, httpx.InvalidURL, ValueError, ProofdeskError) as error:
                failed[url] = str(error) or type(error).__name__
                continue
            named = fetchable(_references(url, files[url], kind))
            wanted += [each for each in named if _server(each) in agreed and each not in wanted]
    return Fetched(Site(site.entry, files), tuple(url for url in files if url not in site.files), failed)


def _download(client: "httpx.Client", url: str, agreed: set[str]) -> tuple[bytes, str]:
    for _ in range(_MAX_REDIRECTS):
        with client.stream("GET", url) as response:
            if response.next_request is not None:
                url = str(response.next_request.url)
                if _server(url) not in agreed:
                    raise ProofdeskError(f"it has moved to another server: {url}")
                continue
            if not response.is_success:
                raise ProofdeskError(f"the server answered {response.status_code}")
            data = bytearray()
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MAX_FILE_BYTES:
                    raise ProofdeskError(f"it is larger than {MAX_FILE_BYTES // 1_000_000} MB")
            return bytes(data), response.headers.get("content-type", "")
    raise ProofdeskError("it redirects in a circle")


def _references(url: str, data: bytes, kind: str) -> Iterator[str]:
    pattern = _STYLE_REFERENCE if "css" in kind else _MODULE_REFERENCE if "javascript" in kind else None
    for written in pattern.findall(data.decode(errors="replace")) if pattern else ():
        if "[" not in written:  # urljoin would take it for a broken IPv6 address
            yield urljoin(url, written)


def _server(url: str) -> str:
    return re.split(r"[/?#]", url.partition("://")[2])[0].lower()
