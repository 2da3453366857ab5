import json
import re

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from proofdesk import open_project
from proofdesk.app.benchmarks.webgen.tester.marks import Mark
from proofdesk.app.benchmarks.webgen.tester.moves import STEP_SCHEMA, read_decision, read_move
from proofdesk.app.benchmarks.webgen.tester.view import Ruler, WindowView
from proofdesk.app.cli.root import root
from proofdesk.app.replay.script import script_to
from proofdesk.judge.errors import ProofdeskError
from proofdesk.judge.facts import CLOSING
from proofdesk.judge.geometry import Rect
from proofdesk.judge.pages import Viewport
from proofdesk.judge.records import Item
from proofdesk.storage.queries import evidence, facts
from proofdesk.storage.rows import get_all
from support.judging import answers
from support.model_server import Raw, server  # noqa: F401
from support.site_testing import answer, follow, on, write_order

MARKS = [Mark(kind, "Name", "", "#a", (5, 5), Rect(0, 0, 10, 10)) for kind in ("button", "textbox", "select")]
VIEW = WindowView(None, MARKS, Ruler(Viewport(), (1000, 1000)))


@pytest.fixture
def project(tmp_path, server):  # noqa: F811
    with open_project(tmp_path / "study.proofdesk", create=True) as opened:
        opened.add_judge("local", provider="openai", model="m", base_url=server.url, retries=0, concurrency=1)
        opened.server = server
        yield opened


def traces(project):
    with project._store.read() as db:
        items = sorted(get_all(db, Item), key=lambda item: item.sort_key)
        return [evidence.of_item(db, item.id) for item in items if item.level == "check"]


def test_one_command_works_a_real_board_to_each_verdict(project, tmp_path, shared_data):
    cases = [("Add a card", "It is listed"), ("Set a priority", "It is kept"), ("Export", "A file is saved")]
    sites, tasks = write_order(tmp_path, shared_data, cases, absent_sites=1)

    def sees_the_card(asked):
        before, after = (text.count("Delete") for text in (project.server.asked[0].text, asked.text))
        return answer("YES" if after == before + 1 else "NO")

    scripts = {
        "Add a card": [on("Quick add", "type", text="Water plants", enter=True), sees_the_card],
        "Set a priority": [
            on("Priority", "type", text="Priority: High"),
            lambda asked: answer("PARTIAL" if "shows Priority: High" in asked.text else "NO"),
        ],
        "Export": [
            on("Compact", "click"),
            {"action": "scroll", "text": "down"},
            {"finished": True, "verdict": "NO"},
        ],
    }
    follow(project.server, scripts)
    command = ["test-sites", str(tmp_path / "study.proofdesk"), str(sites), "--tasks", str(tasks)]
    command += ["--judge", "local", "--steps", "2"]
    assert "pass --yes" in CliRunner().invoke(root, command).output and not project.server.asked
    command.append("--yes")

    result = json.loads(CliRunner().invoke(root, [*command, "--json"], catch_exceptions=False).stdout)

    assert [each.value for each in answers(project._store)] == ["YES", "PARTIAL", "NO", 4]
    assert [each.details.get("forced") for each in answers(project._store)[:3]] == [False, False, True]
    assert (result["accuracy"]["value"], result["appearance"]["value"]) == (37.5, 2)
    scores = project.scores(rater="local-tester")["systems"]["boards"]
    assert (scores["accuracy"]["value"], scores["appearance"]["value"]) == (37.5, 2)
    added = traces(project)[0]
    typed, pressed, ended = added.turns
    assert (typed.action.selector, pressed.action.text, ended.words) == ("#newTitle", "Enter", "End the test")
    assert typed.action.rect.contains(*typed.action.point)
    assert script_to(added, 2).actions == (typed.action, pressed.action)
    assert "YES" not in repr(added)
    with project._store.read() as db:
        closing = facts.current(db, added.item.id, CLOSING)
    assert closing.hidden
    assert closing.value.endswith("Verdict: YES")

    calls = len(project.server.asked)
    assert "37.5" in CliRunner().invoke(root, command).stdout
    assert len(project.server.asked) == calls


def test_running_out_of_steps_is_no_verdict_on_the_site(project, tmp_path, shared_data):
    endings = {"Silent": {"verdict": "NO"}, "Halfway": {"finished": False, "verdict": "PARTIAL"}}
    sites, tasks = write_order(tmp_path, shared_data, [(name, "") for name in endings])
    follow(project.server, {name: ["nonsense", ending] for name, ending in endings.items()})

    accuracy = project.test_sites(sites, tasks=tasks, judge="local", steps=1)["accuracy"]

    assert (accuracy["NO"], accuracy["PARTIAL"], accuracy["left_out"]) == (0, 0, 2)
    assert all(each.note.startswith("Its steps ran out.") for each in answers(project._store)[:2])


