import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from proofdesk import open_project
from proofdesk.app.cli.root import root
from support.runs import png, shown, write, write_case, write_task_file


def run(*arguments):
    return CliRunner().invoke(root, list(map(str, arguments)), catch_exceptions=False)


def test_a_dry_run_reports_what_the_import_then_does_and_creates_nothing(tmp_path):
    file, project = (
        write(tmp_path / "in.csv", "item,a,b\n1,ok,NA\n2,NO,NO\n"),
        tmp_path / "new/study.proofdesk",
    )
    command = ["import", project, file, "--missing", "NA", "--map", "ok=YES", "--json"]

    preview = json.loads(run(*command, "--dry-run").stdout)
    assert not project.parent.exists()
    report = json.loads(run(*command).stdout)

    assert preview == {**report, "dry_run": True}
    assert report["added"] == json.loads(run("status", project, "--json").stdout)
    assert json.loads(run(*command).stdout)["already_there"]["judgments"] == 3
    written = json.loads(run("export", project, tmp_path / "out.csv", "--format", "labels", "--json").stdout)
    assert (written["rows"], written["judgments"]) == (4, 3)


def test_a_run_and_its_labels_import_once_on_every_database(location, tmp_path):
    write_task_file(tmp_path / "run/test.jsonl")
    write_case(tmp_path / "run", 1, 0, ["Thought: a\0b\nAction: Click [1]", "Action: ANSWER; YES\0"])
    labels = write(tmp_path / "a.csv", "item,a\n000001_0,NO\nother,YES\n")
    for expected in ([2, 2], [0, 0]):
        reports = [run("import", location, path, "--json").stdout for path in (tmp_path / "run", labels)]
        assert [json.loads(each)["added"]["judgments"] for each in reports] == expected
    assert json.loads(run("export", location, tmp_path / "out.csv", "--json").stdout)["rows"] == 4


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "item,rater,value\n1,a,YES\n2,a,eh\n", [], "line 3"),
        ("a.csv", "", [], "no row names the columns"),
        ("a.csv", "item,rater,value\n", [], "Nothing in a.csv can be imported"),
        ("a.csv", "item,value\n1,YES\n", [], "--rater"),
        ("a.csv", "item,a\n1,YES\n", ["--format", "webvoyager"], "Nothing in a.csv can be imported"),
        ("a.csv", "item,a\n1,YES\n", ["--format", "nope"], "The formats are"),
        ("a.csv", "item,a\n1,YES\n", ["--encoding", "nope"], "not an encoding"),
        ("a.csv", "item,a\n1,YES\n", ["--map", "nope"], "WORD=LABEL"),
        ("a.xlsx", "PK\x03\x04 cut", [], "not a whole zip archive"),
        ("a.zip", "PK\x03\x04 cut", [], "not a whole zip archive"),
        ("a.bin", "?", [], "is recognised"),
    ],
)
def test_a_failed_import_says_why_and_leaves_no_project(tmp_path, name, content, options, message):
    result = run("import", tmp_path / "study.proofdesk", write(tmp_path / name, content), *options)
    assert result.exit_code != 0 and message in result.stderr
    assert [each.name for each in tmp_path.iterdir()] == [name]


def test_an_export_never_replaces_the_project_or_a_folder(tmp_path):
    project = tmp_path / "study"
    run("import", project, write(tmp_path / "a.csv", "item,a\n1,YES\n"))
    assert run("export", project, project).exit_code == run("export", project, tmp_path).exit_code == 1
    assert "Its raters: a" in run("export", project, tmp_path / "o.csv", "--rater", "b").stderr
    assert json.loads(run("status", project, "--json").stdout)["judgments"] == 1


def test_odd_names_backslashes_and_a_byte_order_mark_in_an_ascii_locale(tmp_path):
    home = tmp_path / "评测 é #1 100%"
    write(home / "run/img/登录.png", png())
    line = {"task": "登录", "turns": [{"screenshot": "notes\\..\\IMG\\登录.png"}]}
    write(home / "run/notes/a.txt", "")
    write(home / "run/模型.jsonl", json.dumps(line, ensure_ascii=False).encode("utf-8-sig"))
    write(home / "labels.csv", "item,rater,value,note\n登录,é,YES,好\n".encode("utf-8-sig"))
    project = home / "研究.proofdesk"
    ascii_locale = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    script = "import sys; from proofdesk.main import main; main()"

    for command in (
        ["import", project, home / "run/模型.jsonl"],
        ["import", project, home / "labels.csv"],
        ["export", project, home / "出.csv", "--rater", "é"],
    ):
        subprocess.run([sys.executable, "-c", script, *command], env=ascii_locale, check=True, cwd=tmp_path)

    assert "登录|模型,登录,模型,é,human,outcome,YES,好" in (home / "出.csv").read_text("utf-8")
    with open_project(project) as opened:
        assert shown(opened, "登录").turns[0].screenshot_id


def test_importing_and_exporting_never_load_qt(tmp_path):
    write(tmp_path / "pages/a.png", png())
    script = (
        "import sys, proofdesk; p = proofdesk.open_project('s', create=True); p.import_('pages'); "
        "p.export('o.csv'); sys.exit('PySide6' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
