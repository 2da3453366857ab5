"""The workspaces, in the rail's order. Each is imported when it is first shown, to keep start-up quick."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module

from ..actions import KeyAction
from ..desk import Desk
from ..workspace import Workspace


@dataclass(frozen=True, slots=True)
class WorkspaceEntry:
    name: str
    """The package in `widgets` whose `workspace` module holds the class `<Name>Workspace`."""
    icon: str
    digit: int
    """Ctrl and this digit show it."""
    in_packs: bool = False

    @property
    def title(self) -> str:
        return self.name.capitalize()

    def action(self, show: Callable[[str], object]) -> KeyAction:
        return KeyAction(
            f"go.{self.name}", f"Go to {self.title}", lambda: show(self.name), f"Ctrl+{self.digit}"
        )

    def create(self, desk: Desk) -> Workspace:
        module = import_module(f"...{self.name}.workspace", __name__)
        workspace: Workspace = getattr(module, f"{self.title}Workspace")(desk)
        return workspace


def workspaces_of(desk: Desk) -> list[WorkspaceEntry]:
    """A pack has fewer, numbered from 1."""
    if not desk.pack_owner:
        return list(WORKSPACES)
    in_packs = (each for each in WORKSPACES if each.in_packs)
    return [replace(each, digit=digit) for digit, each in enumerate(in_packs, 1)]


WORKSPACES = (
    WorkspaceEntry("study", "notebook", 8),
    WorkspaceEntry("items", "rows", 1, in_packs=True),
    WorkspaceEntry("review", "check-square", 2, in_packs=True),
    WorkspaceEntry("adjudicate", "scales", 3),
    WorkspaceEntry("team", "users-three", 4, in_packs=True),
    WorkspaceEntry("library", "books", 5),
    WorkspaceEntry("judges", "robot", 6),
    WorkspaceEntry("results", "chart-bar", 7),
)
