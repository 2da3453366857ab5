"""Tables as people keep them: who the raters are, any columns, and names typed in several ways."""

import csv
import io
import json
import unicodedata

import openpyxl
import pytest
from click.testing import CliRunner

from proofdesk import ProofdeskError
from proofdesk.app.cli.root import root
from proofdesk.judge.judgments import Rater
from proofdesk.storage.queries import evidence, raters, rulings
from proofdesk.storage.rows import append
from support.runs import answers, item_id, png, report_of, shown, write

PEOPLE = "item,annotator,verdict\nt1,Maria,YES\nt2,Maria,NO\n"
FINAL = "item,Maria,Tom,Final\nt1,YES,NO,YES\nt2,NO,YES,YES\nt3,YES,NO,NO\n"


@pytest.fixture
def table(tmp_path):
    return lambda text, name="labels.csv": write(tmp_path / name, text)


def kinds(report):
    return {each["name"]: each["kind"] for each in report["raters"]}


def ruled(project):
    with project._store.read() as db:
        in_force = {item: ruling.value for (item, _), ruling in rulings.fresh(db).items()}
    return [in_force.get(item_id(project, name)) for name in ("t1", "t2", "t3")]


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("item,judge,verdict\nt1,sam,YES\n", "sam"),
        ("item,rater,value\nt1,gpt-4o,YES\n", "gpt-4o"),
        ("item,rater,value,rater_kind\nt1,Claude-3.5,YES,\n", "Claude-3.5"),
        ("item,Maria,Qwen2.5-VL\nt1,YES,YES\n", "Qwen2.5-VL"),
        ("item,Maria,llm_score\nt1,YES,YES\n", "llm_score"),
        ("item,Maria,judge\nt1,YES,YES\n", "judge"),
    ],
)
def test_a_name_or_header_that_suggests_a_model_is_asked_about_once(project, table, text, name):
    with pytest.raises(ProofdeskError, match=f"a person or a model.*--rater-kind {name}=model"):
        project.import_(table(text))
    assert not any(project.status().values())
    assert kinds(project.import_(table(text), rater_kind={name: "model"}))[name] == "model"
    assert not report_of(project, table(text)).changes


def test_ordinary_names_are_people_without_a_question(project, table):
    names = ["Maria", "Kai", "Talbot", "rater-1", "grader 2", "evaluator_3", "R2b", "1b", "O'Neil", "Aisha"]
    report = project.import_(table(f"item,{','.join(names)}\nt1{',YES' * len(names)}\n"))
    assert kinds(report) == dict.fromkeys(names, "human")


def test_the_name_of_one_of_the_projects_models_is_asked_about(project, table):
    project.import_(table("item,rater,value\nt1,sam,YES\n"), rater_kind="model")
    with pytest.raises(ProofdeskError, match="Is “sam” a person or a model"):
        project.import_(table("item,rater,value\nt2,Sam,YES\n"))
    assert kinds(project.import_(table("item,rater,value\nt2,sam,NO\n"), rater_kind="person")) == {
        "sam": "human"
    }


def test_the_command_names_each_rater_with_their_kind(table, tmp_path):
    def run(file, *options):
        return CliRunner().invoke(root, ["import", str(tmp_path / "p.proofdesk"), str(file), *options]).output

    assert "Raters: human (person) and judge (model)." in run(
        table("item,human,judge\nt1,YES,NO\n"), "--dry-run"
    )
    assert "Raters: gpt-4o (model)." in run(
        table("item,judge,verdict\nt1,gpt-4o,NO\n"), "--column", "model=judge"
    )
    mapped = ("--column", "item=Task ID", "--column", "ruling=Lead", "--rater-kind", "Bo=model")
    said = run(table("task_id,Al,Bo,Lead\nt1,YES,NO,NO\n"), *mapped)
    assert "Al (person), Bo (model) and Lead (ruling)" in said and "1 ruling" in said


def test_a_final_column_is_the_ruling_and_no_third_vote(project, table):
    first = table(FINAL, "first.csv")
    assert kinds(project.import_(first)) == {"Maria": "human", "Tom": "human", "Final": "ruling"}
    assert answers(project, "t1") == {"Maria": "YES", "Tom": "NO"} and ruled(project) == ["YES", "YES", "NO"]
    assert not report_of(project, first).changes

    corrected = table(FINAL.replace("t1,YES,NO,YES", "t1,YES,NO,NO").replace("t2,NO", "t2,PARTIAL"))
    for dry_run in (True, False):
        assert report_of(project, corrected, revise=True, dry_run=dry_run).rulings == 2
    assert ruled(project) == ["NO", "YES", "NO"]
    project.rule("t3", "outcome", "PARTIAL", by="Lead")
    assert not report_of(project, first).changes
    assert ruled(project) == ["NO", "YES", "PARTIAL"] and project.verify()["faults"] == []


def test_a_person_whom_the_project_knows_stays_one_whatever_their_name(project, table):
    file = table("item,Maria,Final,Claude\nt1,YES,NO,NO\n")
    project.import_(file, rater_kind="person")
    assert not report_of(project, file).changes


