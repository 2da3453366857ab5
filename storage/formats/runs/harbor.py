"""Harbor's jobs and trials (as of harbor 0.26), and ATIF trajectories that stand alone."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, partial
from typing import Any, Self

from ....judge.ids import content_id
from ....judge.records import Task
from ....judge.spending import Spending, total
from ..bundles import UNREADABLE, Bundle, Options, PendingAttempt, Runs
from ..problems import Problem, UnreadableError
from ..source import Entry, names_upwards
from ..task_lists import read_instructions
from ..text import as_list, as_object, as_text, first_keys, read_json, read_text
from .agent_names import task_key_without, without_names
from .atif import AtifTrajectory, is_trajectory
from .episodes import Episode, harness_runs, reward_in
from .settings import RecordedSystem, Settings, name_systems, settings_in

_DEPTH = 4
_TRIAL_NAME = re.compile(r"(.+)__[A-Za-z0-9]{7}")
_SPENT = ("n_input_tokens", "n_output_tokens", "n_cache_tokens", "cost_usd")
_SETTINGS = ("name", "kwargs", "env", "skills", "mcp_servers")
_TRIAL_FILES = {"agent", "verifier", "steps", "config.json", "result.json", "trial.log", "exception.txt"}
_PART_OF_A_RUN = re.compile(r"trajectory\.(cont|summarization)-")


@dataclass(slots=True)
class _Trial:
    key: str
    system: str
    source: str
    """The name of the dataset, if the task came from one."""
    file: str = ""
    name: str = ""
    planned_name: str = ""
    """What it was called while its job only listed it."""
    folder: Entry | None = None
    trajectories: list[Entry] = field(default_factory=list)
    result: dict[str, Any] = field(default_factory=dict)
    settings: Settings = field(default_factory=dict)
    """Empty if its configuration is missing."""
    version: str = ""
    """Of the agent's program. Empty if it changed during the job, which is one run all the same."""

    @classmethod
    def configured(cls, task: Any, agent: Any) -> Self:
        """Named as Harbor names them in its folders and its job's statistics."""
        task, agent = as_object(task), as_object(agent)
        key = _last_name(task.get("name")) or _last_name(task.get("path"))
        system = _system(agent.get("name") or agent.get("import_path"), agent.get("model_name"))
        settings = {"agent": settings_in({name: agent.get(name) for name in _SETTINGS})} if agent else {}
        return cls(key, system, as_text(task.get("source")), settings=settings)

    @property
    def ids(self) -> list[str]:
        """Its name, if that is one which Harbor would give to no other trial."""
        return [self.name] if _TRIAL_NAME.fullmatch(self.name) else []

    @property
    def benchmark(self) -> str:
        return "harbor" if self.source in ("", "adhoc") else f"harbor-{self.source}"


def detect(entry: Entry) -> bool:
    if not entry.is_dir:
        return is_trajectory(entry)
    return any(_is_trial(each) or _is_job(each) for each in entry.walk(depth=_DEPTH)) or any(_loose(entry))


def read(entry: Entry, options: Options) -> Runs:
    problems: list[Problem] = []
    listed = read_instructions(options.tasks, problems)
    trials = list(_trials(entry, problems)) or list(_loose_trials(entry, problems))
    runs = harness_runs(*(each.benchmark for each in trials))
    names = name_systems(runs, [_recorded(each, entry) for each in trials], options)
    by_task = defaultdict(list)
    for trial, name in zip(trials, names, strict=True):
        trial.system = name
        by_task[trial.benchmark, trial.key].append(trial)

    @cache
    def instruction(benchmark: str, key: str) -> str:
        """Of a task's first trial that has one, for those that have none."""
        for file in (each.trajectories[0] for each in by_task[benchmark, key] if each.trajectories):
            with suppress(UnreadableError):
                if found := _instruction(AtifTrajectory(file)):
                    return found
        return ""

    def bundle(trial: _Trial) -> Bundle:
        parts, faults = [], []
        for file in trial.trajectories:
            try:
                parts.append(AtifTrajectory(file))
            except UnreadableError as error:
                faults.append(error.problem)
        said = listed.get(trial.key) or (parts and _instruction(parts[0]))
        return _bundle(
            trial, Task.of(trial.key, said or instruction(trial.benchmark, trial.key)), parts, faults
        )

    runs.problems = problems
    runs.attempts = [PendingAttempt(each.system, each.key, partial(bundle, each)) for each in trials]
    if trials:
        runs.add_absent(trials[0].benchmark, (Task.of(*each) for each in listed.items()))
    return runs


