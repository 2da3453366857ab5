"""The items that a question adds: every system gets them alike, and they stay out of other figures."""

import pytest

from proofdesk import open_project
from proofdesk.judge.protocol import Protocol
from proofdesk.storage.queries import levels
from support.runs import write

PAGES = Protocol.built_in("pages").source
TIDY = '[questions.tidy]\ntype = "scale"\nper = "attempt"\nrange = [1, 3]\n[scores.tidy]\nquestion = "tidy"'
ALIKE = {"a": (2, 1), "b": (2, 1)}


@pytest.fixture
def run(tmp_path):
    def written(system, **more):
        tests = [{"instruction": each, "turns": [{"words": "Click"}]} for each in ("Buy", "Search")]
        return write(tmp_path / "run.jsonl", [{"task": "shop", "system": system, "checks": tests, **more}])

    return written


def totals(project):
    scores = project.scores()["systems"].items()
    return {name: (each["accuracy"]["total"], each["tidy"]["total"]) for name, each in scores}


def label_whole_page(project, tmp_path):
    return project.import_(write(tmp_path / "labels.csv", "item,rater,value\nshop|a,ann,YES\n"))


def test_a_restored_system_follows_the_questions_that_came_or_went_meanwhile(project, run):
    project.import_(run("a"))
    project.import_(run("b"))
    for protocol, items in ((PAGES + TIDY, 6), (PAGES, 4), (PAGES + TIDY, 6)):
        project.withdraw(system="b")
        project.use_protocol(protocol)
        project.withdraw(system="b", undo=True)
        assert project.status()["items"] == items
    assert totals(project) == ALIKE


def test_a_system_from_another_copy_gets_them(project, run, tmp_path):
    project.import_(run("a"))
    project.copy(copy := tmp_path / "copy.proofdesk")
    project.use_protocol(PAGES + TIDY)
    with open_project(copy) as other:
        other.import_(run("b"))
    project.merge(copy)
    assert totals(project) == ALIKE


def test_a_later_run_is_scored_like_one_whose_items_were_added_unmarked(project, run):
    project.import_(run("a"))
    project.use_protocol(PAGES + TIDY)
    project._store.transact(lambda db: levels.mark_added(db, list(levels.added_ids(db)), is_added=False))
    project.import_(run("b"))
    assert totals(project) == {"a": (3, 1), "b": (3, 1)}
    project.use_protocol(PAGES)
    project.use_protocol(PAGES + TIDY)
    assert totals(project) == ALIKE


@pytest.mark.parametrize("meanwhile", [PAGES, PAGES + TIDY], ids=["removed", "kept"])
def test_an_attempt_whose_own_turns_come_later_is_an_item_like_any_other(project, run, meanwhile):
    project.import_(run("a"))
    project.use_protocol(PAGES + TIDY)
    project.use_protocol(meanwhile)
    for system in "ab":
        project.import_(run(system, turns=[{"words": "Build"}]))
    project.use_protocol(PAGES + TIDY)
    assert totals(project) == {"a": (3, 1), "b": (3, 1)}


def test_they_are_not_one_more_failed_site(project, run):
    project.import_(run("a", checks=[{"instruction": "Buy"}], not_run="start failed"))
    project.use_protocol(PAGES + TIDY)
    assert project.conflicts()["causes"]["a"]["site failed"] == 1


def test_an_answer_that_does_not_count_is_reported_and_exported_as_such(project, run, tmp_path):
    project.import_(run("a"))
    project.use_protocol(PAGES + TIDY)
    assert "in no figure: 1 answer, such as “outcome”" in label_whole_page(project, tmp_path)["notes"][0]
    project.export(table := tmp_path / "out.csv")
    assert ",outcome," not in table.read_text("utf-8")
    assert project.import_(table)["already_there"]["judgments"] == 1


def test_earlier_labels_do_not_move_to_where_they_would_not_count(project, run, tmp_path):
    project.import_(run("a"))
    label_whole_page(project, tmp_path)
    project.use_protocol(PAGES + TIDY, benchmark="pages")
    report = project.import_(run("b"))
    assert report["joined"] == 0
    assert "stay apart" in report["notes"][0]
