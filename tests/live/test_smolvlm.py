"""The model is far too small to judge well. These tests show that the whole path works on a real server."""

import pytest

from proofdesk.judge.models.chat import Chat, Message
from proofdesk.judge.models.client import ModelClient
from proofdesk.judge.models.pictures import Screenshot
from proofdesk.judge.models.settings import Endpoint
from support.judging import painted

pytestmark = pytest.mark.timeout(3600)


def test_it_sees_the_pictures_that_we_send(llama):
    endpoint = Endpoint(
        provider="openai", model=llama.model, base_url=llama.url, max_tokens=20, temperature=0
    )
    client = ModelClient(endpoint, llama.key, timeout_s=900)
    picture = Screenshot.of(painted((1280, 800), "red")).tiles(1280, 896)[0].picture

    reply = client.send(client.encode(Chat("", (Message("user", (picture, "What colour is this?")),)))).reply

    assert reply.outcome == "ok"
    assert "red" in reply.text.lower()
    client.close()
