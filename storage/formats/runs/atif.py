"""A trajectory in ATIF, the format of Harbor's agents (its RFC 0001, versions 1.0 to 1.8)."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from ....judge.ids import content_id
from ....judge.pages import Action, Point
from ....judge.spending import Spending, total
from ..bundles import Picture
from ..pictures import InlinePicture, picture_size
from ..problems import UnreadableError
from ..source import Entry
from ..text import as_list, as_object, as_text, first_keys, read_json, read_text
from ..words import describe
from .episodes import Episode
from .tool_calls import Deed, deeds_of

_FIELDS = (
    "schema_version session_id trajectory_id agent steps notes final_metrics continued_trajectory_ref extra "
    "subagent_trajectories"
)
_STEP_FIELDS = (
    "step_id timestamp source model_name reasoning_effort message reasoning_content tool_calls observation "
    "metrics is_copied_context llm_call_count extra"
)
_AGENTS_PROMPT = re.compile(
    r"\nTask (?:instructions|Description):\n(.*)\n\n(?:You interact with the|Current terminal state:)",
    re.DOTALL,
)
"""What the agents computer-1 and Terminus put around a task."""
_ANTHROPIC_EDGE_PX, _ANTHROPIC_AREA_PX = 1568, 1_150_000
"""Beyond these, computer-1 takes Claude's points to be in a reduced picture."""


def is_trajectory(file: Entry) -> bool:
    keys = first_keys(file) if file.suffix == ".json" else set()
    return {"steps", "step_id", "source"} <= keys or {"schema_version", "agent", "steps"} <= keys


