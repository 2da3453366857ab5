"""Reading a project into a `Study`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np

from ...judge.causes import NOT_LOADED, TESTER_FAILED
from ...judge.denials import could_not_run
from ...judge.facts import CATEGORY, NOT_RUN, NOTICE
from ...judge.judgments import Rater
from ...judge.naming import Asked, questions_by_name
from ...judge.protocol import Protocol
from ...judge.questions import Question
from ...judge.rulings import standing
from ...judge.stats.figure import MISSING, Ints, Mask
from ...judge.teamwork import Ruling
from ...storage.queries import denials, facts, judgments, levels, protocols, ratings, rulings
from ...storage.queries.ratings import Ratings
from ...storage.rows import Db, get_all
from ...storage.store import Store
from . import audit, ensembles, examples
from .cases import case_numbers
from .facts import AUDIT, ENSEMBLE, LOCKED_USE, SPLIT
from .items import NO_SYSTEM, Factor, Items
from .revisions import Revisions
from .scales import CountingScale
from .study import UNGRADABLE, QuestionSheet, RaterAnswers, Rulings, Split, Study


def load_study(store: Store, *, task_ids: Sequence[str] | None = None) -> Study:
    """A few `task_ids` are quick to read, for showing their items while the whole is on its way."""
    project_id = store.project_id()
    with store.read() as db, ThreadPoolExecutor(1, "answers") as helper:
        in_force, faulty = protocols.in_force(db), rulings.excluded_items(db)
        asked, raters = _asked(in_force), judgments.raters(db)
        answers = helper.submit(_read_answers, store, asked, raters, task_ids)
        tuning = facts.value(db, project_id, SPLIT)
        if tuning is not None:  # a merge may have brought another copy's split
            tuning = [*tuning, *examples.tasks_shown(raters)]
        items = _items(db, tuning, task_ids)
        made = rulings.as_made(db, among=None if task_ids is None else items.ids)
        ruled = rulings.fresh_among(db, made)
        if faulty:
            items = items[np.flatnonzero([item_id not in faulty for item_id in items.ids])]
        sheets, wrong_turns = _Sheets(db, asked, raters, items, answers.result(), ruled).all()
        return Study(
            PurePath(store.location.partition("?")[0]).stem,
            sheets,
            in_force,
            facts.value(db, project_id, NOTICE),
            None if tuning is None else _split(db, items),
            excluded=Counter(faulty.values()),
            faulty_cases=frozenset(rulings.faulty_cases(db)),
            outdated=_outdated(db, in_force, made, ruled),
            wrong_turns=wrong_turns,
        )


def locked_uses(db: Db) -> tuple[Mapping[str, Any], ...]:
    return tuple(sorted(facts.values(db, LOCKED_USE).values(), key=lambda use: use["at_ms"]))


def _items(db: Db, tuning: Sequence[str] | None, task_ids: Sequence[str] | None) -> Items:
    """In review order."""
    columns, categories, not_run = (
        ratings.items(db, task_ids),
        ratings.categories(db),
        facts.values(db, NOT_RUN),
    )
    task, check, system = map(Factor.of, (columns.task_ids, columns.check_ids, columns.system_ids))
    level = Factor.of(columns.levels)
    rivals = ratings.rival_systems(db) if "pair" in level.names else {}
    names = {each: f"system {each[:6]}" for each in (*system.names, *rivals.values())}
    names |= facts.system_names(db)
    system, rival = system.renamed(names, blank=NO_SYSTEM), _of_few(columns.ids, rivals).renamed(names)
    task_category = task.renamed(categories)
    if of_tables := facts.values(db, CATEGORY):
        pairs = zip(columns.task_ids, columns.ids, strict=True)
        task_category = Factor.of(
            [categories.get(task_id) or of_tables.get(each, "") for task_id, each in pairs]
        )
    pages = _of_few(
        columns.ids,
        {each: "denied" if could_not_run(met) else "runs" for each, met in denials.of_items(db).items()},
    )
    items = Items(
        np.array(columns.ids, object),
        np.array(columns.attempt_ids, object),
        Factor.of(columns.benchmarks),
        level,
        task,
        check,
        case_numbers(db, columns, level, task, check, system, rival),
        system,
        rival,
        task_category,
        check.renamed(categories),
        _of_few(columns.ids, not_run),
        pages.where("denied"),
        pages.where("runs"),
        np.zeros(len(columns.ids), bool) if tuning is None else ~task.where(*tuning),
    )
    return items[columns.order()]


def _of_few(item_ids: Sequence[str], names: Mapping[str, str]) -> Factor:
    """Most projects have no such names at all."""
    if not names:
        return Factor((), np.full(len(item_ids), MISSING))
    return Factor.of([names.get(item_id, "") for item_id in item_ids])


def _split(db: Db, items: Items) -> Split:
    tuning, locked = (len(np.unique(items.clusters[side])) for side in (~items.locked, items.locked))
    return Split(tuning, locked, locked_uses(db))


def _outdated(
    db: Db,
    in_force: Mapping[str, Protocol],
    made: Mapping[rulings.Place, list[Ruling]],
    fresh: Mapping[rulings.Place, Ruling],
) -> dict[str, int]:
    asked = {question.id for protocol in in_force.values() for question in protocol.questions.values()}
    ruled = [place for place, some in made.items() if standing(some)]
    wordings = get_all(db, Question)  # type: ignore[type-abstract]
    earlier = sorted({question.id for question in wordings} - asked)
    return {
        "stale_rulings": sum(place[1] in asked and place not in fresh for place in ruled),
        "rulings_under_an_earlier_wording": sum(question_id not in asked for _, question_id in ruled),
        "answers_under_an_earlier_wording": ratings.count_answers(db, earlier),
    }


def _asked(in_force: Mapping[str, Protocol]) -> dict[str, Asked]:
    """By name, the questions whose answers can be counted."""
    named = questions_by_name(in_force).items()
    return {name: asked for name, asked in named if any(each.is_counted for _, each in asked.values())}


def _question_ids(asked: Mapping[str, Asked]) -> list[str]:
    return sorted({question.id for each in asked.values() for _, question in each.values()})


def _read_answers(
    store: Store, asked: Mapping[str, Asked], raters: list[Rater], task_ids: Sequence[str] | None
) -> Ratings:
    """Beside the reading of the items. Answers about an item or by a rater that is newer are ignored."""
    with store.read() as db:
        return ratings.answers(db, _question_ids(asked), [rater.id for rater in raters], task_ids)


class _Sheets:
    """Deals the project's answers out to a sheet for each question."""

    def __init__(
        self,
        db: Db,
        asked: Mapping[str, Asked],
        raters: list[Rater],
        items: Items,
        found: Ratings,
        ruled: Mapping[rulings.Place, Ruling],
    ) -> None:
        self._db, self._asked, self._raters, self._items, self._ratings = db, asked, raters, items, found
        self._question_ids, self._rulings = _question_ids(asked), ruled
        self._is_added = _of_few(items.ids.tolist(), dict.fromkeys(levels.added_ids(db), "added")).named
        self._item_of_row = np.where(found.rater < 0, -1, found.items_among(items.ids.tolist()))

    def all(self) -> tuple[dict[str, QuestionSheet], dict[str, Mapping[str, QuestionSheet]]]:
        """`Study.sheets` and `Study.wrong_turns`."""
        sheets: dict[str, QuestionSheet] = {}
        wrong_turns: dict[str, Mapping[str, QuestionSheet]] = {}
        for name, asked in self._asked.items():
            if (versions := self._versions(asked)).max(initial=MISSING) == MISSING:
                continue
            whole, parts = self._sheets(name, versions)
            if whole:
                sheets[name] = replace(whole, aspects={each.name: each for each in parts.values()})
            elif any(each.people or each.judges for each in parts.values()):
                wrong_turns[name] = parts
        return sheets, wrong_turns

    def _versions(self, asked: Asked) -> Ints:
        """For each item, the position of the question's version that it is asked, or `MISSING`."""
        items, versions = self._items, np.full(len(self._items), MISSING)
        for benchmark, (_, question) in asked.items():
            is_asked = items.level.where(question.per) if question.per else ~self._is_added
            versions[items.benchmark.where(benchmark) & is_asked] = self._question_ids.index(question.id)
        return versions

    def _sheets(self, name: str, versions: Ints) -> tuple[QuestionSheet | None, dict[str, QuestionSheet]]:
        """One of the whole answers, if they lie on a scale, and one of each of their parts."""
        asked, wanted, found = self._asked[name], versions != MISSING, self._ratings
        places = np.where(wanted, wanted.cumsum() - 1, -1)
        items, place_of_row = self._items[np.flatnonzero(wanted)], places[self._item_of_row]
        rows = np.flatnonzero(np.append(versions, MISSING)[self._item_of_row] == found.question)
        ruled = self._ruled(versions, places)
        given = [
            found.value.distinct[value] for value in np.flatnonzero(np.bincount(found.value.codes[rows]))
        ]
        given += [ruling.value for ruling in ruled.values()]
        whole = CountingScale.of(asked, given)
        scores = {
            (benchmark, score_name): score
            for benchmark, (protocol, _) in asked.items()
            for score_name, score in protocol.scores.items()
            if score.question == whole.asked.name
        }

        def sheet_on(scale: CountingScale) -> QuestionSheet:
            revisions = Revisions(found, rows, place_of_row, len(items), scale)
            answers = revisions.current(self._raters)
            sheet = QuestionSheet(
                f"{name}.{scale.aspect}" if scale.aspect else name,
                scale.question,
                tuple(dict.fromkeys(each.id for _, each in asked.values())),
                {} if scale.aspect else scores,
                items,
                _by_name([each for each in answers if each.rater.kind == "human"]),
                _by_name([_as_judge(each, items) for each in answers if each.rater.kind == "model"]),
                _rulings(ruled, scale, revisions.tried()),
                np.zeros(len(items), bool),
                implied_by=scale.asked if scale.is_implied else None,
            )
            return self._completed(sheet, name)

        parts = {str(each.aspect): sheet_on(each) for each in whole.aspects(given)}
        return sheet_on(whole) if whole.question.labels else None, parts

    def _completed(self, sheet: QuestionSheet, question_name: str) -> QuestionSheet:
        """With what follows from its answers: ensembles, the audit, and what is unfit for comparing."""
        drawn = (facts.value(self._db, question_name, AUDIT) or {}).get("items", [])
        return replace(
            sheet,
            people={name: _compared_on(each, sheet.gradable) for name, each in sheet.people.items()},
            judges={**sheet.judges, **ensembles.answers(sheet, facts.values(self._db, ENSEMBLE))},
            audited=audit.reached(sheet, drawn),
            audit_size=len(drawn),
        )

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {item_id: position for position, item_id in enumerate(self._items.ids)}

    def _ruled(self, versions: Ints, places: Ints) -> dict[int, Ruling]:
        """By place in the sheet."""
        return {
            int(places[at]): ruling
            for (item_id, question_id), ruling in self._rulings.items()
            if (at := self._positions.get(item_id)) is not None
            and versions[at] != MISSING
            and self._question_ids[versions[at]] == question_id
        }


