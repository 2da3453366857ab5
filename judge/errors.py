"""Failures that a user can act on."""

import re
from collections.abc import Iterable

_NAMES_SHOWN = 30


class ProofdeskError(Exception):
    """An expected failure. Its message says what went wrong, where, and what to do."""


class CancelledError(ProofdeskError):
    """The user stopped a long operation; what it had committed stays."""

    def __init__(self) -> None:
        super().__init__("Cancelled. What was finished is kept.")


def unknown(kind: str, name: str, known: Iterable[str]) -> ProofdeskError:
    """For a name that somebody typed, and that is none of the `known` ones."""
    names = list(dict.fromkeys(known))
    if versions := [each for each in names if re.sub(r"@\d+", "", each) == name != each]:
        return ProofdeskError(
            f"“{name}” has several versions. Name one that has answers: {', '.join(versions)}."
        )
    shown = ", ".join(names[:_NAMES_SHOWN] + ["…"] * (len(names) > _NAMES_SHOWN))
    return ProofdeskError(f"This project has no {kind} “{name}”. It has {shown or 'none'}.")
