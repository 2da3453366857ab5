"""How often each kind of 95% interval holds the truth, at 30, 50 and 100 audited items.

    python tests/perf/bench_coverage.py [--runs N] [--only means|coefficients|correction|preferences|amounts]

A population is the public VIEScore labels or a large synthetic study whose tasks differ in difficulty and in
how well the judge reads them. Its own values are the truth. Coverage counts the intervals that were printed.
"""

import argparse
import os
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
from scipy import stats

from proofdesk.judge.stats import means
from proofdesk.judge.stats.confusion import Confusion
from proofdesk.judge.stats.consensus import median_answers
from proofdesk.judge.stats.correction import Audit
from proofdesk.judge.stats.panel import Panel, count_votes
from proofdesk.judge.stats.preferences import bradley_terry
from support.audits import labelled
from support.studies import VERDICTS, read_labels

SIZES = (30, 50, 100)
DATA = Path(os.environ.get("PROOFDESK_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data")


@dataclass
class Population:
    """Arrays end in (tasks, items of a task)."""

    name: str
    size: int
    people: np.ndarray
    judges: np.ndarray

    def __post_init__(self):
        self.tasks, self.per_task = self.people.shape[1:]
        self.votes = count_votes(self.people.reshape(3, -1), self.size)
        self.reference = median_answers(answers := self.people.reshape(3, -1), answers.astype(float)).single
        self.judges = self.judges.reshape(len(self.judges), -1)
        self.values = np.linspace(0, 1, self.size)

    def whole(self, tasks):
        items = tasks[:, None] * self.per_task + np.arange(self.per_task)
        return items.ravel(), np.repeat(np.arange(len(tasks)), self.per_task)


def real(question):
    rows = [row for row in read_labels(DATA / "labels" / "viescore-t2i") if row["question"] == question]
    axes = [
        {name: k for k, name in enumerate(sorted({r[key] for r in rows}))}
        for key in ("rater", "cluster", "system")
    ]
    codes = np.full([len(axis) for axis in axes], -1)
    for row in rows:
        if row["value"] in VERDICTS:
            codes[axes[0][row["rater"]], axes[1][row["cluster"]], axes[2][row["system"]]] = VERDICTS.index(
                row["value"]
            )
    human = np.array([name.startswith("rater") for name in axes[0]])
    return Population(f"VIEScore {question}", 3, codes[human], codes[~human])


def synthetic(name, cuts, judge_noise):
    """Half the variance in quality, and in the judge's error, is shared by a task's five items."""
    random, shape = np.random.default_rng(1), (8000, 5)

    def clustered():
        return (random.normal(size=(shape[0], 1)) + random.normal(size=shape)) / np.sqrt(2)

    quality = clustered()
    people = np.digitize(quality + 0.3 * random.normal(size=(3, *shape)), cuts)
    judges = np.digitize([quality + lean + judge_noise * clustered() for lean in (0.3, -0.1)], cuts)
    judges[random.random(judges.shape) < 0.02] = -1
    return Population(name, len(cuts) + 1, people, judges)


def populations():
    found = [real("SC"), real("PQ")] if DATA.is_dir() else []
    return [
        *found,
        synthetic("two-way", [0.4], 0.6),
        synthetic("two-way, 5% YES", [1.65], 0.4),
        synthetic("three-way", [0.3, 0.6], 0.3),
        synthetic("1 to 5", [-1.3, -0.4, 0.5, 1.5], 0.7),
    ]


def raters(world, items, clusters, which):
    """A judge against the reference; it and a rival on the items that both answered; and the people."""
    labels, reference = [str(k) for k in range(world.size)], world.reference[items]
    judge, rival = world.judges[which, items], world.judges[which - 1, items]
    shared = np.where((judge >= 0) & (rival >= 0), reference, -1)
    first, second = (Confusion(shared, each, clusters, labels) for each in (judge, rival))
    return Confusion(reference, judge, clusters, labels), first, second, Panel(world.votes[items], clusters)


def shares_and_means(world, items, clusters, which):
    table, first, second, panel = raters(world, items, clusters, which)
    lead = (first.first == first.second).astype(float) - (second.first == second.second)
    return {
        "agreement": table.agreement(),
        "precision": table.precision(world.size - 1),
        "recall": table.recall(world.size - 1),
        "false-YES rate": table.false_rate(world.size - 1),
        "answer rate": means.share(world.judges[which, items] >= 0, clusters),
        "bias": means.difference(world.values[table.second] - world.values[table.first], table.clusters, 1),
        "score": means.mean(world.values[world.reference[items]], clusters, (0, 1)),
        "paired difference": means.difference(lead, first.clusters, 1),
        "agreement, people": panel.agreement(),
    }


def coefficients(world, items, clusters, which):
    table, first, second, panel = raters(world, items, clusters, which)
    return {
        "F1": table.f1(world.size - 1),
        "kappa": table.kappa(),
        "kappa, linear": table.kappa("linear"),
        "kappa, quadratic": table.kappa("quadratic"),
        "AC1, judge": table.ac1(),
        "Spearman": table.spearman(),
        "Kendall's tau-b": table.tau_b(),
        "paired difference of kappas": first.kappa_minus(second, "linear"),
        "alpha, nominal": panel.alpha_nominal(),
        "alpha, ordinal": panel.alpha_ordinal(),
        "alpha, interval": panel.alpha_interval(world.values),
        "Fleiss' kappa": panel.fleiss(),
        "AC1, people": panel.gwet(),
        "AC2, people": panel.gwet("quadratic"),
    }


def graded(figures, world, n, runs, random):
    """People grade whole tasks, or one item from each of many."""
    everything = world.whole(np.arange(world.tasks))
    truths = [figures(world, *everything, which) for which in range(len(world.judges))]
    for run in range(runs):
        which = run % len(world.judges)
        samples = {
            "whole tasks": world.whole(random.integers(world.tasks, size=n // world.per_task)),
            "single items": (random.integers(len(world.reference), size=n), np.arange(n)),
        }
        for design, sample in samples.items():
            for kind, figure in figures(world, *sample, which).items():
                yield kind, design, figure, truths[which][kind].value


def audited(world, which, items, clusters, n, random, *, with_judge=True):
    codes, each, ones = world.judges[which, items] * with_judge, np.arange(len(items)), np.ones(len(items))
    verdicts = np.where(codes < 0, np.nan, world.values[codes])
    study = Audit(
        verdicts, verdicts, world.values[world.reference[items]], ones, ones, each, clusters, clusters
    )
    return labelled(study, random.choice(len(items), n, replace=False))


def correction(world, n, runs, random):
    """A system has 500 items on 100 tasks. For a difference, two systems share 200 tasks."""
    truth = world.values[world.reference].reshape(world.tasks, -1)
    for run in range(runs):
        which, tasks = run % len(world.judges), random.integers(world.tasks, size=200)
        items, clusters = world.whole(tasks[:100])
        audit = audited(world, which, items, clusters, n, random)
        yield "corrected, these items", "audit", audit.corrected(), truth[tasks[:100]].mean()
        yield "corrected, tasks like these", "audit", audit.on_new_tasks(), truth.mean()
        first, second = (
            audited(world, which, tasks * world.per_task + k, np.arange(200), n, random) for k in (0, 1)
        )
        yield "corrected difference", "audit", first.minus(second), truth[:, 0].mean() - truth[:, 1].mean()


def labels_saved(world, n, runs, random):
    """Against an audit that ignores the judge and has as narrow an interval; both gain from a finite N."""
    squares = defaultdict(list)
    for run in range(runs):
        items, clusters = world.whole(random.integers(world.tasks, size=100))
        for with_judge in (True, False):
            audit = audited(world, run % len(world.judges), items, clusters, n, random, with_judge=with_judge)
            squares[with_judge].append(np.ptp(audit.corrected().interval) ** 2)
    ratio = np.mean(squares[True]) / np.mean(squares[False])
    return 1 - n * (ratio * (1 / n - 1 / 500) + 1 / 500)


def preferences(world, n, runs, random):
    """Bradley-Terry strengths of three systems from two votes a task, the winner being the better answer."""

    def figures(tasks, pairs):
        first, second = np.array([[0, 1], [1, 2], [0, 2]])[pairs].T
        answers = world.reference.reshape(world.tasks, -1)
        won = (np.sign(answers[tasks, first] - answers[tasks, second]) + 1) / 2
        ranking = bradley_terry("abc", first, second, won, np.arange(len(tasks)) // 2)
        return {"Bradley-Terry strength": ranking.strengths["a"], "win rate": ranking.win_rates["a"]}

    truths = figures(np.repeat(np.arange(world.tasks), 3), np.tile(np.arange(3), world.tasks))
    for _ in range(runs):
        tasks = np.repeat(random.integers(world.tasks, size=n // 2), 2)
        for kind, figure in figures(tasks, np.arange(n) % 3).items():
            yield kind, "votes", figure, truths[kind].value


def amounts(runs):
    """Costs have no scale, so they have populations and sizes of their own."""
    costs = {
        **{f"log-normal, sigma {sigma}": stats.lognorm(sigma) for sigma in (0.5, 1.25, 1.75, 2.25)},
        "Weibull, shape 0.5": stats.weibull_min(0.5),
        "log-logistic, shape 2": stats.fisk(2),
        "Pareto, shape 1.7": stats.pareto(1.7),
        "Pareto, shape 1.2": stats.pareto(1.2),
        "a third are free": stats.nbinom(0.5, 0.11),
        "most near a cap": stats.beta(2, 0.3),
    }
    print("Coverage in % of a mean amount (of Student's t; times its width) at 10, 20, 50 and 200 tasks")
    for number, (name, cost) in enumerate(costs.items()):
        cells = []
        for n in (10, 20, 50, 200):
            samples = cost.rvs((runs, n), random_state=np.random.default_rng([number, n])).astype(float)
            ours = np.array([means.mean_amount(each, n).interval or (0, 0) for each in samples]).T
            plain = np.array(stats.ttest_1samp(samples, 0, axis=1).confidence_interval())
            held = [
                100 * np.mean((low <= cost.mean()) & (cost.mean() <= high)) for low, high in (ours, plain)
            ]
            wider = np.median(ours[1] - ours[0]) / np.median(plain[1] - plain[0])
            cells.append(f"{held[0]:5.1f} ({held[1]:.0f}; {wider:.1f})")
        print(f"{name:30}", *cells)


def simulate(studies, runs):
    held = defaultdict(lambda: defaultdict(list))
    for number, world in enumerate(populations()):
        for n in SIZES:
            for study in studies:
                for kind, design, figure, truth in study(world, n, runs, np.random.default_rng([number, n])):
                    if figure.interval and truth is not None:
                        low, high = figure.interval
                        held[kind][n, world.name, design].append(low - 1e-12 <= truth <= high + 1e-12)
    return held


def main():
    studies = {
        "means": partial(graded, shares_and_means),
        "coefficients": partial(graded, coefficients),
        "correction": correction,
        "preferences": preferences,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--only", choices=[*studies, "amounts"])
    options = parser.parse_args()
    if options.only == "amounts":
        return amounts(options.runs)
    held = simulate([studies[options.only]] if options.only else studies.values(), options.runs)
    print(f"Coverage in %, mean (worst) over populations and designs; {options.runs} runs each")
    lowest = 100
    for kind, cells in held.items():
        rates = {cell: 100 * np.mean(hits) for cell, hits in cells.items() if len(hits) >= options.runs / 4}
        by_size = [[rate for cell, rate in rates.items() if cell[0] == n] for n in SIZES]
        worst = min(rates, key=rates.get)
        lowest = min(lowest, rates[worst])
        print(
            f"{kind:30}", *(f"{np.mean(each):5.1f} ({min(each):4.1f})" for each in by_size), " worst:", *worst
        )
    if options.only in (None, "correction"):
        print("Labels saved by the judge, in %")
        for world in populations():
            saved = (labels_saved(world, n, options.runs // 5, np.random.default_rng(n)) for n in SIZES)
            print(f"{world.name:30}", *(f"{100 * each:5.0f}" for each in saved))
    print(f"Lowest coverage: {lowest:.1f}%")
    return lowest < 93


if __name__ == "__main__":
    sys.exit(main())
