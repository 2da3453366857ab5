"""Which runs of a harness are one system, shown on changed copies of real runs."""

import json
import pickle
import shutil
from collections import Counter

import pytest

from proofdesk.storage.formats.runs.settings import settings_in
from proofdesk.storage.queries.names import named_items
from support.harnesses import as_json, harbor_job, harbor_trial, write_files
from support.runs import report_of, write

SECRET = "zz-hunter2"
HOUSEKEEPING = {"api_key": "sk-zz", "base_url": "http://zz", "num_workers": 9, "log_dir": "zz", "timeout": 5}
TRIAL = "books-interest-linux-cua__LJi4BuP"


def edit(file, change):
    said = json.loads(file.read_bytes())
    change(said)
    file.write_bytes(as_json(said))


def harbor(real, to, number, settings):
    shutil.copytree(next((real / "harbor-atif").glob("app*")), to, ignore=shutil.ignore_patterns("*.webp"))
    for file in (*to.glob("*.json"), *to.glob("*/*.json")):
        file.write_text(file.read_text("utf-8").replace("LJi4BuP", f"LJi4Bu{number}"), "utf-8")
    edit(to / "config.json", lambda said: said["agents"][0]["kwargs"].update(settings))
    edit(to / TRIAL / "config.json", lambda said: said["agent"]["kwargs"].update(settings))


def inspect(real, to, number, settings):
    file = write(to / "a.json", next((real / "inspect").glob("*browser.json")).read_bytes())
    text = file.read_text("utf-8").replace("4g6KtU22C8DUjmbCoiJCfR", f"tool{number}")
    file.write_text(text, "utf-8")
    edit(file, lambda said: said["eval"].update(task_id=f"t{number}", model_generate_config=settings))


def browsergym(real, to, number, settings):
    """The episode that crashed at its start. Its pickle is edited as bytes: a flag, and its id."""
    episode = next((real / "browsergym/demo-agent").glob("*210_6"))
    file = shutil.copytree(episode, to / episode.name) / "exp_args.pkl"
    data = file.read_bytes().replace(b"8790f4f0", b"8790f4f%d" % number)
    flag = b"use_html" + pickle.MEMOIZE
    file.write_bytes(
        data.replace(flag + pickle.NEWFALSE, flag + pickle.NEWTRUE) if "top_p" in settings else data
    )


def osworld(real, to, number, settings):
    """Each run has one of the tasks, as when a run is split."""
    model = "pyautogui/som/gpt-4-vision-preview"
    trace = next((real / "osworld").rglob("7b6c*/traj.jsonl"))
    write(to / model / f"chrome/{number}{trace.parent.name[1:]}/traj.jsonl", trace.read_bytes())
    write(to / model / "args.json", as_json({"max_steps": 15, "result_dir": str(to), **settings}))


def webarena(real, to, number, settings):
    write(to / f"render_{number}.html", (real / "webarena/results/render_6.html").read_bytes())
    file = write(to / "config.json", (real / "webarena/results/config.json").read_bytes())
    edit(file, lambda said: said.update(settings, test_start_idx=number, test_end_idx=number + 1))


def cua(real, to, number, settings):
    said = json.loads(next((real / "openai-computer-use").rglob("metadata.json")).read_bytes())
    said |= {"kwargs": said["kwargs"] | settings, "new_items": said["new_items"][:2]}
    write(to / f"2025-09-14_claude_{number}/metadata.json", as_json(said))


def attempts_by_system(project):
    with project._store.read() as db:
        return Counter(each.system for each in named_items(db))


@pytest.mark.parametrize("order", [("",), ("1", "2", "3"), ("3", "2", "")])
@pytest.mark.parametrize("harness", [harbor, inspect, browsergym, osworld, webarena, cua])
def test_other_settings_are_another_system_and_housekeeping_is_not(
    project, shared_data, tmp_path, harness, order
):
    for number, settings in enumerate([{}, HOUSEKEEPING, {"top_p": 0.5, "login": SECRET}], 1):
        harness(shared_data / "runs", tmp_path / f"runs/{number}", number, settings)

    for part in order:
        project.import_(tmp_path / "runs" / part)

    systems = attempts_by_system(project)
    assert sorted(systems.values()) == [1, 2]
    assert any("top_p=" in name or "use_html=" in name for name in systems)
    assert not any(report_of(project, tmp_path / "runs" / part).changes for part in ("", "3"))
    project.export(tmp_path / "all", format="project")
    stored = (tmp_path / "all/fact.jsonl").read_text("utf-8")
    assert "settings" in stored and not any(each in stored for each in (SECRET, "sk-zz", "//zz"))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("part", ["", "agent", "agent/trajectory.json"])
