"""The names that a labels table may use for a project's items, raters and questions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from functools import cached_property
from itertools import chain

from ...judge.errors import ProofdeskError
from ...judge.judgments import Rater, RaterKind
from ...judge.naming import qualified_name, questions_by_name
from ...judge.questions import Question
from ...judge.records import TABLE_BENCHMARK, Item, Level
from ...judge.spelling import composed, name_key, tidied
from ...storage.queries import imported, judgments, levels, protocols, raters, systems
from ...storage.queries.names import NamedItem, named_items, qualified, without_system
from ...storage.rows import Db, get_all, stored_ids
from ...storage.withdrawal import marks
from .after_withdrawal import WithdrawnNames

_ItemIndex = dict[str, list[NamedItem]]


class ItemNames:
    def __init__(self, items: Collection[NamedItem]) -> None:
        self._items = items
        self._indexes: dict[Callable[[str], str], tuple[_ItemIndex, _ItemIndex]] = {}

    def called(self, name: str, system: str) -> list[NamedItem]:
        """By full name if there are any, else by the name without the system.

        Failing those, the name may be in another Unicode form, and that of a run's item in another case.
        """
        for spelled in (str, composed, name_key) if self._items else ():
            for index in self._indexed(spelled):
                if found := [each for each in index.get(spelled(name), ()) if system in ("", each.system)]:
                    return found
        return []

    def _indexed(self, spelled: Callable[[str], str]) -> tuple[_ItemIndex, _ItemIndex]:
        if spelled not in self._indexes:
            by_name, by_case = self._indexes[spelled] = defaultdict(list), defaultdict(list)
            for each in self._items:
                if spelled is name_key and each.benchmark == TABLE_BENCHMARK:
                    continue  # a table's ids, such as `aB3` and `Ab3`, may well be two
                by_name[spelled(each.name)].append(each)
                by_case[spelled(each.case)].append(each)
                if each.system and each.name != (full := f"{each.case}|{each.system}"):
                    by_case[spelled(full)].append(each)
        return self._indexes[spelled]


class Catalog:
    """Exporting writes these names and importing reads them, so that the one undoes the other."""

    def __init__(self, db: Db) -> None:
        self.items = {each.id: each for each in named_items(db)}
        self.protocols, self.added_ids = protocols.in_force(db), levels.added_ids(db)
        self.questions = {each.id: each for each in get_all(db, Question)}  # type: ignore[type-abstract]
        self.questions |= {q.id: q for each in self.protocols.values() for q in each.questions.values()}
        self.raters = {each.id: each for each in judgments.raters(db)}
        uses = Counter((each.kind, each.name) for each in self.raters.values())
        self.rater_names = {
            each.id: qualified(each.name, each.id)
            if uses[each.kind, each.name] > 1 and each.settings
            else each.name
            for each in self.raters.values()
        }
        self._raters_by_name = raters.by_any_name(db)
        # A table may call a judge's first version by either name, and may have a withdrawn version.
        self._raters_by_name |= {
            (r.kind, name): r
            for r in (*marks.withdrawn(db, Rater), *self.raters.values())
            for name in (r.bare_name, r.numbered_name)
            if r.settings and uses[r.kind, r.name] < 2
        }
        self._raters_by_name |= {(r.kind, self.rater_names[r.id]): r for r in self.raters.values()}
        self.known_raters = set(self._raters_by_name)
        """Each kind and name that the project has or had."""
        self.only_ruled = {self.rater_names.get(each) for each in imported.raters_who_only_ruled(db)}
        """The names under which files have given rulings, and no answers."""
        self.withdrawn = WithdrawnNames(db)
        self._item_names = ItemNames(self.items.values())
        self._before_renaming = _under_earlier_names(db, self.items.values())
        self._asked: dict[tuple[str, str], dict[str, Question]] = {}

    def items_called(self, name: str, system: str) -> list[NamedItem]:
        """By id, or else by name."""
        if name in self.items:
            return [self.items[name]]
        full = f"{without_system(name, system)}|{system}" if system else name
        return self._before_renaming.get(full) or self._item_names.called(name, system)

    def rater(self, kind: RaterKind, name: str) -> Rater:
        """The project's, or else a new one."""
        if (kind, name) not in self._raters_by_name:
            new = self._raters_by_name[kind, name] = Rater.of(kind, name)
            self.raters[new.id] = new
        return self._raters_by_name[kind, name]

    def asked_of(self, item: NamedItem) -> dict[str, Question]:
        """The questions in force, by name."""
        return self._asked_at(item.benchmark, item.level)

    def question_name(self, item: NamedItem, question_id: str) -> str:
        """As in the results. One whose answers do not count, such as an earlier wording, gets its id."""
        if self.is_in_force(item, question_id):
            return self._names_in_force[item.benchmark, question_id]
        return qualified(self.questions[question_id].name, question_id)

    def is_in_force(self, item: NamedItem, question_id: str) -> bool:
        is_current = (item.benchmark, question_id) in self._names_in_force
        return is_current and not self.is_for_others(item, self.questions[question_id])

    def is_for_others(self, item: NamedItem, question: Question) -> bool:
        """Whether the item is there only for other questions, and so in none of this one's figures."""
        return item.id in self.added_ids and not question.applies_to(item.level, is_added=True)

    def is_question_of_run(self, benchmark: str, level: Level, name: str) -> bool:
        return benchmark != TABLE_BENCHMARK and name.casefold() in map(
            str.casefold, self._asked_at(benchmark, level)
        )

    def question_called(self, item: NamedItem, name: str) -> Question | None:
        asked = self.asked_of(item)
        alike = (each for each in asked.values() if tidied(each.name).casefold() == tidied(name).casefold())
        in_full = (each for each in asked.values() if qualified_name(each, item.benchmark) == name)
        found = asked.get(name) or self.earlier_questions.get(name) or next(chain(in_full, alike), None)
        # A table that names no question answers `outcome`, which an agent's run calls `success`.
        return found or (asked.get("success") if name == "outcome" else None)

    def _asked_at(self, benchmark: str, level: Level) -> dict[str, Question]:
        if (key := (benchmark, level)) not in self._asked:
            protocol = self.protocols.get(benchmark)
            self._asked[key] = {each.name: each for each in protocol.asks(level)} if protocol else {}
        return self._asked[key]

    @cached_property
    def earlier_questions(self) -> dict[str, Question]:
        return {qualified(each.name, question_id): each for question_id, each in self.questions.items()}

    @cached_property
    def _names_in_force(self) -> dict[tuple[str, str], str]:
        return {
            (benchmark, question.id): name
            for name, asked in questions_by_name(self.protocols).items()
            for benchmark, (_, question) in asked.items()
        }


def _under_earlier_names(db: Db, items: Collection[NamedItem]) -> _ItemIndex:
    """By `CASE|SYSTEM`, as tables from before a renaming or a merge have them."""
    histories, now = systems.name_histories(db), systems.ids_by_name(db)
    found: _ItemIndex = defaultdict(list)
    for item in items if any(len(names) > 1 for names in histories.values()) else ():
        *earlier, name = histories.get(item.system_id, [""])
        if item.level != "pair":
            case = without_system(item.name.removesuffix(qualified("", item.id)), name)
            for each in {*earlier} - now.keys() if earlier else [name]:
                found[f"{case}|{each}"].append(item)
    return found


def item_id(db: Db, given: str) -> str:
    """Of the item that has this id, or this name in a labels table."""
    if stored_ids(db, Item, [given]):
        return given
    found = Catalog(db).items_called(given, "")
    if len(found) > 1:
        examples = ", ".join(each.full_name for each in found[:3])
        raise ProofdeskError(f"“{given}” fits {len(found)} items ({examples}). Use one of these names.")
    if not found:
        raise ProofdeskError(f"This project has no item {given}.")
    return found[0].id
