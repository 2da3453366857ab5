"""Merging is the union of immutable rows, so the order of files, and repeats, do not matter."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from sqlalchemy import Table, func, select

from ...judge.corrections import CORRECTED
from ...judge.errors import ProofdeskError
from ...judge.facts import PROTOCOL
from ...judge.imports import LEDGER, MERGE, ImportPart
from ...judge.judgments import Cell
from ...judge.progress import Progress
from ...judge.references import REFERENCE_TASK
from ...judge.repair.tasks import PAGE_TAGS, VERDICT
from ...judge.teamwork import FAULTY
from ...judge.wording import counted, earlier_wording_warning
from ..connections import bulk_cache
from ..queries import asking_again, file_labels, protocols, raters, replacing, rulings, study_keys
from ..rows import Db, batches
from ..store import Store
from ..tables.answers import judgment, question, rater
from ..tables.evidence import asset, fact, turn
from ..tables.withdrawal import TWINS, import_part
from ..withdrawal.intake import ledger_name, taking_in
from ..withdrawal.ledger import has_marks
from ..withdrawal.reach import move_rows, settle
from ..withdrawal.recording import Brought, Recording
from . import files, masked, raw
from .arrivals import Arrivals
from .namesakes import HOW_TO_PART, refuse_namesakes
from .validation import MERGED, count_rows, row_faults


@dataclass(frozen=True, slots=True)
class MergedFile:
    path: str
    rater: str | None
    """Whose pack or work it is; None for a copy of the study."""
    added: int
    already_there: int
    """`added` and `already_there` count judgments."""
    other_rows_added: int


@dataclass(frozen=True, slots=True)
class Fork:
    """One person answered one question on two computers. Both answers are kept; a further one settles it."""

    item: str
    question: str
    rater: str


@dataclass(frozen=True, slots=True)
class Merged:
    files: tuple[MergedFile, ...]
    forks: tuple[Fork, ...]
    warnings: tuple[str, ...]
    """One for each file that holds withdrawn answers or none at all, and one if rulings or edits differ."""

    @property
    def added(self) -> int:
        return sum(each.added for each in self.files)


class _DryRunError(Exception):
    """Rolls the transaction back."""


def merge(
    store: Store,
    paths: Sequence[Path],
    *,
    dry_run: bool,
    progress: Progress,
    imported_as: str = "",
    complete: Callable[[Db], object] = lambda _: None,
) -> Merged:
    """Every file is checked first, and then all are written in one transaction, or none is.

    Each that adds anything is listed. With `imported_as`, the name of an exported project, it is listed as an
    import, and like any import brings back rows that a withdrawn one had brought. `complete` adds what
    follows from the rows of two copies together, as part of that merge.
    """
    with ExitStack() as stack:
        sources = [(path, stack.enter_context(files.incoming(path))) for path in paths]
        steps = _Steps(progress)
        with store.read() as db:
            for path, source in sources:
                with files.damage_reported(path):
                    _check_belongs(db, source, path)
                    steps.total += 2 * count_rows(source)
        for path, source in sources:
            with files.damage_reported(path):
                if fault := next(row_faults(source, steps.part()), None):
                    raise files.damaged(path, fault)
        with store.read() as db:
            copies = [each for each in (*sources, ("this project", db)) if not study_keys.is_pack(each[1])]
            for (first, theirs), (second, ours) in combinations(copies, 2):
                refuse_namesakes(ours, theirs, f"{first} and {second}")
        try:
            with store.write() as db, bulk_cache(db):
                unasked, edited_apart = _count_unasked(db), _count_edited_apart(db)
                set_aside = replacing.count_set_aside(db)
                added, warnings = _add_all(db, sources, steps, imported_as, complete)
                warnings += [*_warnings(added), *_differing_rulings(db)]
                if (more := _count_unasked(db) - unasked) > 0:
                    warnings.append(earlier_wording_warning(more))
                if (more := replacing.count_set_aside(db) - set_aside) > 0:
                    warnings.append(_set_aside_warning(more))
                if (more := _count_edited_apart(db) - edited_apart) > 0:
                    warnings.append(_edited_apart_warning(more))
                merged = Merged(added, forks(db), tuple(warnings))
                if dry_run:
                    raise _DryRunError
        except _DryRunError:
            pass
    return merged


def forks(db: Db) -> tuple[Fork, ...]:
    cell = [judgment.c[name] for name in Cell._fields]
    twins = select(*cell, judgment.c.revision).group_by(*cell, judgment.c.revision).having(func.count() > 1)
    fork = twins.subquery()
    settled = select(judgment.c.id).where(
        *(column == fork.c[column.name] for column in cell), judgment.c.revision > fork.c.revision
    )
    query = select(fork.c.item_id, question.c.name, rater.c.name).where(
        question.c.id == fork.c.question_id, rater.c.id == fork.c.rater_id, ~settled.exists()
    )
    return tuple(Fork(*row) for row in sorted(map(tuple, db.execute(query))))


def _count_unasked(db: Db) -> int:
    return protocols.count_unasked_answers(db, protocols.in_force(db))


def _count_edited_apart(db: Db) -> int:
    """Two copies that revise one fact give their revisions the same number."""
    edited = (PROTOCOL, CORRECTED, FAULTY, REFERENCE_TASK, VERDICT, PAGE_TAGS)
    twins = select(fact.c.key, fact.c.subject).where(fact.c.key.in_([key.name for key in edited]))
    twins = twins.group_by(fact.c.key, fact.c.subject, fact.c.owner, fact.c.revision).having(func.count() > 1)
    return len(set(db.execute(twins)))


def _set_aside_warning(count: int) -> str:
    return (
        f"This leaves {counted(count, 'answer')} under the earlier wording of a task or test: kept, but in "
        "no figure. Send new packs, or take the correction back with `proofdesk correct --undo`."
    )


def _edited_apart_warning(count: int) -> str:
    return (
        f"The copies made different changes to {count:,} of the protocols, wordings, faulty marks and "
        "Library entries. The version that was revised more often is in force: check that it is the one you "
        "want."
    )


def _differing_rulings(db: Db) -> list[str]:
    count = rulings.count_differing(db)
    text = f"Rulings from different copies differ on {counted(count, 'dispute')}."
    return [f"{text} They do not count until someone chooses in Adjudicate."] if count else []


def _warnings(merged: Sequence[MergedFile]) -> tuple[str, ...]:
    return tuple(
        f"{each.path} holds no answers at all. If it should, ask {each.rater or 'its sender'} to close "
        "Proofdesk and send the file again."
        for each in merged
        if not each.added + each.already_there
    )


def _withdrawn_warning(path: Path, count: int) -> str:
    return (
        f"{path} holds {counted(count, 'answer')} that this study has withdrawn. Merging restores nothing: "
        "`proofdesk imports` lists what can be restored."
    )


class _Steps:
    """One count of progress over several passes."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._done, self.total = progress, 0, 0

    def advance(self, rows: int) -> None:
        self._done += rows
        self._progress(self._done, self.total)

    def part(self) -> Progress:
        start = self._done
        return lambda done, _: self.advance(start + done - self._done)


