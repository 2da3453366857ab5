import pytest

from proofdesk import open_project
from support.databases import location, postgres

__all__ = ["location", "postgres"]


@pytest.fixture
def project(tmp_path):
    with open_project(tmp_path / "study.proofdesk", create=True) as opened:
        yield opened


@pytest.fixture
def empty_project(tmp_path):
    with open_project(tmp_path / "empty.proofdesk", create=True) as opened:
        yield opened
