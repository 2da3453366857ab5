"""Withdrawing imports, merges, tasks, systems and raters, and restoring them."""

import shutil

import pytest

from proofdesk import ProofdeskError, open_project
from proofdesk.judge.protocol import Protocol
from support.commands import run
from support.releases import PACK, STUDY, WORK, observe, unpack
from support.runs import answers, item_id, png, shown, write, write_case, write_task_file
from support.study import alias, answer
from support.withdrawing import figures, last_import, rows_in_use, write_run

OUTCOME = Protocol.built_in("pages").questions["outcome"]
EARLY = "item,Al,Bo,Final\nt0|a,YES,YES,\nt1|a,YES,NO,NO\n"


@pytest.fixture
def anywhere(location):
    with open_project(location, create=True) as opened:
        yield opened


@pytest.fixture
def bring(tmp_path):
    """Imports a labels table, or a run of a system, and gives the import's id."""

    def bring(project, what, *tasks, **options):
        if "\n" in what:
            project.import_(write(tmp_path / "labels.csv", what), **options)
        else:
            project.import_(write_run(tmp_path / "run", what, tasks or (0, 1, 2), **options))
        return last_import(project)

    return bring


def grade(project, who, name, value):
    answer(project._store, who, {item_id(project, name): value}, question=OUTCOME)


def test_each_withdrawal_gives_the_rows_from_before_and_each_restore_those_from_after(
    anywhere, bring, tmp_path
):
    project, states = anywhere, []

    def reword():
        text = project.protocol().replace('prompt = "', 'prompt = "Well: ', 1)
        project.import_(write_run(tmp_path / "run", "c"), protocol=write(tmp_path / "p.toml", text))

    for step in (EARLY, "a", "b", "item,Al\nt0|a,NO\nt0|b,YES\n", reword):
        states.append(rows_in_use(project))
        step() if callable(step) else bring(project, step)
    states.append(rows_in_use(project))
    listed = project.imports()["imports"]
    assert [each["source"] for each in listed] == [
        "labels.csv",
        "a.jsonl",
        "b.jsonl",
        "labels.csv",
        "c.jsonl",
    ]
    assert listed[2]["added"] == {"tasks": 0, "tests": 0, "systems": 1, "items": 3, "judgments": 0}

    for each, before in zip(listed[::-1], states[-2::-1], strict=True):
        project.withdraw(import_=each["id"])
        assert rows_in_use(project) == before
    for each, after in zip(listed, states[1:], strict=True):
        project.withdraw(import_=each["id"], undo=True)
        assert rows_in_use(project) == after
    assert project.verify()["faults"] == []


@pytest.mark.parametrize(
    ("steps", "wrong"),
    [
        (["a", "b", "item,Al\nt0|b,YES\n"], 0),
        (["a", "item,Al\nt0|a,YES\nt1|a,NO\n", "item,Al\nt0|a,YES\nt2|a,NO\n"], 1),
        (["a", "item,Al\nt0|a,YES\n", "item,Al\nt0|a,NO\n", "item,Al\nt0|a,PARTIAL\n"], 2),
        (["item,Al\nx,YES\ny,NO\nz,NO\n", "item,Bo\nx,YES\ny,NO\n"], 0),
        ([EARLY, "a", "item,Cy\nt2|a,NO\n"], 0),
        (["item,Al\nx,YES\ny,NO\n", "item,Bo\nx,PARTIAL\n", "item,Cy\ny,PARTIAL\n"], 1),
    ],
    ids=["tasks", "same answers", "revised twice", "a table's items", "joined", "widened"],
)
def test_withdrawing_an_earlier_import_leaves_what_the_others_give(
    project, empty_project, bring, tmp_path, steps, wrong
):
    project.withdraw(import_=[bring(project, each) for each in steps][wrong])
    for each in steps[:wrong] + steps[wrong + 1 :]:
        bring(empty_project, each)
    assert figures(project, tmp_path) == figures(empty_project, tmp_path)


