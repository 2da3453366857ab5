"""Which runs of a harness are one system, shown on changed copies of real runs."""

import json
import pickle
import shutil
from collections import Counter
from functools import partial
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from proofdesk import ProofdeskError, open_project
from proofdesk.judge.facts import AGENT_SETTINGS
from proofdesk.judge.records import System
from proofdesk.storage.formats.runs.settings import settings_in
from proofdesk.storage.queries import facts
from proofdesk.storage.queries.names import named_items
from support.browser_runs import gym_episode, openai_items
from support.harnesses import as_json, harbor_job, harbor_trial, write_files
from support.runs import answers, png, report_of, write

SECRET = "zz-hunter2"
HOUSEKEEPING = {"api_key": "sk-zz", "base_url": "http://zz", "num_workers": 9, "log_dir": "zz", "timeout": 5}
CALLS = [each for each in openai_items() if each.get("type", "").startswith("computer_call")]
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


@pytest.fixture
def dataset_job(tmp_path):
    """With copies of its one trial's `agent` folder, and of the trajectory without its pictures."""
    job = write_files(tmp_path / "job", harbor_job())
    edit(job / "config.json", lambda said: said["tasks"][0].update(source="shop"))
    edit(job / "tea__AAAAAAA/result.json", lambda said: said["config"]["task"].update(source="shop"))
    agent = shutil.copytree(job / "tea__AAAAAAA/agent", tmp_path / "copied/agent")
    write(tmp_path / "saved/mine.json", json.dumps(json.loads((agent / "trajectory.json").read_bytes())))
    return job


def only_item(project):
    with project._store.read() as db:
        (item,) = named_items(db)
    return item


def grade(project, folder):
    table = write(folder / "ann.csv", f"item,ann\n{only_item(project).name},NO\n")
    assert project.import_(table)["added"]["judgments"] == 1


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("part", ["job/tea__AAAAAAA/agent/trajectory.json", "copied", "saved/mine.json"])
def test_a_bare_trajectory_and_its_dataset_job_are_one_item(project, dataset_job, tmp_path, order, part):
    paths = (tmp_path / part, dataset_job)[::order]
    for path in paths:
        project.import_(path)
    assert not any(report_of(project, path).changes for path in paths)
    assert (only_item(project).benchmark, only_item(project).case) == ("harbor-shop", "tea")


def test_a_trajectory_that_its_job_completed_stays_when_the_job_comes_under_another_name(project, tmp_path):
    job = write_files(tmp_path / "job", harbor_job())
    project.import_(job / "tea__AAAAAAA/agent/trajectory.json")
    project.import_(job)
    project.import_(job, system="mine")
    assert attempts_by_system(project) == {"computer-1__model-7": 1, "mine": 1}


def test_the_jobs_item_takes_over_the_answers_to_a_bare_trajectory(project, dataset_job, tmp_path):
    project.import_(tmp_path / "copied")
    (bare,) = project.imports()["imports"]
    grade(project, tmp_path)
    project.import_(dataset_job)
    for undo in (False, True):
        project.withdraw(import_=bare["id"], undo=undo)
        assert answers(project, only_item(project).name) == {"ann": "NO", "checker": "YES"}


def test_an_answer_given_without_the_pictures_does_not_move(project, dataset_job, tmp_path):
    project.import_(tmp_path / "saved/mine.json")
    (bare,) = project.imports()["imports"]
    grade(project, tmp_path)
    with pytest.raises(ProofdeskError, match="answered without these pictures"):
        project.import_(dataset_job)
    project.withdraw(import_=bare["id"])
    assert project.import_(dataset_job)["added"]["items"] == 1


def test_another_version_of_a_harbor_agent_is_another_system(project, tmp_path):
    for name, version in (("tea__AAAAAAA", "2.0.1"), ("tea__BBBBBBB", "2.1.0")):
        trial = write_files(tmp_path, harbor_trial(name)) / name
        edit(trial / "result.json", lambda said, v=version: said.update(agent_info={"version": v}))
        project.import_(trial)
    assert attempts_by_system(project) == {"computer-1__model-7": 1, "computer-1__model-7 (version=2.1.0)": 1}


