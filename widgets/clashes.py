"""Telling a person that their edit was not saved over another window's, and letting them choose."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from ..app.guard import Clash, Guard, Subject
from ..storage.rows import Db
from .desk import Desk
from .messages import Banner

T = TypeVar("T")
_LINES = 8
Remedy = tuple[str, Callable[[], object]]


def clash_warning(what: str, show_theirs: Callable[[], object]) -> tuple[str, Remedy]:
    text = (
        f"Not saved: another window has changed {what}. Look at that version, and then choose which to keep."
    )
    return text, ("Show that version", show_theirs)


class ClashBanner(Banner):
    """Tells of a clash in an editor, which shows one version at a time."""

    def __init__(self) -> None:
        super().__init__()
        self._mine: Any = None

    @property
    def mine(self) -> Any:
        """The person's own version, while it is only to be had from this banner."""
        return None if self.isHidden() else self._mine

    def report(self, what: str, show_theirs: Callable[[], object]) -> None:
        text, remedy = clash_warning(what, show_theirs)
        self._mine = None
        self.say(text, "warning", remedy=remedy)

    def offer_mine(self, mine: T, bring_back: Callable[[T], object]) -> None:
        def choose() -> None:
            self.hide()
            bring_back(mine)

        self._mine = mine
        text = "This is the other window's version. Dismiss to keep it, or bring back yours and save."
        self.say(text, remedy=("Bring back mine", choose))


class GuardedEdits(Banner):
    """Saves edits that fit in a line. Those that clash are listed, each beside the other window's version."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.guard = desk, Guard(desk.store)
        self._refused: list[tuple[list[str], Callable[[], None]]] = []

    def save(
        self,
        subjects: Sequence[Subject],
        operation: Callable[[Db], T],
        compare: Callable[[Any, Any], str],
        then: Callable[[T], object] | None = None,
    ) -> None:
        """`compare` puts a subject's stored version, and the person's own, into a sentence."""

        def ended(result: T | Clash) -> None:
            if isinstance(result, Clash):
                lines = [compare(*each) for each in result.unseen.items()]
                self._list(lines, partial(save_over, result))
            elif then:
                then(result)
            self._desk.changed.emit()

        def save_over(clash: Clash) -> None:
            for subject, version in clash.unseen.items():
                self.guard.has_shown(subject, version)
            self.save(subjects, operation, compare, then)

        self._desk.bridge.write(self.guard.over(subjects, operation), ended, owner=self)

    def _list(self, lines: list[str], save_over: Callable[[], None]) -> None:
        self._refused = [*([] if self.isHidden() else self._refused), (lines, save_over)]
        every = [line for some, _ in self._refused for line in some]
        more = [f"And {len(every) - _LINES:,} more."] if len(every) > _LINES else []
        text = "\n".join(["Not saved: another window has changed this.", *every[:_LINES], *more])
        self.say(text, "warning", remedy=("Save mine instead", self._save_mine))

    def _save_mine(self) -> None:
        self.hide()
        for _, save_over in self._refused:
            save_over()
