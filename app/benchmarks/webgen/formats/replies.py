"""Two readings of WebGen-Bench's replies: what they meant, and what the benchmark's own parser makes of them.

Published scores come from the second, faults included (mnluzimu/WebGen-Bench, compute_acc.py and
compute_grade.py).
"""

import re
import unicodedata

from .....judge.models.second_thoughts import takes_back
from .....judge.questions import VERDICTS
from .....storage.formats.runs.voyager_trace import split_reply

_INVISIBLE = re.compile(r"[\u200b-\u200f\u2060\ufeff*`]|\x1b\[[\d;]*m")
_MARKER = re.compile(
    r"\bANSWER\b[;: ]*|(?i:\b(?:answer|verdict)\s*(?:[;:]|is\b:?(?=\W*(?:yes|partial|no)\b)))"
)
_SHOUTED = re.compile(r"\b(YES|PARTIAL|NO)\b")
_LEADING = re.compile(r"""[\s\["'(_]*(?:(YES|PARTIAL|NO)\b|(?i:(yes|partial|no))(?= *(?:[^\w ]|\Z)))""")
_ALTERNATIVE = re.compile(r"(?i)\s*(/|\||,|or)\s*(or\s+)?(yes|partial|no)\s*([^\w ]|\Z|or\b)")
_NEGATION = re.compile(r"(?i)(\bnot|n't|\bcannot|\bnever|\bneither|\bnor)\b[^.;:\n]{0,20}\Z")
_GRADES = (1, 2, 3, 4, 5)
_GRADE = re.compile(
    r"(?i)\bgrade\b *(?:\([^)\n]*\))? *(?:[:=]|is\b|of\b)[\s\[]*(\d{1,9}(?:\.\d+)?)\]?"
    r"(?: *(?:/|out of) *(\d+))?( *(?:-|–|to|or) *\d)?"
)


def meant_verdict(reply: str) -> str | None:
    """The word that the reply gives as its last answer. One that it only mentions does not count."""
    reply = _plain(reply)
    action = split_reply(reply)[1]
    text = reply if action is None else action
    markers = list(_MARKER.finditer(text))
    text = text[markers[-1].end() :] if markers else text
    if _LEADING.match(text):
        return _leading_verdict(text)
    if action is not None and not markers:
        return None
    said = {
        m[1]
        for m in _SHOUTED.finditer(text)
        if not _NEGATION.search(text[max(0, m.start() - 40) : m.start()])
    }
    return said.pop() if len(said) == 1 else None


def upstream_verdict(reply: str) -> str:
    return "YES" if "YES" in reply else "PARTIAL" if "PARTIAL" in reply else "NO"


def without_verdicts(text: str) -> str:
    """A tester often thinks aloud about its verdict some steps before it gives one."""
    return _SHOUTED.sub("[…]", text)


def meant_grade(reply: str) -> int | None:
    """The last `Grade: n`, if that is a whole number from 1 to 5."""
    reply = re.sub(r"(?im)^[# ]*grade *$", "Grade:", _plain(reply))
    last = max((marker.start() for marker in re.finditer(r"(?i)\bgrade *:", reply)), default=0)
    found = list(_GRADE.finditer(reply, last))
    if not found:
        return None
    number, out_of, span = found[-1].groups()
    if float(number) not in _GRADES or out_of not in (None, "5") or span:
        return None
    grade = int(float(number))
    return None if takes_back(reply[found[-1].end() :], grade, _GRADES) else grade


def upstream_grade(reply: str) -> int:
    """The first digit after the first "grade", on the scale or not; 0 if there is none."""
    word = re.search("grade", reply, re.IGNORECASE)
    digit = word and re.search(r"\d", reply[word.end() :])
    return int(digit[0]) if digit else 0


def _plain(reply: str) -> str:
    return _INVISIBLE.sub("", unicodedata.normalize("NFKC", reply))


def _leading_verdict(text: str) -> str | None:
    found = _LEADING.match(text)
    if found is None or _ALTERNATIVE.match(text, found.end()):
        return None
    verdict = (found[1] or found[2]).upper()
    return None if takes_back(text[found.end() :], verdict, VERDICTS) else verdict
