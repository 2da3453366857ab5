"""Telling whether the words after a reply's answer give its reasons, or take it back."""

import re
from collections.abc import Iterator, Sequence

from ..citations import citations
from ..questions import Label

CLAUSE_END = r"(?= *(?:[.,;:!)\]](?![0-9])|[(—–]|- |\n|$))"
_OPENING = r"(?:^|[.!?:(] *)(?:(?:but|no|oh|ok|well),? )*"
_REVERSALS = (
    rf"{_OPENING}(?:wait(?! for| \d)|hold on|actually|hm+|oops|sorry|apolog\w+|instead(?! of)|then again)",
    rf"{_OPENING}(?:make that|(?:edit|update|correction|revised)(?= *[:-]))",
    r"(?:on|upon|after) (?:\w+ )?(?:reflection|review|second|closer)|(?:look|think)ing (?:again|it over)",
    r"reconsider\w*|rethink\w*|retract|after all|my (?:mistake|error|bad)|should (?:read|have said)",
    r"i (?:\w+ )?(?:meant|wrong|mis(?:read|took|taken|judged|spoke)|mixed|confused|overlooked)",
    r"(?:scratch|strike|ignore|disregard|forget|swap|reverse|withdraw|take) (?:that|this|the above|back)",
    r"(?:chang|revis|lower|rais|downgrad|upgrad|correct)\w* (?:my|the) (?:mind|answer|verdict|score|grade)",
    r"too (?:harsh|kind|generous|lenient|strict|hasty)",
    r"(?:but|however|still|though|yet|that said),? (?:overall|on balance|ultimately|in the end)",
)
_REVERSAL = re.compile("|".join(rf"(?<![a-z](?=[a-z]))(?:{each})\b" for each in _REVERSALS), re.MULTILINE)
_COUNTED = re.compile(
    r"^ *[0-9]+(?=[.)] \w)|\b(?:picture|screenshot|step|test) [0-9]+|\bscale\b[^.,\n]*|\([^()\n]*\) *:",
    re.MULTILINE,
)
"""Where a number or a label only counts something, or lists the choices."""
_STANDS_ALONE = (
    rf"(?:{CLAUSE_END}| (?:is|would|seems|fits|because|since|as|for|given|here|now|then|instead|overall)\b)"
)
"""What follows a label that is an answer, and not a word about the next one, as in "no errors"."""
_OUTCOMES = {"no": "fail(?:s|ed)", "yes": "pass(?:es|ed)"}
_SPELLED = {"1": "one", "2": "two", "3": "three", "4": "four", "5": "five"}
_SIDES = {"first": "first", "former": "first", "second": "second", "latter": "second", "other": "other"}
_SIDE = rf"\b({'|'.join(_SIDES)})\b"
_PREFERRED = re.compile(
    rf"{_SIDE}(?:(?!{_SIDE})[^.;\n])*?(?<!not )(?<!no )\b(?:better|best|wins?|winner|ahead|stronger|superior"
    r"|prefer\w+|edges?|deserves|the more|my (?:pick|choice))\b"
    rf"|(?:\b(?:prefer|choose|pick|favou?r|go with|goes to|it to|towards?|be|is|say|so)|[-–—:,]) "
    rf"(?:the )?{_SIDE}(?: one| attempt)?(?= *(?:[.,!\n]|$)| (?:because|since|as|for|overall)\b)"
)
_EVEN = re.compile(r"\b(?:equally (?:good|bad)|neither is (?:\w+ )?better|a (?:draw|toss-up))\b")


def takes_back(after: str, answer: Label, labels: Sequence[Label]) -> bool:
    """Whether `after`, in English and without Markdown, has a word of reversal or gives another answer."""
    for cited in citations(after):
        after = after[: cited.start] + "q" * (cited.end - cited.start) + after[cited.end :]
    after = _COUNTED.sub("q", after.casefold())
    given = set(_answers(after, {str(each).casefold() for each in labels}))
    return bool(_REVERSAL.search(after) or given - {str(answer).casefold()})


def _answers(text: str, labels: set[str]) -> Iterator[str]:
    if {"first", "second"} <= labels:  # the reasons for either speak of both
        labels -= {"first", "second"}
        yield from (_SIDES[found[1] or found[3]] for found in _PREFERRED.finditer(text))
        yield from ("tie" for _ in _EVEN.finditer(text))
    for label in labels:
        ways = [rf"(?<![\w/.-])(?<!out of ){re.escape(label)}(?:(?: */ *| out of )\d+)?{_STANDS_ALONE}"]
        if label in _SPELLED:
            ways.append(rf"\b(?:a|to) {_SPELLED[label]}{_STANDS_ALONE}|\b{_SPELLED[label]} is (?:fair|right)")
        if label in _OUTCOMES:
            ways.append(rf"\b(?:the test|so it) (?:\w+ )?{_OUTCOMES[label]}\b")
        if re.search("|".join(ways), text):
            yield label
