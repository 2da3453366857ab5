"""Putting a protocol in force."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..judge.corrections import UNASKED, AnswersChoice
from ..judge.protocol import Protocol
from ..judge.records import Item, Level
from ..storage.formats.text import read_text_file
from ..storage.queries import asking_again, levels, protocols, replacing
from ..storage.rows import Db, append
from ..storage.store import Store
from .corrections import questions


@dataclass(frozen=True, slots=True)
class ItemChanges:
    """What a protocol does to a benchmark's items. Retired ones come back with their question."""

    new: Sequence[Item]
    restored_ids: Sequence[str]
    retired_ids: Sequence[str]

    @property
    def added(self) -> int:
        return len(self.new) + len(self.restored_ids)


def use_protocol(
    store: Store, benchmark: str, protocol: Protocol, answers: AnswersChoice | None = None
) -> bool:
    """Ask `protocol`'s questions of the benchmark's items, adding items for levels that had none.

    Answers to questions that it rewords or drops stay stored. False if nothing changed.
    """
    with store.write() as db:
        return apply_protocol(db, benchmark, protocol, answers)


def apply_protocol(db: Db, benchmark: str, protocol: Protocol, answers: AnswersChoice | None = None) -> bool:
    """`use_protocol`, within a transaction."""
    items = item_changes(db, benchmark, protocol)
    changed = protocols.note_corrections(db, benchmark, questions.settled(db, benchmark, protocol, answers))
    changed |= protocols.put_in_force(db, benchmark, protocol)
    append(db, items.new)
    levels.inherit_not_run(db, items.new)
    # A test is an item whatever is asked of it.
    levels.mark_added(db, [*(each.id for each in items.new if each.level != "check"), *items.restored_ids])
    replacing.mark(db, items.restored_ids, None)
    replacing.mark(db, items.retired_ids, UNASKED)
    if items.restored_ids:
        asking_again.catch_up(db)
    return changed or bool(items.added)


def item_changes(db: Db, benchmark: str, protocol: Protocol) -> ItemChanges:
    asked = _levels(protocol)
    dropped = _levels(protocols.in_force(db).get(benchmark, protocol)) - asked
    return ItemChanges(
        [item for level in asked for item in levels.missing_items(db, benchmark, level)],
        [item_id for level in asked for item_id in levels.left_behind(db, benchmark, level)],
        [
            item_id
            for level in dropped
            for item_id in levels.made_by_questions(db, benchmark, level, is_asked=bool(protocol.asks(level)))
        ],
    )


def _levels(protocol: Protocol) -> set[Level]:
    return {question.per for question in protocol.questions.values() if question.per}


def read_protocol(path: Path, encoding: str | None = None) -> Protocol:
    return Protocol.parse(read_text_file(path, encoding), origin=str(path))
