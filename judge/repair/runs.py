"""Repair tasks as a project holds them, and the conditions under which an agent works through one."""

from dataclasses import dataclass

from ..errors import ProofdeskError
from ..facts import Key
from ..judgments import Rater
from ..records import Task
from .trajectory import Mode, Recipe, Step

PAGE = Key("golden_page", hidden=True)
"""Of a frozen site: its name, version, pictures and failed checks."""
VERDICT = Key("golden_verdict", hidden=True)
"""Of a frozen site or a repair task: `{status, reason, by}`."""
PAGE_TAGS = Key("golden_tags", hidden=True)
"""Of a frozen site: its domain, source and licence."""
TRAJECTORY = Key("trajectory", hidden=True)
"""Of a task: its recipe, its steps, and each state's site and picture."""
VARIANT = Key("repair_variant", hidden=True)
"""Of a system: the fields of its `Variant`."""
MEASURED = Key("repair_pixels", hidden=True)
"""Of a turn's item: its pixel `score`, and the gain on each of its `defects`."""

PIXELS = Rater.of("model", "pixels", {"provider": "built-in", "metric": "ssim-ciede2000", "version": 1})


def benchmark_of(mode: Mode) -> str:
    """It is also the name of the protocol."""
    return f"repair-{mode}"


@dataclass(frozen=True, slots=True)
class RepairTask:
    """A stored trajectory, without the bytes of its states."""

    task: Task
    recipe: Recipe
    steps: tuple[Step, ...]
    site_ids: tuple[str, ...]
    image_ids: tuple[str, ...]
    rejected: bool = False

    @property
    def page_id(self) -> str:
        return self.site_ids[0]


@dataclass(frozen=True, slots=True)
class Variant:
    """An agent under one set of conditions. Each is a system of its own."""

    agent: str
    chained: bool = True
    """Each turn starts from the agent's last output, and not from the correct state."""
    captions: bool = False

    def __post_init__(self) -> None:
        if not self.agent.strip():
            raise ProofdeskError("A system needs a name.")

    @property
    def system_name(self) -> str:
        start = "chained" if self.chained else "from correct"
        return f"{self.agent.strip()} ({start}{', captions' * self.captions})"
