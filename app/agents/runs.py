"""An agent's run: every open attempt made, and each of its turns committed as it comes."""

from collections.abc import Sequence
from contextlib import ExitStack, closing

from ...judge.errors import ProofdeskError
from ...judge.facts import AGENT_SETTINGS
from ...judge.ids import content_id
from ...judge.models.settings import Endpoint
from ...judge.progress import Progress, no_progress
from ...judge.records import Attempt, System
from ...judge.repair.tasks import RepairTask
from ...judge.wording import amount
from ...render.client import CapturePool
from ...storage.queries import calls, evidence, facts, systems
from ...storage.rows import Db, get
from ...storage.store import Store
from ..arguments import as_path
from ..benchmarks.repair.tasks import find_tasks
from ..capturing.npm_projects import WARNING
from ..judging import judges
from ..judging.asking import require_approval
from ..runs.caller import Caller
from ..runs.control import Control, RunOptions, StoppedError
from ..runs.forecast import Recipient, RunForecast
from ..runs.function_source import source_of
from ..runs.loop import run_jobs
from ..runs.report import JobResult, RunReport
from . import strategies
from .assets import MediaBuilder
from .authors import Author, ModelAuthor, UnansweredError
from .building import BuildingAuthor
from .commands import Command
from .hierarchical import HierarchicalAttempt
from .media import maker
from .own import OwnAuthor
from .recipe import FINISHED
from .request import AgentRequest
from .tasks import BuildTask, build_tasks
from .track import AttemptRecorder, PageCapturer, run_label
from .trying import TRIES

Job = tuple[BuildTask | RepairTask, int]
"""A task, and which repeat, from 1."""


_COUNTS = {
    "finished": "finished",
    "failed_turns": "turns failed",
    "missing_assets": "assets missing",
    "cached": "finished earlier",
}
_SOME_FUNCTION = content_id("function")
"""All that format 0001 stored of a function."""


