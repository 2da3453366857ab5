"""Inspect's logs. Each epoch of a sample is an attempt, told from its messages."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any

from ....judge.pages import Action
from ....judge.records import Task, natural_order
from ....judge.spending import Spending, total
from ..bundles import UNREADABLE, Bundle, Options, PendingAttempt, Runs
from ..pictures import InlinePicture
from ..problems import Problem, UnreadableError
from ..source import Entry
from ..text import as_list, as_object, as_text
from .episodes import Episode, harness_runs, reward_in
from .inspect_logs import InspectLog, Sample, SampleKey, is_log
from .settings import RecordedSystem, name_systems, settings_in
from .tool_calls import deeds_of, shortened

_DEPTH = 5
_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0, "YES": 1, "NO": 0, "TRUE": 1, "FALSE": 0}
_ATTACHMENT = "attachment://"
_SCORER_SAYS = "Your submission was incorrect"
_MAX_EPOCHS = 1000
_OF_MODEL = ("model", "model_generate_config", "model_args")
_OF_TASK = ("solver", "solver_args", "solver_args_passed", "task_args", "task_args_passed")
_FIELDS = (
    "id epoch input choices target messages scores metadata model_usage total_time attachments error "
    "output events events_data store timelines sandbox"
)
_METADATA = "epoch metadata limit invalidation uuid started_at completed_at working_time turn_count"


@dataclass(frozen=True, slots=True)
class _Evaluation:
    """What is kept of a log while its samples wait to be read."""

    file: Entry
    spec: dict[str, Any]
    plan: dict[str, Any]
    present: frozenset[SampleKey]
    is_whole: bool
    """Whether it holds every sample that it was to run."""

    def text(self, key: str) -> str:
        return as_text(self.spec.get(key))

    @property
    def benchmark(self) -> str:
        return f"inspect-{self.text('task').rpartition('/')[2]}".rstrip("-")

    @property
    def run(self) -> tuple[str, str]:
        """A retry writes a new log under the same `task_id`, and repeats the samples that were finished."""
        return self.text("task_id") or self.file.path, self.text("model")

    @property
    def system(self) -> RecordedSystem:
        """Named after the model, and any solver that was chosen in place of the task's own."""
        solver = re.split(r"[/\\]", self.text("solver"))[-1]
        name = (self.text("model") or "agent") + (f" ({solver})" if solver else "")
        config, steps = as_object(self.spec.get("config")), map(as_object, as_list(self.plan.get("steps")))
        of_task = {
            **{key: self.spec.get(key) for key in _OF_TASK},
            **{key: config.get(key) for key in ("message_limit", "token_limit", "cost_limit")},
            "config": self.plan.get("config"),
            "steps": [[each.get("solver"), each.get("params_passed", each.get("params"))] for each in steps],
        }
        of_model = {key: self.spec.get(key) for key in _OF_MODEL}
        settings = {"model": settings_in(of_model), self.benchmark: settings_in(of_task)}
        return RecordedSystem(name, settings, list(filter(None, [self.text("task_id")])))

    @property
    def keys(self) -> list[SampleKey]:
        """With those that it was to run and did not."""
        ids = [] if self.is_whole else as_list(as_object(self.spec.get("dataset")).get("sample_ids"))
        epochs = min(int(total([as_object(self.spec.get("config")).get("epochs")]) or 1), _MAX_EPOCHS)
        listed = {(as_text(each), str(epoch + 1)) for each in ids for epoch in range(epochs)}
        return sorted(listed.union(self.present), key=lambda key: (*map(natural_order, key), key))


def detect(entry: Entry) -> bool:
    return any(_files(entry))


def read(entry: Entry, options: Options) -> Runs:
    problems: list[Problem] = []
    opened = lru_cache(maxsize=1)(InspectLog)
    evaluations = _evaluations(entry, opened, problems)
    runs = harness_runs(*(each.benchmark for each in evaluations))
    systems = {each.run: each.system for each in sorted(evaluations, key=lambda one: one.text("created"))}
    names = dict(zip(systems, name_systems(runs, list(systems.values()), options), strict=True))
    holders = defaultdict(list)
    for each in evaluations:
        for key in sorted(each.present):
            holders[each.benchmark, key[0]].append((each.file, key))

    @cache
    def instruction(benchmark: str, sample_id: str) -> str:
        """From another epoch or log, for a sample that is missing."""
        for file, key in holders[benchmark, sample_id]:
            with suppress(UnreadableError):
                return _Conversation(file, key, opened(file).samples[key]()).instruction
        return ""

    def bundle(evaluation: _Evaluation, key: SampleKey) -> Bundle:
        file, sample, faults = evaluation.file, {}, []
        try:
            sample = opened(file).samples[key]() if key in evaluation.present else {}
        except UnreadableError as error:
            faults.append(error.problem)
        conversation = _Conversation(file, key, sample)
        task = Task.of(
            key[0], conversation.instruction if sample else instruction(evaluation.benchmark, key[0])
        )
        episode = Episode(
            evaluation.benchmark,
            task,
            names[evaluation.run],
            file=f"{file.path}, sample {key[0]}, epoch {key[1]}",
            run=f"{evaluation.text('task_id')} {key[1]}",
            agent_names=[evaluation.text("model"), *conversation.models],
        )
        episode.bundle.problems += faults
        episode.case.not_run = UNREADABLE if faults else None
        file.leave_out_fields((name for name in sample if sample[name]), f"{_FIELDS} {_METADATA}".split())
        if sample.get("events"):
            file.leave_out("record", "of events, stores and outputs beside the messages", key)
        conversation.tell(episode)
        _score(episode, sample, evaluation)
        _describe(episode, sample, conversation)
        return episode.finish()

    runs.problems = problems
    runs.attempts = [
        PendingAttempt(names[each.run], key[0], partial(bundle, each, key))
        for each, key in _latest(evaluations)
    ]
    return runs


