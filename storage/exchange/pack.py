"""One person's share of a study, as a project of its own.

Rows are chosen by a list of what may go, never by removing what may not, and are written to a new file. So
system names, judges' output and other people's answers are absent from its bytes. Its ids are aliases.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

from sqlalchemy import Table, and_, or_, select

from ...judge.assets import Asset
from ...judge.errors import ProofdeskError
from ...judge.facts import Fact
from ...judge.imaging.decoding import PictureError, without_metadata
from ...judge.judgments import Rater
from ...judge.progress import Progress
from ..queries import (
    assignments,
    file_labels,
    protocols,
    raters,
    replacing,
    replies,
    rulings,
    study_keys,
    systems,
)
from ..queries.in_use import IN_USE
from ..rows import Db, append
from ..tables.answers import judgment, protocol, question
from ..tables.evidence import asset, attempt, capture, check, fact, item, task, turn
from ..tables.teams import assignment
from . import assets, files, masked, raw
from .aliases import Aliases

Rows = dict[Table, list[Any]]
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"RIFF", b"GIF8")


@dataclass(frozen=True, slots=True)
class WrittenPack:
    path: str
    items: int
    size_bytes: int
    names_in_evidence: tuple[str, ...] = ()
    """Systems whose names occur in the evidence itself, such as a page's footer, which is never edited."""


def write_pack(db: Db, rater: Rater, path: Path, progress: Progress) -> WrittenPack:
    study_keys.require_study(db, "make packs")
    own_ids = raters.ids_of(db, rater.id)
    key, queue = study_keys.stored(db)[0], _queue(db, rater)
    rows = _aliased(masked.rows(db, _select(db, own_ids, queue)), Aliases(db, key, own_ids))
    files.check_replaceable(path, db, aliased={row[0] for row in rows[judgment]})
    wanted = assets.named_in(row for some in rows.values() for row in some)
    screenshots = assets.named_in(rows[turn])
    names = _NameWatch(db)
    names.read(
        " ".join(
            str(value)
            for table in (task, check, turn, item, judgment)
            for row in rows[table]
            for value in row
        )
    )
    shipped: list[str] = []
    with files.new_file(path) as pack:
        files.copy_identity(db, pack)
        packed_with = Fact.of(
            file_labels.study_id(db), study_keys.PACKED_WITH, key.fingerprint, owner=rater.id
        )
        # As they were first stored, so that the rows merge back. Their facts give the present name.
        append(pack, [*(each for each in raters.as_stored(db) if each.id in own_ids), rater, packed_with])
        for table, some in rows.items():
            raw.put(pack, table, some)
        for asset_id, data in assets.gather(db, wanted):
            progress(min(len(shipped), len(wanted)), len(wanted))
            raw.put(pack, asset, [(asset_id, _bare(asset_id, data) if asset_id in screenshots else data)])
            shipped.append(asset_id)
            if not data.startswith(_PICTURES):
                names.read(data.decode("utf-8", "ignore"))
        file_labels.write(pack, file_labels.FileLabel("pack", rater.name, {"assets": shipped}))
    return WrittenPack(str(path), len(queue), path.stat().st_size, tuple(sorted(names.found)))


def _bare(asset_id: str, data: bytes) -> bytes:
    """A screenshot without its metadata, which may name the system."""
    with suppress(PictureError):
        if (bare := without_metadata(data)) != data:
            return Asset.standing_in(asset_id, bare).data
    return data


def _aliased(rows: Rows, aliases: Aliases) -> Rows:
    """Sorted anew, because the order of the study's own ids would confirm a guess as well as they would."""
    return {table: sorted(aliases.for_pack(table, some), key=itemgetter(0)) for table, some in rows.items()}


def _queue(db: Db, rater: Rater) -> set[str]:
    assigned = assignments.queue(db, rater.id)
    ids = set(db.scalars(select(item.c.id).where(IN_USE)) if assigned is None else assigned)
    if not (ids := ids - rulings.excluded_items(db).keys()):
        raise ProofdeskError(f"No item is assigned to {rater.name}. `proofdesk assign` shares items out.")
    return ids


def _select(db: Db, own_ids: list[str], queue: set[str]) -> Rows:
    answers = raw.matching(db, judgment, "rater_id", own_ids)
    in_force = protocols.in_force(db)
    examples = {example.item for each in in_force.values() for example in each.examples}
    given = raw.matching(db, assignment, "rater_id", own_ids)
    # Withdrawals go too, so that merging a newer pack into an older one brings its queue up to date.
    withdrawn = {row.item_id for row in given if not row.active}
    withdrawn |= replacing.replaced_by(db, queue)
    remarked = {row.item_id for row in answers} | replies.items_with_feedback(db, own_ids)
    rows = _evidence(db, queue | examples | withdrawn | remarked)
    item_ids = {row.id for row in rows[item]}
    used = {name: in_force[name] for name in {row.benchmark for row in rows[item]} & in_force.keys()}
    subjects = {
        file_labels.study_id(db),
        *own_ids,
        *used,
        *(row.id for some in rows.values() for row in some),
    }
    subjects |= {protocols.subject_of(name, each) for name in used for each in used[name].questions.values()}
    rows[fact] = _facts(db, subjects | assets.named_in(rows[turn]), own_ids)
    rows[capture] = raw.matching(db, capture, "site_id", assets.named_in([*rows[fact], *rows[turn]]))
    asked = {each.id for one in used.values() for each in one.questions.values()}
    return rows | {
        protocol: raw.matching(db, protocol, "id", (each.id for each in used.values())),
        question: raw.matching(db, question, "id", asked | {row.question_id for row in answers}),
        assignment: [row for row in given if row.item_id in item_ids],
        judgment: answers,
    }


def _facts(db: Db, subjects: set[str], own_ids: list[str]) -> list[Any]:
    """Public ones and the person's own: about `subjects`, and about the sites that those name."""
    stated = raw.undecoded(fact).c
    visible = or_(and_(stated.owner == "", ~stated.hidden), stated.owner.in_(own_ids))
    rows = db.execute(select(*stated).where(visible)).all()
    subjects = subjects | assets.named_in(row for row in rows if row.subject in subjects)
    return [row for row in rows if row.subject in subjects]


def _evidence(db: Db, item_ids: set[str]) -> Rows:
    items = raw.matching(db, item, "id", sorted(item_ids))
    tracks = {(side, row.check_id) for row in items for side in (row.attempt_id, row.rival_id) if side}
    attempts = raw.matching(db, attempt, "id", sorted(side for side, _ in tracks))
    turns = raw.matching(db, turn, "attempt_id", (row.id for row in attempts))
    return {
        item: items,
        task: raw.matching(db, task, "id", (row.task_id for row in items)),
        check: raw.matching(db, check, "id", (row.check_id for row in items)),
        attempt: attempts,
        turn: [row for row in turns if (row.attempt_id, row.check_id) in tracks],
    }


class _NameWatch:
    def __init__(self, db: Db) -> None:
        self._names = systems.telling_names(db)
        self.found: set[str] = set()

    def read(self, text: str) -> None:
        text = text.lower()
        likely = [name for name in self._names if name not in self.found and name.lower() in text]
        self.found.update(
            name for name in likely if re.search(rf"(?<![^\W_]){re.escape(name.lower())}(?![^\W_])", text)
        )
