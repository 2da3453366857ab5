import csv
import json

import openpyxl
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from proofdesk import ProofdeskError, open_project
from proofdesk.judge.judgments import Judgment, Rater
from proofdesk.storage.queries import judgments, protocols
from proofdesk.storage.rows import append
from support.runs import answers, item_id, report_of, shown, write, write_trace

CLEAN = "item,rater,value,note\n007,a,YES,café\n007,b,PARTIAL,\nx,a,NO,\n"


@pytest.fixture
def table(tmp_path):
    return lambda text, name="labels.csv": write(tmp_path / name, text)


@pytest.fixture
def with_run(project, tmp_path):
    write_trace(tmp_path / "agent/taskA--1", ["Action: ANSWER; 1"])
    project.import_(tmp_path / "agent")
    return project


def exported(project, path, **options):
    project.export(path, **options)
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def questions(project, benchmark="labels"):
    with project._store.read() as db:
        return protocols.in_force(db)[benchmark].questions


def answer_in_window(project, name, question, **said):
    rater = Rater.of("human", "a")
    new = Judgment(item_id(project, name), questions(project, "webvoyager")[question].id, rater.id, **said)
    with project._store.write() as db:
        append(db, [rater, new.following(judgments.current(db, [new.item_id]).get(new.cell))])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.tsv", CLEAN.replace(",", "\t").encode("utf-16")),
        ("a.csv", "sep=,\nWeek 1, all raters\n\n" + CLEAN.replace("x,a", ",,,\nx,a")),
        (
            "a.csv",
            CLEAN.replace("item,rater,value,note", " Item ID,Annotator,LABEL,Notes").replace("YES", " yes"),
        ),
        ("a.csv", CLEAN.replace(",", ", ")),
        ("a.csv", CLEAN.replace("\n", "\r")),
        ("a.jsonl", [dict(row) for row in csv.DictReader(CLEAN.splitlines())]),
        ("a.json", json.dumps(list(csv.DictReader(CLEAN.splitlines())), indent=2)),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(project, table, tmp_path, name, content):
    project.import_(table(content, name))
    rows = [
        [row[c] for c in ("item", "rater", "value", "note")] for row in exported(project, tmp_path / "o.csv")
    ]
    assert rows == [["007", "a", "YES", "café"], ["007", "b", "PARTIAL", ""], ["x", "a", "NO", ""]]


def test_a_workbook_with_one_column_per_rater(project, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Grades")
    for row in (["Pilot"], [], ["Item", "a", "b"], [7, 4, 5.0], ["x", None, 2]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "wide.xlsx")

    project.import_(tmp_path / "wide.xlsx")

    assert (answers(project, "007"), answers(project, "x")) == ({"a": 4, "b": 5}, {"b": 2})
    assert questions(project)["outcome"].labels == (2, 3, 4, 5)


def test_typed_keywords_and_a_sheets_own_rows_and_columns_do_not_become_labels(project, table):
    rows = [
        "item,question,task,a",
        "1,Outcome,Buy,Yes.",
        "2,outcome.,Buy,ＮＯ",
        "3,n,Buy,4.00E+00",
        "Total,n,,4",
    ]
    assert [each.line for each in report_of(project, table("\n".join(rows))).problems] == [5]
    assert [answers(project, name) for name in "123"] == [{"a": "YES"}, {"a": "NO"}, {"a": 4}]
    assert set(questions(project)) == {"outcome", "n"}


def test_text_in_another_script_needs_its_encoding_named(project, table):
    file = table("item,rater,value\n登录页面,评测员,YES\n".encode("gbk"))
    with pytest.raises(ProofdeskError, match=r"line 2: it is not UTF-8.*--encoding"):
        project.import_(file)
    project.import_(file, encoding="gbk")
    assert answers(project, "登录页面") == {"评测员": "YES"}


def test_questions_follow_from_the_values(project, table):
    rows = ["1;a;v;no", "2;a;v;Yes", "1;a;c;Cat", "2;a;c;dog", "3;a;c;cat", "1;a;h;0,5", "2;a;h;1", "3;a;h;0"]
    project.import_(table("\n".join(["item;rater;question;value", *rows])))
    found = questions(project)
    assert (found["v"].labels, found["v"].ordered) == (("NO", "PARTIAL", "YES"), True)
    assert (found["c"].labels, found["c"].ordered) == (("Cat", "dog"), False)
    assert found["h"].labels == (0, 0.5, 1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a,YES\n2,a,NO\n3,a,N/A", r'line 4: “N/A” stands among verdicts.*--missing "N/A"'),
        ("1,a,4\n2,a,skip\n3,a,skip", r"line 3: “skip” stands among numbers.*--missing skip"),
        ("1,a,YES\n2,a,NO\n1,a,no", r"line 4: .*“no” here, but “YES” on line 2"),
        ('1,a,YES\n2,a,"NO\n3,a,NO', r"line 3: a quote is not closed"),
        ('1,a,"[{""x"": 1}]"', r"line 2: a box's y is a number"),
    ],
)
def test_invalid_labels_are_an_error_and_nothing_is_written(project, table, rows, message):
    with pytest.raises(ProofdeskError, match=message):
        project.import_(table(f"item,rater,value\n{rows}\n"))
    assert not any(project.status().values())


