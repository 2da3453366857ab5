"""Which item each row of a labels table is about."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from operator import attrgetter

from ....judge.facts import NAME, Fact
from ....judge.records import TABLE_BENCHMARK, Attempt, Item, System, Task
from ....judge.spelling import composed, name_key
from ....judge.wording import counted
from ....storage.formats.annotations.annotated import AnnotatedPicture
from ....storage.formats.label_table import LabelRow, LabelTable
from ....storage.formats.problems import Problem
from ....storage.queries.names import NamedItem, without_system
from ....storage.spool import Spool
from ..catalog import Catalog
from .source import REMEMBERED, AnsweredItem
from .spellings import Spellings

_CLUSTER = attrgetter("cluster")
_Making = tuple[str, ...]
"""What `_records` needs besides a new item's names. Empty for one that the project has."""


class ItemFinder:
    """Finds the project's items, and makes those that it lacks. `refuse` is told why the table is invalid.

    What it finds waits where the table's rows do. Go through `find` before asking for anything else.
    """

    def __init__(self, catalog: Catalog, table: LabelTable, refuse: Callable[[Problem], None]) -> None:
        self._catalog, self._table, self._refuse = catalog, table, refuse
        self._systems = Spellings({each.system for each in catalog.items.values()}, table.systems)
        self._found, self._made_names, self._categorised = (Spool(on_disk=table.is_on_disk) for _ in range(3))
        self._known_ids: set[str] = set()
        self._instructions: dict[str, str] = {}
        """By the task's key, where the table has any."""
        self._task, self._system = lru_cache(REMEMBERED)(Task.of), cache(_named_system)
        self._categories = Spellings((), {})
        self._mixed: list[str] = []
        """The names of the items whose rows disagree on the category."""
        self._first_made, self._made = "", 0
        self._unused_pictures: set[str] = set()
        self.unknown: list[Problem] = []

    @property
    def item_count(self) -> int:
        return self._made + len(self._known_ids)

    def find(self) -> Iterator[tuple[NamedItem, list[LabelRow]]]:
        """An item that the table calls by several names comes once for each."""
        for named_alike in self._table.rows_by_name():
            for system, (fullest, rows) in self._by_system(named_alike).items():
                if found := self._find(fullest, system):
                    item, making = found
                    if making:
                        self._check_clusters(item, fullest, rows)
                    self._note(item, rows)
                    self._found.add(item.id, (item, making, rows))
                    yield item, rows
        self._settle_categories()

    def items(self, *, in_any_order: bool) -> Iterator[AnsweredItem]:
        """Sorted by id they fill the indexes page by page. But pictures are quickest to read as they come."""
        for item, making, rows in self._groups(by_id=in_any_order and not self._table.pictures):
            answered = AnsweredItem(item, self._records(item, *making) if making else [], rows=rows)
            categories = {self._categories.of(composed(row.category)) for row in rows if row.category}
            if len(categories) == 1:
                answered.category = categories.pop()
            if self._table.pictures and item.benchmark == TABLE_BENCHMARK:
                answered.pictures = self._pictures(rows)
            yield answered

    def rows_by_item(self) -> Iterator[tuple[NamedItem, list[LabelRow]]]:
        return ((item, rows) for item, _, rows in self._groups(by_id=True))

    def notes(self) -> Iterator[str]:
        yield from self._systems.notes()
        if self._made and any(each.benchmark != TABLE_BENCHMARK for each in self._catalog.items.values()):
            yield (
                f"No item of the project fits {counted(self._made, 'name')}, such as “{self._first_made}”; "
                "they become items of their own, and join a run that has them when it is imported."
            )
        if self._made:
            yield from self._similar_names()
        if mixed := self._mixed:
            yield (
                f"Rows disagree on the category of {counted(len(mixed), 'item')}, such as “{mixed[0]}”; "
                "such an item gets none."
            )
        if self._unused_pictures:
            count = counted(len(self._unused_pictures), "item")
            yield f"The table's pictures of {count} are not used: the project has their evidence from a run."

    def _groups(self, *, by_id: bool) -> Iterator[tuple[NamedItem, _Making, list[LabelRow]]]:
        for found in self._found.groups(by_key=by_id):
            item, making, rows = found[0]
            yield item, making, rows if len(found) == 1 else sorted(row for *_, some in found for row in some)

    def _by_system(self, rows: list[LabelRow]) -> dict[str, tuple[LabelRow, list[LabelRow]]]:
        """Each with its first row that has a cluster: people often fill in such cells only once."""
        by_system: dict[str, list[LabelRow]] = defaultdict(list)
        for row in rows:
            by_system[self._systems.of(row.system)].append(row)
        found = {system: (next(filter(_CLUSTER, some), some[0]), some) for system, some in by_system.items()}
        if len(found) == 2 and "" in found:
            return {system: (fullest, rows) for system, (fullest, _) in found.items() if system}
        return found

    def _find(self, row: LabelRow, system: str) -> tuple[NamedItem, _Making] | None:
        name = row.item
        found = self._catalog.items_called(name, system)
        if len(found) == 2 and {each.benchmark for each in found} != {TABLE_BENCHMARK}:
            own = [each for each in found if each.benchmark == TABLE_BENCHMARK and each.name == name]
            found = (
                own if len(own) == 1 else found
            )  # an earlier table's, whose answers could not join the run
        if len(found) > 1:
            examples = ", ".join(each.full_name for each in found[:3])
            advice = "Use one of these names, or say which system with --system or a column “system”"
            self._refuse(row.problem(f"“{name}” fits {len(found)} items ({examples}). {advice}"))
        elif found:
            self._known_ids.add(found[0].id)
            return found[0], ()
        elif self._catalog.withdrawn.has_item(name, system):
            self.unknown.append(row.problem(f"“{name}” is withdrawn; restore it, and import this again"))
        elif self._table.makes_items:
            return self._make(row, system)
        else:
            whose = f" of “{system}”" if system else ""
            self.unknown.append(row.problem(f"the project has no item {name}{whose}; import the run first"))
        return None

    def _make(self, row: LabelRow, system: str) -> tuple[NamedItem, _Making]:
        """Graders see the task's key, so the system is taken off it."""
        name = composed(row.item)
        case = without_system(name, system)
        key = composed(row.cluster) or case
        instruction = (
            self._instructions.setdefault(key, row.instruction) if self._table.has_instructions else ""
        )
        if row.instruction not in ("", instruction):
            advice = "If that column is no task's instruction, give --column other=HEADER"
            self._refuse(row.problem(f"an earlier row gives “{key}” another instruction. {advice}"))
        task = self._task(key, instruction)
        attempt = Attempt.of(task, self._system(system)[0] if system else None, run=name)
        item = Item.of(TABLE_BENCHMARK, task, attempt)
        self._made, self._first_made = self._made + 1, self._first_made or name
        self._made_names.add(_likeness(name, system), (self._made, name))
        making = (task.id, instruction, attempt.id, item.sort_key)
        return NamedItem(item.id, TABLE_BENCHMARK, item.level, key, case, system, name), making

    def _records(self, item: NamedItem, *making: str) -> list[object]:
        task_id, instruction, attempt_id, sort_key = making
        named = self._system(item.system) if item.system else ()
        return [
            Task(task_id, item.cluster, instruction, "", "", {}),
            *named,
            Attempt(attempt_id, task_id, named[0].id if named else None),
            Item(item.id, TABLE_BENCHMARK, item.level, task_id, attempt_id, None, None, None, sort_key),
            Fact.of(item.id, NAME, item.name),
        ]

    def _check_clusters(self, item: NamedItem, made_from: LabelRow, rows: list[LabelRow]) -> None:
        for row in filter(_CLUSTER, rows):
            if composed(row.cluster) != item.cluster:
                clusters = f"“{row.cluster}” here, but “{item.cluster}” on line {made_from.line}"
                self._refuse(row.problem(f"the cluster of “{item.name}” is {clusters}"))

    def _note(self, item: NamedItem, rows: list[LabelRow]) -> None:
        """What the rows say of the item itself."""
        if categories := {composed(row.category) for row in rows if row.category}:
            self._categorised.add(item.id, (item.name, categories))
        pictures = self._table.pictures
        if pictures and item.benchmark != TABLE_BENCHMARK and any(row.number in pictures for row in rows):
            self._unused_pictures.add(item.id)

    def _settle_categories(self) -> None:
        written = Counter[str]()
        for said in self._categorised.groups():
            written.update(given := {each for _, categories in said for each in categories})
            if len(set(map(name_key, given))) > 1:
                self._mixed.append(said[0][0])
        self._categories = Spellings((), written)

    def _pictures(self, rows: Iterable[LabelRow]) -> list[AnnotatedPicture]:
        found: dict[str, AnnotatedPicture] = {}
        for row in rows:
            for each in self._table.pictures.get(row.number, ()):
                picture = AnnotatedPicture(
                    row.item, path=each.name, file=row.file, line=row.line, load=each.load
                )
                found.setdefault(each.name, picture)
        return list(found.values())

    def _similar_names(self) -> Iterator[str]:
        """These are queried and not merged, since ids such as `aB3` and `Ab3` may well be two."""
        for each in self._catalog.items.values():
            self._made_names.add(_likeness(each.name, each.system), (0, each.name))
        similar = []
        for alike in (each for each in self._made_names.groups(by_key=True) if len(each) > 1):
            first = alike[-1][1] if alike[-1][0] == 0 else alike[0][1]
            similar += [(number, first, name) for number, name in alike if number and name != first]
        if similar:
            more = f" (and {counted(len(similar) - 1, 'more pair')})" if len(similar) > 1 else ""
            yield (
                "“{}” and “{}”".format(*min(similar)[1:]) + f"{more} differ only in letter case or spacing, "
                "and are taken for two items. If they are one, spell them alike."
            )


def _named_system(name: str) -> tuple[System, Fact]:
    system = System.of(name)
    return system, Fact.of(system.id, NAME, name)


def _likeness(name: str, system: str) -> str:
    return f"{name_key(name)}\n{system}"
