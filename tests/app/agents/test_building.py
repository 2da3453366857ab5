import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from proofdesk import ProofdeskError
from proofdesk.app.results.analyst import Analyst
from proofdesk.judge.facts import AGENT_SETTINGS
from proofdesk.judge.ids import content_id
from proofdesk.judge.records import System
from proofdesk.storage.queries import facts
from proofdesk.storage.writing import write_files
from support.agents import edit, page, shown, task_file, turns
from support.commands import run
from support.harnesses import harbor_job
from support.model_server import Raw, success
from support.reference_sets import write_evaluation, write_tasks


def test_one_shot_keeps_a_page_or_a_failed_turn_and_never_asks_twice(project, server, tmp_path):
    server.script(page("<h1>Tea</h1>"), "As M, I would rather not.")
    command = ("agent", "run", tmp_path / "study.proofdesk", "one-shot", "--model", "m", "--yes", "--json")

    result = run(*command, "--tasks", task_file(tmp_path, "Sell tea", "Sell hats"))

    assert (result["system"], result["finished"], result["failed_turns"]) == ("m (one shot)", 2, 1)
    assert [asked.text.splitlines()[-1] for asked in server.asked] == ["Sell tea", "Sell hats"]
    (tea, files), (hats, nothing) = shown(project)
    assert (tea.turns[0].reasoning, files) == (
        "Here it is.",
        {"index.html": b"<!doctype html><body><h1>Tea</h1></body>"},
    )
    assert (nothing, "no HTML page" in hats.turns[0].details["failure"]) == (None, True)
    assert hats.turns[0].reasoning == "As [agent], I would rather not."
    assert (run(*command)["cached"], len(server.asked)) == (2, 2)
    run("verify", tmp_path / "study.proofdesk")
    with pytest.raises(ProofdeskError, match="other settings"):
        project.run_agent(model="m", max_tokens=5)


def test_a_system_keeps_its_colour_when_others_are_imported_run_or_renamed(project, server, tmp_path):
    def import_(*names):
        table = tmp_path / f"{names[0]}.csv"
        table.write_text("item,system,rater,value\n" + "".join(f"t|{n},{n},ann,YES\n" for n in names))
        project.import_(table)

    def colours(*names):
        return [Analyst(project._store, ()).system_colours.of(name) for name in names]

    server.reply = lambda asked: page("Tea")
    import_("z", "y")
    project.run_agent(model="m", tasks=task_file(tmp_path, "Sell tea"))
    before = colours("z", "y", "m (one shot)")
    import_("b")
    project.rename(system="z", to="a")
    *after, added = colours("a", "y", "m (one shot)", "b")
    assert after == before and len({*after, added} - {None}) == 4


def test_nobody_is_asked_to_build_a_page_for_a_harness_s_errand(project, tmp_path):
    write_files(tmp_path / "job", harbor_job())
    project.import_(tmp_path / "job")
    with pytest.raises(ProofdeskError, match="no task to build"):
        project.run_agent(model="m")


def test_an_edited_function_is_not_the_same_system(project, tmp_path):
    def first(folder, instruction):
        raise ValueError("first")

    def edited(folder, instruction):
        raise ValueError("edited")

    tasks = task_file(tmp_path, "Sell tea")
    project.run_agent(agent=first, name="mine", tasks=tasks)
    assert project.run_agent(agent=first, name="mine")["cached"] == 1
    with pytest.raises(ProofdeskError, match="other settings"):
        project.run_agent(agent=edited, name="mine")
    with project._store.write() as db:  # as format 0001 has it
        facts.revise(db, System.of("mine (one shot)").id, AGENT_SETTINGS, content_id("function"))
    assert project.run_agent(agent=edited, name="mine")["cached"] == 1


def test_refining_shows_references_screenshot_and_errors_until_done(project, server, tmp_path):
    write_tasks(tmp_path / "set")
    write_evaluation(tmp_path / "set" / "evaluation")
    project.import_(tmp_path / "set")
    before = project.status()
    broken = "<style>body{background:#f00}</style><script>packBags()</script>"
    server.script(page(broken), edit("absent", "x"), edit("packBags()", ""), "DONE")

    result = project.run_agent(strategy="refine", model="m", rounds=5)

    first, second, _, last = server.asked
    assert (len(first.pictures), "Reference A" in first.text) == (3, True)
    assert second.pictures[3].convert("RGB").getpixel((9, 9)) == (255, 0, 0)
    assert "packBags is not defined" in second.text
    assert "packBags" not in last.text
    made = [turn for turn in turns(project) if turn.words.startswith(("Write", "Look"))]
    assert ([bool(turn.site_id) for turn in made], result["failed_turns"]) == ([True, False, True, True], 1)
    assert project.status()["items"] == 2 * before["items"] > 0  # as many as the imported attempt has


def test_a_failed_last_round_hands_in_the_page_before_it(project, server, tmp_path):
    server.script(page("<h1>Tea</h1>"), Raw(200, success("openai", page("<h1>Cut"), "length")))

    project.run_agent(strategy="refine", model="m", rounds=1, tasks=task_file(tmp_path, "Sell tea"))

    written, failed, handed_in = turns(project)
    assert (failed.site_id, handed_in.site_id) == (None, written.site_id)
    assert failed.details["failure"] == "The reply was cut off. The run allows 16,384 tokens."