def test_missing_words_and_blanks_are_never_labels(project, table):
    file = table("item,a,b\n1,pass,n/a\n2,,FAIL\n")
    project.import_(file, missing=["N/A"], map={"pass": "YES", "fail": "NO"})
    assert (answers(project, "1"), answers(project, "2")) == ({"a": "YES", "b": "abstained"}, {"b": "NO"})
    assert project.status()["judgments"] == 2


def test_a_broken_row_is_listed_and_the_rest_imports(project, table):
    report = report_of(project, table("item,rater,value\n1,a,YES\n,a,NO\n3,a,NO,too,many\n4,a,NO\n"))
    assert ([each.line for each in report.problems], report.added["judgments"]) == ([3, 4], 2)


def test_rows_attach_to_the_projects_items_and_are_checked_against_their_question(with_run, table, tmp_path):
    with pytest.raises(ProofdeskError, match="line 2: '4' is not an answer to “outcome”"):
        with_run.import_(table("item,rater,value\nA--1,a,4\n"))
    with pytest.raises(ProofdeskError, match="no question “style”; its questions are outcome"):
        with_run.import_(table("item,rater,value,question\nA--1,a,4,style\n"))
    with_run.import_(table("item,rater,value\nA--1,a,yes\n"))
    with_run.import_(tmp_path / "agent", system="other")
    with pytest.raises(ProofdeskError, match="“A--1” fits 2 items"):
        with_run.import_(table("item,rater,value\nA--1,b,NO\n"))
    with_run.import_(table("item,rater,value,system\nA--1,b,NO,other\nA--1|agent,b,PARTIAL,\n"))

    assert answers(with_run, "A--1|agent") == {"a": "YES", "b": "PARTIAL"}
    assert (answers(with_run, "A--1|other"), with_run.status()["items"]) == ({"b": "NO"}, 2)


def test_a_corrected_table_revises_but_no_table_undoes_a_later_answer(with_run, table):
    first, corrected = (
        table(f"item,rater,value\nA--1,a,{value}\n", f"{value}.csv") for value in ("YES", "NO")
    )
    with_run.import_(first)
    assert report_of(with_run, corrected, revise=True).revised == 1
    assert report_of(with_run, first).left_out == 1
    answer_in_window(with_run, "A--1", "outcome", value="PARTIAL")
    assert "that answer is kept" in report_of(with_run, corrected).problems[0].cause
    assert answers(with_run, "A--1") == {"a": "PARTIAL"}


def test_a_table_does_not_replace_what_a_withdrawn_rater_answered_in_the_window(with_run, table):
    answer_in_window(with_run, "A--1", "outcome", value="PARTIAL")
    with_run.withdraw(rater="a")

    report = with_run.import_(table("item,rater,value\nA--1,a,NO\nA--1,b,YES\n"))

    with_run.withdraw(rater="a", undo=True)
    assert (answers(with_run, "A--1"), report["left_out"]) == ({"a": "PARTIAL", "b": "YES"}, 1)


def verdicts(no, of=60, rater="a"):
    return "item,rater,value\n" + "".join(f"t{n},{rater},{'NO' if n < no else 'YES'}\n" for n in range(of))


@pytest.mark.parametrize("first_system", [None, "one"])
@pytest.mark.parametrize(("name", "no"), [("labels.csv", 4), ("other.csv", 1)])
def test_a_table_that_may_be_another_systems_revises_nothing_unless_told(
    project, table, first_system, name, no
):
    project.import_(table(verdicts(0)), system=first_system)
    second = table(verdicts(no), name)

    with pytest.raises(ProofdeskError, match=f"{name} names no system.* {no} of 60 .*--system.*--revise"):
        project.import_(second)

    assert answers(project, "t0") == {"a": "YES"}
    assert report_of(project, second, system="two", dry_run=True).added["items"] == 60
    assert project.import_(second, revise=True)["revised"] == no


