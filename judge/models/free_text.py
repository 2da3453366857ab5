"""Reading a verdict from prose. Only the last marker counts, and only if a whole answer follows it."""

import re
import unicodedata
from collections.abc import Sequence

from ..errors import ProofdeskError
from ..questions import Label

_MARKER = re.compile(
    r"(?<![\w-])(?:verdict|score|grade|rating|answer|winner)(?:\s*\([^()\n]{0,20}\))?\s*[:=]", re.IGNORECASE
)
_QUOTED = re.compile(r'"[^"\n]*"|“[^“”\n]*”|(?<!\w)[\'‘][^\'’\n]*[\'’](?!\w)|^\s*>.*$', re.MULTILINE)
_NUMBER = re.compile(r"(-?(?:[0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+))(?:\s*(?:/|out of)\s*([0-9.]+))?")
_SENTENCE_END = re.compile(r"[.!](?:\s|$)|\n")


def read_label(text: str, labels: Sequence[Label]) -> Label:
    """The label after the last marker, such as `Verdict:`, or that the whole reply consists of.

    Raises `ProofdeskError` otherwise. An earlier or quoted marker is never a fall-back, since the page being
    judged may have put it there.
    """
    plain = _plain(text)
    markers = list(_MARKER.finditer(plain))
    if not markers:
        return _label(plain.strip().removesuffix("."), labels, "the reply has no verdict marker")
    own = [m for m in markers if not any(q.start() <= m.start() < q.end() for q in _QUOTED.finditer(plain))]
    if not own:
        raise ProofdeskError("the reply only quotes a verdict")
    said = _SENTENCE_END.split(plain[own[-1].end() :].lstrip(), maxsplit=1)[0].strip()
    return _label(said, labels, f"the last verdict, {said[:60]!r}, is not one of the answers")


def _label(said: str, labels: Sequence[Label], complaint: str) -> Label:
    said = said.strip(" \t\"'“”[]").casefold()
    for label in labels:
        if isinstance(label, str) and said == _plain(label).casefold():
            return label
    number = _NUMBER.fullmatch(said)
    if not number or isinstance(labels[-1], str):
        raise ProofdeskError(complaint)
    if number[2] in (None, f"{labels[-1]:g}"):
        for label in labels:
            if label == float(number[1]):
                return label
    raise ProofdeskError(f"{said} is out of range: the scale runs from {labels[0]} to {labels[-1]}")


def _plain(text: str) -> str:
    """Without Markdown's emphasis, invisible characters or full-width forms."""
    normal = unicodedata.normalize("NFKC", text)
    return "".join(c for c in normal if c not in "*_`#" and unicodedata.category(c) != "Cf")
