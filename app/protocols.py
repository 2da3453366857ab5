"""Putting a protocol in force."""

from pathlib import Path

from ..judge.corrections import AnswersChoice
from ..judge.protocol import Protocol
from ..storage.formats.text import read_text_file
from ..storage.queries import protocols
from ..storage.rows import Db
from ..storage.store import Store
from .corrections import questions
from .outline.added_items import asked_levels, item_changes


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
    items, before = item_changes(db, benchmark, protocol), protocols.in_force(db).get(benchmark)
    changed = protocols.note_corrections(db, benchmark, questions.settled(db, benchmark, protocol, answers))
    changed |= protocols.put_in_force(db, benchmark, protocol)
    items.carry_out(db, asked_levels(before) if before else ())
    return changed or bool(items.added)


def read_protocol(path: Path, encoding: str | None = None) -> Protocol:
    return Protocol.parse(read_text_file(path, encoding), origin=str(path))
