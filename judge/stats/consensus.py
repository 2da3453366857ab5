"""One label from several raters' votes."""

import numpy as np

from .figure import MISSING, Ints


def consensus(votes: Ints, *, ordered: bool) -> Ints:
    """The strict majority, else the median of an odd number of ordered answers, else `MISSING`."""
    raters = votes.sum(axis=1)
    settled = 2 * votes.max(axis=1, initial=0) > raters
    if not votes.shape[1]:
        return np.full(len(votes), MISSING)
    if not ordered:
        return np.where(settled, votes.argmax(axis=1), MISSING)
    median = (2 * votes.cumsum(axis=1) > raters[:, None]).argmax(axis=1)
    return np.where(settled | (raters % 2 == 1), median, MISSING)
