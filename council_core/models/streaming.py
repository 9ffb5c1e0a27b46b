"""Makes one streamed call to a model, and accounts for it however it ends."""

import time
from collections.abc import AsyncGenerator

from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import Model as Client
from pydantic_ai.models import StreamedResponse
from pydantic_ai.settings import ModelSettings

from council_core.models.calls import ModelError, Prompt, Reply, Usage, estimate_tokens
from council_core.models.failures import failure_of_ending, failure_of_error, may_be_billed
from council_core.models.model import Model
from council_core.models.reasoning import start_of_answer


class StreamedCall:
    def __init__(self, model: Model, prompt: Prompt, reply: Reply, secrets: list[str]) -> None:
        self.model = model
        self.prompt = prompt
        self._reply = reply
        self._secrets = secrets
        self._output: list[str] = []
        self._response: StreamedResponse | None = None
        self._has_reasoned = False

    async def stream(
        self, client: Client, messages: list[ai.ModelMessage], settings: ModelSettings
    ) -> AsyncGenerator[str]:
        """Yields the visible text. Being a generator keeps the reader's errors out of `except`."""
        self._reply.heard_at = time.monotonic()
        billed = True
        try:
            async with model_request_stream(
                client, messages, model_settings=settings, instrument=False
            ) as self._response:
                async for event in self._response:
                    self._reply.note_output()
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
                return text if self._has_reasoned else self._after_reasoning(text)
            case (
                ai.PartDeltaEvent(delta=ai.ThinkingPartDelta(content_delta=str(reasoning)))
                | ai.PartStartEvent(part=ai.ThinkingPart(content=reasoning))
            ):
                self._output.append(reasoning)
                self._has_reasoned |= bool(reasoning)
        return ""

    def _after_reasoning(self, piece: str) -> str:
        """Text that turns out to have been reasoning is taken back, and the reply starts over."""
        if ">" not in piece:
            return piece
        text = self._reply.text + piece
        if (start := start_of_answer(text, len(piece))) is None:
            return piece
        self._has_reasoned, self._reply.text = True, ""
        return text[start:]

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
