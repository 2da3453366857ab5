"""Every type of question, from a project's evidence to the stored judgment."""

from functools import partial

import pytest

from proofdesk import ProofdeskError
from proofdesk.judge.assets import Asset
from proofdesk.judge.facts import NOT_RUN, START_FAILED, Fact
from proofdesk.judge.records import Attempt, Item, Task
from proofdesk.storage.rows import append, get_all
from support import study
from support.judging import add_attempt, answers, painted

RED, BLUE = painted((100, 80), "red"), painted((100, 80), "blue")
PAIR = {"better": {"type": "preference"}}


def test_a_rubric_is_one_call_and_a_judgment_for_each_row(project, store, server):
    add_attempt(store, {name: {"type": "scale", "range": [0, 1], "step": 0.2} for name in "ab"}, [RED])
    server.script({"a": {"reason": "Tidy", "score": 0.8}, "b": {"reason": "Dull", "score": 0.2}})

    assert project.run_judge("j")["answered"] == 2

    assert {(each.note, each.value) for each in answers(store)} == {("Tidy", 0.8), ("Dull", 0.2)}
    assert sum(each.details["input_tokens"] for each in answers(store)) == 1000 * len(server.asked) == 1000


def test_penalties_with_a_box_on_a_lower_tile(project, store, server):
    page = painted((400, 1600))
    add_attempt(
        store,
        {"layout": {"type": "penalties", "options": ["Minor", "Major"], "penalties": [0.1, 0.5]}},
        [page],
    )
    box = {"picture": 3, "xmin": 10, "ymin": 32, "xmax": 60, "ymax": 52}
    problems = [
        {"problem": "Gap", "severity": "Minor", "box": box},
        {"problem": "No menu", "severity": "Major", "box": None},
    ]
    server.script({"reason": "", "problems": problems})

    project.run_judge("j")

    assert "Major (costs 0.5)" in server.asked[0].text
    assert answers(store)[0].value == [
        {"severity": "Minor", "text": "Gap", "box": {"x": 10, "y": 800, "w": 50, "h": 20, "image": page.id}},
        {"severity": "Major", "text": "No menu"},
    ]


def test_boxes_and_notes_are_asked_only_by_name(project, store):
    add_attempt(store, {"marks": {"type": "boxes"}, "remark": {"type": "text"}}, [RED])
    assert project.run_judge("j")["calls"] == 0
    project.run_judge("j", questions=["marks", "remark"])
    assert sorted(str(each.value) for each in answers(store)) == ["Because.", "[]"]
    with pytest.raises(ProofdeskError, match="Choose from: marks, remark"):
        project.run_judge("j", questions=["mark"])


def test_a_judge_that_always_picks_the_first_names_no_winner(project, store, server):
    add_attempt(store, PAIR, [RED], rival_shots=[BLUE])
    server.reply = lambda asked: {"reason": "", "winner": "first"}
    assert project.preview_judge("j")["calls"] == 2

    project.run_judge("j")

    assert [asked.pictures[0].getpixel((0, 0)) for asked in server.asked] == [(255, 0, 0), (0, 0, 255)]
    (found,) = answers(store)
    assert (found.value, found.details["orders"], found.details["slots"]) == (
        "tie",
        ["left", "right"],
        ["first"] * 2,
    )


def test_a_steady_preference_wins_and_only_the_failed_order_is_asked_again(project, store, server):
    add_attempt(store, PAIR, [RED], rival_shots=[BLUE])
    server.script("Winner: second", "", "Winner: first")

    assert project.run_judge("j")["failures"] == {"empty": 1}
    project.run_judge("j", retry_failed=True)

    assert (answers(store)[0].value, len(server.asked)) == ("right", 3)


def test_a_judge_may_be_allowed_to_abstain(project, store, server):
    study.fill(store, cases=(1,), systems=("a",))
    project.add_judge("j", may_abstain=True)
    server.script({"reason": "Too dark", "cannot_judge": True, "verdict": "NO"})
    project.run_judge("j")
    assert [(each.status, each.value, each.note) for each in answers(store)] == [
        ("abstained", None, "Too dark")
    ]


def test_what_was_left_out_is_stored_with_the_answer(project, store):
    add_attempt(
        store,
        {"outcome": {"type": "choice", "options": ["NO", "YES"]}},
        [painted((8, 8), (k, 0, 0)) for k in range(5)],
    )
    project.add_judge("j", max_pictures=4)
    project.run_judge("j")
    assert answers(store)[0].details["left_out"] == ["the screenshot of turn 2, because there are too many"]


@pytest.mark.parametrize(
    "data", [b"no picture", painted((400, 2000)).data[:200]], ids=["unreadable", "cut off"]
)
def test_a_look_is_never_rated_without_a_picture(project, store, server, data):
    add_attempt(store, {"appearance": {"type": "scale", "range": [1, 5]}}, [Asset.of(data)])
    assert (project.run_judge("j")["failures"], server.asked) == ({"error": 1}, [])


def test_a_page_is_judged_on_its_capture_and_one_that_never_started_not_at_all(project, store, server):
    study.fill(store, cases=(0,))
    with store.write() as db:
        (task,) = get_all(db, Task)
        items = [Item.of(study.BENCHMARK, task, attempt) for attempt in get_all(db, Attempt)]
        append(db, [*items, Fact.of(items[0].id, NOT_RUN, START_FAILED)])

    result = project.run_judge("j")

    assert (result["answered"], result["no_evidence"]) == (1, 1)
    (picture,) = server.asked[0].pictures
    assert picture.size == (1280, 800)
    assert picture.convert("L").getextrema() == (0, 255)


def test_a_python_function_is_a_judge(project, store):
    study.fill(store, cases=(5,), systems=("zz-secret",))
    seen = []

    def by_feature(case):
        seen.append(case)
        return [("yes", "Fine"), "NO", None, "MAYBE"][int(case.instruction[-1])]

    result = project.judge_with("mine", by_feature)

    assert [(each.status, each.value, each.reason) for each in answers(store)] == [
        ("answered", "YES", ""),
        ("answered", "NO", ""),
        ("abstained", None, "cannot judge"),
        ("failed", None, "invalid"),
        ("failed", None, "error"),
    ]
    assert result["last_failure"].startswith("IndexError")
    assert seen[0].screenshots == [study.picture(0).data]
    assert "zz-" not in repr(seen)
    assert project.judge_with("mine", by_feature)["cached"] == 4
    assert project.judge_with("mine", lambda case: "NO")["judge"] == "mine@2"


def test_an_edit_is_seen_in_a_function_that_has_no_source_of_its_own(project, store):
    study.fill(store, cases=(1,), systems=("a",))
    typed = [eval(f"lambda case: {said!r}") for said in ("NO", "YES", "YES")]
    bound = [partial(lambda case, said: said, said=said) for said in ("NO", "YES", "YES")]
    for name, functions in (("typed", typed), ("bound", bound)):
        assert [project.judge_with(name, each)["answered"] for each in functions] == [1, 1, 0]


def test_a_function_compares_a_pair_in_both_orders(project, store):
    add_attempt(store, PAIR, [RED], rival_shots=[BLUE])
    project.judge_with("blue", lambda case: "second" if case.second.screenshots == [BLUE.data] else "first")
    assert answers(store)[0].details["orders"] == ["right", "right"]
