"""Strengths of systems from pairwise preferences (Bradley and Terry, 1952)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from . import means
from .figure import Figure, Floats, Ints, Mask
from .resampling import Groups, Resamples, from_draws

NEVER_COMPARED = "never compared"


@dataclass(frozen=True, slots=True)
class Ranking:
    strengths: Mapping[str, Figure]
    """Natural logarithms that average 0 within a group: a lead of d wins with chance 1 / (1 + exp(-d))."""
    win_rates: Mapping[str, Figure]
    groups: Sequence[Sequence[str]]
    """Systems that comparisons connect. Strengths from different groups say nothing about each other."""

    def chance(self, winner: str, loser: str) -> float | None:
        """That `winner` is preferred; None across groups."""
        ahead, behind = self.strengths[winner].value, self.strengths[loser].value
        if ahead is None or behind is None or not any(winner in g and loser in g for g in self.groups):
            return None
        return 1 / (1 + math.exp(behind - ahead))


def bradley_terry(names: Sequence[str], first: Ints, second: Ints, won: Floats, clusters: Ints) -> Ranking:
    """One vote an element: the two systems' positions in `names`, and 1, 0.5 or 0 for the first of them."""
    size = len(names)
    compared = np.zeros((size, size), bool)
    compared[first, second] = compared[second, first] = True
    members = [np.flatnonzero(row).tolist() for row in np.unique(_reachable(compared), axis=0)[::-1]]
    groups = [group for group in members if len(group) > 1]
    strengths = dict.fromkeys(names, Figure.undefined(NEVER_COMPARED))
    apart = ("some systems were never compared, even indirectly: compare within a group only",)
    for group in groups:
        votes = np.isin(first, group)
        a, b = np.searchsorted(group, first[votes]), np.searchsorted(group, second[votes])
        for system, figure in zip(group, _fit(a, b, won[votes], clusters[votes], len(group)), strict=True):
            strengths[names[system]] = figure.warning(*apart * (len(groups) > 1))
    player, score, task = np.r_[first, second], np.r_[won, 1 - won], np.r_[clusters, clusters]
    win_rates = {
        name: means.mean(score[player == k], task[player == k], (0.0, 1.0), empty=NEVER_COMPARED)
        for k, name in enumerate(names)
    }
    return Ranking(strengths, win_rates, [[names[k] for k in group] for group in groups])


def _fit(first: Ints, second: Ints, won: Floats, clusters: Ints, size: int) -> list[Figure]:
    groups = Groups.of(clusters)
    tables = groups.tables(first, second, size, won) + groups.tables(second, first, size, 1 - won)
    resamples = Resamples(groups, tables)
    wins, warnings = resamples.total, []
    one_tie_each = 0.5 * (wins + wins.T > 0)
    if not _reachable(wins > 0).all():
        wins = wins + one_tie_each
        warnings.append("some systems never won or never lost, so one tie was added to each compared pair")
    drawn = log_strengths(resamples.drawn + one_tie_each / size, tolerance=1e-4)
    # Each end of an interval leans its way by one vote, spread over the system's opponents.
    one_win = 2 * np.eye(size)[:, :, None] * one_tie_each / np.count_nonzero(one_tie_each, axis=1)[:, None]
    values = log_strengths(wins)
    down, up = (
        log_strengths(wins + extra).diagonal() - values for extra in (one_win.swapaxes(1, 2), one_win)
    )
    ends = zip(values.tolist(), (drawn + down).T, (drawn + up).T, strict=True)
    return [from_draws(*each, groups, (-math.inf, math.inf)).warning(*warnings) for each in ends]


def log_strengths(wins: Floats, tolerance: float = 1e-10) -> Floats:
    """The maximum-likelihood fit to tables (..., S, S) of wins by row over column, by damped Newton steps."""
    games, size = wins + wins.swapaxes(-1, -2), wins.shape[-1]
    strength = np.zeros(wins.shape[:-1])
    for _ in range(200):
        chance = 1 / (1 + np.exp(strength[..., None, :] - strength[..., :, None]))
        curvature = games * chance * (1 - chance)
        # Adding 1 to every entry pins the mean strength, which the likelihood leaves free, at 0.
        hessian = curvature.sum(-1)[..., None] * np.eye(size) - curvature + 1
        step = np.linalg.solve(hessian, (wins - games * chance).sum(-1)[..., None])[..., 0]
        longest = np.abs(step).max(-1, keepdims=True)
        strength += step / np.maximum(1, longest)
        if longest.max() < tolerance:
            break
    return strength


def _reachable(edges: Mask) -> Mask:
    reach = edges | np.eye(len(edges), dtype=bool)
    for _ in range(len(edges).bit_length()):
        reach = reach @ reach
    return reach
