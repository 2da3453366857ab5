import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Public test data, which is kept beside the clone because not all of it may be redistributed."""
    folder = Path(os.environ.get("PROOFDESK_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        report = pytest.fail if os.environ.get("CI") else pytest.skip
        report(f"the public test data is not at {folder}; set PROOFDESK_TEST_DATA")
    return folder
