"""Jaccard similarity of word 5-grams, as in WebGen-Instruct's decontamination (Lu et al., 2025)."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...judge.stats.figure import Floats

WORDS = 5
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # in kana and Han, each character counts as a word
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W{_UNSPACED}]+")
Gram = tuple[str, ...]


def grams(text: str) -> set[Gram]:
    """Case and punctuation are ignored. A text of fewer than five words is one gram."""
    words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    if len(words) < WORDS:
        return {tuple(words) or (text,)}
    return set(zip(*(words[start:] for start in range(WORDS)), strict=False))


class Overlap:
    """An inverted index of the test instructions: a text costs its own length, not theirs."""

    def __init__(self, tests: Sequence[str]) -> None:
        each = [grams(text) for text in tests]
        self._sizes = np.array([len(found) for found in each])
        self._holders: dict[Gram, list[int]] = defaultdict(list)
        for place, found in enumerate(each):
            for gram in found:
                self._holders[gram].append(place)

    def __call__(self, texts: Sequence[str]) -> Floats:
        """The overlaps, with a row for each text and a column for each test. Holding a whole test is 1."""
        shared, sizes = np.zeros((len(texts), len(self._sizes))), np.zeros((len(texts), 1))
        for row, text in enumerate(texts):
            own = grams(text)
            sizes[row] = len(own)
            if hits := [place for gram in own if gram in self._holders for place in self._holders[gram]]:
                shared[row] = np.bincount(hits, minlength=len(self._sizes))
        return np.where(shared == self._sizes, 1, shared / (sizes + self._sizes - shared))