def test_nonsense_and_faults_are_failures_that_can_be_taken_up_again(project, tmp_path, shared_data):
    sites, tasks = write_order(tmp_path, shared_data, [(name, "") for name in ("Slips", "Babbles", "Breaks")])
    nonsense = ["YES YES YES", {"action": "click", "mark": 999}, {"action": "answer", "reason": "YES"}]
    scripts = {
        "Slips": [*nonsense[:2], answer("YES")],
        "Babbles": [on("Compact", "click"), *nonsense, answer("PARTIAL")],
        "Breaks": [Raw(500, {"error": {"message": "Overheated"}}), answer("YES")],
    }
    follow(project.server, scripts)

    result = project.test_sites(sites, tasks=tasks, judge="local")

    assert "there is no mark 999" in project.server.asked[2].text
    assert [each.status for each in answers(project._store)[:3]] == ["answered", "failed", "failed"]
    assert result["failures"] == {"invalid": 1, "error": 1}
    assert (result["accuracy"]["NO"], result["accuracy"]["value"]) == (0, None)
    assert result["accuracy"]["bounds"] == pytest.approx([100 / 3, 100])

    again = project.test_sites(sites, tasks=tasks, judge="local", retry_failed=True)

    assert (again["calls"], again["accuracy"]["value"]) == (2, pytest.approx(250 / 3))
    assert [turn.action.kind for turn in traces(project)[1].turns] == ["click", "answer"]


def test_a_folder_without_sites_is_explained(project, tmp_path, shared_data):
    _, tasks = write_order(tmp_path, shared_data, [("Look", "")])
    with pytest.raises(ProofdeskError, match=r"such as 000001/index\.html"):
        project.test_sites(tmp_path, tasks=tasks, judge="local")


POINTS = st.fixed_dictionaries({"x": st.integers(-9, 1200), "y": st.floats(0, 1000)})


@given(
    st.fixed_dictionaries(
        {"action": st.sampled_from(STEP_SCHEMA["properties"]["action"]["enum"])},
        optional={
            "mark": st.sampled_from([None, 0, 1, 2, 3, 1.5, True]),
            "onto": st.sampled_from([None, 1, 9]),
            "point": POINTS,
            "path": st.lists(POINTS),
            "text": st.sampled_from([None, "", "down", "Control + z", " ", "\0"]),
            "file": st.sampled_from([None, "a.csv", "../a.pdf", "a.xlsx", "a"]),
            "verdict": st.sampled_from([None, "YES", "yes"]),
        },
    ).map(json.dumps)
    | st.text()
)
def test_any_reply_is_a_move_or_a_complaint(text):
    try:
        move = read_move(text, VIEW)
    except ProofdeskError:
        return
    assert bool(move.actions) != bool(move.verdict)
    points = [point for action in move.actions for point in (action.point, *action.path) if point]
    assert all(0 <= x < 1280 and 0 <= y < 800 for x, y in points)


def test_an_action_is_no_decision():
    with pytest.raises(ProofdeskError, match="needs a verdict"):
        read_decision('{"action": "click", "mark": 1, "verdict": "NO"}')


def test_it_follows_a_link_goes_back_waits_and_scrolls(project, tmp_path):
    (site := tmp_path / "shops" / "000001").mkdir(parents=True)
    (site / "index.html").write_text('<a href="more.html">More</a><p style="margin: 900px 0"><button>Deep')
    (site / "more.html").write_text("<button>Elsewhere</button>")
    tasks = tmp_path / "test.jsonl"
    tasks.write_text(json.dumps({"id": "1", "instruction": "A shop", "ui_instruct": [{"task": "Roam"}]}))
    moves = [
        on("More", "click"),
        {"action": "back"},
        {"action": "wait"},
        {"action": "scroll", "text": "down"},
    ]
    follow(project.server, {"Roam": [*moves, answer("YES")]})

    project.test_sites(site.parent, tasks=tasks, judge="local")

    marked = [re.findall(r"(?m)^\[\d+\] \w+ “(\w+)”", asked.text) for asked in project.server.asked[:5]]
    assert marked == [["More"], ["Elsewhere"], ["More"], ["More"], ["Deep"]]
