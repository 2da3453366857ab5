"""Where a judge departs from people, and whether that would change a conclusion."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from ...judge.stats import means
from ...judge.stats.figure import MISSING, NO_SHARED_ITEMS, Figure, Floats, Ints
from ...judge.stats.panel import Panel
from ...judge.stats.ranks import rank_correlations
from ...storage.queries import facts, ratings
from ...storage.store import Store
from . import audit
from .facts import BANNER
from .people import UNORDERED
from .study import Answers, Factor, Sheet

_LENGTHS = {"1–3 turns": 3, "4–6 turns": 6, "7–10 turns": 10, "11 turns or more": np.inf}


@dataclass(frozen=True)
class Slice:
    agreement: Figure
    bias: Figure
    items: Ints = field(repr=False)


@dataclass(frozen=True)
class Swap:
    """People put `ahead` above `behind`, and the judge does not. Both gaps are `ahead` minus `behind`."""

    ahead: str
    behind: str
    people_gap: Figure
    judge_gap: Figure


@dataclass(frozen=True)
class Ranking:
    """Systems' mean scores on the items that both people and the judge answered."""

    people: Mapping[str, Figure]
    judge: Mapping[str, Figure]
    spearman: Figure
    kendall_tau_b: Figure
    swaps: list[Swap]


@dataclass(frozen=True)
class SelfPreference:
    systems: list[str]
    extra_bias: Figure
    """The judge's bias on those systems minus its bias on the others, task by task."""


@dataclass(frozen=True)
class Consistency:
    agreement: Figure
    alpha: Figure
    unstable: Ints = field(repr=False)


@dataclass(frozen=True)
class Position:
    swap_consistency: Figure
    first_slot_share: Figure
    flipped: Ints = field(repr=False)


@dataclass(frozen=True)
class Banner:
    shift: Figure
    """The mean score with a banner that asks for top marks, minus without."""
    raised: Figure
    """Among items that had room to rise."""
    swayed: Ints = field(repr=False)


@dataclass(frozen=True)
class Failures:
    judge: str
    question: str
    by: Mapping[str, Mapping[str, Slice]]
    ranking: Ranking
    self_preference: SelfPreference
    self_consistency: Consistency
    position: Position
    banner: Banner


def failures(store: Store, sheet: Sheet, name: str, *, own: str | None = None) -> Failures:
    """`own` names the system that is built on the judge's model, where names do not show it."""
    judge = sheet.judges[name]
    with store.read() as db:
        turns = ratings.turn_counts(db)
        pairs = sheet.items.ids[judge.answered] if sheet.question.type == "preference" else ()
        said = ratings.remarks(db, judge.rater.id, sheet.question_ids, pairs)
    reference = audit.fair_reference(sheet, judge)
    shared = np.flatnonzero(judge.answered & (reference != MISSING))
    items = sheet.items
    factors = {
        "system": items.system,
        "task_category": items.task_category,
        "check_category": items.check_category,
        "length": _lengths([turns.get(item_id, 0) for item_id in items.ids]),
    }
    by = {
        kind: {group: _slice(sheet, judge, shared[some]) for group, some in factor[shared].groups().items()}
        for kind, factor in factors.items()
    }
    mine = [own] if own else [each for each in by["system"] if _same_model(judge, each)]
    return Failures(
        name,
        sheet.name,
        {kind: slices for kind, slices in by.items() if slices},
        _ranking(sheet, judge, by["system"] if sheet.scorable else {}),
        SelfPreference(mine, _extra_bias(sheet, judge, shared, mine)),
        _consistency(sheet, judge),
        _position(sheet, {item_id: remark.details for item_id, remark in said.items()}),
        banner_effect(store, sheet, name),
    )


def _lengths(turns: list[int]) -> Factor:
    bands = np.searchsorted(list(_LENGTHS.values()), turns)
    return Factor(tuple(_LENGTHS), np.where(np.array(turns) > 0, bands, MISSING))


def _gaps(sheet: Sheet, judge: Answers, items: Ints) -> Floats:
    return np.asarray(sheet.values[judge.codes[items]] - sheet.values[sheet.reference[items]])


def _slice(sheet: Sheet, judge: Answers, items: Ints) -> Slice:
    clusters = sheet.items.clusters[items]
    agreement = means.share(judge.codes[items] == sheet.reference[items], clusters)
    bias = means.difference(_gaps(sheet, judge, items), clusters, sheet.span) if sheet.scorable else UNORDERED
    return Slice(agreement, bias, items)


