"""What a user can withdraw or restore, and finding it by name."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from ...judge.errors import ProofdeskError, unknown
from ...judge.imports import MERGE
from ...judge.judgments import JUDGE, PERSON, Rater, shared_name
from ...judge.records import Attempt, Check, System, Task, natural_order
from ...judge.spelling import name_key
from ...storage.rows import Db
from ...storage.withdrawal import marks
from ...storage.withdrawal.names import names
from .listing import ListedImport, list_imports

TargetKind = Literal["import", "task", "system", "rater"]
RECORD_KINDS: tuple[TargetKind, ...] = ("task", "system", "rater")
_RECORDS: dict[str, type[Task | System | Rater]] = {"task": Task, "system": System, "rater": Rater}


@dataclass(frozen=True, slots=True)
class Target:
    kind: TargetKind
    name: str
    """An import's is its id."""
    title: str
    """Such as "the system model-a"."""
    ids: tuple[str, ...]
    """Several records may go by one name."""
    withdrawn: bool
    role: str = ""
    """Of a rater, `PERSON` or `JUDGE`."""

    @classmethod
    def of_import(cls, listed: ListedImport) -> "Target":
        return cls("import", listed.id, listed.title, (listed.id,), listed.is_marked)


def records(db: Db, kind: TargetKind, *, withdrawn: bool) -> list[Target]:
    """The tasks, systems or raters that are in use, or else those that are withdrawn by name."""
    ids = defaultdict[tuple[str, str], list[str]](list)
    for record_id, named in names(db, _RECORDS[kind], withdrawn=withdrawn).items():
        ids[named].append(record_id)
    nouns = {"": kind, PERSON: "rater", JUDGE: "judge"}
    return [
        Target(kind, name, f"the {nouns[role]} {name}", tuple(ids[name, role]), withdrawn, role)
        for name, role in sorted(ids, key=lambda each: (natural_order(each[0]), each))
    ]


def withdrawn_counts(db: Db) -> dict[str, int]:
    """How many of each kind are withdrawn by name. What merely rests on them is not counted."""
    are_merges = [each.kind == MERGE for each in list_imports(db) if each.is_marked]
    counts = {
        "import": are_merges.count(False),
        "merge": are_merges.count(True),
        **{str(kind): len(records(db, kind, withdrawn=True)) for kind in RECORD_KINDS},
        "test": len(marks.withdrawn(db, Check)),
        "attempt": len(marks.withdrawn(db, Attempt)),
    }
    return {noun: number for noun, number in counts.items() if number}


def find(db: Db, kind: TargetKind, name: str, *, undo: bool) -> Target:
    """If it is as asked already, `withdrawn` says so."""
    if kind == "import":
        return _import_called(db, name.strip(), undo=undo)
    likely, others = (records(db, kind, withdrawn=each) for each in (undo, not undo))
    for same in (str, name_key):
        for some in (likely, others):
            found = [each for each in some if same(name) in (same(each.name), same(each.role + each.name))]
            if len({each.role for each in found}) > 1:
                raise shared_name(name)
            if len(found) > 1:
                raise unknown(kind, name, (each.name for each in found))
            if found:
                return found[0]
    raise unknown(f"withdrawn {kind}" if undo else kind, name, (each.name for each in likely))


def _import_called(db: Db, import_id: str, *, undo: bool) -> Target:
    found = next((each for each in list_imports(db) if each.id == import_id.lower()), None)
    if found is None:
        raise ProofdeskError(f"No import has the id “{import_id}”. `proofdesk imports` lists them.")
    if undo and found.withdrawn and not found.is_marked:
        raise ProofdeskError(f"{found.source} came with a merge that is withdrawn. Restore that merge.")
    return Target.of_import(found)
