"""From a folder of sites and a task file to verdicts and appearance grades, each committed as it comes."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial

from .....judge.causes import NOT_LOADED, TESTER_FAILED
from .....judge.denials import DENIED_PAGES, could_not_run
from .....judge.errors import ProofdeskError
from .....judge.evidence import Evidence
from .....judge.facts import CLOSING, Fact
from .....judge.judgments import Judgment, Rater
from .....judge.passwords import mask_turns
from .....judge.progress import Progress, no_progress
from .....judge.questions import VERDICTS
from .....judge.wording import counted
from .....render.client import CapturePool
from .....storage.queries import denials, evidence, facts, judgments, protocols
from .....storage.rows import Db, append
from .....storage.store import Store
from ....capturing.npm_projects import WARNING
from ....capturing.stored import note_denials, playable_site
from ....judging import judges
from ....judging.asking import ModelJudge, open_judge
from ....judging.plan import JudgeJob, JudgePlan, Scope, is_mended
from ....runs.control import RunOptions
from ....runs.forecast import Recipient, RunForecast, cost_so_far
from ....runs.loop import run_jobs
from ....runs.report import JobResult, RunReport
from ..formats.sites import BENCHMARK
from .moves import COULD_NOT_TEST
from .projects import NPM, Servers, SiteProject, check_unchanged, run_projects
from .sites import Sites, TesterRequest, find_sites, import_sites
from .summary import remarks, summarize
from .trial import SiteOpener, TestCaseRun, TesterSetup, TestOutcome

_COUNTS = {"done": "tests and ratings done", "tested_by_another": "tested by another"}


def forecast_tester(store: Store, order: TesterRequest) -> RunForecast:
    """A finished run can be started again, for its figures."""
    judge = judges.find(store, order.judge)
    rater, sites = _tester_of(judge), find_sites(store, order)
    with store.read() as db:
        waiting = [
            each
            for each in sites.projects
            if each.is_to_run(db, retry_failed=order.retry_failed) or each.state(db) == "served"
        ]
        usable = [
            each for each in sites.projects if each.state(db) == "built" or (order.npm and each in waiting)
        ]
        idle = {each.attempt.id for each in sites.projects if each not in usable}
        items = [item for item in sites.chosen if item.attempt_id not in idle]
        current = judgments.current(db, (item.id for item in items), rater_id=rater.id).values()
    settled = {each.item_id for each in current if each.status != "failed" and not is_mended(store, each)}
    left = Counter(item.level for item in items if item.id not in settled)
    calls = left["check"] * (order.steps + 1) + left["attempt"]
    summary = (
        f"{counted(left['check'], 'test case')} and {counted(left['attempt'], 'rating')} to do, "
        f"in up to {counted(calls, 'call')}.{cost_so_far(store, rater.id, calls)}"
    )
    if not calls:
        summary = "Nothing is left to test. A run gives the figures again."
    if waiting and order.npm:
        summary += f" npm will install, and build or start, {counted(len(waiting), 'project')}. {WARNING}"
    elif waiting:
        summary += f" Left untested, unless you allow npm to run: {counted(len(waiting), 'npm project')}."
    details = {"calls": calls, "npm_projects": [each.key for each in waiting]}
    return RunForecast(True, summary, Recipient.of(store, judge.settings, judge.run_settings), details)


def run_tester(
    store: Store, order: TesterRequest, options: RunOptions, progress: Progress = no_progress
) -> RunReport:
    """The figures are in the report's `details`. Running it again finishes a run that stopped early."""
    pool = CapturePool(workers=max(1, min(4, (os.cpu_count() or 1) // 2)))
    with pool, open_judge(store, order.judge, options, pool=pool) as judge:
        sites = find_sites(store, order)
        with store.read() as db:
            check_unchanged(db, sites.projects, sites.system)
        problems = [str(problem) for problem in import_sites(store, order, progress)]
        with store.write() as db:
            for project in sites.projects:
                project.withdraw_unread(db)
            to_run = [each for each in sites.projects if each.is_to_run(db, retry_failed=order.retry_failed)]
        problems += run_projects(store, pool, to_run if order.npm else [], options, progress)
        with store.read() as db:
            served = {each.attempt.id: each for each in sites.projects if each.state(db) == "served"}
            npm = _npm_states(db, sites.projects)
        rater = _tester_of(judge.judge)
        bench = TesterSetup(
            judge.caller, judge.judge.settings, pool, rater.id, order.steps, order.retry_failed
        )
        with closing(Servers(judge.control)) as servers:
            report = _Run(store, judge, rater, bench, served, servers if order.npm else None).through(
                sites, progress
            )
    report.details = {
        "system": sites.system,
        "rater": f"{judge.judge.rater.name}-tester",
        **summarize(store, rater, sites),
        "problems": problems,
        "npm": npm | {"allowed": order.npm},
    }
    report.notes = remarks(report.to_json())
    return report


def _npm_states(db: Db, projects: Sequence[SiteProject]) -> dict[str, object]:
    keys: dict[str, list[str]] = {"built": [], "served": [], "not_run": []}
    failed = {}
    for project in projects:
        if (state := project.state(db)) == "failed":
            failed[project.key] = facts.value(db, project.attempt.id, NPM)["why"]
        else:
            keys[state or "not_run"].append(project.key)
    return {**keys, "failed": failed}


def _tester_of(judge: judges.Judge) -> Rater:
    """It rates appearance with its judge's prompt, and so has that prompt's examples."""
    version = judge.rater
    examples = {"examples": version.settings["examples"]} if "examples" in version.settings else {}
    return Rater.of("model", f"{judge.rater.bare_name}-tester", {"tester_of": version.id, **examples})


@dataclass(frozen=True, slots=True)
class _Run:
    store: Store
    judge: ModelJudge
    rater: Rater
    bench: TesterSetup
    served: Mapping[str, SiteProject]
    """By attempt, the sites that work only on their own server."""
    servers: Servers | None
    """None without the user's consent."""

    def through(self, sites: Sites, progress: Progress) -> RunReport:
        with self.store.write() as db:
            append(db, [self.rater])
        jobs, judge = self._jobs([item.id for item in sites.chosen]), self.judge
        report = RunReport(sites.system, _COUNTS, remaining=len(jobs), meter=judge.caller.meter)
        workers = judge.judge.run_settings.concurrency
        return run_jobs(
            self.store, jobs, self._work, report, workers=workers, control=judge.control, progress=progress
        )

    def _jobs(self, item_ids: Sequence[str]) -> list[JudgeJob]:
        with self.store.read() as db:
            asked = protocols.in_force(db)[BENCHMARK].questions
        if "outcome" not in asked or set(asked["outcome"].labels) != set(VERDICTS):
            raise ProofdeskError("The tester needs a question “outcome” that takes NO, PARTIAL and YES.")
        scope = Scope([name for name in ("outcome", "appearance") if name in asked], item_ids=item_ids)
        plan = partial(JudgePlan, self.store, self.rater.id, max_tokens=self.judge.caller.max_tokens)
        again = plan(replace(scope, retry_failed=True)).open_jobs() if self.bench.retry_failed else ()
        # A served site has no evidence until it has been tested.
        on_server = {item.id for each in self.served.values() for item in each.items if item.check_id}
        wanted = (
            job
            for job in plan(scope)
            if job.state == "open" or (job.state == "no evidence" and job.item_id in on_server)
        )
        jobs = {(job.item_id, job.questions[0].name): job for job in (*wanted, *again)}
        return [job for job in jobs.values() if self.servers or job.item_id not in on_server]

    def _work(self, job: JudgeJob) -> JobResult:
        if job.questions[0].name == "outcome":
            return self._test(job)
        found = self.judge.work(job, retry_failed=self.bench.retry_failed)
        own = (replace(each, rater_id=self.rater.id) for each in found)
        revisions = [new.following(old) for new, old in zip(own, job.before, strict=True)]
        return JobResult({"done": 1}, records=revisions)

    def _test(self, job: JudgeJob) -> JobResult:
        with self.store.read() as db:
            shown = evidence.of_item(db, job.item_id)
            taken = evidence.unmasked_track(db, shown.item.attempt_id or "", shown.item.check_id)
        before, known = job.before[0], len(shown.turns)
        # A test case has one trace. Only the tester that left it without a verdict may add to it.
        is_ours = not known or (before is not None and before.details.get("turns") == known)
        if not (is_ours and shown.check):
            return JobResult({"tested_by_another": 1})
        with self._opener(shown) as open_site:
            ending = TestCaseRun(self.bench, shown.item, shown.check, open_site, shown.viewport, taken).run()
        ending.note = mask_turns(ending.turns)[1].mask(ending.note)
        costs = [call.cost for call in ending.calls if call.cost is not None]
        details = {"calls": [call.id for call in ending.calls], "turns": len(ending.turns)}
        if ending.failure == "truncated":
            details["max_tokens"] = self.judge.caller.max_tokens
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
        said = _without_our_limits(said, ending, shown.site_id)
        closing_words = [Fact.of(job.item_id, CLOSING, ending.note)] if said.value else []
        with self.store.write() as db:
            if len(evidence.track(db, shown.item.attempt_id or "", shown.check.id)) != known:
                return JobResult({"tested_by_another": 1})
            append(db, [*ending.screenshots, *ending.turns[known:], said.following(before), *closing_words])
            denials.record(db, job.item_id, ending.denied)
            if shown.site_id:
                note_denials(db, shown.site_id, ending.denied)
        return JobResult({"done": 1})

    def _opener(self, shown: Evidence) -> AbstractContextManager[SiteOpener]:
        if shown.site_id:
            site = playable_site(self.store, shown.site_id)
            return nullcontext(lambda: nullcontext(site))
        assert self.servers
        return self.servers.of(self.served[shown.item.attempt_id or ""])


def _without_our_limits(said: Judgment, ending: TestOutcome, site_id: str | None) -> Judgment:
    """Nobody knows what a page would have done if we had given it its chance, so only a YES stands."""
    if ending.verdict in (None, VERDICTS[-1]):
        return said
    abstained = replace(said, status="abstained", value=None)
    if cause := could_not_run(ending.denied):
        details = {**said.details, DENIED_PAGES: [site_id]} if site_id else said.details
        return replace(abstained, reason=NOT_LOADED, note=f"{cause}\n{said.note}", details=details)
    if ending.hindrance or ending.verdict == COULD_NOT_TEST:
        return replace(abstained, reason=TESTER_FAILED, note=f"{ending.hindrance}\n{said.note}".strip())
    return said
