"""Renaming and merging systems and raters. No answer or attempt is moved, so each can be undone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...judge.corrections import CORRECTED, MERGED_INTO
from ...judge.errors import ProofdeskError, unknown
from ...judge.facts import NAME
from ...judge.imports import follows
from ...judge.judgments import JUDGE, PERSON, Judgment, Rater, RaterKind, shared_name
from ...judge.records import System
from ...judge.spelling import name_key
from ...judge.wording import counted
from ...storage.queries import facts, judgments, raters, systems
from ...storage.queries.study_keys import require_study
from ...storage.rows import Db, append, get_all, get_many
from ...storage.withdrawal.names import is_withdrawn_name
from ..outline.items import complete_items
from .roster import KIND_WORDS

NO_BAR = "A system's name cannot hold “|”, which parts it from the task's in tables."
_GIVEN = ("answered", "abstained")
_PREFIXES = {"human": PERSON, "model": JUDGE}
_DONE = ("Merged", "Renamed", "Parted", "is now")
_PLANNED = ("Merges", "Renames", "Parts", "becomes")


@dataclass(frozen=True, slots=True)
class Renaming:
    """What a change of name or kind does."""

    old: str
    new: str
    merged: bool = False
    repeats: int = 0
    """Of merged systems: the tasks that both attempted, whose attempts now count as repeats."""
    both_answered: int = 0
    differing: int = 0
    """Of merged raters: the answers that both gave, and how many of those differ. The kept rater's count."""
    kind: str = ""
    """A rater's new kind: `person` or `model`."""
    parted: bool = False

    def summary(self, *, is_done: bool) -> str:
        merge, rename, part, become = _DONE if is_done else _PLANNED
        sentences = [
            self.merged and f"{merge} {self.old} into {self.new}.",
            self.parted and f"{part} {self.new} from {self.old}.",
            not (self.merged or self.parted)
            and self.old != self.new
            and f"{rename} {self.old} to {self.new}.",
            self.kind and f"{self.new} {become} a {self.kind}.",
            self.repeats
            and f"Both attempted {counted(self.repeats, 'task')}: those attempts count as repeats.",
            self.both_answered
            and f"In {counted(self.both_answered, 'place')} both answered, {self.differing:,} differently: "
            f"there only {self.new}'s answer counts.",
        ]
        return " ".join(each for each in sentences if each and isinstance(each, str)) or "Nothing changes."


def rename_system(db: Db, old: str, new: str, *, merge: bool = False, dry_run: bool = False) -> Renaming:
    """Giving it the name of another system merges the two, which needs `merge`."""
    require_study(db, "correct it")
    if old not in (known := systems.ids_by_name(db)):
        raise unknown("system", old, sorted(known))
    ids, new = known[old], _checked(new)
    if "|" in new:
        raise ProofdeskError(NO_BAR)
    _refuse_withdrawn(db, System, new)
    other = _taken(new, [name for name in known if name != old], merge=merge)
    tried = systems.attempted_task_ids(db) if other else {}
    own, theirs = (set().union(*(tried.get(i, ()) for i in some)) for some in (ids, known.get(other, ())))
    for each in () if dry_run else ids:
        facts.revise(db, each, NAME, other or new)
    return Renaming(old, other or new, bool(other), len(own & theirs))


def restore_system(db: Db, name: str, *, dry_run: bool = False) -> Renaming:
    """Give back a name that a system had before it was renamed or merged."""
    require_study(db, "correct it")
    histories = systems.name_histories(db)
    if not (ids := [each for each, names in histories.items() if name in names[:-1] and names[-1] != name]):
        raise ProofdeskError(f"No system has been renamed from “{name}”. Give the name that it had before.")
    if name in (known := systems.ids_by_name(db)):
        raise ProofdeskError(f"Another system is called “{name}” now. Rename that one first.")
    _refuse_withdrawn(db, System, name)
    if not dry_run:
        for each in ids:
            facts.revise(db, each, NAME, name)
        complete_items(db)
    old = histories[ids[0]][-1]
    return Renaming(old, name, parted=bool(set(known[old]) - set(ids)))


