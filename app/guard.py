"""One window's writes, none of which replaces a version that the window has not shown."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from ..judge.facts import Key
from ..storage.queries import facts
from ..storage.rows import Db
from ..storage.store import Store

T = TypeVar("T")


class Subject(Hashable, Protocol):
    """Something that two windows can both edit."""

    def version(self, db: Db) -> Any:
        """A value that changes when the subject does. None if nothing is stored."""


@dataclass(frozen=True, slots=True)
class FactOf:
    record_id: str
    key: Key

    def version(self, db: Db) -> Any:
        return facts.value(db, self.record_id, self.key)


@dataclass(frozen=True, slots=True)
class Clash:
    """In place of a result: nothing was written, as the project holds versions that this window never saw."""

    unseen: Mapping[Any, Any]
    """The versions that this window never saw, by subject."""


class Guard:
    def __init__(self, store: Store) -> None:
        self._store = store
        # Both count as known, because what is on screen may have been read before this window's last write.
        self._shown: dict[Subject, Any] = {}
        self._written: dict[Subject, Any] = {}

    def has_shown(self, subject: Subject, version: Any) -> None:
        self._shown[subject] = version

    def shown(self, subject: Subject) -> Any:
        return self._shown.get(subject)

    def over(self, subjects: Iterable[Subject], operation: Callable[[Db], T]) -> Callable[[], T | Clash]:
        """Work for the writer thread: one transaction that checks `subjects`, and then runs `operation`.

        What the window shows after this call does not count, since the person has already decided.
        """
        shown = {subject: self.shown(subject) for subject in subjects}

        def versions(db: Db) -> dict[Subject, Any]:
            return {subject: subject.version(db) for subject in shown}

        def checked(db: Db) -> tuple[T | Clash, dict[Subject, Any]]:
            unseen = {
                subject: stored
                for subject, stored in versions(db).items()
                if stored not in (shown[subject], self._written.get(subject, shown[subject]))
            }
            return (Clash(unseen), {}) if unseen else (operation(db), versions(db))

        def write() -> T | Clash:
            result, written = self._store.transact(checked)
            self._written |= written
            return result

        return write
