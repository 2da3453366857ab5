"""Which item each row of a labels table is about."""

from ...judge.facts import NAME, Fact
from ...judge.records import Attempt, Item, System, Task
from ...storage.formats.labels import LabelRow, Table
from ...storage.formats.problems import Problem
from ...storage.queries.names import NamedItem, without_system
from .catalog import Catalog
from .inference import BENCHMARK


class ItemFinder:
    """Finds the project's items, and makes those that it lacks. `faults` make the table invalid."""

    def __init__(self, catalog: Catalog, table: Table) -> None:
        self._catalog = catalog
        self._makes_items = table.makes_items
        self._found: dict[tuple[str, str], tuple[NamedItem | None, LabelRow]] = {}
        self._described = _fullest_rows(table.rows)
        self.new_records: dict[str, list[object]] = {}
        """By item id."""
        self.faults: list[Problem] = []
        self.unknown: list[Problem] = []

    def item_of(self, row: LabelRow) -> NamedItem | None:
        systems = self._described[row["item"]]
        named = [system for system in systems if system]
        key = row["item"], row["system"] or (named[0] if len(named) == 1 else "")
        if key not in self._found:
            self._found[key] = self._find(systems[key[1]]), systems[key[1]]
        item, first = self._found[key]
        if item and item.id in self.new_records and row["cluster"] not in ("", first["cluster"]):
            clusters = f"“{row['cluster']}” here, but “{item.cluster}” on line {first.line}"
            self.faults.append(row.problem(f"the cluster of “{item.name}” is {clusters}"))
        return item

    def _find(self, row: LabelRow) -> NamedItem | None:
        name, system = row["item"], row["system"]
        found = self._catalog.items_called(name, system)
        if len(found) > 1:
            examples = ", ".join(each.name for each in found[:3])
            advice = "Use one of these names, or say which system with --system or a column “system”"
            self.faults.append(row.problem(f"“{name}” fits {len(found)} items ({examples}). {advice}"))
        elif not found and not self._makes_items:
            whose = f" of “{system}”" if system else ""
            self.unknown.append(row.problem(f"the project has no item {name}{whose}; import the run first"))
        elif not found:
            return self._make(name, system, row["cluster"])
        return found[0] if len(found) == 1 else None

    def _make(self, name: str, system_name: str, cluster: str) -> NamedItem:
        """Graders see the task's key, so the system is taken off it."""
        case = without_system(name, system_name)
        task = Task.of(cluster or case)
        system = System.of(system_name) if system_name else None
        attempt = Attempt.of(task, system, run=name)
        item = Item.of(BENCHMARK, task, attempt)
        named = [system, Fact.of(system.id, NAME, system_name)] if system else []
        self.new_records[item.id] = [task, *named, attempt, item, Fact.of(item.id, NAME, name)]
        return NamedItem(item.id, BENCHMARK, item.level, task.key, case, system_name, name)


def _fullest_rows(rows: list[LabelRow]) -> dict[str, dict[str, LabelRow]]:
    """By item and system, the first row that has a cluster: people often fill in such cells only once."""
    found: dict[str, dict[str, LabelRow]] = {}
    for row in rows:
        systems = found.setdefault(row["item"], {})
        if row["cluster"] and not systems.setdefault(row["system"], row)["cluster"]:
            systems[row["system"]] = row
        systems.setdefault(row["system"], row)
    return found
