"""Probes of what a page does, and of whether everyone can use it."""

from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from .base import BlockedError, Probe, ProbedPage, ProbeFinding

_MAX_CLICKS = 6
_EXAMPLES = 3


def _with_examples(said: str, examples: list[str]) -> str:
    return ": ".join(filter(None, (said, "; ".join(each[:120] for each in examples[:_EXAMPLES]))))


class SelfContained(Probe):
    """The page asks for nothing from other addresses."""

    needs_whole_page = False
    max_external: int = Field(0, ge=0, title="Outside addresses allowed")

    def run(self, page: ProbedPage) -> ProbeFinding:
        outside = self._outside(page)
        why = _with_examples(f"outside addresses requested ({len(outside)})", outside)
        return ProbeFinding.of(len(outside) <= self.max_external, len(outside), why)

    def fails_regardless(self, page: ProbedPage) -> bool:
        return len(self._outside(page)) > self.max_external

    def _outside(self, page: ProbedPage) -> list[str]:
        return [url for url in page.requested(self.viewport) if url.startswith(("http:", "https:"))]


class NoJsErrors(Probe):
    """The page loads without an uncaught exception."""

    max_allowed: int = Field(0, ge=0, title="Exceptions allowed")

    def run(self, page: ProbedPage) -> ProbeFinding:
        uncaught = self.measured(page, "uncaught")
        why = _with_examples(f"uncaught exceptions ({len(uncaught)})", uncaught)
        return ProbeFinding.of(len(uncaught) <= self.max_allowed, len(uncaught), why)

    def fails_regardless(self, page: ProbedPage) -> bool:
        """A missing file can cause any exception, except that the page's own script cannot be parsed."""
        uncaught = self.measured(page, "uncaught")
        unparsed = [each for each in uncaught if "SyntaxError" in each and "JSON" not in each]
        return len(unparsed) > self.max_allowed


class DomChangesOnClick(Probe):
    """Clicking a control changes the page. Up to six are tried, each on a fresh load."""

    needs_whole_page = False
    selector: str = Field("", title="Controls (a CSS selector)", description="Any but links")
    min_changed: int = Field(1, ge=1, title="Controls that must work")
    min_ratio: float | None = Field(None, gt=0, le=1, title="Or their share, up to 1", description="Not used")

    def run(self, page: ProbedPage) -> ProbeFinding:
        alone = (self.viewport, "leaveAlone", self.selector)
        (idle,) = page.read([alone])
        if not idle["count"]:
            if self.selector:
                raise BlockedError(f"no control matches {self.selector}")
            if idle["others"]:
                raise BlockedError(
                    "the page has only sliders, menus or a canvas, which a click does not test"
                )
            return ProbeFinding("fail", 0, "the page has no controls other than links")
        count = min(max(_MAX_CLICKS, self.min_changed), idle["count"])
        places = (n * idle["count"] // count for n in range(count))
        calls = [(self.viewport, "tryControl", self.selector, place) for place in places]
        tried = zip(calls, page.read(calls), strict=True)
        same = [(call, each) for call, each in tried if each["change"] == idle["change"]]
        if idle["draws"]:  # only a picture tells what became of a canvas
            still = page.screen_after(alone)
            same = [
                (c, each) for c, each in same if each["ticks"] or np.array_equal(page.screen_after(c), still)
            ]
        inert = [
            each for call, each in same if page.notices(call) == page.notices(alone) and not each["leaves"]
        ]
        changed, unsure = count - len(same), len(same) - len(inert)
        why = f"{changed} of {count} clicked controls changed the page"
        why += f"; {unsure} more opened a dialog or another page, or saved a file" * bool(unsure)
        needed = self.min_changed if self.min_ratio is None else round(self.min_ratio * count, 9)
        if changed < needed <= changed + unsure:
            raise BlockedError(why)
        value = changed if self.min_ratio is None else round(changed / count, 3)
        return ProbeFinding.of(changed >= needed, value, why, self.boxes(inert))


class AnchorsResolve(Probe):
    """Links within the page lead to a part of it. A bare # leads nowhere."""

    needs_whole_page = False
    scope: Literal["page", "nav"] = Field("page", title="Links in")
    min_links: int = Field(2, ge=0, title="Links needed")
    max_broken: int = Field(0, ge=0, title="Dead links allowed")

    def run(self, page: ProbedPage) -> ProbeFinding:
        links = [each for each in self.measured(page, "anchors") if self.scope == "page" or each["inNav"]]
        if len(links) < self.min_links:
            why = f"the page has {len(links)} of the {self.min_links} links within it that it needs"
            return ProbeFinding("fail", sum(not each["resolves"] for each in links), why)
        if not links:
            raise BlockedError("the page has no links within it")
        dead = [each for each in links if not each["resolves"] and not each["isRoute"]]
        if len(dead) <= self.max_broken < sum(not each["resolves"] for each in links):
            raise BlockedError("its links, such as #/about, are routes that only its script knows")
        why = f"{len(dead)} of {len(links)} links within the page lead nowhere"
        return ProbeFinding.of(len(dead) <= self.max_broken, len(dead), why, self.boxes(dead))


class NoHoverOnlyAffordance(Probe):
    """No text or control is shown by hovering alone."""

    max_allowed: int = Field(0, ge=0, title="Elements allowed")

    def run(self, page: ProbedPage) -> ProbeFinding:
        if (found := self.measured(page, "hover_only")) is None:
            raise BlockedError("the page's style sheets cannot be read")
        if not (found["count"] or self.measured(page, "controls")):
            raise BlockedError("the page has no controls")
        count, why = found["count"], f"elements that only hovering reveals ({found['count']})"
        return ProbeFinding.of(count <= self.max_allowed, count, why, self.boxes(found["places"]))


class _CountingProbe(Probe):
    reading: ClassVar[str]
    things: ClassVar[str]
    fault: ClassVar[str]
    needs_whole_page = False
    max_allowed: int = Field(0, ge=0, title="Faults allowed")

    def run(self, page: ProbedPage) -> ProbeFinding:
        found = self.measured(page, self.reading)
        if not found["total"]:
            raise BlockedError(f"the page has no {self.things}")
        count, why = found["count"], f"{found['count']} of {found['total']} {self.things} {self.fault}"
        return ProbeFinding.of(count <= self.max_allowed, count, why, self.boxes(found["places"]))


class TextAlternatives(_CountingProbe):
    """Pictures, and controls with only an icon, have a text alternative."""

    reading, things, fault = "text_alternatives", "pictures or icon controls", "lack a text alternative"


class FormLabels(_CountingProbe):
    """Every form field has a label. A placeholder is none."""

    reading, things, fault = "form_labels", "form fields", "lack a label"


class KeyboardReach(_CountingProbe):
    """Tab reaches every control, and everything with a pointer cursor."""

    reading, things, fault = "keyboardReach", "controls", "cannot be reached with Tab"

    def measured(self, page: ProbedPage, what: str) -> Any:
        return page.read([(self.viewport, what)])[0]
