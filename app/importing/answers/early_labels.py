"""Labels that were imported before their run: their answers move to the run's items."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ....judge.errors import ProofdeskError
from ....judge.facts import CATEGORY, JOINED, PROTOCOL
from ....judge.judgments import Judgment
from ....judge.questions import Question
from ....judge.records import TABLE_BENCHMARK
from ....judge.spelling import name_key
from ....judge.wording import counted
from ....storage.formats.text import as_text
from ....storage.queries import facts, imported, judgments, protocols, rulings
from ....storage.queries.names import NamedItem, qualified
from ....storage.queries.rulings import Place
from ....storage.rows import Db
from ....storage.store import Store
from ..catalog import Catalog, ItemNames
from ..inference import value_for
from ..report import ImportReport
from .moving import Destination, move_answers


def join_early_labels(store: Store, report: ImportReport, *, is_run: bool) -> None:
    """A dry run has not stored its items, so it counts the names that fit, and cannot check the answers."""
    with store.read() as db:
        benchmarks = protocols.in_force(db).keys()
        if TABLE_BENCHMARK not in benchmarks or not (is_run or len(benchmarks) > 1):
            return
        catalog = Catalog(db)
        planned = list(_planned_items(catalog, report)) if report.dry_run and is_run else []
        pairs = _pairs(db, catalog, planned, report)
    if pairs:
        with store.read() if report.dry_run else store.write() as db:
            _join(db, catalog, pairs, report)


def _planned_items(catalog: Catalog, report: ImportReport) -> Iterator[NamedItem]:
    stored = {
        (each.system, each.case) for each in catalog.items.values() if each.benchmark != TABLE_BENCHMARK
    }
    for system, cases in report.cases.items():
        for case in (each for each in cases if (system, each) not in stored):
            yield NamedItem("", "", "attempt", case, case, system, f"{case}|{system}")


def _pairs(
    db: Db, catalog: Catalog, planned: list[NamedItem], report: ImportReport
) -> list[tuple[NamedItem, NamedItem]]:
    """Each item that a table made, with the one item of a run that has its name."""
    of_runs = [*planned, *(each for each in catalog.items.values() if each.benchmark != TABLE_BENCHMARK)]
    names, systems = ItemNames(of_runs), {name_key(each.system): each.system for each in of_runs}
    pictured = imported.items_with_turns(db, TABLE_BENCHMARK)
    own = (
        each
        for each in catalog.items.values()
        if each.benchmark == TABLE_BENCHMARK and each.id not in pictured
    )
    found = []
    for each in own:
        name = each.name.removesuffix(qualified("", each.id))  # which tells it from the run's own item
        found.append((each, names.called(name, systems.get(name_key(each.system), each.system))))
    if unclear := [each for each, fitting in found if len(fitting) > 1]:
        report.notes.append(
            f"Earlier labels of {counted(len(unclear), 'item')}, such as “{unclear[0].name}”, fit several "
            "items and join none. Import their table again with --system."
        )
    return [(each, fitting[0]) for each, fitting in found if len(fitting) == 1]


def _join(db: Db, catalog: Catalog, pairs: list[tuple[NamedItem, NamedItem]], report: ImportReport) -> None:
    said: dict[str, list[Judgment]] = defaultdict(list)
    for each in judgments.current(db, (item.id for pair in pairs for item in pair if item.id)).values():
        said[each.item_id] += [each] if each.status != "retracted" else []
    ruled: dict[str, list[tuple[str, Any]]] = defaultdict(list)
    for (item_id, question_id), ruling in rulings.fresh(db).items():
        ruled[item_id].append((question_id, ruling.value))
    moves: dict[Place, Destination] = {}
    joined: dict[str, str] = {}
    faults: dict[str, str] = {}
    unnamed = {own.id: to for own, to in pairs if not own.system and name_key(own.name) == name_key(to.case)}
    claimed = {*facts.values(db, JOINED).values(), *(to.id for own, to in pairs if own.id not in unnamed)}
    for own, target in sorted(pairs, key=lambda pair: pair[0].id in unnamed):
        values = [*((each.question_id, each.value) for each in said[own.id]), *ruled[own.id]]
        try:
            found = _moves(catalog, own, target, values) if target.id else {}
            for name in (catalog.rater_names[each.rater_id] for each in said[own.id]):
                if catalog.is_question_of_run(target.benchmark, target.level, name):
                    raise ProofdeskError(f"“{name}” is a question of the run, but was taken for a rater")
            _check_no_clash(catalog, found, said[own.id], said[target.id])
        except ProofdeskError as error:
            faults[own.id] = f"“{own.name}”: {error}"
        else:
            moves |= found
            joined[own.id] = target.id
            said[target.id] += (_as_moved(each, found) for each in said[own.id] if found)
    # Labels with no system that contradict a system's own table are about another one, even where they agree.
    if others := {to.system for own_id, to in unnamed.items() if own_id not in joined and to.id in claimed}:
        apart = {own_id for own_id, to in unnamed.items() if to.system in others}
        joined = {own_id: target_id for own_id, target_id in joined.items() if own_id not in apart}
        moves = {place: to for place, to in moves.items() if place[0] not in apart}
        report.notes.append(
            f"Earlier labels of {counted(len(apart), 'item')} name no system, and differ from those of "
            f"“{min(others)}”, so they join no run. Import their table again with --system."
        )
        faults = {own_id: why for own_id, why in faults.items() if own_id not in apart}
    report.joined += len(joined)
    if faults:
        report.notes.append(
            f"Earlier labels of {counted(len(faults), 'item')} stay apart from the run, such as "
            f"{next(iter(faults.values()))}. Correct their table and import it again, with --revise."
        )
    if not report.dry_run:
        move_answers(db, moves)
        _retire(db, catalog, joined)


def _moves(
    catalog: Catalog, own: NamedItem, target: NamedItem, values: Sequence[tuple[str, Any]]
) -> dict[Place, Destination]:
    """`values` come with their question's id. Raises `ProofdeskError` if one does not suit the run."""
    moves = {}
    for question_id, value in values:
        name = catalog.questions[question_id].name
        question = catalog.question_called(target, name)
        if not catalog.is_in_force(own, question_id):
            moves[own.id, question_id] = Destination(target.id, question_id)  # an earlier wording stays one
        elif question and not catalog.is_for_others(target, question):
            if value is not None:
                question.check(value_for(question, as_text(value)))
            moves[own.id, question_id] = Destination(target.id, question.id, partial(_spelled, question))
        else:
            raise ProofdeskError(f"the run's item has no question “{name}”")
    return moves