class AtifTrajectory:
    """One file, and those that continue it."""

    def __init__(self, file: Entry) -> None:
        self.file = file
        self._parts = {file: _read(file)}
        self._faults: list[UnreadableError] = []
        last = self._parts[file]
        try:
            while path := as_text(last.get("continued_trajectory_ref")):
                if (following := file.folder.find(path)) in self._parts:
                    break
                last = self._parts[following] = _read(following)
        except UnreadableError as error:
            self._faults.append(error)
        self._totals = as_object(last.get("final_metrics"))
        agent = as_object(self._parts[file].get("agent"))
        self.agent, self.model = as_text(agent.get("name")), as_text(agent.get("model_name"))
        self.session = as_text(self._parts[file].get("session_id"))

    @property
    def files(self) -> list[Entry]:
        return list(self._parts)

    @property
    def digest(self) -> str:
        """The same for a copy of the file, however that was saved."""
        return content_id(self.session, json.dumps(self._parts[self.file]["steps"], sort_keys=True))

    @property
    def names(self) -> set[str]:
        return {self.agent, self.model, *(as_text(step.get("model_name")) for step in self._steps)} - {""}

    @cached_property
    def instruction(self) -> str:
        prompt = "\n\n".join(_text(step.get("message")) for step in self._opening)
        found = _AGENTS_PROMPT.search(prompt)
        return (found[1] if found else prompt).strip()

    @property
    def spending(self) -> Spending:
        def amount(key: str) -> float | None:
            of_steps = total(as_object(step.get("metrics")).get(key) for step in self._steps)
            return total([self._totals.get(f"total_{key}")]) or of_steps

        return Spending(*map(amount, ("prompt_tokens", "completion_tokens", "cached_tokens", "cost_usd")))

    def tell(self, episode: Episode, *, with_instruction: bool = False) -> None:
        for error in self._faults:
            episode.leave_out(
                f"{error.problem.cause}; the rest of the run is missing", file=error.problem.file
            )
        for file, part in self._parts.items():
            file.leave_out_fields(part, _FIELDS.split())
            for place in range(len(as_list(part.get("subagent_trajectories")))):
                file.leave_out("trajectory", "of a subagent", place)
        if with_instruction and self.instruction:
            episode.act(None, "Get the next instruction", output=self.instruction)
        last = next((step for step in reversed(self._steps) if step.get("source") == "agent"), None)
        for step in self._steps:
            self.file.leave_out_fields(step, _STEP_FIELDS.split())
            if step.get("source") == "agent":
                self._tell_reply(episode, step, is_last=step is last)
            else:
                self._tell_other(episode, step)
        self._add_saved_answer(episode)

    @cached_property
    def _steps(self) -> list[dict[str, Any]]:
        steps = [as_object(step) for part in self._parts.values() for step in part["steps"]]
        return [step for step in steps if not step.get("is_copied_context")]

    @cached_property
    def _opening(self) -> list[dict[str, Any]]:
        """The user's first steps in a row. The harness may have opened a page before them."""
        found: list[dict[str, Any]] = []
        for step in self._steps:
            if step.get("source") == "user":
                found.append(step)
            elif found and step.get("source") == "agent":
                break
        return found

    def _tell_other(self, episode: Episode, step: dict[str, Any]) -> None:
        contents = [step.get("message"), *(each.get("content") for each in _results(step))]
        pictures = [picture for content in contents for picture in self._pictures(content)]
        if not any(step is each for each in self._opening):
            if step.get("source") == "user" and episode.steps:
                episode.steps[-1].output += f"\n\nThe user: {_text(step.get('message'))}"
            else:
                self.file.leave_out("step", "that is neither the agent's nor the user's", step.get("step_id"))
        elif step is self._opening[0] and not pictures and self._first_screen:
            pictures = [(self.file.folder, self._first_screen)]
        for picture in pictures:
            episode.see(picture)

    def _tell_reply(self, episode: Episode, step: dict[str, Any], *, is_last: bool) -> None:
        said, thought = _text(step.get("message")), as_text(step.get("reasoning_content"))
        raw = {
            key: step[key]
            for key in ("model_name", "reasoning_content", "message", "tool_calls")
            if key in step
        }
        for picture in self._pictures(step.get("message")):
            episode.see(picture)
        calls, results = [as_object(call) for call in as_list(step.get("tool_calls"))], _results(step)
        reasoning = f"{thought}\n\n{said}"
        if not calls:
            is_answer = is_last and bool(said.strip())
            action = Action("answer", said.strip()) if is_answer else None
            episode.act(action, reasoning=thought if is_answer else reasoning, message=raw)
            self._observe(episode, results)
        ids = [call.get("tool_call_id") for call in calls]
        for call in calls:
            deeds = self._deeds(call, episode)
            for deed in deeds:
                episode.act(deed.action, deed.words, reasoning=reasoning, message=raw)
                reasoning = ""
            own = [each for each in results if each.get("source_call_id") == call.get("tool_call_id")]
            if call is calls[-1]:
                own += [each for each in results if each.get("source_call_id") not in ids]
            self._observe(episode, own, is_crop=any(deed.is_crop for deed in deeds))

    def _deeds(self, call: dict[str, Any], episode: Episode) -> list[Deed]:
        name = as_text(call.get("function_name"))
        last = episode.steps[-1].action if episode.steps else None
        if name == "mark_task_complete" and last and last.kind == "answer":
            return []
        deeds = deeds_of(name, call.get("arguments"), page=episode.steps[-1].output if episode.steps else "")
        return [self._on_desktop(deed, name) for deed in deeds]

    def _on_desktop(self, deed: Deed, tool: str) -> Deed:
        """computer-1 records a provider's own tool as the model called it, in the model's own space."""
        action, is_gemini = deed.action, "gemini" in self.model.lower()
        is_claude = tool == "computer" and re.search("claude|anthropic|bedrock", self.model.lower())
        if self.agent != "computer-1" or tool == "computer_action" or not (is_gemini or is_claude):
            return deed
        if action is None or not (action.point or action.path):
            return deed
        if self._desktop is None:
            return deed._replace(action=replace(action, point=None, path=()))
        width, height = self._desktop
        grow = max(1, max(width, height) / _ANTHROPIC_EDGE_PX, math.sqrt(width * height / _ANTHROPIC_AREA_PX))
        across, down = ((width - 1) / 999, (height - 1) / 999) if is_gemini else (grow, grow)

        def scaled(point: Point) -> Point:
            return round(point[0] * across), round(point[1] * down)

        action = replace(
            action, point=action.point and scaled(action.point), path=tuple(map(scaled, action.path))
        )
        return Deed(action, describe(action))

    def _observe(self, episode: Episode, results: list[dict[str, Any]], *, is_crop: bool = False) -> None:
        step = episode.steps[-1]
        step.output = "\n".join([step.output, *(_text(each.get("content")) for each in results)]).strip()
        for result in results:
            status = as_object(result.get("extra")).get("execution_status")
            if status not in (None, "success"):
                step.words += " (not carried out)" if status == "not_executed" else " (the action failed)"
            for picture in self._pictures(result.get("content")):
                if is_crop:
                    self.file.leave_out("picture", "of a part of the screen", len(episode.steps))
                else:
                    episode.see(picture)

    def _pictures(self, content: Any) -> Iterator[Picture]:
        for part in map(as_object, as_list(content)):
            path = as_text(as_object(part.get("source")).get("path"))
            if part.get("type") == "image":
                yield (
                    InlinePicture(self.file.path, path)
                    if path.startswith("data:")
                    else (self.file.folder, path)
                )
            elif part.get("type") != "text":
                self.file.leave_out("part", "that is neither text nor a picture", path)

    def _add_saved_answer(self, episode: Episode) -> None:
        last, file = episode.steps[-1] if episode.steps else None, self.file.folder.child("final_answer.txt")
        if file and last and last.action == Action("answer"):
            last.action = Action("answer", read_text(file).strip() or None)
            last.words = describe(last.action)

    @cached_property
    def _first_screen(self) -> str | None:
        """The name of a picture that computer-1 saves, and that no step names."""
        saved = (each.name for each in self.file.folder.files() if each.stem == "screenshot_init")
        contents = (each.get("content") for step in self._steps for each in _results(step))
        named = (picture for content in contents for picture in self._pictures(content))
        return next(saved, "screenshot_init" if self.agent == "computer-1" and any(named) else None)

    @cached_property
    def _desktop(self) -> tuple[int, int] | None:
        with suppress(UnreadableError):
            file = self.file.folder.find(self._first_screen or "")
            return picture_size(file.read(), file.path)
        return None


def _read(file: Entry) -> dict[str, Any]:
    trajectory = as_object(read_json(file))
    if not isinstance(trajectory.get("steps"), list):
        raise UnreadableError(file.path, "it has no list of steps")
    return trajectory


def _results(step: dict[str, Any]) -> list[dict[str, Any]]:
    return [as_object(each) for each in as_list(as_object(step.get("observation")).get("results"))]


def _text(content: Any) -> str:
    if not isinstance(content, list):
        return as_text(content)
    return "\n".join(filter(None, (as_text(as_object(part).get("text")) for part in content)))
