import json
import re

import pytest
from click.testing import CliRunner

from proofdesk import ProofdeskError
from proofdesk.app.cli.root import root
from proofdesk.app.study.loading import load_study
from proofdesk.judge.pages import Action
from proofdesk.judge.records import Turn
from proofdesk.storage.queries import judgments
from proofdesk.storage.rows import append
from support import study
from support.examples import graded_study, tune_on
from support.model_server import Raw


@pytest.fixture
def filled(project, store, server):
    """The first three sites are for tuning."""
    made = graded_study(project, server)
    tune_on(store, (item.task_id for item in made.items[:12]))
    server.asked.clear()
    return made


def examples_in(asked):
    return asked.text.partition("=== End of the examples")[0]


def test_one_command_makes_a_version_that_is_compared_without_its_examples(project, store, server, filled):
    printed = CliRunner().invoke(root, ["judge", "examples", store.location, "j", "--json"])
    added = json.loads(printed.stdout)
    assert (added["rater"], [each["answer"] for each in added["examples"]]) == ("j@2", ["NO"] * 4)

    assert project.preview_judge("j")["calls"] == project.run_judge("j")["answered"] == 20
    assert {site for each in server.asked for site in re.findall(r"site (\d)", examples_in(each))} == set(
        "012"
    )
    assert {len(each.pictures) for each in server.asked} == {5}
    assert not any("zz-" in each.text for each in server.asked)

    compared = project.compare()["questions"]["outcome"]
    agreements = {name: each["agreement"] for name, each in compared["judges"].items()}
    assert {name: (each["value"], each["n"]) for name, each in agreements.items()} == {
        "j@2": (1, 8),
        "j@1": (0.75, 8),
    }
    locked = project.compare(task_set="locked")["questions"]["outcome"]["pairs"][0]
    assert (locked["agreement"]["value"], locked["agreement"]["n"]) == (0.5, 12)
    assert project.add_judge("j", concurrency=2)["rater"] == "j@2"
    assert project.add_judge("j", examples=[])["rater"] == "j@1"


def test_a_request_that_is_too_large_gives_up_the_pictures_of_its_examples(project, server, filled):
    project.add_examples("j")
    answer = server.reply
    server.reply = lambda asked: Raw(413) if len(asked.pictures) > 2 else answer(asked)

    result = project.run_judge("j")

    assert (result["answered"], result["failed"]) == (20, 0)
    assert "People's answer" in examples_in(server.asked[-1])


def test_no_answer_to_an_example_moves_a_figure_of_its_judge(project, store, filled, tmp_path):
    shown = [each["item"] for each in project.add_examples("j")["examples"]]
    project.run_judge("j")
    for name in ("a", "b"):
        study.answer(store, name, dict.fromkeys(filled.ids, "YES"), kind="model")
    project.ensemble("panel", of=["j@2", "a", "b"])

    def figures(judge):
        return (
            project.agreement()["questions"]["outcome"]["judges"][judge],
            project.failures(judge=judge),
            project.estimate(judge=judge),
            project.scores(rater=judge)["systems"],
            project.compare()["questions"]["outcome"]["judges"],
        )

    before = [figures(judge) for judge in ("j@2", "panel")]
    with store.write() as db:
        version = next(each for each in judgments.raters(db) if each.name == "j@2")
        append(
            db,
            [
                study.Judgment(each, study.OUTCOME.id, version.id, value="NO").following(None)
                for each in shown
            ],
        )
    for name in ("a", "b"):
        study.answer(store, name, dict.fromkeys(shown, "NO"), kind="model")

    assert [figures(judge) for judge in ("j@2", "panel")] == before
    for card, _, _, scores, _ in before:
        assert (card["left_out"]["examples"], card["agreement"]["n"]) == (4, 8)
        assert sum(each["accuracy"]["unanswered"].get("example", 0) for each in scores.values()) == 4
    project.report(tmp_path / "report.html")
    assert "model m, 4 examples" in (tmp_path / "report.html").read_text()


def test_a_locked_task_never_reaches_a_prompt(project, store, server):
    filled = graded_study(project, server)
    with pytest.raises(ProofdeskError, match="Split the tasks"):
        project.add_examples("j")
    tune_on(store, [filled.items[0].task_id])
    examples = project.add_examples("j", count=9)["examples"]
    assert [each["task"] for each in examples] == [filled.items[0].task_id] * 2
    with pytest.raises(ProofdeskError, match="judge examples"):
        project.add_judge("j", examples=[{**examples[0], "item": filled.ids[-1]}])

    tune_on(store, [filled.items[-1].task_id])  # as a merge with another copy could

    items = load_study(store).sheets["outcome"].items
    assert set(items.ids[~items.locked]) == {*filled.ids[:4], *filled.ids[-4:]}


def test_a_ruling_comes_first_and_shows_no_name_or_password(project, store, server, filled):
    ruled, disputed = filled.items[9], filled.items[1]
    typing = Action("type", "hunter-2-secret", "input[type=password]")
    with store.write() as db:
        append(
            db, [Turn("f" * 32, ruled.attempt_id, ruled.check_id, 1, "Type hunter-2-secret", action=typing)]
        )
    study.answer(store, "rater-2", {ruled.id: "YES", disputed.id: "PARTIAL"})
    reason = "ZZ-Secret-Model typed hunter-2-secret, and was not let in."
    project.rule(ruled.id, "outcome", "NO", by="lead", reason=reason)

    examples = project.add_examples("j", count=6)["examples"]
    project.run_judge("j", limit=1)

    assert (examples[0]["item"], len(examples)) == (ruled.id, 5)
    assert "was not let in" in examples_in(server.asked[0])
    assert "secret" not in (server.asked[0].text + json.dumps(project.judges())).lower()


def test_what_cannot_take_examples_says_why(project, filled):
    with pytest.raises(ProofdeskError, match="room for 10 more"):
        project.add_examples("j", count=11)
    project.add_examples("j")
    with pytest.raises(ProofdeskError, match="Run it first"):
        project.add_examples("j")
    project.run_judge("j")
    with pytest.raises(ProofdeskError, match="differs from no answer"):
        project.add_examples("j")
