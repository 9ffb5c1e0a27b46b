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
        Message(message.role, message.text + UNSEEN_IMAGES) if message.images else message
        for message in prompt.messages
    )
    return replace(prompt, messages=tuple(messages))


def as_messages(prompt: Prompt, cache_through: int | None) -> list[ai.ModelMessage]:
    cached = None if cache_through is None else cache_through % len(prompt.messages)
    system = [ai.ModelRequest([ai.SystemPromptPart(prompt.system)])] if prompt.system else []
    return [*system, *(_as_message(m, n == cached) for n, m in enumerate(prompt.messages))]


def _as_message(message: Message, ends_cache: bool) -> ai.ModelMessage:
    if message.role == "assistant":
        return ai.ModelResponse([ai.TextPart(message.text)])
    extras: list[ai.UserContent] = [
        ai.BinaryContent(image.data, media_type=image.media_type) for image in message.images
    ]
    if ends_cache:
        extras.append(ai.CachePoint())
    # Plain text stays a string: some compatible servers reject a list of parts.
    return ai.ModelRequest([ai.UserPromptPart([message.text, *extras] if extras else message.text)])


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