def _files(entry: Entry) -> Iterator[Entry]:
    files = (
        (file for folder in entry.walk(depth=_DEPTH) for file in folder.files()) if entry.is_dir else [entry]
    )
    return filter(is_log, files)


def _evaluations(
    entry: Entry, opened: Callable[[Entry], InspectLog], problems: list[Problem]
) -> list[_Evaluation]:
    found = []
    for file in _files(entry) if entry.is_dir else [entry]:
        try:
            log = opened(file)
        except UnreadableError as error:
            problems.append(error.problem)
            continue
        if as_object(log.header["eval"].get("config")).get("log_samples") is False:
            problems.append(
                Problem(file.path, None, "it was written with --no-log-samples, and holds no runs")
            )
        else:
            spec, plan = log.header["eval"], as_object(log.header.get("plan"))
            found.append(_Evaluation(file, spec, plan, frozenset(log.samples), _is_whole(log)))
        if (status := as_text(log.header.get("status", "started"))) != "success":
            problems.append(
                Problem(file.path, None, f"its evaluation did not finish: its status is {status}")
            )
    return found


def _is_whole(log: InspectLog) -> bool:
    """Samples that early stopping passed over were never asked for."""
    results = as_object(log.header.get("results"))
    planned = total([results.get("total_samples")])
    return bool(results.get("early_stopping")) or (planned is not None and planned <= len(log.samples))


def _latest(evaluations: list[_Evaluation]) -> list[tuple[_Evaluation, SampleKey]]:
    latest: dict[tuple[str, str, SampleKey], _Evaluation] = {}
    for each in sorted(evaluations, key=lambda one: one.text("created")):
        for key in each.keys:
            earlier = latest.setdefault(place := (*each.run, key), each)
            if earlier is not each and key in each.present:
                latest[place] = each
                if key in earlier.present:
                    earlier.file.leave_out("sample", "that a later log of the same evaluation has too", key)
    return sorted(((each, key) for (*_, key), each in latest.items()), key=lambda pair: pair[0].file.path)


