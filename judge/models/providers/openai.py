"""Chat Completions, as spoken by OpenAI, Azure, OpenRouter, vLLM, Ollama and llama.cpp."""

import math
import re
from urllib.parse import urlsplit

from ..chat import Chat, Json, Message, Outcome, Picture, Reply, Usage
from .base import Encode, Provider, at, count_at, finished, given, list_at, text_at

_STOPS: dict[str, Outcome] = {
    "stop": "ok",
    "length": "truncated",
    "content_filter": "blocked",
    "refusal": "refused",
}
# Some chat templates open the tag in the prompt, so the reply may hold only its end.
_THINKING = re.compile(r"\A(?:\s*<think>.*?(?:</think>|\Z)|(?!\s*[{`]).*?</think>)", re.DOTALL)


class OpenAi(Provider):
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

    def read(self, body: Json) -> Reply:
        counts, choice = at(body, "usage"), at(body, "choices", 0)
        usage = Usage(
            count_at(counts, "prompt_tokens"),
            count_at(counts, "completion_tokens"),
            count_at(counts, "prompt_tokens_details", "cached_tokens"),
            count_at(counts, "completion_tokens_details", "reasoning_tokens"),
        )
        pieces = (p for p in list_at(choice, "message", "content") if at(p, "type") == "text")
        text = text_at(choice, "message", "content") or "".join(text_at(piece, "text") for piece in pieces)
        refusal = text_at(choice, "message", "refusal")
        stop = "refusal" if refusal else text_at(choice, "finish_reason")
        text, model = _THINKING.sub("", text), text_at(body, "model")
        return finished(stop, _STOPS, text=text, usage=usage, model=model, detail=refusal)

    def picture_tokens(self, width_px: int, height_px: int) -> int:
        return math.ceil(width_px / 32) * math.ceil(height_px / 32)

    def _body(self, chat: Chat, encode: Encode) -> Json:
        endpoint = self.endpoint
        # OpenAI's reasoning models refuse the old name; Ollama ignores the new one.
        hosted = endpoint.host == "api.openai.com" or endpoint.is_azure
        limit = endpoint.token_field or ("max_completion_tokens" if hosted else "max_tokens")
        system = [{"role": "system", "content": chat.system}] if chat.system else []
        body = {
            "model": endpoint.model,
            limit: endpoint.max_tokens,
            **given(temperature=endpoint.temperature, reasoning_effort=endpoint.effort),
            "messages": [*system, *(self._message(message, encode) for message in chat.messages)],
        }
        if chat.schema and endpoint.structured:
            form = {"name": "verdict", "strict": True, "schema": chat.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        if endpoint.host == "openrouter.ai":  # or it may choose a backend that ignores these settings
            body["provider"] = {"require_parameters": True}
        return body

    def _message(self, message: Message, encode: Encode) -> Json:
        content = [
            {"type": "text", "text": part} if isinstance(part, str) else self._picture(part, encode)
            for part in message.parts
        ]
        return {"role": message.role, "content": content}

    def _picture(self, picture: Picture, encode: Encode) -> Json:
        url = f"data:{picture.media_type};base64,{encode(picture)}"
        return {"type": "image_url", "image_url": {"url": url, "detail": self.endpoint.image_detail}}

    @property
    def _version(self) -> str:
        if urlsplit(self.endpoint.base_url).path:
            return ""
        return "/openai/v1" if self.endpoint.is_azure else "/v1"
