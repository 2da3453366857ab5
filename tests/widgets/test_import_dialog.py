import threading

import pytest
from PySide6.QtCore import QCoreApplication, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest

from proofdesk import open_project
from proofdesk.judge.system_colours import SystemColours
from proofdesk.widgets.importing.dialog import ImportDialog
from support.runs import answers, write, write_case, write_task_file


@pytest.fixture
def driver(open_window, tmp_path):
    open_project(tmp_path / "study.proofdesk", create=True).close()
    return open_window(tmp_path / "study.proofdesk")


@pytest.fixture
def run(tmp_path):
    write_task_file(tmp_path / "agent/test.jsonl")
    write_case(tmp_path / "agent", 1, 0, "Action: ANSWER; YES")
    write(write_case(tmp_path / "agent", 1, 1, ""), "[{")
    return tmp_path / "agent"


def open_dialog(driver, path=None):
    driver.window.view.import_path(path and str(path))
    driver.settle()
    return [each for each in driver.window.findChildren(ImportDialog) if each.isVisible()][-1]


def drop(widget, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    for kind in (QDragEnterEvent, QDropEvent):
        held = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        QCoreApplication.sendEvent(widget, kind(QPointF(400, 300), Qt.DropAction.CopyAction, data, *held))


def test_a_dropped_run_is_previewed_and_enter_imports_it(driver, run):
    dialog = open_dialog(driver)
    assert not dialog.import_button.isEnabled()

    drop(dialog, run)
    driver.until(dialog.import_button.isEnabled)

    assert dialog.options.format.currentText() == "WebGen-Bench run"
    assert not dialog.options.encoding.isVisible()
    assert all(
        said in driver.text() for said in ("Will add 3 tasks", "1 present", "6 missing", "1 unreadable")
    )
    drawn = dialog.preview.grab().toImage()
    assert SystemColours(["agent"]).of("agent") in {
        drawn.pixelColor(20, y).name() for y in range(drawn.height())
    }
    assert "task000001_1/interact_messages.json, line 1" in dialog.preview.problems.toPlainText()
    assert driver.desk.project.status()["items"] == 0
    with driver.qtbot.waitSignal(driver.desk.changed, timeout=30_000):
        QTest.keyClick(dialog.path, Qt.Key.Key_Return)
    assert driver.desk.project.status()["items"] == 8

    again = open_dialog(driver, run)
    assert "7 already there" in driver.text() and not again.import_button.isEnabled()


def test_an_invalid_table_says_why_until_the_option_mends_it(driver, tmp_path):
    dialog = open_dialog(driver, write(tmp_path / "a.csv", "item,a\n1,YES\n2,NO\n3,skip\n"))
    assert "line 4: “skip” stands among verdicts" in driver.text() and not dialog.import_button.isEnabled()
    assert "--missing" not in driver.text()
    assert not dialog.options.fields["tasks"].isVisible() and dialog.options.fields["missing"].isVisible()

    QTest.keyClicks(dialog.options.fields["missing"], "skip")
    driver.until(dialog.import_button.isEnabled)
    driver.click("Import", within=dialog)

    assert driver.desk.project.status()["judgments"] == 2


def test_changing_an_option_withdraws_the_preview_at_once(driver, run):
    dialog = open_dialog(driver, run)
    assert dialog.import_button.isEnabled()
    QTest.keyClicks(dialog.options.fields["system"], "other")
    assert not dialog.import_button.isEnabled()


def test_cancel_stops_the_import_and_offers_to_complete_it(driver, run):
    dialog = open_dialog(driver, run)
    locked, release = threading.Event(), threading.Event()

    def hold_the_project():
        with driver.desk.store.write():
            locked.set()
            release.wait()

    driver.desk.bridge.write(hold_the_project)
    locked.wait()
    dialog.import_button.click()
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    release.set()
    driver.settle()

    assert dialog.isVisible() and "Cancelled" in driver.text()
    driver.click("Import", within=dialog)
    assert driver.desk.project.status()["items"] == 8


def choose(driver, box, title):
    """By typing its start, as a keyboard user would."""
    QTest.keyClicks(box, title)
    assert box.currentText().startswith(title)


def test_a_tables_encoding_columns_and_raters_are_settled_in_the_dialog(driver, tmp_path):
    text = "key,Jiří,gpt-4o,Lead\nt1,YES,NO,NO\n"
    dialog = open_dialog(driver, write(tmp_path / "a.csv", text.encode("cp1250")))
    assert "choose its encoding" in driver.text() and dialog.options.encoding.isVisible()

    choose(driver, dialog.options.encoding, "Ce")
    driver.until(lambda: "no column is called “item”" in driver.text())
    choose(driver, dialog.table.columns.boxes[0], "Item")
    driver.until(lambda: "Is “gpt-4o” a person or a model" in driver.text())
    assert "--" not in driver.text() and not dialog.import_button.isEnabled()
    raters = {box.accessibleName(): box for box in dialog.table.raters.boxes}
    choose(driver, raters["gpt-4o"], "M")
    choose(driver, raters["Lead"], "R")
    driver.until(dialog.import_button.isEnabled)

    assert "“key,Jiří,gpt-4o,Lead”" in driver.text() and "2 judgments and 1 ruling" in driver.text()
    assert [box.currentText() for box in raters.values()] == ["Model", "Person", "Ruling"]
    driver.click("Import", within=dialog)
    assert answers(driver.desk.project, "t1") == {"Jiří": "YES", "gpt-4o": "NO"}


def test_a_table_that_may_be_another_systems_waits_for_a_choice(driver, tmp_path):
    driver.desk.project.import_(write(tmp_path / "a.csv", "item,ann\nt1,YES\nt2,YES\n"))
    dialog = open_dialog(driver, write(tmp_path / "b.csv", "item,ann\nt1,NO\nt2,YES\n"))
    driver.until(lambda: "would change 1 of 2 answers" in driver.text())
    assert "--" not in driver.text() and dialog.options.revise.isVisible()
    assert not dialog.import_button.isEnabled()

    QTest.keyClick(dialog.options.revise, Qt.Key.Key_Space)
    driver.until(lambda: "Will revise 1 judgment" in driver.text())


def test_tasks_that_are_only_in_the_task_file_count_once_ticked(driver, tmp_path):
    write(tmp_path / "pages/a.html", "<p>A")
    tasks = write(tmp_path / "tasks.jsonl", [{"id": key, "instruction": "Make it."} for key in "ab"])
    dialog = open_dialog(driver, tmp_path / "pages")

    dialog.options.fields["tasks"].setText(str(tasks))
    driver.until(lambda: "Only in the task file: 1 task" in driver.text())
    assert "Will add 1 task" in driver.text() and "--all-tasks" not in driver.text()

    QTest.keyClick(dialog.options.all_tasks, Qt.Key.Key_Space)
    driver.until(lambda: "Will add 2 tasks" in driver.text())
