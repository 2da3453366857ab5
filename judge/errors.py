"""Failures that a user can act on."""


class ProofdeskError(Exception):
    """An expected failure. Its message says what went wrong, where, and what to do."""


class CancelledError(ProofdeskError):
    """The user stopped a long operation; what it had committed stays."""

    def __init__(self) -> None:
        super().__init__("Cancelled. What was finished is kept.")
