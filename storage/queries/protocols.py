"""The protocol in force for each benchmark."""

from functools import lru_cache

from sqlalchemy import select

from ...judge.facts import PROTOCOL
from ...judge.protocol import Protocol
from ..rows import Db, append
from ..tables.answers import protocol
from . import facts

_parse = lru_cache(maxsize=64)(Protocol.parse)


def in_force(db: Db) -> dict[str, Protocol]:
    """By benchmark, in alphabetical order."""
    chosen = facts.values(db, PROTOCOL)
    rows = db.execute(select(protocol).where(protocol.c.id.in_(chosen.values())))
    sources = {row.id: row.source for row in rows}
    return {benchmark: _parse(sources[chosen[benchmark]]) for benchmark in sorted(chosen)}


def put_in_force(db: Db, benchmark: str, new: Protocol) -> bool:
    """Earlier versions, and the answers to them, stay. False if `new` already was in force."""
    append(db, [new, *new.questions.values()])
    return facts.revise(db, benchmark, PROTOCOL, new.id)
