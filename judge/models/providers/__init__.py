"""The three dialects that model servers speak."""

from ..settings import Endpoint
from .anthropic import Anthropic
from .base import Provider
from .gemini import Gemini
from .openai import OpenAi


def provider_for(endpoint: Endpoint) -> Provider:
    dialects: dict[str, type[Provider]] = {"openai": OpenAi, "anthropic": Anthropic, "gemini": Gemini}
    return dialects[endpoint.provider](endpoint)