class _Conversation:
    def __init__(self, file: Entry, key: SampleKey, sample: Sample) -> None:
        self._file, self._key = file, key
        self._attachments = as_object(sample.get("attachments"))
        self._messages = [as_object(each) for each in as_list(self.resolved(sample.get("messages")))]
        self.models = {as_text(each["model"]) for each in self._messages if each.get("model")}
        given = self.resolved(sample.get("input"))
        asked = [
            _text(each.get("content"))
            for each in map(as_object, as_list(given))
            if each.get("role") == "user"
        ]
        choices = [f"- {as_text(each)}" for each in as_list(sample.get("choices"))]
        self.instruction = "\n".join(
            [given if isinstance(given, str) else "\n\n".join(asked), *choices]
        ).strip()

    def resolved(self, value: Any) -> Any:
        """Long texts and pictures are kept once, among the sample's attachments."""
        if isinstance(value, dict):
            return {key: self.resolved(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.resolved(each) for each in value]
        if isinstance(value, str) and value.startswith(_ATTACHMENT):
            return as_text(self._attachments.get(value.removeprefix(_ATTACHMENT), value))
        return value

    def tell(self, episode: Episode) -> None:
        """An assistant's message among the sample's input is an example, and no step of the agent."""
        messages = self._messages
        replies = [
            n for n, m in enumerate(messages) if m.get("role") == "assistant" and m.get("source") != "input"
        ]
        for message in messages[: replies[0]] if replies else ():
            self._see(episode, message)
        for start, end in zip(replies, [*replies[1:], len(messages)], strict=False):
            self._tell_reply(
                episode, messages[start], messages[start + 1 : end], is_last=start == replies[-1]
            )

    def _tell_reply(self, episode: Episode, reply: Sample, following: list[Sample], *, is_last: bool) -> None:
        parts = [as_object(each) for each in as_list(reply.get("content"))]
        thoughts = (
            each.get("summary") or (not each.get("redacted") and each.get("reasoning")) for each in parts
        )
        thought, said = "\n".join(map(as_text, filter(None, thoughts))), _text(reply.get("content")).strip()
        for used in (each for each in parts if each.get("type") == "tool_use"):  # run by the provider
            words = f"Call {as_text(used.get('name'))}: {shortened(as_text(used.get('arguments')))}"
            episode.act(None, words, output=as_text(used.get("error") or used.get("result")), message=used)
        calls, reasoning = (
            [as_object(each) for each in as_list(reply.get("tool_calls"))],
            f"{thought}\n\n{said}",
        )
        if not calls:
            action = Action("answer", said) if is_last and said else None
            episode.act(action, reasoning=thought if action else reasoning, message=reply)
        for call in calls:
            page = episode.steps[-1].output if episode.steps else ""
            deeds = deeds_of(as_text(call.get("function")), call.get("arguments"), page=page)
            for deed in deeds:
                episode.act(deed.action, deed.words, reasoning=reasoning, message=reply)
                reasoning = ""
            for result in [
                each for each in following if each.get("tool_call_id") in (call.get("id"), [call.get("id")])
            ]:
                following.remove(result)
                self._observe(episode, result, is_crop=deeds[-1].is_crop)
        for message in following:
            self._observe(episode, message)

    def _observe(self, episode: Episode, message: Sample, *, is_crop: bool = False) -> None:
        step, text = episode.steps[-1], _text(message.get("content"))
        if error := as_object(message.get("error")):
            step.words += " (the action failed)"
            text += as_text(error.get("message"))
        if message.get("role") == "system":
            self._leave_out("message", "from the system, during the run", episode)
        elif message.get("role") == "user" and text.lstrip().startswith(_SCORER_SAYS):
            self._leave_out("message", "that gives the scorer's verdict on an earlier answer", episode)
        elif text:
            step.output += f"\n\nThe user: {text}" if message.get("role") == "user" else f"\n{text}"
        self._see(episode, message, is_crop=is_crop)

    def _see(self, episode: Episode, message: Sample, *, is_crop: bool = False) -> None:
        for part in map(as_object, as_list(message.get("content"))):
            image = as_text(part.get("image"))
            if not image and part.get("type") not in ("text", "reasoning"):
                self._leave_out("part", "that is neither text nor a picture", episode)
            elif image and is_crop:
                self._leave_out("picture", "of a part of the screen", episode)
            elif image == "<base64-data-removed>":
                self._leave_out("picture", "that Inspect did not save (see its --log-images)", episode)
            elif image:
                episode.see(InlinePicture(episode.bundle.file, image))

    def _leave_out(self, noun: str, why: str, episode: Episode) -> None:
        self._file.leave_out(noun, why, (self._key, len(episode.steps)))


def _score(episode: Episode, sample: Sample, evaluation: _Evaluation) -> None:
    """The first scorer is the checker, unless it gives several values."""
    scores = as_object(sample.get("scores"))
    listed = (as_text(as_object(each).get("name")) for each in as_list(evaluation.spec.get("scorers")))
    first = next(listed, next(iter(scores), "")).rpartition("/")[2]
    for scorer, score in scores.items():
        value, note = as_object(score).get("value"), as_text(as_object(score).get("explanation"))
        is_first = scorer.rpartition("/")[2] == first
        values = {f"{scorer}-{key}": each for key, each in as_object(value).items()}
        for name, each in (values or {"" if is_first else scorer: value}).items():
            reward = _GRADES.get(each.upper(), reward_in(each)) if isinstance(each, str) else each
            if not name or (isinstance(reward, int | float) and 0 <= reward <= 1):
                episode.score(reward, name=name, note=note)
    if episode.steps and not episode.case.verdicts:
        episode.leave_out("it has no score from 0 to 1, and so no verdict")


def _describe(episode: Episode, sample: Sample, conversation: _Conversation) -> None:
    target = conversation.resolved(sample.get("target"))
    episode.case.reference_answer = "\n".join(map(as_text, target if isinstance(target, list) else [target]))
    said = {key: sample.get(key) for key in _METADATA.split()}
    said["scores"] = {
        name: as_object(each).get("value") for name, each in as_object(sample.get("scores")).items()
    }
    said["error"] = as_object(sample.get("error")).get("message")
    episode.bundle.metadata = {key: value for key, value in said.items() if value}
    usages = [as_object(each) for each in as_object(sample.get("model_usage")).values()]

    def amount(key: str) -> float | None:
        return total(each.get(key) for each in usages)

    # Only in some versions does input_tokens hold the cached ones. The total always does.
    everything, output = amount("total_tokens"), amount("output_tokens")
    episode.bundle.spending = Spending.of(
        input_tokens=everything - (output or 0) if everything else amount("input_tokens"),
        output_tokens=output,
        cached_tokens=amount("input_tokens_cache_read"),
        cost_usd=amount("total_cost"),
        duration_s=sample.get("total_time"),
    )


def _text(content: Any) -> str:
    if not isinstance(content, list):
        return as_text(content)
    return "\n".join(filter(None, (as_text(as_object(part).get("text")) for part in content)))
