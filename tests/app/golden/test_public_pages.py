"""Real pages. One short trajectory is enough for every run; PROOFDESK_ALL_PAGES=1 asks for all of them."""

import os
from statistics import fmean

import pytest

from proofdesk.app.capturing.farm import Station
from proofdesk.app.golden.tasks import corrupt
from proofdesk.judge.repair.trajectory import MODES, Recipe
from proofdesk.render.client import CapturePool
from support.rendering import public_sites
from support.repairs import check_turn

_ALL = [(page, mode, 5) for page in range(14) for mode in MODES]


@pytest.mark.parametrize(
    ("page", "mode", "turns"), _ALL if os.environ.get("PROOFDESK_ALL_PAGES") else [(7, "micro", 1)]
)
def test_a_public_page_makes_a_sound_and_repeatable_task(shared_data, station, page, mode, turns):
    job = list(public_sites(shared_data).values())[page], Recipe(mode, turns, seed=1)
    trajectory = corrupt(station, job)
    assert len(trajectory.steps) == turns
    with CapturePool(workers=1) as another_process:
        assert corrupt(Station(another_process), job) == trajectory
    baselines = [check_turn(station, turn, trajectory.recipe.viewport) for turn in trajectory.turns()]
    print(mode, [(untouched.score, stripped.score, stripped.gain) for untouched, stripped in baselines])
    assert fmean(stripped.gain for _, stripped in baselines) < 10
