"""Keeping what names an agent or its model out of what graders see."""

import re
from collections.abc import Iterable, Iterator

_HIDDEN = "[agent]"
_TELLING = re.compile(r"\D\d|\w[-_/]\w|[a-z][A-Z]")
_SEPARATOR = r"[-_.: ]"
_INTRODUCTION = r"\b(?:I am|I['\u2019]m|As|You are) "
_WELL_KNOWN = re.compile(
    r"(?i)(?<![a-z])(claude|sonnet|opus|haiku|gpt|openai|anthropic|gemini|qwen|llama|ui-tars"
    r"|computer-use-preview)(?![a-z])([-.]?(\d+[a-z]?|sonnet|opus|haiku|mini|nano|pro|flash|vl)(?![a-z]))*"
)


def model_in(name: str) -> str:
    """The well-known model that a file's or folder's name mentions, if any."""
    return found[0] if (found := _WELL_KNOWN.search(name)) else ""


def without_names(text: str, names: Iterable[str]) -> str:
    """A plain word, such as `oracle`, may be what the text is about. It goes only from an introduction."""
    names = list(names)
    for spelling in _spellings(names):
        text = re.sub(spelling, _HIDDEN, text)
    return without_introductions(text, names)


def log_without_names(log: str, agent: str) -> str:
    """A program's log names itself, even by a plain word, and its model, whichever that is."""
    return _WELL_KNOWN.sub(_HIDDEN, re.sub(rf"(?i)(?<!\w){re.escape(agent)}(?!\w)", _HIDDEN, log))


def without_introductions(text: str, names: Iterable[str]) -> str:
    """Only where it says who the agent is, as in `You are Claude` or `I am gpt-4o`."""
    names = list(names)
    families = {re.split(r"[\W\d_]", name.rpartition("/")[2])[0].title() for name in names} - {""}
    for spelling in (*_spellings(names), *(rf"{each}\b" for each in sorted(families))):
        text = re.sub(rf"({_INTRODUCTION}){spelling}", rf"\1{_HIDDEN}", text)
    return text


def task_key_without(key: str, names: Iterable[str]) -> str:
    """`tea` for `gpt-4o_tea`, which is then the same task for every model. It may come out empty."""
    names = list(names)
    hidden = without_names(key, names)
    if (short := model_in(hidden)) and any(short.casefold() in name.casefold() for name in names):
        hidden = hidden.replace(short, _HIDDEN)
    return key if hidden == key else "_".join(filter(None, (p.strip("-_. ") for p in hidden.split(_HIDDEN))))


def _spellings(names: Iterable[str]) -> list[str]:
    """Patterns, the longest first."""
    found = {each for name in names for each in _forms(name)}
    return [rf"(?<![^\W_])(?i:{each})(?![^\W_])" for each in sorted(found, key=lambda one: (-len(one), one))]


def _forms(name: str) -> Iterator[str]:
    """As it is, and as people write a version: `Gemini 2.5 Pro` for `google/gemini-2.5-pro-0601`."""
    last = name.rpartition("/")[2]
    yield from (re.escape(each) for each in (name, last) if _TELLING.search(each))
    words = re.split(_SEPARATOR, last)
    for length in range(2, len(words) + 1) if model_in(words[0]) else ():
        yield _SEPARATOR.join(map(re.escape, words[:length]))
