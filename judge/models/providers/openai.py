"""Chat Completions, as spoken by OpenAI, Azure, OpenRouter, vLLM, Ollama and llama.cpp."""

import math
import os
import re
from typing import Any, ClassVar
from urllib.parse import urlsplit

from ..chat import Chat, ChatPicture, ChatReply, Json, Message, Outcome, Usage
from .base import Encode, Provider, Service, at, count_at, finished, given, list_at, text_at

OPENAI = Service("OpenAI", "https://api.openai.com/v1", ("OPENAI_API_KEY",), rejects_long_prompts=True)
_OPENROUTER = Service("OpenRouter", "https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",))
_STOPS: dict[str, Outcome] = {
    # Together and Hugging Face's servers have their own words for a whole reply, and Mistral for a cut one.
    **dict.fromkeys(("stop", "eos", "eos_token", "stop_sequence", "end_turn"), "ok"),
    **dict.fromkeys(("length", "model_length"), "truncated"),
    "content_filter": "blocked",
    "refusal": "refused",
}
_LOW_DETAIL_TOKENS = 85
# Some chat templates open the tag in the prompt, so the reply may hold only its end.
_THINKING = re.compile(r"\A(?:\s*<think>.*?(?:</think>|\Z)|(?!\s*[{`]).*?</think>)", re.DOTALL)


class OpenAi(Provider):
    services: ClassVar[tuple[Service, ...]] = (
        OPENAI,
        _OPENROUTER,
        Service("Ollama, llama.cpp, vLLM, Azure or another server"),
    )

    def key_variables(self) -> tuple[str, ...]:
        azure = os.environ.get("AZURE_OPENAI_ENDPOINT", "").lower().rstrip("/") + "/"
        if azure.startswith(f"{self.endpoint.origin}/"):
            return ("AZURE_OPENAI_API_KEY",)
        return super().key_variables()

    @property
    def chat_url(self) -> str:
        return self._url(self._version, "/chat/completions")

    @property
    def models_url(self) -> str:
        return re.sub(r"/openai/deployments/[^/]+", "/openai", self._url(self._version, "/models"))

    def headers(self, key: str | None) -> dict[str, str]:
        if not key:
            return {}
        is_entra_token = key.startswith("eyJ")
        if self.endpoint.is_azure and not is_entra_token:
            return {"api-key": key}
        return {"Authorization": f"Bearer {key}"}

    def read(self, body: Json) -> ChatReply:
        usage = usage_in(at(body, "usage"), "prompt_tokens", "completion_tokens")
        choice = at(body, "choices", 0)
        pieces = (p for p in list_at(choice, "message", "content") if at(p, "type") == "text")
        text = text_at(choice, "message", "content") or "".join(text_at(piece, "text") for piece in pieces)
        refusal = text_at(choice, "message", "refusal")
        stop = "refusal" if refusal else text_at(choice, "finish_reason")
        text, model = _THINKING.sub("", text), text_at(body, "model")
        return finished(stop, _STOPS, text=text, usage=usage, model=model, detail=refusal)

    def picture_tokens(self, width_px: int, height_px: int) -> int:
        if self.endpoint.image_detail == "low":
            return _LOW_DETAIL_TOKENS
        return math.ceil(width_px / 32) * math.ceil(height_px / 32)

    def _body(self, chat: Chat, encode: Encode) -> Json:
        endpoint = self.endpoint
        # OpenAI's reasoning models refuse the old name; Ollama ignores the new one.
        hosted = OPENAI.serves(endpoint) or endpoint.is_azure
        limit = endpoint.token_field or ("max_completion_tokens" if hosted else "max_tokens")
        system = [{"role": "system", "content": chat.system}] if chat.system else []
        body = {
            "model": endpoint.model,
            limit: self.max_tokens,
            **given(temperature=endpoint.temperature, reasoning_effort=endpoint.effort),
            "messages": [*system, *(self._message(message, encode) for message in chat.messages)],
        }
        if chat.schema and endpoint.structured:
            form = {"name": "verdict", "strict": True, "schema": chat.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        if _OPENROUTER.serves(endpoint):  # or it may pick a backend that ignores these, and cut long prompts
            body["provider"] = {"require_parameters": True}
            body["plugins"] = [{"id": "context-compression", "enabled": False}]
        return body

    def _message(self, message: Message, encode: Encode) -> Json:
        content = [
            {"type": "text", "text": part} if isinstance(part, str) else self._picture(part, encode)
            for part in message.parts
        ]
        return {"role": message.role, "content": content}

    def _picture(self, picture: ChatPicture, encode: Encode) -> Json:
        url = data_url(picture, encode)
        return {"type": "image_url", "image_url": {"url": url, "detail": self.endpoint.image_detail}}

    @property
    def _version(self) -> str:
        if urlsplit(self.endpoint.base_url).path:
            return ""
        return "/openai/v1" if self.endpoint.is_azure else "/v1"


def data_url(picture: ChatPicture, encode: Encode) -> str:
    return f"data:{picture.media_type};base64,{encode(picture)}"


def usage_in(counts: Any, input_name: str, output_name: str) -> Usage:
    """OpenAI counts the cache within the input, and reasoning within the output. Others count them apart."""
    sent, received, total = (count_at(counts, name) for name in (input_name, output_name, "total_tokens"))
    details = at(counts, f"{input_name}_details")
    read = count_at(details, "cached_tokens") or count_at(counts, "cache_read_input_tokens")
    written = count_at(details, "cache_write_tokens") or count_at(counts, "cache_creation_input_tokens") or 0
    long = min(written, count_at(details, "cache_write_tokens_details", "ttl_12h_tokens") or 0)
    reasoning = count_at(counts, f"{output_name}_details", "reasoning_tokens") or count_at(
        counts, "reasoning_tokens"
    )
    if sent is not None and received is not None:
        if (cache := (read or 0) + written) > sent or total == sent + cache + received:
            sent += cache
        if reasoning and reasoning > received:
            received += reasoning
        received = max(received, (total or 0) - sent)
    return Usage(sent, received, read, reasoning, written, long)
