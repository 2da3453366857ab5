import pytest
from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QApplication, QLineEdit

from proofdesk import open_project
from proofdesk.app.benchmarks.refcraft.editing import KeypointRow
from proofdesk.judge.refcraft.scenarios import SCENARIO
from proofdesk.storage.queries import facts, refcraft
from proofdesk.widgets.library.references.scenario_dialog import ScenarioDialog, offer_scenario
from support.dialogs import choose_path, dialog, retype
from support.model_server import server
from support.pointer import drag
from support.reference_sets import PAGE, QUESTION, picture, write, write_evaluation, write_tasks

__all__ = ["server"]


@pytest.fixture
def study(tmp_path):
    with open_project(tmp_path / "study.proofdesk", create=True) as project:
        project.import_(write_evaluation(tmp_path / "out"), tasks=write_tasks(tmp_path / "set"))
    return tmp_path / "study.proofdesk"


def reference_tab(driver):
    library = driver.go("library")
    library.bar.setCurrentIndex(next(n for n, tab in enumerate(library.tabs) if hasattr(tab, "editor")))
    driver.settle()
    return library.tab


def stored(driver):
    with driver.desk.store.read() as db:
        return {each.key: each for each in refcraft.definitions(db).values()}


def test_keypoints_are_graded_by_key_beside_their_references(open_window, study):
    driver = open_window(study, review=True)
    review = driver.workspace
    pane = review.references
    assert (review.pane.mode, pane.viewer.picture.image.pixelColor(5, 5).name()) == ("live", "#008080")
    assert QUESTION in driver.text() and "Copy palette" in driver.text()
    driver.press("Shift+R")
    assert pane.viewer.picture.image.pixelColor(5, 5).name() == "#ffa500"
    driver.press("3", "2", "Enter", "0", "Enter", "3", "Enter")
    lines = [pane.list.topLevelItem(n) for n in range(pane.list.topLevelItemCount())]
    assert [line.text(1) for line in lines] == ["2", "0", "3", *[""] * 6]
    assert pane.list.currentItem() is lines[3]
    middle = pane.list.visualItemRect(lines[5]).center()
    driver.qtbot.mouseClick(pane.list.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    driver.settle()
    assert review.session.sheet.evidence.instruction == "Add two things"
    driver.press("Shift+K")
    assert not pane.isVisible()


def test_references_and_every_control_fit_a_laptop(open_window, study):
    driver = open_window(study, review=True)
    driver.press("D", "E", "W")
    assert driver.workspace.references.isVisible() and "768 px" in driver.text()
    assert driver.window.minimumSizeHint().width() <= 1366


def test_an_adjudicator_sees_the_references(open_window, study):
    for name, key in (("ann", "0"), ("bob", "2")):
        grader = open_window(study, review=True, rater=name)
        grader.press(key, "Enter")
        grader.close()
    driver = open_window(study)
    viewer = driver.go("adjudicate").references
    assert (viewer.isVisible(), viewer.picture.image.pixelColor(5, 5).name()) == (True, "#008080")
    driver.press("Shift+R")
    assert viewer.picture.image.pixelColor(5, 5).name() == "#ffa500"
    driver.press("Shift+K")
    assert not viewer.isVisible()
    questions = driver.desk.project.agreement()["questions"]
    assert (set(questions), questions["keypoint"]["judges"]["grader"]["labels"]) == (
        {"keypoint", "core"},
        [0, 1, 2, 3],
    )


def test_the_unresolved_queue_leads_to_an_exact_score(open_window, study):
    driver = open_window(study)
    reference_tab(driver)
    driver.click("Grade unresolved")
    driver.press("2", "Enter", "Y", "Enter")
    results = driver.go("results")
    results.rater.box.setCurrentText("grader")
    results.rater.chosen.emit()
    driver.until(lambda: "alpha scores 58.33 overall." in driver.text())


def test_a_recorded_trace_is_saved_as_a_scenario_and_run(open_window, study):
    driver = open_window(study, review=True)
    steps = [{"kind": "click", "selector": "#thing"}, {"kind": "type", "text": "Tent"}]
    driver.workspace.pane.traced.emit([*steps, {"kind": "click", "selector": "#add"}])
    driver.press("Shift+C")
    driver.click("Save and run")
    assert "needs an assertion" in dialog(driver).banner.text()
    retype(driver, "Value", "Tent")
    retype(driver, "Selector", "ul")
    driver.click("Save and run")
    assert driver.desk.project.scores(rater="scenarios")["systems"]["alpha"]["B"]["interval"] == [12.5, 100]


def test_a_task_is_curated_drafted_and_exported(open_window, tmp_path, server):
    with open_project(tmp_path / "new.proofdesk", create=True) as project:
        project.add_judge("j", provider="openai", model="m", base_url=server.url, retries=0)
    driver = open_window(tmp_path / "new.proofdesk")
    editor = reference_tab(driver).editor
    driver.click("New task")
    driver.press("Ctrl+S")
    assert "a name and an instruction" in editor.banner.text()
    retype(driver, "Instruction", "A packing list")
    QGuiApplication.clipboard().setImage(QImage.fromData(picture("teal")))
    driver.click("Paste")
    drag(editor.board.canvas, (20, 20), (220, 120))
    driver.click("Crop to box")
    assert editor.board.canvas.image.width() == pytest.approx(200, abs=2)
    driver.qtbot.keyClicks(editor.board.directives["palette"], "c")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(write(tmp_path / "page.html", PAGE))])
    editor.board.take(dropped)
    driver.until(lambda: editor.board.canvas.image.width() == 1280)
    drag(editor.board.canvas, (20, 20), (220, 120))

    proposal = {
        "expected": "Yes",
        "depth": "precision",
        "importance": "high",
        "reference": "A",
        "aspect": "palette",
    }
    keypoints = [{"question": question, **proposal} for question in ("Is it teal?", "Is it loud?")]
    server.script("Gladly!", {"keypoints": keypoints, "cases": [{"outcome": "add", "test": "Add a tent"}]})
    editor.pages.setCurrentIndex(1)
    driver.click("Draft with a model")
    driver.click("Ask")
    assert "no usable draft" in dialog(driver).banner.text()
    driver.click("Ask")
    assert (len(server.asked[1].pictures), "Reference A: copy palette" in server.asked[1].text) == (2, True)
    dialog(driver).list.item(1).setCheckState(Qt.CheckState.Unchecked)
    driver.click("Add the ticked")
    driver.window.activateWindow()
    driver.until(driver.window.isActiveWindow)
    driver.click("Add a keypoint")
    driver.qtbot.keyClicks(QApplication.focusWidget(), "Is it legible?")
    driver.click("Probe…")
    driver.qtbot.keyClicks(dialog(driver).probe, "contr")
    retype(driver, "Least ratio", "high")
    driver.click("Use")
    assert "Least ratio: input should be a valid number" in dialog(driver).banner.text()
    retype(driver, "Least ratio", "7")
    driver.click("Use")
    driver.window.activateWindow()
    driver.until(driver.window.isActiveWindow)
    driver.press("Ctrl+S")

    task = stored(driver)["task-1"]
    assert [(each.question, each.depth, each.probe, each.extra) for each in task.keypoints] == [
        ("Is it teal?", "precision", None, {"drafted_by": "j"}),
        ("Is it legible?", "correctness", {"probe": "contrast_ratio", "min": 7}, {}),
    ]
    assert (task.groups[0].keypoints, task.outcomes[0].cases) == (("1",), ("Add a tent",))
    assert [len(each.boxes) for each in task.references] == [0, 1]
    driver.click("Export")
    choose_path(driver, tmp_path / "exported")
    with open_project(tmp_path / "other.proofdesk", create=True) as other:
        other.import_(tmp_path / "exported")
        with other._store.read() as db:
            (again,) = refcraft.definitions(db).values()
    assert (again.references, again.entries()[0], again.groups) == (
        task.references,
        task.entries()[0],
        task.groups,
    )


