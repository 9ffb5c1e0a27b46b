"""Asks a provider whether it still has a model."""

import asyncio
import logging
from typing import Any

from council_core.models.model import Model

log = logging.getLogger(__name__)

_SECONDS = 20


async def is_listed(client: Any, model: Model) -> bool | None:
    """`client` is a pydantic-ai model, whose own `client` is the provider's SDK."""
    sdk, name = client.client, model.provider_model
    try:
        async with asyncio.timeout(_SECONDS):
            if model.provider in ("compatible", "openrouter"):
                listed = {each.id async for each in sdk.models.list()}
                return not listed.isdisjoint((name, f"{name}:latest")) if listed else None
            if model.provider == "google":
                await sdk.aio.models.get(model=name)
            else:
                await sdk.models.retrieve(name)
            return True
    except Exception as error:  # noqa: BLE001 (each SDK has errors of its own)
        status = getattr(error, "status_code", None) or getattr(error, "code", None)
        # A proxy's 404 may only mean that it has no list of models.
        if status == 404 and name in str(error).replace(f"/models/{name}", ""):
            return False
        log.info("Could not look up %s: %s", model.name, type(error).__name__)
        return None
