"""What the workspaces of one open project share, and what they may ask of the window."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings, Signal

from ..app.benchmark import Benchmark
from ..app.review.queue import Queue
from ..judge.judgments import Rater
from ..render.client import CapturePool
from ..storage.store import Store
from .actions import KeyAction, Keymap
from .bridge import Bridge
from .kept_edits import KeptEdits
from .pictures import Pictures

if TYPE_CHECKING:
    from ..app.project import Project


class Desk(QObject):
    """`project`, `store`, `pictures` and `captures` block, so use them only in work given to `bridge`."""

    changed = Signal()
    """Emit after writing to the project. Other workspaces refresh when they are next shown."""
    told = Signal(str)
    """Emit to tell the user, in passing, that something has been done."""
    warned = Signal(str, object)
    """Emit a warning that stays, with None or its remedy: a button's text, and what that does."""
    workspace_requested = Signal(str)
    results_requested = Signal(str, str)
    """Emit the name of a page of Results, and the judge to show on it or an empty string."""
    opening_requested = Signal(str)
    """Emit a file's path or a database's URL, to leave this project for that one."""
    import_requested = Signal()
    review_requested = Signal(Queue, object, object)
    look_requested = Signal(object, object, object)

    def __init__(
        self,
        store: Store,
        rater: Rater,
        settings: QSettings,
        keymap: Keymap,
        parent: QObject | None = None,
        *,
        benchmarks: Sequence[Benchmark],
        pack_owner: str | None = None,
    ) -> None:
        super().__init__(parent)
        self.store = store
        self.benchmarks = benchmarks
        self.rater = rater
        self.pack_owner = pack_owner
        """Whose pack this is; None for the study itself."""
        self.settings = settings
        self.keymap = keymap
        self.import_action = KeyAction(
            "project.import", "Import a run or labels…", self.import_requested.emit, "Ctrl+I"
        )
        self.keys: dict[str, str] = {}
        """Models' keys that were typed in since the project was opened, by origin."""
        self.bridge = Bridge(self)
        self.edits = KeptEdits(self.bridge, store.location, rater.id)
        self.pictures = Pictures(store)
        self.captures = CapturePool(workers=1)

    @cached_property
    def project(self) -> "Project":
        from ..app.project import Project  # every operation, of which grading needs none

        return Project(self.store, benchmarks=self.benchmarks)

    def review(self, queue: Queue, *, start: str | None = None, turn: int | None = None) -> None:
        """Show these items in Review, from the item `start` or the first open one, at the index `turn`."""
        self.review_requested.emit(queue, start, turn)

    def look(self, item_ids: Sequence[str], *, start: str | None = None, turn: int | None = None) -> None:
        """As `review`, but with everybody's answers, flags and notes in place of the form."""
        self.look_requested.emit(tuple(item_ids), start, turn)

    def close(self) -> None:
        self.edits.close()
        self.captures.close()
        self.bridge.close()
        self.store.close()