def _check_no_clash(
    catalog: Catalog, moves: dict[Place, Destination], own: list[Judgment], there: list[Judgment]
) -> None:
    values = {each.cell: each.value for each in there}
    for moved in (_as_moved(each, moves) for each in own if moves):
        if values.get(moved.cell, moved.value) != moved.value:
            raise ProofdeskError(f"{catalog.rater_names[moved.rater_id]} answers the run's item otherwise")


def _as_moved(said: Judgment, moves: dict[Place, Destination]) -> Judgment:
    return moves[said.item_id, said.question_id].moved(said)


def _spelled(question: Question, value: Any) -> Any:
    read = value_for(question, as_text(value))
    return question.check(read) if question.accepts(read) else None


def _retire(db: Db, catalog: Catalog, joined: dict[str, str]) -> None:
    """The tables' own protocol goes with the last of their items."""
    for own_id, category in facts.values(db, CATEGORY, joined).items():
        facts.revise(db, joined[own_id], CATEGORY, category)
    for own_id, target_id in joined.items():
        facts.revise(db, own_id, JOINED, target_id)
    if all(each.benchmark != TABLE_BENCHMARK or each.id in joined for each in catalog.items.values()):
        facts.revise(db, TABLE_BENCHMARK, PROTOCOL, None)
