import shlex
import sys
import threading
from contextlib import suppress

import pytest

from support.agents import shown, task_file, turns


def script(tmp_path, source, *arguments):
    (tmp_path / "agent.py").write_text(f"import os, sys, time\n{source}")
    return shlex.join([sys.executable, str(tmp_path / "agent.py"), *arguments])


def test_a_command_gets_the_instruction_as_one_argument_and_is_not_stored(project, tmp_path):
    (tmp_path / "outside.css").write_text("not the agent's")
    source = (
        "assert sys.stdin.read() == sys.argv[1]\n"
        "open('index.html', 'w').write('<link href=\"../../outside.css\"><p>' + sys.argv[1])\n"
        f"os.symlink({str(tmp_path / 'outside.css')!r}, 'style.css'); print('built')"
    )
    command = script(tmp_path, source, "{instruction}", "--flag-of-mine")

    project.run_agent(agent=command, name="mine", tasks=task_file(tmp_path, "Sell 'tea' & {folder}"))

    [(evidence, files)] = shown(project)
    assert (list(files), evidence.turns[0].reasoning) == (["index.html"], "built")
    assert b"<p>Sell 'tea' & {folder}" in files["index.html"]
    assert not any(b"flag-of-mine" in file.read_bytes() for file in tmp_path.glob("study.proofdesk*"))


def test_what_a_command_prints_gives_away_neither_its_name_nor_a_key(project, tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "zz-0123456789")
    command = script(tmp_path, "sys.exit('Aider 2, model gpt-4o-mini: bad ' + os.environ['SOME_API_KEY'])")

    project.run_agent(agent=command, name="aider", tasks=task_file(tmp_path, "Sell tea"))

    [(evidence, _)] = shown(project)
    assert evidence.turns[0].reasoning == "[agent] 2, model [agent]: bad ••••••••"
    assert "Aider" not in repr(evidence.turns)
    assert not any(b"zz-0123" in file.read_bytes() for file in tmp_path.glob("study.proofdesk*"))


@pytest.mark.parametrize(
    ("source", "limit_s", "why"),
    [
        ("time.sleep(600)", 0.2, "within 0.2 s"),
        ("sys.exit(3)", 60, "status 3"),
        ("pass", 60, "no index.html"),
    ],
)
def test_a_command_that_leaves_no_page_is_a_failed_turn(project, tmp_path, source, limit_s, why):
    tasks = task_file(tmp_path, "Sell tea")

    result = project.run_agent(agent=script(tmp_path, source), name="mine", tasks=tasks, timeout_s=limit_s)

    assert (result["finished"], result["failed_turns"], why in result["last_failure"]) == (1, 1, True)


def test_a_function_may_succeed_raise_or_be_stopped(project, tmp_path):
    stopped = threading.Event()

    def agent(folder, instruction):
        if instruction.startswith("raise"):
            raise KeyError("oops")
        (folder / "index.html").write_text("<p>x</p>")
        try:
            while instruction.startswith("hang"):
                with suppress(Exception):
                    stopped.wait(0.01)
        except SystemExit:
            stopped.set()
            raise

    project.run_agent(agent=agent, name="f", tasks=task_file(tmp_path, "work", "raise", "hang"), timeout_s=2)

    assert stopped.wait(60)
    assert {(turn.details.get("failure"), turn.site_id is None) for turn in turns(project)} == {
        (None, False),
        ("The function raised KeyError('oops').", True),
        ("It did not finish within 2 s.", True),
    }
