"""Questions, and the answers that each accepts."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from .errors import ProofdeskError
from .geometry import Box
from .ids import content_id
from .records import Level

Label = str | int | float
VERDICTS = ("NO", "PARTIAL", "YES")
MAX_SCALE_POINTS = 101


class Question(BaseModel):
    """A wording and an answer type. Rewording makes a new `id`, so old answers keep their meaning."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str = Field(min_length=1)
    type: Literal["choice", "scale", "boxes", "text"]
    per: Level | None = None
    """The level of the items that it is asked of; None asks it of all."""
    title: str = ""
    prompt: str = ""
    options: tuple[str, ...] = ()
    """A choice's answers, lowest first, or the labels that a box may have."""
    ordered: bool = True
    range: tuple[float, float] | None = None
    step: float = Field(default=1, gt=0)
    levels: tuple[str, ...] = ()
    """What each of `labels` means."""
    keys: tuple[str, ...] = ()
    required: bool | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.type == "choice" and not self.options:
            raise ValueError('a choice needs options, such as options = ["NO", "YES"]')
        if len({option.strip().casefold() for option in self.options} - {""}) < len(self.options):
            raise ValueError("options must be different from each other, and not blank")
        if (self.type == "scale") != (self.range is not None):
            raise ValueError("a scale, and only a scale, has a range, such as range = [1, 5]")
        if self.range:
            steps = (self.range[1] - self.range[0]) / self.step
            if not 1 <= steps < MAX_SCALE_POINTS or abs(steps - round(steps)) > 1e-9:
                raise ValueError(
                    f"range must rise by 1 to {MAX_SCALE_POINTS - 1} whole steps of {self.step:g}"
                )
        for name, given in (("levels", self.levels), ("keys", self.keys)):
            if given and len(given) != len(self.labels):
                raise ValueError(f"{name} has {len(given)} entries for {len(self.labels)} possible answers")
        if any(len(key) != 1 or not key.isalnum() for key in self.keys):
            raise ValueError("each of keys is one letter or digit")
        return self

    @property
    def id(self) -> str:
        """Keys and `required` are left out: they do not change what an answer means."""
        return content_id("question", self.meaning())

    def meaning(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True, exclude={"keys", "required"})

    @property
    def heading(self) -> str:
        return self.title or self.name[0].upper() + self.name[1:].replace("_", " ")

    @property
    def labels(self) -> tuple[Label, ...]:
        """Every answer that a choice or scale accepts, lowest first."""
        if self.range is None:
            return self.options if self.type == "choice" else ()
        low, high = self.range
        points = (round(low + index * self.step, 9) for index in range(round((high - low) / self.step) + 1))
        return tuple(int(point) if point == int(point) else point for point in points)

    @property
    def is_required(self) -> bool:
        return self.type in ("choice", "scale") if self.required is None else self.required

    def check(self, value: Any) -> Any:
        """`value` in its stored spelling. Raises `ProofdeskError` if this question does not accept it."""
        if self.type == "boxes":
            return self._check_boxes(value)
        if self.type == "text" and isinstance(value, str):
            return value
        for label in self.labels:
            if _same(label, value):
                return label
        accepted = ", ".join(map(str, self.labels)) or "text"
        raise ProofdeskError(f"{value!r} is not an answer to “{self.name}”, which takes {accepted}")

    def _check_boxes(self, value: Any) -> list[dict[str, Any]]:
        if not isinstance(value, list | tuple):
            raise ProofdeskError(f"“{self.name}” takes a list of boxes, not {value!r}")
        boxes = [box if isinstance(box, Box) else Box.from_json(box) for box in value]
        for box in boxes:
            if box.label and self.options and box.label not in self.options:
                raise ProofdeskError(
                    f"“{self.name}” has no label {box.label!r}: use {', '.join(self.options)}"
                )
        return [box.to_json() for box in boxes]


def _same(label: Label, value: Any) -> bool:
    if isinstance(label, str):
        return isinstance(value, str) and value.strip().casefold() == label.casefold()
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value - label) < 1e-9
