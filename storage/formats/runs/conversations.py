"""A conversation with a model that uses tools, in OpenAI's or Anthropic's spelling, told as an episode.

It takes the items of the Responses API, and the messages of Chat Completions and of the Messages API.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ....judge.pages import Action
from ..bundles import Picture
from ..pictures import InlinePicture
from ..problems import UnreadableError
from ..source import Entry
from ..text import as_list, as_object, as_text, parse_json
from ..words import TASK_PICTURE
from .episodes import AgentStep, Episode
from .tool_calls import deeds_of

_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use", "function", "mcp_call", "web_search_call")
_TEXTS = ("text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal")
_PICTURES = ("image", "input_image", "image_url", "computer_screenshot")
_SHORTEST_PICTURE = 40
_REMINDER = re.compile(r"<system-reminder>.*?(</system-reminder>|\Z)", re.DOTALL)
_READS_FILES = re.compile(r"(?i)read(_\w*file)?|view_image|str_replace.*")


@dataclass(slots=True)
class _Said:
    """By the user or the model."""

    is_users: bool
    text: str
    pictures: list[Picture] = field(default_factory=list)
    is_thought: bool = False


@dataclass(slots=True)
class _ToolUse:
    tool: str
    arguments: Any
    raw: dict[str, Any]
    output: str = ""
    pictures: list[Picture] = field(default_factory=list)
    failed: bool = False


class Conversation:
    """`add` each record in order, and then `tell` it. `saved` finds a call's picture that is not inline."""

    def __init__(self, file: Entry, saved: Callable[[str, str], Picture | None]) -> None:
        self._file = file
        self._saved = saved
        self._events: list[_Said | _ToolUse] = []
        self._calls: dict[str, _ToolUse] = {}
        self._place = 0
        self.system_prompt: list[str] = []
        """Its parts. What the system says once the model has begun belongs to the one attempt."""

    @property
    def instruction(self) -> str:
        """All that the user said before the model began."""
        return "\n\n".join(filter(None, (each.text for each in self._opening)))

    @property
    def _opening(self) -> list[_Said]:
        opening = []
        for event in self._events:
            if not (isinstance(event, _Said) and event.is_users):
                break
            opening.append(event)
        return opening

    def add(self, record: dict[str, Any]) -> None:
        role, content = record.get("role"), record.get("content")
        if role in ("system", "developer"):
            if len(self._opening) == len(self._events):
                self.system_prompt.append(self._contents(_parts(content))[0])
            self._leave_out("message", "to the model from the system")
        elif role == "tool":
            self._add_result(record)
        elif role in ("user", "assistant"):
            if thought := as_text(record.get("reasoning_content")):
                self._events.append(_Said(False, thought, is_thought=True))
            for part in [*_parts(content), *map(as_object, as_list(record.get("tool_calls")))]:
                self._add_part(part, is_users=role == "user")
        else:
            self._add_part(record, is_users=False)

    def tell(self, episode: Episode) -> None:
        """A result is told right after its call, though several calls may have been sent at once."""
        uses_computer = any(call.tool.startswith("computer") for call in self._calls.values())
        opening = len(self._opening)
        if opening == len(self._events):
            return
        said: list[_Said] = []
        for position, event in enumerate(self._events):
            if isinstance(event, _ToolUse):
                _tell_call(episode, event, "\n\n".join(each.text for each in said))
                said = []
            elif not event.is_users:
                said.append(event)
            else:
                _tell_answer(episode, said)
                said = []
                if event.text and position >= opening:
                    episode.act(None, f"The user says: {event.text}")
                for picture in event.pictures:
                    if uses_computer:
                        episode.see(picture)
                    else:
                        episode.steps.append(AgentStep(None, TASK_PICTURE, picture=picture))
        _tell_answer(episode, said)

    def _add_part(self, part: dict[str, Any], *, is_users: bool) -> None:
        kind = as_text(part.get("type"))
        if kind in _TEXTS or (is_users and kind in _PICTURES):
            text, pictures = self._contents([part])
            if text or pictures:
                self._events.append(_Said(is_users, text, pictures))
        elif kind in ("thinking", "reasoning"):
            summary = self._contents([*_parts(part.get("summary")), *_parts(part.get("content"))])[0]
            if thought := as_text(part.get("thinking")) or summary:
                self._events.append(_Said(False, thought, is_thought=True))
        elif kind in _CALLS or kind.endswith("_call"):
            self._add_call(kind, part)
        elif kind.endswith(("tool_result", "_call_output")):
            self._add_result(part)
        else:
            self._leave_out("record", f"of the type “{kind[:40]}”" if kind else "of no known type")

    def _add_call(self, kind: str, part: dict[str, Any]) -> None:
        named = as_object(part.get("function")) or part
        arguments = named.get("input", named.get("arguments", part))
        if isinstance(arguments, str):
            with suppress(UnreadableError):
                arguments = parse_json(arguments, self._file.path)
        if arguments is part and kind != "computer_call":
            arguments = part.get("action")
        call = _ToolUse(as_text(named.get("name")) or kind, arguments, part, as_text(part.get("output")))
        self._calls[_call_id(part)] = call
        self._events.append(call)

    def _add_result(self, part: dict[str, Any]) -> None:
        if (call := self._calls.get(_call_id(part))) is None:
            self._leave_out("result", "of a call that is not there")
            return
        parts = _parts(part.get("output", part.get("content")))
        call.output, call.pictures = self._contents(parts, _call_id(part))
        call.failed = part.get("is_error") is True

    def _contents(self, parts: list[dict[str, Any]], call_id: str = "") -> tuple[str, list[Picture]]:
        texts, pictures = [], []
        for part in parts:
            if part.get("type") in _PICTURES or "image_url" in part:
                pictures.append(self._picture(part, call_id))
            elif part.get("type") in _TEXTS:
                texts.append(_REMINDER.sub("", as_text(part.get("text") or part.get("refusal"))).strip())
            else:
                texts.append(as_text(part))
        return "\n".join(filter(None, texts)), pictures

    def _picture(self, part: dict[str, Any], call_id: str) -> Picture:
        address = part.get("image_url") or as_object(part.get("source")).get("data") or part.get("data")
        data = as_text(as_object(address).get("url", address))
        if data.startswith("data:") or (len(data) > _SHORTEST_PICTURE and "." not in data):
            return InlinePicture(self._file.path, data)
        return self._saved(data, call_id) or InlinePicture(self._file.path, f"[{call_id}]")

    def _leave_out(self, noun: str, why: str) -> None:
        self._place += 1
        self._file.leave_out(noun, why, self._place)


