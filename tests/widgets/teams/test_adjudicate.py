import threading
from contextlib import closing
from unittest.mock import Mock

import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel

from proofdesk import Project
from proofdesk.app.teams import adjudication, disputes
from proofdesk.judge.errors import ProofdeskError
from proofdesk.judge.judgments import Rater
from proofdesk.storage.queries import items, protocols, rulings
from proofdesk.storage.store import Store
from proofdesk.widgets.adjudicate import state
from support.desk_study import make_study
from support.replaying import ADD, COUNTER, Run, in_page, until_said
from support.studies import StudyBuilder
from support.study import DEFECTS, OUTCOME, answer, fill, picture


def in_force(store):
    with store.read() as db:
        return {
            item_id: (each.value, each.cause, each.reason) for (item_id, _), each in rulings.fresh(db).items()
        }


def split(store, ids):
    for name, value in (("zz-one", "YES"), ("zz-two", "NO"), ("zz-three", "YES")):
        answer(store, name, dict.fromkeys(ids, value), note=f"I saw {value}")


def test_twenty_conflicts_are_anonymous_shuffled_and_have_nothing_preselected(open_window, store):
    ids = fill(store, cases=[10]).ids
    split(store, ids)
    answer(store, "zz-judge", dict.fromkeys(ids, "NO"), kind="model", note="zz-reason")
    window = open_window(store.location, rater="lead")
    screen, orders = window.go("adjudicate"), set()
    for number in range(1, 21):
        shown = window.text()
        assert f"Dispute {number} of 20" in shown and "I saw NO" in shown and "zz-" not in shown
        assert not any(
            each.isChecked() for each in screen.panel.findChildren(QAbstractButton) if each.isVisible()
        )
        orders.add(tuple(column.value for column in screen.state.dispute.columns))
        window.press("Y", "Enter")
    assert len(orders) == 3
    assert in_force(store) == dict.fromkeys(ids, ("YES", "", ""))
    assert "20 disputes settled" in window.text()


def test_ruling_begins_while_a_long_list_is_still_being_read(open_window, store, monkeypatch):
    ids, may_end = fill(store, cases=[2]).ids, threading.Event()
    split(store, ids)
    order = [each["item"] for each in Project(store).conflicts()["conflicts"]]
    monkeypatch.setattr(disputes, "_QUICKLY_READ", 3)
    monkeypatch.setattr(disputes, "_HEAD_START", 1)
    monkeypatch.setattr(state, "list_disputes", Mock(side_effect=ProofdeskError("The server is away.")))
    window = open_window(store.location, rater="lead")
    window.window.view.show_workspace("adjudicate")
    window.settle()
    assert "Counting…" in window.text()
    monkeypatch.setattr(state, "list_disputes", lambda db: may_end.wait(30) and disputes.list_disputes(db))
    window.tap("Y")
    window.tap("Enter")
    window.until(lambda: "Saved the ruling" in window.text())
    desk = window.workspace.state
    window.until(lambda: not desk.is_busy and "Finding the dispute…" in window.text())
    assert not desk.is_ready and "settled" not in window.text().replace("Disputes settled", "")
    window.tap("Ctrl+Z")
    window.until(lambda: desk.is_ready)
    assert in_force(store) == {}
    window.tap("Y")
    window.tap("Enter")
    window.until(lambda: in_force(store) and not desk.is_busy)
    may_end.set()
    window.settle()
    assert "Dispute 2 of 4" in window.text() and "1 ruled, 3 left" in window.text()
    assert [each.item for each in window.workspace.state.disputes] == order
    assert list(in_force(store)) == order[:1]


def test_a_long_list_whose_top_is_settled_begins_further_down(store, monkeypatch):
    split(store, fill(store, cases=[3]).ids)
    monkeypatch.setattr(disputes, "_QUICKLY_READ", 1)
    monkeypatch.setattr(disputes, "_HEAD_START", 1)
    with store.write() as db:
        (first,) = disputes.first_disputes(db)
        adjudication.rule(db, Rater.of("human", "lead"), adjudication.hear(db, *first.place), "YES")
        assert list(disputes.first_disputes(db)) == disputes.list_disputes(db)[:5]


def test_the_answers_keys_work_when_a_reason_came_first(open_window, store):
    first = fill(store, cases=[1]).ids[0]
    split(store, [first])
    window = open_window(store.location, rater="lead")
    window.go("adjudicate")
    window.press("C")
    window.type("it works")
    window.press("Enter", "Y", "Enter")
    assert in_force(store) == {first: ("YES", "", "it works")}


def test_overruling_needs_a_reason_undo_takes_it_back_and_a_change_makes_it_stale(open_window, store):
    first = fill(store, cases=[1]).ids[0]
    split(store, [first])
    window = open_window(store.location, rater="lead")
    window.go("adjudicate")
    window.press("Enter", "N", "Shift+S", "Enter")
    assert "Say why" in window.text() and in_force(store) == {}
    window.type("no pay")
    window.press("Enter")
    assert in_force(store) == {first: ("NO", "site failed", "no pay")}
    window.press("Ctrl+Z")
    assert in_force(store) == {}
    window.press("S", "Enter")
    assert in_force(store) == {first: (None, "could not load", "")}
    answer(store, "zz-two", {first: "PARTIAL"})
    window.press("F5")
    assert "is stale" in window.text() and window.workspace.panel.cause == ""