def test_webgen_tasks_bring_their_test_cases(project, server, shared_data):
    server.reply = lambda asked: page("<p>x</p>")

    project.run_agent(model="m", tasks=shared_data / "webgen-bench" / "test.jsonl", limit=1, repeats=2)

    found = shown(project)
    assert {(each.item.benchmark, each.item.level) for each, _ in found} == {
        ("webgen-bench", "check"),
        ("webgen-bench", "attempt"),
    }
    assert (len(server.asked), all(files for _, files in found)) == (2, True)


def test_a_killed_run_goes_on_without_repeating_a_stored_call(project, server, tmp_path):
    server.reply = lambda asked: page(f"<p>Draft {len(server.asked)}</p>")
    server.hold_after(2)
    command = ["agent", "run", tmp_path / "study.proofdesk", "refine", "--model", "m", "--yes"]
    command += ["--tasks", task_file(tmp_path, "Sell tea")]
    with subprocess.Popen([Path(sys.executable).with_name("proofdesk"), *command]) as process:
        try:
            server.wait_for(3)
        finally:
            process.kill()
    assert (len(turns(project)), shown(project)) == (2, [])
    server.released.set()

    assert run(*command, "--json")["calls"] == 2
    assert (len(server.asked), len(turns(project))) == (5, 4)
    assert server.asked[3].body == server.asked[2].body


def test_an_outage_or_the_cap_leaves_attempts_open(project, server, tmp_path):
    server.reply = lambda asked: page("<p>x</p>")
    server.script(Raw(500, "down"))
    options = {"model": "m", "tasks": task_file(tmp_path, "a", "b", "c")}

    capped = project.run_agent(**options, cap=1.5)

    assert (capped["finished"], capped["remaining"], capped["stopped"], capped["cost"]) == (1, 2, "cap", 1)
    assert (project.run_agent(**options)["finished"], len(turns(project))) == (2, 3)
    assert all(turn.site_id for turn in turns(project))


def test_the_checks_in_a_task_file_become_items(project, server, tmp_path):
    server.reply = lambda asked: page("<p>x</p>")
    file = tmp_path / "checked.jsonl"
    file.write_text('{"id": "tea", "instruction": "Sell tea", "checks": ["Has a cart", "Shows prices"]}')

    project.run_agent(model="m", tasks=file)

    assert [each.item.level for each, _ in shown(project)] == ["check", "check"]


MENU = """<style>#open { display: none } @media (width < 500px) { #open { display: block } }</style>
<button id=open onclick="document.body.style.background = '#00f'; slide()">Menu</button>"""


def test_refining_can_resize_and_click_before_it_edits(project, server, tmp_path):
    tries = ["CLICK #open", "It is for phones.\n```\nRESIZE 390 844\nCLICK text=Menu\n```"]
    server.script(page(MENU), *tries, edit("; slide()", ""), Raw(500, "down"), "DONE")
    options = {"strategy": "refine", "model": "m", "tasks": task_file(tmp_path, "A menu")}

    assert project.run_agent(**options)["remaining"] == 1
    assert project.run_agent(**options)["finished"] == 1

    _, looked, missed, clicked, *_ = server.asked
    assert "slide is not defined" not in looked.text
    assert "Click #open (not done" in missed.text
    assert "slide is not defined" in clicked.text
    window = clicked.pictures[-1].convert("RGB")
    assert (window.size, window.getpixel((200, 400))) == ((390, 844), (0, 0, 255))
    ((shown_item, files),) = shown(project)
    assert [turn.words.split()[0] for turn in shown_item.turns] == [
        *("Write", "Click", "Resize", "Click", "Look", "Look", "Look")
    ]
    assert all(turn.screenshot_id for turn in shown_item.turns[1:5])
    assert (b"slide" in files["index.html"], len(server.asked)) == (False, 6)


PROJECT = {
    "package.json": '{"scripts": {"build": "node build.js"}}',
    "build.js": """const fs = require("fs"); fs.mkdirSync("dist");
fs.writeFileSync("dist/index.html", `<h1>${require("./src/word.js").toUpperCase()}</h1>`);""",
    "src/word.js": "module.exports = 'tea';",
}
needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")


@needs_npm
def test_a_model_s_npm_project_is_built_and_edited_as_source(project, server, tmp_path):
    written = "\n".join(f"```js {path}\n{text}\n```" for path, text in PROJECT.items())
    server.script(written, edit("'tea'", "tea"), edit("'tea'", "'hats'"), "DONE")
    tasks = task_file(tmp_path, "Sell")
    options = {"strategy": "refine", "model": "m", "tasks": tasks, "npm": True}
    assert "your rights" in project.preview_agent(**options)["summary"]

    result = project.run_agent(**options)

    assert (result["system"], result["failed_turns"]) == ("m (refine, npm)", 1)
    assert "tea is not defined" in server.asked[2].text
    assert ("'hats'" in server.asked[3].text, "HATS" in server.asked[3].text) == (True, False)
    assert shown(project)[0][1]["index.html"] == b"<h1>HATS</h1>"


@needs_npm
@pytest.mark.parametrize("npm", [False, True])
def test_your_own_agent_s_project_is_built_only_with_consent(project, tmp_path, npm):
    def agent(folder, instruction):
        write_files(folder, {path: text.encode() for path, text in PROJECT.items()})

    result = project.run_agent(agent=agent, name="mine", tasks=task_file(tmp_path, "Sell"), npm=npm)

    files = shown(project)[0][1]
    assert (files and files["index.html"]) == (b"<h1>TEA</h1>" if npm else None)
    assert ("--npm" in (result["last_failure"] or "")) != npm
