import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofdesk import ProofdeskError
from proofdesk.judge.geometry import Box, Rect

IMAGE = Rect(0, 0, 1280, 4000)
shifts = st.integers(-5000, 5000)
rects = st.builds(Rect, st.integers(0, 600), st.integers(0, 2000), st.integers(1, 600), st.integers(1, 2000))


def is_inside(rect):
    return rect.x >= 0 and rect.y >= 0 and rect.right <= IMAGE.w and rect.bottom <= IMAGE.h


@given(rects, shifts, shifts)
def test_moving_keeps_the_size_and_stays_on_the_image(rect, dx, dy):
    moved = rect.moved(dx, dy, within=IMAGE)
    assert (moved.w, moved.h) == (rect.w, rect.h)
    assert is_inside(moved)


@given(rects, st.sampled_from(["L", "T", "R", "B", "LT", "RT", "LB", "RB"]), shifts, shifts)
def test_resizing_moves_only_the_edges_held(rect, edges, dx, dy):
    resized = rect.resized(edges, dx, dy, within=IMAGE)
    for edge, side in zip("LTRB", ("x", "y", "right", "bottom"), strict=True):
        assert edge in edges or getattr(resized, side) == getattr(rect, side)
    assert is_inside(resized)
    assert min(resized.w, resized.h) >= 1


@given(st.floats(-1e6, 1e6), st.floats(1e-6, 1e6), st.text(), st.floats(0, 360))
def test_a_box_comes_back_from_json_unchanged(place, size, label, angle):
    box = Box(Rect(place, place, size, size), label, "a" * 64, angle, {"turn": 2})
    assert Box.from_json(json.loads(json.dumps(box.to_json()))) == box


@pytest.mark.parametrize(
    "change", [{"w": 0}, {"h": -1}, {"x": "7"}, {"y": float("nan")}, {"x": True}, {"label": 3}]
)
def test_a_bad_box_is_refused(change):
    with pytest.raises(ProofdeskError, match="a box"):
        Box.from_json({"x": 7, "y": 7, "w": 3, "h": 3} | change)
