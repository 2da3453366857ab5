from PySide6.QtCore import QSettings

from proofdesk.app.launch import Launch
from proofdesk.widgets.shell.workspaces import WORKSPACES
from proofdesk.widgets.start.screen import StartScreen
from proofdesk.widgets.window import Window
from support.desk_study import answers, make_study


def test_a_file_that_is_no_project_is_explained_and_left_alone(tmp_path, open_window):
    path = tmp_path / "notes.proofdesk"
    path.write_text("not a database, but long enough to be taken for one" * 9)
    before = path.read_bytes()
    desk = open_window()
    desk.window.opener.open(Launch(str(path)))
    desk.until(lambda: desk.window.status.banner.text())
    assert f"{path}: it is not a Proofdesk project" in desk.text()
    assert path.read_bytes() == before


def test_the_start_screen_follows_a_project_that_fails_to_open_at_the_start(tmp_path, qtbot, theme):
    window = Window(QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat), theme)
    qtbot.addWidget(window)
    window.opener.open(Launch(str(tmp_path / "missing.proofdesk")))
    window.show()
    assert window.findChild(StartScreen) is None
    qtbot.waitUntil(lambda: bool((screen := window.findChild(StartScreen)) and screen.isVisible()))
    qtbot.waitUntil(lambda: "There is no project" in window.status.banner.text())


def test_a_closed_project_can_be_reopened_from_the_start_screen(tmp_path, open_window):
    path = tmp_path / "week 1.proofdesk"
    make_study(path)
    desk = open_window(path, review=True)
    desk.press("N", "Ctrl+W")
    assert "Open the demo" in desk.text()
    desk.click("week 1")
    desk.until(lambda: desk.window.view)
    desk.settle()
    desk.press("Enter")
    assert answers(path) == {"task-1": "NO"}


def test_an_unknown_question_is_named_with_the_known_ones(tmp_path, open_window):
    path = tmp_path / "study.proofdesk"
    make_study(path)
    desk = open_window(path, review=True, question="looks")
    assert "no question “looks”. It has: appearance, defects, outcome, wrong_turn" in desk.text()


def test_looking_at_every_workspace_leaves_nothing_unsaved(tmp_path, open_window):
    make_study(tmp_path / "study.proofdesk")
    desk = open_window(tmp_path / "study.proofdesk")
    for entry in WORKSPACES:
        desk.go(entry.name)
    assert desk.window.view.unsaved() is None


def test_the_action_search_says_when_nothing_matches(open_window):
    desk = open_window()
    desk.press("Ctrl+K")
    assert "No action here matches" not in desk.text()
    desk.press("Z", "Z", "Enter")
    assert "No action here matches" in desk.text()
    desk.press("Esc")
