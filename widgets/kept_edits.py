"""Unsaved edits, kept for a person's next visit to a project in case the window is ended or crashes.

They lie on this computer, not in the project: a file from someone else must not be able to pass off a judge's
address as one that this person typed.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from platformdirs import user_state_path
from PySide6.QtCore import QObject, QTimer

from ..judge.ids import content_id
from ..storage.writing import write_bytes
from .bridge import Bridge

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")
_EVERY_MS = 2000
_Edits = Mapping[str, tuple[Any, Any]]
"""By place, a type and a value of that type."""


class KeptEdits(QObject):
    def __init__(self, bridge: Bridge, location: str, rater_id: str) -> None:
        super().__init__(bridge)
        self._bridge, name = bridge, content_id(location, rater_id)
        self._file = user_state_path("proofdesk", appauthor=False) / "edits" / f"{name}.json"
        self.waiting: dict[str, str] = {}
        """By place, the JSON that was kept for editors which have not been made yet."""
        with suppress(OSError, ValueError):
            self.waiting = json.loads(self._file.read_bytes())
        self._editors: dict[str, tuple[Any, Callable[[], Any]]] = {}
        self._written = self._edits()
        self._is_ending = False
        self._timer = QTimer(self, interval=_EVERY_MS)
        self._timer.timeout.connect(self._write_changes)

    def track(self, place: str, kind: type[T], edits: Callable[[], T | None]) -> T | None:
        """What was kept for the editor at `place`. From now on its `edits`, each time a new value, are."""
        self._editors[place] = kind, edits
        self._timer.start()
        with suppress(KeyError, ValueError):  # there is nothing, or another version wrote it
            return _adapter(kind).validate_json(self.waiting.pop(place))[0]
        return None

    def keep(self) -> None:
        """The window is being ended without a question."""
        self._is_ending = True
        self._written = {} if self._edits() else self._written  # another window may have replaced the file
        self._write_changes()

    def close(self) -> None:
        """A person who closes the project has been warned, and leaves without the edits."""
        self._timer.stop()
        if not self._is_ending:
            self._editors.clear()
        self._write_changes()

    def _edits(self) -> _Edits:
        typed = {place: (kind, value) for place, (kind, edits) in self._editors.items() if (value := edits())}
        return {place: (None, text) for place, text in self.waiting.items()} | typed

    def _write_changes(self) -> None:
        if (edits := self._edits()) != self._written:
            self._written = edits
            self._bridge.write(partial(_write, self._file, edits))


def _write(file: Path, edits: _Edits) -> None:
    if not edits:
        return file.unlink(missing_ok=True)
    texts = {
        place: _adapter(kind).dump_json([value]).decode() if kind else value
        for place, (kind, value) in edits.items()
    }
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_bytes(file, json.dumps(texts).encode())


def _adapter(kind: type[T]) -> "TypeAdapter[list[T]]":
    """Of a list, because a record by itself takes no settings."""
    from pydantic import TypeAdapter  # it would slow the window's start

    return TypeAdapter(list[kind], config={"ser_json_bytes": "base64", "val_json_bytes": "base64"})  # type: ignore[valid-type]