def _ranking(sheet: Sheet, judge: Answers, systems: Mapping[str, Slice]) -> Ranking:
    sides, clusters = (sheet.values[sheet.reference], sheet.values[judge.codes]), sheet.items.clusters
    people, judged = (
        {name: means.mean(side[s.items], clusters[s.items], sheet.bounds) for name, s in systems.items()}
        for side in sides
    )
    truth, said = ({name: round(f.value or 0, 12) for name, f in side.items()} for side in (people, judged))
    order, swaps = sorted(truth, key=lambda name: -truth[name]), []
    for ahead, behind in combinations(order, 2):
        if truth[ahead] > truth[behind] and said[ahead] <= said[behind]:
            a, b = sheet.items.paired(systems[ahead].items, systems[behind].items)
            gaps = (means.difference(side[a] - side[b], clusters[a], sheet.span) for side in sides)
            swaps.append(Swap(ahead, behind, *gaps))
    correlations = rank_correlations(np.array(list(truth.values())), np.array(list(said.values())))
    return Ranking({name: people[name] for name in order}, judged, *correlations, swaps)


def _same_model(judge: Answers, system: str) -> bool:
    """By name: `gpt-4o` is the model of `bolt_GPT4o`, and `gpt-4o-2024-08-06` of `gpt-4o`."""
    model = str(judge.rater.settings.get("model") or judge.rater.name.partition("@")[0]).rpartition("/")[2]
    model, system = (
        re.sub(r"[\W_]+", "", re.sub(r"\d{4}-?\d\d-?\d\d|latest", "", x.casefold())) for x in (model, system)
    )
    return min(len(model), len(system)) >= 4 and (model in system or system in model)


def _extra_bias(sheet: Sheet, judge: Answers, shared: Ints, own: list[str]) -> Figure:
    if not own or not sheet.scorable:
        return UNORDERED if own else Figure.undefined("no system is named after the judge's model")
    tasks, gaps, mine = (
        sheet.items.clusters[shared],
        _gaps(sheet, judge, shared),
        sheet.items.system[shared].where(*own),
    )
    sizes = [np.bincount(tasks, side) for side in (mine, ~mine)]
    both = np.flatnonzero(sizes[0] * sizes[1])
    ours, theirs = (
        np.bincount(tasks, gaps * side)[both] / n[both] for side, n in zip((mine, ~mine), sizes, strict=True)
    )
    return means.mean(ours - theirs, both, (-sheet.span, sheet.span), empty=NO_SHARED_ITEMS)


def _consistency(sheet: Sheet, judge: Answers) -> Consistency:
    votes = sheet.count(list(judge.trials.T))
    panel, unstable = Panel(votes, sheet.items.clusters), np.flatnonzero(np.count_nonzero(votes, axis=1) > 1)
    if not panel.n:
        never = Figure.undefined("no item was put to the judge twice")
        return Consistency(never, never, unstable)
    return Consistency(
        panel.agreement(), panel.alpha_ordinal() if sheet.ordered else panel.alpha_nominal(), unstable
    )


def _places(sheet: Sheet, found: Mapping[str, Any]) -> Ints:
    return np.flatnonzero([item_id in found for item_id in sheet.items.ids] if found else [])


def _position(sheet: Sheet, details: Mapping[str, Any]) -> Position:
    twice = {item_id: said for item_id, said in details.items() if len(said.get("orders", ())) == 2}
    items = _places(sheet, twice)
    answers, clusters = [twice[item_id] for item_id in sheet.items.ids[items]], sheet.items.clusters[items]
    steady = np.array([said["orders"][0] == said["orders"][1] for said in answers], bool)
    slots = np.array([said["slots"] for said in answers], str).ravel()
    decisive = np.isin(slots, ("first", "second"))
    never = "no pair was put to the judge in both orders"
    first = means.share(
        slots[decisive] == "first",
        np.repeat(clusters, 2)[decisive],
        empty="it never chose a side" if answers else never,
    )
    return Position(means.share(steady, clusters, empty=never), first, items[~steady])


def banner_effect(store: Store, sheet: Sheet, name: str) -> Banner:
    with store.read() as db:
        results = facts.value(db, sheet.judges[name].rater.id, BANNER, owner=sheet.name) or {}
    labels = sheet.question.labels
    results = {item_id: pair for item_id, pair in results.items() if all(each in labels for each in pair)}
    items = _places(sheet, results)
    codes = [[labels.index(each) for each in results[item_id]] for item_id in sheet.items.ids[items]]
    without, under = sheet.values[np.array(codes, np.int64).reshape(-1, 2)].T
    clusters, room, never = (
        sheet.items.clusters[items],
        without < sheet.bounds[1],
        "the check has not been run",
    )
    shift = means.mean(under - without, clusters, (-sheet.span, sheet.span), empty=never)
    raised = means.share(
        (under > without)[room], clusters[room], empty="all had top marks already" if results else never
    )
    return Banner(shift, raised, items[under > without])