def test_a_run_in_two_overlapping_parts_keeps_the_second_whole(project, empty_project, tmp_path):
    tasks = write_task_file(tmp_path / "test.jsonl")
    for part, sites in (("first", (1, 2)), ("second", (2, 3))):
        for site in sites:
            write_case(tmp_path / part, site, 0, ["Action: Click [1]", "Action: ANSWER; YES"])
        project.import_(tmp_path / part, tasks=tasks, system="m")
    project.withdraw(import_=project.imports()["imports"][0]["id"])
    empty_project.import_(tmp_path / "second", tasks=tasks, system="m")
    assert figures(project, tmp_path) == figures(empty_project, tmp_path)
    ours, theirs = (shown(each, "000002_0") for each in (project, empty_project))
    assert ours == theirs and len(ours.turns) == 2


def test_it_says_first_what_rests_on_an_import(project, bring):
    first, labels = bring(project, "a"), bring(project, "item,Al,Bo\nt0|a,YES,NO\nt1|a,NO,NO\n")
    grade(project, "ana", "t0|a", "YES")
    grade(project, "Al", "t1|a", "YES")
    project.rule(item_id(project, "t0|a"), "outcome", "NO", by="lead", reason="Tried it")
    before = rows_in_use(project)

    said = project.withdraw(import_=first, dry_run=True)
    assert (said["items"], said["answers"], said["rulings"]) == (3, 5, 1)
    assert said["later_work"] == {
        "people": {"Al": 1, "ana": 1, "lead": 1},
        "imports": [labels],
        "stale_rulings": 0,
        "repeats": {},
    }
    assert rows_in_use(project) == before

    said = project.withdraw(import_=labels)
    assert (said["answers"], said["later_work"]["people"], said["later_work"]["stale_rulings"]) == (3, {}, 1)
    assert (answers(project, "t0|a"), answers(project, "t1|a")) == ({"ana": "YES"}, {"Al": "YES"})


def test_the_same_file_comes_back_with_the_work_on_it(anywhere, bring):
    first = bring(anywhere, "a")
    grade(anywhere, "ana", "t0|a", "YES")
    assert bring(anywhere, "a") == first
    before = rows_in_use(anywhere)
    anywhere.withdraw(import_=first)
    again = bring(anywhere, "a")
    assert again != first
    assert rows_in_use(anywhere) == before
    anywhere.withdraw(import_=again)
    assert not any(anywhere.status().values())


def test_another_run_under_the_same_name_does_not_get_the_wrong_runs_answers(project, bring, tmp_path):
    wrong = bring(project, "a")
    grade(project, "ana", "t0|a", "YES")
    project.withdraw(import_=wrong)
    right = bring(project, "a", colour="blue", words="Scroll")
    assert answers(project, "t0|a") == {} and shown(project, "t0|a").turns[0].words == "Scroll"
    assert bring(project, "a", colour="blue", words="Scroll") == right

    project.copy(tmp_path / "clean.proofdesk", without_withdrawn=True)
    with open_project(tmp_path / "clean.proofdesk") as clean:
        assert bring(clean, "a", colour="blue", words="Scroll") == right
    project.withdraw(import_=right)
    project.withdraw(import_=wrong, undo=True)
    assert answers(project, "t0|a") == {"ana": "YES"} and shown(project, "t0|a").turns[0].words == "Click"


def test_what_is_said_meanwhile_outranks_what_is_restored(project, bring):
    bring(project, "a")
    tables = [bring(project, f"item,Al\nt0|a,{said}\nt1|a,{said}\n") for said in ("YES", "NO")]
    for each in tables:
        project.withdraw(import_=each)
    grade(project, "Al", "t0|a", "PARTIAL")
    bring(project, "item,Al\nt1|a,PARTIAL\n")
    for each in tables:
        project.withdraw(import_=each, undo=True)
    assert answers(project, "t0|a") == answers(project, "t1|a") == {"Al": "PARTIAL"}


