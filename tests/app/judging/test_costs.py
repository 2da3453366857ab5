"""What a run is said to cost is what the provider bills."""

import json

import pytest

from proofdesk.judge.models.chat import Usage
from proofdesk.judge.models.prices import cost_of
from proofdesk.judge.models.settings import Endpoint, RunSettings
from support import study
from support.model_server import official, success

YES = json.dumps({"reason": "It works.", "verdict": "YES"})
PRICES = {"input_price": 100, "output_price": 200, "cached_price": 10}


def reply_with(dialect, usage):
    body = success(dialect, YES)
    name = "usageMetadata" if dialect == "gemini" else "usage"
    return official(dialect, body | {name: body[name] | usage})


def reasoning(count):
    return {"completion_tokens_details": {"reasoning_tokens": count}}


CACHE = {"cached_tokens": 600, "cache_write_tokens": 200}
ANTHROPIC_CACHE = {"cache_read_input_tokens": 6100, "cache_creation_input_tokens": 2000}
AN_HOUR = {"cache_creation": {"ephemeral_1h_input_tokens": 2000, "ephemeral_5m_input_tokens": 0}}


@pytest.mark.parametrize(
    ("dialect", "usage", "cost"),
    [
        ("openai", reasoning(40), 0.1 + 0.01),
        ("openai", reasoning(40) | {"total_tokens": 1090}, 0.1 + 0.018),
        ("openai", reasoning(450), 0.1 + 0.1),
        ("openai", {"total_tokens": 1500}, 0.1 + 0.1),
        ("openai", {"prompt_tokens_details": CACHE}, 0.02 + 0.006 + 0.025 + 0.01),
        ("openai", ANTHROPIC_CACHE, 0.1 + 0.061 + 0.25 + 0.01),
        ("openai-responses", {"input_tokens_details": CACHE}, 0.02 + 0.006 + 0.025 + 0.01),
        ("anthropic", ANTHROPIC_CACHE, 0.1 + 0.061 + 0.25 + 0.01),
        ("anthropic", ANTHROPIC_CACHE | AN_HOUR, 0.1 + 0.061 + 0.4 + 0.01),
        ("gemini", {"thoughtsTokenCount": 450, "cachedContentTokenCount": 600}, 0.04 + 0.006 + 0.1),
    ],
)
def test_reasoning_and_the_cache_are_each_counted_once(project, store, server, dialect, usage, cost):
    study.fill(store, cases=(1,), systems=("a",))
    project.add_judge("j", provider=dialect, base_url=server.url, **PRICES)
    server.script(reply_with(dialect, usage))
    assert project.run_judge("j")["cost"] == pytest.approx(cost)


def test_the_cap_holds_when_reasoning_is_counted_apart_and_beyond_the_limit(project, store, server):
    study.fill(store)
    project.add_judge("j", concurrency=4, max_tokens=100, **PRICES)
    costs_a_fifth = reply_with("openai", reasoning(450) | {"total_tokens": 1500})
    server.reply = lambda asked: costs_a_fifth

    result = project.run_judge("j", cap=0.9)

    assert (result["stopped"], result["cost"], len(server.asked)) == ("cap", pytest.approx(0.8), 4)


def test_the_cap_holds_when_a_gateway_counts_nothing(project, store, server):
    study.fill(store)
    project.add_judge("j", max_tokens=1000, **PRICES)
    uncounted = reply_with("openai", {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0})
    server.reply = lambda asked: uncounted

    assert project.run_judge("j", cap=0.9)["stopped"] == "cap"
    assert 0 < len(server.asked) <= 4  # a reply alone may have cost 0.2


def test_a_cap_too_small_for_one_call_says_how_to_go_on(project, store, server):
    study.fill(store, cases=(1,))
    project.add_judge("j", input_price=3, output_price=15)

    result = project.run_judge("j", cap=0.25)

    assert (result["stopped"], result["calls"]) == ("cap", 0)
    assert "Raise the cap, or lower max_tokens" in result["why"]
    project.add_judge("j", max_tokens=4000)
    assert project.run_judge("j", cap=0.25)["answered"] == 2


def test_the_forecast_goes_by_the_replies_seen_so_far(project, store, server):
    study.fill(store)
    project.add_judge("j", **PRICES)
    counts = {"prompt_tokens": 3000, "total_tokens": 9000, "prompt_tokens_details": CACHE}
    server.reply = lambda asked: reply_with("openai", counts)
    project.run_judge("j", limit=2)

    forecast, result = project.preview_judge("j"), project.run_judge("j")

    for name in ("input_tokens", "output_tokens", "cost"):
        assert forecast[name] == pytest.approx(result[name], rel=0.02)


def test_a_hosted_model_has_list_prices_and_a_local_one_has_none(project, store):
    study.fill(store, cases=(1,))
    project.add_judge("hosted", provider="anthropic", model="claude-sonnet-4-5")
    project.add_judge("j", model="claude-sonnet-4-5")
    hosted = Endpoint(provider="anthropic", model="claude-sonnet-4-5")

    # Anthropic's price list, for a million: 3 in, 15 out, 0.30 read, and 3.75 or 6 written.
    usage = Usage(10_000, 1000, cached_tokens=4000, cache_write_tokens=3000, long_cache_write_tokens=1000)
    assert cost_of(usage, hosted, RunSettings()) == pytest.approx((9 + 15 + 1.2 + 7.5 + 6) / 1000)
    assert "US dollars, at list prices" in project.preview_judge("hosted")["summary"]
    assert project.preview_judge("j")["cost"] is None
