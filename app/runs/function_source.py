"""Noticing that a user's Python function, which serves as a judge or an agent, has been edited."""

import inspect
from collections.abc import Callable
from functools import partial
from numbers import Number
from typing import Any


def source_of(function: Callable[..., Any]) -> object:
    """What changes when it is edited."""
    if isinstance(function, partial):
        given = [*enumerate(function.args), *sorted(function.keywords.items())]
        return [source_of(function.func), repr([each for each in given if isinstance(each[1], str | Number)])]
    inner = inspect.unwrap(function)
    code = inner if inspect.isroutine(inner) else type(inner).__call__
    try:
        return inspect.getsource(code)
    except (OSError, TypeError):  # one typed at a prompt has no source
        return _compiled(getattr(code, "__code__", None))


def _compiled(part: object) -> object:
    if inspect.iscode(part):
        return [part.co_code.hex(), part.co_names, [_compiled(each) for each in part.co_consts]]
    return sorted(map(repr, part)) if isinstance(part, frozenset) else repr(part)
