"""Shares and means whose items come in clusters. No random draws are needed."""

import math
from dataclasses import dataclass

import numpy as np

from .figure import ONE_CLUSTER, Figure, Floats, Interval, Ints, Mask

Z95 = 1.959963984540054
WILSON = "Wilson interval on the task-clustered effective sample size"
STUDENT = "task-clustered t interval with a pseudo-item at each end of the scale"
GAMMA = "gamma interval of the tasks' means with a pseudo-task at each end"
LEAST_AMOUNTS = 10


def warm_up() -> None:
    """Load SciPy now, on this thread, while another waits for the database."""
    t95(2)


def t95(n_clusters: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(n_clusters - 1, 0.975))


def wilson(p: float, n: float, z: float = Z95) -> Interval:
    """The score interval for a share of `n` independent items (Wilson, 1927)."""
    centre, half = p + z * z / (2 * n), z * math.sqrt(p * (1 - p) / n + z * z / (4 * n * n))
    return max(0.0, (centre - half) / (1 + z * z / n)), min(1.0, (centre + half) / (1 + z * z / n))


@dataclass(frozen=True, slots=True)
class Spread:
    """A mean and the sums of squares around it, item by item and cluster by cluster."""

    mean: float
    n: float
    """The items' weights together."""
    n_clusters: int
    item_squares: float
    cluster_squares: float
    typical_size: float
    """The size of the cluster that a random item is in."""

    @classmethod
    def of(cls, values: Floats, clusters: Ints, weights: Floats | None = None) -> "Spread":
        """A value with a weight under 1 is that part of an item."""
        weights = np.ones(len(values)) if weights is None else weights
        mean, n = float(np.average(values, weights=weights)), float(weights.sum())
        residuals = values - mean
        sizes, sums = np.bincount(clusters, weights), np.bincount(clusters, weights * residuals)
        squares = float((weights * residuals) @ residuals), float(sums @ sums)
        return cls(mean, n, int(np.count_nonzero(sizes)), *squares, float(sizes @ sizes) / n)

    @property
    def items(self) -> int:
        return math.ceil(round(self.n, 9))

    def design_effect(self, step: float) -> float:
        """How many items are worth one independent item; never under 1.

        With little variation the data cannot tell, so one imagined deviation of `step` leans the answer
        towards "a task's items all move together".
        """
        imagined = step * step
        small_sample = self.n_clusters / (self.n_clusters - 1) * (self.n - 1) / self.n
        between = small_sample * self.cluster_squares + self.typical_size * imagined
        return max(1.0, between / (self.item_squares + imagined))


def effective(weights: Floats) -> Floats:
    """Sampling weights, scaled to add up to the number of equal items that they are worth (Kish, 1965)."""
    return (weights * (weights.sum() / (weights @ weights))).round(12) if len(weights) else weights


def share(hits: Mask, clusters: Ints, *, weights: Floats | None = None, empty: str = "no items") -> Figure:
    """The share of true values. The effective sample size follows Korn and Graubard (1998)."""
    if not len(hits):
        return Figure.undefined(empty)
    spread = Spread.of(hits.astype(float), clusters, weights)
    if spread.n_clusters < 2:
        return Figure(spread.mean, None, spread.items, 1, reason=ONE_CLUSTER)
    n = spread.n / spread.design_effect(1.0)
    # Half the usual continuity correction lifts the dips in Wilson's coverage without making it timid.
    t, slack = t95(spread.n_clusters), 0.25 / n
    low, high = wilson(max(0, spread.mean - slack), n, t)[0], wilson(min(1, spread.mean + slack), n, t)[1]
    # Wilson's near end is too tight when a count is tiny (Brown, Cai and DasGupta, 2001, section 4.1.1).
    low = min(low, _rare_count_floor(spread.mean * n) / n)
    high = max(high, 1 - _rare_count_floor((1 - spread.mean) * n) / n)
    return Figure.clustered(spread.mean, (low, high), spread.items, spread.n_clusters, WILSON)


def _rare_count_floor(count: float) -> float:
    from scipy.special import gammaincinv

    return float(gammaincinv(count, 0.05)) if 0 < count < 3.5 else math.inf


def mean(
    values: Floats,
    clusters: Ints,
    bounds: Interval,
    *,
    weights: Floats | None = None,
    empty: str = "no items",
) -> Figure:
    """The mean of values that lie within `bounds`.

    A small sample often lacks the rare extreme values, so each end of the interval is computed with one
    more item at that end of the scale, as Bonett and Price (2012) do for paired shares.
    """
    if not len(values):
        return Figure.undefined(empty)
    low, high = min(bounds[0], float(values.min())), max(bounds[1], float(values.max()))
    if (low, high) == (0, 1) and np.isin(values, (0, 1)).all():
        return share(values == 1, clusters, weights=weights)
    spread = Spread.of(values, clusters, weights)
    if spread.n_clusters < 2:
        return Figure(spread.mean, None, spread.items, 1, reason=ONE_CLUSTER)
    if low == high:
        return Figure(spread.mean, None, spread.items, spread.n_clusters, reason="the scale has one value")
    n = spread.n / spread.design_effect((high - low) / 4)
    variance = spread.item_squares / max(1, spread.n - 1)

    def towards(end: float) -> float:
        gap = end - spread.mean
        error = math.sqrt(n * variance + gap * gap * n / (n + 1)) / (n + 1)
        reach = abs(gap) / (n + 1) + t95(spread.n_clusters) * error
        return spread.mean + math.copysign(min(reach, abs(gap)), gap)

    return Figure.clustered(
        spread.mean, (towards(low), towards(high)), spread.items, spread.n_clusters, STUDENT
    )


def mean_amount(by_task: Floats, n: int) -> Figure:
    """The mean of something that has no upper limit, such as a cost, from `n` attempts at these tasks.

    This is the gamma interval of Fay and Feuer (1997), whose upper end allows for one large term that the
    sample lacks. Here that is a task that takes twice as much as the largest, or more if they vary widely.
    """
    from scipy.special import gammaincinv

    average, count = float(by_task.mean()), len(by_task)
    if count < LEAST_AMOUNTS:
        return Figure(average, None, n, count, reason=f"needs at least {LEAST_AMOUNTS} tasks")
    if average <= 0:
        return Figure(average, None, n, count, reason="every attempt recorded 0")

    def end(extra: float, level: float) -> float:
        centre, variance = average + extra / count, by_task.var(ddof=1) / count + (extra / count) ** 2
        return float(gammaincinv(centre**2 / variance, level) * variance / centre)

    median, quartile, largest = np.quantile(by_task[by_task > 0], (0.5, 0.75, 1))
    ends = end(-average, 0.025), end(largest * max(2, quartile / median), 0.975)
    return Figure.clustered(average, ends, n, count, GAMMA)


def difference(gaps: Floats, clusters: Ints, span: float, weights: Floats | None = None) -> Figure:
    """The mean of paired differences on a scale `span` wide."""
    return mean(gaps, clusters, (-span, span), weights=weights, empty="no shared items")


def items_for_width(figure: Figure, width: float) -> int | None:
    """About how many more items would shrink the interval to `width`, if they resemble these."""
    if figure.interval is None:
        return None
    ratio = (figure.interval[1] - figure.interval[0]) / width
    if ratio <= 1:
        return 0
    # Part of the width is Student's price for having few tasks, which more tasks remove.
    needed = figure.n * (ratio * Z95 / t95(figure.n_clusters)) ** 2
    return math.ceil(max(needed - figure.n, figure.n / 10))
