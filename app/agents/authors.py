"""Whoever writes the pages: the common shape, and a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from ...judge.models.calls import Call
from ...judge.models.chat import Chat, Message
from ...judge.models.settings import JudgeSettings
from ...storage.formats.runs.agent_names import without_names
from ..runs.caller import Caller, Purpose, was_replied_to
from ..runs.control import Control, StoppedError
from .briefs import AgentOutput, CaptionedPicture, TurnBrief, page_chat, shown
from .replies import commentary, is_done, read_page

_REJECTED = (400, 413, 422)
"""The request itself is at fault, as when a page outgrows the context: sending it again cannot help."""


class UnansweredError(Exception):
    """The server gave no reply. That is no fault of the agent's, so its attempt stays open."""


class Author(Protocol):
    def write(self, brief: TurnBrief, purpose: Purpose) -> AgentOutput: ...


@dataclass(frozen=True, slots=True)
class ModelAuthor:
    caller: Caller
    settings: JudgeSettings
    control: Control

    def write(self, brief: TurnBrief, purpose: Purpose) -> AgentOutput:
        def read(reply: str) -> AgentOutput:
            if commands := brief.read_commands(reply):
                return AgentOutput(None, self.reasoning_in(reply), commands=commands)
            if brief.may_finish and is_done(reply):
                return AgentOutput(brief.start, self.reasoning_in(reply))
            return AgentOutput(read_page(reply, brief.start, npm=brief.npm), self.reasoning_in(reply))

        call = self._ask(page_chat(brief, self.settings), purpose, read)
        if call.outcome != "ok":
            return AgentOutput(None, self.reasoning_in(call.text), call.why)
        return read(call.text)

    def reasoning_in(self, reply: str) -> str:
        """Graders read it, so it does not name the model."""
        return without_names(commentary(reply), [self.settings.model])

    def say(
        self,
        text: str,
        purpose: Purpose,
        *,
        system: str = "",
        exhibits: Sequence[CaptionedPicture] = (),
        check: Callable[[str], object] = str,
    ) -> Call:
        """Ask the model for a reply that is not a page."""
        return self._ask(
            Chat(system, (Message("user", (*shown(exhibits, self.settings), text)),)), purpose, check
        )

    def _ask(self, chat: Chat, purpose: Purpose, check: Callable[[str], object]) -> Call:
        call = self.caller.ask(chat, purpose, check=check)
        if not was_replied_to(call):
            if self.control.cause == "fault":
                raise StoppedError
            if call.http_status not in _REJECTED:
                raise UnansweredError(call.why)
        if call.outcome == "truncated":
            return replace(
                call, why=f"The reply was cut off. The run allows {self.caller.max_tokens:,} tokens."
            )
        return call
