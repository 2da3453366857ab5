"""Boxes are in image pixels, whatever the zoom, the scroll position or the screen."""

from contextlib import closing

import pytest
from PySide6.QtCore import QPoint, QPointF, QRect
from PySide6.QtWidgets import QAbstractButton, QLabel

from proofdesk.judge.geometry import Rect
from proofdesk.storage.queries import evidence
from proofdesk.storage.store import Store
from proofdesk.widgets.pictures import decode
from support import child_window
from support.desk_study import answers, make_study, turn_colour
from support.pointer import MOVE, PRESS, RELEASE, drag, drag_on_screen, mouse

RED_SQUARE = """<body style="margin:0;height:3000px">
<div style="position:absolute;left:200px;top:1500px;width:80px;height:40px;background:#f00"></div>"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.proofdesk"


def sides(box):
    return box["x"], box["y"], box["w"], box["h"]


def test_moving_one_edge_while_zoomed_leaves_the_others_alone(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    canvas = desk.workspace.pane.canvas
    drag(canvas, (100, 100), (1000, 600))
    canvas.set_zoom(4, about=canvas.to_view(QPointF(1000, 350)))
    assert not canvas.viewport().rect().contains(canvas.to_view(QPointF(100, 100)).toPoint())
    edge = canvas.to_view(QPointF(1000, 350))
    drag_on_screen(canvas, edge, edge + QPointF(40, 0))
    desk.press("Y", "Enter")
    assert [sides(box) for box in answers(path, "defects")["task-1"]] == [(100, 100, 910, 500)]


def test_a_box_is_made_moved_sized_and_labelled_by_keys_alone(path, open_window):
    make_study(path)
    desk = open_window(path, review=True)
    desk.press("B", "B")
    first = desk.workspace.pane.canvas.boxes[0].rect
    desk.press("Right", "Shift+Down", "Ctrl+Left", "Ctrl+Shift+Down", "4", "Esc", "2", "N", "Enter")
    (box,) = answers(path, "defects")["task-1"]
    assert sides(box) == (first.x + 1, first.y + 10, first.w - 1, first.h + 10)
    assert box["label"] == "Color"
    assert answers(path, "appearance") == {"task-1": 2}


@pytest.mark.parametrize("scale", ["1", "1.25", "2"])
def test_a_box_on_a_page_is_the_same_at_every_screen_scale_and_zoom(path, scale):
    make_study(path, turns=0, page=RED_SQUARE)
    with child_window.start("box_the_red_square", path, QT_SCALE_FACTOR=scale) as window:
        assert float(window.stdout.read()) == float(scale)

    boxes = [box for (box,) in answers(path, "defects").values()]
    assert len(boxes) == 3
    for box in boxes:
        assert sides(box) == pytest.approx((200, 1500, 80, 40), abs=1)
        with closing(Store.open(path)) as store, store.read() as db:
            capture = decode(evidence.asset_bytes(db, box["image"]))
        inner = capture.copy(box["x"] + 1, box["y"] + 1, box["w"] - 2, box["h"] - 2)
        corners = [QPoint(0, 0), inner.rect().bottomRight()]
        assert [inner.pixelColor(corner).name() for corner in corners] == ["#ff0000"] * 2


def test_a_very_tall_page_fits_the_width_and_a_drag_scrolls_it(path, open_window):
    make_study(path, size=(1280, 30_000))
    desk = open_window(path, review=True)
    canvas = desk.workspace.pane.canvas
    assert desk.window.size().toTuple() == (1366, 768)
    assert 0.65 < canvas.zoom < canvas.viewport().width() / 1280
    wanted = {"Yes", "Partial", "No", "Submit", "Page 1 is shown"}
    parts = [*desk.window.findChildren(QAbstractButton), *desk.window.findChildren(QLabel)]
    whole = {each.text() for each in parts if each.visibleRegion().boundingRect() == QRect(each.rect())}
    assert wanted <= whole

    canvas.bring_into_view(Rect(600, 29_000, 1, 1))
    top, edge = canvas.to_view(QPointF(600, 29_000)), QPointF(700, canvas.viewport().height() + 60)
    mouse(canvas, PRESS, top)
    mouse(canvas, MOVE, edge)
    desk.until(lambda: canvas.verticalScrollBar().value() == canvas.verticalScrollBar().maximum())
    mouse(canvas, RELEASE, edge)
    assert (canvas.boxes[0].rect.y, canvas.boxes[0].rect.bottom) == (29_000, 30_000)
    assert canvas.viewport().grab().toImage().pixelColor(100, 100).getRgb()[:3] == turn_colour(0)


def test_picture_words_and_boxes_belong_to_one_turn_however_fast_one_scrubs(path, open_window, qapp):
    make_study(path, turns=5)
    desk = open_window(path, review=True)
    canvas = desk.workspace.pane.canvas
    for turn in range(5):
        drag(canvas, (100, 100), (200 + turn, 200))
        desk.press("Esc", "Right")
    desk.close()

    desk = open_window(path)  # nothing is decoded yet
    canvas, seen = desk.workspace.pane.canvas, set()

    def check():
        turn = canvas.image.pixelColor(5, 5).red() // 40
        assert f"Step {turn + 1}" in desk.text().splitlines()
        assert [canvas.boxes[index].rect.w for index in canvas.shown()] == [100 + turn]
        seen.add(turn)
        return desk.desk.bridge.idle

    for key in ["Right"] * 4 + ["Left", "Home", "End", "Left"]:
        desk.tap(key)
        check()
        qapp.processEvents()
        check()
    desk.until(check)
    assert "Turn 4 of 5" in desk.text()
    assert {0, 3} <= seen


def test_playing_steps_through_the_turns_and_stops_at_the_last(path, open_window):
    make_study(path, turns=2)
    desk = open_window(path, review=True)
    desk.press("Space")
    desk.until(lambda: "Turn 2 of 2" in desk.text())
    assert desk.workspace.pane.canvas.image.pixelColor(5, 5).getRgb()[:3] == turn_colour(1)
