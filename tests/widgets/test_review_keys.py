"""A key grades only what is on screen, and only when it was meant to."""

import sys

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QApplication

from proofdesk.widgets.key_button import KeyButton
from support.desk_study import answers, make_study
from support.replaying import in_page

FIELD = """<input autofocus oninput="document.title = this.value"><script>document.title = "ready"</script>"""
RUBRIC = """
name = "rubric"
[questions.layout]
type = "scale"
range = [1, 3]
levels = ["Broken", "Usable", "Balanced"]
[questions.colour]
type = "scale"
range = [0, 1]
step = 0.5
levels = ["Clashing", "Plain", "Harmonious"]
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.proofdesk"


def send(key, modifiers=Qt.KeyboardModifier.NoModifier, text="", *, repeat=False):
    QApplication.sendEvent(
        QApplication.focusWidget(), QKeyEvent(QEvent.Type.KeyPress, key, modifiers, text, repeat)
    )


def test_typing_in_the_note_or_the_live_page_grades_nothing(path, open_window):
    make_study(path, turns=0, page=FIELD)
    desk = open_window(path, review=True)
    desk.press("C")
    desk.type("no yes partial 12345")
    desk.press("Enter", "Esc", "L")

    def titles():
        return [view.title() for view in QApplication.allWidgets() if isinstance(view, QWebEngineView)]

    desk.until(lambda: in_page(desk, "document.hasFocus() && document.activeElement.localName") == "input")
    assert "The page has the keyboard" in desk.text()
    desk.type("no yes partial 12345")
    desk.press("Enter")
    desk.until(lambda: "no yes partial 12345" in titles())
    draft = desk.workspace.session.sheet.draft
    assert (draft.answers, draft.note) == ({}, "no yes partial 12345\n")

    desk.press("F6", "R")
    desk.until(lambda: "no yes partial 12345" not in titles() and "ready" in titles())
    desk.press("Y", "Enter")
    assert answers(path) == {"task-1": "YES"}


def test_keys_grade_nothing_on_another_screen_or_under_a_dialog(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    review = desk.workspace
    desk.go("results")
    desk.press("Y", "Enter")
    desk.go("review")
    desk.press("?")
    assert QApplication.activeModalWidget().windowTitle() == "Keys and guidelines"
    desk.press("Y", "Enter", "Esc")
    assert review.session.sheet.draft.answers == answers(path) == {}


def test_keys_grade_nothing_while_an_item_is_saved_or_loaded(path, open_window):
    make_study(path, 5)
    desk = open_window(path, review=True)
    for key in ("Y", "Enter", "N", "Enter"):
        desk.tap(key)
    desk.settle()
    desk.workspace.session.go(4)
    for key in ("P", "Enter"):
        desk.tap(key)
    desk.settle()
    assert answers(path) == {"task-1": "YES"}
    assert desk.workspace.session.sheet.draft.answers == {}


def test_holding_enter_submits_one_item_even_when_the_next_have_drafts(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    desk.press("Y", "Alt+Right", "N", "Alt+Left", "Enter")
    for _ in range(60):
        send(Qt.Key.Key_Return, repeat=True)
        desk.settle()
    assert answers(path) == {"task-1": "YES"}


def test_enter_that_confirms_composed_text_does_not_submit(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    desk.press("Y", "C")
    note = desk.workspace.panel.note
    QApplication.sendEvent(note, QInputMethodEvent("にほん", []))
    confirmed = QInputMethodEvent()
    confirmed.setCommitString("日本")
    QApplication.sendEvent(note, confirmed)
    desk.press("Enter")  # some input methods pass the key on as well
    assert desk.workspace.session.sheet.draft.note.strip() == "日本"
    assert answers(path) == {}


def test_enter_without_a_verdict_says_what_is_missing(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    desk.press("3", "Enter")
    assert "Answer “Outcome” first" in desk.text()
    assert answers(path, "appearance") == {}


def test_digits_score_one_rubric_row_after_another_on_any_layout(path, open_window):
    make_study(path, protocol=RUBRIC)
    desk = open_window(path, review=True)
    assert "Balanced" in desk.text().splitlines()
    assert "Harmonious" not in desk.text().splitlines()
    send(Qt.Key.Key_3, Qt.KeyboardModifier.ShiftModifier, "3")  # AZERTY
    assert "Harmonious" in desk.text().splitlines()
    send(Qt.Key.Key_2, Qt.KeyboardModifier.KeypadModifier, "2")
    send(Qt.Key.Key_Enter, Qt.KeyboardModifier.KeypadModifier)
    desk.settle()
    assert (answers(path, "layout"), answers(path, "colour")) == ({"task-1": 3}, {"task-1": 0.5})


def test_one_question_can_be_asked_alone_without_touching_the_others(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    desk.press("Y", "Enter")
    desk.close()
    desk = open_window(path, review=True, question="appearance")
    desk.press("N", "5", "Enter")
    assert (answers(path), answers(path, "appearance")) == ({"task-1": "YES"}, {"task-1": 5})


def test_a_verdict_can_submit_by_itself(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    desk.press("Ctrl+K")
    desk.type("submits by itself")
    desk.press("Enter", "Y", "N")
    assert answers(path) == {"task-1": "YES", "task-2": "NO"}


def test_a_key_can_be_rebound_and_the_button_then_prints_it(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    desk.press("?")
    desk.click("Change the key of: Outcome: YES")
    desk.press("F")
    assert "taken by “Flag for the lead”" in desk.text()
    desk.press("K", "Esc")
    desk.until(lambda: desk.window.opener.bridge.idle)
    desk.settle()
    assert {each.text(): each.key for each in desk.workspace.findChildren(KeyButton)}["Yes"] == "K"
    desk.press("Y", "Enter")
    assert answers(path) == {}
    desk.press("K", "Enter")
    assert answers(path) == {"task-1": "YES"}


@pytest.mark.skipif(sys.platform != "linux", reason="uses X11's scan codes")
def test_verdict_keys_work_on_a_russian_layout(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    where_y_is = QKeyEvent(QEvent.Type.KeyPress, ord("Н"), Qt.KeyboardModifier.NoModifier, 29, 0, 0, "н")
    QApplication.sendEvent(desk.workspace, where_y_is)
    desk.press("Enter")
    assert answers(path) == {"task-1": "YES"}
