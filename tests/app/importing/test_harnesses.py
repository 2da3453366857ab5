"""Runs of Harbor, OSWorld and Inspect."""

import json

import pytest

from proofdesk.judge.assets import Asset
from proofdesk.judge.causes import STEPS_NOT_KEPT
from proofdesk.judge.facts import MESSAGES, REFERENCE_ANSWER
from proofdesk.judge.passwords import MASK
from proofdesk.judge.spending import Spending
from proofdesk.storage.formats.bundles import NO_TRACE, UNREADABLE
from proofdesk.storage.formats.runs.pyautogui_code import deeds_in
from proofdesk.storage.formats.runs.tool_calls import deeds_of
from proofdesk.storage.queries import attempts, evidence
from proofdesk.storage.queries.names import named_items
from support.accounting import assert_accounts_for_its_files
from support.harnesses import (
    COLOURS,
    TASK_ID,
    as_json,
    atif_step,
    harbor_job,
    harbor_trial,
    inspect_archive,
    inspect_header,
    inspect_sample,
    osworld_task,
    trajectory,
    write_files,
    zstandard_zip,
)
from support.runs import answers, fact, png, report_of, shown, write

COLOUR_OF = {Asset.of(png(colour)).id: colour for colour in COLOURS}


@pytest.fixture
def imported(project, tmp_path):
    return lambda files, **options: report_of(project, write_files(tmp_path / "run", files), **options)


def told(project, name):
    return [(COLOUR_OF.get(turn.screenshot_id), turn.words) for turn in shown(project, name).turns]


def everything(project):
    with project._store.read() as db:
        return [evidence.of_item(db, each.id) for each in named_items(db)]


def spent(project):
    with project._store.read() as db:
        return list(attempts.spending(db).values())


def test_the_real_harbor_job(project, shared_data):
    report = report_of(project, folder := shared_data / "runs/harbor-atif")
    turns = shown(project, name := "books-interest-linux-cua").turns
    before = Asset.of(next(folder.rglob("screenshot_ep7.webp")).read_bytes())
    assert (report.format, report.problems) == ("harbor", [])
    assert {each.screenshot_id for each in turns} == {
        Asset.of(each.read_bytes()).id for each in folder.rglob("*.webp")
    }
    assert (len(turns), turns[8].action.point, turns[8].screenshot_id) == (15, (125, 851), before.id)
    assert "Thinking, Fast and Slow" in turns[-1].action.text
    assert answers(project, name) == {"checker": "YES"}
    assert spent(project) == [Spending(218601, 1809, 0, None, 83.473555)]


def test_the_real_osworld_results(project, shared_data):
    report_of(project, shared_data / "runs/osworld/results")
    ran, crashed = sorted(everything(project), key=lambda each: each.task.key)
    assert [(bool(each.screenshot_id), each.action and each.action.point) for each in ran.turns] == [
        (False, (675, 486)),
        (True, (636, 328.5)),
        (True, None),
    ]
    assert (crashed.turns, crashed.not_run, answers(project, ran.task.key)) == ((), NO_TRACE, {})


def test_the_real_inspect_logs(project, empty_project, shared_data):
    report_of(project, next((shared_data / "runs/inspect").glob("*browser.json")))
    turns = shown(project, "1").turns
    assert [each.action.kind for each in turns] == ["navigate", "click", "click", "click", "answer"]
    assert (turns[1].words, answers(project, "1")) == ("Click the link “Work”", {"checker": "YES"})
    assert "About us" in turns[0].details["output"]
    report_of(empty_project, shared_data / "runs/inspect/log_streaming.eval")
    with empty_project._store.read() as db:
        items = [(each.case, each.name) for each in named_items(db)]
    verdicts = sorted((case[0], answers(empty_project, name)["checker"]) for case, name in items)
    assert verdicts == [("1", "NO"), ("1", "YES"), ("2", "YES"), ("2", "YES")]
    assert (
        report_of(empty_project, shared_data / "runs/inspect/retry-2-then-success.eval").added["attempts"]
        == 1
    )


