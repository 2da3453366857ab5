"""Scores against cost, tokens and steps."""

from contextlib import closing

import numpy as np
import pytest
from scipy import stats

from proofdesk import open_project
from proofdesk.app.document.blocks import Note, Scatter
from proofdesk.app.document.reading import for_reading
from proofdesk.app.results.analyst import Analyst
from proofdesk.judge.stats.means import mean_amount
from proofdesk.storage.store import Store
from support.runs import write
from support.wrong_turns import import_answers

CLICK, END = {"action": {"kind": "click", "point": [1, 1]}}, {"words": "The screen at the end"}
COSTS = [0.004, 0.005, 0.007]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("effort")
    priced = [{"cost_usd": cost, "input_tokens": 1000, "output_tokens": 10} for cost in COSTS]
    spent = {
        "priced": [*priced, {"input_tokens": 5}, {"cost_usd": 99}],
        "free": [{"cost_usd": 0}] * 2,
        "silent": [{}] * 2,
    }
    runs = [
        {"task": f"t{n}", "system": system, "turns": [*[CLICK] * (n + 1) * (system != "silent"), END], **its}
        for system, attempts in spent.items()
        for n, its in enumerate(attempts)
    ]
    with open_project(folder / "s.proofdesk", create=True) as project:
        project.import_(write(folder / "runs.jsonl", runs))
        graded = {(run["task"], run["system"]): "YES" for run in runs if run["task"] != "t4"}
        import_answers(project, folder / "a.jsonl", {"ann": graded}, "outcome")
    return folder / "s.proofdesk"


def test_means_are_of_the_scored_attempts_that_recorded_the_amount(path):
    with open_project(path) as project:
        found = project.scores()["effort"]["accuracy"]
    cost = found["priced"]["cost_usd"]
    assert (found["priced"]["attempts"], cost["n"], cost["value"]) == (4, 3, pytest.approx(sum(COSTS) / 3))
    assert (cost["interval"], cost["reason"]) == (None, "needs at least 10 tasks")
    assert [found["priced"][each]["value"] for each in ("tokens", "steps")] == [1010, 2.5]
    assert found["free"]["cost_usd"]["value"] == 0
    assert [found["silent"][each]["value"] for each in ("cost_usd", "tokens", "steps")] == [None] * 3


@pytest.mark.parametrize("tasks", [10, 100])
@pytest.mark.parametrize("costs", [stats.lognorm(1.2), stats.pareto(2), stats.beta(5, 0.5)])
def test_the_interval_holds_the_mean_of_skewed_amounts(costs, tasks):
    ends = np.array([mean_amount(each, tasks).interval for each in costs.rvs((400, tasks), random_state=7)])
    assert np.mean((ends[:, 0] <= costs.mean()) & (costs.mean() <= ends[:, 1])) > 0.94
    assert np.median(ends[:, 1] - ends[:, 0]) < 12 * costs.mean() / tasks**0.5


def test_a_system_without_an_amount_has_no_point_and_the_reason_is_given_once(path):
    with closing(Store.open(path)) as store:
        section = for_reading(Analyst(store, ()).scores().sections()[0])
    charts = {each.title: each for each in section.charts() if isinstance(each, Scatter)}
    assert {title: {bar.label for bar in each.bars} for title, each in charts.items()} == {
        "Score against cost": {"priced", "free"},
        "Score against steps": {"priced", "free"},
    }
    assert "0.0053" in [row[1] for row in charts["Score against cost"].table().rows]
    notes = " ".join(each.text for each in section.blocks if isinstance(each, Note))
    assert notes.count("did not record") == 1
    assert "3 of 4 of priced" in notes
