"""Rank correlations of plain numbers, such as systems' scores."""

import numpy as np

from . import coefficients
from .figure import NO_SHARED_ITEMS, ONE_ITEM, Figure, Floats

NO_INTERVAL = "the ranked things are not a sample"


def rank_correlations(first: Floats, second: Floats) -> tuple[Figure, Figure]:
    """Spearman's rho and Kendall's tau-b, without intervals."""
    n = len(first)
    if n < 2:
        return (Figure.undefined(ONE_ITEM if n else NO_SHARED_ITEMS, n),) * 2
    rows, columns = (np.unique(values.round(12), return_inverse=True)[1] for values in (first, second))
    if not rows.any() or not columns.any():
        return (Figure.undefined("one side has all its values equal", n),) * 2
    table = np.zeros((max(rows.max(), columns.max()) + 1,) * 2)
    np.add.at(table, (rows, columns), 1)
    rho, tau = float(coefficients.spearman(table)), float(coefficients.tau_b(table))
    return Figure(rho, n=n, reason=NO_INTERVAL), Figure(tau, n=n, reason=NO_INTERVAL)
