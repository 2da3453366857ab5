"""Ordinary untidy studies, imported and scored as a user would."""

import csv
import json
import tracemalloc

import numpy as np
import pytest

from proofdesk import ProofdeskError, open_project
from support.commands import run


class UserStudy:
    def __init__(self, folder):
        self.folder, self.path = folder, folder / "study.proofdesk"

    def attempts(self, *lines, name="runs"):
        file = self.folder / f"{name}.jsonl"
        file.write_text("".join(json.dumps({"instruction": "Build", **line}) + "\n" for line in lines))
        run("import", self.path, file)

    def labels(self, rows, header="item,system,rater,rater_kind,value", **options):
        with (file := self.folder / "labels.csv").open("w", newline="") as out:
            csv.writer(out).writerows([header.split(","), *rows])
        return run("import", self.path, file, **options)

    def scores(self, *options, name="accuracy"):
        found = run("scores", self.path, *options, "--json")
        return {system: own[name] for system, own in found["systems"].items()}

    def values(self, *options, **named):
        return {system: score["value"] for system, score in self.scores(*options, **named).items()}

    def words(self, *options):
        return " ".join(run("scores", self.path, *options).stdout.split())

    def card(self, judge="judge", question="outcome"):
        return run("agreement", self.path, "--json")["questions"][question]["judges"][judge]


@pytest.fixture
def study(tmp_path):
    return UserStudy(tmp_path)


def verdict(passed):
    return "YES" if passed else "NO"


def by_ann(system, verdicts, case="t{}"):
    return [(f"{case.format(k)}|{system}", system, "ann", "human", said) for k, said in enumerate(verdicts)]


def site(task, system, benchmark="webgen-bench", **check):
    check = check or {"turns": [{"action": {"kind": "answer", "text": "done"}}]}
    return {
        "task": f"t{task}",
        "system": system,
        "benchmark": benchmark,
        "checks": [{"instruction": "Try", **check}],
    }


def test_the_leader_is_the_one_ahead_on_the_shared_items(study):
    study.labels(
        by_ann("A", [verdict(k < 28) for k in range(40)]) + by_ann("B", [verdict(k < 50) for k in range(100)])
    )
    assert study.values() == {"A": 70, "B": 50}
    words = study.words()
    assert (
        "B leads by more than chance would explain: it is 30.0 ahead of A on the 40 items that both" in words
    )
    assert "Coverage differs: B is scored on 100 items and A on 40" in words


def test_among_many_systems_no_leader_is_named_that_is_behind_another(study):
    others = [row for k in range(12) for row in by_ann(f"s{k}", [verdict(t < 3) for t in range(10)])]
    study.labels(by_ann("A", ["YES", "NO"] * 2) + by_ann("Z", [verdict(t < 4) for t in range(20)]) + others)
    assert run("scores", study.path, "--json")["leaders"] == {"accuracy": None}
    assert "No system is shown to lead: A has the highest score, but is 25.0 behind s0" in study.words()


@pytest.mark.parametrize("benchmark", ["pages", "webgen-bench"])
def test_a_site_that_did_not_start_is_its_system_s_failure(study, benchmark):
    failed = [site(k, "A", benchmark, not_run="start failed") for k in range(4, 10)]
    study.attempts(*(site(k, "A", benchmark) for k in range(4)), *failed)
    rows = by_ann("A", ["YES", "YES", "YES", "NO", "YES"], "t{}_0")
    study.labels(rows + [(*row[:2], "judge", "model", row[4]) for row in rows])
    assert study.values() == study.values("--rater", "judge") == study.values("--rater", "ann") == {"A": 30}
    assert (study.card()["agreement"]["n"], study.card()["left_out"]["never_ran"]) == (4, 6)


def test_items_on_which_two_people_split_are_not_dropped(study):
    marks = {"good": [(3, 3), (4, 5), (4, 5), (5, 4)], "plain": [(4, 4), (2, 3), (3, 2), (2, 3)]}
    rows = [
        (f"t{task}", system, rater, "looks", mark)
        for system, pairs in marks.items()
        for task, pair in enumerate(pairs)
        for rater, mark in zip(("Maria", "Tom"), pair, strict=True)
    ]
    study.labels(rows, "item,system,rater,question,value")
    found = {system: (s["value"], s["n"], s["split"]) for system, s in study.scores(name="looks").items()}
    assert found == {"good": (4.125, 4, 3), "plain": (2.875, 4, 3)}


