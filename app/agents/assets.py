"""The media of one hierarchical attempt: commissioned, made and reviewed, all slots at once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from ...judge.assets import Asset
from ...judge.ids import content_id
from ...judge.pages import Site
from ...storage.queries import evidence, facts
from ...storage.rows import append
from ..benchmarks.mm_webgen.views import video_frames
from ..runs.control import Control, StoppedError
from ..runs.workers import run_each
from .authors import ModelAuthor
from .briefs import AgentOutput, CaptionedPicture, TurnBrief, prompt
from .media import MediaMaker, MediaOrder, MissingError
from .plans import PagePlan, Slot, chart_fault
from .recipe import MEDIA
from .replies import ENTRY, is_done
from .track import AttemptRecorder, PageCapturer

T = TypeVar("T")
_AT_ONCE = 6


@dataclass(frozen=True, slots=True)
class SlotContent:
    """What is in a slot: `data`, or the `failure` that left it empty."""

    slot: Slot
    prompt: str
    data: bytes | None = None
    failure: str = ""


@dataclass(frozen=True, slots=True)
class MediaBuilder:
    track: AttemptRecorder
    author: ModelAuthor
    capturer: PageCapturer
    makers: Mapping[str, MediaMaker]

    def make(self, slot: Slot, plan: PagePlan | None) -> SlotContent:
        """From a local plan; or, where the page has no plan, from the slot's own description."""
        piece = SlotContent(slot, slot.subject)
        if plan:
            context = {"section": plan.section_of(slot), "role": slot.role, "style": plan.style}
            asked = prompt("local-plan", kind=slot.kind, subject=slot.subject, **context)
            call = self.author.say(asked, self.track.purpose("plan", slot.path))
            if call.outcome != "ok":
                return replace(piece, failure=call.why)
            piece = SlotContent(slot, _plain(call.text))
        if slot.kind != "chart":
            return self._generated(piece, 0)
        brief = TurnBrief(prompt("chart", prompt=piece.prompt))
        return _chart(piece, self.author.write(brief, self.track.purpose("chart", slot.path)))

    def review(self, piece: SlotContent, number: int) -> tuple[SlotContent, str]:
        """The same piece if it will do, else a new try; and the reviewer's words."""
        assert piece.data
        purpose = self.track.purpose("asset", piece.slot.path, number)
        if piece.slot.kind == "chart":
            chart = Site(ENTRY, {ENTRY: piece.data})
            look = self.capturer.look(chart)
            asked = (
                f"{prompt('reflect-chart', prompt=piece.prompt)}\n\nThe browser reported:\n{look.problems}"
            )
            draft = self.author.write(TurnBrief(asked, look.exhibits, chart, may_finish=True), purpose)
            return _chart(piece, draft), draft.reasoning
        if not (exhibits := self.views(piece)):
            return piece, "Not reviewed: taking its frames needs ffmpeg, and a video that ffmpeg can read."
        asked = prompt(f"reflect-{piece.slot.kind}", prompt=piece.prompt)
        call = self.author.say(asked, purpose, exhibits=exhibits)
        if call.outcome != "ok":
            return SlotContent(piece.slot, piece.prompt, failure=call.why), ""
        again = (
            piece
            if is_done(call.text)
            else self._generated(SlotContent(piece.slot, _plain(call.text)), number)
        )
        return again, self.author.reasoning_in(call.text)

    def views(self, piece: SlotContent) -> list[CaptionedPicture]:
        """The asset by itself: an image, a chart's screenshot, or a video's frames."""
        if not piece.data:
            return []
        if piece.slot.kind == "chart":
            return self.capturer.look(Site(ENTRY, {ENTRY: piece.data})).exhibits
        if piece.slot.kind == "video":
            return [
                CaptionedPicture(each.words, Asset.of(each.picture))
                for each in video_frames(piece.data)
                if each.picture
            ]
        return [CaptionedPicture("The image", Asset.of(piece.data))]

    def _generated(self, piece: SlotContent, number: int) -> SlotContent:
        """Stored as soon as it is made, because it is paid for."""
        store, subject = self.track.store, content_id("media", self.track.attempt.id, piece.slot.path, number)

        def keep(state: Mapping[str, str], *assets: Asset) -> None:
            with store.write() as db:
                append(db, assets)
                facts.revise(db, subject, MEDIA, state)

        with store.read() as db:
            if (stored := facts.value(db, subject, MEDIA) or {}) and "job" not in stored:
                data = evidence.asset_bytes(db, stored["asset"]) if "asset" in stored else None
                return replace(piece, data=data, failure=stored.get("missing", ""))
        order = MediaOrder(piece.prompt, stored.get("job", ""), lambda job: keep({"job": job}))
        try:
            asset = Asset.of(self._buy(self.makers[piece.slot.kind], order))
        except MissingError as error:
            keep({"missing": str(error)})
            return replace(piece, failure=str(error))
        keep({"asset": asset.id}, asset)
        return replace(piece, data=asset.data)

    def _buy(self, maker: MediaMaker, order: MediaOrder) -> bytes:
        """The price counts from when the order is placed, until a bill corrects it."""
        self.author.control.wait()
        if not (paid_earlier := bool(order.job)):
            self.author.caller.prepay(maker.price)
        try:
            return maker.make(order)
        finally:
            if order.billed is not None:
                difference = order.billed - maker.price
                self.author.caller.correct(max(0, difference) if paid_earlier else difference)


def in_parallel(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Results in order. If one raises, the others still finish, so that what they paid for is stored."""

    def work(place: int) -> tuple[int, T | Exception]:
        try:
            return place, jobs[place]()
        except Exception as error:
            return place, error

    ended = dict(filter(None, run_each(range(len(jobs)), work, workers=_AT_ONCE, control=Control())))
    results = [ended[place] for place in range(len(jobs))]
    if errors := [each for each in results if isinstance(each, Exception)]:
        raise next((each for each in errors if not isinstance(each, StoppedError)), errors[0])
    return [each for each in results if not isinstance(each, Exception)]


def _chart(piece: SlotContent, draft: AgentOutput) -> SlotContent:
    failure = chart_fault(draft.page) if draft.page else draft.failure
    return SlotContent(
        piece.slot, piece.prompt, draft.page.files[ENTRY] if draft.page and not failure else None, failure
    )


def _plain(reply: str) -> str:
    return reply.encode(errors="replace").decode().strip()