def _check_belongs(db: Db, source: Db, path: Path) -> None:
    if file_labels.study_id(source) != file_labels.study_id(db):
        raise ProofdeskError(f"{path} belongs to another study. Merge it into the project that it came from.")
    owner, label = file_labels.pack_owner(db), file_labels.read(source)
    if owner and (label is None or not (label.rater_name == owner or _knows_as(source, owner))):
        raise ProofdeskError(f"This is the pack of {owner}, and {path} is not theirs. Merge into the study.")


def _knows_as(pack: Db, name: str) -> bool:
    """A pack holds no rater but its owner, under every name that they have had."""
    return ("human", name) in raters.by_any_name(pack)


def _add_all(
    db: Db,
    sources: Sequence[tuple[Path, Db]],
    steps: _Steps,
    imported_as: str,
    complete: Callable[[Db], object],
) -> tuple[tuple[MergedFile, ...], list[str]]:
    """Files with the study's own ids go first: they may bring the key and the items that the others need."""
    keyed = [study_keys.packed_with(source) is not None for _, source in sources]
    arrivals = Arrivals(db, [source for _, source in sources])
    # New rows then wait among the withdrawn, since what they rest on may be there.
    waits = has_marks(db) or any(has_marks(source) for _, source in sources)
    merged, answers = {}, {}
    for place in sorted(range(len(sources)), key=keyed.__getitem__):
        path, source = sources[place]
        recording = Recording(*("project", imported_as) if imported_as else (MERGE, path.name))
        is_copy = not (study_keys.is_pack(db) or study_keys.is_pack(source))
        apart = asking_again.Apart(db, source) if is_copy else None
        merged[place], answers[place], brought = _add(db, source, path, arrivals, steps, waits=waits)
        if not study_keys.is_pack(db):
            if imported_as:
                _note_shared(db, source, brought)
            recording.write(db, brought)
        if apart:
            with taking_in(db, recording):
                if waits:
                    move_rows(db)
                apart.reconcile(db)
                complete(db)
    if waits:
        settle(db)
    withdrawn = {sources[n][0]: raw.present(db, TWINS[judgment], answers[n]) for n in sorted(answers)}
    warnings = [_withdrawn_warning(path, len(ids)) for path, ids in withdrawn.items() if ids]
    return tuple(merged[place] for place in range(len(sources))), warnings


