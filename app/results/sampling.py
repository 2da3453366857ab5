"""Each item's chance of having been labelled by now, and whether the labels are complete."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...judge.sharing import LATER
from ...judge.stats.figure import Floats, Ints, Mask
from ...judge.stats.looking import Look
from ...storage.queries import assignments, facts, judgments
from ...storage.queries.joined import IdPlaces
from ...storage.rows import Db
from ...storage.store import Store
from ..study.audit import eligible, is_complete, worked_through
from ..study.chances import from_queue, stated_chances
from ..study.facts import AUDIT
from ..study.items import Factor
from ..study.rounds import rounds_by_item
from ..study.study import QuestionSheet


@dataclass(frozen=True)
class Sampling:
    """How a sheet's items have been put to people."""

    reached: Mask
    """By the audit or by somebody's queue. Both are in random order, so no item of a round was favoured."""
    stated: Floats
    """The chance that came with a label drawn elsewhere, such as an imported one; else 0."""
    rounds: Ints
    """Items with one number have been through the same draws."""
    look: Look
    added_since_audit: int
    """Items that came after an audit which has no record of its round."""

    @classmethod
    def read(cls, store: Store, sheet: QuestionSheet) -> Self:
        with store.read() as db:
            audit, rounds = facts.value(db, sheet.name, AUDIT), rounds_by_item(db)
            queues, was_shared_out = _queues(db, IdPlaces(sheet.items.ids.tolist()))
        items, reached, seen = sheet.items, sheet.audited.copy(), _seen(sheet)
        for person in sheet.people.values():
            served = from_queue(person)
            queue = queues.get(person.rater.id, np.zeros(0, np.int64))
            reached[worked_through(queue, person.status.named, served)] = True
            reached |= served
        queued = np.zeros(len(items), bool)
        for queue in queues.values():
            queued[queue] = True
        # A queue also runs past items that came after it was made, so only those with an answer are reached.
        reached &= seen | sheet.audited
        unrecorded = np.where(
            queued | (bool(audit) or not was_shared_out), "before any record", "never queued"
        )
        named = Factor.of([rounds.get(*each) for each in zip(items.ids, unrecorded.tolist(), strict=True)])
        added = int(eligible(sheet).sum()) - audit["population"] if audit and not rounds else 0
        return cls(reached, stated_chances(sheet), named.codes, look_at(store, sheet), max(0, added))

    def by_now(self, sheet: QuestionSheet, at_random: Mask) -> Floats:
        """Each item's chance: the share of its system's items in its round that were labelled `at_random`."""
        items = sheet.items
        kinds = np.stack([self.rounds, items.benchmark.codes, items.system.codes])
        kind = np.ravel_multi_index(tuple(kinds), kinds.max(axis=1) + 1)
        by_now = np.bincount(kind, at_random) / np.maximum(1, np.bincount(kind, sheet.gradable))
        return np.asarray(by_now[kind])


def look_at(store: Store, sheet: QuestionSheet) -> Look:
    """Whether people have yet to answer items that chance gave them."""
    with store.read() as db:
        audit = facts.value(db, sheet.name, AUDIT)
        waiting = assignments.any_drawn(db, sheet.items.ids[~_seen(sheet) & sheet.gradable])
    waiting = waiting or bool(audit and not is_complete(sheet, audit["items"]))
    return Look(waiting, audit.get("completed", 0) + 1 if audit else 1)


def _seen(sheet: QuestionSheet) -> Mask:
    given = (person.status.named for person in sheet.people.values())
    return np.asarray(np.any([sheet.rulings.codes >= 0, *given], axis=0))


def _queues(db: Db, places: IdPlaces) -> tuple[dict[str, Ints], bool]:
    """By rater id, the items that chance gave to each, in their order; and if more than a pilot was given."""
    queues, was_shared_out = {}, False
    for rater in judgments.raters(db):
        queue = assignments.queue(db, rater.id) or {}
        drawn = places.among(item_id for item_id, placing in queue.items() if placing.probability)
        queues[rater.id] = drawn[drawn >= 0]
        was_shared_out = was_shared_out or any(each.part == LATER for each in queue.values())
    return queues, was_shared_out
