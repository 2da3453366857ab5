from contextlib import closing

import pytest

from proofdesk import Project
from proofdesk.storage.store import Store
from support.model_server import server

__all__ = ["server"]


@pytest.fixture
def store(tmp_path):
    with closing(Store.open(tmp_path / "study.proofdesk", create=True)) as opened:
        yield opened


@pytest.fixture
def project(store, server):
    """It has the judge `j`, which asks `server` one thing at a time."""
    made = Project(store)
    made.add_judge("j", provider="openai", model="m", base_url=server.url, concurrency=1, retries=0)
    return made
