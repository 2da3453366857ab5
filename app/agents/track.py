"""One attempt as it is made: each turn stored at once, and its items when it ends."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ...judge.assets import Asset, site_assets
from ...judge.errors import CancelledError, ProofdeskError
from ...judge.facts import NOT_RUN, SITE, Fact
from ...judge.imaging.shots import CaptureFailure, Report, Shot
from ...judge.pages import Action, Site, Viewport
from ...judge.protocol import Protocol
from ...judge.records import Attempt, System, Turn
from ...render.client import CapturePool, CaptureRequest
from ...storage.queries import evidence, facts, levels, protocols
from ...storage.rows import append, get
from ...storage.store import Store
from ..capturing.stored import capture_report, capture_site, complete_site, playable_site
from ..capturing.videos import unplayable_videos, with_playable_videos
from ..runs.caller import Purpose
from ..runs.control import Doing
from .briefs import AgentOutput, CaptionedPicture
from .recipe import FINISHED, PLANNED
from .tasks import BuildTask

NO_PAGE = "no page"
TRIED = "tried"
"""In the details of a turn that only tried the page."""
_MAX_PROBLEMS = 20
_VIDEOS_KEPT = 8
"""Every version of a page holds the same videos, and converting one takes seconds."""


def run_label(repeat: int) -> str:
    return "" if repeat == 1 else str(repeat)


class AttemptRecorder:
    """A strategy always starts from its first step. Steps that are stored are read back, not made again."""

    def __init__(self, store: Store, task: BuildTask, system: System, repeat: int, doing: Doing) -> None:
        self._doing = doing
        self.store, self.task, self.repeat, self._system = store, task, repeat, system
        self.attempt = Attempt.of(task.task, system, run=run_label(repeat))
        self.page: Site | None = None
        """The last usable one."""
        self.failures: list[str] = []
        self.position = 0
        self._ends_on_page = False

    def purpose(self, *step: str | int) -> Purpose:
        return Purpose(self._system.id, self.attempt.id, step or (self.position,))

    def announce(self, words: str) -> None:
        self._doing(f"{self.task.task.key}: {words}")

    def step(self, words: str, make: Callable[[], AgentOutput]) -> AgentOutput:
        with self.store.read() as db:
            while (turn := get(db, Turn, self._turn_id())) and turn.details.get(TRIED):
                self.position += 1
            page = evidence.site(db, turn.site_id) if turn and turn.site_id else None
        if turn:
            draft = AgentOutput(page, turn.reasoning, turn.details.get("failure", ""))
        else:
            self.announce(words)
            self._keep(words, draft := make())
        self.position += 1
        self.page, self._ends_on_page = draft.page or self.page, draft.page is not None
        self.failures += [draft.failure] if draft.failure else []
        return draft

    def note(self, words: str, reasoning: str = "", failure: str = "") -> None:
        """A step that leaves the page as it is."""
        self.step(words, lambda: AgentOutput(None if failure else self.page, reasoning, failure))

    def finish(self, plan: Mapping[str, Any] | None = None) -> None:
        """Only now can it be graded, so no evidence changes under an answer."""
        if self.page and not self._ends_on_page:
            self.note("Hand in the last usable page")
        attempt, failure = self.attempt, "" if self.page else self.failures[-1]
        with self.store.write() as db:
            for benchmark in {form.benchmark for form in self.task.forms} - set(protocols.in_force(db)):
                protocols.put_in_force(db, benchmark, Protocol.built_in(benchmark))
            written = [turn for turn in evidence.track(db, attempt.id, None) if not turn.details.get(TRIED)]
            items = list(self.task.items(attempt, written))
            append(db, [*self.task.checks.values(), *items])
            levels.mark_like_others(db, attempt.task_id, items)
            if self.page:
                facts.revise(db, attempt.id, SITE, site_assets(self.page)[0].id)
            else:
                append(db, [Fact.of(item.id, NOT_RUN, NO_PAGE) for item in items])
            facts.revise(
                db, attempt.id, PLANNED, plan and {**plan, "repeat": self.repeat, "failure": failure}
            )
            facts.revise(db, attempt.id, FINISHED, {"failure": failure})

    def _turn_id(self) -> str:
        return Turn.id_for(self.attempt, None, self.position)

    def _keep(self, words: str, draft: AgentOutput) -> None:
        """What was tried is stored with the turn that it led to, or not at all."""
        tried: list[object] = []
        for step in draft.tried:
            place = self._turn_id(), self.attempt.id, None, self.position
            seen = step.picture.id if step.picture else None
            tried += filter(None, [step.picture])
            tried.append(Turn(*place, step.words, step.reasoning, step.action, seen, details={TRIED: True}))
            self.position += 1
        manifest, files = site_assets(draft.page) if draft.page else (None, [])
        # Any turn may prove to be the last, which is the one that Review opens on.
        details: dict[str, Any] = {"finished": True}
        if draft.failure:
            details["failure"] = details["screenshot_missing"] = draft.failure
        if draft.picture:
            details["picture"], files = draft.picture.id, [*files, draft.picture]
        turn = Turn(
            self._turn_id(),
            self.attempt.id,
            None,
            self.position,
            words,
            draft.reasoning,
            Action("edit" if manifest else "other"),
            site_id=manifest.id if manifest else None,
            details=details,
        )
        with self.store.write() as db:
            append(
                db,
                [self.task.task, self._system, self.attempt, *filter(None, [manifest]), *files, *tried, turn],
            )


@dataclass(frozen=True, slots=True)
class PageLook:
    exhibits: list[CaptionedPicture]
    """The screenshot; none if the page could not be shown."""
    problems: str
    report: Report | None = None


class PageCapturer:
    """Captures are stored, so that a resumed run sends the same requests and finds their replies."""

    def __init__(self, store: Store, pool: CapturePool) -> None:
        self._store, self._pool = store, pool
        self._looking = threading.Lock()
        self._converted = lru_cache(_VIDEOS_KEPT)(_converted)

    def prepare(self, page: Site) -> str:
        """Store the page, with its videos in a form that the renderer plays. Returns its id."""
        manifest, files = site_assets(page)
        with self._store.write() as db:
            append(db, [manifest, *files])
        if unplayable_videos(page):
            with suppress(ProofdeskError):  # without ffmpeg, the page shows an empty player
                complete_site(self._store, manifest.id, self._playable)
        return manifest.id

    def look(self, page: Site) -> PageLook:
        site_id = self.prepare(page)
        try:
            with self._looking:
                capture = capture_site(self._store, self._pool, site_id, Viewport())
        except CancelledError:
            raise
        except ProofdeskError as error:
            return PageLook([], f"- {error}")
        with self._store.read() as db:
            picture = Asset(capture.image_id, evidence.asset_bytes(db, capture.image_id))
        report = capture_report(self._store, capture)
        exhibit = CaptionedPicture("Screenshot of the current state", picture)
        return PageLook([exhibit], problems_in(report), report)

    def use(self, page: Site, viewport: Viewport, actions: Sequence[Action]) -> Shot | CaptureFailure:
        """The window after `actions`."""
        site = playable_site(self._store, self.prepare(page))
        return self._pool.submit(CaptureRequest(site, viewport, actions, full_page=False)).result()

    def _playable(self, page: Site) -> Site:
        videos = {path: self._converted(path, page.files[path]) for path in unplayable_videos(page)}
        return Site(page.entry, {**page.files, **videos})


def problems_in(report: Report | None, notices: Sequence[str] = ()) -> str:
    said = [*report.console_errors, *(f"Not loaded: {url}" for url in report.blocked)] if report else []
    return "\n".join(f"- {line[:400]}" for line in [*notices, *said][:_MAX_PROBLEMS]) or "No errors."


def _converted(path: str, video: bytes) -> bytes:
    return with_playable_videos(Site(path, {path: video})).files[path]
