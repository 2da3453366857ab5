import json

import pytest

from proofdesk import ProofdeskError
from proofdesk.judge.assets import Asset
from support.interchange import (
    annotation,
    boxes_of,
    choice,
    labelme_file,
    region,
    shape,
    table_of,
    write_coco,
)
from support.runs import answers, png, report_of, shown, write

BEFORE, AFTER = png("red", (200, 100)), png("blue", (200, 100))


def studio(folder, *tasks):
    listed = [{"data": data, "annotations": [annotation(result)]} for data, result in tasks]
    return write(folder / "export.json", json.dumps(listed))


def picture_ids(project, name):
    return [turn.screenshot_id for turn in shown(project, name).turns]


@pytest.mark.parametrize(
    ("data", "target"),
    [
        ({"old": "before.png", "new": "after.png"}, {"to_name": "new"}),
        ({"item": "before", "pages": ["before.png", "after.png"]}, {"to_name": "shots", "item_index": 1}),
    ],
)
def test_a_box_is_on_the_picture_that_it_names(project, tmp_path, data, target):
    write(tmp_path / "before.png", BEFORE)
    write(tmp_path / "after.png", AFTER)
    project.import_(studio(tmp_path, ({"image": "before.png"}, region())))

    report = report_of(project, studio(tmp_path, (data, region(**target))))

    assert (report.completed, report.revised, report.added["items"], report.problems) == (1, 1, 0, [])
    assert picture_ids(project, "before") == [Asset.of(BEFORE).id, Asset.of(AFTER).id]
    assert [box["image"] for box in answers(project, "before")["a@example.org"]] == [Asset.of(AFTER).id]
    assert not report_of(project, tmp_path / "export.json").changes


def test_tasks_that_share_only_their_first_picture_are_two_items(project, tmp_path):
    tasks = [({"old": "a.png", "new": f"{name}.png"}, choice("YES")) for name in "bc"]
    assert list(report_of(project, studio(tmp_path, *tasks)).cases[""]) == ["a.png + b.png", "a.png + c.png"]


@pytest.mark.parametrize("server", ["", "/srv/shots/"])
def test_an_absent_picture_is_not_replaced_by_its_namesake(project, tmp_path, server):
    write(tmp_path / "a/1.png", BEFORE)
    tasks = [({"image": f"{server}{name}/1.png", "item": name}, choice("YES")) for name in "ab"]
    report = report_of(project, studio(tmp_path, *tasks))
    assert (picture_ids(project, "a"), picture_ids(project, "b")) == ([Asset.of(BEFORE).id], [])
    assert [each.cause.partition(",")[0] for each in report.problems] == ["b: it has no picture"]


def test_an_upload_finds_its_file_unless_two_had_that_name(project, tmp_path):
    write(tmp_path / "shots/log in.png", BEFORE)
    write(tmp_path / "shots/cart.png", AFTER)
    names = ("5e1f07ab-log_in", "0a0a0a0a-cart", "1b1b1b1b-cart")
    project.import_(studio(tmp_path, *(({"image": f"/data/upload/3/{n}.png"}, choice("NO")) for n in names)))
    assert [picture_ids(project, name) for name in names] == [[Asset.of(BEFORE).id], [], []]


def test_a_second_annotators_file_replaces_no_boxes_unless_told(project, tmp_path):
    first, second = (
        write_coco(tmp_path / f"{x}/coco.json", [{"image_id": 1, "bbox": [x, 4, 8, 2]}]) for x in (5, 6)
    )
    project.import_(first)
    with pytest.raises(ProofdeskError, match=r"names no rater.* 1 of 2 answers.*--rater.*--revise"):
        project.import_(second)
    assert not report_of(project, first).changes

    project.import_(second, rater="bo")
    assert {name: boxes[0]["x"] for name, boxes in answers(project, "a").items()} == {"coco": 5, "bo": 6}
    assert project.import_(second, revise=True)["revised"] == 1


def test_without_its_picture_only_the_same_annotation_corrects_an_answer(project, tmp_path):
    def export(answer, unique_id):
        task = {"data": {"image": "a.png"}, "annotations": [annotation(choice(answer), unique_id=unique_id)]}
        return write(tmp_path / "export.json", json.dumps([task]))

    project.import_(export("YES", "first"))
    with pytest.raises(ProofdeskError, match=r"names no system.*--system.*--revise"):
        project.import_(export("NO", "another"))
    assert project.import_(export("NO", "first"))["revised"] == 1


def test_cvat_turns_a_box_about_its_middle_once(project, empty_project, tmp_path):
    turned = {"image_id": 1, "bbox": [60, 40, 80, 20], "attributes": {"occluded": True, "rotation": 90}}
    project.import_(write_coco(tmp_path / "in/coco.json", [turned]))
    project.export(out := tmp_path / "out/coco.json", format="coco")
    (written,) = json.loads(out.read_text())["annotations"]
    assert (written["bbox"], written["attributes"]) == ([90, 10, 20, 80], {"occluded": True})
    empty_project.import_(out)
    assert boxes_of(empty_project, tmp_path) == [(110, 10, 80, 20, 90, "Layout")]


@pytest.mark.parametrize(
    ("faulty", "empty"),
    [([], ["b", "c"]), ([{"image_id": 2, "bbox": []}], ["c"]), ([{"image_id": 9, "bbox": [1, 2, 3, 4]}], [])],
)
def test_a_coco_picture_without_boxes_has_nothing_wrong_unless_one_was_lost(project, tmp_path, faulty, empty):
    project.import_(
        write_coco(tmp_path / "coco.json", [{"image_id": 1, "bbox": [1, 2, 3, 4]}, *faulty], "abc")
    )
    assert [name for name in "abc" if answers(project, name).get("coco") == []] == empty


def test_a_polygon_is_not_nothing_wrong_and_is_written_back(project, tmp_path):
    polygon = shape([1, 1], [50, 1], [20, 40], kind="polygon")
    write(tmp_path / "in/a.png", BEFORE)
    project.import_(labelme_file(tmp_path / "in/a.json", polygon))
    assert table_of(project, tmp_path) == {("a", "labelme", "defects"): ("abstained", "")}
    project.export(tmp_path / "out", format="labelme")
    (written,) = (tmp_path / "out").glob("*.json")
    assert [each["shape_type"] for each in json.loads(written.read_text())["shapes"]] == ["polygon"]
