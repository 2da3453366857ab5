"""An agent's repairs in a project: each is a turn, an item to grade, and an answer of the pixel rater."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import tee
from pathlib import Path
from typing import Any

from ....judge.assets import Asset, site_assets
from ....judge.errors import ProofdeskError, unknown
from ....judge.facts import VIEWPORT
from ....judge.judgments import Judgment
from ....judge.pages import Action, Site, Viewport
from ....judge.progress import Progress, no_progress
from ....judge.protocol import Protocol
from ....judge.records import Attempt, Item, System, Turn
from ....judge.repair.tasks import MEASURED, PIXELS, VARIANT, RepairTask, Variant, benchmark_of
from ....judge.repair.trajectory import RepairTurn
from ....storage.queries import evidence, facts, protocols, systems
from ....storage.rows import Db, append, get
from ....storage.store import Store
from ...capturing.render_pool import RenderContext, RenderPool
from . import folders as repair_folders
from .baselines import BASELINES
from .measuring import MeasuredRepair, RepairJob, measure, with_assets
from .metrics.scoring import RepairScore
from .redrawing import redrawn
from .sheets import grading_sheet
from .tasks import find_tasks, load_trajectory


@dataclass(frozen=True, slots=True)
class Output:
    """What an agent handed in for one turn."""

    task: RepairTask
    variant: Variant
    turn: RepairTurn
    page: Site | str
    """The page that the system made, or the reason why there is none."""
    reasoning: str = ""
    run: str = ""
    """Tells repeats apart."""

    @property
    def attempt(self) -> Attempt:
        return Attempt.of(self.task.task, System.of(self.variant.system_name), run=self.run)

    @property
    def turn_id(self) -> str:
        return Turn.id_for(self.attempt, None, self.turn.number - 1)

    @property
    def site(self) -> Site | None:
        return None if isinstance(self.page, str) else with_assets(self.page, self.turn.damaged.site)


@dataclass(slots=True)
class RecordedRepairs:
    added: int = 0
    already_there: int = 0
    failed: list[str] = field(default_factory=list)
    pasted: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def record(
    store: Store,
    render_pool: RenderPool,
    outputs: Iterable[Output],
    total: int = 0,
    progress: Progress = no_progress,
) -> RecordedRepairs:
    """Score and store each, in a transaction of its own, so that running it again completes the work."""
    recorded = RecordedRepairs()

    def new() -> Iterator[Output]:
        for output in outputs:
            if _is_stored(store, output):
                recorded.already_there += 1
            else:
                yield output

    waiting, sent = tee(new())
    jobs = ((each.turn, each.site or str(each.page), each.task.recipe.viewport) for each in sent)
    for (measured, sheet), output in zip(render_pool.map(measure_turn, jobs), waiting, strict=True):
        with store.write() as db:
            _store_result(db, output, measured, sheet)
        score = measured.score
        recorded.added += 1
        name = f"{output.task.task.key}, turn {output.turn.number}"
        recorded.failed += [f"{name}: {score.failure}"] if score.failure else []
        recorded.pasted += [name] if score.pasted else []
        progress(recorded.added + recorded.already_there, total)
    return recorded


def last_page(store: Store, task: RepairTask, variant: Variant, *, run: str = "") -> tuple[int, Site | None]:
    """How many turns are stored, and the last page among them: where an interrupted run goes on from."""
    attempt = Attempt.of(task.task, System.of(variant.system_name), run=run)
    with store.read() as db:
        turns = evidence.track(db, attempt.id, None)
        site_id = next((turn.site_id for turn in reversed(turns) if turn.site_id), None)
        return len(turns), evidence.site(db, site_id) if site_id else None


def import_outputs(
    store: Store,
    render_pool: RenderPool,
    folder: Path,
    given: Mapping[str, Any],
    progress: Progress = no_progress,
) -> RecordedRepairs:
    """`given` may hold `system`, `chained`, `captions` and `hints`, and overrules the folder's `run.json`."""
    said = repair_folders.read_run(folder) | {key: value for key, value in given.items() if value is not None}
    if "chained" not in said:
        raise ProofdeskError(
            f"Say how the turns in {folder} began: with --chained or --from-correct, or in its run.json."
        )
    variant = Variant(said.pop("system", folder.resolve().name), **said)
    folders = repair_folders.output_folders(folder)
    with store.read() as db:
        known = find_tasks(db)
    if not (tasks := [each for each in known if each.task.key in folders]):
        example = f", such as {known[0].task.key}/turn-1/index.html" if known else ""
        raise ProofdeskError(f"No folder in {folder} is named after a repair task of this project{example}.")
    outputs = (
        Output(task, variant, turn, repair_folders.read_output(folders[task.task.key], turn.number))
        for task in tasks
        for turn in load_trajectory(store, task).turns()
    )
    with store.importing("repairs", folder.resolve().name):
        recorded = record(store, render_pool, outputs, sum(len(task.steps) for task in tasks), progress)
    recorded.left_out = sorted(folders.keys() - {task.task.key for task in tasks})
    return recorded


