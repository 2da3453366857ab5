"""What makes the list of items, the form and the action search easy to read."""

import threading
from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QTreeWidget

from proofdesk import open_project
from proofdesk.judge.assets import Asset
from proofdesk.judge.questions import ScaleQuestion
from proofdesk.judge.records import Turn
from proofdesk.storage.queries import protocols
from proofdesk.storage.rows import append
from proofdesk.storage.store import Store
from proofdesk.widgets.items import model
from support.desk_study import make_study, png
from support.studies import StudyBuilder
from support.study import answer_in


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.proofdesk"


def test_a_thumbnail_appears_while_the_job_that_made_it_still_runs(path, open_window):
    (item,) = make_study(path, 1, turns=0)
    driver, picture, finish = open_window(path), Asset.of(png("blue", (64, 40))), threading.Event()
    lines = driver.workspace.model
    driver.until(lambda: lines.picture_at(0))

    def work(progress):
        with driver.desk.store.write() as db:
            append(db, [picture, Turn("turn", item.attempt_id, None, 0, "", screenshot_id=picture.id)])
        progress(1, 2)
        finish.wait(60)

    driver.desk.bridge.start("Capturing", work)
    try:
        driver.until(lambda: lines.picture_at(0)[0])
    finally:
        finish.set()


def test_many_answers_are_counted_and_their_tooltip_has_the_names(path, open_window):
    study = StudyBuilder(path)
    for number, outcome in enumerate(("NO", "YES", "YES", "YES")):
        study.person(f"grader-{number}@example.org", study.item(1), outcome)
    driver = open_window(study.save())
    driver.workspace.filters.open_eyed.click()
    driver.settle()
    others = driver.workspace.model.index(0, model.OTHERS)
    driver.until(lambda: others.data() == "3 said YES, 1 said NO")
    assert "grader-0@example.org: NO" in others.data(Qt.ItemDataRole.ToolTipRole)


def test_a_project_of_labels_alone_lists_no_empty_columns(path, open_window):
    table = path.with_name("labels.csv")
    table.write_text("item,rater,value\na,ann,YES\na,bob,NO\nb,ann,NO\nb,bob,NO\n")
    with open_project(path, create=True) as project:
        project.import_(table)
    driver = open_window(path)
    view = driver.go("items").table

    def shown():
        return [model.HEADINGS[each] for each in model.COLUMNS if not view.isColumnHidden(each)]

    assert shown() == ["Item", "My answer", "Flag"]
    driver.workspace.filters.open_eyed.click()
    driver.settle()
    assert shown() == ["Item", "My answer", "Flag", "Ruling", "Others' answers"]


def test_side_by_side_has_systems_colours_only_where_it_has_their_names(path, open_window):
    study = StudyBuilder(path)
    study.item(1, "a"), study.item(1, "b")
    driver = open_window(study.save())
    screen = driver.workspace

    def dots():
        driver.until(lambda: screen.model.index(1, model.ITEM).data())
        screen.table.selectAll()
        driver.press("S")
        chooser = screen.beside.sides[0].chooser
        found = [chooser.itemIcon(n).pixmap(8).toImage().pixelColor(4, 4) for n in range(2)]
        driver.press("Esc")
        return {each.name() for each in found if each.isValid()}

    assert dots() == set()
    screen.filters.open_eyed.click()
    driver.settle()
    assert dots() == {"#0072b2", "#e69f00"}


def test_a_rubric_of_six_aspects_needs_no_scrolling_on_a_laptop(path, open_window):
    aspects = '["Layout", "Colour", "Spacing", "Imagery", "Motion", "Typography and legibility when small"]'
    make_study(
        path, protocol=f'name = "r"\n[questions.craft]\ntype = "rubric"\noptions = {aspects}\nrange = [1, 5]'
    )
    driver = open_window(path, review=True)
    marks = driver.workspace.panel.form.findChildren(QAbstractButton)
    driver.until(lambda: all(each.visibleRegion().boundingRect() == each.rect() for each in marks))
    assert len(marks) == 30


def test_others_answers_leave_the_brief_and_the_form_in_view(path, open_window):
    item, _ = make_study(path, 2, turns=3)
    with closing(Store.open(path)) as store, store.write() as db:
        outcome = protocols.in_force(db)["pages"].questions["outcome"]
        for number in range(12):
            answer_in(db, f"grader-{number}", {item.id: "NO"}, question=outcome, note="It is blank. " * 9)
    driver = open_window(path, review=True)
    driver.press("Y", "4", "Enter", "Alt+Left", "J")
    panel = driver.workspace.panel
    driver.until(lambda: not panel.revealed.visibleRegion().isEmpty())
    for each in (*panel.brief.findChildren(QLabel), *panel.form.findChildren(QAbstractButton)):
        assert not each.isVisible() or each.visibleRegion().boundingRect() == each.rect()


def test_a_models_mark_between_the_points_of_a_scale_is_rounded():
    assert ScaleQuestion(name="looks", range=(1, 5)).captioned(11 / 3) == "Looks 3.67"


def test_the_action_search_finds_a_group_after_the_actions_that_have_the_word(path, open_window):
    make_study(path)
    driver = open_window(path, review=True)
    driver.press("Ctrl+K")
    driver.type("answer")
    found = QApplication.activePopupWidget().findChild(QTreeWidget)
    titles = [found.topLevelItem(n).text(0) for n in range(found.topLevelItemCount())]
    assert "answer" in titles[0] and "Outcome: YES" in titles
    driver.press("Esc")
