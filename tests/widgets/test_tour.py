import pytest

from proofdesk.app.demo_tour import NEW, OLD, WRONG_TURN
from support import demos, studies


@pytest.fixture
def demo(built_demo, tmp_path, monkeypatch):
    monkeypatch.setattr("proofdesk.app.demo_tour.user_data_path", lambda *_, **__: tmp_path)
    return demos.install(built_demo)


def test_each_stop_shows_its_finding(open_window, demo):
    desk = open_window(demo, review=True)

    def visit(stop, words):
        desk.click(stop)
        desk.until(lambda: words in desk.text())

    visit("A lenient judge", f"{NEW} leads by more than chance")
    visit("The audit", "the largest correction is")
    visit("A careful judge", "Fit to use")
    visit("A regression", " worse")
    assert desk.workspace.grid.changes.kind == "worse" and desk.workspace.grid.model.rowCount() > 20
    visit("A wrong turn", "Put the Boston Fern and the Coin Plant")
    assert f"Turn {WRONG_TURN + 1} of" in desk.text() and "Snake Plant" in desk.text()
    steps = desk.workspace.steps
    desk.until(lambda: "I will open it to read the total" in steps.toPlainText())
    assert steps.height() > 300
    visit("A lenient judge", f"{NEW} leads by more than chance")
    desk.press("Ctrl+2")
    assert f"cost of {OLD}" not in desk.text()
    desk.go("study")
    assert f"{OLD}\nimported" in desk.text()


def test_once_hidden_it_stays_so_until_it_is_asked_for(open_window, demo):
    desk = open_window(demo)
    desk.click("Hide the tour")
    desk.close()
    desk = open_window(demo)
    assert "Two-minute tour" not in desk.text()
    desk.press("Ctrl+K")
    desk.type("show the tour")
    desk.press("Enter")
    assert "Two-minute tour" in desk.text()


def test_other_projects_have_no_tour(open_window, tmp_path):
    studies.synthetic(tmp_path / "demo-study.proofdesk", tasks=2)
    assert "Two-minute tour" not in open_window(tmp_path / "demo-study.proofdesk").text(hidden_too=True)