def test_a_split_item_is_not_a_zero(study):
    study.attempts(*(site(k, "B") for k in range(10)))
    bob = [(f"t{k}_0|B", "B", "bob", "human", "PARTIAL" if k < 3 else "YES") for k in range(10)]
    study.labels(by_ann("B", ["YES"] * 10, "t{}_0") + bob)
    score = study.scores()["B"]
    assert (score["value"], score["counts"]) == (92.5, {"NO": 0, "PARTIAL": 1.5, "YES": 8.5})


def test_what_is_not_graded_yet_supports_no_claim(study):
    study.attempts(*(site(k, system) for k in range(50) for system in "AB"))
    said = [verdict(k % 10 < 7) for k in range(50)]
    study.labels(by_ann("A", said, "t{}_0") + by_ann("B", said[:30], "t{}_0"))
    assert study.values() == {"A": 70, "B": 70}
    assert study.scores()["B"]["bounds"] == [42, 82]
    assert "No system is shown to lead: A and B are level on the 30 items that both have" in study.words()


def test_reruns_of_a_task_weigh_as_one_and_give_pass_rates(study):
    results = {"t0": "YYYY", "t1": "YNNN", "t2": "NNNN", "t3": "N"}
    rows = [
        (f"{t}~{k}", "A", "ann", t, verdict(r == "Y")) for t, rs in results.items() for k, r in enumerate(rs)
    ]
    study.labels(rows, "item,system,rater,cluster,value")
    score = study.scores()["A"]
    assert (score["value"], score["n"], score["total"]) == (31.25, 4, 13)
    assert [rate["value"] for rate in score["pass_at_k"].values()] == [5 / 16, None, None, None]
    assert score["pass_hat_k"]["4"]["reason"] == "1 of 4 cases have fewer than 4 runs"
    study.labels([(f"t3~{k}", "A", "ann", "t3", "NO") for k in (1, 2, 3)], "item,system,rater,cluster,value")
    score = study.scores()["A"]
    assert [rate["value"] for rate in score["pass_at_k"].values()] == [5 / 16, 6 / 16, 7 / 16, 8 / 16]
    assert [rate["value"] for rate in score["pass_hat_k"].values()] == [5 / 16, 1 / 4, 1 / 4, 1 / 4]
    run("export", study.path, study.folder / "out.csv")
    run("import", again := study.folder / "again.proofdesk", study.folder / "out.csv")
    assert run("scores", again, "--json")["systems"]["A"]["accuracy"] == score


def test_cases_are_paired_by_name_and_not_by_position(study):
    rows = [
        (f"s{task}_{case}|{system}", system, "ann", f"s{task}", verdict(case > 0))
        for task in range(30)
        for case in range(3)
        for system in "BA"
        if case or system == "B"
    ]
    study.labels(rows, "item,system,rater,cluster,value")
    (pair,) = run("scores", study.path, "--json")["differences"]["accuracy"]
    assert (pair["difference"]["value"], pair["difference"]["n"], pair["p"]) == (0, 60, 1)


def test_one_item_a_task_pairs_whatever_it_is_called(study):
    rows = [
        (f"{system}-{task}", system, "ann", task, verdict(system == "A"))
        for task in range(9)
        for system in "AB"
    ]
    study.labels(rows, "item,system,rater,cluster,value")
    assert "it is 100.0 ahead of B on the 9 items" in study.words()


def test_a_judge_s_failures_are_bounds_and_can_void_its_ranking(study):
    said = {"A": "Y" * 40 + "N" * 10 + "-" * 50, "B": "N" * 20 + "Y" * 60 + "-" * 20}
    rows = [
        (
            f"t{k}",
            system,
            "judge",
            "model",
            {"Y": "YES", "N": "NO", "-": ""}[each],
            "failed" if each == "-" else "",
        )
        for system, answers in said.items()
        for k, each in enumerate(answers)
    ]
    study.labels(rows, "item,system,rater,rater_kind,value,status")
    assert [score["bounds"] for score in study.scores("--rater", "judge").values()] == [[40, 90], [60, 80]]
    assert "judge gave no answer on 70 items, which could reverse the order" in study.words(
        "--rater", "judge"
    )


