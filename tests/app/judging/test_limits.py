"""Prompts, replies and requests that are too long for a model or its server."""

import json
import re
from itertools import accumulate

import pytest

from proofdesk import open_project
from proofdesk.app.judging import judges
from proofdesk.app.runs import access
from proofdesk.judge.models.settings import RunSettings
from proofdesk.judge.records import Turn
from proofdesk.storage.rows import append
from support import releases, study
from support.judging import add_attempt, answers, painted
from support.model_server import Raw, example, official, success

OUTCOME = {"outcome": {"type": "choice", "options": ["NO", "YES"]}}
YES = json.dumps({"reason": "It works.", "verdict": "YES"})
CUT_OFF = {
    "openai": "length",
    "openai-responses": "max_output_tokens",
    "anthropic": "max_tokens",
    "gemini": "MAX_TOKENS",
}


def screenshots(count, size=(1280, 800)):
    return [painted(size, (9 * number, 0, 0)) for number in range(count)]


def limit_of(asked):
    return int(re.search(r'"max\w*[tT]okens": (\d+)', json.dumps(asked.body))[1])


@pytest.mark.parametrize(
    ("model", "counted"),
    [
        ("m", 2051),
        ("m", 4096),
        ("m", 20_480),
        ("m", 8191),
        ("m", 10_000),
        ("qwen3-vl:8b", 3417),
        ("gemma3", 2050),
    ],
)
def test_a_prompt_that_the_server_cut_is_a_failure_until_that_is_cured(
    project, store, server, model, counted
):
    add_attempt(store, OUTCOME, screenshots(20))
    project.add_judge("j", model=model)
    server.reply = lambda asked: official("openai", success("openai", YES, tokens=(counted, 9)))

    result = project.run_judge("j")

    assert (result["answered"], result["failures"], answers(store)[0].value) == (0, {"prompt_cut": 1}, None)
    assert "OLLAMA_CONTEXT_LENGTH" in answers(store)[0].note
    server.script(official("openai", success("openai", YES, tokens=(20_700, 9))))
    assert project.run_judge("j")["answered"] == 1


@pytest.mark.parametrize(
    ("context", "reply_tokens", "answered", "calls"),
    [(5000, 50, 0, 2), (7000, 50, 1, 2), (9000, 50, 1, 1), (9000, 4000, 0, 1)],
)
def test_ollamas_cuts_are_found_at_any_context(
    project, store, server, context, reply_tokens, answered, calls
):
    add_attempt(store, OUTCOME, screenshots(4))
    server.models = Raw(200, {"models": [{"name": "m:latest", "context_length": context}]})

    def reply(asked):
        """It keeps the end of the prompt, and no part of a picture."""
        system, user = asked.body["messages"]
        sizes = [1] * len(system["content"].split())
        for part in user["content"]:
            sizes += [1] * len(part["text"].split()) if "text" in part else [1334]
        kept = max(total for total in accumulate(reversed(sizes)) if total <= context)
        body = success("openai", YES, tokens=(kept, reply_tokens))
        return official("openai", body | {"system_fingerprint": "fp_ollama"})

    server.reply = reply
    result = project.run_judge("j")

    assert (result["answered"], result["failed"], result["calls"]) == (answered, 1 - answered, calls)
    assert {each.path for each in server.listings} == {"/api/ps"}


def test_a_count_that_is_the_size_of_a_context_by_chance_is_not_taken_for_cut(project, store, server):
    add_attempt(store, OUTCOME, screenshots(4))

    def reply(asked):
        more_words = len(asked.text.split()) - len(server.asked[0].text.split())
        return official("openai", success("openai", YES, tokens=(2048 + more_words, 9)))

    server.reply = reply
    result = project.run_judge("j")

    assert (result["answered"], result["failed"], result["calls"]) == (1, 0, 2)
    assert project.run_judge("j")["calls"] == 0


@pytest.mark.parametrize(
    ("settings", "counted"),
    [({}, 2007), ({}, 5700), ({"model": "gemma3:4b"}, 6100), ({"image_detail": "low"}, 2307)],
)
def test_a_model_that_spends_few_tokens_on_a_picture_is_not_taken_for_cut(
    project, store, server, settings, counted
):
    add_attempt(store, OUTCOME, screenshots(20))
    project.add_judge("j", **settings)
    server.script(official("openai", success("openai", YES, tokens=(counted, 9))))
    assert project.run_judge("j")["answered"] == 1


@pytest.mark.parametrize("provider", CUT_OFF)
def test_replies_that_keep_being_cut_off_stop_the_run_and_only_they_are_asked_again(
    project, store, server, provider
):
    study.fill(store)
    rater = project.add_judge("j", provider=provider, base_url=server.url)["rater"]
    cut_off = official(provider, success(provider, "", CUT_OFF[provider]))
    server.reply = lambda asked: (
        cut_off if len(server.asked) > 2 and limit_of(asked) < 50_000 else example(asked.schema)
    )

    first = project.run_judge("j")
    assert (first["stopped"], first["answered"], limit_of(server.asked[0]) >= 16_000) == ("fault", 2, True)
    assert "Raise max_tokens" in first["why"]
    assert first["failed"] in (5, 6)  # one more may have been on its way
    assert project.preview_judge("j")["calls"] == first["remaining"]

    assert project.add_judge("j", max_tokens=60_000)["rater"] == rater
    assert project.preview_judge("j")["calls"] == 10
    second = project.run_judge("j")
    assert (second["answered"], second["cached"], second["calls"]) == (10, 2, 10)


