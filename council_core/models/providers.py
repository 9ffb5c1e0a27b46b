"""Makes one streamed call to a model, and accounts for it however it ends."""

import time
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from typing import Self

from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import Model as Client
from pydantic_ai.models import StreamedResponse
from pydantic_ai.settings import ModelSettings

from council_core.models.calls import ModelError, Prompt, Reply, Usage, estimate_tokens
from council_core.models.clients import Clients
from council_core.models.failures import (
    failure_of_ending,
    failure_of_error,
    may_be_billed,
    missing_key,
)
from council_core.models.model import Model
from council_core.models.requests import as_messages, as_settings, visible_to
from council_core.settings import Settings, Thinking

# Given no key at all, the OpenAI SDK would send OPENAI_API_KEY to whichever server it calls.
NO_KEY = "none"


class Providers:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._secrets = [key.get_secret_value() for key in settings.keys.values()]
        self._clients = Clients()
        self._client_by_model: dict[Model, Client] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._clients.aclose()

    def prepare(self, models: Iterable[Model]) -> None:
        """Does the slow imports now, not in the first call. Blocks, and may run in a thread."""
        for model in models:
            self._client(model)

    async def complete(
        self,
        model: Model,
        prompt: Prompt,
        *,
        thinking: Thinking,
        reply: Reply,
        on_text: Callable[[], None] | None = None,
        cache_through: int | None = None,
    ) -> None:
        """Streams into `reply`, or raises `ModelError`. The caller owns deadlines and retries.

        `cache_through` indexes the last message that another call shares with this one. Anthropic
        charges a quarter more to cache a prefix, so nothing is cached without it.
        """
        call = _Call(model, visible_to(model, prompt), reply, self._secrets)
        messages = as_messages(
            call.prompt, cache_through if model.provider == "anthropic" else None
        )
        pieces = call.stream(self._client(model), messages, as_settings(model, thinking))
        async with aclosing(pieces):
            async for piece in pieces:
                if text := piece if reply.text else piece.lstrip():
                    reply.text += text
                    if on_text:
                        on_text()

    def _client(self, model: Model) -> Client:
        if model not in self._client_by_model:
            self._client_by_model[model] = self._clients.connect(model, self._key(model))
        return self._client_by_model[model]

    def _key(self, model: Model) -> str:
        if model.key_env is None:
            return NO_KEY
        # A run that resumes after a restart may name a key that has since been removed.
        if (key := self._settings.key(model.key_env)) is None:
            raise ModelError(missing_key(model))
        return key.get_secret_value()


class _Call:
    def __init__(self, model: Model, prompt: Prompt, reply: Reply, secrets: list[str]) -> None:
        self.model = model
        self.prompt = prompt
        self._reply = reply
        self._secrets = secrets
        self._output: list[str] = []
        self._response: StreamedResponse | None = None

    async def stream(
        self, client: Client, messages: list[ai.ModelMessage], settings: ModelSettings
    ) -> AsyncGenerator[str]:
        """Yields the visible text. Being a generator keeps the reader's errors out of `except`."""
        started = time.monotonic()
        billed = True
        try:
            async with model_request_stream(
                client, messages, model_settings=settings, instrument=False
            ) as self._response:
                async for event in self._response:
                    if self._reply.first_token_seconds is None:
                        self._reply.first_token_seconds = time.monotonic() - started
                    yield self._take(event)
        except Exception as error:  # noqa: BLE001 (an SDK can raise anything at a garbled reply)
            billed = bool(self._output) or may_be_billed(error)
            failure = failure_of_error(error, self.model, self._secrets, self._response is not None)
            # Unchained, because a provider's error may quote the key.
            raise ModelError(failure) from None
        finally:
            self._reply.usage = self._usage() if billed else Usage()
        if ending := failure_of_ending(self._response.get(), self.model, self._reply.text):
            raise ModelError(ending)

    def _take(self, event: ai.ModelResponseStreamEvent) -> str:
        match event:
            case (
                ai.PartDeltaEvent(delta=ai.TextPartDelta(content_delta=text))
                | ai.PartStartEvent(part=ai.TextPart(content=text))
            ):
                self._output.append(text)
                return text
            case (
                ai.PartDeltaEvent(delta=ai.ThinkingPartDelta(content_delta=str(reasoning)))
                | ai.PartStartEvent(part=ai.ThinkingPart(content=reasoning))
            ):
                self._output.append(reasoning)
        return ""

    def _usage(self) -> Usage:
        written = estimate_tokens("".join(self._output))
        if self._response is None:
            return Usage(self.prompt.tokens, written, estimated=True)
        response = self._response.get()
        counted = response.usage
        # Some providers count as they go, so a broken stream may still have its input right.
        exact = response.state == "complete" and counted.input_tokens > 0
        return Usage(
            input_tokens=counted.input_tokens or self.prompt.tokens,
            output_tokens=counted.output_tokens if exact else max(counted.output_tokens, written),
            cached_tokens=counted.cache_read_tokens,
            cache_write_tokens=counted.cache_write_tokens,
            estimated=not exact,
        )
