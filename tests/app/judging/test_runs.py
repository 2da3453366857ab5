import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from proofdesk import Project, ProofdeskError
from proofdesk.app.judging.asking import open_judge
from proofdesk.app.judging.plan import Scope
from proofdesk.app.judging.runs import run_judge
from proofdesk.app.runs.control import RunOptions
from proofdesk.judge.models.calls import Call
from proofdesk.storage.rows import get_all
from proofdesk.storage.store import Store
from support import study
from support.databases import location, postgres
from support.judging import answers, painted
from support.model_server import Raw, example, success

__all__ = ["location", "postgres"]
BUSY = Raw(429, {"error": {"message": "Slow down"}}, {"retry-after-ms": "1"})
PRICES = {"input_price": 1000, "output_price": 0}
"""Each of the server's replies then costs 1."""


def counts(result):
    return result["answered"], result["failed"], result["cached"]


def stored_calls(store):
    with store.read() as db:
        return get_all(db, Call)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
def test_a_judge_answers_every_item_once(project, store, server, provider):
    study.fill(store)
    project.add_judge("j", provider=provider, base_url=server.url, concurrency=4)

    assert counts(project.run_judge("j", limit=5)) == (5, 0, 0)
    assert counts(project.run_judge("j")) == (7, 0, 5)
    assert counts(project.run_judge("j")) == (0, 0, 12)

    assert [asked.dialect for asked in server.asked] == [provider] * 12
    assert {(each.value, each.note, each.details["model"]) for each in answers(store)} == {
        ("YES", "Because.", "served")
    }
    assert all("served" in call.body and call.input_tokens == 1000 for call in stored_calls(store))


def test_on_either_database(location, server):
    with closing(Store.open(location, create=True)) as store:
        study.fill(store)
        project = Project(store)
        project.add_judge("j", provider="openai", model="m", base_url=server.url, **PRICES)
        server.script("no\0verdict")
        assert counts(project.run_judge("j")) == (11, 1, 0)
        assert counts(project.run_judge("j", retry_failed=True)) == (1, 0, 0)
        listed = project.judges()["j"]
    assert listed["outcomes"] == {"answered": 12}
    assert listed["usage"] == {
        "calls": 13,
        "input_tokens": 13_000,
        "output_tokens": 650,
        "cost": 13,
        "uncounted": 0,
    }


def test_the_judge_sees_the_evidence_and_rubric_but_no_secret(project, store, server):
    filled = study.fill(store, cases=(1,))
    study.answer(store, "zz-person", dict.fromkeys(filled.ids, "NO"), note="zz-note")

    project.run_judge("j")

    assert "zz-" not in repr(server.asked)
    for words in (
        "Build site 0",
        "Try feature 0",
        "It works",
        "Click",
        *study.OUTCOME.levels,
        "Grade the site",
    ):
        assert words in server.asked[0].text
    assert server.asked[0].pictures[0].size == (64, 40)


def test_a_failure_is_never_a_verdict_and_can_be_retried_alone(project, store, server):
    study.fill(store, cases=(4,))
    project.add_judge("j", timeout_s=2)
    refusal = {"choices": [{"message": {"content": None, "refusal": "I cannot."}, "finish_reason": "stop"}]}
    replies = [
        "",
        Raw(200, refusal),
        Raw(200, success("openai", '{"reason": "NO', "length")),
        BUSY,
        "NOT YES",
    ]

    def reply(asked):
        if len(server.asked) == 6:
            server.released.wait()
        return replies.pop(0) if replies else example(asked.schema)

    server.reply = reply
    result = project.run_judge("j")

    assert counts(result) == (2, 6, 0)
    assert result["failures"] == {"empty": 1, "refused": 1, "truncated": 1, "invalid": 1, "error": 2}
    assert {each.value for each in answers(store)} == {None, "YES"}
    assert "NOT YES" in [call.text for call in stored_calls(store)]

    again = project.run_judge("j")
    assert (*counts(again), again["failed_before"], again["calls"]) == (2, 0, 6, 4, 2)
    assert counts(project.run_judge("j", retry_failed=True)) == (4, 0, 0)
    assert len(server.asked) == 8 + 2 + 4


