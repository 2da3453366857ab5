"""What went wrong with a page, or with all of a project's."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from ...app.replay.survey import Findings


@dataclass(slots=True)
class Issues:
    blocked: list[str] = field(default_factory=list)
    videos: list[str] = field(default_factory=list)
    """Files that the engine cannot play until they are converted."""
    errors: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    @classmethod
    def of_project(cls, pages: Sequence[Findings]) -> Self:
        return cls(
            blocked=sorted({url for page in pages for url in page.blocked}),
            errors=[f"{page.task}: {text}" for page in pages for text in page.console_errors],
            notices=[f"{page.task}: {text}" for page in pages for text in page.notices],
            failures=[f"{page.task}: {page.failure}" for page in pages if page.failure],
        )

    def summary(self) -> str:
        """Such as `2 blocked, 1 error`; empty if all is well."""
        counted = {"video": self.videos, "error": self.errors, "notice": self.notices}
        parts = [f"{len(texts)} {word}{'s' * (len(texts) > 1)}" for word, texts in counted.items() if texts]
        return ", ".join([f"{len(self.blocked)} blocked"] * bool(self.blocked) + parts)
