"""Fixtures that give a test a project on each database. A conftest imports them by name."""

import os
from contextlib import closing
from importlib.util import find_spec

import pytest

from proofdesk.storage.store import Store
from support.postgres import Server, find_programs

__all__ = ["location", "postgres", "store"]
_SERVER = pytest.StashKey[Server]()


@pytest.fixture
def postgres(pytestconfig):
    """One server for the whole run, however many conftests import this."""
    if _SERVER not in pytestconfig.stash:
        if not (find_programs() and find_spec("psycopg")):
            report = pytest.fail if os.environ.get("CI") else pytest.skip
            report("needs PostgreSQL's server programs and proofdesk[postgres]")
        server = pytestconfig.stash[_SERVER] = Server().__enter__()
        pytestconfig.add_cleanup(server.__exit__)
    return pytestconfig.stash[_SERVER]


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    """Where there is no project yet."""
    if request.param == "sqlite":
        return tmp_path / "study.proofdesk"
    server = request.getfixturevalue("postgres")
    return server.url(server.new_database())


@pytest.fixture
def store(location):
    with closing(Store.open(location, create=True)) as opened:
        yield opened
