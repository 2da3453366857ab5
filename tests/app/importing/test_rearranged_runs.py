"""Harnesses' runs as people bring them: in parts, beside each other, and named after their models."""

import csv

import pytest

from proofdesk import ProofdeskError
from proofdesk.judge.facts import NOT_RUN
from support.browser_runs import anthropic_messages, arena_render, gym_episode, openai_items, write_files
from support.harnesses import (
    TASK_ID,
    as_json,
    atif_step,
    harbor_job,
    harbor_trial,
    inspect_archive,
    inspect_header,
    inspect_sample,
    trajectory,
)
from support.runs import answers, fact, png, report_of, shown, write


def packed(project, tmp_path):
    project.pack("a", tmp_path / "a.proofdesk")
    return (tmp_path / "a.proofdesk").read_bytes().lower()


def tasks_and_items(project):
    assert project.verify()["faults"] == []
    return project.status()["tasks"], project.status()["items"]


def test_a_crash_without_a_goal_gets_its_task_from_a_later_import(project, tmp_path):
    crashed, name = write_files(tmp_path / "a", gym_episode([])), "shop.1|TidyAgent-tidy-9b"
    project.import_(crashed)
    project.import_(write(tmp_path / "a.csv", "item,rater,value\nshop.1,rater-1,NO\n"))

    project.import_(write_files(tmp_path / "b", gym_episode(["noop()"], agent={"agent_name": "Other"})))

    assert tasks_and_items(project) == (1, 2)
    assert (shown(project, name).instruction, answers(project, name)) == ("Buy thé.", {"rater-1": "NO"})
    assert fact(project, name, NOT_RUN) and not report_of(project, crashed).changes
    project.import_(write_files(tmp_path / "c", gym_episode(["noop()"], seed=4)))
    assert tasks_and_items(project) == (1, 3)


@pytest.mark.parametrize(("second", "items"), [("m-1", 3), ("m-2", 6)])
def test_result_folders_that_ask_for_the_same_tasks_make_no_twins(project, tmp_path, second, items):
    for number, model in enumerate(("m-1", second), 1):
        config = as_json({"model": model, "test_start_idx": 1, "test_end_idx": 4})
        files = {"config.json": config, f"render_{number}.html": arena_render(number, ["stop [x]"])}
        write_files(tmp_path / "run" / str(number), files)
    preview = report_of(project, tmp_path / "run", dry_run=True)
    assert report_of(project, tmp_path / "run").added == preview.added
    assert (tasks_and_items(project), preview.added["tasks"], preview.problems) == ((3, items), 3, [])


def test_a_finished_job_replaces_the_trials_that_it_had_yet_to_start(project, tmp_path):
    project.import_(job := write_files(tmp_path / "job", harbor_job(("tea", "milk"), repeats=2)))
    for name in ("tea__BBBBBBB", "milk__CCCCCCC", "milk__DDDDDDD"):
        project.import_(write_files(job, harbor_trial(name)))
        assert tasks_and_items(project) == (2, 4)
    assert project.status()["judgments"] == 4


def test_conversations_that_stopped_early_stay_in_the_denominator(project, tmp_path):
    asked, *_, refusal = whole = anthropic_messages()
    files = {"a": as_json(whole), "b": b"", "c": as_json([asked]), "d": as_json([asked, refusal])}
    write_files(tmp_path / "run", {f"{task}/messages.json": data for task, data in files.items()})
    write(tmp_path / "run/e/error.txt", "Timed out")
    write_files(tmp_path / "flat", {"a.json": files["a"], "d.json": files["d"], "config.json": "{}"})
    assert [report_of(project, tmp_path / each).cases[each] for each in ("run", "flat")] == [
        {"a": "present", "b": "unreadable", "c": "missing", "d": "present", "e": "missing"},
        {"a": "present", "d": "present"},
    ]


@pytest.mark.parametrize(
    ("trace", "unrelated", "crashed"),
    [
        ("shop-1/messages.json", ["analysis/a.png", "old/", "figs-2/a.pdf"], ["shop-2/a.bin", "maps-1/"]),
        ("tea/messages.json", ["analysis/plot.png", "notes/todo.md"], ["cake/", "milk/stderr.txt"]),
        ("taskShop--1/interact_messages.json", ["task_notes/a.md", "tasks_old/"], ["taskMap--1/agent.log"]),
        ("tea__AAAAAAA/result.json", ["plots__summary/a.png"], ["cake__BBBBBBB/trial.log"]),
        (f"chrome/{TASK_ID}/traj.jsonl", ["chrome/old/"], [f"chrome/0{TASK_ID[1:]}/"]),
    ],
)
def test_only_a_tasks_folder_counts_as_never_run(project, tmp_path, trace, unrelated, crashed):
    traces = {
        "messages.json": as_json(anthropic_messages()),
        "interact_messages.json": as_json(
            [{"role": "user", "content": "Now given a task: a Please interact with b"}]
        ),
        "result.json": harbor_trial()["tea__AAAAAAA/result.json"],
        "traj.jsonl": '{"step_num": 1, "action": "DONE"}',
    }
    write(tmp_path / "run" / trace, traces[trace.rpartition("/")[2]])
    for name in (*unrelated, *crashed):
        (tmp_path / "run" / name).mkdir() if name.endswith("/") else write(tmp_path / "run" / name, "x")
    assert report_of(project, tmp_path / "run").added["attempts"] == 1 + len(crashed)


