"""Making repair tasks from golden pages, keeping them in a project, and exporting them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...judge.assets import Asset, site_assets
from ...judge.errors import ProofdeskError
from ...judge.golden import GOLDEN
from ...judge.ids import content_id
from ...judge.pages import Site
from ...judge.progress import Progress, no_progress
from ...judge.records import Task
from ...judge.repair.curation import GoldenPage
from ...judge.repair.runs import TRAJECTORY, VERDICT, RepairTask
from ...judge.repair.trajectory import Recipe, Trajectory
from ...render.damage.engine import Engine
from ...render.damage.freezing import freeze
from ...storage.formats import repair_folders
from ...storage.queries import evidence, facts, golden
from ...storage.rows import Db, append
from ...storage.store import Store
from ..capturing.farm import Farm, Station
from .library import find_pages

_INSTRUCTIONS = {
    "micro": "Repair the small defects of this page, a few at each turn.",
    "macro": "Rebuild the missing regions of this page, one at each turn.",
}


@dataclass(frozen=True, slots=True)
class Made:
    keys: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)


def corrupt(station: Station, job: tuple[Site, Recipe]) -> Trajectory:
    """Freeze any page, and damage it."""
    site, recipe = job
    engine = Engine(station.pool)
    return engine.complete(engine.begin(freeze(station.pool, site, recipe.viewport).site, recipe))


def damage_pages(
    store: Store, farm: Farm, names: Sequence[str], recipe: Recipe, progress: Progress = no_progress
) -> Made:
    """One task for each page; with no names, for the newest approved version of every page."""
    with store.read() as db:
        approved = {page.name: page for page in golden.pages(db) if page.status == "approved"}
        pages = find_pages(db, names) if names else list(approved.values())
    if not pages:
        raise ProofdeskError("The library has no approved page. Add and approve some first.")
    for page in pages:
        require_approved(page)
    made = Made()
    progress(0, len(pages))
    jobs = ((frozen_site(store, page), recipe_for(page, recipe)) for page in pages)
    for done, (page, result) in enumerate(zip(pages, farm.map(_damage, jobs), strict=True), 1):
        if isinstance(result, str):
            made.failed[page.title] = result
        else:
            made.keys.append(keep_task(store, page, result))
        progress(done, len(pages))
    return made


def require_approved(page: GoldenPage) -> None:
    if page.status != "approved":
        raise ProofdeskError(f"{page.title} is {page.status}. Only an approved page can be damaged.")


def frozen_site(store: Store, page: GoldenPage) -> Site:
    with store.read() as db:
        return evidence.site(db, page.id)


def recipe_for(page: GoldenPage, recipe: Recipe) -> Recipe:
    """At the size that the page was checked in."""
    return Recipe(recipe.mode, recipe.turns, recipe.seed, recipe.defects, page.viewport)


def keep_task(store: Store, page: GoldenPage, trajectory: Trajectory) -> str:
    """Returns the task's key. The same damage to the same page is the same task, whoever makes it."""
    sites = [site_assets(state.site) for state in trajectory.states]
    images = [Asset.of(state.png) for state in trajectory.states]
    site_ids, mode = [manifest.id for manifest, _ in sites], trajectory.recipe.mode
    digest = content_id(site_ids, [step.caption for step in trajectory.steps])[:6]
    task = Task.of(f"{page.name}-{mode}-{digest}", _INSTRUCTIONS[mode], category=page.tags.get("domain", ""))
    said = {
        "recipe": trajectory.recipe.to_json() | {"turns": len(trajectory.steps)},
        "steps": [step.to_json() for step in trajectory.steps],
        "sites": site_ids,
        "images": [image.id for image in images],
    }
    files = {asset.id: asset for manifest, assets in sites for asset in (manifest, *assets)}
    with store.write() as db:
        append(db, [task, *images, *files.values()])
        facts.revise(db, task.id, GOLDEN, site_ids[0])
        facts.revise(db, task.id, TRAJECTORY, said)
        facts.revise(db, task.id, VERDICT, None)
    return task.key


def set_rejected(store: Store, keys: Sequence[str], *, rejected: bool, by: str = "") -> None:
    """Rejected tasks are left out of exports and repair results."""
    verdict = {"status": "rejected", "reason": "", "by": by} if rejected else None
    with store.write() as db:
        for stored in find_tasks(db, keys) if keys else ():
            facts.revise(db, stored.task.id, VERDICT, verdict)


def find_tasks(db: Db, keys: Sequence[str] = ()) -> list[RepairTask]:
    """With no keys, all that have not been rejected, nor their pages."""
    known = {each.task.key: each for each in golden.repair_tasks(db)}
    if unknown := [key for key in keys if key not in known]:
        raise ProofdeskError(f"There is no repair task “{unknown[0]}”. `proofdesk repairs list` names them.")
    rejected = {page.id for page in golden.pages(db) if page.status == "rejected"}
    return [known[key] for key in keys] or [
        t for t in known.values() if not t.rejected and t.page_id not in rejected
    ]


def load_trajectory(store: Store, stored: RepairTask) -> Trajectory:
    with store.read() as db:
        return golden.trajectory(db, stored)


def export_tasks(store: Store, out: Path, keys: Sequence[str] = (), progress: Progress = no_progress) -> int:
    with store.read() as db:
        chosen, tags = find_tasks(db, keys), {page.id: page.tags for page in golden.pages(db)}
    if not chosen:
        raise ProofdeskError("This project has no repair tasks. Damage an approved page first.")

    def loaded() -> Iterator[tuple[RepairTask, Trajectory, Mapping[str, str]]]:
        for done, stored in enumerate(chosen):
            progress(done, len(chosen))
            yield stored, load_trajectory(store, stored), tags.get(stored.page_id, {})

    repair_folders.write_tasks(loaded(), out)
    return len(chosen)


def _damage(station: Station, job: tuple[Site, Recipe]) -> Trajectory | str:
    engine = Engine(station.pool)
    try:
        return engine.complete(engine.begin(*job))
    except ProofdeskError as error:
        return str(error)