def log(file, prompt, shape="message", task="Buy tea."):
    system, items = {"role": "system", "content": prompt}, [{"role": "user", "content": task}, *CALLS]
    said = {
        "message": {"model": "gpt-4o", "messages": [system, *items]},
        "openai": {"model": "gpt-4o", "instructions": prompt, "input": items},
        "anthropic": {"model": "gpt-4o", "system": [{"type": "text", "text": prompt}], "messages": items},
        "cua": {"trajectory_id": "t", "kwargs": {"model": "gpt-4o", "messages": [system, items[0]]}}
        | {"new_items": CALLS},
    }
    return write(file, as_json(said[shape]))


@pytest.mark.parametrize("parts", [[""], ["0", "1", "2", "3"]])
@pytest.mark.parametrize("shape", ["message", "openai", "anthropic", "cua"])
def test_another_system_prompt_is_another_system_and_another_day_is_not(project, tmp_path, shape, parts):
    prompts = [f"{SECRET}. It is {day}." for day in ("Monday, March 2, 2026", "Friday, April 10, 2026")]
    for number, prompt in enumerate([*prompts, "Check twice.", ""]):
        log(tmp_path / f"runs/{number}/gpt-4o-run{number}.json", prompt, shape)
    for part in parts:
        project.import_(tmp_path / "runs" / part)
    assert sorted(attempts_by_system(project).values()) == [1, 1, 2]
    project.export(tmp_path / "all", format="project")
    assert SECRET not in (tmp_path / "all/fact.jsonl").read_text("utf-8")


def test_an_instruction_is_one_task_in_either_unicode_form(project, tmp_path):
    for number, task in enumerate(["Buy th\u00e9.", "Buy the\u0301."]):
        log(file := tmp_path / f"gpt-4o-run{number}.json", f"Your task: {task}", task=task)
        project.import_(file)
    assert (project.status()["tasks"], attempts_by_system(project)) == (1, {"gpt-4o": 2})


def test_a_question_for_each_turn_is_not_asked_of_a_bare_twin(project, dataset_job, tmp_path):
    project.import_(tmp_path / "copied")
    project.import_(dataset_job)
    question = '[questions.good]\ntype = "text"\nper = "turn"'
    change = project.use_protocol(project.protocol(benchmark="harbor") + question, benchmark="harbor")
    assert change["items_added"] == 0


def test_folders_of_one_name_are_two_systems_if_their_prompts_differ(project, tmp_path):
    for number, prompt in enumerate(["Be brief.", "Be kind."]):
        log(tmp_path / f"{number}/agent/t{number}/messages.json", prompt)
        (tmp_path / f"{number}/agent/t9").mkdir()
        project.import_(tmp_path / f"{number}/agent")
    assert [*attempts_by_system(project).values()] == [2, 2]


def test_prompts_that_differ_by_more_than_their_task_need_the_users_word(project, tmp_path):
    for number, task in enumerate(["Buy tea.", "Buy cake."]):
        log(tmp_path / f"filled/gpt-4o-run{number}.json", f"Your task: {task}", task=task)
        log(tmp_path / f"unlike/gpt-4o-run{number}.json", f"You are in shop {number}.", task=task)
    project.import_(tmp_path / "filled")
    with pytest.raises(ProofdeskError, match=r"different system prompts.*--system"):
        project.import_(tmp_path / "unlike")
    project.import_(tmp_path / "unlike", system="mine")
    assert attempts_by_system(project) == {"gpt-4o": 2, "mine": 2}


def test_an_ablation_is_named_by_the_one_flag_that_it_changes(project, tmp_path):
    flags = dict.fromkeys("abcd", False)
    for number, changed in enumerate([{}, *({name: True} for name in flags)]):
        project.import_(
            write_files(tmp_path / str(number), gym_episode(None, seed=number, agent=flags | changed))
        )
    names = {"TidyAgent-tidy-9b", *(f"TidyAgent-tidy-9b ({name}=true)" for name in flags)}
    assert attempts_by_system(project).keys() == names


