"""Only answers travel back from a pack, so any other change to one would be lost."""

from ...judge.errors import ProofdeskError
from ...storage.queries import file_labels
from ...storage.rows import Db


def require_study(db: Db, doing: str) -> None:
    if owner := file_labels.pack_owner(db):
        raise ProofdeskError(f"This is the pack of {owner}. Open the study itself to {doing}.")
