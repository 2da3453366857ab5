"""Episodes of BrowserGym and AgentLab: a folder for each, with pickled steps and their screenshots."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ....judge.ids import content_id
from ....judge.pages import Action
from ....judge.records import Task
from ....judge.spending import Spending, total
from ..bundles import NO_TRACE, Bundle, Options, PendingAttempt, Runs
from ..pickles import CLASS, read_pickle
from ..pictures import InlinePicture, picture_size
from ..problems import Problem, UnreadableError
from ..source import Entry
from ..task_lists import read_instructions
from ..text import as_list, as_object, as_text, read_json
from ..words import TASK_PICTURE
from .browsergym_actions import ObservedPage, split_reply
from .episodes import AgentStep, Episode, harness_runs
from .settings import RecordedSystem, Settings, name_systems, settings_in

BENCHMARK = "browsergym"
"""For a task whose name does not begin with its benchmark's."""

_ARGUMENTS, _SUMMARY, _GOAL = "exp_args.pkl", "summary_info.json", "goal_object.pkl.gz"
_DEPTH = 5
_FOLDER = re.compile(r"_?\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d_(?P<agent>.+?)_on_(?P<task>.+?)_(?P<seed>\d+)(_\d+)?")
_STEP = re.compile(r"step_(\d{1,4})\.pkl\.gz")
_SCREENSHOT = re.compile(r"screenshot_step_(\d{1,4})\.(png|jpg)")
_BULK = frozenset(
    {"dom_object", "axtree_object", "screenshot", "screenshot_som", "html_page", "markdown_page"}
)
_STEP_FIELDS = (
    *(CLASS, "step", "obs", "action", "agent_info", "reward", "raw_reward"),
    *("terminated", "truncated", "stats", "profiling", "task_info"),
)
_OF_BENCHMARK = re.compile(r"flags\.(action\.action_set|obs\.use_html|obs\.use_tabs)|max_steps|viewport")
"""The settings that AgentLab chooses for each benchmark, and for each level of WorkArena."""
_LEVEL = re.compile(r"-l[23]$")
_OPEN_ENDED = "openended"
_UNCHECKED = (_OPEN_ENDED, "assistantbench.test")
"""Tasks that have no checker, and always earn 0."""
_CRASHED = "it ended in an error before its first step"
_TEMPORARY_PATH = re.compile(r" \(local path: [^\n]*\)")


@dataclass(frozen=True, slots=True)
class _Experiment:
    """An episode's folder, and what was asked for in it."""

    folder: Entry
    task_name: str
    seed: str
    agent: str
    model: str = ""
    settings: Settings = field(default_factory=dict)
    run: str = ""
    """Its id, which the harness keeps for a relaunch and gives to no other. Early versions have none."""

    @property
    def benchmark(self) -> str:
        return self.task_name.partition(".")[0].lower() if "." in self.task_name else BENCHMARK

    @property
    def key(self) -> str:
        """A numbered task is the same under any seed. Others, such as MiniWoB's, are made from it."""
        is_fixed = self.task_name.rpartition(".")[2].isdigit() or not self.seed
        return self.task_name if is_fixed else f"{self.task_name}_{self.seed}"

    @property
    def system(self) -> str:
        is_named = self.model.rpartition("/")[2] in self.agent
        return self.agent if is_named else f"{self.agent}-{self.model}"


def detect(entry: Entry) -> bool:
    return any(map(_has_episode_files, entry.walk(depth=_DEPTH)))


def read(entry: Entry, options: Options) -> Runs:
    problems: list[Problem] = []
    folders = _folders(entry)
    experiments = [each for folder in folders if (each := _experiment(folder, options, problems))]
    first_names = _first_names(folders)
    experiments = [replace(e, run=e.run or first_names.get(e.folder, e.folder.name)) for e in experiments]
    runs = harness_runs(*(each.benchmark for each in experiments))
    listed = read_instructions(options.tasks, problems)
    runs.problems += problems
    folders_of = defaultdict(list)
    for each in experiments:
        folders_of[each.key].append(each.folder)
    recorded = [RecordedSystem(each.system, each.settings, [each.run]) for each in experiments]
    for each, system in zip(experiments, name_systems(runs, recorded, options), strict=True):
        bundle = partial(_bundle, each, system, listed.get(each.key), folders_of[each.key])
        runs.attempts.append(PendingAttempt(system, each.key, bundle))
    if experiments:
        runs.add_absent(experiments[0].benchmark, [Task.of(*each) for each in listed.items()])
    return runs


def _has_episode_files(folder: Entry) -> bool:
    has_steps = folder.child("step_0.pkl.gz") or folder.child("screenshot_step_0.png")
    return bool(folder.child(_ARGUMENTS) or (has_steps and folder.child(_SUMMARY)))


