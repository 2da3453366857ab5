"""BrowserGym's and AgentLab's episodes."""

import pytest

from proofdesk.judge.facts import NOT_RUN
from proofdesk.judge.geometry import Rect
from proofdesk.storage.formats.runs.browsergym_actions import ObservedPage, split_reply
from proofdesk.storage.queries import attempts
from proofdesk.storage.queries.names import named_items
from support.accounting import assert_accounts_for_its_files
from support.browser_runs import SCREENS, data_url, gym_episode, screens_of, write_files
from support.runs import answers, fact, report_of, shown


def names(project):
    with project._store.read() as db:
        return sorted(each.name for each in named_items(db))


def test_the_real_episodes_give_their_true_counts(project, shared_data):
    report = report_of(project, shared_data / "runs" / "browsergym")
    assert (report.format, report.added["attempts"], report.problems) == ("browsergym", 4, [])
    turns = shown(project, "webarena.196").turns
    assert [bool(turn.action) for turn in turns] == [True, True, True, False]
    assert all(turn.screenshot_id for turn in turns)
    assert [turn.words for turn in turns[:2]] == [
        "Click the link “SALES”",
        "Click the link “Orders” (the action failed)",
    ]
    assert len(shown(project, "webarena.4").turns) == 2
    assert fact(project, "webarena.210", NOT_RUN)
    checkboxes = "miniwob.click-checkboxes_7"
    assert [turn.action.kind for turn in shown(project, checkboxes).turns] == ["click", "click"]
    assert [answers(project, each) for each in (checkboxes, "webarena.4")] == [
        {"checker": "YES"},
        {"checker": "NO"},
    ]
    with project._store.read() as db:
        assert (2789, 128) in [
            (each.input_tokens, each.output_tokens) for each in attempts.spending(db).values()
        ]


def test_each_action_has_its_page_target_and_outcome(project, tmp_path):
    actions = [
        "I buy (now).\n```click('7')```",
        "fill('8', 'hunter22')\nclick('404')",
        "click(bid='9')",
        "Hm.",
    ]
    report_of(project, write_files(tmp_path / "study", gym_episode(actions)))
    turns = shown(project, "shop.1").turns
    assert screens_of(turns) == [0, 1, None, 2, 3, 4]
    assert (turns[0].words, turns[0].action.rect) == ("Click the button “Buy”", Rect(10, 20, 30, 10))
    assert turns[0].reasoning == "Thought 0 of [agent].\nI buy (now)."
    assert "hunter22" not in repr(turns)
    assert (turns[2].words, turns[2].details["output"]) == (
        "Click element [404] (the action failed)",
        "Timeout",
    )
    assert (turns[3].words, turns[3].action.rect) == ("Click the link “Far below”", None)
    assert turns[4].action is None


def test_targets_follow_a_picture_in_device_pixels(project, tmp_path):
    report_of(
        project, write_files(tmp_path / "s", gym_episode(["click('7')", "mouse_click(5, 6)"], page_width=100))
    )
    click, mouse, _ = shown(project, "shop.1").turns
    assert (click.action.rect, mouse.action.point) == (Rect(20, 40, 60, 20), (10, 12))


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("send_msg_to_user('It\\'s (about) click(\"7\")')", ['Answer: It\'s (about) click("7")']),
        ('send_msg_to_user("""a\nb""")', ["Answer: a\nb"]),
        ("# click('1')\ndblclick('2', modifiers=['Shift'])", ["Double-click element [2] with Shift held"]),
        ("select_option('3', ['a', 'b']); scroll(0, -5)", ["Choose “a, b” in element [3]", "Scroll up"]),
        ("drag_and_drop('1', '2')", ["Drag element [1] to element [2]"]),
        ("report_infeasible('No shop')", ["Say that the task cannot be done: No shop"]),
        ("tab_focus(1)\nlook_up(q='x')", ["Go to tab 1", "Call look_up: x"]),
        ("click(open('x').read)", []),
    ],
)
def test_calls_are_found_as_browsergym_finds_them(reply, words):
    assert [ObservedPage({}, None).deed(call)[1] for call in split_reply(reply)[0]] == words


def test_a_study_keeps_what_never_ran_and_drops_what_was_run_again(project, tmp_path):
    done = gym_episode(["noop()"])
    files = done | {f"_{name}": data for name, data in done.items()}
    files |= gym_episode([], agent={"agent_name": "Other"}) | gym_episode(["noop()"], task="wob.tap", seed=1)
    files |= gym_episode(["noop()"], task="wob.tap", seed=2, goal="Tap twice.")
    report = report_of(project, write_files(tmp_path / "2025-01-02_03-04-05_tidy_on_shop_1", files))
    assert (report.added["attempts"], report.added["tasks"], report.problems) == (4, 3, [])
    assert any("1 episode that the harness put aside" in note for note in report.notes)
    assert fact(project, next(name for name in names(project) if "Other" in name), NOT_RUN)


def test_the_flags_that_each_benchmark_sets_make_no_other_system(project, tmp_path):
    for task in ("shop.1", "wob.1"):
        flags = {"flags": {"obs": {"use_html": task == "wob.1"}}}
        project.import_(write_files(tmp_path / task, gym_episode(["noop()"], task=task, agent=flags)))
    assert project.status()["systems"] == 1


def test_a_goals_picture_is_shown_first_and_its_temporary_path_is_not(project, tmp_path):
    goal = [
        {"type": "text", "text": "Input image 1/1 below (local path: '/tmp/x1.png', url: 'a')"},
        {"type": "image_url", "image_url": {"url": data_url(SCREENS[5])}},
    ]
    report_of(project, write_files(tmp_path / "s", gym_episode(["noop()"], goal=goal)))
    assert screens_of(shown(project, "shop.1").turns) == [5, 0, 1]
    assert "/tmp" not in repr(shown(project, "shop.1"))


def test_open_ended_goals_are_tasks_of_their_own_with_no_verdict(project, tmp_path):
    for goal in ("Tea", "Milk"):
        write_files(
            tmp_path / "runs" / goal, gym_episode(["noop()"], task="openended", goal=goal, cum_reward=0)
        )
    report = report_of(project, tmp_path / "runs")
    assert (len(set(names(project))), report.added["judgments"], report.problems) == (2, 0, [])


def test_a_lost_step_moves_no_picture(project, tmp_path):
    files = gym_episode(["click('7')", "go_back()", "click('7')"])
    kept = {name: data for name, data in files.items() if not name.endswith(("/step_1.pkl.gz", "_2.png"))}
    assert len(report_of(project, write_files(tmp_path / "s", kept)).problems) == 2
    assert screens_of(shown(project, "shop.1").turns) == [0, 1, None, 3]


def test_it_accounts_for_its_files(tmp_path):
    assert_accounts_for_its_files(write_files(tmp_path / "s", gym_episode(["click('7')"])), tmp_path)
