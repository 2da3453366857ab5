"""The ids that a pack has in place of the study's own, and the way back.

A system's id is a hash of its name, and the ids of its attempts, turns and items follow from that one. So a
pack has no systems, and has keyed hashes, *aliases*, for the rest. The study maps them back by computing
the aliases of its own ids.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from sqlalchemy import Table, select

from ...judge import sharing
from ...judge.ids import canonical, content_id
from ...judge.judgments import Judgment
from ...judge.passwords import is_same_but_for_masks
from ...judge.records import Item
from ...judge.teamwork import Assignment
from ..queries.study_keys import StudyKey
from ..rows import Db, from_row
from ..tables.answers import judgment, protocol
from ..tables.evidence import attempt, fact, item, system, turn
from ..tables.teams import assignment, ruling
from ..tables.withdrawal import both
from . import raw

ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])")
EVIDENCE = (attempt, turn, item)
_REWRITTEN = (*EVIDENCE, fact, protocol, assignment, judgment, ruling)
_FROM_IMPORTED_FILE = ("columns", "kept", "origin")
"""Details that an imported answer keeps for its export. They may name the system, or hold a hash of it."""
_Fields = dict[str, Any]


class Aliases:
    """The ids that stand for the study's in the packs that one key makes for these raters."""

    def __init__(self, study: Db, key: StudyKey, rater_ids: Iterable[str]) -> None:
        self._study, self._key = study, key
        self._derived = set(_derived_ids(study, list(rater_ids)))
        self._aliases: dict[str, str] = {}
        """Those worked out so far: a pack needs only some of the study's."""
        for own_id, source in (row for each in both(protocol) for row in study.execute(select(each))):
            if (rewritten := _swap(source, self._alias)) != source:
                self._aliases[own_id] = content_id("protocol", rewritten)

    def is_known(self, alias: str) -> bool:
        return alias in self._own_ids

    def learn_protocols(self, pack: Db) -> None:
        """The study may lack one of the pack's protocols, whose id the pack's facts name."""
        for alias, source in pack.execute(select(protocol.c.id, protocol.c.source)):
            self._own_ids[alias] = content_id("protocol", _swap(source, self._own_id))

    def for_pack(self, table: Table, rows: Sequence[Sequence[Any]]) -> list[raw.RawRow]:
        """The study's `rows` as a pack holds them, in the same order."""
        if table not in _REWRITTEN:
            return list(map(tuple, rows))
        own = [_fields(table, row) for row in rows]
        assigned = raw.stored(self._study, item, [each["item_id"] for each in own if table is assignment])
        items = {row.id: from_row(Item, row) for row in assigned}
        return [tuple(self._aliased(table, each, items).values()) for each in own]

    def for_study(self, table: Table, rows: Sequence[raw.RawRow]) -> list[raw.RawRow]:
        """A pack's `rows` as the study holds them. Whatever was altered in the pack stays altered."""
        if table not in _REWRITTEN:
            return list(rows)
        restored = [self._restored(table, _fields(table, row)) for row in rows]
        stored = raw.stored(self._study, table, [row[0] for row in restored])
        sent = {
            own[0]: (own, packed) for own, packed in zip(stored, self.for_pack(table, stored), strict=True)
        }
        return [
            _as_stored(row, mapped, *sent[mapped[0]]) if mapped[0] in sent else mapped
            for row, mapped in zip(rows, restored, strict=True)
        ]

    def _alias(self, text: str) -> str:
        if text in self._derived and text not in self._aliases:
            self._aliases[text] = self._key.hash(text)
        return self._aliases.get(text, text)

    def _own_id(self, text: str) -> str:
        return self._own_ids.get(text, text)

    @cached_property
    def _own_ids(self) -> dict[str, str]:
        return {self._alias(each): each for each in (*self._derived, *self._aliases)}

    def _aliased(self, table: Table, own: _Fields, items: Mapping[str, Item]) -> _Fields:
        row = _swapped(table, own, self._alias)
        if table is attempt:
            row["system_id"] = None
        elif table is item and own["attempt_id"]:
            row["sort_key"] = own["sort_key"].replace(own["attempt_id"][:8], row["attempt_id"][:8])
        elif table is assignment:  # one that was made before the study had its key has a public seed
            part = own["place"][:1]
            row["place"] = sharing.place(items[own["item_id"]], own["rater_id"], self._key.seed, part)
        elif table is judgment:
            details = json.loads(row["details"])
            if details.keys() & _FROM_IMPORTED_FILE:
                row["details"] = canonical({k: v for k, v in details.items() if k not in _FROM_IMPORTED_FILE})
        return row

    def _restored(self, table: Table, packed: _Fields) -> raw.RawRow:
        """A row that the study lacks gets the id that it would have been given there."""
        row = _swapped(table, packed, self._own_id)
        if not self.is_known(packed["id"]):
            if table is assignment:
                row["id"] = Assignment(**row).derived_id()
            elif table is judgment and not _is_event(row["id"], row["created_ms"]):
                decoded = {name: json.loads(row[name]) for name in ("value", "details")}
                row["id"] = Judgment(**row | decoded).imported().id
        return tuple(row.values())


