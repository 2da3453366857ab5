"""A page of the library, and the automatic checks that help a curator to decide on it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from ..pages import Viewport

Status = Literal["pending", "approved", "rejected"]
TAGS = ("domain", "source", "licence")
CHECKS = {
    "differs": "Differs from the original",
    "blank": "Blank",
    "broken_images": "Broken images",
    "blocked": "Blocked requests",
    "unstable": "Unstable rendering",
    "overflow": "Overflow",
    "duplicate": "Near-duplicate",
}
"""What each is called when it fails."""


@dataclass(frozen=True, slots=True)
class GoldenPage:
    """One version of a page. Its id is the hash of its frozen files, so approval cannot outlive a change."""

    id: str
    name: str
    version: int
    image_id: str
    original_image_id: str
    viewport: Viewport
    faults: Mapping[str, str]
    """What each failed check found."""
    likeness: str
    """A perceptual hash, in hexadecimal."""
    status: Status = "pending"
    reason: str = ""
    tags: Mapping[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.name if self.version == 1 else f"{self.name}@{self.version}"

    def to_json(self) -> dict[str, Any]:
        shown = ("id", "name", "version", "status", "reason", "faults", "tags")
        return {key: value for key, value in asdict(self).items() if key in shown}
