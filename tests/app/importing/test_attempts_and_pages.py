import re
from pathlib import Path

import pytest

from proofdesk import ProofdeskError
from proofdesk.judge.facts import CLOSING
from proofdesk.judge.geometry import Rect
from proofdesk.judge.golden import GOLDEN
from proofdesk.judge.pages import Action
from proofdesk.storage.queries import evidence, facts
from support.runs import answers, fact, png, report_of, shown, site_of, write

PER_TURN = 'name = "repair"\n[questions.fixed]\nper = "turn"\ntype = "scale"\nrange = [0, 2]\n'


def test_the_manuals_examples_import(project, tmp_path):
    manual = (Path(__file__).parents[3] / "docs/formats.md").read_text("utf-8")
    lines, labels = re.findall(r"```(?:jsonl|csv)\n(.*?)```", manual, re.DOTALL)
    for name in ("1.png", "2.png", "3.png", "shop/index.html", "cart.html"):
        write(tmp_path / "a" / name, png() if name.endswith("png") else "<p>Tea")

    report = report_of(project, write(tmp_path / "attempts.jsonl", lines))
    project.import_(write(tmp_path / "labels.csv", labels))

    assert (report.format, report.problems, report.notes) == ("attempts", [], [])
    assert [turn.words for turn in shown(project, "price").turns] == ["Click “Green”", "Answer: €9"]
    assert shown(project, "price").turns[0].action == Action("click", selector="#green", point=(120, 48))
    assert fact(project, "cart_0", CLOSING) == "It counts 1. YES"
    assert answers(project, "cart_0|agent-a") == {"rater-1": "YES", "judge": "PARTIAL"}
    assert project.status()["items"] == 3


def test_bad_lines_are_listed_and_later_lines_inherit_their_task(project, tmp_path):
    action = '{"kind": "click", "rect": {"x": 1, "y": 2, "w": 3, "H": 4, "top": 2}}'
    lines = [
        '{"task": 7, "instruction": "Go.", "system": "a", "checks": [{"instruction": "Look."}], "colour": 1}',
        f'{{"task": "7", "system": "b", "checks": [{{"turns": [{{"action": {action}}}]}}]}}',
        '{"task": "7", "instruction": "Stop.", "system": "c"}',
        '{"task": "8", "turns": [{"action": {"kind": "jump"}}]}',
        '{"task": "9", ',
        "[]",
        '{"task": "7", "system": "b"}',
        '{"task": "10", "site": "../outside.html"}',
    ]
    write(tmp_path / "outside.html", "secret")

    report = report_of(project, write(tmp_path / "in/run.jsonl", "\n".join(lines)))

    causes = {each.line: each.cause for each in report.problems}
    assert sorted(causes) == [3, 4, 5, 6, 7, 8] and report.left_out == 6
    assert causes[4].startswith("turns.0.action.kind: ") and "outside the chosen folder" in causes[8]
    assert "“colour”" in report.notes[0] and "“top”" in report.notes[1]
    seen = shown(project, "7_0|b")
    assert (seen.task.instruction, seen.instruction, seen.turns[0].action.rect) == (
        "Go.",
        "Look.",
        Rect(1, 2, 3, 4),
    )


def test_a_protocol_in_the_file_makes_items_at_its_level(project, tmp_path):
    write(tmp_path / "repair.toml", PER_TURN)
    turns = [{"site": write(tmp_path / f"zz-{n}.html", f"v{n}").name} for n in range(2)]
    file = write(
        tmp_path / "a.jsonl", [{"task": "t", "benchmark": "fix", "protocol": "repair.toml", "turns": turns}]
    )

    preview, report = report_of(project, file, dry_run=True), report_of(project, file)

    assert preview.added == report.added and report.added["items"] == project.status()["items"] == 3
    assert site_of(project, "t@1").files == {"index.html": b"v0"}


def test_a_task_keeps_its_first_golden_page(project, tmp_path):
    pages = [write(tmp_path / f"{name}.html", name).name for name in "ab"]
    lines = [{"task": "t", "system": page, "golden": page} for page in pages]
    assert [each.line for each in report_of(project, write(tmp_path / "a.jsonl", lines)).problems] == [2]
    with project._store.read() as db:
        (site_id,) = facts.values(db, GOLDEN).values()
        assert evidence.site(db, site_id).files == {"index.html": b"a"}


def test_the_users_protocol_is_checked_before_anything_is_written(project, tmp_path):
    write(tmp_path / "pages/a.html", "a")
    with pytest.raises(ProofdeskError, match=r"mine\.toml, line 4"):
        project.import_(
            tmp_path / "pages", protocol=write(tmp_path / "mine.toml", PER_TURN.replace("scale", "x"))
        )
    assert project.status()["items"] == 0


def test_real_pages_come_with_their_prompts_and_pictures(project, shared_data):
    assert report_of(project, shared_data / "gpt5-generated-pages").added["items"] == 8
    assert report_of(project, shared_data / "design2code").added["items"] == 6
    assert "Enable Todo → Doing → Done" in shown(project, "tiny-kanban").instruction
    assert set(site_of(project, "8659|design2code").files) == {"index.html", "rick.jpg"}


def test_a_mixed_folder(project, tmp_path):
    files = {
        "home.html": '<img src="art/logo.png">',
        "home.png": png(),
        "home.txt": "Make a home page.",
        "art/logo.png": png(),
        "lone.png": png("blue"),
        "broken.png": "no picture",
        "app/package.json": "{}",
        "app/dist/index.html": "built",
        "unbuilt/package.json": "{}",
        "walk/step10.png": png("green"),
        "walk/step9.png": png("blue"),
    }
    for name, content in files.items():
        write(tmp_path / "agent" / name, content)

    report = report_of(project, tmp_path / "agent")

    good = dict.fromkeys(("home", "lone", "app", "walk"), "present")
    assert report.cases == {"agent": {**good, "broken": "unreadable", "unbuilt": "unreadable"}}
    assert (shown(project, "home").instruction, len(shown(project, "home").turns)) == ("Make a home page.", 1)
    assert shown(project, "walk").turns[0].screenshot_id == shown(project, "lone").turns[0].screenshot_id


def test_subfolders_with_the_same_tasks_are_systems(project, tmp_path):
    for system in ("zz-one", "zz-two"):
        write(tmp_path / "all" / system / "todo.html", f'<link href="../shared.css">{len(system)}')
    write(tmp_path / "all/shared.css", "p {}")
    tasks = write(tmp_path / "tasks.jsonl", [{"id": "todo", "instruction": "A to-do list."}])

    project.import_(tmp_path / "all", tasks=tasks)

    seen, site = shown(project, "todo|zz-two"), site_of(project, "todo|zz-two")
    assert (seen.instruction, set(site.files)) == ("A to-do list.", {"index.html", "shared.css"})
    assert "zz-" not in repr(seen) + site.entry
