"""Against real exports of Label Studio 1.23.2, whose labels are synthetic."""

import json

import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from support.interchange import table_of
from support.runs import report_of, shown

A = "annotator-a@example.org"
ENVELOPES = {
    "images/case01.png": [371.77, 238.88, 408.45, 242.60],
    "images/case04.png": [540, 400, 100, 400],
    "images/case05.png": [78, 155.70, 211.07, 170.59],
    "images/case06.png": [329.29, 200, 282.84, 282.84],
}


@pytest.fixture
def sample(shared_data):
    return shared_data / "label-studio"


def test_a_snapshot_brings_grades_skips_predictions_and_pictures(project, sample, tmp_path):
    report = report_of(project, sample / "export-snapshot.json")
    table = table_of(project, tmp_path)
    verdicts = [(rater, value) for (_, rater, name), (value, _) in table.items() if name == "verdict"]
    assert (report.format, report.added["items"], report.added["turns"]) == ("label-studio", 12, 12)
    assert sum("@" in rater and value != "abstained" for rater, value in verdicts) == 15
    assert sum(value == "abstained" for _, value in verdicts) == 2
    assert sum(rater.startswith("judge") for rater, _ in verdicts) == 7
    assert [each.cause for each in report.problems] == ["0010: a draft is no answer"]
    assert table["0001|system-1", A, "verdict"] == ("PARTIAL", "yes no partial typed, never added")
    assert shown(project, "0001").instruction.startswith("Case 1:")
    assert not report_of(project, sample / "export-snapshot.json").changes
    assert not report_of(project, sample / "export.json").changes


def test_an_ordinary_export_says_how_many_predictions_it_lacks(project, sample):
    assert "only by id: 2." in " ".join(report_of(project, sample / "export.json").notes)


@pytest.mark.parametrize("name", ["export-min.json", "export.csv"])
def test_the_flat_exports_give_the_same_grades(project, empty_project, sample, tmp_path, name):
    project.import_(sample / "export.json")
    empty_project.import_(sample / name)
    full = table_of(project, tmp_path).items()
    graded = {key: said for key, said in full if key[1].startswith("user") and said[0] != "abstained"}
    assert table_of(empty_project, tmp_path) == graded
    alone = tmp_path / "without-form" / name
    alone.parent.mkdir()
    alone.write_bytes((sample / name).read_bytes())
    assert report_of(project, alone).already_there["judgments"] == len(graded)


@pytest.mark.filterwarnings("ignore:__array__ implementation")
def test_pycocotools_reads_rotated_boxes_where_they_were_drawn(project, sample, tmp_path):
    project.import_(sample / "export-snapshot.json")
    project.export(tmp_path / "coco.json", format="coco", rater=A)
    coco = COCO(tmp_path / "coco.json")
    turned = {
        coco.imgs[each["image_id"]]["file_name"]: each for each in coco.anns.values() if each["segmentation"]
    }
    assert len(coco.imgs) == 12
    assert {name: each["bbox"] for name, each in turned.items()} == {
        name: pytest.approx(box, abs=0.01) for name, box in ENVELOPES.items()
    }
    assert coco.annToMask(turned["images/case04.png"])[400:800, 540:640].sum() == 40_000
    found = [
        {key: each[key] for key in ("image_id", "category_id", "bbox")} | {"score": 1}
        for each in coco.anns.values()
    ]
    evaluation = COCOeval(coco, coco.loadRes(found), "bbox")
    for step in (evaluation.evaluate, evaluation.accumulate, evaluation.summarize):
        step()
    assert evaluation.stats[0] == pytest.approx(1)


@pytest.mark.parametrize("format", ["label-studio", "coco", "labelme"])
def test_an_export_imports_back_equal(project, empty_project, sample, tmp_path, format):
    project.import_(sample / "export-snapshot.json")
    written = project.export(first := tmp_path / "first", format=format)
    assert (written["left_out"], written["judgments"]) == (0, project.status()["judgments"])
    assert report_of(empty_project, first).problems == []
    assert table_of(empty_project, tmp_path) == table_of(project, tmp_path)
    empty_project.export(second := tmp_path / "second", format=format)
    files = [
        {f.relative_to(each): json.loads(f.read_bytes()) for f in each.rglob("*.json")}
        for each in (first, second)
    ]
    assert files[0] == files[1]
    assert not report_of(empty_project, first).changes
    assert not report_of(project, first).changes


@pytest.mark.parametrize("name", ["export-coco.json", "export-coco.zip"])
def test_its_own_coco_imports_with_a_warning(project, sample, name):
    report = report_of(project, sample / name)
    assert (report.format, report.added["items"]) == ("coco", 11)
    assert "misplaces rotated boxes" in report.notes[0]
