"""The keypoints and core cases that are left for people."""

from ...judge.errors import ProofdeskError
from ...judge.keypoints.tasks import BENCHMARKS
from ...storage.queries import items
from ...storage.store import Store
from ..results.loading import load_study
from ..results.study import Study, unknown
from ..review.queue import Queue
from .scores import standings


def unresolved_queue(store: Store, rater: str | None = None) -> Queue:
    """By default, what the judge with the most answers to keypoints has left open."""
    study = load_study(store)
    if rater is not None and rater not in study.raters():
        raise ProofdeskError(unknown("rater with answers named", rater, study.raters()))
    found = standings(store, study, rater or _fullest_judge(study))
    wanted = {item_id for own in found.values() for item_id in own.item_ids()}
    with store.read() as db:
        ordered = items.of_kinds(db, [(benchmark, "check") for benchmark in BENCHMARKS])
    return Queue("Unresolved", tuple(each for each in ordered if each in wanted), selection="picked")


def _fullest_judge(study: Study) -> str | None:
    def answers(name: str) -> int:
        sheets = (sheet for sheet in study.sheets.values() if name in sheet.judges)
        return sum(
            int((s.judges[name].answered & s.items.benchmark.where(*BENCHMARKS)).sum()) for s in sheets
        )

    return max(filter(answers, study.judges()), key=answers, default=None)