def _recorded(trial: _Trial, entry: Entry) -> RecordedSystem:
    """A trajectory may give the agent another name than its job does, but not another model."""
    name = trial.system
    for file in trial.trajectories[:1] if not name else ():
        with suppress(UnreadableError):
            name = _system((trajectory := AtifTrajectory(file)).agent, trajectory.model)
    model = {"model": settings_in({"model": name.partition("__")[2]})} if "__" in name else {}
    version = {"version": settings_in({"version": trial.version})} if trial.version else {}
    return RecordedSystem(name or Options().system_of(entry), trial.settings | model | version, trial.ids)


def _is_trial(folder: Entry) -> bool:
    keys = _keys(folder)
    return not _is_job(folder) and ("trial_name" in keys or any(map(is_trajectory, _trajectories(folder))))


def _is_job(folder: Entry) -> bool:
    return bool(_keys(folder) & {"n_total_trials", "job_name"})


def _keys(folder: Entry) -> set[str]:
    files = filter(None, map(folder.child, ("result.json", "config.json")))
    return {key for file in files for key in first_keys(file)}


def _trajectories(trial: Entry) -> list[Entry]:
    steps = trial.child("steps")
    agents = filter(None, (each.child("agent") for each in (trial, *(steps.folders() if steps else ()))))
    return [file for each in agents if (file := each.child("trajectory.json"))]


def _trials(entry: Entry, problems: list[Problem]) -> Iterator[_Trial]:
    if entry.is_dir and _is_trial(entry):
        yield _trial(entry, problems)
        return
    folders = entry.folders()
    known = {each for each in folders if _is_trial(each)}
    if known or _is_job(entry):
        named = (each for each in folders if _TRIAL_NAME.fullmatch(each.name) and not _is_job(each))
        known |= {each for each in named if not each.children or _TRIAL_FILES & each.children.keys()}
        yield from _job(entry, [_trial(each, problems) for each in folders if each in known], problems)
    for folder in folders:
        if folder not in known and len(folder.parts) < _DEPTH:
            yield from _trials(folder, problems)


def _trial(folder: Entry, problems: list[Problem]) -> _Trial:
    result = _object(folder, "result.json", problems)
    config = _object(folder, "config.json", problems) or as_object(result.pop("config", None))
    result.pop("config", None)
    trial = _Trial.configured(config.get("task"), config.get("agent"))
    named, agent = _TRIAL_NAME.fullmatch(folder.name), as_object(result.get("agent_info"))
    trial.key = trial.key or _last_name(result.get("task_name")) or (named[1] if named else folder.name)
    trial.system = trial.system or _system(agent.get("name"), as_object(agent.get("model_info")).get("name"))
    order = [as_object(each).get("step_name") for each in as_list(result.get("step_results"))]
    files = {as_text(file.folder.parent and file.folder.parent.name): file for file in _trajectories(folder)}
    trial.trajectories = [files[name] for name in sorted(files, key=lambda each: [*order, each].index(each))]
    name = as_text(config.get("trial_name") or result.get("trial_name")) or folder.name
    version = as_text(agent.get("version")).removeprefix("unknown")
    return replace(trial, file=folder.path, name=name, folder=folder, result=result, version=version)


