import math
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofdesk.judge.geometry import Box, Rect
from proofdesk.judge.stats.boxes import box_agreement, iou, match_boxes, match_overlaps
from proofdesk.judge.stats.preferences import bradley_terry


def ranking(names, votes):
    first, second, won = np.array(votes).T
    return bradley_terry(
        names, first.astype(int), second.astype(int), won.astype(float), np.arange(len(votes))
    )


def test_strengths_give_back_the_share_of_wins_with_a_tie_as_half():
    found = ranking("ab", [(0, 1, 1)] * 14 + [(1, 0, 1)] * 4 + [(0, 1, 0.5)] * 2)
    assert found.chance("a", "b") == pytest.approx(0.75, abs=1e-9)
    assert found.strengths["a"].value == pytest.approx(math.log(3) / 2)
    assert found.strengths["a"].interval[0] < 0.2 < 0.9 < found.strengths["a"].interval[1]
    assert found.win_rates["b"].value == 0.25


def test_at_the_fit_each_system_s_expected_wins_are_its_wins():
    random = np.random.default_rng(0)
    votes = [(*random.permutation(4)[:2], random.integers(3) / 2) for _ in range(80)]
    found = ranking("abcd", votes)
    surplus = np.zeros(4)
    for a, b, won in votes:
        surplus[[a, b]] += np.array([1, -1]) * (won - found.chance("abcd"[a], "abcd"[b]))
    assert surplus == pytest.approx(0, abs=1e-8)


def test_an_unbeaten_system_gets_a_tie_and_groups_stay_apart():
    found = ranking("abcde", [(0, 1, 1)] * 4 + [(2, 3, 1), (2, 3, 0)])
    assert found.chance("a", "b") == pytest.approx(0.9)
    assert "one tie was added" in found.strengths["a"].warnings[1]
    assert (found.groups, found.chance("a", "c")) == ([["a", "b"], ["c", "d"]], None)
    assert found.strengths["e"].reason == "never compared"


def test_the_threshold_comes_before_the_matching():
    assert [(m.first, m.second) for m in match_overlaps([[0.9, 0.5], [0.5, 0.45]], 0.5)] == [(0, 1), (1, 0)]


def test_boxes_match_only_with_one_label_on_one_image():
    box = Box(Rect(0, 0, 10, 10), "Text", "x")
    assert len(match_boxes([box], [box])) == 1
    assert match_boxes([box], [Box(box.rect, "Color", "x"), Box(box.rect, "Text", "y")]) == []


def test_a_turned_box_overlaps_where_it_lies():
    assert iou(Box(Rect(10, 0, 20, 10), angle=90), Box(Rect(0, 0, 10, 20))) == pytest.approx(1)


def test_two_empty_answers_add_nothing_to_f1():
    a, b = Box(Rect(0, 0, 10, 10)), Box(Rect(50, 0, 10, 10))
    found = box_agreement([([a, b], [Box(Rect(0, 0, 10, 8))]), ([], []), ([], [b])], np.arange(3))
    assert (found.f1.value, found.precision.value, found.recall.value) == (0.5, 0.5, 0.5)
    assert (found.mean_iou.value, found.both_empty) == (pytest.approx(0.8), 1)
    assert box_agreement([([], [])], np.arange(1)).f1.reason == "neither drew a box"


boxes = st.lists(
    st.builds(Box, st.builds(Rect, *[st.integers(0, 4)] * 2, *[st.integers(3, 8)] * 2)),
    min_size=3,
    max_size=3,
)


@given(boxes, boxes)
def test_no_pairing_holds_more_matches(first, second):
    most = max(
        sum(iou(a, b) >= 0.5 - 1e-12 for a, b in zip(first, order, strict=True))
        for order in permutations(second)
    )
    assert len(match_boxes(first, second)) == len(match_boxes(second, first)) == most
