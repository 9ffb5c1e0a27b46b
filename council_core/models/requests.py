"""Turns a prompt and a thinking level into what pydantic-ai sends."""

from dataclasses import replace
from typing import Literal

from pydantic_ai import messages as ai
from pydantic_ai.profiles.anthropic import ANTHROPIC_THINKING_BUDGET_MAP
from pydantic_ai.settings import ModelSettings

from council_core.models.calls import Message, Prompt
from council_core.models.model import Model
from council_core.settings import Thinking

UNSEEN_IMAGES = "\n\n(An image is attached here, which you cannot see. Say so if it matters.)"

_EFFORTS: dict[Thinking, tuple[Literal["low", "medium", "high"], ...]] = {
    Thinking.OFF: (),
    Thinking.LOW: ("low",),
    Thinking.MEDIUM: ("medium", "low"),
    Thinking.HIGH: ("high", "medium", "low"),
}


def visible_to(model: Model, prompt: Prompt) -> Prompt:
    if model.sees_images:
        return prompt
    messages = (
        replace(message, text=message.text + UNSEEN_IMAGES, images=())
        if message.images
        else message
        for message in prompt.messages
    )
    return replace(prompt, messages=tuple(messages))


def as_messages(model: Model, prompt: Prompt, cache_through: int | None) -> list[ai.ModelMessage]:
    """Anthropic caches only up to a marker. The others find a repeated prefix by themselves."""
    cached = None if cache_through is None else cache_through % len(prompt.messages)
    system = [ai.ModelRequest([ai.SystemPromptPart(prompt.system)])] if prompt.system else []
    marks = model.provider == "anthropic"
    return system + [
        _as_message(message, message.lasting if marks else 0, marks and number == cached)
        for number, message in enumerate(prompt.messages)
    ]


def _as_message(message: Message, lasting: int, ends_cache: bool) -> ai.ModelMessage:
    if message.role == "assistant":
        return ai.ModelResponse([ai.TextPart(message.text)])
    parts: list[ai.UserContent] = [message.text[:lasting], ai.CachePoint()] if lasting else []
    parts.append(message.text[lasting:])
    parts += [ai.BinaryContent(each.data, media_type=each.media_type) for each in message.images]
    if ends_cache:
        parts.append(ai.CachePoint())
    # Plain text stays a string: some compatible servers reject a list of parts.
    return ai.ModelRequest([ai.UserPromptPart(parts if parts[1:] else message.text)])


def as_settings(model: Model, thinking: Thinking) -> ModelSettings:
    """pydantic-ai words `thinking` for each provider, and drops it for a model that takes none."""
    efforts = _EFFORTS[thinking]
    if model.provider == "anthropic":
        # Anthropic rejects a thinking budget that leaves no room for the answer.
        efforts = tuple(
            effort
            for effort in efforts
            if ANTHROPIC_THINKING_BUDGET_MAP[effort] < model.max_output_tokens
        )
    return ModelSettings(max_tokens=model.max_output_tokens, thinking=next(iter(efforts), False))
