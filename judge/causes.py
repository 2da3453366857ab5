"""Whose failure it was. A broken site is a NO, a tester's slip is not, and our own is no grade at all."""

from .judgments import Judgment

SITE_FAILED = "site failed"
TESTER_FAILED = "testing agent failed"
NOT_LOADED = "could not load"
CAUSES = (SITE_FAILED, TESTER_FAILED, NOT_LOADED)


def cause_of(judgment: Judgment) -> str:
    """An answer names its cause in `details["cause"]`; an abstention gives it as its reason."""
    named = judgment.reason if judgment.status == "abstained" else judgment.details.get("cause")
    return named if named in CAUSES else ""
