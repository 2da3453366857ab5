"""How an agent works. Each way of working is a system of its own."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError

from ...judge.errors import ProofdeskError
from ...judge.facts import Key
from ...judge.repair.tasks import Variant
from ...judge.repair.trajectory import Hints

Strategy = Literal["one-shot", "refine", "repair", "hierarchical"]
Level = Literal["asset", "section", "page"]
LEVELS: tuple[Level, ...] = ("asset", "section", "page")

FINISHED = Key("agent_finished", hidden=True)
"""An attempt's fact: `{"failure": why there is no page, or ""}`."""
MEDIA = Key("agent_media", hidden=True)
"""A fact about one request for an image or video: `{"asset": id}`, `{"missing": why}` or `{"job": url}`."""
PLANNED = Key("agent_plan", hidden=True)
"""A hierarchical attempt's fact: its `repeat`, `planning`, page's `prompt`, `slots` and `versions`."""

_APPLIES: dict[str, tuple[Strategy, ...]] = {
    "rounds": ("refine", "hierarchical"),
    "npm": ("one-shot", "refine"),
    "chained": ("repair",),
    "captions": ("repair",),
    "hints": ("repair",),
    "planning": ("hierarchical",),
    "without": ("hierarchical",),
}


class AgentRecipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    strategy: Strategy = "one-shot"
    rounds: int = Field(default=3, ge=1, le=20)
    """The most rounds of refinement, or of reflection at each level."""
    npm: StrictBool = False
    """Whether pages may be npm projects. It is also the user's consent to building them."""
    chained: bool = True
    captions: bool = False
    hints: Hints = "none"
    planning: bool = True
    without: frozenset[Level] = frozenset()
    """Levels of reflection that are switched off."""

    @classmethod
    def parse(cls, data: dict[str, Any]) -> Self:
        try:
            recipe = cls.model_validate(data)
        except ValidationError as error:
            faults = (f"{fault['loc'][0]}: {fault['msg']}." for fault in error.errors())
            raise ProofdeskError("\n".join(faults)) from None
        for name in recipe.model_dump(exclude_defaults=True).keys() & _APPLIES:
            if recipe.strategy not in _APPLIES[name]:
                raise ProofdeskError(f"“{name}” is a setting of {' and '.join(_APPLIES[name])} only.")
        if recipe.strategy == "hierarchical" and recipe.rounds > 3:
            raise ProofdeskError("The hierarchical agent reflects for up to 3 rounds at each level.")
        return recipe

    def variant(self, agent: str) -> Variant:
        return Variant(agent, self.chained, self.captions, self.hints)

    def system_name(self, agent: str) -> str:
        if self.strategy == "repair":
            return self.variant(agent).system_name
        parts = [self.strategy.replace("-", " ")]
        if self.rounds != 3:
            parts.append(f"{self.rounds} rounds" if self.rounds > 1 else f"{self.rounds} round")
        if self.npm:
            parts.append("npm")
        if not self.planning:
            parts.append("no planning")
        parts += [f"no {level} reflection" for level in LEVELS if level in self.without]
        return f"{agent} ({', '.join(parts)})"
