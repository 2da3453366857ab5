"""One test case, carried out by a model in our own browser.

Every look at the page opens it afresh and repeats the actions so far, with its clock and chance frozen. So
what the tester saw is by construction what a person gets on taking over.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial

from .....judge.assets import Asset
from .....judge.denials import Denial
from .....judge.errors import ProofdeskError
from .....judge.ids import content_id
from .....judge.imaging.shots import ActionShot, CaptureFailure, Shot
from .....judge.models.calls import Call
from .....judge.models.chat import NO_REPLY
from .....judge.models.settings import JudgeSettings
from .....judge.pages import Action, Site, Viewport
from .....judge.passwords import IN_PASSWORD_FIELD
from .....judge.records import Check, Item, Turn
from .....render.client import CapturePool, CaptureRequest, PageScript
from .....render.content import AttachedSite
from .....storage.formats.words import CLOSING_WORDS, describe, element_name
from ....capturing.npm import NpmError
from ....runs.caller import Caller, Purpose
from ..formats.replies import without_verdicts
from .hindrances import Hindrances
from .marks import Mark
from .moves import Move, action_named, read_decision, read_move
from .requests import Situation, request
from .view import WindowView

MAX_BAD_REPLIES_IN_A_ROW = 3
_MARKS = PageScript(("tester/tree.js", "tester/marks.js"), "testerMarks")

SiteOpener = Callable[[], AbstractContextManager[Site | AttachedSite]]
"""Gives the site as it is before anyone has used it."""


@dataclass(frozen=True, slots=True)
class TesterSetup:
    """What all the trials of a run share."""

    caller: Caller
    settings: JudgeSettings
    pool: CapturePool
    rater_id: str
    steps: int
    retry_failed: bool


@dataclass(slots=True)
class TestOutcome:
    """A `verdict`, or else the kind of `failure`. `note` is the closing message, or what went wrong."""

    verdict: str | None = None
    failure: str = ""
    note: str = ""
    forced: bool = False
    hindrance: str = ""
    """Why the site had not had its chance when the verdict was given."""
    denied: Sequence[Denial] = ()
    """What we had withheld from the page by the last look."""
    turns: list[Turn] = field(default_factory=list)
    screenshots: list[Asset] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)


class TestCaseRun:
    """`turns` are those of an earlier trial that failed or could not test, from which this one goes on."""

    def __init__(
        self,
        bench: TesterSetup,
        item: Item,
        check: Check,
        open_site: SiteOpener,
        viewport: Viewport,
        turns: Sequence[Turn],
    ) -> None:
        self._bench, self._item, self._check = bench, item, check
        self._open_site, self._viewport = open_site, viewport
        self._ending = TestOutcome(turns=list(turns))
        self._stored = len(turns)
        self._last = Move("")
        self._hindrances = Hindrances()

    def run(self) -> TestOutcome:
        """Raises `StoppedError` if the run stops first. The replies so far stay stored."""
        last = self._ending.turns[-1] if self._ending.turns else None
        step = int(last.details.get("step", 0)) if last and last.words != CLOSING_WORDS else 0
        shot, complaint, bad_replies = self._look(), "", 0
        while isinstance(shot, Shot):
            step += 1
            sight = WindowView.of(shot, self._bench.settings, max(1, len(self._last.actions)))
            self._ending.denied = sight.denied
            self._hindrances.note_dialogs(sight.dialogs)
            call, move = self._ask(sight, step, complaint)
            if move is None:
                complaint, bad_replies = call.why, bad_replies + 1
                self._hindrances.note_refusal(action_named(call.text))
                if call.outcome in NO_REPLY or bad_replies == MAX_BAD_REPLIES_IN_A_ROW:
                    return replace(self._ending, failure=call.outcome, note=call.why)
            elif move.verdict:
                return self._end(move, sight, step)
            else:
                shot = self._act(self._answering(move) if move.replies else move, sight, step)
                complaint, bad_replies = "", 0
        return replace(self._ending, failure="error", note=f"The browser failed. {shot.reason}")

    def _ask(self, sight: WindowView, step: int, complaint: str) -> tuple[Call, Move | None]:
        bench, ending = self._bench, self._ending
        left = bench.steps - step + 1
        situation = Situation(self._check, ending.turns, ending.screenshots, sight, left, complaint)
        read = partial(read_move, view=sight) if left > 0 else read_decision
        call = bench.caller.ask(
            request(situation, bench.settings),
            Purpose(bench.rater_id, self._item.id, ("step", step)),
            check=read,
            retry_failed=bench.retry_failed,
        )
        ending.calls.append(call)
        return call, read(call.text) if call.outcome == "ok" else None

    def _end(self, move: Move, sight: WindowView, step: int) -> TestOutcome:
        self._add_turn(CLOSING_WORDS, "", Action("answer"), sight.screenshot, step)
        forced = step > self._bench.steps
        return replace(
            self._ending,
            verdict=move.verdict,
            note=f"{move.reason}\nVerdict: {move.verdict}".strip(),
            forced=forced,
            hindrance="Its steps ran out." if forced and not move.is_finished else self._hindrances.first(),
        )

    def _answering(self, move: Move) -> Move:
        """A dialog cannot be left open between looks, so its action is taken back and done with the reply.

        A stored turn stays as it is, and is done again. A page that asks as it loads is reloaded.
        """
        turns = self._ending.turns
        done = (turn.action for turn in reversed(turns) if turn.action and turn.action.kind != "answer")
        if (opener := next(done, None)) is None:
            return replace(move, actions=(Action("reload", replies=move.replies),))
        again = replace(opener, replies=(*opener.replies, *move.replies))
        if len(turns) == self._stored or turns[-1].action != opener:
            return replace(move, actions=(again,))
        self._ending.screenshots.pop()
        return replace(self._last, reason=f"{turns.pop().reasoning} {move.reason}".strip(), actions=(again,))

    def _act(self, move: Move, sight: WindowView, step: int) -> Shot | CaptureFailure:
        shot, self._last = self._look(*move.actions), move
        reason, mark = without_verdicts(move.reason), move.mark
        if isinstance(shot, CaptureFailure):
            words = f"{_in_words(move.actions[0], move)} (the browser failed)"
            self._add_turn(words, reason, None, sight.screenshot, step, mark)
            return shot
        steps = shot.steps[-len(move.actions) :]
        for action, done in zip(move.actions, steps, strict=True):
            words = _in_words(action, move) + (f" (not done: {done.problem})" if done.problem else "")
            self._add_turn(words, reason, _as_done(action, done), Asset.of(done.picture.png()), step, mark)
            reason = ""
            self._hindrances.note_step(action, done)
        # Half of an action may have changed the page, and will not be repeated.
        return self._look() if any(done.problem for done in steps) else shot

    def _look(self, *further: Action) -> Shot | CaptureFailure:
        actions = [*(turn.action for turn in self._ending.turns if turn.action), *further]
        try:
            with self._open_site() as site:
                asked = CaptureRequest(site, self._viewport, actions, full_page=False, page_script=_MARKS)
                return self._bench.pool.submit(asked).result()
        except NpmError as error:
            return CaptureFailure(str(error))

    def _add_turn(
        self,
        words: str,
        reason: str,
        action: Action | None,
        seen: Asset,
        step: int,
        mark: Mark | None = None,
    ) -> None:
        attempt_id, position = self._item.attempt_id, len(self._ending.turns)
        if attempt_id is None:
            raise ProofdeskError("Only an attempt's site can be tested.")
        ids = content_id("turn", attempt_id, self._check.id, position), attempt_id, self._check.id
        details = {"step": step} | ({IN_PASSWORD_FIELD: True} if mark and mark.takes_password else {})
        self._ending.turns.append(Turn(*ids, position, words, reason, action, seen.id, details=details))
        self._ending.screenshots.append(seen)


def _in_words(action: Action, move: Move) -> str:
    name, end = (element_name(mark.name, mark.kind) if mark else None for mark in (move.mark, move.onto))
    return describe(replace(action, onto=end), name if action.point else None)


def _as_done(action: Action, done: ActionShot) -> Action | None:
    """With the place where it landed. What was not done is not to be repeated."""
    if done.problem:
        return None
    return replace(action, point=done.target.point, rect=done.target.rect) if done.target else action
