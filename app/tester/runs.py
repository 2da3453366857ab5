"""From a folder of sites and a task file to verdicts and appearance grades, each committed as it comes."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...judge.errors import CancelledError, ProofdeskError
from ...judge.facts import CLOSING, Fact
from ...judge.judgments import Judgment, Rater
from ...judge.progress import Progress, no_progress
from ...judge.questions import VERDICTS
from ...render.client import CapturePool
from ...storage.formats.webgen_sites import BENCHMARK
from ...storage.queries import evidence, protocols
from ...storage.rows import append
from ...storage.store import Store
from ..capturing.stored import playable_site
from ..judging.asking import Means, ModelJudge, open_judge
from ..judging.plan import Job, Plan, Scope
from ..judging.workers import run_each
from .sites import Order, Sites, import_sites
from .summary import summarize
from .trial import Bench, Trial


def run_tester(
    store: Store, order: Order, means: Means | None = None, progress: Progress = no_progress
) -> dict[str, Any]:
    """A run that stops early returns too, with `stopped` and `why`. Running it again finishes it."""
    means = means or Means()
    pool = CapturePool(workers=max(1, min(4, (os.cpu_count() or 1) // 2)))
    with pool, open_judge(store, order.judge, replace(means, pool=pool)) as judge:
        sites = import_sites(store, order, progress)
        version = judge.judge.rater
        rater = Rater.of("model", f"{version.name}-tester", {"tester_of": version.id})
        bench = Bench(judge.caller, judge.judge.settings, pool, rater.id, order.steps, order.retry_failed)
        counts = _Run(store, judge, rater, bench).through(sites, progress)
    control = means.control
    stopped = control.cause if counts["remaining"] or control.cause == "fault" else None
    return {
        "system": sites.system,
        "rater": rater.name,
        **summarize(store, rater, sites),
        **counts,
        "calls": judge.caller.meter.calls,
        "cost": judge.caller.meter.cost,
        "stopped": stopped,
        "why": control.why if stopped else "",
        "problems": [str(problem) for problem in sites.problems],
    }


@dataclass(frozen=True, slots=True)
class _Run:
    store: Store
    judge: ModelJudge
    rater: Rater
    bench: Bench

    def through(self, sites: Sites, progress: Progress) -> dict[str, int]:
        with self.store.write() as db:
            append(db, [self.rater])
        jobs, control = self._jobs(sites.chosen_ids), self.judge.control
        states: Counter[str] = Counter()
        workers = self.judge.judge.terms.concurrency
        with closing(run_each(jobs, self._work, workers=workers, control=control)) as done:
            for state in done:
                states.update([state] if state else [])
                try:
                    progress(states.total(), len(jobs))
                except CancelledError:
                    control.cancel()
        return {"tested_by_another": states["taken"], "remaining": len(jobs) - states.total()}

    def _jobs(self, item_ids: Sequence[str]) -> list[Job]:
        with self.store.read() as db:
            asked = protocols.in_force(db)[BENCHMARK].questions
        if "outcome" not in asked or set(asked["outcome"].labels) != set(VERDICTS):
            raise ProofdeskError("The tester needs a question “outcome” that takes NO, PARTIAL and YES.")
        scope = Scope([name for name in ("outcome", "appearance") if name in asked], item_ids=item_ids)
        plan = partial(Plan, self.store, self.rater.id)
        again = plan(replace(scope, retry_failed=True)).open_jobs() if self.bench.retry_failed else ()
        jobs = {(job.item_id, job.questions[0].name): job for job in (*plan(scope).open_jobs(), *again)}
        return list(jobs.values())

    def _work(self, job: Job) -> str:
        if job.questions[0].name == "outcome":
            return self._test(job)
        found = self.judge.work(job, retry_failed=self.bench.retry_failed)
        own = (replace(each, rater_id=self.rater.id) for each in found)
        with self.store.write() as db:
            append(db, [new.following(old) for new, old in zip(own, job.before, strict=True)])
        return "done"

    def _test(self, job: Job) -> str:
        with self.store.read() as db:
            shown = evidence.of_item(db, job.item_id)
        before, known = job.before[0], len(shown.turns)
        # A test case has one trace. Only the tester whose failure cut it short may add to it.
        is_ours = not known or (before is not None and before.details.get("turns") == known)
        if not (is_ours and shown.check and shown.site_id):
            return "taken"
        site = playable_site(self.store, shown.site_id)
        ending = Trial(self.bench, shown.item, shown.check, site, shown.viewport, shown.turns).run()
        costs = [call.cost for call in ending.calls if call.cost is not None]
        details = {"calls": [call.id for call in ending.calls], "turns": len(ending.turns)}
        said = Judgment(
            job.item_id,
            job.questions[0].id,
            self.rater.id,
            status="answered" if ending.verdict else "failed",
            value=ending.verdict,
            reason=ending.failure,
            note=ending.note,
            duration_ms=sum(call.duration_ms for call in ending.calls),
            details={**details, "forced": ending.forced, **({"cost": sum(costs)} if costs else {})},
        )
        closing_words = [Fact.of(job.item_id, CLOSING, ending.note)] if ending.verdict else []
        with self.store.write() as db:
            if len(evidence.track(db, shown.item.attempt_id or "", shown.check.id)) != known:
                return "taken"
            append(db, [*ending.screenshots, *ending.turns[known:], said.following(before), *closing_words])
        return "done"
