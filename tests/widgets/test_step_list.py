"""A run in Review: its list of steps, and what is kept back until the grader has answered."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea

from proofdesk import open_project
from proofdesk.widgets.key_button import KeyButton
from support.harnesses import inspect_archive, inspect_header, inspect_sample
from support.runs import png, write


@pytest.fixture
def driver(open_window, tmp_path):
    log = inspect_archive(inspect_header((1, 2)), [inspect_sample(1), inspect_sample(2)])
    with open_project(path := tmp_path / "study.proofdesk", create=True) as project:
        project.import_(write(tmp_path / "a.eval", log))
    return open_window(path, review=True)


def test_a_turn_without_a_picture_is_text_and_one_with_a_picture_has_it_on_request(driver):
    pane = driver.workspace.pane
    assert (pane.canvas.isVisible(), pane.turn_text.isVisible()) == (False, True)
    assert "output 0" in pane.turn_text.toPlainText()
    driver.press("Right")
    assert (pane.canvas.isVisible(), pane.turn_text.isVisible()) == (True, False)
    driver.press("Shift+V")
    assert (pane.canvas.isVisible(), pane.turn_text.isVisible()) == (True, True)
    assert "output 1" in pane.turn_text.toPlainText()


def test_the_raw_message_and_the_reference_answer_wait_for_the_graders_answer(driver):
    lists = driver.workspace.pane.turn_text, driver.workspace.panel.steps

    def on_screen():
        said = driver.text(hidden_too=True) + "".join(each.toPlainText() for each in lists)
        return [each for each in ("tool_calls", "model-7", "zz-reference", "zz-verdict") if each in said]

    driver.press("J")
    assert on_screen() == []
    driver.press("Y", "K", "U", "Enter", "Alt+Left", "J")
    assert on_screen() == ["tool_calls", "model-7", "zz-reference", "zz-verdict"]
    driver.press("Alt+Right")
    assert on_screen() == []


def click_on(driver, words):
    steps = driver.workspace.panel.steps
    driver.until(lambda: words in steps.toPlainText())
    steps.setTextCursor(found := steps.document().find(words))
    found.clearSelection()
    QTest.mouseClick(steps.viewport(), Qt.MouseButton.LeftButton, pos=steps.cursorRect(found).center())
    driver.settle()


@pytest.fixture
def long_run(open_window, tmp_path):
    write(tmp_path / "a.png", png())
    runs = [
        {
            "task": task,
            "instruction": "Find the tea. " * 10,
            "expected": "The tea is shown. " * 5,
            "system": "a",
            "turns": [
                {"screenshot": "a.png", "words": f"Click {task}{n}.", "reasoning": f"<b>Why</b> {n}. " * 20}
                for n in range(30)
            ],
        }
        for task in ("first", "second")
    ]
    with open_project(path := tmp_path / "study.proofdesk", create=True) as project:
        project.import_(write(tmp_path / "runs.jsonl", runs))
    return open_window(path, review=True)


def test_the_list_has_all_reasoning_follows_the_turn_and_pushes_nothing_out_of_view(long_run):
    panel = long_run.workspace.panel
    long_run.until(panel.steps.toPlainText)
    assert all((f"<b>Why</b> {n}. " * 20).strip() in panel.steps.toPlainText() for n in range(30))
    shown = [area for area in panel.findChildren(QScrollArea) if area.height()]
    assert [area.verticalScrollBar().maximum() for area in shown] == [0, 0]
    assert long_run.window.height() == 768
    long_run.press("End")
    view = panel.steps.viewport().rect()
    long_run.until(lambda: panel.steps.cursorRect(panel.steps.document().find("first29.")).intersects(view))
    click_on(long_run, "Click first3.")
    assert long_run.workspace.pane.turn == 3


def test_the_next_item_is_shown_before_its_list_is_written(long_run):
    review, seen = long_run.workspace, []
    long_run.until(review.panel.steps.toPlainText)
    review.session.shown.connect(lambda _: seen.append(review.panel.steps.toPlainText()))
    long_run.press("Alt+Right")
    assert seen == [""]
    long_run.until(lambda: "second0" in review.panel.steps.toPlainText())


def test_a_step_opens_to_its_output_and_once_revealed_to_its_raw_message(driver):
    steps = driver.workspace.panel.steps
    driver.until(steps.toPlainText)
    assert "output 1" not in steps.toPlainText()
    click_on(driver, " 2\t")
    driver.until(lambda: "output 1" in steps.toPlainText())
    assert "tool_calls" not in steps.toPlainText()
    click_on(driver, " 2\t")
    assert "output 1" not in steps.toPlainText()
    driver.window.resize(1366, 1400)
    driver.press("Y", "K", "U", "Enter", "Alt+Left", "J")
    click_on(driver, " 2\t")
    driver.until(lambda: "tool_calls" in steps.toPlainText())
    driver.press("J")
    assert "tool_calls" not in steps.toPlainText()


def test_only_a_verdict_has_a_tick(driver):
    buttons = driver.workspace.panel.form.findChildren(KeyButton)
    ticked = {each.accessibleName(): not each.icon().isNull() for each in buttons if each.text() == "Yes"}
    assert ticked == {"Success: YES": True, "Side effects: YES": False, "Looping: YES": False}


@pytest.mark.parametrize("was_tried", [True, False])
def test_the_testing_agent_can_be_blamed_only_if_there_was_one(open_window, tmp_path, was_tried):
    test = {"instruction": "Open the menu.", "turns": [{"words": "Click the menu"}] * was_tried}
    run = {"task": "t", "instruction": "Build it.", "system": "a", "checks": [test]}
    with open_project(path := tmp_path / "study.proofdesk", create=True) as project:
        project.import_(write(tmp_path / "runs.jsonl", [run]))
    driver = open_window(path, review=True)
    driver.press("Shift+T")
    assert "Site failed" in driver.text()
    assert ("Testing agent failed" in driver.text()) == was_tried
    assert bool(driver.workspace.session.sheet.draft.details.get("cause")) == was_tried


def test_the_list_gives_way_and_never_holds_the_window_open(long_run):
    window, panel = long_run.window, long_run.workspace.panel
    window.resize(1366, 1100)
    long_run.settle()
    tall = panel.steps.height()
    window.resize(1366, 768)
    long_run.settle()
    assert (window.height(), panel.steps.height() < tall) == (768, True)
    panel.banner.say("Something went wrong. " * 8)
    long_run.settle()
    assert window.height() == 768
    assert panel.rect().contains(panel.banner.geometry())
