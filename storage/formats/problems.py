"""What could not be read, and where."""

from dataclasses import dataclass

from ...judge.errors import ProofdeskError


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    line: int | None
    cause: str

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


class UnreadableError(ProofdeskError):
    """One file or record is of no use. Whoever can go on without it lists `problem`."""

    def __init__(self, file: str, cause: str, *, line: int | None = None) -> None:
        self.problem = Problem(file, line, cause)
        super().__init__(str(self.problem))
