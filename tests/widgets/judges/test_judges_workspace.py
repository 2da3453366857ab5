from contextlib import closing

import pytest
from platformdirs import user_state_path
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QTabBar, QWidget

from proofdesk import Project, open_project
from proofdesk.judge.facts import SAW_ANSWERS
from proofdesk.storage.queries import facts
from proofdesk.storage.store import Store
from support import study
from support.judging import answers
from support.model_server import Raw, server
from support.studies import OUTCOME, StudyBuilder

__all__ = ["server"]


@pytest.fixture
def store(tmp_path):
    with closing(Store.open(tmp_path / "study.proofdesk", create=True)) as opened:
        study.fill(opened)
        yield opened


@pytest.fixture
def window(store, server, open_window):
    Project(store).add_judge("j", provider="openai", model="m", base_url=server.url, concurrency=1)
    driver = open_window(store.location)
    driver.go("judges")
    return driver


def named(driver, name):
    return next(
        w for w in driver.workspace.findChildren(QWidget) if w.isVisible() and w.accessibleName() == name
    )


def fill_in(driver, name, text):
    named(driver, name).setFocus()
    driver.press("Ctrl+A")
    driver.type(text)


def turn_to(driver, title):
    tabs = named(driver, "Pages")
    assert isinstance(tabs, QTabBar)
    tabs.setCurrentIndex([tabs.tabText(k) for k in range(tabs.count())].index(title))
    driver.settle()


def test_edits_outlast_logging_out_but_keys_do_not(window):
    turn_to(window, "Prompts")
    fill_in(window, "Prompt text", "Be strict.")
    turn_to(window, "Settings")
    fill_in(window, "Model", "m-2")
    window.click("Add a judge")
    window.click("Name and address")
    typed = {
        "Name": "k",
        "Address": "http://127.0.0.1/?key=zz-1",
        "Key": "zz-2",
        "Environment variable with the key": "zz-3",
    }
    for name, text in typed.items():
        fill_in(window, name, text)

    window.log_out_and_return()

    assert "Your unsaved edits are back, in Judges › Settings and Judges › Prompts." in window.text()
    assert not [each for each in user_state_path("proofdesk").glob("edits/*") if "zz-" in each.read_text()]
    window.click("Name and address")
    assert [named(window, name).text() for name in typed] == ["k", "", "", ""]
    window.click("Cancel")
    turn_to(window, "Settings")
    assert named(window, "Model").currentText() == "m-2"
    turn_to(window, "Prompts")
    assert named(window, "Prompt text").toPlainText() == "Be strict."


def test_from_no_judge_to_a_finished_run(store, server, open_window):
    window = open_window(store.location)
    window.go("judges")
    window.click("Add a judge")
    named(window, "Provider").setCurrentText("Ollama, llama.cpp, vLLM, Azure or another server")
    window.click("Test connection")
    assert "Address: give the server's" in window.text()
    fill_in(window, "Address", "localhost")
    window.click("Test connection")
    assert "Address: give a whole address" in window.text()

    fill_in(window, "Address", server.url)
    fill_in(window, "Key", "zz-typed-key")
    window.click("Test connection")
    assert "lists 1 model" in window.text()
    window.click("Save")
    assert all(words in window.text() for words in ("12 calls", server.url, "Try feature 0", "Picture 1"))
    assert server.asked == []

    window.press("Ctrl+R")
    assert "Answered 12 of 12" in window.text()
    assert server.asked[0].headers["authorization"] == "Bearer zz-typed-key"
    assert "zz-" not in window.text(hidden_too=True)


def test_a_judge_leads_to_its_own_pages_of_results(window, store, server):
    Project(store).add_judge("k", provider="openai", model="m2", base_url=server.url)
    window.desk.changed.emit()
    window.settle()
    window.press("Ctrl+R")
    named(window, "Judges").setCurrentRow(1)
    window.settle()
    window.press("Ctrl+R")
    window.click("See agreement")
    assert (window.workspace.page.title, window.workspace.judge.value) == ("Judge agreement", "k")
    window.go("judges")
    window.press("4")
    window.click("Compare in Results")
    assert window.workspace.page.title == "Which judge"


def test_trying_one_item_shows_the_reply_and_ends_blindness_for_it(window, store, server):
    server.script({"reason": "<b>Half</b> of it works.", "verdict": "PARTIAL"})
    window.press("Alt+Right", "Ctrl+T")

    assert "<b>Half</b> of it works." in window.text()
    assert "11 calls" in window.text()
    assert "Try feature 1" in server.asked[0].text
    with store.read() as db:
        assert list(facts.values(db, SAW_ANSWERS, owner=window.desk.rater.id)) == [answers(store)[0].item_id]


