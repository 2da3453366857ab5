"""Our requests, checked against the types of each provider's own SDK."""

import inspect
import json
import re
import typing
from collections.abc import Iterable, Mapping, Sequence
from types import UnionType

import pytest
import typing_extensions

from proofdesk.judge.models.chat import Chat, Message
from proofdesk.judge.models.client import ModelClient
from proofdesk.judge.models.forms import ModelForm
from proofdesk.judge.models.pictures import Screenshot
from proofdesk.judge.models.providers import provider_for
from proofdesk.judge.models.settings import Endpoint, JudgeSettings
from proofdesk.judge.questions import (
    BoxesQuestion,
    ChoiceQuestion,
    PenaltiesQuestion,
    PreferenceQuestion,
    ScaleQuestion,
    TextQuestion,
    WrongTurnQuestion,
)
from support.judging import painted

PICTURE = Screenshot.of(painted((64, 48))).tiles(1280, 896)[0].picture
QUESTIONS = [
    ChoiceQuestion(name="outcome", options=("NO", "YES")),
    ScaleQuestion(name="look", range=(0, 1), step=0.2),
    WrongTurnQuestion(name="wrong_turn"),
    BoxesQuestion(name="marks", options=("Text",)),
    PenaltiesQuestion(name="layout", options=("Minor",), penalties=(0.1,)),
    PreferenceQuestion(name="better"),
    TextQuestion(name="remark"),
]
SCHEMAS = [
    ModelForm((q,), JudgeSettings(provider="openai", model="m", may_abstain=True)).schema for q in QUESTIONS
]
CONVERSATION = Chat(
    "Judge.",
    (Message("user", ("Look:", PICTURE)), Message("assistant", ("Hm.",)), Message("user", ("Well?",))),
    SCHEMAS[3],
)


def sent(provider, **settings):
    endpoint = Endpoint(provider=provider, model="m", **settings)
    body = json.loads(ModelClient(endpoint, None, timeout_s=1).encode(CONVERSATION))
    assert body == provider_for(endpoint).body(CONVERSATION)
    return body


