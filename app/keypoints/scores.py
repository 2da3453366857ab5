"""Each system's B, C, R and overall, and the items that keep them from being exact."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...judge.keypoints.scoring import COMPONENTS, Components, Span, mean, task_scores
from ...judge.keypoints.tasks import BENCHMARKS, Entry, ReferenceTask
from ...judge.questions import Label
from ...judge.stats.figure import MISSING, Figure, Ints
from ...storage.queries import references
from ...storage.store import Store
from ..results.document import Bar, Bars, Block, Charts, Format, Note, Section, Table, Target
from ..results.study import Sheet, Study

PROBES, SCENARIOS = "probes", "scenarios"
"""The raters that are programs."""
_PEOPLE = "people"
_KINDS = dict(zip(BENCHMARKS, ("keypoints", "precision keypoints", "core cases"), strict=True))
_MAX_TASK_ROWS = 60


@dataclass(frozen=True, slots=True)
class _Cell:
    sheet: Sheet
    place: int
    task_id: str
    label: Label | None
    filled_by: str


@dataclass(frozen=True)
class Standing:
    """One system's."""

    tasks: Mapping[str, Components]
    """By key, for every task of the collections that it attempted."""
    attempted: list[str]
    unresolved: list[tuple[str, _Cell]]
    """With the kind of each. Only those that have a page to grade."""
    filled: Mapping[str, int]
    """How many of the judge's gaps each other rater closed."""

    def span(self, component: str) -> Span | None:
        return mean([each[component] for each in self.tasks.values()])

    def item_ids(self) -> list[str]:
        return [cell.sheet.items.ids[cell.place] for _, cell in self.unresolved]

    def to_json(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name in COMPONENTS:
            span, n = self.span(name), sum(each[name] is not None for each in self.tasks.values())
            own = {key: each.to_json() for key in self.attempted if (each := self.tasks[key][name])}
            figure = Figure(None, None, n, n, "exact bounds", reason=f"no task measures {name}").to_json()
            found[name] = {**figure, **(span.to_json() if span else {}), "tasks": own}
        status = "complete" if found["overall"].get("exact") else "incomplete"
        found["overall"] |= {"status": status, "unresolved": len(self.unresolved), "filled": self.filled}
        return found


def standings(store: Store, study: Study, rater: str | None) -> dict[str, Standing]:
    """Best first. What a judge leaves unresolved is settled by people, else by probes or scenarios."""
    cells: dict[str, dict[str, _Cell]] = defaultdict(dict)
    for system, check_id, cell in _cells(study, rater):
        cells[system][check_id] = cell
    if not cells:
        return {}
    with store.read() as db:
        tasks = {task_id: (task, task.entries()) for task_id, task in references.definitions(db).items()}
    found = {system: _standing(tasks, own) for system, own in cells.items()}

    def rank(system: str) -> tuple[float, str]:
        overall = found[system].span("overall")
        return -float(overall.lower) if overall else 0, system

    return {system: found[system] for system in sorted(found, key=rank) if found[system].tasks}


def _cells(study: Study, rater: str | None) -> Iterator[tuple[str, str, _Cell]]:
    for sheet in study.sheets.values():
        items = sheet.items
        places = np.flatnonzero(items.benchmark.where(*BENCHMARKS) & (items.check.codes != MISSING))
        if sheet.question.name not in ("keypoint", "core") or not len(places):
            continue
        sources, labels = _sources(study, sheet, rater), sheet.question.labels
        for place in places.tolist():
            by, code = next(((n, c[place]) for n, c in sources if c[place] != MISSING), ("", MISSING))
            system, task, check = (f.names[f.codes[place]] for f in (items.system, items.task, items.check))
            yield system, check, _Cell(sheet, place, task, None if code == MISSING else labels[code], by)


def _sources(study: Study, sheet: Sheet, rater: str | None) -> list[tuple[str, Ints]]:
    """In the order in which they are believed. The rater's own answers have no name."""
    if rater is None:
        return [("", sheet.reference)]
    own = [("", answers.codes) for side in (sheet.people, sheet.judges) if (answers := side.get(rater))]
    if rater not in study.judges():
        return own
    programs = [(name, sheet.judges[name].codes) for name in (PROBES, SCENARIOS) if name in sheet.judges]
    return [*own, (_PEOPLE, sheet.reference), *programs]


def _standing(tasks: Mapping[str, tuple[ReferenceTask, list[Entry]]], cells: Mapping[str, _Cell]) -> Standing:
    attempted = {cell.task_id for cell in cells.values()} & set(tasks)
    collections = {tasks[task_id][0].collection for task_id in attempted}
    scored, unresolved = {}, []
    for task, entries in (each for each in tasks.values() if each[0].collection in collections):
        said = [(entry, cells[entry.check.id]) for entry in entries if entry.check.id in cells]
        known = [(entry, cell.label) for entry, cell in said if cell.label is not None]
        scores = {str(entry.keypoint.id): int(label) for entry, label in known if entry.keypoint}
        passed = {entry.case: label == "pass" for entry, label in known if entry.case}
        unknown: Components = {**dict.fromkeys(COMPONENTS, Span.of(None, 1)), "R": None}
        scored[task.key] = task_scores(task, scores, passed) if entries else unknown
        unresolved += [
            (_KINDS[entry.benchmark], cell)
            for entry, cell in said
            if cell.label is None and cell.sheet.items.not_run.codes[cell.place] == MISSING
        ]
    filled = Counter(cell.filled_by for cell in cells.values() if cell.filled_by)
    return Standing(scored, sorted(tasks[task_id][0].key for task_id in attempted), unresolved, filled)


def sections(found: Mapping[str, Standing], rater: str | None) -> list[Section]:
    if not found:
        return []
    headings = ("Overall", "B (keypoints)", "C (worst outcome)", "R (references)")
    order = ("overall", "B", "C", "R")
    rows = [
        (
            system,
            *(str(own.span(name) or "none") for name in order),
            f"{len(own.attempted)} of {len(own.tasks)}",
        )
        for system, own in found.items()
    ]
    blocks: list[Block] = [Table("Scores, 0 to 100", ("System", *headings, "Tasks attempted"), rows)]
    if filled := sum((Counter(own.filled) for own in found.values()), Counter[str]()):
        by = ", ".join(f"{count:,} by {name}" for name, count in filled.items())
        blocks.append(Note(f"Left open by {rater} and settled otherwise: {by}."))
    blocks += _unresolved_chart(found)
    by_task = [
        (key, system, *(str(own.tasks[key][name] or "none") for name in order))
        for system, own in found.items()
        for key in own.attempted
    ]
    if len(by_task) <= _MAX_TASK_ROWS:
        blocks.append(Table("By task", ("Task", "System", *headings), sorted(by_task)))
    return [Section(f"Reference tasks, by {rater or _PEOPLE}", _sentence(found), blocks)]


def _sentence(found: Mapping[str, Standing]) -> str:
    best, own = next(iter(found.items()))
    overall, others = own.span("overall"), [each.span("overall") for each in list(found.values())[1:]]
    is_ahead = overall and others and all(other and other.upper < overall.lower for other in others)
    said = f"{best} {'leads with' if is_ahead else 'scores'} {overall} overall."
    if all(span and span.exact for span in (overall, *others)):
        return said
    return f"{said} A range holds every score that the unresolved items and absent tasks still allow."


def _unresolved_chart(found: Mapping[str, Standing]) -> list[Block]:
    cells = defaultdict(list)
    for own in found.values():
        for kind, cell in own.unresolved:
            cells[kind].append(cell)
    bars = [
        Bar(
            kind.capitalize(),
            Figure(len(some), n=len(some), reason="to grade"),
            Target.of(f"Unresolved {kind}", some[0].sheet, np.array(sorted(cell.place for cell in some))),
        )
        for kind, some in cells.items()
    ]
    most = max(map(len, cells.values()), default=0)
    return [
        Charts([Bars("Unresolved: grading these narrows the ranges", bars, Format(0), (0, most))])
    ] * bool(bars)
