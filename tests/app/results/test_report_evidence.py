"""The front of the report, as Chromium shows it."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from proofdesk import ProofdeskError, open_project
from proofdesk.judge.assets import Asset
from proofdesk.judge.pages import Action
from proofdesk.judge.passwords import MASK
from proofdesk.judge.records import Turn
from proofdesk.storage.rows import append
from support.chromium import chromium
from support.runs import png, shown, write
from support.studies import StudyBuilder, synthetic
from support.wrong_turns import import_answers, wrong

MARKUP = '"><img src=x onerror=alert(1)></p><b>{{ 7 * 7 }}'
SECRET = "zz-hunter2-zz"
SQUARE = {"x": 900, "y": 2500, "w": 200, "h": 120}


def long_page():
    image = Image.new("RGB", (1280, 4000), "white")
    ImageDraw.Draw(image).rectangle((900, 2500, 1099, 2619), "blue")
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def type_in_clear(project, name):
    """As a project of an earlier version holds a password."""
    attempt_id, action = shown(project, name).item.attempt_id, Action("type", SECRET, "#password")
    with project._store.write() as db:
        append(db, [Turn("typed", attempt_id, None, 2, f"Type “{SECRET}”", action=action)])


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evidence")
    write(folder / "long.png", long_page())
    write(folder / "short.png", png())
    write(
        folder / "page.html", "<body style='background: lime'><script>document.write(Math.random())</script>"
    )
    tasks = {
        "boxed": {"turns": [{"screenshot": "long.png", "words": MARKUP}, {"screenshot": "short.png"}]},
        "login": {"turns": [{"screenshot": "short.png"}, {"screenshot": "long.png"}]},
        "uncaptured": {"site": "page.html"},
        "passed": {"turns": [{"screenshot": "short.png"}]},
    }
    runs = [{"task": task, "instruction": MARKUP, "system": MARKUP} | its for task, its in tasks.items()]
    with open_project(folder / "study.proofdesk", create=True) as project:
        project.import_(write(folder / "runs.jsonl", runs))
        type_in_clear(project, f"login|{MARKUP}")

        def answer(rater, question, note="", **by_task):
            given = {rater: {(task, MARKUP): value for task, value in by_task.items()}}
            import_answers(project, folder / f"{rater}-{question}.jsonl", given, question, note=note)

        answer("ann", "outcome", f"It typed {SECRET}", login="NO")
        answer("bob", "outcome", MARKUP, boxed="NO", uncaptured="PARTIAL", passed="YES")
        answer("bob", "defects", boxed=[SQUARE | {"label": "Color", "image": Asset.of(long_page()).id}])
        answer("ann", "wrong_turn", login=wrong(1, "looped"))
        answer("j", "outcome", "It looks fine.", boxed="YES", passed="YES")
        project.report(folder / "report.html")
    return folder


@pytest.fixture(scope="module")
def page(study):
    with chromium() as browser:
        opened = browser.new_page(viewport={"width": 1366, "height": 768})
        opened.goto((study / "report.html").as_uri())
        yield opened


def card(page, task):
    return page.locator("article", has=page.locator(f"p > b:text-is('{task}')")).first


def pixels(part):
    return np.asarray(Image.open(io.BytesIO(part.screenshot())).convert("RGB")).astype(int)


def test_a_box_lies_on_what_was_boxed_far_down_a_long_page(page):
    shot = card(page, "boxed").locator(".shot")
    red, _, blue = pixels(shot).transpose(2, 0, 1)
    ys, xs = np.nonzero((blue > 200) & (red < 60))
    frame, box = shot.bounding_box(), shot.locator(".box").bounding_box()
    left, top = box["x"] - frame["x"], box["y"] - frame["y"]
    found = xs.min(), ys.min(), xs.max(), ys.max()
    assert found == pytest.approx((left, top, left + box["width"], top + box["height"]), abs=4)
    assert "bob: Color" in card(page, "boxed").inner_text()


def test_users_text_stays_text_and_a_password_stays_masked(page, study):
    assert card(page, "boxed").inner_text().count(MARKUP) == 3  # the action, the task and the note
    assert page.locator("img:not([src^='data:']), script").count() == 0
    assert f"It typed {MASK}" in card(page, "login").inner_text()
    assert SECRET not in (study / "report.html").read_text("utf-8")


def test_a_screenshot_from_after_a_password_is_left_out(tmp_path):
    write(tmp_path / "shown.png", png())
    typing = {"action": {"kind": "type", "selector": "#password", "text": SECRET}}
    run = {"task": "login", "system": "a", "turns": [typing, {"screenshot": "shown.png"}]}
    with open_project(tmp_path / "study.proofdesk", create=True) as project:
        project.import_(write(tmp_path / "runs.jsonl", [run]))
        import_answers(project, tmp_path / "ann.jsonl", {"ann": {("login", "a"): "NO"}}, "outcome")
        project.report(tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text("utf-8")
    assert "could show a password" in html and "image/webp" not in html


def test_a_failure_is_shown_at_its_wrong_turn_and_a_pass_is_not_shown(page):
    said = card(page, "login").inner_text()
    assert "Turn 1 of 3" in said
    assert "looped" in said
    assert card(page, "passed").count() == 0
    assert "3 of 4 items fell short" in page.locator("#summary").inner_text()
    assert page.locator(".tasks tbody b").all_inner_texts() == ["boxed", "login", "uncaptured", "passed"]


def test_a_page_without_a_capture_is_pictured_alike_each_time(page, study):
    assert pixels(card(page, "uncaptured").locator("img"))[-9, -9] == pytest.approx((0, 255, 0), abs=8)
    with open_project(study / "study.proofdesk") as project:
        project.report(study / "again.html")
    assert (study / "again.html").read_bytes() == (study / "report.html").read_bytes()


def test_the_summary_of_many_systems_fits_one_screen(page, tmp_path):
    names = [f"a-rather-long-name-of-model-{number}" for number in range(11)]
    with open_project(
        synthetic(tmp_path / "s.proofdesk", tasks=4, cases=1, systems=names, people=1, judges=["j"])
    ) as project:
        project.report(tmp_path / "many.html", examples=0)
    other = page.context.browser.new_page(viewport={"width": 1366, "height": 768})
    other.goto((tmp_path / "many.html").as_uri())
    assert other.evaluate("summary.getBoundingClientRect().bottom") <= 768
    assert other.locator("article").count() == 0


def test_the_worst_error_is_the_widest_and_locked_tasks_show_none(tmp_path):
    study, answers = StudyBuilder(tmp_path / "s.proofdesk"), {}
    for task in range(12):
        person, judge = [("YES", "PARTIAL"), ("YES", "NO"), ("NO", "YES")][task % 3]
        study.person("ann", study.item(task), person)
        study.judge("j", study.item(task), judge, note=f"zz-reason-{task}-")
        answers[study.item(task)] = person, judge
    with open_project(study.save()) as project:
        assert {answers[each] for each in project.report(tmp_path / "r.html", examples=4)["examples"]} == {
            ("NO", "YES")
        }
        tuning = project.split(tuning=0.25)["tuning_tasks"]
        project.report(tmp_path / "r.html", examples=12)
        with pytest.raises(ProofdeskError, match="0 or more"):
            project.report(tmp_path / "r.html", examples=-1)
    text = (tmp_path / "r.html").read_text("utf-8")
    assert sum(f"zz-reason-{task}-" in text for task in range(12)) == tuning