def fits(value, kind):
    """Whether JSON is of an SDK's type. Unlike the SDK, it allows no unknown field."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Required, typing.NotRequired, typing.Annotated):
        return fits(value, arguments[0])
    if origin in (typing.Union, UnionType):
        return any(fits(value, each) for each in arguments)
    if origin is typing.Literal:
        return value in arguments
    if typing_extensions.is_typeddict(kind):
        fields = typing.get_type_hints(kind, include_extras=True)
        needed = {name for name, hint in fields.items() if typing.get_origin(hint) is typing.Required}
        shaped = isinstance(value, dict) and needed <= value.keys() <= fields.keys()
        return shaped and all(fits(value[name], fields[name]) for name in value)
    if origin in (dict, Mapping):
        return isinstance(value, dict)
    if origin in (list, Iterable, Sequence):
        return isinstance(value, list) and all(fits(each, arguments[0]) for each in value)
    return isinstance(kind, type) and isinstance(value, kind)


def test_openai():
    from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming as Params

    assert fits(sent("openai"), Params)
    assert fits(sent("openai", temperature=0.5, effort="low", base_url="http://127.0.0.1:1/v1"), Params)
    assert not fits(sent("openai", extra={"response_format": {"schema": {}}}), Params)
    assert not fits(sent("openai", effort="vast"), Params)


def test_openai_responses():
    from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming as Params

    body = sent("openai-responses", temperature=0.5, effort="low")
    assert fits(body, Params)
    assert (body["store"], body["text"]["format"]["schema"]) == (False, CONVERSATION.schema)
    assert not fits(sent("openai-responses", extra={"max_tokens": 1}), Params)


def test_every_regional_host_of_openai_is_treated_as_openai():
    from openai import _data_residency

    addresses = re.findall(r"https://[a-z.]+api\.openai\.com/v1", inspect.getsource(_data_residency))
    assert len(addresses) > 2
    for address in addresses:
        assert "max_completion_tokens" in sent("openai", base_url=address)
        assert provider_for(Endpoint(provider="openai", model="m", base_url=address)).key_variables()
    assert not provider_for(
        Endpoint(provider="openai", model="m", base_url="https://notapi.openai.com")
    ).key_variables()


def test_anthropic():
    from anthropic._constants import ANTHROPIC_API_VERSION
    from anthropic.types.message_create_params import MessageCreateParamsNonStreaming as Params

    assert fits(sent("anthropic"), Params)
    assert fits(sent("anthropic", effort="low"), Params)
    assert not fits(sent("anthropic", extra={"response_format": {}}), Params)
    headers = provider_for(Endpoint(provider="anthropic", model="m")).headers("k")
    assert headers == {"anthropic-version": ANTHROPIC_API_VERSION, "x-api-key": "k"}


def test_gemini():
    from google.genai import types

    body = sent("gemini", temperature=0.5, effort="low")

    assert body.keys() == {"systemInstruction", "contents", "generationConfig"}
    contents = [types.Content.model_validate_json(json.dumps(each)) for each in body["contents"]]
    assert [each.role for each in contents] == ["user", "model", "user"]
    assert contents[0].parts[1].inline_data.data == PICTURE.load()
    assert types.Content.model_validate(body["systemInstruction"]).parts[0].text == "Judge."
    config = types.GenerationConfig.model_validate(body["generationConfig"])
    assert config.thinking_config.thinking_level is types.ThinkingLevel.LOW
    assert config.response_json_schema == CONVERSATION.schema
    with pytest.raises(ValueError, match="Extra inputs"):
        types.GenerationConfig.model_validate({**body["generationConfig"], "maxTokens": 1})


@pytest.mark.parametrize("schema", SCHEMAS)
def test_every_schema_passes_the_sdks_own_rules_unchanged(schema):
    from anthropic import transform_schema
    from openai.lib._pydantic import _ensure_strict_json_schema

    copy = json.loads(json.dumps(schema))
    assert _ensure_strict_json_schema(copy, path=(), root=copy) == schema
    # That SDK also drops the type beside an enumeration, which says nothing more.
    assert transform_schema(schema) == json.loads(
        re.sub(r'"type": "\w+", (?="enum")', "", json.dumps(schema))
    )
    assert next(iter(schema["properties"])) == "reason"


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
def test_sampling_and_schema_are_sent_only_when_wanted(provider):
    assert "temperature" not in json.dumps(sent(provider))
    assert '"temperature": 0.0' in json.dumps(sent(provider, temperature=0))
    assert "additionalProperties" not in json.dumps(sent(provider, structured=False))


AZURE = "https://r.openai.azure.com"


@pytest.mark.parametrize(
    ("provider", "base_url", "url", "header"),
    [
        ("openai", "", "https://api.openai.com/v1/chat/completions", "Authorization"),
        ("openai", "http://localhost:11434", "http://localhost:11434/v1/chat/completions", "Authorization"),
        ("openai", AZURE, f"{AZURE}/openai/v1/chat/completions", "api-key"),
        (
            "openai",
            f"{AZURE}/openai/deployments/d?api-version=1",
            f"{AZURE}/openai/deployments/d/chat/completions?api-version=1",
            "api-key",
        ),
        ("anthropic", "", "https://api.anthropic.com/v1/messages", "x-api-key"),
        ("anthropic", "http://127.0.0.1:1/v1/", "http://127.0.0.1:1/v1/messages", "x-api-key"),
        (
            "gemini",
            "",
            "https://generativelanguage.googleapis.com/v1beta/models/m:generateContent",
            "x-goog-api-key",
        ),
    ],
)
def test_addresses_and_key_headers(provider, base_url, url, header):
    dialect = provider_for(Endpoint(provider=provider, model="m", base_url=base_url))
    assert dialect.chat_url == url
    assert dialect.headers("secret")[header].endswith("secret")
    assert header not in dialect.headers(None)


def test_each_openai_style_host_gets_the_fields_that_it_obeys():
    assert "max_completion_tokens" in sent("openai")
    assert "max_completion_tokens" in sent("openai", base_url=AZURE)
    assert "max_tokens" in sent("openai", base_url="http://localhost:11434/v1")
    router = sent("openai", base_url="https://openrouter.ai/api/v1", extra={"provider": {"only": ["x"]}})
    assert router["provider"] == {"require_parameters": True, "only": ["x"]}
    assert router["plugins"] == [{"id": "context-compression", "enabled": False}]