def _rulings(ruled: Mapping[int, Ruling], scale: CountingScale, tried: Mask) -> Rulings:
    codes, numbers, causes = (
        np.full(len(tried), MISSING),
        np.full(len(tried), np.nan),
        np.full(len(tried), MISSING),
    )
    excuses = (NOT_LOADED, TESTER_FAILED)
    for place, ruling in ruled.items():
        code, number = scale.place(ruling.value)
        is_tester_s = ruling.cause == TESTER_FAILED and code < scale.top and not tried[place]
        codes[place], numbers[place] = (
            (UNGRADABLE, np.nan) if is_tester_s or np.isnan(number) else (code, number)
        )
        if codes[place] == UNGRADABLE and ruling.cause in excuses:
            causes[place] = excuses.index(ruling.cause)
    return Rulings(codes, numbers, Factor(excuses, causes))


def _as_judge(judge: RaterAnswers, items: Items) -> RaterAnswers:
    """Without its examples. Once a page runs, its earlier "could not test" keeps the item from no figure."""
    lapsed = items.mended & judge.excuse.where(NOT_LOADED)
    excuse = Factor(judge.excuse.names, np.where(lapsed, MISSING, judge.excuse.codes))
    return examples.without(replace(judge, excuse=excuse), examples.shown_to(judge.rater, items))


def _compared_on(person: RaterAnswers, gradable: Mask) -> RaterAnswers:
    if gradable.all():
        return person
    blind, independent = (np.where(gradable, codes, MISSING) for codes in (person.blind, person.independent))
    return replace(person, blind=blind, independent=independent)


def _by_name(answers: list[RaterAnswers]) -> dict[str, RaterAnswers]:
    """Raters that share a name are told apart by the start of their ids."""
    uses = Counter(each.rater.name for each in answers)
    return {
        each.rater.name + (f"@{each.rater.id[:6]}" if uses[each.rater.name] > 1 else ""): each
        for each in answers
    }
