"""How far people agree with each other, by their blind answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...judge.stats.confusion import Confusion
from ...judge.stats.figure import MISSING, Figure, Ints
from ...judge.stats.panel import Panel
from .study import Sheet

UNORDERED = Figure.undefined("the labels have no order")


@dataclass(frozen=True)
class People:
    agreement: Figure
    alpha_nominal: Figure
    alpha_ordinal: Figure
    alpha_interval: Figure
    fleiss_kappa: Figure
    ac1: Figure
    ac2_quadratic: Figure
    counts: Mapping[str, Mapping[str, int]]
    """Of each person's labels."""
    unresolved: int
    not_blind: int
    """Answers left out because they were only given after seeing the system or others' answers."""


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    agreement: Figure
    kappa: Figure
    kappa_linear: Figure
    kappa_quadratic: Figure
    confusion: Ints


def among_people(sheet: Sheet) -> People:
    panel = Panel(sheet.blind_votes, sheet.items.clusters)
    ordered = sheet.ordered
    return People(
        panel.agreement(),
        panel.alpha_nominal(),
        panel.alpha_ordinal() if ordered else UNORDERED,
        panel.alpha_interval(sheet.values) if sheet.scorable else UNORDERED,
        panel.fleiss(),
        panel.gwet(),
        panel.gwet("quadratic") if ordered else UNORDERED,
        {name: _counts(sheet, person.blind) for name, person in sheet.people.items()},
        int(sheet.unresolved.sum()),
        sum(int((person.answered & (person.blind == MISSING)).sum()) for person in sheet.people.values()),
    )


def pairs_of_people(sheet: Sheet) -> list[Pair]:
    """Each two people who share an item."""
    tables = (
        Confusion(a.blind, b.blind, sheet.items.clusters, sheet.labels, names=(first, second))
        for (first, a), (second, b) in combinations(sheet.people.items(), 2)
    )
    return [
        Pair(*table.names, table.agreement(), *kappas(table, ordered=sheet.ordered), table.counts)
        for table in tables
        if table.n
    ]


def kappas(table: Confusion, *, ordered: bool) -> tuple[Figure, Figure, Figure]:
    """Plain, linear and quadratic."""
    if not ordered:
        return table.kappa(), UNORDERED, UNORDERED
    return table.kappa(), table.kappa("linear"), table.kappa("quadratic")


def _counts(sheet: Sheet, codes: Ints) -> dict[str, int]:
    counts = np.bincount(codes[codes != MISSING], minlength=len(sheet.labels))
    return dict(zip(sheet.labels, counts.tolist(), strict=True))
