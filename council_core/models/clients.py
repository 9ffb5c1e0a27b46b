"""Sets up each provider's SDK. An SDK takes a second or so to import, so only those in use are."""

from collections.abc import Callable
from functools import cache
from ssl import SSLContext
from typing import TYPE_CHECKING

import httpx2
from pydantic_ai.models import Model as Client
from pydantic_ai.profiles.openai import OpenAIModelProfile

from council_core.models.model import Model

if TYPE_CHECKING:
    from openai import AsyncOpenAI

OPENROUTER_URL = "https://openrouter.ai/api/v1"

# Callers own the deadlines, so the read timeout only has to stay out of their way.
TIMEOUT = httpx2.Timeout(3600, connect=10)
# None would mean aiohttp's default of 100.
LIMITS = httpx2.Limits(max_connections=10_000, max_keepalive_connections=100, keepalive_expiry=30)

# Without this, a stream that is cut short looks complete.
STRICT_STREAM = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)

# The subset that every compatible server takes, whatever it calls its model.
PLAIN_CHAT = STRICT_STREAM | OpenAIModelProfile(
    openai_chat_supports_max_completion_tokens=False,
    openai_chat_streaming_repeats_usage_totals=True,
)


@cache
def _certificates() -> SSLContext:
    """Loading them takes longer than everything else in making a pool."""
    return httpx2.create_ssl_context()


class Clients:
    """One connection pool for each SDK. No client retries: one call is one request."""

    def __init__(self) -> None:
        self._pools: dict[Callable[..., httpx2.AsyncClient], httpx2.AsyncClient] = {}

    def connect(self, model: Model, key: str) -> Client:
        match model.provider:
            case "anthropic":
                return self._anthropic(model, key)
            case "google":
                return self._google(model, key)
            case "openrouter":
                return self._openrouter(model, key)
            case "openai" | "compatible":
                return self._openai(model, key)

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()

    def _pool(self, kind: Callable[..., httpx2.AsyncClient]) -> httpx2.AsyncClient:
        if kind not in self._pools:
            self._pools[kind] = kind(timeout=TIMEOUT, limits=LIMITS, verify=_certificates())
        return self._pools[kind]

    def _anthropic(self, model: Model, key: str) -> Client:
        from anthropic import AsyncAnthropic, DefaultAioHttpClient
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        pool = self._pool(DefaultAioHttpClient)
        sdk = AsyncAnthropic(api_key=key, base_url=model.base_url, http_client=pool, max_retries=0)
        return AnthropicModel(
            model.provider_model, provider=AnthropicProvider(anthropic_client=sdk)
        )

    def _google(self, model: Model, key: str) -> Client:
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        # This SDK's aiohttp path resends after a connection error, whatever its retry options.
        pool = self._pool(httpx2.AsyncClient)
        provider = GoogleProvider(api_key=key, base_url=model.base_url, http_client=pool)
        return GoogleModel(model.provider_model, provider=provider)

    def _openrouter(self, model: Model, key: str) -> Client:
        from pydantic_ai.models.openrouter import OpenRouterModel
        from pydantic_ai.providers.openrouter import OpenRouterProvider

        sdk = self._openai_sdk(model.base_url or OPENROUTER_URL, key)
        provider = OpenRouterProvider(openai_client=sdk)
        return OpenRouterModel(model.provider_model, provider=provider, profile=STRICT_STREAM)

    def _openai(self, model: Model, key: str) -> Client:
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        return OpenAIChatModel(
            model.provider_model,
            provider=OpenAIProvider(openai_client=self._openai_sdk(model.base_url, key)),
            profile=STRICT_STREAM if model.provider == "openai" else lambda _: PLAIN_CHAT,
        )

    def _openai_sdk(self, base_url: str | None, key: str) -> "AsyncOpenAI":
        from openai import AsyncOpenAI, DefaultAioHttpClient

        pool = self._pool(DefaultAioHttpClient)
        return AsyncOpenAI(api_key=key, base_url=base_url, http_client=pool, max_retries=0)
