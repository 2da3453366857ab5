"""What the importers of agent harnesses share: an attempt, told in the order in which it happened."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ....judge.causes import STEPS_NOT_KEPT
from ....judge.judgments import Rater
from ....judge.limits import MAX_TURN_TEXT
from ....judge.pages import Action
from ....judge.protocol import Protocol
from ....judge.records import Task
from ....judge.spelling import number_in
from ..bundles import NO_TRACE, Bundle, Picture, RecordedVerdict, Runs
from ..problems import Problem
from ..text import as_text
from ..words import describe
from .agent_names import model_in, without_introductions, without_names

CHECKER = "checker"
"""The name of the rater that holds a harness's own verdicts."""
LAST_SCREEN = "The screen at the end"

_BASE64 = re.compile(r"[A-Za-z0-9+/]{1000,}={0,2}")


def harness_runs(*benchmarks: str) -> Runs:
    """Runs whose items are asked the built-in questions about an agent."""
    return Runs(protocols=dict.fromkeys(benchmarks, Protocol.built_in("agent-runs")))


@dataclass(slots=True)
class AgentStep:
    """A turn in the making. Its output may be filled in when the tool's reply is met."""

    action: Action | None
    words: str
    reasoning: str = ""
    output: str = ""
    message: Any = None
    picture: Picture | None = None
    url: str = ""
    in_password_field: bool = False


class Episode:
    """Call `see` for each picture and `act` for each action, in their true order, and then `finish`.

    A turn gets the picture that was seen last before it, whether a harness saves it with that action or
    with the one before. Once an action may have changed the screen, that picture is given to no other turn.

    `run` tells repeats of a task apart, and must be the same at every import. `agent_names`, and any model
    that the system is named after, are taken out of the turns. Set `bundle.spending`, `bundle.metadata`
    and `case.reference_answer` directly; graders see none of them.
    """

    def __init__(
        self,
        benchmark: str,
        task: Task,
        system: str,
        *,
        file: str,
        line: int | None = None,
        run: str = "",
        agent_names: Iterable[str] = (),
    ) -> None:
        names = [model_in(system), *agent_names]
        if (instruction := without_introductions(task.instruction, names)) != task.instruction:
            task = Task.of(task.key, instruction, category=task.category)
        self.bundle = Bundle(benchmark, task, system, file=file, line=line, run=run)
        self.bundle.is_known_by_key = True
        self.case = self.bundle.add_case()
        self.steps: list[AgentStep] = []
        self._names = [name for name in names if without_names(instruction, [name]) == instruction]
        self._screen: Picture | None = None
        self._is_shown = True

    def see(self, picture: Picture) -> None:
        if picture == self._screen:
            return
        if not self._is_shown:
            self.act(None, "Look at the screen")
        self._screen, self._is_shown = picture, False

    def act(
        self,
        action: Action | None,
        words: str = "",
        *,
        reasoning: str = "",
        output: str = "",
        message: Any = None,
        url: str = "",
        in_password_field: bool = False,
    ) -> AgentStep:
        """`action` is None for a step that leaves the screen alone. `message` is the raw text or JSON."""
        words = words or (describe(action) if action else "Reply with no action")
        step = AgentStep(action, words, reasoning, output, message, self._screen, url, in_password_field)
        self.steps.append(step)
        self._is_shown = True
        if action and action.kind != "answer":
            self._screen = None
        return step

    def score(self, reward: Any, *, name: str = "", note: str = "") -> None:
        """The harness's verdict: 1 is YES, 0 or less is NO, and between is PARTIAL. Else it has none.

        `name` tells several checkers apart.
        """
        verdict = None
        if isinstance(reward, int | float) and reward <= 1:
            verdict = "YES" if reward == 1 else "PARTIAL" if reward > 0 else "NO"
        else:
            self.leave_out(f"its score {as_text(reward)[:40]} is no number up to 1, and gives no verdict")
        rater = Rater.of("model", f"{CHECKER}-{name}" if name else CHECKER)
        said = _cut(f"Score: {as_text(reward)}. {note}".strip())
        self.case.verdicts.append(RecordedVerdict(rater, "success", verdict, said))

    def leave_out(self, cause: str, *, file: str | None = None, line: int | None = None) -> None:
        """List something of this attempt in the report."""
        place = (file, line) if file else (self.bundle.file, line or self.bundle.line)
        self.bundle.problems.append(Problem(*place, cause))

    def finish(self, *, not_run: str = NO_TRACE) -> Bundle:
        """Without a turn it never ran, for the reason `not_run`. Graders see that, so it quotes no error.

        One that earned a reward did run, and is not scored as a failure.
        """
        if any(each.value in ("YES", "PARTIAL") for each in self.case.verdicts):
            not_run = STEPS_NOT_KEPT
        if not self._is_shown:
            self.act(None, LAST_SCREEN)
        for step in self.steps:
            self._add_turn(step)
        if any(step.message for step in self.steps):
            self.case.messages = [_raw(step.message) for step in self.steps]
        self.case.not_run = self.case.not_run or (None if self.steps else not_run)
        self.bundle.viewport = self.bundle.viewport or self.bundle.picture_size
        return self.bundle

    def _add_turn(self, step: AgentStep) -> None:
        action = step.action
        words, url = (without_names(each, self._names) for each in (step.words, step.url))
        if action and action.text:
            action = replace(action, text=without_names(action.text, self._names))
        output = _cut(without_names(_BASE64.sub("…", step.output.strip()), self._names))
        self.bundle.add_turn(
            self.case,
            words,
            reasoning=without_names(step.reasoning.strip(), self._names),
            action=action,
            screenshot=step.picture,
            details={key: text for key, text in (("output", output), ("url", url)) if text},
            in_password_field=step.in_password_field,
        )


def reward_in(text: str) -> float | str:
    """The number that `text` is, or else the text, which `Episode.score` reports."""
    return text.strip() if (number := number_in(text.strip("\x1a"))) is None else number


def _raw(message: Any) -> str:
    if message and not isinstance(message, str):
        message = json.dumps(message, indent=2, ensure_ascii=False, default=str)
    return _cut(_BASE64.sub("…", message or ""))


def _cut(text: str) -> str:
    over = len(text) - MAX_TURN_TEXT
    return f"{text[:MAX_TURN_TEXT]}\n[{over:,} more characters were not kept]" if over > 0 else text
