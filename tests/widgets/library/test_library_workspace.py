"""A curator's morning, by keyboard: from an empty library to an agent's results."""

import json

from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from proofdesk import open_project
from proofdesk.app.benchmarks.repair.library import IntakeOptions
from proofdesk.widgets.document.table import FigureTable
from support.repairs import NEWS, SHOP, source_of


def library_of(open_window, tmp_path, **pages):
    for name, source in pages.items():
        (tmp_path / f"{name}.html").write_text(source)
    with open_project(tmp_path / "study.proofdesk", create=True):
        driver = open_window(tmp_path / "study.proofdesk")
    tab = driver.go("library").tab
    assert "No golden pages yet" in driver.text()
    driver.press("N")
    QApplication.activeModalWidget().places.setPlainText(str(tmp_path))
    driver.click("Freeze and add", QApplication.activeModalWidget())
    driver.window.activateWindow()
    driver.until(tab.gallery.hasFocus)
    return driver, tab


def test_a_curator_tags_approves_and_rejects(open_window, tmp_path):
    driver, tab = library_of(open_window, tmp_path, blank="<img src=gone.png>", news=NEWS)
    assert "Broken images\ngone.png" in driver.text().replace("\n\n", "\n")
    driver.press("D", "X", "Enter")
    assert driver.desk.project.golden_pages()[0]["status"] == "pending"
    driver.type("Nothing on it")
    driver.press("Enter", "T")
    driver.type("press")
    driver.press("Enter", "C")
    assert tab.pair.isVisible() and tab.pair.left.image == tab.pair.right.image != tab.pair.left.image.copy(
        0, 0, 1, 1
    )
    driver.press("Esc", "A")
    blank, news = driver.desk.project.golden_pages()
    assert (blank["status"], blank["reason"], blank["tags"]) == ("rejected", "Nothing on it", {})
    assert (news["status"], news["tags"]) == ("approved", {"domain": "press"})
    driver.press("/")
    driver.type("broken")
    assert [card.title for card in tab.gallery.cards] == ["blank"]


def test_a_page_just_added_is_the_one_to_decide_on(open_window, tmp_path):
    driver, tab = library_of(open_window, tmp_path, news=NEWS)
    driver.press("D")
    assert "Approve it first" in driver.text()
    (tmp_path / "shop.html").write_text(SHOP)
    tab.add([str(tmp_path)], [], IntakeOptions({}))
    driver.settle()
    assert "Added 1 page. Already there: 1." in driver.text()
    driver.press("A")
    assert [page["status"] for page in driver.desk.project.golden_pages()] == ["pending", "approved"]


def test_a_curator_shapes_a_task_and_scores_an_agent_on_it(open_window, tmp_path):
    driver, tab = library_of(open_window, tmp_path, shop=SHOP)
    bench = tab.workbench
    bench.fields.turns.setValue(2)
    driver.press("A", "D")
    first = bench.draft.trajectory
    assert first.steps[0].defects[0].instruction in driver.text()
    driver.press("Right", "R")
    rolled = bench.draft.trajectory
    assert (rolled.steps[0] == first.steps[0], rolled.states[2] == first.states[2]) == (True, False)
    driver.press("Ctrl+Z")
    assert bench.draft.trajectory == first

    driver.press("X", "P")
    view = bench.steps.pair.left
    heading = next(each.rect for each in view.elements if each.tag == "h1")
    place = view.to_view(QPointF(heading.x + 50, heading.y + 15)).toPoint()
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
    driver.press("Enter")
    assert "makes no visible change" in bench.banner.text()
    driver.press("O", "Enter")
    (step,) = bench.draft.trajectory.steps
    assert [(defect.operator, defect.target.tag) for defect in step.defects] == [("realign", "h1")]
    shaped = bench.draft
    assert driver.log_out_and_return().tab.workbench.draft == shaped and driver.workspace.unsaved()
    driver.press("Ctrl+S", "Esc", "2")
    assert not driver.workspace.unsaved()

    tasks = driver.workspace.tab
    driver.press("X")
    assert driver.desk.project.repair_tasks() == []
    driver.click("Undo")
    tasks.export(tmp_path / "tasks")
    driver.settle()
    (task,) = json.loads((tmp_path / "tasks" / "tasks.json").read_text())["tasks"]
    (folder := tmp_path / "mine" / task["task"]).mkdir(parents=True)
    (folder / "turn-1.html").write_text(source_of(first.states[0].site))
    driver.press("Ctrl+K")
    driver.type("old repairs")
    driver.press("Enter")
    assert "Turns scored again: 0" in driver.text()
    tasks.import_outputs(folder.parent)
    driver.settle()
    driver.click("Import", QApplication.activeModalWidget())
    assert "Turns added: 1" in tasks.banner.text()
    driver.click("See results")
    driver.workspace.tabs.setCurrentIndex([page.name for page in driver.workspace.pages].index("repairs"))
    driver.settle()
    assert "The highest gain is that of mine (chained): 100.0" in driver.text()
    for table in driver.workspace.findChildren(FigureTable):
        driver.workspace.cases.hide()
        table.clicked.emit(table.model().index(0, 1))
        driver.settle()
        assert driver.workspace.cases.isVisible() and "1 item" in driver.text().splitlines()


def test_another_windows_curation_is_replaced_only_after_it_was_seen(open_window, tmp_path):
    def page():
        (stored,) = first.desk.project.golden_pages()
        return stored["status"], stored["tags"]

    def type_tag(driver, text):
        driver.qtbot.keyClicks(field := driver.workspace.tab.panel.tags["domain"], text)
        return field

    first, tab = library_of(open_window, tmp_path, shop=SHOP)
    second = open_window(tmp_path / "study.proofdesk", rater="rater-2")
    second.go("library")
    tab.panel.reason.setText("Too plain")
    tab.panel.reason.returnPressed.emit()
    first.settle()
    mine = type_tag(second, "retail")
    type_tag(first, "food").editingFinished.emit()
    first.settle()
    second.click("Approve")
    mine.editingFinished.emit()
    second.settle()
    assert page() == ("rejected", {"domain": "food"})
    assert "shop is rejected (“Too plain”). Yours: approved." in second.text()
    assert "The domain of shop is “food”. Yours: “retail”." in second.text()
    second.click("Save mine instead")
    assert page() == ("approved", {"domain": "retail"})


def test_a_rejected_task_comes_back_only_after_the_rejection_was_seen(open_window, tmp_path):
    first, tab = library_of(open_window, tmp_path, shop=SHOP)
    tab.workbench.fields.turns.setValue(1)
    first.press("A", "D", "Ctrl+S")
    second = open_window(tmp_path / "study.proofdesk", rater="rater-2")
    second.go("library").bar.setCurrentIndex(1)
    second.settle()
    second.click("Reject")
    first.click("Save task")
    first.desk.project.damage(turns=1)
    assert first.desk.project.repair_tasks() == [] and "was rejected by rater-2" in first.text()
    first.click("Save mine instead")
    assert len(first.desk.project.repair_tasks()) == 1

    first.workspace.bar.setCurrentIndex(1)
    first.settle()
    first.click("Reject")
    second.click("Undo")
    assert first.desk.project.repair_tasks() == [] and "was rejected by rater-1" in second.text()