def _folders(entry: Entry) -> list[Entry]:
    """A study's folder is named much as an episode's is, but has episodes in it."""
    found = []
    for folder in entry.folder.walk(depth=_DEPTH):
        is_named = _FOLDER.fullmatch(folder.name) and not any(map(_has_episode_files, folder.folders()))
        if not (is_named or _has_episode_files(folder)):
            continue
        if folder.parts and folder.name.startswith("_"):
            folder.leave_out("episode", "that the harness put aside to run it again")
        else:
            found.append(folder)
    return found


def _first_names(folders: list[Entry]) -> dict[Entry, str]:
    """Of the episodes that were run again, the name of their first folder, which was put aside."""
    alike = defaultdict(list)
    for study in {each.parent for each in folders if each.parent}:
        for each in study.folders():
            if named := _FOLDER.fullmatch(each.name):
                alike[study, *named.group("agent", "task", "seed")].append(each)
    found = {}
    for some in alike.values():
        if len(last := [each for each in some if not each.name.startswith("_")]) == 1:
            found[last[0]] = min(each.name.lstrip("_") for each in some)
    return found


def _experiment(folder: Entry, options: Options, problems: list[Problem]) -> _Experiment | None:
    try:
        given = as_object(read_pickle(folder.find(_ARGUMENTS)))
        agent, environment = as_object(given.get("agent_args")), as_object(given.get("env_args"))
        if not (task_name := as_text(environment.get("task_name") or environment.get("task_id"))):
            raise UnreadableError(folder.find(_ARGUMENTS).path, "it names no task")
    except UnreadableError as error:
        named = _FOLDER.fullmatch(folder.name)
        has_run = named or folder.child(_SUMMARY)
        remedy = "the folder's name is used in its place" if has_run else "the episode was left out"
        problems.append(replace(error.problem, cause=f"{error.problem.cause}; {remedy}"))
        if named:
            return _Experiment(folder, named["task"], named["seed"], named["agent"])
        key, system = replace(options, system=None).task_and_system_of(folder)
        return _Experiment(folder, key, "", system) if has_run else None
    seed = environment.get("task_seed")
    if task_name == _OPEN_ENDED:  # its goal is whatever the user typed
        task_name, seed = f"{_OPEN_ENDED}-{content_id(_text_of(_goal(folder)))[:8]}", None
    if isinstance(seed, dict):  # one of NumPy's numbers
        seed = as_text(given.get("exp_name")).rpartition("_")[2]
    holders = (agent, *map(as_object, agent.values()))
    model = next((name for each in holders if (name := as_text(each.get("model_name")))), "")
    name = as_text(agent.get("agent_name") or agent.get(CLASS)) or "agent"
    found = _Experiment(folder, task_name, as_text(seed), name, model, run=as_text(given.get("exp_id")))
    benchmark = found.benchmark + "".join(_LEVEL.findall(task_name))
    found.settings.update({"agent": {}, benchmark: {}})
    limits = {name: environment.get(name) for name in ("max_steps", "viewport")}
    for key, value in settings_in(agent | limits).items():
        found.settings[benchmark if _OF_BENCHMARK.match(key) else "agent"][key] = value
    return found


def _bundle(experiment: _Experiment, system: str, listed: str | None, same_task: list[Entry]) -> Bundle:
    folder = experiment.folder
    goal = _goal(folder)
    # An episode that crashed at its start has no goal, but others at the same task may.
    instruction = listed or _text_of(goal) or next(filter(None, (_text_of(_goal(f)) for f in same_task)), "")
    episode = Episode(
        experiment.benchmark,
        Task.of(experiment.key, instruction),
        system,
        file=folder.path,
        run=experiment.run,
        agent_names=(experiment.agent, experiment.model),
    )
    was_started = bool(_numbered(folder, _STEP) or _numbered(folder, _SCREENSHOT) or folder.child(_SUMMARY))
    summary = _summary(episode, folder) if was_started else {}
    _add_steps(episode, folder, summary)
    if episode.steps or episode.bundle.viewport:
        _add_goal_pictures(episode, goal, folder)
        if not instruction:
            episode.leave_out("it has no goal that can be read. Give its instruction with --tasks")
        if summary and not experiment.task_name.startswith(_UNCHECKED):
            episode.score(summary.get("cum_reward"))
    stats = {key.removeprefix("stats.cum_"): value for key, value in summary.items()}
    episode.bundle.spending = Spending.of(
        input_tokens=stats.get("input_tokens"),
        output_tokens=stats.get("output_tokens"),
        cached_tokens=stats.get("cached_tokens"),
        cost_usd=stats.get("effective_cost") or stats.get("cost"),
        duration_s=total([stats.get("step_elapsed"), stats.get("agent_elapsed")]),
    )
    described = {"model": experiment.model or None, "seed": experiment.seed or None, **summary}
    episode.bundle.metadata = {key: value for key, value in described.items() if value is not None}
    return episode.finish(not_run=_CRASHED if summary.get("err_msg") else NO_TRACE)


