"""`proofdesk review` in a process of its own, as a desktop starts it."""

import json
import os
import pty
import subprocess
import sys

import pytest

from proofdesk.app import login_path
from support.desk_study import make_study

STARTED = """
import json, os, sys, time
from pathlib import Path
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QLabel
from proofdesk.main import main
from proofdesk.render import webgl

def until(condition):
    while not condition():
        QApplication.processEvents()
        time.sleep(0.005)

class Paints(QObject):
    first = None

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint and not self.first and (view := self.parent().view):
            if view.current.pane.canvas.image_id:
                place = view.current.progress.findChild(QLabel)
                form = view.current.panel.form
                hidden_px = form.height() - form.visibleRegion().boundingRect().height()
                self.first = [place.text(), place.width(), place.sizeHint().width(), hidden_px]
        return False

def watch(application):
    window = next(each for each in application.topLevelWidgets() if hasattr(each, "opener"))
    application.installEventFilter(paints := Paints(window))
    until(lambda: paints.first)
    application.removeEventFilter(paints)
    modules = list(sys.modules)
    until(lambda: ".nvm" in os.environ["PATH"])
    from proofdesk.app.capturing import npm, videos
    with npm.NpmProcess(Path.home(), ("npm", "run", "build")) as process:
        process.wait(30, lambda *_: None)
    print(json.dumps([modules, videos.can_convert(), paints.first]))
    window.close()

QApplication.exec = watch
webgl.find_renderer = str  # its child would outlive this process
main()
"""


def program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    """A home set up as nvm's installer and Debian leave it, with a profile that talks."""
    home = tmp_path_factory.mktemp("my home")
    make_study(home / "study.proofdesk", turns=2)
    (home / ".profile").write_text('printf Welcome\n. ~/.bashrc\nPATH="$HOME/.local/bin:$PATH"\n')
    (home / ".bashrc").write_text('case $- in *i*) ;; *) return;; esac\nPATH="$HOME/.nvm/bin:$PATH"\n')
    program(home / ".nvm/bin/npm", "#!/usr/bin/env node\n")
    program(home / ".nvm/bin/node", '#!/bin/sh\necho "$2 $3" > ~/ran\n')
    program(home / ".local/bin/ffmpeg", "#!/bin/sh\n")
    desktop = {"HOME": str(home), "SHELL": "/bin/bash", "PATH": "/nowhere", "DISPLAY": "none"}
    command = [sys.executable, "-P", "-c", STARTED, "review", home / "study.proofdesk", "--as", "rater-1"]
    done = subprocess.run(command, env=os.environ | desktop, capture_output=True, text=True, timeout=120)
    assert done.stdout, done.stderr
    return home, *json.loads(done.stdout)


def test_the_first_item_is_shown_without_the_heavy_modules(started):
    _, modules, *_ = started
    libraries = "alembic httpx matplotlib numpy openpyxl psutil psycopg rich scipy skimage http.server"
    ours = (
        "app.cli.contents app.importing app.judging app.project app.results judge.models.settings "
        "render.live widgets.items widgets.results"
    )
    heavy = {*libraries.split(), "PySide6.QtWebEngineCore", *(f"proofdesk.{each}" for each in ours.split())}
    assert "proofdesk.widgets.review.workspace" in modules
    assert heavy & set(modules) == set()


def test_the_first_item_is_laid_out_before_it_is_painted(started):
    *_, (place, width, needed, hidden_px) = started
    assert place.startswith(("Item 1 of", "Counting"))
    assert width >= needed and hidden_px == 0


def test_the_login_shells_npm_node_and_ffmpeg_are_found(started):
    home, _, has_ffmpeg, _ = started
    assert (home / "ran").read_text() == "run build\n"
    assert has_ffmpeg


@pytest.mark.parametrize(
    ("shell", "expected"),
    [
        ('PATH=/theirs:.::bin:/usr/bin; sleep=/bin/sleep; $sleep 3 & eval "$4"', "/theirs:/usr/bin:/ours"),
        ("exit 1", "/ours:/usr/bin"),
        ("exec /bin/sleep 3", "/ours:/usr/bin"),
    ],
    ids=["leaves a program running", "fails", "hangs"],
)
def test_an_odd_login_shell_takes_nothing_from_the_path(tmp_path, monkeypatch, shell, expected):
    program(tmp_path / "shell", f"#!/bin/sh\n{shell}\n")
    monkeypatch.setenv("SHELL", str(tmp_path / "shell"))
    monkeypatch.setenv("PATH", "/ours:/usr/bin")
    monkeypatch.setattr(login_path, "_PATIENCE_S", 0.2 if "exec" in shell else 2)
    login_path._adopt()
    assert os.environ["PATH"] == expected


def test_started_from_a_terminal_it_keeps_its_path(tmp_path):
    program(tmp_path / "shell", f"#!/bin/sh\n: > '{tmp_path}/asked'\n")
    script = (
        "import threading; from proofdesk.app.login_path import adopt_login_path; adopt_login_path();"
        "[each.join() for each in threading.enumerate() if each.daemon]"
    )
    ours, terminal = pty.openpty()
    for output, is_asked in ((terminal, False), (subprocess.DEVNULL, True)):
        variables = os.environ | {"SHELL": str(tmp_path / "shell")}
        subprocess.run(
            [sys.executable, "-c", script], env=variables, stdout=output, stderr=output, check=True
        )
        assert (tmp_path / "asked").exists() == is_asked
    os.close(ours)
    os.close(terminal)
