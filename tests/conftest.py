import gc
import os
import signal
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from proofdesk.render import isolation
from proofdesk.render.environment import prepare_engine
from support import head_start

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads would spin against the other test processes
if os.name == "posix" and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    # Under nohup. The programs under test would inherit that, but do not inherit a handler.
    signal.signal(signal.SIGHUP, lambda *_: None)
prepare_engine()
isolation.checked.set()  # or whichever test came first would get the warning

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or every collection would walk through all that the tests import
    gc.set_threshold(20_000)


def pytest_unconfigure():
    head_start.end_spare_workers()


def seed_studies(patch, chance):
    """A study's id and key decide its shuffles, shares, audits and split. No test may rest on luck."""

    def token_hex(size=16):
        return chance.randbytes(size).hex()

    patch.setattr("proofdesk.storage.schema.event_id", token_hex)
    patch.setattr("proofdesk.storage.queries.study_keys.secrets", SimpleNamespace(token_hex=token_hex))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Not a fixture, so that those of a wider scope get the head start too."""
    with pytest.MonkeyPatch.context() as patch:
        seed_studies(patch, Random(item.nodeid))
        if item.get_closest_marker("from_scratch"):
            head_start.end_spare_workers()
        else:
            patch.setattr("proofdesk.render.client._Worker", head_start.ReusedWorker)
            patch.setattr("alembic.command.upgrade", head_start.repeated_upgrade)
            for module in ("connections", "postgres"):
                patch.setattr(f"proofdesk.storage.{module}.create_engine", head_start.engine_sharing_queries)
        return (yield)


@pytest.fixture(scope="session")
def shared_data():
    """Public test data, which is kept beside the clone because not all of it may be redistributed."""
    folder = Path(os.environ.get("PROOFDESK_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        report = pytest.fail if os.environ.get("CI") else pytest.skip
        report(f"the public test data is not at {folder}; set PROOFDESK_TEST_DATA")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _private_home(tmp_path_factory):
    """No test reads or writes the settings, demo or log of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _patient_with_webgl():
    """Whether live pages have WebGL must not depend on how busy the computer is."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("proofdesk.render.webgl._PERSON_WAITS_S", None)
        yield


@pytest.fixture(scope="session")
def built_demo(tmp_path_factory):
    """The whole demo, built once. Do not write to it: `support.demos.install` makes a copy."""
    from proofdesk.app.demo import demo_project

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "proofdesk.app.demo.demo_path", lambda: tmp_path_factory.mktemp("demo") / "demo.proofdesk"
        )
        return demo_project()


@pytest.fixture(scope="session")
def theme(qapp, tmp_path_factory):
    from PySide6.QtCore import QSettings

    from proofdesk.widgets.theme.style import Theme

    return Theme(
        qapp, QSettings(str(tmp_path_factory.mktemp("theme") / "settings.ini"), QSettings.Format.IniFormat)
    )


@pytest.fixture
def open_window(qtbot, theme, tmp_path):
    """`open_window(project_path, rater="rater-1", review=True)` gives a `Driver` of the real window."""
    from PySide6.QtCore import QSettings

    from proofdesk.app.benchmarks import BUILT_IN
    from proofdesk.app.launch import Launch
    from support.window import Driver

    drivers = []
    settings = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)

    def open_(project=None, *, rater="rater-1", benchmarks=BUILT_IN, **options):
        launch = Launch(project and str(project), rater, **options)
        drivers.append(Driver(qtbot, settings, theme, launch, benchmarks=benchmarks))
        return drivers[-1]

    yield open_
    for driver in drivers:
        driver.close()