def _add(
    db: Db, source: Db, path: Path, arrivals: Arrivals, steps: _Steps, *, waits: bool
) -> tuple[MergedFile, set[str], Brought]:
    """With `waits`, it also returns the ids of the judgments that are in use in the file."""
    added, met, in_use, brought = Counter[Table](), Counter[Table](), set[str](), Brought()
    for table in MERGED:
        if table is asset:
            added[asset] = _add_assets(db, source, steps)
            continue
        for rows in arrivals.rows(source, path, table):
            new = _new_rows(db, table, rows, path)
            _check_links(db, table, new, path)
            waiting = {row[0] for row in new if waits and ledger_name(table, _key(table, row)) == table.name}
            raw.put(db, TWINS.get(table, table), [row for row in new if row[0] in waiting])
            raw.put(db, table, [row for row in new if row[0] not in waiting])
            _note(brought, table, new)
            added[table] += len(new)
            met[table] += len(rows)
            steps.advance(len(rows))
            if waits and table is judgment:
                ids = {row[0] for row in rows}
                in_use |= ids - raw.present(source, TWINS[judgment], ids)
    label, answers = file_labels.read(source), added[judgment]
    merged = MergedFile(
        str(path),
        label.rater_name if label else None,
        answers,
        met[judgment] - answers,
        added.total() - answers - added[import_part],
    )
    return merged, in_use, brought


def _key(table: Table, row: raw.RawRow) -> str | None:
    return row[2] if table is fact else None


def _note(brought: Brought, table: Table, rows: list[raw.RawRow]) -> None:
    for row in rows:
        if name := ledger_name(table, _key(table, row)):
            brought.added[name].add(row[0])
        # Two copies that take turns to merge each other would never cease to list the other's last merge.
        elif table is import_part and (ImportPart(*row).kind != MERGE or brought.added):
            brought.added[LEDGER].add(row[0])


def _note_shared(db: Db, source: Db, brought: Brought) -> None:
    for table, twin in TWINS.items():
        ids = set(source.scalars(select(table.c.id))) - brought.added[table.name]
        brought.shared[table.name] = ids
        if back := raw.present(db, twin, ids):
            brought.back[table.name] = len(back)


def _add_assets(db: Db, source: Db, steps: _Steps) -> int:
    """Their hashes have been checked, so those with equal ids are equal, and need not be read again."""
    added = 0
    for some in batches(source.scalars(select(asset.c.id))):
        stored = raw.present(db, asset, some)
        for asset_id in some:
            if asset_id not in stored:
                raw.put(db, asset, raw.matching(source, asset, "id", [asset_id]))
                added += 1
            steps.advance(1)
    return added


def _new_rows(db: Db, table: Table, rows: list[raw.RawRow], path: Path) -> list[raw.RawRow]:
    stored = {row[0]: tuple(row) for row in raw.stored(db, table, [row[0] for row in rows])}
    for row in rows:
        if not masked.is_same_row(table, ours := stored.get(row[0], row), row):
            name = next(name for name, a, b in zip(table.c.keys(), ours, row, strict=True) if a != b)
            or_else = f", or they have different runs under one name. {HOW_TO_PART}" if table is turn else ""
            raise ProofdeskError(
                f"{path} and this project disagree on the {name} of {table.name} {row[0]}, so one of "
                f"them was altered{or_else}. Nothing was merged."
            )
    return [row for row in rows if row[0] not in stored]


def _check_links(db: Db, table: Table, rows: list[raw.RawRow], path: Path) -> None:
    for link in table.foreign_keys:
        place, parent = table.c.keys().index(link.parent.name), link.column.table
        named = {row[place] for row in rows} - {None}
        if missing := named - raw.held(db, parent, named):
            raise ProofdeskError(f"{path} refers to {parent.name} {min(missing)}, which this project lacks.")