@pytest.mark.parametrize(
    "complaint",
    [
        "max_tokens is too large: {}. This model supports at most 8192 completion tokens.",
        "You asked for {:,} tokens, and the context holds fewer.",
        "`max_tokens` must be less than or equal to `8192`",
        "Range of max_tokens should be [1, 8192]",
    ],
)
def test_a_model_with_no_room_for_the_advised_limit_gets_a_lower_one(project, store, server, complaint):
    study.fill(store, cases=(1,))

    def reply(asked):
        said = complaint.format(limit_of(asked))
        return Raw(400, {"error": {"message": said}}) if limit_of(asked) > 8192 else example(asked.schema)

    server.reply = reply
    assert project.run_judge("j")["answered"] == 2

    project.add_judge("j", max_tokens=9000)
    assert "lower max_tokens" in project.run_judge("j", repeats=2)["last_failure"]


def test_a_judge_from_the_first_release_keeps_its_identity_and_answers(tmp_path, server):
    releases.unpack("0001", tmp_path)
    with open_project(tmp_path / releases.STUDY) as project:
        before = project.judges()["judge"]
        project.add_judge("judge", max_tokens=30_000, model="scripted")
        after = project.judges()["judge"]
        assert (after["versions"], after["outcomes"]) == (["judge"], before["outcomes"])
        assert project.preview_judge("judge", questions=["outcome"])["cached"] == sum(
            before["outcomes"].values()
        )


def test_a_limit_that_is_stored_in_a_version_stands_until_it_is_raised(project, store, server):
    study.fill(store, cases=(1,))
    judge = judges.find(store, "j")
    judges.enrol(store, "old", {**judge.rater.settings, "max_tokens": 700}, RunSettings())
    access.approve(store.project_id(), judge.settings, RunSettings())

    project.run_judge("old", limit=1)
    assert project.add_judge("old", retries=1)["max_tokens"] == 700
    assert project.add_judge("old", max_tokens=900)["versions"] == ["old"]
    project.run_judge("old")

    assert [limit_of(asked) for asked in server.asked] == [700, 900]


def test_a_request_that_is_too_large_is_sent_again_with_fewer_pictures(project, store, server):
    add_attempt(store, OUTCOME, screenshots(12, (64, 40)))
    server.reply = lambda asked: Raw(413, "<html>Too large</html>") if len(asked.pictures) > 4 else YES

    result = project.run_judge("j")

    assert [len(asked.pictures) for asked in server.asked] == [12, 6, 3]
    assert (result["answered"], result["cut"], result["stopped"]) == (1, 1, None)


def test_requests_that_stay_too_large_fail_without_stopping_the_run(project, store, server):
    study.fill(store, cases=(14, 2), systems=("a",))
    server.reply = lambda asked: Raw(413) if "site 0" in asked.text else example(asked.schema)
    result = project.run_judge("j")
    assert (result["answered"], result["failed"], result["stopped"]) == (2, 14, None)


def test_the_preview_and_the_run_say_that_a_long_run_was_cut(project, store):
    add_attempt(store, OUTCOME, screenshots(25, (64, 40)))

    preview, result = project.preview_judge("j"), project.run_judge("j")

    assert (preview["cut"], result["cut"]) == (1, 1)
    assert "cut to fit 60 turns and 20 pictures" in preview["summary"]
    assert "1 of them on runs that were cut" in result["summary"]


def test_agreement_is_broken_down_by_whether_the_run_was_cut(project, store):
    filled = study.fill(store, cases=(2,))
    long, shots = filled.items[0], screenshots(25, (64, 40))
    turns = [
        Turn(f"turn {k}", long.attempt_id, long.check_id, k, "Click", screenshot_id=shot.id)
        for k, shot in enumerate(shots, 1)
    ]
    with store.write() as db:
        append(db, [*shots, *turns])
    project.run_judge("j")
    study.answer(store, "ann", dict.fromkeys(filled.ids, "YES") | {long.id: "NO"})

    slices = project.failures(judge="j")["by"]["evidence"]

    found = {name: (each["agreement"]["value"], each["agreement"]["n"]) for name, each in slices.items()}
    assert found == {"whole runs": (1, 3), "runs cut to fit": (0, 1)}


@pytest.mark.parametrize(
    ("provider", "model", "box"),
    [
        ("openai", "google/gemini-3-pro", (128, 160, 512, 480)),
        ("openai", "Qwen/Qwen3-VL-8B-Instruct", (128, 160, 512, 480)),
        ("gemini", "tuned-by-us", (128, 160, 512, 480)),
        ("openai", "anthropic/claude-sonnet-5", (100, 200, 400, 600)),
    ],
)
def test_box_units_follow_the_model(project, store, server, provider, model, box):
    add_attempt(store, {"faults": {"type": "boxes"}}, screenshots(1))
    project.add_judge("j", provider=provider, model=model, base_url=server.url)
    said = {"reason": "", "boxes": [{"picture": 1, "xmin": 100, "ymin": 200, "xmax": 500, "ymax": 800}]}
    server.script(official(provider, success(provider, json.dumps(said))))

    project.run_judge("j", questions=["faults"])

    [found] = answers(store)[0].value
    assert tuple(found[name] for name in "xywh") == box
