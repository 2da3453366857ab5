"""Keeping Python's garbage collector out of the way of start-up and of bulk work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


@contextmanager
def loading_for_good() -> Iterator[None]:
    """For a program's start. All that exists at its end stays, so no collection ever walks it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def rarely_collecting() -> Iterator[None]:
    """For making very many records. They hold no cycles, and looking for some takes a fifth of the time."""
    usual, *older = gc.get_threshold()
    if not 0 < usual < _OBJECTS_BETWEEN_COLLECTIONS:  # other work has seen to it, and will put it back
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, *older)
    try:
        yield
    finally:
        gc.set_threshold(usual, *older)
