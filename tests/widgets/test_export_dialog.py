import json

from proofdesk import open_project
from proofdesk.widgets.items.export_dialog import ExportDialog
from support.dialogs import choose_path, dialog
from support.interchange import annotation, region, studio_file


def test_one_raters_boxes_are_exported_as_coco(open_window, tmp_path):
    file = studio_file(tmp_path / "in", a=[annotation(region(), by="a"), annotation(region(x=50), by="b")])
    with open_project(tmp_path / "study.proofdesk", create=True) as project:
        project.import_(file)
    driver = open_window(tmp_path / "study.proofdesk")
    driver.go("items")
    told = []
    driver.desk.told.connect(told.append)
    driver.click("Export…")
    asking = dialog(driver, ExportDialog)
    driver.until(lambda: asking.rater.findText("b") > 0)
    asking.format.setCurrentText("COCO")
    asking.rater.setCurrentText("b")
    driver.click("Save as…", asking)
    choose_path(driver, tmp_path / "boxes")
    driver.until(lambda: told)
    written = json.loads((tmp_path / "boxes.json").read_bytes())
    assert [each["bbox"] for each in written["annotations"]] == [[100, 20, 60, 40]]
    assert "1 box, 1 picture" in told[0]