def _derived_ids(db: Db, rater_ids: Sequence[str]) -> Iterable[str]:
    """Withdrawn ones too, for a pack may be older than their withdrawal."""
    for table in (each for declared in (system, *EVIDENCE) for each in both(declared)):
        yield from db.scalars(select(table.c.id))
    for table in both(assignment):
        yield from db.scalars(select(table.c.id).where(table.c.rater_id.in_(rater_ids)))
    for table in both(judgment):
        answers = select(table.c.id, table.c.created_ms).where(table.c.rater_id.in_(rater_ids))
        yield from (each for each, created_ms in db.execute(answers) if not _is_event(each, created_ms))


def _is_event(judgment_id: str, created_ms: int | None) -> bool:
    """Whether the id is a UUIDv7, which starts with the time of the answer, and not an import's hash."""
    if created_ms is None or not ID.fullmatch(judgment_id):
        return False
    return abs(int(judgment_id[:12], 16) - created_ms) < 86_400_000 and judgment_id[12] == "7"


def _swapped(table: Table, before: _Fields, other_id: Callable[[str], str]) -> _Fields:
    """The row with its ids replaced wherever they stand.

    Facts and protocols keep ids that match their content.
    """
    row = {
        name: _swap(value, other_id) if isinstance(value, str) else value for name, value in before.items()
    }
    if table is fact and row != before:
        said = (row["subject"], row["key"], row["owner"], row["revision"], json.loads(row["value"]))
        row["id"] = content_id("fact", *said)
    elif table is protocol and row != before:
        row["id"] = content_id("protocol", row["source"])
    return row


def _swap(text: str, other_id: Callable[[str], str]) -> str:
    return other_id(text) if len(text) <= 32 else ID.sub(lambda found: other_id(found[0]), text)


def _as_stored(came: raw.RawRow, mapped: raw.RawRow, stored: raw.RawRow, sent: raw.RawRow) -> raw.RawRow:
    """Each value that came back as it was sent is the stored one, even if the pack hid part of it."""
    values = zip(came, mapped, stored, sent, strict=True)
    return tuple(own if _is_as_sent(returned, packed) else other for returned, other, own, packed in values)


def _is_as_sent(returned: Any, packed: Any) -> bool:
    if isinstance(returned, str) and isinstance(packed, str) and returned != packed:
        return is_same_but_for_masks(returned, packed)
    return bool(returned == packed)


def _fields(table: Table, row: Sequence[Any]) -> _Fields:
    return dict(zip(_column_names(table), row, strict=True))


@cache
def _column_names(table: Table) -> Sequence[str]:
    return table.c.keys()