def test_a_pickled_path_on_another_computer_is_the_same_setting(project, tmp_path):
    paths = PurePosixPath("/home/a/p.txt"), PureWindowsPath("C:/b/p.txt"), PurePosixPath("/home/a/q.txt")
    for number, path in enumerate(paths):
        episode = gym_episode(None, seed=number, agent={"prompt_file": path})
        project.import_(write_files(tmp_path / str(number), episode))
    assert attempts_by_system(project) == {"TidyAgent-tidy-9b": 2, "TidyAgent-tidy-9b (prompt_file=q.txt)": 1}


@pytest.mark.parametrize("first_actions", [None, ["go_back()"]])
def test_a_relaunched_episode_without_an_id_is_no_repeat(project, tmp_path, first_actions):
    study = write_files(tmp_path / "study", gym_episode(first_actions, cum_reward=0))
    project.import_(study)
    (first,) = study.iterdir()
    first.rename(study / f"_{first.name}")
    write_files(study, {k.replace("01-02", "01-03"): v for k, v in gym_episode(["click('7')"]).items()})
    if first_actions:
        with pytest.raises(ProofdeskError, match="withdraw the earlier import"):
            project.import_(study)
        project.withdraw(import_=project.imports()["imports"][0]["id"])
    project.import_(study)
    assert answers(project, only_item(project).name) == {"checker": "YES"}


@pytest.fixture
def copy(project, tmp_path):
    project.copy(tmp_path / "copy.proofdesk")
    with open_project(tmp_path / "copy.proofdesk") as opened:
        yield opened


def test_copies_with_other_settings_under_one_name_merge_only_once_one_is_renamed(project, copy, tmp_path):
    for number, each in enumerate((project, copy)):
        episode = gym_episode(["noop()"], seed=number, agent={"temperature": number})
        each.import_(write_files(tmp_path / str(number), episode))
    with pytest.raises(
        ProofdeskError, match=r"different settings for the system “TidyAgent-tidy-9b”.*withdraw"
    ):
        project.merge(tmp_path / "copy.proofdesk")

    copy.withdraw(import_=copy.imports()["imports"][0]["id"])
    copy.import_(tmp_path / "1", system="warm")
    project.merge(tmp_path / "copy.proofdesk")
    assert attempts_by_system(project) == {"TidyAgent-tidy-9b": 1, "warm": 1}


@pytest.mark.parametrize("temperatures", [[0], [0, 1]])
def test_copies_merge_with_the_same_settings_or_those_that_one_put_together(
    project, copy, tmp_path, temperatures
):
    for number, (each, said) in enumerate([(project, 0), *((copy, said) for said in temperatures)]):
        episode = gym_episode(["noop()"], seed=number, agent={"temperature": said})
        each.import_(write_files(tmp_path / str(number), episode), system="mine")
    project.merge(tmp_path / "copy.proofdesk")
    assert attempts_by_system(project) == {"mine": 1 + len(temperatures)}


@pytest.mark.parametrize(
    ("name", "data"), [("a.html", ["<p>One", "<p>Two"]), ("a.png", [png("red"), png("blue")])]
)
def test_copies_with_other_work_under_one_name_do_not_merge(project, copy, tmp_path, name, data):
    for number, each in enumerate((project, copy)):
        each.import_(write(tmp_path / f"{number}/agent/{name}", data[number]).parent)
    with pytest.raises(ProofdeskError, match=r"different (pages|runs).*another --system"):
        project.merge(tmp_path / "copy.proofdesk")


def test_copies_that_ran_other_agents_under_one_name_do_not_merge(project, copy, tmp_path):
    for each, recipe in ((project, "one"), (copy, "another")):
        each._store.transact(
            partial(facts.revise, subject=System.of("mine").id, key=AGENT_SETTINGS, new=recipe)
        )
    with pytest.raises(ProofdeskError, match="different settings"):
        project.merge(tmp_path / "copy.proofdesk")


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
