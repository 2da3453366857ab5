from contextlib import closing

import pytest

from proofdesk.storage.store import Store
from support.databases import postgres

__all__ = ["postgres"]


@pytest.fixture
def store(tmp_path):
    with closing(Store.open(tmp_path / "study.proofdesk", create=True)) as opened:
        yield opened