def test_harbor_counts_every_trial_that_it_planned(project, imported):
    files = harbor_job(("tea", "cake"), repeats=2) | {"cake__BBBBBBB/trial.log": "crashed"}
    report = imported(files)
    assert sorted((each.task.key, each.instruction, each.not_run or "") for each in everything(project)) == [
        ("cake", "", NO_TRACE),
        ("cake", "", NO_TRACE),
        ("tea", "Find thé.", ""),
        ("tea", "Find thé.", NO_TRACE),
    ]
    assert sorted(report.cases["computer-1__model-7"].values()) == ["missing"] * 3 + ["present"]
    assert (report.added["systems"], imported(files).added.total()) == (1, 0)


def test_a_trial_that_passed_without_a_trajectory_is_no_failure(project, imported):
    imported({name: data for name, data in harbor_trial().items() if "/agent/" not in name})
    assert (shown(project, "tea").not_run, answers(project, "tea")) == (STEPS_NOT_KEPT, {"checker": "YES"})


def test_harbor_says_how_many_trials_it_cannot_name(imported):
    report = imported(harbor_trial() | {"result.json": as_json({"n_total_trials": 5})})
    assert "1 of its 5 trials" in str(report.problems[0])


@pytest.mark.parametrize(
    ("model", "tool", "arguments", "point"),
    [
        ("gemini/gemini-3", "click", {"x": 999, "y": 333}, (1919, 360)),
        ("anthropic/claude-5", "computer", {"action": "left_click", "coordinate": [1000, 500]}, (1343, 671)),
        ("gemini/gemini-3", "computer_action", {"type": "click", "x": 40, "y": 50, "model_x": 9}, (40, 50)),
    ],
)
def test_a_point_in_the_models_own_space_is_put_on_the_desktop(
    project, imported, model, tool, arguments, point
):
    steps = trajectory([atif_step(tool, arguments)], model=model)
    imported({"tea/agent/trajectory.json": steps, "tea/agent/screenshot_init.png": png(size=(1920, 1080))})
    assert shown(project, "tea").turns[0].action.point == point


def test_a_continued_trajectory_is_one_attempt_without_the_agents_prompt(project, imported):
    prompt = "You are computer-1.\n\nTask instructions:\nFind thé.\n\nYou interact with the computer so."
    first = atif_step("bash", {"command": "ls"})
    rest = json.loads(trajectory([first, {"source": "agent", "message": "€9"}]))
    for step in rest["steps"][:2]:
        step["is_copied_context"] = True
    imported(
        {
            "tea.json": trajectory([first], prompt=prompt, continued_trajectory_ref="b.json"),
            "b.json": as_json(rest),
        }
    )
    assert [each.instruction for each in everything(project)] == ["Find thé."]
    assert told(project, "tea") == [(None, "Call bash: ls"), (None, "Answer: €9")]


def test_a_trajectory_with_a_plain_name_takes_its_folders(project, imported):
    imported({f"{key}/trajectory.json": trajectory([atif_step("wait", {})]) for key in ("tea", "cake")})
    assert sorted(each.task.key for each in everything(project)) == ["cake", "tea"]


def test_osworld_keeps_the_last_run_and_takes_its_task_from_the_examples(project, imported, tmp_path):
    example = {"instruction": "Find thé.", "evaluator": {"expected": "zz-reference"}}
    for key in (TASK_ID, "unasked"):
        write(tmp_path / f"examples/chrome/{key}.json", as_json(example))
    actions = (
        "WAIT",
        "WAIT",
        {"command": "pyautogui.click(30, 40)", "input": {"coordinate": [3, 4]}},
        "FAIL",
    )
    report = imported(osworld_task(actions, steps=(1, 2, 1, 2), result="0.5"), tasks=tmp_path / "examples")
    assert told(project, TASK_ID) == [
        (None, "Click the point (30, 40)"),
        ("blue", "Say that the task cannot be done"),
        ("yellow", "The screen at the end"),
    ]
    seen = shown(project, TASK_ID)
    assert (seen.instruction, seen.task.category, seen.turns[0].reasoning) == (
        "Find thé.",
        "chrome",
        "Café first.",
    )
    assert (answers(project, TASK_ID), report.added["attempts"]) == ({"checker": "PARTIAL"}, 1)
    assert "zz-reference" in fact(project, TASK_ID, REFERENCE_ANSWER)
    assert any("2 lines of an earlier run" in note for note in report.notes)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("second", ["results", "other"])