def change_rater(
    db: Db,
    old: str,
    new: str | None = None,
    *,
    kind: RaterKind | None = None,
    merge: bool = False,
    dry_run: bool = False,
) -> Renaming:
    """Giving them the name of another rater of their kind merges them into that one, which needs `merge`."""
    require_study(db, "correct it")
    rater = find_rater(db, old)
    wanted = replace(rater, name=rater.name if new is None else _checked(new), kind=kind or rater.kind)
    if wanted.name != rater.name:
        _refuse_withdrawn(db, Rater, wanted.name)
    others = {e.name: e for e in judgments.raters(db) if e.kind == wanted.kind and e.id != rater.id}
    kept = others.get(_taken(wanted.name, list(others), merge=merge))
    for each in filter(None, (rater, kept)):
        if each.settings:
            raise ProofdeskError(
                f"{each.name} is a judge that Proofdesk runs. Its name and kind belong to its settings."
            )
    own_ids, word = raters.ids_of(db, rater.id), "" if wanted.kind == rater.kind else KIND_WORDS[wanted.kind]
    both = _answered_by_both(db, kept, rater) if kept else []
    if not dry_run:
        for each in get_many(db, Rater, own_ids).values():
            name = wanted.name if each.id == rater.id and not kept else each.name
            if (name, wanted.kind) != (each.name, each.kind):
                facts.revise(db, each.id, CORRECTED, {"name": name, "kind": wanted.kind})
        if kept:
            append(db, _settling(db, both))
            for each_id in own_ids:
                facts.revise(db, each_id, MERGED_INTO, kept.id)
    given = [(ours, theirs) for ours, theirs in both if ours.status in _GIVEN and theirs.status in _GIVEN]
    differing = sum(ours.value != theirs.value for ours, theirs in given)
    return Renaming(rater.name, (kept or wanted).name, bool(kept), 0, len(given), differing, word)


def restore_rater(db: Db, name: str, *, dry_run: bool = False) -> Renaming:
    """Part a merged rater from the one that they went into, or give back an earlier name."""
    require_study(db, "correct it")
    into, now = raters.merged(db), {each.id: each for each in get_all(db, Rater)}
    if parted := next((each for each in into if now[each].name == name), None):
        for each in () if dry_run else into:
            before = [said.value for said in facts.history(db, each, MERGED_INTO)[-2:-1]]
            if each == parted or before == [parted]:
                facts.revise(db, each, MERGED_INTO, None if each == parted else parted)
        return Renaming(now[into[parted]].name, name, parted=True)
    for (_, earlier), rater in raters.by_any_name(db).items():
        if earlier == name != rater.name and rater.id not in into:
            return change_rater(db, f"{_PREFIXES[rater.kind]}{rater.name}", name, dry_run=dry_run)
    raise ProofdeskError(f"No rater has been renamed from “{name}”. Give the name that they had before.")


def find_rater(db: Db, name: str) -> Rater:
    every = judgments.raters(db)
    found = [each for each in every if name in (each.name, _PREFIXES[each.kind] + each.name)]
    if len({each.kind for each in found}) > 1:
        raise shared_name(name)
    if not found:
        raise unknown("rater", name, (each.name for each in every))
    return min(found, key=lambda each: bool(each.settings))


def _refuse_withdrawn(db: Db, kind: type[System] | type[Rater], name: str) -> None:
    """Restoring would otherwise make two of one name."""
    if is_withdrawn_name(db, kind, name):
        raise ProofdeskError(f"“{name}” is withdrawn, and keeps that name. Restore it, or choose another.")


def _answered_by_both(db: Db, kept: Rater, other: Rater) -> list[tuple[Judgment, Judgment]]:
    now = judgments.current(db, raters.items_in_common(db, kept.id, other.id))
    return [
        (ours, said)
        for cell, said in now.items()
        if cell.rater_id == other.id and (ours := now.get(cell._replace(rater_id=kept.id)))
    ]


def _settling(db: Db, both: Sequence[tuple[Judgment, Judgment]]) -> list[object]:
    """The highest revision will count, so the answer that should is said again, by whoever gave it."""
    revisions = {}
    for ours, theirs in both:
        is_ours = ours.status in _GIVEN or theirs.status not in _GIVEN
        wanted, other = (ours, theirs) if is_ours else (theirs, ours)
        if (wanted.revision, wanted.id) < (other.revision, other.id):
            revisions[wanted.id] = other.revision + 1
    stored = get_many(db, Judgment, revisions)
    again = {old: replace(said, revision=revisions[old]).imported() for old, said in stored.items()}
    return [*again.values(), *(follows(new.id, old) for old, new in again.items())]


def _checked(name: str) -> str:
    if not (name := " ".join(name.split())):
        raise ProofdeskError("The new name is empty.")
    return name


def _taken(name: str, others: Sequence[str], *, merge: bool) -> str:
    """The one of `others` that has the name, in whatever letter case."""
    found = name if name in others else next((e for e in others if name_key(e) == name_key(name)), "")
    if found and not merge:
        raise ProofdeskError(f"“{found}” is taken. To count the two as one, add --merge.")
    if merge and not found:
        raise ProofdeskError(f"There is no other “{name}” of the same kind to merge with.")
    return found
