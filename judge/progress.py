"""How a long operation reports, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with (done, total) between steps. It cancels the operation by raising `CancelledError`."""


def no_progress(done: int, total: int) -> None:
    """The default for callers that do not watch."""