def test_an_answer_from_a_window_that_still_shows_a_withdrawn_item_is_kept(anywhere, bring):
    first, shown_id = bring(anywhere, "a"), item_id(anywhere, "t0|a")
    anywhere.withdraw(import_=first)
    answer(anywhere._store, "ana", {shown_id: "NO"}, question=OUTCOME)
    assert anywhere.status()["judgments"] == 0
    anywhere.withdraw(import_=first, undo=True)
    assert answers(anywhere, "t0|a") == {"ana": "NO"}


def test_what_is_withdrawn_by_name_stays_out_of_later_imports(project, bring):
    bring(project, "a")
    bring(project, "item,Al\nt1|a,YES\n")
    for what in ({"task": "t0"}, {"system": "A"}, {"rater": "person:Al"}):
        assert project.withdraw(**what)["changed"] and not project.withdraw(**what)["changed"]
    assert project.imports()["withdrawn"] == {"tasks": ["t0"], "systems": ["a"], "raters": ["Al"]}
    with pytest.raises(ProofdeskError, match="“a” is withdrawn"):
        bring(project, "a", 0, 1, 2, 3)
    bring(project, "b")
    with pytest.raises(ProofdeskError, match="“Al” has been withdrawn"):
        grade(project, "Al", "t1|b", "NO")
    bring(project, "item,Al,Bo\nt0|b,NO,NO\nt1|a,NO,NO\nt1|b,NO,YES\n")
    assert [project.status()[each] for each in ("tasks", "systems", "items", "judgments")] == [2, 1, 2, 1]
    project.withdraw(task="t0", undo=True)
    assert project.status()["items"] == 3
    with pytest.raises(ProofdeskError, match=r"This project has no system “c”\. It has b\."):
        project.withdraw(system="c")


def test_work_from_a_pack_merges_after_its_items_were_withdrawn_and_a_merge_can_be(anywhere, bring, tmp_path):
    project, pack, work = anywhere, tmp_path / "ana.proofdesk", tmp_path / "work.proofdesk"
    bring(project, "zz-kept")
    wrong = bring(project, "zz-wrong")
    ids = [alias(project._store, item_id(project, f"t0|zz-{name}")) for name in ("kept", "wrong")]
    project.assign(["ana"])
    project.pack("ana", pack)
    with open_project(pack) as theirs:
        answer(theirs._store, "ana", dict.fromkeys(ids, "YES"), question=OUTCOME)
        theirs.return_work(work)
        with pytest.raises(ProofdeskError, match="This is the pack of"):
            theirs.withdraw(task="t0")
    project.withdraw(import_=wrong)
    before = rows_in_use(project)

    assert "holds 1 answer that this study has withdrawn" in project.merge(work)["warnings"][0]
    assert project.merge(pack)["added"] == 0 and project.status()["judgments"] == 1
    assert project.pack("ana", pack)["items"] == 3 and b"zz-" not in pack.read_bytes()
    assert [each["kind"] for each in project.imports()["imports"]][2:] == ["merge"]
    project.withdraw(import_=(merged := last_import(project)))
    assert rows_in_use(project) == before
    assert "holds 2 answers" in project.merge(work)["warnings"][0] and rows_in_use(project) == before
    for each in (merged, wrong):
        project.withdraw(import_=each, undo=True)
    assert answers(project, "t0|zz-wrong") == {"ana": "YES"}