def test_files_named_after_models_are_systems_at_one_task(project, tmp_path):
    files = {
        "claude.json": as_json(anthropic_messages()),
        "computer-use-preview.json": as_json(openai_items()),
    }
    report = report_of(project, write_files(tmp_path / "tea", files))
    assert (set(report.cases), report.added["tasks"]) == ({"claude", "computer-use-preview"}, 1)
    assert b"use-preview" not in packed(project, tmp_path)


def _atif():
    step = atif_step("bash", {"command": "ls /gemini-2.5-pro"}, message="As Gemini", output="Gemini 2.5 Pro")
    return {"gemini-2.5-pro_tea.json": trajectory([step], model="google/gemini-2.5-pro-0601")}


def _messages():
    said = {"role": "assistant", "content": "I'm Claude (Claude Sonnet 4.5)."}
    return {"claude-sonnet-4-5-20250929/tea.json": as_json([*anthropic_messages(), said])}


def _own_model():
    return {"tidy-9b.json": as_json({"model": "tidy-9b", "items": openai_items()})}


def _inspect():
    sample = inspect_sample() | {"input": "You are model-7. Find tea."}
    sample["messages"].append({"role": "user", "content": "Your submission was incorrect. Go on."})
    return {"a.eval": inspect_archive(inspect_header(), [sample])}


@pytest.mark.parametrize(
    ("files", "secrets"),
    [(_atif, "gemini"), (_messages, "claude sonnet"), (_own_model, "tidy"), (_inspect, "model-7 incorrect")],
)
def test_a_pack_names_neither_the_model_nor_its_verdict(project, tmp_path, files, secrets):
    project.import_(write_files(tmp_path / "run", files()))
    data = packed(project, tmp_path)
    assert [each for each in secrets.split() if each.encode() in data] == []


def test_what_a_task_is_about_is_no_name(project, tmp_path):
    step = atif_step("bash", {"command": "ls v1"}, output="Claude Monet")
    file = write(tmp_path / "write-haiku.json", trajectory([step], model="claude-sonnet-4-5"))
    project.import_(file, system="v1")
    turn = shown(project, "write-haiku").turns[0]
    assert (turn.details["output"], "ls v1" in turn.words) == ("Claude Monet", True)


@pytest.mark.parametrize("order", [1, -1])
def test_a_table_that_names_no_question_says_whether_the_agent_succeeded(project, tmp_path, order):
    run = write_files(tmp_path / "run", gym_episode(["noop()"]))
    for path in [run, write(tmp_path / "a.csv", "item,rater-1\nshop.1,no\n")][::order]:
        project.import_(path)
    assert tasks_and_items(project) == (1, 1)
    assert answers(project, "shop.1") == {"checker": "YES", "rater-1": "NO"}


def test_columns_named_after_questions_are_no_raters(project, tmp_path):
    table = write(tmp_path / "a.csv", "item,Success,looping\nshop.1,YES,NO\n")
    project.import_(write_files(tmp_path / "run", gym_episode(["noop()"])))
    with pytest.raises(ProofdeskError, match=r"“looping” is a question.*--rater"):
        project.import_(table)
    assert project.import_(table, rater="r")["raters"] == [{"name": "r", "kind": "human", "answers": 2}]
    project.export(out := tmp_path / "out.csv", rater="r")
    rows = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert {row["question"].split()[0]: row["value"] for row in rows} == {"success": "YES", "looping": "NO"}


def test_early_columns_named_after_questions_join_no_run(project, tmp_path):
    project.import_(write(tmp_path / "a.csv", "item,success,looping\nshop.1,YES,NO\n"))
    report = report_of(project, write_files(tmp_path / "run", gym_episode(["noop()"])))
    assert answers(project, "shop.1|TidyAgent-tidy-9b") == {"checker": "YES"}
    assert any("taken for a rater" in note for note in report.notes)


@pytest.mark.parametrize("record", ["steps.yaml", "actions.csv", "log.txt"])
def test_numbered_pictures_beside_a_record_of_actions_are_no_pages(project, tmp_path, record):
    with pytest.raises(ProofdeskError, match="no format that Proofdesk knows"):
        project.import_(write_files(tmp_path / "run", {"a/1.png": png(), f"a/{record}": "click"}))


def test_a_run_is_found_from_some_folders_above(project, tmp_path):
    runs = {
        "webarena": {"render_1.html": arena_render(1, ["stop [x]"])},
        "browsergym": gym_episode(["noop()"]),
    }
    for format, files in runs.items():
        write_files(tmp_path / format / "a/b/c/d", files)
        assert report_of(project, tmp_path / format).format == format