def test_failures_are_counted_and_retried_alone(window, server):
    server.script("", Raw(200, {"choices": [{"finish_reason": "length"}]}))
    window.press("Ctrl+R")
    assert all(words in window.text() for words in ("Answered 10 of 12", "1 empty", "1 truncated"))

    window.click("Retry failures")
    assert "Answered 12 of 12" in window.text()
    assert len(server.asked) == 14


def test_a_run_pauses_and_goes_on_while_a_person_grades(window, store, server):
    server.hold_after(2)
    window.tap("Ctrl+R")
    window.until(lambda: "2 of 12" in window.text() and len(server.asked) == 3)
    window.tap("Ctrl+P")
    server.released.set()
    window.until(lambda: "Paused at 3 of 12" in window.text())

    server.released.clear()
    window.tap("Ctrl+P")
    window.window.view.show_workspace("review")
    window.until(lambda: "It works" in window.text())

    def graded():
        window.tap("N")
        window.tap("Enter")
        return any(each.value == "NO" for each in answers(store))

    window.until(graded)
    server.released.set()
    window.settle()
    assert "j: 12 answered" in window.text()


def test_an_edited_prompt_is_a_new_version_and_the_old_can_be_used_again(window):
    turn_to(window, "Prompts")
    fill_in(window, "Prompt text", "Be harsh about $money.")
    window.click("Save as a new version")
    assert "only $rubric" in window.text()
    fill_in(window, "Prompt text", "Be harsh. $rubric")
    window.click("Save as a new version")

    turn_to(window, "Run")
    assert "Be harsh. Outcome" in window.text()
    turn_to(window, "Versions")
    assert "Changed: outcome prompt" in window.text()
    window.click("Use j@1")
    assert window.desk.project.judges()["j"]["rater"] == "j@1"


def test_a_judge_that_came_with_the_project_waits_to_be_allowed(window, server, monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_config_path", lambda name: tmp_path / "another user")
    window.desk.changed.emit()
    window.settle()

    window.press("Ctrl+R", "Ctrl+T")
    assert isinstance(run := named(window, "Run"), QAbstractButton) and not run.isEnabled()
    turn_to(window, "Settings")
    window.click("Test connection")
    assert (server.asked, server.listings) == ([], [])

    turn_to(window, "Run")
    window.click("Allow")
    window.press("Ctrl+R")
    assert len(server.asked) == 12


def test_imported_judges_and_ensembles_are_listed_and_lead_to_a_question_that_they_answered(
    tmp_path, open_window
):
    built = StudyBuilder(tmp_path / "s.proofdesk", {"outcome": OUTCOME, "looks": OUTCOME})
    for task, said in enumerate(("YES", "NO", None)):
        built.person("ann", built.item(task), "YES")
        built.judge("a", built.item(task), "YES")
        built.judge("b", built.item(task), "YES")
        built.judge("eye", built.item(task), said, "looks", reason="" if said else "timed out")
    with open_project(built.save()) as project:
        project.ensemble("panel", of=["a", "b"])
        project.add_judge("mine", provider="openai", model="m")
    window = open_window(built.path)
    window.go("judges")
    judges = named(window, "Judges")
    assert [judges.item(k).text() for k in range(judges.count())] == ["mine", "a", "b", "eye", "panel"]
    judges.setCurrentRow(4)
    assert "median of a and b" in window.text()
    judges.setCurrentRow(3)
    window.settle()
    assert {"2", "timed out (1)"} <= set(window.text().splitlines())
    window.click("See agreement")
    assert (window.workspace.question.value, window.workspace.judge.value) == ("looks", "eye")


def test_adding_a_judge_asks_three_things_and_unfolds_a_field_that_is_wrong(window):
    def asked():
        fields = (*window.workspace.findChildren(QComboBox), *window.workspace.findChildren(QLineEdit))
        return {each.accessibleName() for each in fields if each.isVisible()} - {""}

    window.click("Add a judge")
    assert asked() == {"Provider", "Model", "Key"}
    named(window, "Model").setCurrentText("m2")
    window.click("Price and pace")
    fill_in(window, "Retries", "many")
    window.click("Price and pace")
    assert "Retries" not in asked()
    window.click("Save")
    assert "Retries" in asked() and "Temperature" not in asked()
    window.click("Cancel")
    assert "12 calls" in window.text()