def test_an_attempted_task_is_edited_as_a_copy_and_a_withdrawal_can_be_taken_back(open_window, study):
    driver = open_window(study)
    tab = reference_tab(driver)
    assert tab.editor.instruction.isReadOnly()
    driver.click("Copy")
    assert tab.unsaved()
    driver.press("Ctrl+S")
    original, copy = stored(driver).values()
    assert (copy.keypoints, copy.groups, copy.outcomes) == (
        original.keypoints,
        original.groups,
        original.outcomes,
    )
    driver.click("Withdraw")
    assert list(stored(driver)) == ["refcraft_001"]
    driver.press("Ctrl+S")
    assert stored(driver)[copy.key] == copy


@pytest.mark.parametrize("instruction", ["A list", "A longer list"])
def test_another_windows_task_is_replaced_only_after_it_was_seen(open_window, tmp_path, instruction):
    def edit(driver, question):
        editor = driver.workspace.tab.editor
        editor.keypoints.append([KeypointRow((question, "Yes", "correctness", "medium", "", ""))])
        editor.edited.emit()
        return editor

    def questions(task):
        return [each.question for each in task.keypoints]

    open_project(path := tmp_path / "new.proofdesk", create=True).close()
    first = open_window(path)
    their_editor = reference_tab(first).editor
    first.click("New task")
    their_editor.instruction.setPlainText("A list")
    first.click("Save")
    reference_tab(second := open_window(path, rater="rater-2"))
    edit(first, "Theirs?").instruction.setPlainText(instruction)
    first.click("Save")
    second.click("Withdraw")
    assert stored(first) and "Not saved: another window has changed this task" in second.text()

    editor = edit(second, "Mine?")
    QGuiApplication.clipboard().setImage(QImage.fromData(picture("teal")))
    second.click("Paste")
    second.log_out_and_return()
    editor = reference_tab(second).editor
    second.click("Save")
    assert (questions(stored(first)["task-1"]), questions(editor.task())) == (["Theirs?"], ["Mine?"])
    second.click("Show that version")
    assert questions(editor.task()) == ["Theirs?"] and second.workspace.unsaved()
    second.click("Bring back mine")
    second.click("Save")
    (task,) = stored(first).values()
    assert questions(task) == ["Mine?"] and their_editor.board.load(task.references[0].frames[0]).data


def test_another_windows_scenario_is_replaced_only_after_it_was_seen(open_window, study):
    def assert_text(driver, words):
        offer_scenario(driver.desk, driver.workspace.session.sheet, driver.window)
        driver.settle()
        shown = driver.window.findChild(ScenarioDialog)
        next(each for each in shown.findChildren(QLineEdit) if each.accessibleName() == "Value").setText(
            words
        )
        return shown

    def saved():
        with first.desk.store.read() as db:
            return [step["value"] for each in facts.values(db, SCENARIO).values() for step in each["steps"]]

    first, second = open_window(study, review=True), open_window(study, rater="rater-2", review=True)
    assert_text(first, "Theirs")
    mine = assert_text(second, "Mine")
    first.click("Save and run")
    second.click("Save and run")
    assert saved() == ["Theirs"] and "Mine" in mine.list.item(0).text()
    second.click("Show that version")
    assert "Theirs" in mine.list.item(0).text()
    second.click("Bring back mine")
    second.click("Save and run")
    assert saved() == ["Mine"]
