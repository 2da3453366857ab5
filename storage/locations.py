"""Where a project is: a file's path, or the URL of a PostgreSQL database."""

import re
from pathlib import Path
from urllib.parse import unquote

# A password runs to the last @ before the host, so that one typed without escapes is still removed whole.
_IN_AUTHORITY = re.compile(r"^([^/]*//[^:/?]*):(?!\d+/[^@]*\?)(.*)@(?=[^@/?]*(?:[/?]|$))", re.DOTALL)
_IN_QUERY = re.compile(r"(?<=[?&])password=([^&]*)&?", re.IGNORECASE)


def is_url(location: str | Path) -> bool:
    return isinstance(location, str) and bool(re.match(r"[A-Za-z][\w+.-]+://", location))


def split_password(url: str) -> tuple[str, str | None]:
    """The URL without its password, and the password."""
    password = None
    if found := _IN_QUERY.search(url):
        url, password = _IN_QUERY.sub("", url).rstrip("?&"), found[1]
    if found := _IN_AUTHORITY.match(url):
        url, password = f"{found[1]}@{url[found.end() :]}", password or found[2]
    return url, password and unquote(password)


def public(location: str | Path) -> str:
    """`location` as it may be shown, logged or remembered: with no password."""
    return split_password(str(location))[0] if is_url(location) else str(location)