def test_passing_faults_are_retried(project, store, server):
    study.fill(store, cases=(1,), systems=("a",))
    project.add_judge("j", retries=3)
    server.script(BUSY, Raw(503, "", {"retry-after-ms": "1"}), Raw(None))

    assert counts(project.run_judge("j")) == (1, 0, 0)
    assert [call.tries for call in stored_calls(store)] == [4]


def test_a_request_to_wait_holds_back_the_whole_judge(project, store, server):
    study.fill(store, cases=(2,))
    arrivals = []
    server.script(Raw(429, "", {"retry-after-ms": "300"}))
    scripted = server.reply
    server.reply = lambda asked: arrivals.append(time.monotonic()) or scripted(asked)

    project.run_judge("j")

    assert arrivals[1] - arrivals[0] >= 0.3


def test_the_rate_limit_spaces_requests(project, store):
    study.fill(store, cases=(3,))
    project.add_judge("j", concurrency=6, requests_per_minute=600)
    started = time.monotonic()
    project.run_judge("j")
    assert time.monotonic() - started >= 0.5


def test_exactly_as_many_requests_are_in_flight_as_allowed(project, store, server):
    study.fill(store)
    project.add_judge("j", concurrency=4)
    together, slots = threading.Barrier(4, timeout=60), threading.BoundedSemaphore(4)

    def reply(asked):
        if not slots.acquire(blocking=False):
            return "one too many"
        together.wait()
        slots.release()
        return example(asked.schema)

    server.reply = reply
    assert counts(project.run_judge("j")) == (12, 0, 0)


def test_an_empty_account_stops_the_run_at_once(project, store, server):
    study.fill(store)
    project.add_judge("j", retries=4)
    server.script(Raw(429, {"error": {"type": "insufficient_quota", "message": "Pay"}}))

    result = project.run_judge("j")

    assert (result["stopped"], result["remaining"], len(server.asked)) == ("fault", 11, 1)
    assert "no credit" in result["why"]
    assert counts(project.run_judge("j")) == (12, 0, 0)


def test_endless_errors_stop_a_run_but_do_not_block_the_next(project, store, server):
    study.fill(store, cases=(14, 6), systems=("a",))
    server.reply = lambda asked: Raw(400, "No") if "site 0" in asked.text else example(asked.schema)

    assert project.run_judge("j")["stopped"] == "fault"
    assert counts(project.run_judge("j")) == (6, 14, 0)


def test_the_cap_is_never_passed_however_many_are_in_flight(project, store, server):
    study.fill(store)
    with pytest.raises(ProofdeskError, match="prices"):
        project.run_judge("j", cap=4.5)
    project.add_judge("j", concurrency=8, **PRICES)

    result = project.run_judge("j", cap=4.5)

    assert (result["stopped"], result["cost"], result["remaining"], len(server.asked)) == ("cap", 4, 8, 4)


def test_pause_resume_and_cancel(project, store, server):
    study.fill(store)
    means, idle_reports = RunOptions(), threading.Semaphore(0)
    server.hold_after(3)
    usual = server.reply

    def reply(asked):
        if len(server.asked) == 2:
            means.control.pause()
        return usual(asked)

    server.reply = reply
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(
            run_judge, store, "j", Scope(), means, lambda done, _: done == 2 and idle_reports.release()
        )
        assert all(idle_reports.acquire(timeout=60) for _ in range(3))
        assert len(server.asked) == 2
        means.control.resume()
        server.wait_for(4)
        means.control.cancel()
        result = running.result(60)

    assert (result.stopped, result.counts["answered"], result.remaining, len(server.asked)) == (
        "cancelled",
        3,
        9,
        4,
    )


def test_a_reply_stored_just_before_a_crash_is_not_paid_for_again(project, store, server, monkeypatch):
    study.fill(store, cases=(1,), systems=("a",))

    def disk_fills(db, judgments):
        raise ProofdeskError("the disk is full")

    with monkeypatch.context() as patch, pytest.raises(ProofdeskError, match="disk is full"):
        patch.setattr("proofdesk.app.runs.loop.append", disk_fills)
        project.run_judge("j")

    assert counts(project.run_judge("j")) == (1, 0, 0)
    assert len(server.asked) == 1


def test_repeats_are_asked_anew_and_kept_apart(project, store, server):
    study.fill(store, cases=(1,), systems=("a",))
    project.run_judge("j")
    server.script("Verdict: NO", "Verdict: NO")

    assert counts(project.run_judge("j", repeats=3)) == (2, 0, 1)
    assert [(each.trial, each.value) for each in answers(store)] == [(0, "YES"), (1, "NO"), (2, "NO")]


