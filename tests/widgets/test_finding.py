from contextlib import closing

import pytest

from proofdesk import open_project
from proofdesk.app.finding.listing import Filter
from proofdesk.judge.facts import FLAG
from proofdesk.judge.records import Item
from proofdesk.storage.queries import facts, judgments
from proofdesk.storage.rows import get
from proofdesk.storage.store import Store
from support.desk_study import ME, history
from support.findable import OLD, fill
from support.study import answer, person

TRAINS, SHOP = f"trains_0|{OLD}", f"shop_0|{OLD}"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.proofdesk"


@pytest.fixture
def ids(path):
    with closing(Store.open(path, create=True)) as store:
        ids = fill(store)
        answer(store, "ann", {ids[TRAINS]: "NO"}, note="zz-peer wonders about turn 2")
        answer(store, "ann", {ids[SHOP]: "YES"}, note="zz-peer is content")
        with store.write() as db:
            facts.revise(db, ids[TRAINS], FLAG, True, owner=person("ann").id)
    return ids


def my_answers(path, item_id):
    with closing(Store.open(path)) as store, store.read() as db:
        item = get(db, Item, item_id)
    return [(each.value, each.blind) for each in history(path, item)]


def test_a_typed_search_is_blind_and_opens_at_its_turn(path, ids, open_window):
    desk = open_window(path)
    desk.press("/")
    desk.type("zz-peer")
    desk.until(lambda: "No item matches" in desk.text())
    desk.press("Ctrl+A")
    desk.type("dropdown")
    desk.until(lambda: "1 of 4 items" in desk.text())
    desk.settle()
    desk.press("Enter")
    assert desk.workspace.pane.turn == 1
    desk.press("Y", "Enter")
    assert my_answers(path, ids[TRAINS]) == [("YES", True)]


def test_the_second_line_of_filters_applies_while_it_is_open_and_is_saved_in_views(path, ids, open_window):
    desk = open_window(path)
    filters = desk.workspace.filters
    desk.click("Filters")
    filters.more.turns.fields[0].setFocus()
    desk.type("2")
    desk.until(lambda: "2 of 4 items" in desk.text())
    assert filters.more.metadata.count() == 0
    filters.open_eyed.click()
    desk.settle()
    filters.more.metadata.setFocus()
    desk.type("seed<5")
    desk.press("Enter")
    assert "1 of 4 items" in desk.text()
    wanted = filters.filter()
    filters.save_view("Long")
    desk.click("Filters")
    assert "of 4 items" not in desk.text()
    filters.set_filter(Filter())
    desk.settle()
    next(each for each in filters._views.actions() if each.text() == "Long").trigger()
    desk.settle()
    assert filters.filter() == wanted == Filter(blind=False, min_turns=2, metadata=["seed<5"])


def test_the_lead_looks_replies_and_settles_and_the_grader_reads_it(path, ids, open_window):
    with open_project(path) as project:
        project.assign("ann")
    desk = open_window(path)
    desk.go("team")
    desk.press("2", "R")
    desk.type("Hm")
    inbox = desk.log_out_and_return().pages["Inbox"]
    desk.press("2")
    assert inbox.card.field.toPlainText() == "Hm"
    desk.press("Enter")
    assert all(each in desk.text() for each in (OLD, "zz-closing", "wonders", "Looking at 1 of 2"))
    desk.press("Y", "Enter", "C")
    desk.type(f"It is {OLD}")
    desk.press("Ctrl+Enter")
    assert "Leave the name out" in desk.text()
    assert desk.window.view.unsaved()
    desk.press("Ctrl+A")
    desk.type("Count it as NO")
    desk.press("Ctrl+Enter", "Esc", "E")
    assert [each.note for each in inbox._listed] == ["zz-peer is content"]
    assert inbox.current.verdict == "YES" and not inbox.list.topLevelItem(0).icon(2).isNull()
    with desk.desk.store.read() as db:
        assert list(judgments.all_current(db, rater_id=ME.id)) == []
    desk.close()

    desk = open_window(path, rater="ann")
    desk.go("items").filters.set_filter(Filter("wonders"))
    desk.settle()
    desk.press("Enter")
    assert all(each in desk.text() for each in ("Count it as NO", "marked your flag settled"))
    assert OLD not in desk.text(hidden_too=True)


def test_what_someone_has_yet_to_grade_stays_covered_until_they_ask(path, ids, open_window):
    desk = open_window(path)
    inbox = desk.go("team").pages["Inbox"]
    desk.press("2")
    assert inbox.list.topLevelItemCount() == 0
    assert "2 more" in desk.text() and "No flags or notes" not in desk.text()
    for name, keys in ((SHOP, ()), (TRAINS, ("J",))):
        desk.desk.look([ids[name]])
        desk.settle()
        assert "zz-" not in desk.text(hidden_too=True)
        desk.press(*keys, "Shift+G", "Y", "Enter")
    assert [my_answers(path, ids[name]) for name in (SHOP, TRAINS)] == [[("YES", True)], [("YES", False)]]
