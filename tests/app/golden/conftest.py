import pytest

from proofdesk.app.capturing.farm import Farm, Station
from proofdesk.render.client import CapturePool


@pytest.fixture(scope="module")
def station():
    with CapturePool(workers=1) as pool:
        yield Station(pool)


@pytest.fixture(scope="module")
def farm():
    with Farm(workers=2) as farm:
        yield farm
