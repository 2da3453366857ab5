"""The ways to look at an item's evidence, as actions."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from ...app.replay.sides import GOLDEN_PAGE, RERUN, WIDTHS
from ...judge.pages import Way
from ..actions import KeyAction
from .zoom_actions import zoom_actions

if TYPE_CHECKING:
    from .pane import EvidencePane

_REVISITS: tuple[tuple[Way, str, str], ...] = (
    ("reload", "Reload the page, keeping what it stored", "Ctrl+R"),
    ("back", "Back, in the page", "Ctrl+["),
    ("forward", "Forward, in the page", "Ctrl+]"),
)


def view_actions(pane: "EvidencePane") -> list[KeyAction]:
    def has_recording() -> bool:
        return pane.evidence is not None and (bool(pane.evidence.turns) or not pane.evidence.site_id)

    def has_site() -> object:
        return pane.evidence and pane.evidence.site_id

    def has_pictures() -> object:
        return pane.evidence and (pane.evidence.turns or pane.evidence.site_id)

    def take_over() -> None:
        pane.turn_bar.pause()
        pane.set_mode("live")
        pane.live_panel().page.focus_page()

    def show_difference() -> None:
        is_unfaithful = pane.mode == "live" and pane.live_panel().bar.has_differences
        pane.compare_with(RERUN if is_unfaithful else None, "heat")

    return [
        KeyAction(
            "box.begin", "Draw or edit boxes", pane.begin_boxes, when=lambda: pane.canvas.labels is not None
        ),
        KeyAction(
            "view.recorded", "Show the recording", partial(pane.set_mode, "recorded"), "V", has_recording
        ),
        KeyAction(
            "view.page", "Show the whole page as a picture", partial(pane.set_mode, "page"), "E", has_site
        ),
        KeyAction("view.live", "", pane.sites.explain_absence, "L", lambda: not pane.can_run(), listed=False),
        KeyAction("view.live", "Take over at this turn (F6 leaves the page)", take_over, "L", pane.can_run),
        KeyAction("view.compare", "Compare, and show the difference", show_difference, "D", has_pictures),
        KeyAction(
            "view.golden",
            "Compare with the golden page",
            partial(pane.compare_with, GOLDEN_PAGE, "beside"),
            "G",
            has_pictures,
        ),
        KeyAction("width.next", "Next width", partial(_next_width, pane), "W", pane.can_run),
        *(
            KeyAction(
                f"width.{name.lower()}",
                f"{name} width, {size.width_px} px",
                partial(pane.set_width, size),
                "",
                pane.can_run,
            )
            for name, size in WIDTHS.items()
        ),
        *zoom_actions(pane.picture_view, lambda: pane.mode != "live"),
    ]


def live_actions(pane: "EvidencePane") -> list[KeyAction]:
    def is_live() -> bool:
        return pane.mode == "live"

    def is_at_a_turn() -> bool:
        return is_live() and pane.turn > 0

    def is_rewrite() -> object:
        return is_live() and pane.evidence and pane.evidence.turns and pane.evidence.turns[pane.turn].site_id

    def discard() -> None:
        live().bar.show_steps(0)
        pane.traced.emit([])

    def revisit(way: Way) -> None:
        live().page.revisit(way)

    def show_issues() -> None:
        if place := live().takeover.place:
            pane.sites.show_issues(None if place.source.url else place.source.site_id, live().stage.issues)

    live = pane.live_panel
    return [
        KeyAction(
            "live.reset", "Reset the page and its storage", lambda: live().takeover.reset(), "R", is_live
        ),
        *(
            KeyAction(f"live.{way}", title, partial(revisit, way), key, is_live)
            for way, title, key in _REVISITS
        ),
        KeyAction(
            "live.retrace",
            "Repeat the steps to this picture",
            lambda: pane.play_trace(pane.reached_steps),
            when=lambda: pane.reached_steps,
        ),
        KeyAction(
            "live.again",
            "Run the trace to this turn again",
            lambda: live().run_again(),
            "Shift+L",
            is_at_a_turn,
        ),
        KeyAction(
            "live.source",
            "Show or hide the source changes",
            lambda: live().toggle_source(),
            "Shift+D",
            is_rewrite,
        ),
        KeyAction("live.forget", "Discard what I did in the page", discard, "", pane.can_run),
        KeyAction("site.issues", "Blocked requests and console errors…", show_issues, "O", is_live),
        KeyAction(
            "live.downloads",
            "The page's downloads…",
            lambda: live().stage.controls.show_downloads(),
            "Shift+O",
            lambda: is_live() and live().stage.controls.downloads,
        ),
        KeyAction(
            "page.unloadable",
            "We could not load it",
            pane.could_not_load.emit,
            "Shift+U",
            lambda: not pane.banner.isHidden(),
        ),
    ]


def menu_sections(pane: "EvidencePane", actions: Mapping[str, KeyAction]) -> list[list[KeyAction]]:
    families = (("width.",), ("view.golden",), ("live.", "site."))
    own = [[action for name, action in actions.items() if name.startswith(family)] for family in families]
    return [*own, pane.sites.action_list()]


def _next_width(pane: "EvidencePane") -> None:
    own = pane.evidence and pane.evidence.viewport
    widths = [None, *(each for each in WIDTHS.values() if each != own)]
    place = widths.index(pane.page_width) if pane.page_width in widths else -1
    pane.set_width(widths[(place + 1) % len(widths)])
