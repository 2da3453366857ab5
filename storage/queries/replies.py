"""Flags and notes, and the lead's replies to them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import select

from ...judge.facts import FLAG, Fact
from ...judge.replies import REPLY, SETTLED, Feedback, Reply
from ..rows import Db, append, from_row
from ..tables.answers import judgment
from ..tables.columns import unindexed
from ..tables.evidence import fact
from . import facts, raters

ThreadKey = tuple[str, str]
"""An item's id and a grader's."""
_KEYS = (FLAG.name, REPLY.name, SETTLED.name)


class ThreadFacts:
    """One grader's flag on one item, and what the lead did about it."""

    def __init__(self) -> None:
        self.flags: dict[str, Fact] = {}
        """The current one by owner, of which a merged rater has several."""
        self.replies: list[Reply] = []
        self.settled: dict[str, object] = {}

    @property
    def raised(self) -> int | None:
        """While the flag is up, a number that grows each time that it is raised."""
        flags = self.flags.values()
        return sum(each.revision for each in flags) if any(each.value for each in flags) else None

    @property
    def is_flag_settled(self) -> bool:
        return self.raised is not None and self.settled.get("flag") == self.raised


def thread_facts(db: Db, item_id: str | None = None) -> dict[ThreadKey, ThreadFacts]:
    query = select(fact).where(fact.c.key.in_(_KEYS)).order_by(fact.c.revision, fact.c.id)
    into = raters.merged(db)
    found: dict[ThreadKey, ThreadFacts] = defaultdict(ThreadFacts)
    for row in db.execute(query.where(fact.c.subject == item_id) if item_id else query):
        thread = found[row.subject, into.get(row.owner, row.owner)]
        if row.key == FLAG.name:
            thread.flags[row.owner] = from_row(Fact, row)
        elif row.key == SETTLED.name:
            thread.settled = row.value or {}
        else:
            thread.replies.append(Reply(**row.value))
    for thread in found.values():  # not by id, which is another in a pack
        thread.replies.sort(key=lambda each: (each.created_ms, each.by, each.text))
    return dict(found)


def feedback(db: Db, item_id: str, rater_id: str) -> Feedback:
    thread = thread_facts(db, item_id).get((item_id, rater_id)) or ThreadFacts()
    return Feedback(tuple(thread.replies), thread.is_flag_settled)


def flagged(db: Db, rater_id: str | None) -> set[str]:
    """The ids of the items on which this rater, or anyone, has a flag that is not settled."""
    return {
        item_id
        for (item_id, owner), thread in thread_facts(db).items()
        if rater_id in (None, owner) and thread.raised and not thread.is_flag_settled
    }


def items_with_feedback(db: Db, rater_ids: Sequence[str]) -> set[str]:
    """Those on which the lead has told one of these people something."""
    told = fact.c.key.in_((REPLY.name, SETTLED.name))
    return set(db.scalars(select(fact.c.subject).where(told, fact.c.owner.in_(rater_ids))))


def items_with_notes(db: Db, rater_ids: Sequence[str]) -> set[str]:
    """Those on which one of these raters has ever written a note."""
    theirs = unindexed(judgment.c.rater_id).in_([*rater_ids, *raters.merged(db)])
    return set(db.scalars(select(judgment.c.item_id).where(judgment.c.note != "", theirs)))


def add_reply(db: Db, thread: ThreadKey, reply: Reply) -> None:
    item_id, rater_id = thread
    before = facts.current(db, item_id, REPLY, owner=rater_id)
    revision = before.revision + 1 if before else 1
    append(db, [Fact.of(item_id, REPLY, asdict(reply), owner=rater_id, revision=revision)])