def test_a_column_that_may_be_the_ruling_is_asked_about(project, table):
    file = table(FINAL.replace("Final", "Consensus"))
    with pytest.raises(ProofdeskError, match="Is “Consensus” a person or a ruling"):
        project.import_(file)
    project.import_(file, column={"ruling": "Consensus"})
    assert ruled(project) == ["YES", "YES", "NO"]


def test_a_ruling_stays_in_force_when_a_later_table_widens_the_scale(project, table):
    project.import_(table("item,a,b,Final\nt1,2,3,3\nt2,2,3,2\nt3,2,2,\n"))
    project.import_(table("item,a\nt4,5\n"))
    assert ruled(project) == [3, 2, None]


def test_any_columns_can_be_mapped(project, table):
    file = table("Pilot,2025\ntask_id,id,who,score,agent,second\nt1,77,Maria,4,a,5\nt1,78,Maria,2,b,\n")
    roles = {"item": "task_id", "rater": "who", "value": "score", "system": "agent", "model": "second"}
    project.import_(file, column=roles)
    project.export(out := file.with_name("out.csv"))
    rows = csv.DictReader(out.read_text("utf-8").splitlines())
    assert {(r["item"], r["system"], r["rater"], r["rater_kind"], r["value"], r["id"]) for r in rows} == {
        ("t1", "a", "Maria", "human", "4", "77"),
        ("t1", "a", "second", "model", "5", "77"),
        ("t1", "b", "Maria", "human", "2", "78"),
    }


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("task_id,Al\nt,YES\n", {}, "line 1: no column is called “item”.*task_id, Al.*--column item="),
        ("task_id,Al\nt,YES\n", {"item": "key"}, "no column “key”. Its columns are task_id, Al"),
        ("item,Al\nt,YES\n", {"thing": "Al"}, "no role “thing”"),
        ("item,Al\nt,YES\n", {"model": "Al", "person": "Al"}, "cannot be both"),
        ("item,rater,score\nt,Al,4\n", {}, "--column value=HEADER"),
        ("item,label,judge\nt,YES,NO\n", {}, "“judge” holds answers, not raters' names"),
    ],
)
def test_columns_that_cannot_be_read_say_how_to_map_them(project, table, text, column, message):
    with pytest.raises(ProofdeskError, match=message):
        project.import_(table(text), column=column)


def test_a_table_gives_categories_to_break_scores_down_by(project, table):
    rows = ["a,s,Al,YES,Forms", "b,s,Al,NO,Charts", "c,t,Al,YES,forms", "c,t,Bo,YES,", "d,t,Al,NO,Forms"]
    file = table("\n".join(["item,cluster,rater,value,Category", *rows]))
    assert project.import_(file, system="x")["categorised"] == 4
    by_category = project.scores()["systems"]["x"]["accuracy"]["task_categories"]
    assert {name: round(each["value"]) for name, each in by_category.items()} == {"Forms": 67, "Charts": 0}
    assert not report_of(project, file, system="x").changes


def test_names_that_differ_in_case_spacing_or_unicode_form_are_one_rater(project, table):
    names = ["Maria", "maria", "María", decomposed("María"), "Tom  Li", "tom li"]
    report = project.import_(
        table("item,rater,value\n" + "".join(f"t{k},{n},NO\n" for k, n in enumerate(names)))
    )
    assert [(each["name"], each["answers"]) for each in report["raters"]] == [
        ("Maria", 2),
        ("María", 2),
        ("Tom  Li", 2),
    ]
    assert "“maria” is taken for “Maria”." in report["notes"]
    assert kinds(project.import_(table("item,MARIA\nt9,YES\n"))) == {"Maria": "human"}
    with pytest.raises(ProofdeskError, match=r"line 3: Maria answers .* “NO” here, but “YES” on line 2"):
        project.import_(table("item,rater,value\nx,Maria,YES\nx,maria,NO\n"))


def test_a_name_in_full_width_letters_is_the_same_rater_wherever_it_is_typed(project, table):
    wide = "\uff21\uff4e\uff41"
    project.import_(table("item,rater,value\nt1,Ana,NO\n"))
    project.import_(table(f"item,rater,value\nt2,{wide},NO\n"))
    project.assign(to=[wide, "ana "])
    assert [each["name"] for each in project.names()["raters"]] == ["Ana"]
    with pytest.raises(ProofdeskError, match="a person or a model"):
        project.import_(table("item,rater,value\nt1,\uff47\uff50\uff54,NO\n"))


def test_raters_that_a_project_already_keeps_apart_stay_apart(project, table):
    people = [Rater.of("human", name) for name in ("Ana", "\uff21\uff4e\uff41", "ana")]
    project._store.transact(lambda db: append(db, people))
    project.import_(table("item,rater,value\n" + "".join(f"t1,{each.name},NO\n" for each in people)))
    with project._store.read() as db:
        assert [raters.called(db, each.name) for each in people] == people
    assert answers(project, "t1").keys() == {each.name for each in people}