class AgentRun:
    """Making one only reads: it finds the `jobs` that are open, and counts the `cached` ones."""

    def __init__(self, store: Store, request: AgentRequest) -> None:
        self._store, self._request, self._recipe = store, request, request.recipe
        self._judge = None if request.model is None else judges.find(store, request.model)
        self._agent = (request.name or "").strip() or (self._judge.rater.bare_name if self._judge else "")
        self.name = self._recipe.system_name(self._agent)
        self._system = System.of(self.name)
        with store.read() as db:
            self._check_name(db)
            every = [(task, repeat) for task in self._tasks(db) for repeat in range(1, request.repeats + 1)]
            self.jobs: list[Job] = [job for job in every if not self._is_finished(db, *job)]
        self.cached = len(every) - len(self.jobs)

    def forecast(self) -> RunForecast:
        judge, request = self._judge, self._request
        summary = f"{self.name}: {len(self.jobs):,} to do, {self.cached:,} finished."
        if isinstance(request.agent, str):
            Command(request.agent, request.timeout_s, Control())  # refuses one that could not start
            summary += " The command runs on this computer with your rights, in a new folder."
        if self._recipe.npm:
            summary += f" npm will install and build each project that the agent writes. {WARNING}"
        with self._store.read() as db:
            spent = calls.spending(db).get(self._system.id)
        if spent and spent.cost and self.cached and self.jobs:
            cost = spent.cost / self.cached * len(self.jobs)
            summary += f" Going by those, the model will cost about {amount(cost)}."
        recipient = Recipient.of(self._store, judge.settings, judge.run_settings) if judge else None
        details = {"system": self.name, "attempts": len(self.jobs), "cached": self.cached}
        return RunForecast(bool(self.jobs), summary, recipient, details)

    def through(self, options: RunOptions, progress: Progress = no_progress) -> RunReport:
        request, control = self._request, options.control
        if options.cap is not None:
            request.check_can_be_capped()
        report = RunReport(self.name, _COUNTS, {"system": self.name}, remaining=len(self.jobs))
        report.counts["cached"] = self.cached
        with ExitStack() as stack:
            self._control, self._doing = control, options.doing
            self._author = self._open_author(stack, options, report)
            sources = {"image": request.image, "video": request.video}
            self._makers = {
                kind: maker(kind, dict(given), request.timeout_s, control) for kind, given in sources.items()
            }
            self._capturer = PageCapturer(self._store, stack.enter_context(CapturePool(workers=1)))
            self._render_pool = stack.enter_context(strategies.CancellableRenderPool(control))
            with self._store.write() as db:
                systems.name_for_run(db, self._system.id, self.name)
                facts.revise(db, self._system.id, AGENT_SETTINGS, self._identity())
            workers = self._judge.run_settings.concurrency if self._judge else 1
            return run_jobs(
                self._store,
                self.jobs,
                self._work,
                report,
                workers=workers,
                control=control,
                progress=progress,
            )

    def _open_author(self, stack: ExitStack, options: RunOptions, report: RunReport) -> Author:
        request, judge = self._request, self._judge
        if judge is None:
            return OwnAuthor(request.agent or "", self._agent, request.timeout_s, options.control)
        require_approval(self._store, judge)
        settings = judge.settings.model_copy(update={"max_tokens": request.max_tokens})
        run_settings = judge.run_settings.model_copy(update={"max_tokens": None})
        caller = stack.enter_context(closing(Caller(self._store, settings, run_settings, options)))
        report.meter = caller.meter
        return ModelAuthor(caller, settings, options.control)

    def _work(self, job: Job) -> JobResult:
        try:
            return self._attempt(*job)
        except UnansweredError as error:
            return JobResult(done=0, left_open=f"{error} Run it again to go on.")
        except ProofdeskError as error:
            self._control.stop("fault", f"{job[0].task.key}: {error}")
            raise StoppedError from error

    def _attempt(self, task: BuildTask | RepairTask, repeat: int) -> JobResult:
        recipe, author = self._recipe, self._author
        if isinstance(task, RepairTask):
            job = (task, recipe.variant(self._agent), repeat)
            return _finished(
                strategies.repair(self._store, self._render_pool, author, self._control, job, self._doing)
            )
        track, missing = AttemptRecorder(self._store, task, self._system, repeat, self._doing), []
        if recipe.strategy == "hierarchical" and isinstance(author, ModelAuthor):
            missing = HierarchicalAttempt(
                MediaBuilder(track, author, self._capturer, self._makers), recipe
            ).run()
        else:
            rounds = recipe.rounds if recipe.strategy == "refine" else 0
            tries = TRIES if isinstance(author, ModelAuthor) else 0
            author = BuildingAuthor(author, self._control) if recipe.npm else author
            strategies.build(track, author, self._capturer, self._control, rounds=rounds, tries=tries)
        return _finished(track.failures, missing)

    def _tasks(self, db: Db) -> Sequence[BuildTask | RepairTask]:
        request = self._request
        if self._recipe.strategy == "repair":
            if not (repairs := find_tasks(db, request.only)):
                raise ProofdeskError(
                    "This project has no repair tasks. Damage a golden page in the Library first."
                )
            return repairs[: request.limit]
        file = as_path(request.tasks) if request.tasks else None
        if not (builds := build_tasks(db, request.only, file, request.encoding)):
            raise ProofdeskError("There is no task to build a page for. Choose a file of tasks.")
        return builds[: request.limit]

    def _is_finished(self, db: Db, task: BuildTask | RepairTask, repeat: int) -> bool:
        attempt = Attempt.of(task.task, self._system, run=run_label(repeat))
        if isinstance(task, RepairTask):
            return len(evidence.track(db, attempt.id, None)) >= len(task.steps)
        return facts.value(db, attempt.id, FINISHED) is not None

    def _check_name(self, db: Db) -> None:
        fitting = (self._identity(), _SOME_FUNCTION if callable(self._request.agent) else "")
        if (
            get(db, System, self._system.id)
            and facts.value(db, self._system.id, AGENT_SETTINGS) not in fitting
        ):
            raise ProofdeskError(
                f"“{self.name}” has turns made with other settings. Give this run a name of its own."
            )

    def _identity(self) -> str:
        request = self._request
        if self._judge is None:
            return content_id(source_of(request.agent) if callable(request.agent) else request.agent)
        model = self._judge.settings.model_dump(
            mode="json", include=set(Endpoint.model_fields), exclude_defaults=True
        )
        # A mistyped address, key or price can be put right without a new name.
        sources = ([given.get("model"), given.get("command")] for given in (request.image, request.video))
        return content_id(model, request.max_tokens, *sources)


def _finished(failures: Sequence[str], missing: Sequence[str] = ()) -> JobResult:
    counts = {"finished": 1, "failed_turns": len(failures), "missing_assets": len(missing)}
    return JobResult(counts, failures=[("turn", why) for why in failures])