def test_a_table_with_no_system_keeps_its_items_beside_a_named_one(project, empty_project, table, tmp_path):
    project.import_(table(verdicts(0, of=2)))
    project.import_(table(verdicts(2, of=2)), system="two")

    assert project.import_(table(verdicts(1, of=2)))["revised"] == 1
    assert project.import_(table(verdicts(2, of=2)), system="two")["revised"] == 0
    rows = exported(project, tmp_path / "all.csv")
    said = {(row["item"], row["system"]): row["value"] for row in rows}
    assert said == {("t0", ""): "NO", ("t1", ""): "YES", ("t0|two", "two"): "NO", ("t1|two", "two"): "NO"}
    assert project.import_(tmp_path / "all.csv")["revised"] == 0
    empty_project.import_(tmp_path / "all.csv")
    assert sorted(map(str, exported(empty_project, tmp_path / "again.csv"))) == sorted(map(str, rows))


def test_a_run_takes_the_labels_that_name_it_and_not_those_that_contradict_them(project, table, tmp_path):
    project.import_(table("item,rater,value\nA--1,a,YES\nA--2,a,YES\nA--2,b,YES\n"))
    project.import_(table("item,rater,value\nA--1,a,NO\nA--2,a,YES\n"), system="agent")
    for task in ("taskA--1", "taskA--2"):
        write_trace(tmp_path / "agent" / task, ["Action: ANSWER; 1"])

    for joined in (2, 0):
        report = project.import_(tmp_path / "agent")
        assert report["joined"] == joined and "2 items name no system" in report["notes"][-1]
        assert [answers(project, f"A--{n}|agent") for n in (1, 2)] == [{"a": "NO"}, {"a": "YES"}]


def test_an_export_that_is_imported_before_its_run_joins_it(with_run, empty_project, table, tmp_path):
    with_run.import_(table("item,rater,value\nA--1,a,NO\n"))
    with_run.export(tmp_path / "all.csv")
    empty_project.import_(tmp_path / "all.csv")

    assert empty_project.import_(tmp_path / "agent")["joined"] == empty_project.status()["items"] == 1
    assert answers(empty_project, "A--1|agent") == {"a": "NO"}


def test_a_name_that_fits_two_systems_is_refused_with_names_that_do_not(project, table):
    for system in ("one", "two"):
        project.import_(table(verdicts(0, of=1)), system=system)
    with pytest.raises(ProofdeskError, match=r"fits 2 items \((t0\|one, t0\|two|t0\|two, t0\|one)\)"):
        project.import_(table(verdicts(1, of=1)))


@pytest.mark.parametrize(("no", "of"), [(1, 2), (3, 20), (5, 100)])
def test_a_table_with_a_few_cells_mended_is_a_correction(project, table, no, of):
    project.import_(table(verdicts(0, of)))
    report = project.import_(table(verdicts(no, of)))
    assert report["revised"] == no and "--system" in report["notes"][0]


def test_a_table_that_has_grown_or_names_its_system_needs_no_leave(project, table):
    project.import_(table(verdicts(0, of=2)), system="one")
    assert project.import_(table(verdicts(0, of=2) + "t0,b,NO\n"))["added"]["judgments"] == 1
    assert project.import_(table(verdicts(1, of=2)), system="one")["revised"] == 1
    assert project.import_(table("item,rater,value\nt1|one,a,NO\n"))["revised"] == 1


def test_a_table_that_may_be_another_systems_changes_no_ruling(project, table):
    project.import_(table(verdicts(0, rater="lead")), rater_kind="ruling")
    with pytest.raises(ProofdeskError, match="would change 30 of 60"):
        project.import_(table(verdicts(30, rater="lead")), rater_kind="ruling")


def test_a_second_raters_wider_scale_keeps_the_first_ones_answers_beside_it(project, table, tmp_path):
    first = table("item,rater,value\n1,a,2\n2,a,3\n", "a.csv")
    project.import_(first)
    second = table("item,rater,value\n1,b,1\n2,b,5\n1,a,2\n", "b.csv")
    assert report_of(project, second, dry_run=True).added == report_of(project, second).added

    assert questions(project)["outcome"].labels == (1, 2, 3, 4, 5)
    assert [row["question"] for row in exported(project, tmp_path / "o.csv")] == ["outcome"] * 4
    assert project.status()["judgments"] == 4 and not report_of(project, first).changes