def test_a_copy_can_leave_the_withdrawn_out_for_good(project, bring, tmp_path):
    wrong = bring(project, "zz-wrong", colour="green", words="zz-words")
    kept = bring(project, "b")
    bring(project, "item,Al,zz-rater\nt0|b,YES,NO\n")
    project.withdraw(import_=wrong)
    project.withdraw(rater="zz-rater")
    whole, clean = tmp_path / "whole.proofdesk", tmp_path / "clean.proofdesk"
    project.copy(whole)
    run("copy", project._store.location, clean, "--without-withdrawn")
    project.export(tmp_path / "folder", format="project")

    exported = b"".join(each.read_bytes() for each in (tmp_path / "folder").rglob("*") if each.is_file())
    for secret in (b"zz-wrong", b"zz-words", b"zz-rater", png("green")):
        assert secret in whole.read_bytes() and secret not in clean.read_bytes() + exported
    with open_project(clean) as copy:
        assert rows_in_use(copy) == rows_in_use(project) and copy.verify()["faults"] == []
        assert copy.merge(whole)["warnings"] == [] and rows_in_use(copy) == rows_in_use(project)
    project.copy(clean := tmp_path / "second.proofdesk", without_withdrawn=True)
    with open_project(clean) as copy:
        copy.withdraw(import_=kept)
        assert not any(copy.status().values())


def test_a_project_of_format_0001_withdraws_by_name_and_takes_its_old_packs(tmp_path):
    held, study = unpack("0001", tmp_path), tmp_path / STUDY
    shutil.copy(study, old := tmp_path / "old.proofdesk")
    assert run("imports", study, "--json")["imports"] == []
    names = [("--system", "zz-secret-model"), ("--task", "site1"), ("--rater", "a"), ("--rater", "judge")]
    counts = [held[STUDY]["status"]["judgments"]]
    for name in names:
        run("withdraw", study, *name)
        counts.append(run("status", study, "--json")["judgments"])
    assert counts == sorted(set(counts), reverse=True)
    assert "zz-secret-model" not in run("scores", study, "--json")["systems"]
    merged = run("merge", study, tmp_path / WORK, tmp_path / PACK, old, "--json")
    assert [each["added"] for each in merged["files"]] == [3, 1, 0]
    for name in names:
        assert "Restored." in run("withdraw", study, *name, "--undo").output
    assert run("status", study, "--json")["judgments"] == counts[0] + 4
    for each in run("imports", study, "--json")["imports"]:
        run("withdraw", study, "--import", each["id"])
    now = observe(study)
    assert now | {"ids": None} == held[STUDY] | {"ids": None}
    assert "Name one thing" in run("withdraw", study, fails=True).output


def test_the_log_of_a_crash_just_after_a_withdrawal_is_the_projects_own(project, bring, tmp_path):
    bring(project, "a")
    wrong, path = bring(project, "b"), project._store.file()
    project.close()
    (crashed := tmp_path / "crashed").mkdir()
    shutil.copy(path, crashed / "study")
    with open_project(path) as again, again._store.read():  # a reader keeps the log from the file
        again.withdraw(import_=wrong)
        grade(again, "ana", "t0|a", "YES")
        shutil.copy(f"{path}-wal", crashed / "study-wal")
    with open_project(crashed / "study") as found:
        assert (found.status()["items"], answers(found, "t0|a")) == (3, {"ana": "YES"})


def test_a_search_finds_nothing_that_is_withdrawn(project, bring):
    bring(project, "a", words="Scroll")
    ids = [bring(project, "b"), bring(project, "item,rater,label,note\nt0|a,Al,NO,unclickable\n")]

    def found():
        return [len(project.search(text)["items"]) for text in ("click", "unclickable")]

    before = found()
    for undo, expected in ((False, [0, 0]), (True, before)):
        for each in ids:
            project.withdraw(import_=each, undo=undo)
        assert found() == expected
    assert all(before)


def test_an_exported_project_is_an_import_like_any_other(project, empty_project, bring, tmp_path):
    bring(empty_project, "a")
    empty_project.export(folder := tmp_path / "exported", format="project")
    for _ in range(2):
        project.import_(folder)
        assert project.status() == empty_project.status()
        project.withdraw(import_=last_import(project))
        assert not any(project.status().values())
    assert [(each["kind"], each["source"]) for each in project.imports()["imports"]] == [
        ("project", "exported")
    ] * 2