def _goal(folder: Entry) -> list[dict[str, Any]]:
    """Its parts. Before there was a file for it, it was text in each observation."""
    with suppress(UnreadableError):
        return [as_object(part) for part in as_list(read_pickle(folder.find(_GOAL)))]
    with suppress(UnreadableError):
        observation = as_object(_step(folder.find("step_0.pkl.gz")).get("obs"))
        chat = map(as_object, as_list(observation.get("chat_messages")))
        asked = next((each.get("message") for each in chat if each.get("role") == "user"), None)
        return [{"text": observation.get("goal") or asked}]
    return []


def _text_of(goal: list[dict[str, Any]]) -> str:
    texts = (_TEMPORARY_PATH.sub("", as_text(part.get("text"))).strip() for part in goal)
    return "\n".join(filter(None, texts))


def _add_goal_pictures(episode: Episode, goal: list[dict[str, Any]], folder: Entry) -> None:
    addresses = (part["image_url"] for part in goal if "image_url" in part)
    pictures = (InlinePicture(folder.path, as_text(as_object(each).get("url", each))) for each in addresses)
    episode.steps[:0] = (AgentStep(None, TASK_PICTURE, picture=each) for each in pictures)


def _summary(episode: Episode, folder: Entry) -> dict[str, Any]:
    try:
        if summary := as_object(read_json(file := folder.find(_SUMMARY))):
            return summary
        raise UnreadableError(file.path, "it holds no summary")
    except UnreadableError as error:
        episode.leave_out(f"{error.problem.cause}, so the episode has no verdict", file=error.problem.file)
        return {}


def _add_steps(episode: Episode, folder: Entry, summary: dict[str, Any]) -> None:
    """Step N has the page before action N, and the error of the action before. The last has no action."""
    screenshots = _numbered(folder, _SCREENSHOT)
    numbers = {*_numbered(folder, _STEP), *screenshots}
    if isinstance(actions := summary.get("n_steps"), int) and 0 < actions < 10_000:
        numbers.add(actions)
    last = max(numbers, default=-1)
    acted: AgentStep | None = None
    for number in range(last + 1):
        try:
            step = _step(folder.find(f"step_{number}.pkl.gz"))
        except UnreadableError as error:
            episode.leave_out(error.problem.cause, file=error.problem.file)
            step = None
        observation = as_object(as_object(step).get("obs"))
        if screenshots and (number in screenshots or observation):
            episode.see((folder, screenshots.get(number, f"screenshot_step_{number}.png")))
        size = _size_of(folder.child(screenshots.get(number, "")))
        episode.bundle.viewport = episode.bundle.viewport or size
        if acted:
            acted.output = as_text(observation.get("last_action_error"))
            acted.words += " (the action failed)" * bool(acted.output)
        if step is None and number < last:
            episode.act(Action("other"), "An action whose record could not be read")
        acted = _add_actions(episode, step, ObservedPage(observation, size)) if step else None


def _add_actions(episode: Episode, step: dict[str, Any], page: ObservedPage) -> AgentStep | None:
    """Returns the last of them."""
    said, observation = as_object(step.get("agent_info")), as_object(step.get("obs"))
    reply = as_text(step.get("action"))
    message = _model_reply(said) or reply
    if not message:
        return None
    calls, prose = split_reply(reply)
    reasoning = "\n".join(filter(None, (as_text(said.get("think")).strip(), prose)))
    tabs = as_list(observation.get("open_pages_urls"))
    url = as_text(observation.get("url") or (tabs[0] if len(tabs) == 1 else None))
    for action, words, is_password in map(page.deed, calls) if calls else [(None, "", False)]:
        episode.act(
            action, words, reasoning=reasoning, message=message, url=url, in_password_field=is_password
        )
        reasoning = ""
    return episode.steps[-1]


def _model_reply(said: dict[str, Any]) -> str:
    chat = said.get("chat_messages")
    last = as_object((as_list(as_object(chat).get("messages", chat)) or [None])[-1])
    return as_text(last.get("content")) if last.get("role") == "assistant" else ""


def _step(file: Entry) -> dict[str, Any]:
    step = as_object(read_pickle(file, without=_BULK))
    if "action" not in step:
        raise UnreadableError(file.path, "it holds no step")
    file.leave_out_fields(step, _STEP_FIELDS)
    return step


def _numbered(folder: Entry, pattern: re.Pattern[str]) -> dict[int, str]:
    return {int(found[1]): name for name in folder.children if (found := pattern.fullmatch(name))}


def _size_of(screenshot: Entry | None) -> tuple[int, int] | None:
    with suppress(UnreadableError):  # it is listed when its turn is added
        return picture_size(screenshot.read(), screenshot.path) if screenshot else None
    return None