def test_a_faulty_test_case_goes_for_every_system_and_is_shown(open_window, store):
    split(store, fill(store, cases=[2]).ids)
    window = open_window(store.location, rater="lead")
    window.go("adjudicate")
    window.press("F", "Enter")
    assert Project(store).team()["coverage"]["faulty"] == 0
    window.type("Asks for two things")
    window.press("Enter")
    assert "Dispute 1 of 2" in window.text() and "1 faulty" in window.text()
    window.press("Ctrl+Z")
    assert "Dispute 1 of 4" in window.text()


def test_a_ruling_on_boxes_starts_from_one_answer_and_is_edited(open_window, store):
    first = fill(store, cases=[1], size=(640, 400)).ids[0]
    for name, x in (("a", 10), ("b", 300)):
        box = {"x": x, "y": 10, "w": 50, "h": 50, "label": "Text", "image": picture(0, (640, 400)).id}
        answer(store, name, {first: "NO"}, question=OUTCOME)
        answer(store, name, {first: [box]}, question=DEFECTS)
    window = open_window(store.location, rater="lead")
    picked = window.go("adjudicate").state.dispute.columns[1].value[0]
    window.press("Alt+2")
    window.click("Text", within=window.workspace.panel)
    window.press("Right", "Esc", "Enter")
    assert in_force(store)[first][0] == [{**picked, "x": picked["x"] + 1}]


def test_what_a_grader_did_in_the_page_is_replayed_from_their_column(open_window, tmp_path):
    run = Run(tmp_path)
    with closing(Store.open(path := run.attempt(site=run.site(COUNTER)).project())) as store:
        with store.read() as db:
            ((benchmark, protocol),) = protocols.in_force(db).items()
            (item_id,) = items.search(db, [(benchmark, "attempt")])
        outcome = protocol.questions["outcome"]
        answer(store, "a", {item_id: "YES"}, question=outcome, details={"trace": [ADD, ADD]})
        answer(store, "b", {item_id: "NO"}, question=outcome)
    window = open_window(path, rater="lead")
    window.click("Replay", within=window.go("adjudicate").columns)
    until_said(window, "All steps were repeated.")
    assert in_page(window, "document.querySelector('#count').textContent") == "2"


def test_seven_long_notes_take_no_room_from_the_evidence_or_the_form(open_window, store):
    first = fill(store, cases=[1], size=(1280, 800)).ids[0]
    for number in range(7):
        answer(store, f"p{number}", {first: ("YES", "NO")[number % 2]}, note="A long note. " * 30)
    window = open_window(store.location, rater="lead", review=True)
    in_review = window.workspace.pane.canvas.zoom
    screen = window.go("adjudicate")
    window.until(lambda: screen.pane.canvas.zoom == in_review > 0.7)
    verdicts = screen.panel.form.findChildren(QAbstractButton)
    window.until(
        lambda: (
            [each.visibleRegion().boundingRect() for each in verdicts] == [each.rect() for each in verdicts]
        )
    )
    assert (len(verdicts), window.window.height()) == (3, 768)


def test_a_rubric_is_a_table_of_aspects_by_people(open_window, tmp_path):
    rubric = {"type": "rubric", "options": ["Layout", "Colour", "Type"], "range": [1, 5]}
    study = StudyBuilder(tmp_path / "study.proofdesk", {"looks": rubric})
    given = [{"Layout": 1, "Colour": 4, "Type": 1}, {"Layout": 5, "Colour": 4, "Type": 2}, 2.5, None]
    for number, marks in enumerate(given):
        study.person(f"p{number}", study.item(1), marks, "looks", status="answered" if marks else "abstained")
    window = open_window(study.save(), rater="lead")
    screen = window.go("adjudicate")
    cells = {each.accessibleName().partition(":")[0]: each for each in screen.columns.findChildren(QLabel)}
    shown = [
        [cells[f"{line}, answer {letter}"].text() for line in ("Layout", "Colour", "Type", "Mean")]
        for letter in "ABCD"
    ]
    assert sorted(shown) == [["1", "4", "1", "2"], ["5", "4", "2", "3.67"], [*"–––", "2.5"], [*"––––"]]
    assert [cells[f"{line}, answer A"].property("role") for line in ("Layout", "Colour")] == [
        "strong",
        "muted",
    ]
    window.click(f"Use answer {'ABCD'[shown.index(['5', '4', '2', '3.67'])]}")
    assert screen.panel.value == given[1]


@pytest.mark.parametrize(
    ("note", "has_room"), [("", True), ("A long note. " * 60, False)], ids=["short", "long"]
)
def test_the_steps_take_the_height_that_the_answers_leave(open_window, tmp_path, note, has_room):
    path = tmp_path / "run.proofdesk"
    first = make_study(path, turns=3)[0]
    with closing(Store.open(path)) as store:
        with store.read() as db:
            outcome = protocols.in_force(db)[first.benchmark].questions["outcome"]
        for name, value in (("one", "YES"), ("two", "NO")):
            answer(store, name, {first.id: value}, question=outcome, note=note)
    window = open_window(path, rater="lead")
    steps = window.go("adjudicate").panel.steps
    assert "Dispute 1 of 1" in window.text() and steps.isVisible() == has_room
