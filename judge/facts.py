"""Revisable statements about a record, each a row of its own so that it can be left out whole."""

from dataclasses import dataclass
from typing import Any, Self

from .ids import content_id


@dataclass(frozen=True, slots=True)
class Key:
    """What a fact is about. A `hidden` fact must not reach a grader who has yet to answer."""

    name: str
    hidden: bool = False


NAME = Key("name", hidden=True)
"""Of a system, or of an item that a labels table named: text."""
SOURCE = Key("source", hidden=True)
"""Of an attempt or item: `{path from the imported folder: asset id of the file as it came}`."""
CLOSING = Key("closing", hidden=True)
"""Of an item: the testing agent's last message, which holds its verdict."""
SITE = Key("site")
"""Of an attempt: the asset id of its page's manifest."""
VIEWPORT = Key("viewport")
"""Of an attempt: `[width, height]` of the window that it was recorded in."""
NOT_RUN = Key("not_run")
"""Of an item: why it has no evidence, such as `START_FAILED`; null once it has some."""
PROTOCOL = Key("protocol")
"""Of a benchmark's name: the id of the protocol in force."""
FLAG = Key("flag", hidden=True)
"""Of an item, by a rater: true while it is flagged for the lead."""
REVEALED = Key("revealed", hidden=True)
"""Of an item, by a rater: true once they have seen its system or others' answers."""
NOTICE = Key("notice")
"""Of the project: a line shown with its results, such as that its answers are synthetic."""

START_FAILED = "start failed"


@dataclass(frozen=True, slots=True)
class Fact:
    """Among facts with one subject, key and owner, the highest `(revision, id)` is current."""

    id: str
    subject: str
    key: str
    owner: str
    """The rater whose statement it is, or empty."""
    revision: int
    value: Any
    hidden: bool

    @classmethod
    def of(cls, subject: str, key: Key, value: Any, *, owner: str = "", revision: int = 1) -> Self:
        fact_id = content_id("fact", subject, key.name, owner, revision, value)
        return cls(fact_id, subject, key.name, owner, revision, value, key.hidden)
