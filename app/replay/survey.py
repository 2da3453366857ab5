"""Loading every page of a project once, to have its picture ready and to learn what is wrong with it."""

from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

from ...judge.errors import ProofdeskError
from ...judge.pages import Viewport
from ...judge.progress import Progress, no_progress
from ...render.client import CapturePool
from ...storage.queries import pages
from ...storage.store import Store
from ..capturing.stored import capture_report, capture_site

_THREADS = 8
_POLL_S = 0.2


@dataclass(frozen=True, slots=True)
class Findings:
    """What went wrong with one page. It is named by its task, so that no system is given away."""

    task: str
    site_id: str
    failure: str | None = None
    """Why it could not be captured."""
    blocked: tuple[str, ...] = ()
    console_errors: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


def capture_project(
    store: Store, *, workers: int | None = None, progress: Progress = no_progress
) -> list[Findings]:
    """Each capture is stored as it is made, so a second run only finishes what is left."""
    with store.read() as db:
        wanted = pages.every_page(db)
    with ThreadPoolExecutor(_THREADS) as threads, CapturePool(workers=workers) as pool:
        jobs = [threads.submit(_visit, store, pool, *page, task) for page, task in wanted.items()]
        try:
            for done, job in enumerate(jobs):
                progress(done, len(jobs))
                while not wait([job], _POLL_S).done:
                    progress(done, len(jobs))
            return [job.result() for job in jobs]
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


def _visit(store: Store, pool: CapturePool, site_id: str, viewport: Viewport, task: str) -> Findings:
    try:
        report = capture_report(store, capture_site(store, pool, site_id, viewport))
    except ProofdeskError as error:
        return Findings(task, site_id, str(error))
    if report is None:
        return Findings(task, site_id)
    return Findings(task, site_id, None, report.blocked, report.console_errors, report.notices)
