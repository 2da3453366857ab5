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
"""A fact about a system, or of an item that a labels table named: text."""
SOURCE = Key("source", hidden=True)
"""A fact about an attempt or item: `{path from the imported folder: asset id of the file as it came}`."""
CLOSING = Key("closing", hidden=True)
"""A fact about an item: the testing agent's last message, which holds its verdict."""
MESSAGES = Key("messages", hidden=True)
"""A fact about an item: for each of its turns, the agent's message as the run recorded it."""
REFERENCE_ANSWER = Key("reference_answer", hidden=True)
"""A fact about an item: the answer that its harness checks against."""
METADATA = Key("metadata", hidden=True)
"""A fact about an attempt: an object with whatever else its run says of it."""
SETTINGS = Key("settings", hidden=True)
"""Facts about a system, all of which hold: what each import of a harness's run knew it by."""
FIRST_RUN = Key("first_run", hidden=True)
"""A fact about a system that Proofdesk ran: when it began, in ms."""
AGENT_SETTINGS = Key("agent_settings", hidden=True)
"""A system's fact: a hash of the settings that decide its pages. A command is never stored."""
SITE = Key("site")
"""A fact about an attempt: the asset id of its page's manifest."""
COMPLETED = Key("completed_site")
"""A fact about a site: the id of its copy with fetched CDN files and converted videos, shown in its place."""
DENIED = Key("denied")
"""A fact about a site, or an item that the tester tried: `[kind, what]` of each `Denial` that it has met."""
VIEWPORT = Key("viewport")
"""A fact about an attempt: `[width, height]` of the window that it was recorded in."""
NOT_RUN = Key("not_run")
"""A fact about an item: why it has no evidence, such as `START_FAILED`; null once it has some."""
CATEGORY = Key("category")
"""Of an item: the category that a labels table gave it. That of its task comes first."""
JOINED = Key("joined", hidden=True)
"""Of an item that a labels table made, or a placeholder: the id of the run's item that took its place."""
RUN = Key("run", hidden=True)
"""A fact about a placeholder's attempt: the text that tells it from its repeats."""
PROTOCOL = Key("protocol")
"""A fact about a benchmark's name: the id of the protocol in force."""
FLAG = Key("flag", hidden=True)
"""A rater's fact about an item: true while it is flagged for the lead."""
SAW_SYSTEM = Key("saw_system", hidden=True)
"""A rater's fact about an attempt: true once they have been shown whose it is."""
SAW_ANSWERS = Key("saw_answers", hidden=True)
"""A rater's fact about an item: true once they have been shown another rater's answer to it."""
REVEALED = Key("revealed", hidden=True)
"""A rater's fact about an item: true once they have seen its system or others' answers, unknown which."""
NOTICE = Key("notice")
"""A fact about the project: a line shown with its results, such as that its answers are synthetic."""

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