def test_a_harbor_trial_alone_and_with_its_job_is_one_attempt(project, shared_data, order, part):
    job = next((shared_data / "runs/harbor-atif").glob("app*"))
    reports = [report_of(project, each) for each in (job / TRIAL / part, job)[::order]]
    assert [*attempts_by_system(project).values()] == [1]
    assert (project.status()["judgments"], reports[1].problems) == (1, [])


def test_a_trial_that_was_named_alone_keeps_its_system_in_a_job_of_two_agents(project, tmp_path):
    other = {
        name: data.replace(b"model-7", b"model-8") for name, data in harbor_trial("tea__BBBBBBB").items()
    }
    job = write_files(tmp_path / "job", harbor_job(repeats=2) | other)
    project.import_(job / "tea__AAAAAAA", system="mine")
    project.import_(job, system="mine")
    assert attempts_by_system(project) == {"mine": 1, "mine/computer-1__model-8": 1}


def test_a_job_plans_each_of_its_settings_by_itself(project, tmp_path):
    job = write_files(tmp_path / "job", harbor_job(("tea", "cake")) | {"cake__BBBBBBB/trial.log": "crashed"})
    edit(job / "config.json", lambda said: said["agents"].insert(0, said["agents"][0] | {"kwargs": {"n": 2}}))
    edit(job / "result.json", lambda said: said.update(n_total_trials=4))
    assert report_of(project, job).cases == {
        "computer-1__model-7 (n=default)": {"tea": "present", "cake": "missing"},
        "computer-1__model-7 (n=2)": {"tea": "missing", "cake": "missing"},
    }


def test_a_withdrawn_run_keeps_its_name_and_the_users_name_is_followed(project, shared_data, tmp_path):
    for number in (1, 2):
        inspect(shared_data / "runs", tmp_path / str(number), number, {"temperature": number})
    project.import_(tmp_path / "1")
    project.withdraw(import_=project.imports()["imports"][0]["id"])
    project.import_(tmp_path / "2")
    for number in "12":
        project.import_(tmp_path / number, system="mine")
    assert attempts_by_system(project) == {"openai/gpt-4o-mini (temperature=2)": 1, "mine": 2}


def test_a_repeat_finds_its_system_although_another_now_has_its_name(project, shared_data, tmp_path):
    for number, temperature in enumerate((0, 1, 0)):
        inspect(shared_data / "runs", tmp_path / str(number), number, {"temperature": temperature})
    for number in "01":
        project.import_(tmp_path / number)
    project.rename(system=(name := "openai/gpt-4o-mini"), to="cold")
    project.rename(system=f"{name} (temperature=1)", to=name)
    project.import_(tmp_path / "2")
    assert attempts_by_system(project) == {"cold": 2, name: 1}


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ({"temperature": 1, "stop": None, "extra": {}}, {"temperature": 1.0}, True),
        ({"prompt_path": "/home/a/p.txt"}, {"prompt_path": "C:\\b\\p.txt"}, True),
        ({"prompt_path": "v1/p.txt"}, {"prompt_path": "v2/p.txt"}, False),
        ({"env": {"OPENAI_API_KEY": "a", "HF_TOKEN": "a", "X": "sk-a"}}, {"extraHeaders": {"x": "b"}}, True),
        ({"top_p": "0.9", "mode": " the\u0301"}, {"top_p": 0.9, "mode": "thé"}, True),
        ({"max_tokens": 1}, {"max_tokens": 2}, False),
        ({"lora_dir": "a", "run_id": 1}, {"lora_dir": "b", "run_id": 1}, False),
        ({"use_error_logs": True}, {"use_error_logs": False}, False),
        ({"parallel_tool_calls": True}, {"parallel_tool_calls": False}, False),
        ({"system": "Be brief."}, {"system": "Be kind."}, False),
        ({"tools": ["a", "b"]}, {"tools": ["a"]}, False),
    ],
)
def test_what_counts_as_a_setting(first, second, is_same):
    assert (settings_in(first) == settings_in(second)) == is_same
