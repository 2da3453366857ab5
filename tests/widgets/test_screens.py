"""What holds on every screen: it fits a laptop, and it prints the keys that are in force."""

import threading

import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QLabel

from proofdesk.app.document.blocks import DECIMAL, Bar, Bars
from proofdesk.app.document.drawing import lay_out, ticks
from proofdesk.app.review.reveal import RevealedAnswers, RevealedItem
from proofdesk.judge.judgments import Judgment, Rater
from proofdesk.judge.questions import ChoiceQuestion
from proofdesk.judge.records import Turn
from proofdesk.judge.stats.figure import Figure
from proofdesk.widgets.actions import Keymap
from proofdesk.widgets.form.rows import ChoiceRow
from proofdesk.widgets.key_button import KeyButton
from proofdesk.widgets.review.revealed import RevealedPanel
from proofdesk.widgets.shell.key_sheet import KeySheet
from proofdesk.widgets.shell.workspaces import WORKSPACES
from support.desk_study import make_study


@pytest.fixture
def path(tmp_path):
    make_study(tmp_path / "study.proofdesk")
    return tmp_path / "study.proofdesk"


def rebind(driver, keys):
    driver.press("?")
    for title, key in keys.items():
        driver.click(f"Change the key of: {title}", QApplication.activeModalWidget())
        driver.press(key)
    driver.press("Esc")
    driver.until(lambda: driver.window.opener.bridge.idle)
    driver.settle()


def test_every_workspace_and_a_message_fit_between_a_laptops_title_bar_and_task_bar(path, open_window):
    driver = open_window(path)
    for entry in WORKSPACES:
        driver.go(entry.name)
    driver.window.status.error("Something to say.")
    driver.settle()
    least = driver.window.minimumSizeHint()
    assert least.width() <= 1366 and least.height() <= 768 - 32 - 48


def test_changed_keys_are_printed_at_once_and_after_a_restart(path, open_window):
    driver = open_window(path, review=True)
    rebind(driver, {"Draw or edit boxes": "K", "Previous item": "F7", "Search all actions": "F8"})
    for each in (driver, open_window(path, review=True)):
        text = each.text()
        assert "Previous item (F7)" in text and "F8" in text and "Ctrl+K" not in text
        assert [made.key for made in each.window.findChildren(KeyButton) if made.text() == "Draw"] == ["K"]


def test_changing_a_key_keeps_the_workspace_and_any_running_job(path, open_window):
    driver = open_window(path)
    driver.go("team")
    rebind(driver, {"Merge": "K"})
    assert driver.window.view.current_name == "team"

    desk, release = driver.desk, threading.Event()
    desk.bridge.start("Working", lambda _: release.wait(30))
    driver.tap("?")
    driver.window.findChildren(KeySheet)[-1].rebound.emit()
    driver.until(lambda: driver.window.opener.bridge.idle)
    release.set()
    assert driver.desk is desk and "The new keys work now" in driver.text()


def test_a_row_of_four_shows_its_long_question_whole_and_its_answers_evenly(qtbot, theme):
    prompt = "Compare the whole pages. How much has changed outside the box, if anything has?"
    labels = ("SEVERE", "CLEAR", "SLIGHT", "NONE")
    made = ChoiceRow(ChoiceQuestion(name="outside", prompt=prompt, options=labels), Keymap(QSettings()))
    qtbot.addWidget(made)
    made.resize(330, 200)
    made.show()
    made.set_current(True)
    assert [
        each.wordWrap() for each in made.findChildren(QLabel) if each.isVisible() and each.text() == prompt
    ] == [True]
    made.layout().activate()
    tops = [each.y() for each in made.findChildren(KeyButton)]
    assert tops[0] == tops[1] < tops[2] == tops[3]


def test_a_long_instruction_runs_on_below_its_line(path, open_window):
    driver = open_window(path, review=True)
    bar, words = driver.workspace.pane.turn_bar, " ".join(f"word{n}" for n in range(30))
    bar.set_turns([Turn("turn", "attempt", None, 0, words)], start=0)
    bar.show_turn(0)
    lead, rest = (each for each in bar.findChildren(QLabel) if "word" in each.text())
    assert f"{lead.text()} {rest.text()}" == words
    assert lead.sizeHint().width() <= bar.width() and rest.wordWrap()


@pytest.mark.parametrize("width", [560, 1180])
def test_a_chart_writes_long_names_whole(width):
    names = [f"anthropic/claude-3-7-sonnet-20250219 + {agent}" for agent in ("SeeAct", "Agent-E")]
    chart = Bars("Score", [Bar(name, Figure.undefined("none")) for name in names], DECIMAL, (0, 1))
    lines = [each for each in lay_out(chart, width).words if each.rect.x == 4]
    assert "".join(each.text for each in lines).replace(" ", "") == "".join(names).replace(" ", "")
    assert all(len(each.text) * 6 < each.rect.w for each in lines)


def test_a_narrow_axis_has_more_than_its_zero():
    assert ticks(-45, 45, 3) == [-25, 0, 25]


def test_a_long_name_leaves_room_for_its_answer(qtbot, theme):
    question = ChoiceQuestion(name="outcome", prompt="Does it work?", options=("NO", "PARTIAL", "YES"))
    judge = Rater.of("model", "WebJudge o4-mini-2025-04-16 (key screenshots, threshold 3)")
    answers = RevealedAnswers(judge, ((question, Judgment("item", question.id, judge.id, value="PARTIAL")),))
    qtbot.addWidget(panel := RevealedPanel())
    panel.setFixedWidth(330)
    panel.show_revelation(RevealedItem((), None, (answers,)), 0)
    [said] = (each for each in panel.findChildren(QLabel) if each.text() == "PARTIAL")
    assert said.width() >= said.fontMetrics().horizontalAdvance("PARTIAL")
