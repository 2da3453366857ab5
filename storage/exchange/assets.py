"""Which assets a set of rows needs."""

import re
from collections.abc import Iterable, Iterator, Set
from typing import Any

from ..rows import Db
from ..tables.evidence import asset
from . import raw

_ASSET_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{64}(?![0-9a-f])")
_MANIFEST_START = b'{"entry":'


def named_in(rows: Iterable[Iterable[Any]]) -> set[str]:
    """Whatever in these raw rows has the form of an asset's id, in a column of its own or inside JSON."""
    texts = (value for row in rows for value in row if isinstance(value, str) and len(value) >= 64)
    return {found for text in texts for found in _ASSET_ID.findall(text)}


def gather(db: Db, ids: Set[str], *, but: Set[str] = frozenset()) -> Iterator[tuple[str, bytes]]:
    """The stored assets among `ids`, a few at a time, and the files of those that are sites."""
    waiting, met = sorted(ids - but), set(ids | but)
    while waiting:
        some = [waiting.pop() for _ in range(min(len(waiting), raw.ASSETS_AT_ONCE))]
        for asset_id, data in raw.matching(db, asset, "id", some):
            if data.startswith(_MANIFEST_START):
                files = set(_ASSET_ID.findall(data.decode("latin-1"))) - met
                waiting += sorted(files)
                met |= files
            yield asset_id, data