def _job(job: Entry, found: list[_Trial], problems: list[Problem]) -> list[_Trial]:
    """Its trials, and those that it lists and that have no folder."""
    result, config = (_object(job, name, problems) for name in ("result.json", "config.json"))
    planned = _planned(job, config, problems)
    trials = [*found, *_scored(job, result, {each.name for each in found})]
    known = [*planned, *(each for each in trials if each.result and each.folder)]
    systems, sources = {each.system for each in known}, {each.source for each in known}
    whole_keys = defaultdict(set)
    for each in known:
        whole_keys[each.key[:32].rstrip("_-")].add(each.key)
    for trial in trials:  # one that has only its name, in which a long task's name is cut short
        trial.system = trial.system or _only(systems)
        trial.source = trial.source or _only(sources)
        trial.key = _only(whole_keys[trial.key]) or trial.key
        if not trial.settings:
            alike = [each.settings for each in known if each.settings and each.system == trial.system]
            trial.settings = alike[0] if alike and alike.count(alike[0]) == len(alike) else {}
    job_name = as_text(config.get("job_name")) or job.name
    planned = [replace(each, file=job.path, name=f"{job_name} {n}") for n, each in enumerate(planned)]
    expected = total([result.get("n_total_trials")])
    for trial in _not_started(planned, trials):
        if expected is None or len(trials) < expected:
            trials.append(trial)
    versions: dict[str, set[str]] = defaultdict(set)
    for trial in trials:
        versions[trial.system] |= {trial.version} - {""}
    for trial in trials:
        trial.version = _only(versions[trial.system])
    if expected and expected > len(trials):
        cause = f"it has {len(trials)} of its {as_text(expected)} trials, and does not name the others"
        problems.append(Problem(job.path, None, f"{cause}. Give the tasks with --tasks to count them"))
    return trials


def _not_started(planned: list[_Trial], trials: list[_Trial]) -> list[_Trial]:
    """Each trial takes the place of a planned one: first those whose settings say which."""
    waiting = defaultdict(list)
    for each in planned:
        waiting[each.key, each.system].append(each)
    for trial in sorted(trials, key=lambda each: not each.settings):
        if places := waiting[trial.key, trial.system]:
            places.remove(
                own := next((each for each in places if each.settings == trial.settings), places[0])
            )
            trial.planned_name, trial.settings = own.name, trial.settings or own.settings
    return [each for places in waiting.values() for each in places]


def _planned(job: Entry, config: dict[str, Any], problems: list[Problem]) -> list[_Trial]:
    """The lock names every trial. The configuration names only tasks that are not from a dataset."""
    if locked := [as_object(each) for each in as_list(_object(job, "lock.json", problems).get("trials"))]:
        return [_Trial.configured(each.get("task"), each.get("agent")) for each in locked]
    repeats = min(int(total([config.get("n_attempts")]) or 1), 1000)
    tasks, agents = as_list(config.get("tasks")), as_list(config.get("agents"))
    return [_Trial.configured(task, agent) for task in tasks for agent in agents] * repeats


def _scored(job: Entry, result: dict[str, Any], present: set[str]) -> Iterator[_Trial]:
    """The trials that only the job's statistics still name."""
    for group, stats in as_object(as_object(result.get("stats")).get("evals")).items():
        system, _, source = group.rpartition("__")
        failed = as_object(as_object(stats).get("exception_stats")).values()
        rewards: dict[str, dict[str, Any]] = {as_text(name): {} for some in failed for name in as_list(some)}
        for kind, by_value in as_object(as_object(stats).get("reward_stats")).items():
            for value, names in as_object(by_value).items():
                for name in as_list(names):
                    rewards.setdefault(as_text(name), {})[kind] = reward_in(value)
        for name in (each for each in rewards if each not in present):
            said = {"verifier_result": {"rewards": rewards[name]}}
            yield _Trial(name.rpartition("__")[0] or name, system, source, job.path, name, result=said)


def _loose(entry: Entry) -> Iterator[Entry]:
    files = (file for folder in entry.walk(depth=2) for file in folder.files()) if entry.is_dir else [entry]
    return (each for each in files if is_trajectory(each) and not _PART_OF_A_RUN.match(each.name))


def _loose_trials(entry: Entry, problems: list[Problem]) -> Iterator[_Trial]:
    found, continuations = [], set()
    for file in _loose(entry) if entry.is_dir else [entry]:
        try:
            trajectory = AtifTrajectory(file)
        except UnreadableError as error:
            problems.append(error.problem)
            continue
        continuations.update(trajectory.files[1:])
        names = (file.stem, *names_upwards(file)[1:])
        name = next((each for each in names if each not in ("trajectory", "agent")), file.stem)
        key = found_name[1] if (found_name := _TRIAL_NAME.fullmatch(name)) else name
        key = task_key_without(key, trajectory.names) or f"task-{content_id(trajectory.instruction)[:8]}"
        system = _system(trajectory.agent, trajectory.model)
        run = name if found_name and names[1:2] == ("agent",) else trajectory.session  # as in its job
        found.append(_Trial(key, system, "", file.path, run, trajectories=[file]))
    return (each for each in found if each.trajectories[0] not in continuations)