def _tell_call(episode: Episode, call: _ToolUse, reasoning: str) -> None:
    for deed in deeds_of(call.tool, call.arguments):
        action, words = deed.action, deed.words
        if action and action.kind == "other":
            action = replace(action, text=words)
        step = episode.act(action, words, reasoning=reasoning, message=call.raw)
        reasoning = ""
    step.output = call.output
    step.words += " (the action failed)" * call.failed
    if deed.is_crop or _READS_FILES.fullmatch(call.tool):  # not the screen, so no target may be drawn on it
        episode.steps += (AgentStep(None, "The picture that this gave", picture=p) for p in call.pictures)
        return
    for picture in call.pictures:
        episode.see(picture)
    if call.pictures and action is None:  # looking changes nothing
        step.picture = step.picture or call.pictures[0]


def _tell_answer(episode: Episode, said: list[_Said]) -> None:
    text = "\n\n".join(each.text for each in said if not each.is_thought)
    reasoning = "\n\n".join(each.text for each in said if each.is_thought)
    if said:
        episode.act(Action("answer", text) if text else None, reasoning=reasoning, message=text)


def _parts(content: Any) -> list[dict[str, Any]]:
    parts = content if isinstance(content, list) else [] if content is None else [content]
    return [each if isinstance(each, dict) else {"type": "text", "text": as_text(each)} for each in parts]


def _call_id(part: dict[str, Any]) -> str:
    return next(
        (as_text(part[key]) for key in ("call_id", "tool_use_id", "tool_call_id", "id") if part.get(key)), ""
    )
