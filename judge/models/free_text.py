"""Reading a verdict from prose. A reply that can be read in two ways has no verdict."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..errors import ProofdeskError
from ..questions import Label
from .second_thoughts import CLAUSE_END, takes_back

_MARKER = re.compile(
    r"(?<![\w-])(?:verdict|score|grade|rating|answer|winner)(?:\s*\(([^()\n]{0,40})\))?\s*[:=]", re.IGNORECASE
)
_QUOTED = re.compile(r'"[^"\n]*"|“[^“”\n]*”|(?<!\w)[\'‘][^\'’\n]*[\'’](?!\w)|^\s*>.*$', re.MULTILINE)
_NUMBER = r"-?(?:[0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+)"
_SCORE = re.compile(rf"({_NUMBER})(?:\s*(?:/|out of)\s*({_NUMBER}))?")
_RANGE = rf"({_NUMBER})\s*(?:-to-|[-–—]|to|\.\.)\s*({_NUMBER})"
_SCALE_IN_BRACKETS = re.compile(rf"(?:from )?{_RANGE}|(?:out of|max|/)\s*({_NUMBER})")
_SCALE_IN_WORDS = re.compile(
    rf"scale[ :(]+(?:(?:of|from|is) )*{_RANGE}|{_RANGE} scale|({_NUMBER})[- ]point scale"
    rf"|out of ({_NUMBER}){CLAUSE_END}"
)
_SPELLED_SCALE = re.compile(r"\b(five|seven|ten)(?=[- ]point scale)|(?<=out of )(five|seven|ten)\b")
_SPELLED = {"five": "5", "seven": "7", "ten": "10"}
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!](?:\s|$)|\n")
_HEADING = re.compile(r"^#+ +([^:=\n]*[^\W\d]) *\n", re.MULTILINE)
_LINE_ABOVE = re.compile(r"([^.!\n]*): *\n\W*\Z")
_LIST_NUMBER = re.compile(r"^ *[0-9]+[.)] (?=\w)", re.MULTILINE)
_WORD = re.compile(r"[^\W\d]+")
_OWN_LEADS = {"my", "the", "final", "overall", "so", "therefore"}
"""After any other word, as in "confidence score", a marker is about something else."""
_OWN_HEADINGS = _OWN_LEADS | {"assessment", "evaluation", "conclusion", "result", "summary"}
_OWN_HEADINGS |= {"verdict", "score", "grade", "rating", "answer", "winner", "here", "is", "follows"}
"""Likewise under any other heading, such as "The agent replied:"."""


@dataclass(frozen=True, slots=True)
class _Statement:
    """A marker, such as `Verdict:`, with the rest of its sentence."""

    said: str
    is_own: bool
    """Whether it is the answer to the question that was asked."""
    end: int


def read_label(text: str, labels: Sequence[Label], heading: str = "") -> Label:
    """The label that the whole reply consists of, or that all of its own markers give.

    Raises `ProofdeskError` otherwise, and also if the reply gives another label, or takes its own back.
    A quoted marker never counts: the page being judged may have put it there. `heading` is the question's.
    """
    plain = _plain(_HEADING.sub(r"\1 follows:\n", text))
    if not _MARKER.search(plain):
        return _label(plain.strip().removesuffix("."), labels, "the reply has no verdict marker")
    unquoted = _QUOTED.sub(_blanked, plain)
    statements = list(_statements(plain, unquoted, labels, heading))
    if not statements:
        raise ProofdeskError("the reply only quotes a verdict")
    if not any(each.is_own for each in statements):
        raise ProofdeskError("the reply gives verdicts or scores for other things, but none of its own")
    for stated in _SCALE_IN_WORDS.finditer(_SPELLED_SCALE.sub(lambda word: _SPELLED[word[0]], plain)):
        _check_scale(stated, labels)
    found = {
        _label(each.said, labels, f"the verdict {each.said[:60]!r} is not one of the answers")
        for each in statements
        if each.is_own
    }
    rivals = {_opening_label(each.said, labels) for each in statements if not each.is_own} - {None}
    rivals |= set(_unmarked_labels(unquoted, labels))
    if len(every := found | rivals) > 1:
        raise ProofdeskError(f"the reply is ambiguous: it gives {' and '.join(sorted(map(str, every)))}")
    verdict, end = found.pop(), next(each.end for each in statements if each.is_own)
    if takes_back(unquoted[end:], verdict, labels):
        raise ProofdeskError("the reply seems to take back its verdict")
    return verdict


def _statements(plain: str, unquoted: str, labels: Sequence[Label], heading: str) -> Iterator[_Statement]:
    own_leads = _OWN_LEADS | _words(heading)
    own_notes = {"or", "final", "overall"}.union(*(_words(str(label)) for label in labels))
    end_of_last = 0
    for marker in _MARKER.finditer(unquoted):
        *earlier, lead = _SENTENCE_END.split(unquoted[end_of_last : marker.start()])
        starts_sentence, end_of_last = bool(earlier) or end_of_last == 0, marker.end()
        note = (marker[1] or "").strip()
        scale = _SCALE_IN_BRACKETS.fullmatch(note)
        is_own_note = bool(scale) or set(re.findall(r"\w+", note)) <= own_notes
        before = unquoted[: marker.start()]
        above = _LINE_ABOVE.search(before[-200:])
        is_introduced = bool(above and not _words(above[1]) <= _OWN_HEADINGS | own_leads)
        is_in_quotation = len(re.findall('["“”]', before[1:])) % 2 == 1
        is_own = starts_sentence and _words(lead) <= own_leads and is_own_note
        is_own = is_own and not is_introduced and not is_in_quotation
        if is_own and scale:
            _check_scale(scale, labels)
        yield _Statement(_said(plain[marker.end() :]), is_own, marker.end())


def _unmarked_labels(unquoted: str, labels: Sequence[Label]) -> Iterator[Label]:
    """Those that open the reply or stand as "Overall: 2" does, and so may be a second answer."""
    unquoted = _LIST_NUMBER.sub(_blanked, unquoted)
    names = sorted((re.escape(_plain(str(each))) for each in labels), key=len, reverse=True)
    named = "|".join(names) if isinstance(labels[-1], str) else _SCORE.pattern
    for mention in re.finditer(rf"(?<![\w/-])(?:{named}){CLAUSE_END}", unquoted):
        lead = unquoted[unquoted.rfind("\n", 0, mention.start()) + 1 : mention.start()]
        stands_alone = _words(lead) <= _OWN_HEADINGS and (":" in lead or mention.start() == 0)
        label = _opening_label(mention[0], labels)
        if label is not None and label in labels and stands_alone:
            yield label


def _said(rest: str) -> str:
    """To the end of the sentence. On a line of its own it is the whole line, as "1. Layout" is no score."""
    line, _, below = rest.partition("\n")
    if line.strip():
        return _SENTENCE_END.split(line.strip(), maxsplit=1)[0].strip()
    return below.strip().partition("\n")[0].strip().rstrip(".!")


def _label(said: str, labels: Sequence[Label], complaint: str) -> Label:
    said = said.strip(" \n\t\"'“”[]")
    for label in labels:
        if isinstance(label, str) and said == _plain(label):
            return label
    number = _SCORE.fullmatch(said)
    if not number or isinstance(labels[-1], str):
        raise ProofdeskError(complaint)
    if number[2] is None or float(number[2]) == labels[-1]:
        for label in labels:
            if label == float(number[1]):
                return label
    raise ProofdeskError(f"{said} is out of range: the scale runs from {labels[0]} to {labels[-1]}")


def _opening_label(said: str, labels: Sequence[Label]) -> Label | None:
    """The label, or on a scale any number, that `said` starts with."""
    said = said.lstrip(" \t\"'“”[")
    if not isinstance(labels[-1], str):
        number = _SCORE.match(said)
        return number and next((each for each in labels if each == float(number[1])), number[1])
    opening = [each for each in labels if re.match(rf"{re.escape(_plain(str(each)))}(?!\w)", said)]
    return max(opening, key=lambda each: len(str(each)), default=None)


def _check_scale(stated: re.Match[str], labels: Sequence[Label]) -> None:
    """`stated` holds both ends of a scale, or its top alone."""
    ends = [float(end) for end in stated.groups() if end is not None]
    if not isinstance(labels[-1], str) and ends not in ([labels[0], labels[-1]], [labels[-1]]):
        raise ProofdeskError(
            f"“{stated[0]}” is out of range: the scale runs from {labels[0]} to {labels[-1]}"
        )


def _blanked(found: re.Match[str]) -> str:
    return "q" * len(found[0])


def _words(text: str) -> set[str]:
    return set(_WORD.findall(_plain(text)))


def _plain(text: str) -> str:
    """The text in lower case, without Markdown's emphasis, invisible characters or full-width forms.

    A code fence becomes a quotation mark.
    """
    normal = unicodedata.normalize("NFKC", text).casefold().replace("\r\n", "\n").strip().replace("```", '"')
    return "".join(c for c in normal if c not in "*_`#" and unicodedata.category(c) != "Cf")
