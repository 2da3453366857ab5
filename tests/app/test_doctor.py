import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import proofdesk
from proofdesk.app import doctor
from proofdesk.render import isolation
from support.desk_study import make_study
from support.runs import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these checks are Linux's")


def test_the_command_captures_a_page():
    done = subprocess.run(
        [Path(sys.executable).with_name("proofdesk"), "doctor", "--json"], capture_output=True, check=True
    )
    checks = {each["name"]: each["status"] for each in json.loads(done.stdout)["checks"]}
    assert (checks["libraries"], checks["capture"], checks["webgl"]) == ("ok", "ok", "ok")


def test_without_a_gl_driver_pages_are_still_captured_and_the_packages_are_named(tmp_path, monkeypatch):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", str(tmp_path / "absent.json"))
    found = {each.name: each for each in doctor.examine()}
    assert (found["capture"].status, found["webgl"].status) == ("ok", "warning")
    assert "libegl-mesa0" in found["webgl"].detail


def test_a_missing_library_is_named(tmp_path):
    broken = write(tmp_path / "program", Path("/bin/sh").read_bytes().replace(b"libc.so.6", b"libq.so.6"))
    broken.chmod(0o700)
    found = doctor.libraries([broken])
    assert (found.status, "libq.so.6" in found.detail) == ("failed", True)


def test_missing_fonts_come_with_their_packages(tmp_path, monkeypatch):
    monkeypatch.setenv("FONTCONFIG_FILE", str(write(tmp_path / "fonts.conf", "<fontconfig/>")))
    found = doctor.fonts()
    assert (found.status, "fonts-noto-cjk" in found.detail) == ("failed", True)


@pytest.mark.parametrize("is_isolated", [False, None])
def test_the_setting_that_stops_the_sandbox_is_named(tmp_path, is_isolated):
    write(tmp_path / "kernel" / "apparmor_restrict_unprivileged_userns", "1\n")
    found = doctor.sandbox(tmp_path, is_root=False, is_isolated=is_isolated)
    assert "sysctl kernel.apparmor_restrict_unprivileged_userns=0" in found.detail
    assert doctor.sandbox(tmp_path, is_root=False, is_isolated=True).status == "ok"


@pytest.fixture
def unsandboxed(monkeypatch):
    """As it is for root. For anyone else, as if the kernel had refused."""
    monkeypatch.setattr(isolation, "checked", threading.Event())
    if os.geteuid():
        monkeypatch.setattr(isolation, "has_isolated_descendant", lambda: False)


def test_the_first_capture_without_the_sandbox_warns(unsandboxed, tmp_path, caplog):
    proofdesk.capture([write(tmp_path / f"{name}.html", name) for name in "ab"], out=tmp_path, workers=1)
    assert caplog.text.count("Chromium's sandbox") == 1


def test_the_window_warns_at_its_first_page(unsandboxed, tmp_path, open_window):
    make_study(path := tmp_path / "study.proofdesk", turns=0, page="<p>Hello")
    desk = open_window(path, review=True)
    desk.until(lambda: "Chromium's sandbox" in desk.window.status.banner.text())


def test_a_capture_is_no_proof_of_the_sandbox(tmp_path):
    found = doctor.sandbox(tmp_path, is_root=False, is_isolated=False)
    assert (found.status, "only part of" in found.detail) == ("warning", True)