def test_any_rater_can_say_that_it_could_not_test(study):
    rows = [(f"t{k}", "A", "other", "model", verdict(k == 0), "", "") for k in range(3)]
    rows += [(f"t{k}", "A", "judge", "model", "", "abstained", "could not load") for k in (1, 2)]
    rows += [("t0", "A", "judge", "model", "YES", "", ""), ("t2", "A", "ann", "human", "NO", "", "")]
    study.labels(rows, "item,system,rater,rater_kind,value,status,reason")
    judge, other = (study.scores("--rater", name)["A"] for name in ("judge", "other"))
    assert (judge["value"], judge["bounds"], judge["unanswered"]["could_not_load"]) == (100, [100, 100], 2)
    assert (other["value"], other["unanswered"]["could_not_load"]) == (50, 1)


def test_a_name_that_a_person_and_a_judge_share_must_be_told_apart(study):
    study.labels(
        [
            (f"t{k}", "A", "sam", kind, verdict(k < n))
            for k in range(4)
            for kind, n in (("human", 1), ("model", 3))
        ]
    )
    out = study.folder / "sam.csv"
    for command in (["scores", study.path], ["export", study.path, out], ["preferences", study.path]):
        assert "Say person:sam or judge:sam" in run(*command, "--rater", "sam", fails=True).output
    assert [study.values("--rater", name)["A"] for name in ("person:sam", "judge:sam")] == [25, 75]
    run("export", study.path, out, "--rater", "judge:sam")
    assert (out.read_text().count("model"), out.read_text().count("human")) == (4, 0)
    run("report", study.path, "--out", page := study.folder / "report.html")
    assert "A scores 75.0 on 4 items" in page.read_text()


def test_a_table_of_yes_and_no_gains_no_partial(study):
    study.labels(by_ann("A", ["YES", "NO"]) + [(f"t{k}|A", "A", "judge", "model", "YES") for k in range(2)])
    assert (list(study.scores()["A"]["counts"]), study.card()["labels"]) == (["NO", "YES"],) * 2
    study.labels(by_ann("B", ["PARTIAL"]))
    assert study.card()["labels"] == ["NO", "PARTIAL", "YES"]


def test_decimals_are_scored_as_numbers_in_linear_memory(study):
    marks = (np.random.default_rng(1).random((2, 1500)) ** 3).round(5)
    rows = [(f"t{k}", "A", f"p{who}", "quality", mark) for (who, k), mark in np.ndenumerate(marks)]
    study.labels(rows, "item,system,rater,question,value")
    with open_project(study.path) as project:
        project.scores()
        tracemalloc.start()
        score = project.scores()["systems"]["A"]["quality"]
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert (score["value"], score["counts"]) == (pytest.approx(marks.mean()), {})
    assert peak < 8 * 1500 * len(np.unique(marks)) / 4, "a table of items by values was made"


def test_a_split_page_has_one_value_in_scores_agreement_and_training_data(study):
    (study.folder / "page.html").write_text("<h1>Tea</h1>")
    page = {"system": "A", "benchmark": "mm-webgen-bench", "site": "page.html"}
    study.attempts(page | {"task": "t0"}, page | {"task": "t1"})
    given = [("ann", "human", 0.2), ("bob", "human", 1.0), ("judge", "model", 1.0)]
    aspects = ("Layout", "Typography", "Color", "Clarity", "Professional")
    rows = [
        ("t0|A", who, kind, "aes", json.dumps(dict.fromkeys(aspects, mark) | {"Color": 1}))
        for who, kind, mark in given
    ]
    rows[0] = (*rows[0][:4], json.dumps(dict.fromkeys(aspects, 0.2)))
    study.labels(rows, "item,rater,rater_kind,question,value")

    found, card = run("scores", study.path, "--json"), study.card(question="aes")

    assert (found["systems"]["A"]["aes"]["value"], found["systems"]["A"]["aes"]["bounds"]) == (
        0.6,
        [0.4, 0.8],
    )
    assert found["aspects"]["aes.Color"]["A"]["value"] == pytest.approx(0.6)
    assert (card["agreement"]["n"], card["bias"]["value"]) == (1, pytest.approx(1 - 0.6))
    with open_project(study.path) as project:
        written = project.export_chats(study.folder / "chats.jsonl", at_least={"aes": 0.6})
        assert (written["rows"], written["left_out"]) == (1, {"not fully graded": 1})
        with pytest.raises(ProofdeskError, match="below the filter: 1"):
            project.export_chats(study.folder / "none.jsonl", at_least={"aes": 0.61})