def test_osworlds_instructions_may_come_with_any_import(project, shared_data, tmp_path, order, second):
    run = shared_data / "runs/osworld/results"
    ran, crashed = sorted(each.parent.name for each in run.rglob("traj.jsonl"))
    for key in (ran, crashed):
        write(tmp_path / f"examples/chrome/{key}.json", as_json({"instruction": key, "evaluator": "zz"}))

    for system, tasks in zip(("results", second), (None, tmp_path / "examples")[::order], strict=True):
        assert report_of(project, run, tasks=tasks, system=system).left_out == 0

    systems = len({"results", second})
    assert sorted(each.instruction for each in everything(project)) == sorted([ran, crashed] * systems)
    assert len({each.task.id for each in everything(project)}) == 2
    assert fact(project, f"{ran}|{('results', second)[::order][1]}", REFERENCE_ANSWER) == "zz"


def test_naming_the_system_does_not_merge_two_models(imported):
    assert imported(osworld_task() | osworld_task(model="other"), system="mine").added["systems"] == 2


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (
            "import pyautogui\npyautogui.click(x=1, y=2, clicks=2); time.sleep(1)",
            ["Double-click the point (1, 2)"],
        ),
        ("pyautogui.moveTo(1, 2)\npyautogui.rightClick()", ["Right-click the point (1, 2)"]),
        ("pyautogui.moveTo(1, 2)\npyautogui.dragTo(3, 4, 1)", ["Drag the point (1, 2) to the point (3, 4)"]),
        (
            "pyautogui.press('a')\npyautogui.press('b')\npyautogui.press('enter')",
            ["Type “ab”", "Press Enter"],
        ),
        ("pyautogui.hotkey('ctrl', 's'); pyautogui.scroll(-3)", ["Press Control+s", "Scroll down"]),
        ("x, y = 1, 2\nx = find()\npyautogui.click(x, y)", ["Run x = find()", "Run pyautogui.click(x, y)"]),
        ("pyautogui.click('ok.png')", ["Run pyautogui.click('ok.png')"]),
        ("x = 'a' * 10**12", ["Run x = 'a' * 10**12"]),
        ("click(", ["Run click("]),
    ],
)
def test_pyautogui_code_in_words(code, words):
    assert [each.words for each in deeds_in(code)] == words


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (
            {"action": "left_click", "coordinate": [1, 2], "text": "shift"},
            "Click the point (1, 2) with Shift held",
        ),
        ({"type": "click", "x": 1, "y": 2, "button": "wheel"}, "Middle-click the point (1, 2)"),
        ({"type": "keypress", "keys": ["CTRL", "A"]}, "Press Control+a"),
        (
            {"type": "drag", "path": [{"x": 1, "y": 2}, {"x": 3, "y": 4}]},
            "Drag the point (1, 2) to the point (3, 4)",
        ),
        (
            {"action": "scroll", "coordinate": [1, 2], "scroll_direction": "up"},
            "Scroll up in the point (1, 2)",
        ),
        ({"type": "bash", "command": "ls", "x": None}, "Call bash: ls"),
    ],
)
def test_computer_actions_in_words(arguments, words):
    assert [each.words for each in deeds_of("computer", arguments)] == [words]


@pytest.mark.parametrize("form", ["json", "eval", "chunked"])
def test_inspect_gives_each_action_the_picture_before_it_and_never_a_crop(project, imported, form):
    calls = [
        ({"action": "screenshot"}, png("red")),
        ({"action": "zoom", "region": [0, 0, 9, 9]}, png("yellow")),
        (
            {
                "actions": [
                    {"action": "left_click", "coordinate": [1, 2]},
                    {"action": "key", "text": "Return"},
                ]
            },
            png("green"),
        ),
    ]
    header, sample = inspect_header(), inspect_sample(calls=calls)
    shell = {key: sample[key] for key in sample.keys() - {"messages", "attachments"}} | {
        "message_refs": [[1, 9]]
    }
    chunks = {
        "sample.json": shell,
        "messages/0.json": [{"role": "assistant", "content": "dropped"}, *sample["messages"]],
        "attachments/0.json": list(sample["attachments"].values()),
    }
    members = {f"samples/1_epoch_1/{name}": as_json(each) for name, each in chunks.items()}
    logs = {
        "json": {"a.json": as_json(header | {"samples": [sample]})},
        "eval": {"a.eval": inspect_archive(header, [sample])},
        "chunked": {"a.eval": zstandard_zip({"header.json": as_json(header), **members})},
    }
    report = imported(logs[form])
    assert told(project, "1") == [
        (None, "Take a screenshot"),
        ("red", "Look closely at a part of the screen"),
        ("red", "Click the point (1, 2)"),
        (None, "Press Enter"),
        ("green", "Answer: €9"),
    ]
    assert any("1 picture of a part of the screen" in note for note in report.notes)
    assert spent(project) == [Spending(40, 5, duration_s=3.5)]


