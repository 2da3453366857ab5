"""Commands that are told to end, and the window at logging out."""

import signal
import subprocess
import sys
from contextlib import closing

import pytest
from platformdirs import user_state_path
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit

from proofdesk.app.review.sheet import load_sheet
from proofdesk.storage.store import Store
from support import study
from support.desk_study import ME, make_study
from support.x11 import PATIENCE_S

# Stands still when the exported file has been written under its temporary name.
PAUSING_COMMAND = """
import pathlib, sys
from proofdesk.main import main

def pause(part, path):
    print("written", flush=True)
    sys.stdin.read()
    return replace(part, path)

replace, pathlib.Path.replace = pathlib.Path.replace, pause
main()
"""


def paused_export(path, *prefix):
    with closing(Store.open(path, create=True)) as store:
        study.answer(store, "rater-1", dict.fromkeys(study.fill(store).ids, "YES"))
    command = [*prefix, sys.executable, "-c", PAUSING_COMMAND, "export", path, path.with_name("out.csv")]
    program = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert program.stdout.readline() == "written\n"
    assert list(path.parent.glob(".*.part"))
    return program


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_command_closes_the_project_and_leaves_no_temporary_file(path, number):
    with paused_export(path) as program:
        program.send_signal(number)
        assert program.wait(PATIENCE_S) == 128 + number

    assert list(path.parent.iterdir()) == [path]


def test_a_command_under_nohup_outlives_its_terminal(path):
    with paused_export(path, "nohup") as program:
        program.send_signal(signal.SIGHUP)
        program.communicate(timeout=PATIENCE_S)

    assert program.returncode == 0
    assert "YES" in path.with_name("out.csv").read_text()


def test_before_logging_out_the_draft_is_saved_and_closing_asks_nothing(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    item_id = desk.workspace.session.sheet.item_id
    editor = desk.go("study").pages["Questions"]
    desk.press("2")
    QTest.keyClicks(editor.findChild(QPlainTextEdit), "# edited")
    desk.go("review")
    assert desk.window.view.unsaved()
    desk.tap("P")

    desk.window.prepare_to_end()

    with closing(Store.open(path)) as store, store.read() as db:
        assert load_sheet(db, ME, item_id).draft.answers == {"outcome": "PARTIAL"}
    assert desk.window.close()


def test_unsaved_edits_wait_for_their_writer_until_they_leave_them_behind(path, open_window):
    def typed(desk):
        pages = desk.go("study").pages
        desk.press("2")
        return pages["Tasks"].entry.test.text(), pages["Questions"].editor.source

    make_study(path)
    crashed = open_window(path)
    _, in_force = typed(crashed)
    crashed.workspace.pages["Tasks"].entry.test.setText("Add a tea")
    crashed.workspace.page.editor.toml.setPlainText(mine := f"{in_force}# mine\n")
    crashed.until(
        lambda: any(
            "# mine" in each.read_text() for each in user_state_path("proofdesk").glob("edits/*.json")
        )
    )
    open_window(path).close()  # without a look at them

    other = open_window(path, rater="rater-2")
    assert typed(other) == ("", in_force)
    other.workspace.page.editor.toml.setPlainText(theirs := f"{in_force}# theirs\n")
    other.press("Ctrl+S")

    desk = open_window(path)
    assert typed(desk) == ("Add a tea", mine)
    desk.press("Ctrl+S")
    desk.click("Show that version")
    assert typed(desk) == ("Add a tea", theirs)
    desk.log_out_and_return()
    assert typed(desk) == ("Add a tea", mine)
    assert not desk.window.close() and desk.window.close()
    assert typed(open_window(path)) == ("", theirs)
