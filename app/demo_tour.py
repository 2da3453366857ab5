"""Where the demo is kept, and the five things that its window leads a newcomer to."""

from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from ..judge.errors import ProofdeskError
from ..storage.queries.names import named_items
from ..storage.store import Store

LENIENT, CAREFUL = "synthetic-judge-lenient", "synthetic-judge-careful"
OLD, NEW = "synthetic-large", "synthetic-medium"
ERRAND = f"44-buy-two-plants|{NEW}"
WRONG_TURN = 1
"""The index of the turn at which `ERRAND` goes wrong."""


@dataclass(frozen=True, slots=True)
class Stop:
    name: str
    title: str
    text: str
    """What to look at. It has no figure, since those change as the user grades."""


STOPS = (
    Stop(
        "lenient",
        "A lenient judge",
        f"By this judge {NEW} is the best system, at a fraction of the cost of {OLD}. Should you switch?",
    ),
    Stop(
        "audit",
        "The audit",
        f"No. Raters graded a random sample, and the corrected scores put {OLD} first. "
        "The judge passes nearly any page that responds.",
    ),
    Stop(
        "careful",
        "A careful judge",
        "The same sample shows that this judge is fit to use. Click the matrix to read its reasons.",
    ),
    Stop(
        "regression",
        "A regression",
        "These tests would get worse if you switched. Click a picture and press S to see both pages. "
        "Items that you see here are no longer blind for you.",
    ),
    Stop(
        "wrong-turn",
        "A wrong turn",
        "Asked for the Coin Plant, the agent clicks Add under the Snake Plant. "
        "Press → to see what follows, J for what the raters said, or L to take over the page.",
    ),
)


def demo_path() -> Path:
    """Not `demo.proofdesk`: that is the demo of an earlier version, and may hold somebody's answers."""
    return user_data_path("proofdesk", appauthor=False) / "demo-study.proofdesk"


def is_demo(store: Store) -> bool:
    return Path(store.location).resolve() == demo_path().resolve()


def errand_id(store: Store) -> str:
    with store.read() as db:
        for each in named_items(db):
            if each.name == ERRAND:
                return each.id
    raise ProofdeskError(f"The demo no longer has {ERRAND}. `proofdesk demo --fresh` starts it again.")