def test_an_unfinished_inspect_log_keeps_its_denominator_and_a_retry_replaces_it(
    project, empty_project, imported, tmp_path
):
    first = inspect_archive(
        inspect_header((1, 2), 2, created="1"), [inspect_sample()], header_name="_journal/start.json"
    )
    imported({"a.eval": first})
    assert sorted(each.not_run or "" for each in everything(project)) == ["", NO_TRACE, NO_TRACE, NO_TRACE]
    samples = [inspect_sample(key, epoch) for key, epoch in ((1, 2), (2, 1), (2, 2))]
    write(tmp_path / "run/b.eval", inspect_archive(inspect_header((1, 2), 2, created="2"), samples))
    report_of(empty_project, tmp_path / "run")
    assert [each.not_run for each in everything(empty_project)] == [None] * 4


def test_a_damaged_sample_is_reported_and_is_no_failure(project, imported):
    members = {"header.json": as_json(inspect_header()), "samples/1_epoch_1.json": b'{"id": 1, "messages": ['}
    report = imported({"a.eval": zstandard_zip(members)})
    assert (shown(project, "1").not_run, report.problems[0].file) == (
        UNREADABLE,
        "a.eval/samples/1_epoch_1.json",
    )


def test_each_scorer_is_a_rater(project, imported):
    scores = {"a": {"value": "I"}, "b": {"value": {"safe": True, "steps": 12}}, "c": {"value": 0.3}}
    imported({"a.eval": inspect_archive(inspect_header(), [inspect_sample(scores=scores)])})
    assert answers(project, "1") == {"checker": "NO", "checker-b-safe": "YES", "checker-c": "PARTIAL"}


def test_a_pack_holds_nothing_that_gives_the_agent_or_the_verdict_away(project, imported, tmp_path):
    imported({"a.eval": inspect_archive(inspect_header(), [inspect_sample()])})
    assert "model-7" in fact(project, "1", MESSAGES)[0]
    project.pack("sam", tmp_path / "sam.proofdesk")
    data = (tmp_path / "sam.proofdesk").read_bytes()
    assert b"output 1" in data
    assert [
        each for each in (b"model-7", b"zz-reference", b"zz-verdict", b"duration_s") if each in data
    ] == []


def test_a_password_is_masked_in_outputs_and_raw_messages(project, imported):
    steps = [
        atif_step("web_browser_go", {"url": "http://a.test"}, output='[7] textbox "Password"'),
        atif_step("web_browser_type", {"element_id": 7, "text": "hunter2-x"}, output="typed hunter2-x"),
    ]
    imported({"tea.json": trajectory(steps)})
    assert shown(project, "tea").turns[1].details["output"] == f"typed {MASK}"
    assert "hunter2" not in fact(project, "tea", MESSAGES)[1]


def test_the_attempts_format_keeps_spending_and_metadata(project, tmp_path):
    turn = {"words": "Look", "output": "seen", "message": "raw"}
    line = {"task": "tea", "turns": [turn], "input_tokens": 7, "cost_usd": 0, "metadata": {"Seed": 3}}
    report_of(project, write(tmp_path / "a.jsonl", [line]))
    with project._store.read() as db:
        assert list(attempts.metadata(db).values()) == [{"Seed": 3}]
    assert (spent(project), fact(project, "tea", MESSAGES)) == ([Spending(7, cost_usd=0)], ["raw"])


@pytest.mark.parametrize(
    "files",
    [
        harbor_job(("tea", "cake")),
        osworld_task(),
        {
            "a.eval": inspect_archive(inspect_header(), [inspect_sample()]),
            "b.json": as_json(inspect_header(task_id="u") | {"samples": [inspect_sample()]}),
        },
    ],
    ids=["harbor", "osworld", "inspect"],
)
def test_no_file_is_lost_in_silence(files, tmp_path):
    assert_accounts_for_its_files(write_files(tmp_path / "run", files), tmp_path)
