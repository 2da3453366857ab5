"""No answer is lost, doubled or attached to the wrong item."""

import json
import resource
import subprocess
import sys
import threading
from contextlib import closing

import pytest

import proofdesk
from proofdesk.app.review import route
from proofdesk.app.review.queue import Queue
from proofdesk.app.teams.shared_queue import claim
from proofdesk.storage.store import Store
from proofdesk.widgets.review import lease_keeper, session
from support import child_window
from support.desk_study import answers, history, make_study
from support.pointer import drag


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.proofdesk"


def test_every_grade_marked_saved_survives_a_kill(path):
    items = {f"task-{n}": item for n, item in enumerate(make_study(path, 60), 1)}
    with child_window.start("grade_as_fast_as_keys_repeat", path) as window:
        marks = [json.loads(window.stdout.readline()) for _ in range(50)]
        window.kill()

    stored = answers(path)
    assert len({title for _, title, _ in marks}) == 50
    for status, title, (chosen,) in marks:
        assert status == f"Saved {chosen.upper()} for {title}"
        assert stored[title] == chosen.upper()
        assert len(history(path, items[title])) == 1


def test_a_draft_survives_navigation_and_restart_and_counts_nowhere(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    drag(desk.workspace.pane.canvas, (100, 100), (300, 200))
    desk.press("Esc", "C")
    desk.type("half a no")
    desk.press("Esc", "Alt+Right")
    assert desk.workspace.panel.note.toPlainText() == ""
    desk.press("Alt+Left")
    assert desk.workspace.panel.note.toPlainText() == "half a no"
    desk.press("C", "End")
    desk.type("te")
    desk.close()

    desk = open_window(path)
    assert desk.workspace.panel.note.toPlainText() == "half a note"
    assert [box.rect.w for box in desk.workspace.pane.canvas.boxes] == [200]
    assert "Draft, not submitted" in desk.text()
    assert desk.desk.project.status()["judgments"] == 0


@pytest.fixture
def long_queue(path, open_window, monkeypatch):
    """A window with the first of five items graded. Reading a whole route then waits for `may_end`."""
    items, may_end = make_study(path, 5), threading.Event()
    desk = open_window(path, review=True)
    desk.press("N", "Enter")

    def longer_route(db, rater, part):
        assert part.extent == "one" or may_end.wait(60)
        return route.longer_route(db, rater, part)

    monkeypatch.setattr(route, "_QUICKLY_READ", 4)
    monkeypatch.setattr(route, "_HEAD_START", 1)
    monkeypatch.setattr(session, "longer_route", longer_route)
    yield desk, [each.id for each in items], may_end
    may_end.set()


def tap_until_shown(desk, key, item_id):
    desk.tap(key)
    desk.until(lambda: desk.workspace.session.is_ready and desk.workspace.session.sheet.item_id == item_id)


def test_grading_begins_while_a_long_queue_is_still_being_read(path, long_queue):
    desk, ids, may_end = long_queue
    grader = desk.workspace.session
    grader.open(Queue())
    desk.until(lambda: grader.is_ready)
    assert grader.sheet.item_id == ids[1] and "Counting…" in desk.text()
    desk.tap("Y")
    desk.tap("Enter")
    desk.until(lambda: "Saved YES" in desk.text())
    assert not grader.is_ready and "are graded" not in desk.text()
    may_end.set()
    desk.settle()
    assert "Item 3 of 5" in desk.text() and len(grader.route.done) == 2
    assert answers(path) == {"task-1": "NO", "task-2": "YES"}


def test_a_long_queue_resumes_with_a_run_and_a_wait_at_its_end_can_be_given_up(path, long_queue):
    desk, ids, may_end = long_queue
    grader = desk.workspace.session
    grader.open(None)
    desk.until(lambda: grader.is_ready)
    desk.tap("Y")
    tap_until_shown(desk, "Enter", ids[2])
    desk.tap("Alt+Right")
    assert not grader.is_ready
    tap_until_shown(desk, "Alt+Left", ids[1])
    tap_until_shown(desk, "Alt+Right", ids[2])
    desk.tap("P")
    desk.tap("Enter")
    desk.until(lambda: "Saved PARTIAL" in desk.text())
    assert not grader.is_ready
    tap_until_shown(desk, "Ctrl+Z", ids[2])
    assert answers(path) == {"task-1": "NO", "task-2": "YES"}

    tap_until_shown(desk, "Alt+Left", ids[1])
    desk.tap("Alt+Left")
    may_end.set()
    desk.settle()
    assert "Item 1 of 5" in desk.text() and grader.route.done == set(ids[:2])


def test_a_change_made_while_a_long_queue_is_read_is_taken_in_afterwards(long_queue, monkeypatch):
    desk, _, may_end = long_queue
    grader, has_read = desk.workspace.session, threading.Event()

    def out_of_date(db, rater, part):
        whole = route.longer_route(db, rater, part)
        has_read.set()
        return may_end.wait(60) and whole

    monkeypatch.setattr(session, "longer_route", out_of_date)
    grader.open(Queue())
    desk.until(lambda: grader.is_ready and has_read.is_set())
    desk.desk.project.withdraw(task="task-5")
    desk.desk.changed.emit()
    may_end.set()
    desk.settle()
    assert "Item 2 of 4" in desk.text()


def test_a_grade_undone_beyond_the_run_of_a_long_queue_is_open_again(long_queue, monkeypatch):
    desk, ids, may_end = long_queue
    grader, has_read = desk.workspace.session, threading.Event()

    def out_of_date(db, rater, part):
        longer = route.longer_route(db, rater, part)
        if longer.is_whole:
            has_read.set()
            may_end.wait(60)
        return longer

    monkeypatch.setattr(session, "longer_route", out_of_date)
    grader.open(Queue(), ids[3])
    desk.until(lambda: grader.is_ready and has_read.is_set())
    desk.tap("Ctrl+Z")
    desk.until(lambda: "Undid the grade" in desk.text() and "Finding the item…" in desk.text())
    may_end.set()
    desk.settle()
    assert "Item 1 of 5" in desk.text() and "0 done, 5 left" in desk.text()
    desk.until(lambda: "Finding" not in desk.text())


def test_a_change_is_taken_in_though_grading_goes_on_meanwhile(path, open_window, monkeypatch):
    items, has_read, may_end = make_study(path, 5), threading.Event(), threading.Event()
    desk = open_window(path, review=True)

    def out_of_date(*given):
        whole = route.plan_route(*given)
        has_read.set()
        return may_end.wait(60) and whole

    monkeypatch.setattr(session, "plan_route", out_of_date)
    desk.desk.project.withdraw(task="task-5")
    desk.tap("Alt+Right")
    desk.tap("Alt+Left")
    desk.desk.changed.emit()  # while an item is loading
    desk.until(has_read.is_set)
    desk.tap("Y")
    tap_until_shown(desk, "Enter", items[1].id)
    monkeypatch.setattr(session, "plan_route", None)  # one reading is enough
    may_end.set()
    desk.settle()
    assert "Item 2 of 4" in desk.text() and "1 done, 3 left" in desk.text()


def test_a_shared_queue_is_not_at_its_end_while_more_is_being_claimed(path, open_window, monkeypatch):
    make_study(path, 1)
    desk, may_end = open_window(path, review=True), threading.Event()
    desk.desk.project.share_queue(1)
    monkeypatch.setattr(
        lease_keeper, "claim", lambda *given, **how: may_end.wait(60) and claim(*given, **how)
    )
    desk.desk.changed.emit()
    desk.until(lambda: desk.workspace.session.sheet is None and "Finding the item…" in desk.text())
    assert "Nothing is waiting" not in desk.text()
    may_end.set()
    desk.settle()
    desk.press("Y", "Enter")
    assert "This item is graded" in desk.text()


def test_a_failed_write_stays_on_screen_and_can_be_retried(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))  # as a full disk, no file can grow
    try:
        desk.press("Y", "Enter")
        shown, closed = desk.text(), desk.window.close()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    assert f"Not saved. {path}: the disk" in shown
    assert "Item 1 of 3" in shown
    assert not closed
    assert answers(path) == {}
    desk.click("Retry")
    assert answers(path) == {"task-1": "YES"}
    assert "Item 2 of 3" in desk.text()
    assert "Not saved" not in desk.text()