def test_the_system_stays_out_of_what_a_grader_sees(project, table):
    project.import_(table("item,system,rater,value\nt|zz-secret,zz-secret,a,YES\nt,b,a,NO\nt,c,a,NO\n"))
    assert "zz-" not in repr(shown(project, "t|zz-secret"))
    assert [project.status()[kind] for kind in ("tasks", "systems", "items")] == [1, 3, 3]


def test_an_export_imports_back_unchanged(with_run, empty_project, table, tmp_path):
    boxes = [{"x": 7, "y": 7.25, "w": 3, "h": 3, "label": "Mistake", "image": "ab12"}]
    answer_in_window(with_run, "A--1", "defects", value=boxes, note='=1+1, "so"\r\nnext', duration_ms=812)
    answer_in_window(with_run, "A--1", "outcome", status="abstained", reason="too small", blind=False)
    rows = [
        "item,rater,rater_kind,question,value,status,score",
        "-x,@j,model,n,-2,done,0.3",
        "y,j,model,n,NA,,",
    ]
    with_run.import_(table("\n".join(rows)), missing=["NA"])

    first = exported(with_run, tmp_path / "first.csv")

    assert [row["note"] for row in first if row["note"]] == ["'" + '=1+1, "so"\r\nnext']
    assert {(row["item"], row["rater"], row["value"], row["score"]) for row in first} >= {
        ("'-x", "'@j", "-2", "0.3")
    }
    again = report_of(with_run, tmp_path / "first.csv")
    assert not again.changes and not again.problems
    empty_project.import_(tmp_path / "first.csv")
    assert exported(empty_project, tmp_path / "second.csv") == first
    assert {row["rater"] for row in exported(with_run, tmp_path / "a.csv", rater="a")} == {"a"}


def test_a_box_does_not_drift_in_twenty_round_trips(table, tmp_path):
    box = [{"x": 7, "y": 7, "w": 3, "h": 3}]
    file = table([{"item": "1", "rater": "a", "question": "defects", "value": box}], "start.jsonl")
    for trip in range(20):
        with open_project(tmp_path / f"{trip}.proofdesk", create=True) as project:
            project.import_(file)
        with open_project(tmp_path / f"{trip}.proofdesk") as project:
            (row,) = exported(project, file := tmp_path / "trip.csv")
        assert row["value"] == json.dumps(box)


TEXT = st.text(st.sampled_from(list("ab1 ,;|\t\r\n\"'=+-@#é登[{")), min_size=1, max_size=6).filter(str.strip)


@settings(max_examples=10, phases=[Phase.generate])
@given(st.dictionaries(TEXT.map(str.strip), st.tuples(TEXT, TEXT), min_size=10, max_size=30))
def test_any_text_survives_export_and_import(tmp_path_factory, said):
    folder = tmp_path_factory.mktemp("trip")
    rows = [
        {"item": k, "rater": "a", "value": v, "note": n, "question_type": "text"}
        for k, (v, n) in said.items()
    ]
    with open_project(folder / "a", create=True) as first, open_project(folder / "b", create=True) as second:
        first.import_(write(folder / "in.jsonl", rows))
        first.export(folder / "1.csv")
        second.import_(folder / "1.csv")
        second.export(folder / "2.csv")
        assert all(answers(second, name) == {"a": value} for name, (value, _) in said.items())
    assert (folder / "1.csv").read_bytes() == (folder / "2.csv").read_bytes()


def test_the_public_label_sets_import_whole(project, empty_project, shared_data):
    file = shared_data / "labels/online-mind2web/labels.csv"
    with pytest.raises(ProofdeskError, match="--missing NOT_EXECUTABLE"):
        project.import_(file)
    project.import_(file, map={"NOT_EXECUTABLE": "NO"})
    assert [project.status()[kind] for kind in ("tasks", "systems", "judgments")] == [300, 6, 1800]
    report = report_of(empty_project, shared_data / "labels/viescore-t2i/labels.csv", missing=["NO_ANSWER"])
    assert (report.added["items"], report.added["judgments"] + report.unanswered) == (985, 15760)