def _bundle(trial: _Trial, task: Task, parts: list[AtifTrajectory], faults: list[Problem]) -> Bundle:
    agent = as_object(trial.result.get("agent_info"))
    names = {as_text(agent.get("name")), *(name for each in parts for name in each.names)} - {""}
    episode = Episode(trial.benchmark, task, trial.system, file=trial.file, run=trial.name, agent_names=names)
    episode.bundle.problems += faults
    episode.bundle.planned_run = trial.planned_name
    episode.bundle.trace_ids = [*trial.ids, *(each.digest for each in parts)]
    episode.bundle.is_bare = not (trial.result or trial.settings)
    for place, part in enumerate(parts):
        part.tell(episode, with_instruction=place > 0)
    rewards = _rewards(trial, episode)
    main = "reward" if "reward" in rewards else _only(set(rewards))
    for name, reward in rewards.items():
        if name == main or (isinstance(reward, int | float) and 0 <= reward <= 1):
            episode.score(reward, name="" if name == main else name)
    if trial.folder and episode.steps and not episode.case.verdicts:
        episode.leave_out("it has no reward from 0 to 1, and so no verdict")
    error = as_object(trial.result.get("exception_info"))
    said = {
        "trial": trial.name,
        "task_name": trial.result.get("task_name"),
        "agent": agent,
        "rewards": rewards,
        "error": error and f"{error.get('exception_type')}: {error.get('exception_message')}",
    }
    episode.bundle.metadata = {key: value for key, value in said.items() if value}
    episode.bundle.spending = _spending(trial.result, parts)
    episode.case.not_run = UNREADABLE if faults and not episode.steps else None
    return episode.finish()


def _instruction(trajectory: AtifTrajectory) -> str:
    return without_names(trajectory.instruction, [trajectory.agent])


def _rewards(trial: _Trial, episode: Episode) -> dict[str, Any]:
    """The verifier's own files stand in for a result that was never written."""
    rewards = as_object(as_object(trial.result.get("verifier_result")).get("rewards"))
    if rewards or trial.result or not (verifier := trial.folder and trial.folder.child("verifier")):
        return rewards
    try:
        if file := verifier.child("reward.json"):
            return as_object(read_json(file))
        return {"reward": reward_in(read_text(file))} if (file := verifier.child("reward.txt")) else {}
    except UnreadableError as error:
        episode.bundle.problems.append(error.problem)
        return {}


def _spending(result: dict[str, Any], parts: list[AtifTrajectory]) -> Spending:
    stages = [as_object(each) for each in as_list(result.get("step_results"))] or [result]
    amounts = [total(as_object(each.get("agent_result")).get(key) for each in stages) for key in _SPENT]
    own = [each.spending for each in parts]
    return Spending(
        amounts[0] or total(each.input_tokens for each in own),
        amounts[1] or total(each.output_tokens for each in own),
        amounts[2] if amounts[2] is not None else total(each.cached_tokens for each in own),
        amounts[3] if amounts[3] is not None else total(each.cost_usd for each in own),
        total(_seconds(as_object(each.get("agent_execution"))) for each in stages),
    )


def _seconds(timing: dict[str, Any]) -> float | None:
    with suppress(KeyError, TypeError, ValueError):
        start, end = (datetime.fromisoformat(timing[key]) for key in ("started_at", "finished_at"))
        return (end - start).total_seconds()
    return None


def _object(folder: Entry, name: str, problems: list[Problem]) -> dict[str, Any]:
    try:
        return as_object(read_json(file)) if (file := folder.child(name)) else {}
    except UnreadableError as error:
        problems.append(error.problem)
        return {}


def _system(agent: Any, model: Any) -> str:
    return "__".join(filter(None, (as_text(agent), as_text(model).split("/", 1)[-1])))


def _last_name(path: Any) -> str:
    return re.split(r"[/\\]", as_text(path).rstrip("/\\."))[-1]


def _only(names: set[str]) -> str:
    return next(iter(names)) if len(names) == 1 else ""