def test_grading_goes_on_while_another_process_imports(path, tmp_path, open_window):
    items = make_study(path, 400)
    table = tmp_path / "labels.csv"
    table.write_text("item,rater,value\n" + "".join(f"other-{n},rater-9,YES\n" for n in range(10_000)))
    desk = open_window(path, review=True)
    desk.desk.review(Queue("mine", tuple(item.id for item in items)))
    desk.settle()
    graded = 0
    with subprocess.Popen(
        [sys.executable, "-m", "proofdesk.main", "import", path, table], stdout=subprocess.DEVNULL
    ) as other:
        while other.poll() is None and graded < len(items):
            desk.press("Y", "Enter")
            graded += 1

    assert other.returncode == 0
    assert desk.window.status.banner.text() == desk.workspace.panel.banner.text() == ""
    with proofdesk.open_project(path) as project:
        assert project.status()["judgments"] == 10_000 + graded


def test_the_window_keeps_running_while_the_file_is_locked(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    with closing(Store.open(path)) as other, other.write():
        desk.tap("Y")
        desk.tap("Enter")
        desk.until(lambda: "Saving…" in desk.text())
        desk.tap("N")
        desk.tap("Enter")
        assert "Item 1 of 3" in desk.text()
        assert "Saved" not in desk.text()
        assert not desk.window.close()
        assert "Your last change is still waiting to be saved." in desk.window.status.banner.text()
    desk.until(lambda: "Saved YES for task-1" in desk.text() and "Saving…" not in desk.text())
    assert answers(path) == {"task-1": "YES"}


@pytest.mark.parametrize("way", ["write", "wait_for"])
def test_any_write_that_waits_says_saving_on_any_screen(path, open_window, way):
    make_study(path)
    desk = open_window(path)
    with closing(Store.open(path)) as other, other.write():
        getattr(desk.desk.bridge, way)(lambda: desk.desk.store.transact(id), id)
        desk.until(lambda: "Saving…" in desk.text())
    desk.until(lambda: "Saving…" not in desk.text())


def test_reopening_resumes_the_queue_and_the_item(path, open_window):
    items = make_study(path, 9)
    desk = open_window(path, review=True)
    desk.desk.review(Queue("chosen", tuple(item.id for item in items[4:8]), selection="picked"))
    desk.settle()
    desk.press("Y", "Enter", "Alt+Right")
    desk.close()

    shown = open_window(path).text()
    assert "Item 3 of 4" in shown
    assert "task-7" in shown


def test_an_answer_records_how_it_came_about(path, open_window):
    items = make_study(path)
    desk = open_window(path, review=True)
    desk.desk.review(Queue("audit", (items[1].id,), selection="audit", probability=0.25, stratum="YES"))
    desk.settle()
    desk.press("P", "4", "C")
    desk.type("slow")
    desk.press("Ctrl+Enter")

    (verdict,) = history(path, items[1])
    assert (verdict.value, verdict.note, verdict.blind) == ("PARTIAL", "slow", True)
    assert (verdict.selection, verdict.probability, verdict.stratum) == ("audit", 0.25, "YES")
    assert verdict.duration_ms > 0
    assert answers(path, "appearance") == {"task-2": 4}
    assert "This item is graded" in desk.text()


def test_cannot_judge_is_stored_with_its_reason_and_is_no_verdict(path, open_window):
    items = make_study(path)
    desk = open_window(path, review=True)
    desk.press("Y", "S", "Enter", "Enter")
    (said,) = history(path, items[0])
    assert (said.status, said.value, said.reason) == ("abstained", None, "could not load")
    assert "1 done, 2 left" in desk.text()


def test_reading_ahead_leaves_no_trace_of_the_next_item(path, open_window):
    items = make_study(path)
    desk = open_window(path, review=True)
    session = desk.workspace.session
    assert session.stopwatch.spent_ms(items[1].id) == 0
    session.go(1)  # no event loop turn: it can only be on screen if it was read ahead
    assert "task-2" in desk.text()
    assert not desk.workspace.pane.canvas.image.isNull()
    assert history(path, items[1]) == history(path, items[2]) == []


def test_a_project_in_an_awkward_folder_is_replayed_and_graded(tmp_path, open_window):
    path = tmp_path / "评测 é #1 100%" / "登录.proofdesk"
    make_study(path, turns=2, instruction="<b>登录</b> {}")
    desk = open_window(path, review=True)
    desk.press("Right")
    assert "Turn 2 of 2" in desk.text()
    assert "<b>登录</b> 1" in desk.text()
    desk.press("N", "Enter")
    assert answers(path) == {"task-1": "NO"}


def test_a_change_elsewhere_in_the_project_does_not_disturb_typing(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    shown_again = []
    desk.workspace.session.shown.connect(shown_again.append)
    desk.press("C")
    desk.type("before")
    make_study(path, 5)
    desk.desk.changed.emit()
    desk.type(" and after")
    assert desk.workspace.session.sheet.draft.note == "before and after"
    assert "Item 1 of 5" in desk.text()
    assert shown_again == []
