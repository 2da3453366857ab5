"""A reference task's keypoints and core cases as rows of text, and its pictures as they are edited."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self

from ....judge.assets import Asset
from ....judge.errors import ProofdeskError
from ....judge.geometry import Rect
from ....judge.imaging.shots import CaptureFailure
from ....judge.refcraft.tasks import Keypoint, ReferenceTask, validated
from ....judge.references import Reference
from ....render.client import CapturePool, CaptureRequest
from ....storage.formats.pictures import picture_size
from ....storage.formats.sites import PAGE_SUFFIXES, read_site
from ....storage.formats.source import open_entry


@dataclass(frozen=True, slots=True)
class KeypointRow:
    cells: tuple[str, ...]
    """A keypoint's question, expected answer, depth, importance, groups and probe (as JSON); or a case's
    outcome, test and endpoint."""
    origin: Keypoint | None = None
    """What the row was made from, which supplies the fields that have no cell."""


@dataclass(frozen=True, slots=True)
class TaskDraft:
    """A task as it stands in the editor, where it need not be fit to be saved."""

    task: ReferenceTask
    """As it was before any edit."""
    name: str
    instruction: str
    references: Sequence[Reference]
    keypoints: Sequence[KeypointRow]
    cases: Sequence[KeypointRow]
    pictures: Sequence[Asset] = ()
    """Those of its references that the project does not hold yet."""

    @classmethod
    def of(cls, task: ReferenceTask) -> Self:
        return cls(task, task.key, task.instruction, task.references, keypoint_rows(task), case_rows(task))


def keypoint_rows(task: ReferenceTask) -> list[KeypointRow]:
    def cells(each: Keypoint) -> tuple[str, ...]:
        groups = "; ".join(f"{g.source} {g.aspect}" for g in task.groups if str(each.id) in g.keypoints)
        probe = json.dumps(each.probe) if each.probe else ""
        return each.question, each.expected, each.depth, each.importance, groups, probe

    return [KeypointRow(cells(each), each) for each in task.keypoints]


def case_rows(task: ReferenceTask) -> list[KeypointRow]:
    return [KeypointRow((each.key, case, each.endpoint)) for each in task.outcomes for case in each.cases]


def with_rows(
    task: ReferenceTask, keypoints: Sequence[KeypointRow], cases: Sequence[KeypointRow]
) -> ReferenceTask:
    """Rows without a question or a test are dropped. Raises `ProofdeskError` naming a faulty row."""
    made, groups = [], defaultdict(list)
    ids = _ids(keypoints)
    for row in keypoints:
        question, expected, depth, importance, grouped, probe = row.cells
        keypoint_id = next(ids)
        if question.strip():
            own = {
                "id": keypoint_id,
                "question": question,
                "expected": expected,
                "probe": json.loads(probe or "null"),
            }
            kept = row.origin.model_dump() if row.origin else {}
            made.append({**kept, **own, "depth": depth, "importance": importance})
            for name in filter(str.strip, grouped.split(";")):
                groups[name.strip().partition(" ")[::2]].append(str(keypoint_id))
    outcomes: dict[str, dict[str, Any]] = {}
    for key, case, endpoint in (row.cells for row in cases if row.cells[1].strip()):
        outcome = outcomes.setdefault(key.strip() or "main", {"endpoint": "", "cases": []})
        outcome["endpoint"] = outcome["endpoint"] or endpoint
        outcome["cases"].append(case)
    changes = {
        "keypoints": made,
        "outcomes": [{"key": key, **each} for key, each in outcomes.items()],
        "groups": [{"source": s, "aspect": a, "keypoints": names} for (s, a), names in groups.items()],
    }
    return validated(ReferenceTask, task.model_dump() | changes)


def _ids(rows: Sequence[KeypointRow]) -> Iterator[int | str]:
    taken = {str(row.origin.id) for row in rows if row.origin}
    fresh = (number for number in count(1) if str(number) not in taken)
    return (row.origin.id if row.origin and row.origin.id != "" else next(fresh) for row in rows)


def picture_of(path: Path, pool: CapturePool) -> Asset:
    """A picture file as it is, or a capture of a page or site."""
    if path.is_dir() or path.suffix.lower() in PAGE_SUFFIXES:
        shot = pool.submit(CaptureRequest(read_site(path))).result()
        if isinstance(shot, CaptureFailure):
            raise ProofdeskError(f"{path.name} could not be captured. {shot.reason}")
        return Asset.of(shot.picture.png())
    data = open_entry(path).read()
    picture_size(data, path.name)
    return Asset.of(data)


def cropped(data: bytes, rect: Rect) -> Asset:
    from ....judge.imaging.decoding import as_png, shown

    edges = round(rect.x), round(rect.y), round(rect.right), round(rect.bottom)
    return Asset.of(as_png(shown(data).crop(edges)))
