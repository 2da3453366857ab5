"""Telling from its count of input tokens that a server has cut a prompt to fit, and said nothing."""

from dataclasses import replace

from .calls import Call
from .chat import Chat
from .families import family_of
from .providers.base import Provider, text_tokens

CURE = (
    "Give the model a longer context (for Ollama, set OLLAMA_CONTEXT_LENGTH and restart it), or lower the "
    "judge's max_pictures, and run again."
)
_LEAST_PICTURE_TOKENS = 32
_LEAST_CONTEXT = 1024
_LEAST_ROUND_CONTEXT = 4000
_HALF_AND = (2, 3)
"""Ollama keeps its context's length, or one token less, or half of it and these (ollama/ollama#16856)."""
_MORE_WORDS = "Read all of the request that follows before you reply to it."


def is_too_few(counted: int, provider: Provider, chat: Chat) -> bool:
    """Whether no tokenizer would make so few of `chat`. Models differ twentyfold in what a picture takes."""
    family = family_of(provider.endpoint.model)
    if family.picture_tokens or family.counts_patches:
        return counted < provider.input_tokens(chat) / 2
    return counted < text_tokens(chat) / 2 + _LEAST_PICTURE_TOKENS * len(chat.pictures)


def was_cut(call: Call, provider: Provider, chat: Chat) -> bool:
    """A reply that outgrows the context pushes the start of the prompt out of it."""
    if provider.rejects_long_prompts or not (counted := call.input_tokens):
        return False
    if (context := call.request.get("context_tokens")) and counted + (call.output_tokens or 0) > context:
        return True
    return counted >= _LEAST_CONTEXT and is_too_few(counted, provider, chat)  # less is a miscount


def may_be_cut(call: Call, provider: Provider, chat: Chat) -> bool:
    """Whether the count is one that a cut would leave. Only `lengthened` can tell that from chance."""
    if provider.rejects_long_prompts or not (counted := call.input_tokens):
        return False
    if context := call.request.get("context_tokens"):
        # Ollama drops a picture whole, and its size in tokens is only estimated.
        largest = max((provider.picture_tokens(p.width_px, p.height_px) for p in chat.pictures), default=0)
        return bool(counted >= context - 1 - 1.5 * largest or counted - context // 2 in _HALF_AND)
    lengths = (counted, counted + 1, *(counted - each for each in _HALF_AND))
    return any(
        length == _LEAST_CONTEXT // 2
        or (length > 0 and length % _LEAST_CONTEXT == 0)
        or (length >= _LEAST_ROUND_CONTEXT and length % 1000 == 0)
        for length in lengths
    )


def lengthened(chat: Chat) -> Chat:
    """The same request with a sentence more near its start, which is where a server cuts."""
    return replace(chat, system=f"{chat.system}\n\n{_MORE_WORDS}".lstrip())


def grew(before: Call, after: Call) -> bool:
    """Whether the server counted the sentence that `lengthened` added."""
    return (after.input_tokens or 0) - (before.input_tokens or 0) >= len(_MORE_WORDS.split())
