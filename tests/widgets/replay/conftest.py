import pytest

from proofdesk.render.client import CapturePool
from support.replaying import Run


@pytest.fixture(scope="package")
def pool():
    with CapturePool(workers=1) as shared:
        yield shared


@pytest.fixture
def run(tmp_path):
    return Run(tmp_path)


@pytest.fixture
def review(open_window, pool, monkeypatch):
    """`review(run)` opens Review on the run. The windows share one capture worker, which is slow to start."""

    class Borrowed:
        def __init__(self, workers):
            self.submit = pool.submit

        def close(self):
            pass

    monkeypatch.setattr("proofdesk.widgets.desk.CapturePool", Borrowed)
    return lambda run: open_window(run.project(), review=True)
