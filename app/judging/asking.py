"""A model judge, ready to be asked about items."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from ...judge.errors import ProofdeskError
from ...judge.judgments import Judgment
from ...judge.models.briefing import Briefing, brief
from ...judge.models.exhibit import Side
from ...judge.models.forms import Form
from ...judge.models.settings import JudgeSettings
from ...render.client import CapturePool
from ...storage.store import Store
from . import access, roster
from .answers import Heard, judgments_of
from .caller import Caller, Purpose
from .control import Control, StoppedError
from .plan import Job, Plan, Scope
from .sides import Alter, Sides


class NotApprovedError(ProofdeskError):
    """This user has not agreed to where a judge sends the project's evidence."""


@dataclass(frozen=True, slots=True)
class Means:
    """What a run works with, besides the judge."""

    control: Control = field(default_factory=Control)
    cap: float | None = None
    key: str | None = field(default=None, repr=False)
    """Used in place of the environment's or the keyring's."""
    pool: CapturePool | None = None


class ModelJudge:
    """Safe to share between threads. It stores calls; what to do with the judgments is up to its user."""

    def __init__(self, store: Store, judge: roster.Judge, means: Means) -> None:
        self.judge, self.control = judge, means.control
        self._store, self._settings = store, judge.settings
        require_approval(store, judge)
        key = means.key or access.find_key(self._settings, judge.terms)
        self.caller = Caller(
            store, self._settings, judge.terms, key=key, control=means.control, cap=means.cap
        )
        self._sides = Sides(store, means.pool)
        self._preparing = threading.Lock()  # dozens at once would keep arrived replies from the interpreter

    def answer(self, item_id: str, question_name: str, *, alter: Alter | None = None) -> Judgment:
        """Raises `ProofdeskError` if the item is not asked that question, or the run has stopped."""
        scope = Scope([question_name], item_ids=[item_id])
        job = next(iter(Plan(self._store, self.judge.rater.id, scope)), None)
        if job is None or job.state == "no evidence":
            raise ProofdeskError(f"Item {item_id} has no evidence, or is not asked “{question_name}”.")
        try:
            found = self.work(job, alter=alter)
        except StoppedError:
            raise ProofdeskError(self.control.why) from None
        return found[[question.name for question in job.questions].index(question_name)]

    def work(self, job: Job, *, alter: Alter | None = None, retry_failed: bool = False) -> list[Judgment]:
        try:
            with self._preparing:
                requests = briefings(job, self._settings, self._sides.of_item(job.item_id, alter=alter))
            requests[0].check()
        except ProofdeskError as error:
            return judgments_of(job, self.judge.rater.id, [Heard(failure="error", why=str(error))])
        heard: list[Heard] = []
        for order, request in enumerate(requests):
            purpose = Purpose(self.judge.rater.id, job.item_id, (job.trial, order))
            call = self.caller.ask(request.chat, purpose, check=request.read, retry_failed=retry_failed)
            if call.outcome != "ok":
                heard.append(Heard((), call.outcome, call.why, call, request.left_out))
                break
            heard.append(Heard(request.read(call.text), call=call, left_out=request.left_out))
        return judgments_of(job, self.judge.rater.id, heard)

    def close(self) -> None:
        self._sides.close()
        self.caller.close()


@contextmanager
def open_judge(store: Store, name: str, means: Means | None = None) -> Iterator[ModelJudge]:
    with closing(ModelJudge(store, roster.find(store, name), means or Means())) as judge:
        yield judge


def briefings(job: Job, settings: JudgeSettings, sides: Sequence[Side]) -> list[Briefing]:
    """The job's request; for a preference, one in each order."""
    form = Form(job.questions, settings)
    return [brief(form, order, job.guidelines) for order in (sides, sides[::-1])[: job.calls]]


def require_approval(store: Store, judge: roster.Judge) -> None:
    if not access.is_approved(store.project_id(), judge.settings, judge.terms):
        raise NotApprovedError(
            f"“{judge.name}” was set up by someone else, or on another computer. It would send evidence to "
            f"{access.destination(judge.settings, judge.terms)}. If you trust that address, allow it "
            "with `proofdesk judge allow`, or in the Judges workspace."
        )
