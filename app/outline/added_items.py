"""Keeping items in step with the questions that are asked of each task, attempt or turn."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ...judge.corrections import UNASKED
from ...judge.protocol import Protocol
from ...judge.records import Item, Level
from ...storage.queries import asking_again, levels, protocols, replacing
from ...storage.rows import Db, append


@dataclass(frozen=True, slots=True)
class ItemChanges:
    """What a protocol does to a benchmark's items. Retired ones come back with their question."""

    new: Sequence[Item]
    restored_ids: Sequence[str]
    retired_ids: Sequence[str]

    @property
    def added(self) -> int:
        return len(self.new) + len(self.restored_ids)

    def carry_out(self, db: Db, asked_before: Collection[Level]) -> None:
        append(db, self.new)
        levels.inherit_not_run(db, self.new)
        made = [each for each in self.new if each.level != "check"]  # a test is an item whatever is asked
        levels.mark_added(db, [*(e.id for e in made if e.level not in asked_before), *self.restored_ids])
        levels.mark_unless_counted(db, [each for each in made if each.level in asked_before])
        replacing.mark(db, self.restored_ids, None)
        replacing.mark(db, self.retired_ids, UNASKED)
        if self.restored_ids:
            asking_again.catch_up(db)


def item_changes(db: Db, benchmark: str, protocol: Protocol) -> ItemChanges:
    asked = asked_levels(protocol)
    dropped = asked_levels(protocols.in_force(db).get(benchmark, protocol)) - asked
    return ItemChanges(
        [item for level in asked for item in levels.missing_items(db, benchmark, level)],
        [item_id for level in asked for item_id in levels.left_behind(db, benchmark, level)],
        [
            item_id
            for level in dropped
            for item_id in levels.made_by_questions(db, benchmark, level, is_asked=bool(protocol.asks(level)))
        ],
    )


def asked_levels(protocol: Protocol) -> set[Level]:
    return {question.per for question in protocol.questions.values() if question.per}


def complete_levels(db: Db) -> None:
    """For attempts that were withdrawn, or in another copy, when a question came or went."""
    in_force = protocols.in_force(db)
    for benchmark, level in (each for each in levels.added_kinds(db) if each[0] in in_force):
        if level in asked_levels(in_force[benchmark]):
            new = levels.missing_items(db, benchmark, level)
            changes = ItemChanges(new, levels.left_behind(db, benchmark, level), ())
        else:
            unasked = levels.added_ids(db, levels.made_by_questions(db, benchmark, level, is_asked=True))
            changes = ItemChanges((), (), sorted(unasked))
        changes.carry_out(db, [level])
