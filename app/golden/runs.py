"""An agent's repairs in a project: each is a turn, an item to grade, and an answer of the pixel rater."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import tee
from pathlib import Path
from typing import Any

from ...judge.assets import Asset, site_assets
from ...judge.errors import ProofdeskError
from ...judge.facts import NAME, VIEWPORT
from ...judge.judgments import Judgment
from ...judge.pages import Action, Site, Viewport
from ...judge.progress import Progress, no_progress
from ...judge.protocol import Protocol
from ...judge.records import Attempt, Item, System, Turn
from ...judge.repair.baselines import BASELINES
from ...judge.repair.runs import MEASURED, PIXELS, VARIANT, RepairTask, Variant, benchmark_of
from ...judge.repair.scoring import RepairScore
from ...judge.repair.sheets import grading_sheet
from ...judge.repair.trajectory import RepairTurn
from ...storage.formats import repair_folders
from ...storage.queries import evidence, facts, protocols
from ...storage.rows import Db, append, get
from ...storage.store import Store
from ..capturing.farm import Farm, Station
from .measuring import Measured, Trial, measure, with_assets
from .tasks import find_tasks, load_trajectory


@dataclass(frozen=True, slots=True)
class Output:
    """What an agent handed in for one turn."""

    task: RepairTask
    variant: Variant
    turn: RepairTurn
    page: Site | str
    """Or why there is none."""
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
class Recorded:
    added: int = 0
    already_there: int = 0
    failed: list[str] = field(default_factory=list)
    pasted: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def record(
    store: Store, farm: Farm, outputs: Iterable[Output], total: int = 0, progress: Progress = no_progress
) -> Recorded:
    """Score and store each, in a transaction of its own, so that running it again completes the work."""
    recorded = Recorded()

    def new() -> Iterator[Output]:
        for output in outputs:
            if _is_stored(store, output):
                recorded.already_there += 1
            else:
                yield output

    waiting, sent = tee(new())
    jobs = ((each.turn, each.site or str(each.page), each.task.recipe.viewport) for each in sent)
    for (measured, sheet), output in zip(farm.map(_assess, jobs), waiting, strict=True):
        with store.write() as db:
            _keep(db, output, measured, sheet)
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
    store: Store, farm: Farm, folder: Path, given: Mapping[str, Any], progress: Progress = no_progress
) -> Recorded:
    """`given` may hold `system`, `chained` and `captions`, and overrules the folder's own `run.json`."""
    said = repair_folders.read_run(folder) | {key: value for key, value in given.items() if value is not None}
    if "chained" not in said:
        raise ProofdeskError(
            f"Say how the turns in {folder} began: with --chained or --from-correct, or in its run.json."
        )
    variant = Variant(said.get("system", folder.resolve().name), said["chained"], said.get("captions", False))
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
    recorded = record(store, farm, outputs, sum(len(task.steps) for task in tasks), progress)
    recorded.left_out = sorted(folders.keys() - {task.task.key for task in tasks})
    return recorded


def run_baselines(
    store: Store, farm: Farm, keys: Sequence[str] = (), progress: Progress = no_progress
) -> Recorded:
    with store.read() as db:
        tasks = find_tasks(db, keys)

    def outputs() -> Iterator[Output]:
        for task in tasks:
            for turn in load_trajectory(store, task).turns():
                start = turn.damaged.site
                for name, repair in BASELINES.items():
                    page = Site(
                        start.entry, {start.entry: repair(start.files[start.entry].decode()).encode()}
                    )
                    yield Output(task, Variant(name, chained=False), turn, page)

    return record(store, farm, outputs(), len(BASELINES) * sum(len(task.steps) for task in tasks), progress)


def _assess(station: Station, job: tuple[RepairTurn, Site | str, Viewport]) -> tuple[Measured, bytes | None]:
    turn, page, viewport = job
    if isinstance(page, str):
        return Measured(RepairScore.failed(page)), None
    scenes = tuple(defect.scene for defect in turn.step.defects)
    measured = measure(station, Trial(turn.correct.site, turn.damaged.site, page, viewport, scenes=scenes))
    sheet = grading_sheet(turn, measured.picture.png()) if measured.picture else None
    return replace(measured, picture=None), sheet


def _is_stored(store: Store, output: Output) -> bool:
    with store.read() as db:
        stored = get(db, Turn, output.turn_id)
    if stored and stored.site_id != (output.site and site_assets(output.site)[0].id):
        raise ProofdeskError(
            f"{output.variant.system_name} already has another output for turn {output.turn.number} of "
            f"{output.task.task.key}, and people may have graded it. Import this run under another name."
        )
    return stored is not None


def _keep(db: Db, output: Output, measured: Measured, sheet_png: bytes | None) -> None:
    task, attempt, variant, score = output.task, output.attempt, output.variant, measured.score
    benchmark, system = benchmark_of(task.recipe.mode), System.of(variant.system_name)
    if (protocol := protocols.in_force(db).get(benchmark)) is None:
        protocols.put_in_force(db, benchmark, protocol := Protocol.built_in(benchmark))
    outcome = protocol.questions.get("outcome") or Protocol.built_in(benchmark).questions["outcome"]
    turn, assets = _turn(output, score, sheet_png)
    item = Item.of(benchmark, task.task, attempt, turn=turn)
    answer = Judgment(item.id, outcome.id, PIXELS.id, value=score.outcome, note=_in_words(score))
    append(db, [system, attempt, *assets, turn, item, outcome, PIXELS, answer.imported()])
    facts.revise(db, item.id, MEASURED, {"score": score.to_json(), "defects": list(measured.scene_gains)})
    facts.revise(db, system.id, NAME, variant.system_name)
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
        output.turn.step.instruction(),  # without its caption, which would tell a grader the variant
        output.reasoning,
        Action("edit"),
        sheet.id if sheet else None,
        manifest.id if manifest else None,
        details | ({"screenshot_missing": score.failure} if score.failure else {}),
    )
    return turn, [asset for asset in (manifest, sheet, *files) if asset]


def _in_words(score: RepairScore) -> str:
    numbers = f"In-box {score.in_box:.1f}, out-of-box {score.out_of_box:.1f}, gain {score.gain:.0f}."
    return score.failure or numbers + " It seems to paste a picture over the page." * score.pasted