def test_items_and_systems_are_found_in_any_unicode_form_or_case(project, table):
    project.import_(table([{"task": decomposed("café"), "system": "Agent", "turns": [{}]}], "run.jsonl"))
    project.import_(table("item,system,rater,value\ncafé,agent,Al,YES\nCAFÉ|Agent,,Bo,NO\n"))
    assert answers(project, decomposed("café")) == {"Al": "YES", "Bo": "NO"}
    report = project.import_(table(f"item,Al\né,YES\n{decomposed('é')},YES\naB,YES\nAb,NO\n"))
    assert report["added"]["items"] == 3 and "“aB” and “Ab” differ only in letter case" in report["notes"][-1]


def test_a_merged_cell_holds_for_its_whole_range(project, table):
    book = openpyxl.Workbook()
    rows = [["Pilot"], ["system", "item", "Al", "Bo"], ["a", "t1", "YES"], [None, "t2", "NO", "NO"]]
    for row in (*rows, ["Week 2"], ["b", "t1", "NO", "NO"]):
        book.active.append(row)
    for cells in ("A1:D1", "A3:A4", "C3:D3", "A5:D5"):
        book.active.merge_cells(cells)
    book.save(data := io.BytesIO())
    report = project.import_(table(data.getvalue(), "a.xlsx"))
    assert report["systems"] == {"a": {"present": 2}, "b": {"present": 1}}
    assert (report["added"]["judgments"], report["problems"]) == (6, [])


def test_a_second_systems_table_without_its_name_is_refused(project, table):
    project.import_(table(PEOPLE))
    second = table(PEOPLE.replace("YES", "NO"), "b.csv")
    with pytest.raises(ProofdeskError, match="--system"):
        project.import_(second, dry_run=True)
    assert project.import_(second, system="b")["notes"] == [] and project.status()["judgments"] == 4


def test_parquet_from_datasets_brings_its_pictures_and_class_names(project, tmp_path):
    datasets = pytest.importorskip("datasets")
    colours = ["red", "blue", "green"]
    features = {
        "id": datasets.Value("int64"),
        "prompt": datasets.Value("string"),
        "image": datasets.Image(),
        "label": datasets.ClassLabel(names=["NO", "YES"]),
        "annotator": datasets.Value("string"),
    }
    rows = [
        {"id": k, "prompt": f"Paint it {colours[k]}", "image": {"bytes": png(colours[k])}, "label": label}
        | {"annotator": name}
        for name, labels in (("Al", (1, 0, 1)), ("Bo", (1, 1, -1)))
        for k, label in enumerate(labels)
    ]
    file = tmp_path / "a.parquet"
    datasets.Dataset.from_list(rows, features=datasets.Features(features)).to_parquet(file, batch_size=2)

    assert project.import_(file)["added"]["turns"] == 3

    assert [answers(project, k) for k in "012"] == [
        {"Al": "YES", "Bo": "YES"},
        {"Al": "NO", "Bo": "YES"},
        {"Al": "YES"},
    ]
    with project._store.read() as db:
        pictures = [evidence.asset_bytes(db, shown(project, k).turns[0].screenshot_id) for k in "012"]
    assert pictures == [png(each) for each in colours] and shown(project, "1").instruction == "Paint it blue"
    assert not report_of(project, file).changes


def test_parquet_with_blanks_lists_of_pictures_and_a_broken_one(project, tmp_path):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = {
        "item": ["a", "b", "c"],
        "Al": pyarrow.array([0.1, float("nan"), 0.3], pyarrow.float32()),
        "shots": [[png("red"), png("blue")], [png("green")], [b"no picture"]],
    }
    parquet.write_table(pyarrow.table(columns), file := tmp_path / "a.parquet")
    report = project.import_(file)
    assert [(len(shown(project, k).turns), answers(project, k)) for k in "abc"] == [
        (2, {"Al": 0.1}),
        (1, {}),
        (0, {"Al": 0.3}),
    ]
    assert [each["line"] for each in report["problems"]] == [3]
    with pytest.raises(ProofdeskError, match="not a Parquet file"):
        project.import_(write(file, file.read_bytes()[:-20]))


def test_a_column_of_paths_gives_pictures(project, table, tmp_path):
    write(tmp_path / "shots/1.png", png())
    project.import_(table("item,file,Al\nt1,shots/1.png,YES\n"), column={"picture": "file"})
    assert len(shown(project, "t1").turns) == 1 and answers(project, "t1") == {"Al": "YES"}


def test_boxes_credited_to_a_models_name_are_asked_about(project, tmp_path):
    write(tmp_path / "1.png", png())
    coco = {
        "images": [{"id": 1, "file_name": "1.png", "width": 64, "height": 48}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 1, 9, 9]}],
        "categories": [{"id": 1, "name": "Defect"}],
    }
    file = write(tmp_path / "boxes.json", json.dumps(coco))
    with pytest.raises(ProofdeskError, match="Is “gemini” a person or a model"):
        project.import_(file, rater="gemini")
    assert kinds(project.import_(file, rater="gemini", rater_kind="model")) == {"gemini": "model"}
