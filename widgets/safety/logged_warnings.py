"""Warnings in passing, such as of a log that was set aside or a missing sandbox. A command prints them."""

import logging
from collections.abc import Callable

_LOGGER = logging.getLogger("proofdesk")


class LoggedWarnings(logging.Handler):
    """Until it is closed, calls `show` with each warning, on the thread that met it."""

    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._show = show
        _LOGGER.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self._show(record.getMessage())

    def close(self) -> None:
        _LOGGER.removeHandler(self)
        super().close()