def test_an_edit_makes_a_version_and_the_old_one_keeps_its_answers(project, store, server):
    study.fill(store, cases=(1,))
    project.run_judge("j")
    original = project.judge_prompts("j")["outcome"]

    assert project.add_judge("j", concurrency=2, **PRICES)["rater"] == "j"
    assert project.add_judge("j", prompts={"outcome": "Be harsh. $rubric"})["rater"] == "j@2"
    assert counts(project.run_judge("j")) == (2, 0, 0)
    assert server.asked[-1].text.startswith("Be harsh. Outcome")
    assert counts(project.run_judge("j@1")) == (0, 0, 2)
    reverted = project.add_judge("j", prompts={"outcome": original})
    assert (reverted["rater"], reverted["versions"], len(answers(store))) == ("j@1", ["j@1", "j@2"], 4)


def test_the_bare_name_of_an_edited_judge_never_gives_its_first_versions_answers(project, store, tmp_path):
    study.fill(store, cases=(1,), systems=("a",))
    project.judge_with("f", lambda case: "NO")
    project.export(tmp_path / "early.csv")
    project.judge_with("f", lambda case: "YES")
    project.import_(tmp_path / "early.csv")

    def score(rater):
        return project.scores(rater=rater)["systems"]["a"]["accuracy"]["value"]

    assert (score("f@1"), score("f@2")) == (0, 100)
    assert list(project.agreement()["questions"]["outcome"]["judges"]) == ["f@1", "f@2"]
    for ask in (
        lambda: score("f"),
        lambda: project.estimate(judge="f"),
        lambda: project.ensemble("both", of=["f", "f@2"]),
        lambda: project.export(tmp_path / "late.csv", rater="f"),
        lambda: project.export_chats(tmp_path / "chats.jsonl", at_least={"outcome": 1}, rater="f"),
        lambda: project.search(verdict="NO", rater="f"),
        lambda: project.withdraw(rater="f"),
    ):
        with pytest.raises(ProofdeskError, match="f@1, f@2"):
            ask()
    project.export(tmp_path / "late.csv")
    for version, other in (("f@1", "f@2"), ("f@2", "f")):
        project.withdraw(rater=version)
        project.import_(tmp_path / "early.csv")
        project.import_(tmp_path / "late.csv")
        assert project.judges()["f"]["versions"] == [other]
        assert list(project.agreement()["questions"]["outcome"]["judges"]) == [other]
        project.withdraw(rater=version, undo=True)
    assert (score("f@1"), score("f@2")) == (0, 100)


def test_the_preview_is_what_is_then_sent(project, store, server, tmp_path):
    study.fill(store, cases=(2,), size=(300, 1500))
    project.add_judge("j", **PRICES)

    preview = project.preview_judge("j", repeats=2, out=tmp_path / "seen")
    assert (preview["calls"], server.asked) == (8, [])
    assert preview["cost"] == pytest.approx(preview["input_tokens"] / 1000)
    assert server.url in preview["destination"]

    project.run_judge("j", limit=1)
    text, *pictures = sorted((tmp_path / "seen").iterdir(), key=lambda path: (path.suffix != ".txt", path))
    assert all(line in text.read_text(encoding="utf-8") for line in server.asked[0].text.splitlines())
    assert [path.read_bytes() for path in pictures] == [
        each.fp.getvalue() for each in server.asked[0].pictures
    ]
    assert project.preview_judge("j", repeats=2)["calls"] == 7


def test_a_server_that_cuts_prompts_silently_is_noticed(project, store, server):
    study.fill(store, cases=(1,))
    assert not project.run_judge("j", limit=1)["warning"]
    server.script(Raw(200, success("openai", "YES", tokens=(40, 1))))
    assert "OLLAMA_CONTEXT_LENGTH" in project.run_judge("j")["warning"]


def test_an_altered_picture_is_asked_about_once_and_leaves_no_judgment(project, store, server):
    item_id = study.fill(store, cases=(1,)).ids[0]
    with open_judge(store, "j") as judge:
        for _ in range(2):
            assert judge.answer(item_id, "outcome", alter=lambda _: painted((9, 9)).data).value == "YES"
    assert [asked.pictures[0].size for asked in server.asked] == [(9, 9)]
    assert answers(store) == []
