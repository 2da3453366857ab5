"""Repairers that understand nothing. An agent's score means something only beside theirs."""

import re
from collections.abc import Callable

_OVERRIDES = (
    re.compile(r"""(?<=[{;"])[^{};"<>]*!\s*important\s*;?""", re.IGNORECASE),
    re.compile(r'''\s(?:style|data-[\w-]+)="[^"]*"'''),
)
_STYLE = re.compile(r"<style\b.*?</style>", re.DOTALL)


def do_nothing(source: str) -> str:
    return source


def strip_overrides(source: str) -> str:
    """Delete what injected damage usually looks like: inline styles, `!important` declarations, data
    attributes, and the last of several style sheets."""
    if len(sheets := list(_STYLE.finditer(source))) > 1:
        source = source[: sheets[-1].start()] + source[sheets[-1].end() :]
    for pattern in _OVERRIDES:
        source = pattern.sub("", source)
    return source


BASELINES: dict[str, Callable[[str], str]] = {"do-nothing": do_nothing, "strip-overrides": strip_overrides}
