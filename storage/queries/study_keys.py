"""The study's secret key, from which its packs' ids and its random choices are made."""

import hashlib
import secrets
from dataclasses import dataclass, field

from sqlalchemy import select

from ...judge.errors import ProofdeskError
from ...judge.facts import Fact, Key
from ..rows import Db, append
from ..tables.evidence import fact
from ..tables.teams import assignment
from . import file_labels

STUDY_KEY = Key("study_key", hidden=True)
"""A fact about the project: a random secret.

Copies that each made their own hold several once they are merged.
"""
PACKED = Key("packed")
"""A fact about the project: true once a pack has been made, so that answers may be on their way."""
PACKED_WITH = Key("packed_with")
"""The fingerprint of a pack's key. The pack's owner owns this fact, so that it comes back with their work."""


@dataclass(frozen=True, slots=True)
class StudyKey:
    secret: bytes = field(repr=False)

    def hash(self, text: str) -> str:
        """32 hex digits that nobody can compute without the key (keyed BLAKE2, RFC 7693)."""
        return hashlib.blake2b(text.encode(), key=self.secret, digest_size=16).hexdigest()

    @property
    def fingerprint(self) -> str:
        return self.hash("fingerprint")

    @property
    def seed(self) -> str:
        return self.hash("seed")


def stored(db: Db) -> list[StudyKey]:
    """The first is the one in use. A pack has none."""
    return [StudyKey(hashlib.sha256(secret.encode()).digest()) for secret in _values(db, STUDY_KEY)]


def is_pack(db: Db) -> bool:
    """Whether this is a pack, returned work, or a pack that was exported and imported again."""
    return file_labels.read(db) is not None or packed_with(db) is not None


def require_study(db: Db, doing: str) -> None:
    """Refuse in a pack: only answers travel back from one, so any other change to it would be lost."""
    if is_pack(db):
        what = f"the pack of {owner}" if (owner := file_labels.pack_owner(db)) else "a pack"
        raise ProofdeskError(f"This is {what}. Open the study itself to {doing}.")


def is_lacking(db: Db) -> bool:
    """Whether this is a study that has yet to get its key."""
    return not stored(db) and not is_pack(db)


def create_if_lacking(db: Db) -> None:
    if is_lacking(db):
        if has_packs(db):  # which could no longer be told once it has a key
            note_packs(db)
        append(db, [Fact.of(file_labels.study_id(db), STUDY_KEY, secrets.token_hex(32))])


def has_packs(db: Db) -> bool:
    """Format 0001 had no key and kept no note of packs, so there any assignment may be in one."""
    if _values(db, PACKED):
        return True
    return is_lacking(db) and db.scalar(select(assignment.c.id).limit(1)) is not None


def note_packs(db: Db) -> None:
    append(db, [Fact.of(file_labels.study_id(db), PACKED, True)])


def seed(db: Db) -> str:
    """A seed for choices that graders see.

    With a public one they could repeat a choice to test a system's name.
    """
    keys = stored(db)
    return keys[0].seed if keys else file_labels.study_id(db)


def packed_with(db: Db) -> str | None:
    """The fingerprint of the key that made this file's ids; None if they are the study's own."""
    return next(iter(_values(db, PACKED_WITH)), None)


def _values(db: Db, key: Key) -> list[str]:
    query = select(fact.c.value).where(fact.c.key == key.name, fact.c.subject == file_labels.study_id(db))
    return [str(value) for value in db.scalars(query.order_by(fact.c.id))]
