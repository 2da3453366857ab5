"""Reading a project into a `Study`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np

from ...judge.causes import NOT_LOADED
from ...judge.facts import NOT_RUN, NOTICE
from ...judge.protocol import Protocol
from ...judge.questions import Question
from ...judge.stats.figure import MISSING, Ints, Mask
from ...judge.teamwork import Ruling
from ...storage.queries import facts, judgments, protocols, ratings, rulings
from ...storage.rows import Db
from ...storage.store import Store
from . import audit, ensembles
from .facts import AUDIT, ENSEMBLE, LOCKED_USE, SPLIT
from .revisions import current_answers
from .study import NO_SYSTEM, UNGRADABLE, Answers, Factor, Items, Sheet, Split, Study

_Asked = dict[str, tuple[Protocol, Question]]
"""By benchmark."""
_Rulings = Mapping[rulings.Place, Ruling]


def load_study(store: Store) -> Study:
    project_id = store.project_id()
    with store.read() as db:
        in_force, ruled, faulty = protocols.in_force(db), rulings.fresh(db), rulings.excluded_items(db)
        tuning = facts.value(db, project_id, SPLIT)
        items = _items(db, tuning)
        if faulty:
            items = items[np.flatnonzero([item_id not in faulty for item_id in items.ids])]
        sheets = {name: _sheet(db, name, asked, items, ruled) for name, asked in _asked(in_force).items()}
        return Study(
            PurePath(store.location).stem,
            {name: sheet for name, sheet in sheets.items() if len(sheet.items)},
            in_force,
            facts.value(db, project_id, NOTICE),
            None if tuning is None else _split(db, items),
            excluded=Counter(faulty.values()),
        )


def _items(db: Db, tuning: Sequence[str] | None) -> Items:
    columns, categories, not_run = ratings.items(db), ratings.categories(db), facts.values(db, NOT_RUN)
    task, check, system = (
        Factor.of(ids) for ids in (columns.task_ids, columns.check_ids, columns.system_ids)
    )
    names = {system_id: f"system {system_id[:6]}" for system_id in system.names} | facts.system_names(db)
    return Items(
        np.array(columns.ids, object),
        Factor.of(columns.benchmarks),
        Factor.of(columns.levels),
        task,
        check,
        system.renamed(names, blank=NO_SYSTEM),
        task.renamed(categories),
        check.renamed(categories),
        Factor.of([not_run.get(item_id, "") for item_id in columns.ids]),
        np.zeros(len(columns.ids), bool) if tuning is None else ~task.where(*tuning),
    )


def _split(db: Db, items: Items) -> Split:
    tuning, locked = (len(np.unique(items.clusters[side])) for side in (~items.locked, items.locked))
    return Split(tuning, locked, locked_uses(db))


def locked_uses(db: Db) -> tuple[Mapping[str, Any], ...]:
    return tuple(use for _, use in sorted(facts.values(db, LOCKED_USE).items()))


def _asked(in_force: Mapping[str, Protocol]) -> dict[str, _Asked]:
    """Questions by name. Benchmarks share one if they offer the same answers; else the later is qualified."""
    found: dict[str, _Asked] = {}
    for benchmark, protocol in in_force.items():
        for name, question in protocol.questions.items():
            if question.labels:
                clash = any(other.labels != question.labels for _, other in found.get(name, {}).values())
                found.setdefault(f"{name} ({benchmark})" if clash else name, {})[benchmark] = (
                    protocol,
                    question,
                )
    return found


def _sheet(db: Db, name: str, asked: _Asked, everything: Items, ruled: _Rulings) -> Sheet:
    wanted = np.zeros(len(everything), bool)
    for benchmark, (_, question) in asked.items():
        levels = (question.per,) if question.per else everything.level.names
        wanted |= everything.benchmark.where(benchmark) & everything.level.where(*levels)
    items = everything[np.flatnonzero(wanted)]
    places = dict(zip(items.ids.tolist(), range(len(items)), strict=True))
    versions = {question.id: question for _, question in asked.values()}
    version_of = items.benchmark.renamed(
        {benchmark: question.id for benchmark, (_, question) in asked.items()}
    )
    question = next(iter(versions.values()))
    found = (
        current_answers(rater, ratings.of_rater(db, rater.id, list(versions)), question, places, version_of)
        for rater in judgments.raters(db)
    )
    answers = [each for each in found if each]
    people = _by_name([each for each in answers if each.rater.kind == "human"])
    judges = _by_name([each for each in answers if each.rater.kind == "model"])
    scores = {
        (benchmark, score_name): score
        for benchmark, (protocol, _) in asked.items()
        for score_name, score in protocol.scores.items()
        if score.question == question.name
    }
    settled = _ruled(db, ruled, question, places, version_of)
    sheet = Sheet(
        name, question, tuple(versions), scores, items, people, judges, *settled, np.zeros(len(items))
    )
    drawn = facts.value(db, name, AUDIT)
    return replace(
        sheet,
        judges=judges | ensembles.answers(sheet, facts.values(db, ENSEMBLE)),
        audited=audit.reached(sheet, drawn, places),
        added_since_audit=max(0, int(audit.eligible(sheet).sum()) - drawn["population"]) if drawn else 0,
    )


def _ruled(
    db: Db, ruled: _Rulings, question: Question, places: Mapping[str, int], version_of: Factor
) -> tuple[Ints, Mask]:
    """The rulings as codes, and the items that we could not load."""

    def place_of(item_id: str, question_id: str) -> int | None:
        place = places.get(item_id)
        return (
            place if place is not None and version_of.names[version_of.codes[place]] == question_id else None
        )

    codes, not_loaded = np.full(len(places), MISSING), np.zeros(len(places), bool)
    for item_id, question_id in ratings.abstentions(db, NOT_LOADED):
        if (place := place_of(item_id, question_id)) is not None:
            not_loaded[place] = True
    for (item_id, question_id), ruling in ruled.items():
        if (place := place_of(item_id, question_id)) is not None:
            codes[place] = question.labels.index(ruling.value) if ruling.status == "answered" else UNGRADABLE
            not_loaded[place] |= ruling.cause == NOT_LOADED
    return codes, not_loaded


def _by_name(answers: list[Answers]) -> dict[str, Answers]:
    """Versions of a judge that share a name are told apart by the start of their ids."""
    uses = Counter(each.rater.name for each in answers)
    return {
        each.rater.name + (f"@{each.rater.id[:6]}" if uses[each.rater.name] > 1 else ""): each
        for each in answers
    }
