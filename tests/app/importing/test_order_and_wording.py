"""Labels that come before their run, and imports that change what is asked."""

import pytest

from proofdesk import ProofdeskError, open_project
from support.runs import answers, report_of, shown, write

EARLY = "item,Al,Bo,Final\nt0|steady,YES,YES,\nt1|steady,YES,NO,NO\nt2|steady,NO,NO,\n"


@pytest.fixture
def run(tmp_path):
    lines = [{"task": f"t{k}", "instruction": "Do it.", "system": "steady", "turns": [{}]} for k in range(3)]
    return write(tmp_path / "run.jsonl", lines)


def reworded(project, path):
    return write(path, project.protocol().replace('prompt = "', 'prompt = "Well: ', 1))


@pytest.mark.parametrize(("text", "system"), [(EARLY, None), (EARLY.replace("|steady", ""), "Steady")])
def test_labels_before_their_run_give_the_same_project_as_after_it(
    project, empty_project, run, tmp_path, text, system
):
    labels = write(tmp_path / "early.csv", text)
    empty_project.import_(run)
    empty_project.import_(labels, system=system)
    project.import_(labels, system=system)

    assert project.import_(run, dry_run=True)["joined"] == project.import_(run)["joined"] == 3

    for each, name in ((project, "a.csv"), (empty_project, "b.csv")):
        each.export(tmp_path / name)
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()
    assert project.status() == empty_project.status()
    assert project.scores()["systems"] == empty_project.scores()["systems"]
    assert [each["state"] for each in project.conflicts()["conflicts"] if each["severity"]] == ["ruled"]
    assert project.protocol() == empty_project.protocol()
    assert not report_of(project, labels, system=system).changes and not report_of(project, run).changes
    assert project.verify()["faults"] == []


@pytest.fixture
def on_each_database(location):
    with open_project(location, create=True) as opened:
        yield opened


def test_labels_of_other_items_stay_and_an_older_table_undoes_nothing(on_each_database, run, tmp_path):
    project = on_each_database
    first = write(tmp_path / "1.csv", "item,Al\nt0,YES\nelsewhere,NO\n")
    project.import_(first)
    project.import_(write(tmp_path / "2.csv", "item,Al\nt0,NO\n"), revise=True)
    project.import_(run)
    assert report_of(project, first).left_out == 1
    assert answers(project, "t0|steady") == answers(project, "elsewhere") == {"Al": "NO"}
    assert project.status()["items"] == project.team()["items"] == 4
    protocol = write(
        tmp_path / "p.toml", project.protocol(benchmark="pages").replace('t = "', 't = "So: ', 1)
    )
    assert project.import_(run, protocol=protocol)["under_earlier_wording"] == 1


def test_labels_that_the_runs_question_does_not_take_wait_until_they_are_corrected(project, run, tmp_path):
    labels = write(tmp_path / "a.csv", "item,Al\nt0|steady,pass\n")
    project.import_(labels)
    assert "stay apart from the run" in project.import_(run)["notes"][0]
    assert project.status()["judgments"] == 1
    assert project.import_(labels, map={"pass": "YES"})["joined"] == 1
    assert answers(project, "t0|steady") == {"Al": "YES"} and project.status()["items"] == 3


def test_an_import_with_another_protocol_says_what_it_leaves_behind(project, run, tmp_path):
    project.import_(run)
    project.import_(write(tmp_path / "a.csv", EARLY))
    protocol = reworded(project, tmp_path / "p.toml")
    for dry_run in (True, False):
        report = report_of(project, run, protocol=protocol, dry_run=dry_run)
        assert "Nothing new" not in report.summary() and "leaves 6 answers under a wording" in report.notes[0]
    again = report_of(project, run, protocol=protocol)
    assert not again.changes and not again.notes


def test_a_merge_of_answers_to_an_earlier_wording_says_so(project, run, tmp_path):
    project.import_(run)
    project.copy(tmp_path / "copy.proofdesk")
    with open_project(tmp_path / "copy.proofdesk") as copy:
        copy.import_(write(tmp_path / "a.csv", EARLY))
    project.use_protocol(reworded(project, tmp_path / "p.toml"))
    assert "leaves 6 answers under a wording" in project.merge(tmp_path / "copy.proofdesk")["warnings"][0]
    assert project.merge(tmp_path / "copy.proofdesk")["warnings"] == []


def test_the_checks_of_a_task_file_become_test_cases(project, tmp_path):
    pages = write(tmp_path / "agent/cart.html", "<h1>Cart</h1>").parent
    task = {"id": "cart", "instruction": "Build a cart."}
    project.import_(pages, tasks=write(tmp_path / "t.jsonl", [task]))
    checks = [{"instruction": "Add a tea.", "expected": "It counts 1."}, "Pay."]

    report = project.import_(pages, tasks=write(tmp_path / "t.jsonl", [task | {"checks": checks}]))

    assert report["added"]["items"] == 2
    assert (shown(project, "cart_0").check.expected, shown(project, "cart_1").instruction) == (
        "It counts 1.",
        "Pay.",
    )
    with pytest.raises(ProofdeskError, match="line 1: each of its checks needs an instruction"):
        project.import_(pages, tasks=write(tmp_path / "t.jsonl", [task | {"checks": [{"test": "Pay."}]}]))