def run_baselines(
    store: Store,
    render_pool: RenderPool,
    keys: Sequence[str] = (),
    progress: Progress = no_progress,
    *,
    only: Sequence[str] = (),
) -> RecordedRepairs:
    if strange := [name for name in only if name not in BASELINES]:
        raise unknown("baseline named", strange[0], list(BASELINES))
    names = list(only or BASELINES)
    with store.read() as db:
        tasks = find_tasks(db, keys)

    def outputs() -> Iterator[Output]:
        for task in tasks:
            for turn in load_trajectory(store, task).turns():
                entry = turn.damaged.site.entry
                for name in names:
                    page = Site(entry, {entry: BASELINES[name](turn).encode()})
                    yield Output(task, Variant(name, chained=False), turn, page)

    return record(
        store, render_pool, outputs(), len(names) * sum(len(task.steps) for task in tasks), progress
    )


def measure_turn(
    context: RenderContext, job: tuple[RepairTurn, Site | str, Viewport]
) -> tuple[MeasuredRepair, bytes | None]:
    turn, page, viewport = job
    if isinstance(page, str):
        return MeasuredRepair(RepairScore.failed(page)), None
    current = redrawn(context.pool, turn, viewport)
    turn = current or turn
    scenes = tuple(defect.scene for defect in turn.step.defects)
    measured = measure(
        context, RepairJob(turn.correct.site, turn.damaged.site, page, viewport, scenes=scenes)
    )
    sheet = grading_sheet(turn, measured.picture.png()) if measured.picture else None
    return replace(measured, picture=None, is_redrawn=current is not None), sheet


def _is_stored(store: Store, output: Output) -> bool:
    with store.read() as db:
        stored = get(db, Turn, output.turn_id)
    if stored and stored.site_id != (output.site and site_assets(output.site)[0].id):
        raise ProofdeskError(
            f"{output.variant.system_name} already has another output for turn {output.turn.number} of "
            f"{output.task.task.key}, and people may have graded it. Import this run under another name."
        )
    return stored is not None


def _store_result(db: Db, output: Output, measured: MeasuredRepair, sheet_png: bytes | None) -> None:
    task, attempt, variant, score = output.task, output.attempt, output.variant, measured.score
    benchmark, system = benchmark_of(task.recipe.mode), System.of(variant.system_name)
    if (protocol := protocols.in_force(db).get(benchmark)) is None:
        protocols.put_in_force(db, benchmark, protocol := Protocol.built_in(benchmark))
    outcome = protocol.questions.get("outcome") or Protocol.built_in(benchmark).questions["outcome"]
    turn, assets = _turn(output, score, sheet_png)
    item = Item.of(benchmark, task.task, attempt, turn=turn)
    answer = Judgment(item.id, outcome.id, PIXELS.id, value=score.outcome, note=score.in_words())
    append(db, [system, attempt, *assets, turn, item, outcome, PIXELS, answer.imported()])
    facts.revise(db, item.id, MEASURED, measured.to_json())
    systems.name_for_run(db, system.id, variant.system_name)
    facts.revise(db, system.id, VARIANT, asdict(variant))
    facts.revise(db, attempt.id, VIEWPORT, [task.recipe.viewport.width_px, task.recipe.viewport.height_px])


def _turn(output: Output, score: RepairScore, sheet_png: bytes | None) -> tuple[Turn, list[Asset]]:
    manifest, files = site_assets(output.site) if output.site else (None, [])
    sheet = Asset.of(sheet_png) if sheet_png else None
    details = {"golden": output.task.site_ids[-1 - output.turn.number], "stands_alone": True}
    turn = Turn(
        output.turn_id,
        output.attempt.id,
        None,
        output.turn.number - 1,
        output.turn.step.instruction(
            hints="value"
        ),  # the same for every variant, or a grader could tell them apart
        output.reasoning,
        Action("edit"),
        sheet.id if sheet else None,
        manifest.id if manifest else None,
        details | ({"screenshot_missing": score.failure} if score.failure else {}),
    )
    return turn, [asset for asset in (manifest, sheet, *files) if asset]
