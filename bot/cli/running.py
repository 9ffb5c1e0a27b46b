"""Runs a command's coroutine against the deployment."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from council_core.services import Services

T = TypeVar("T")


def with_services(work: "Callable[[Services], Awaitable[T]]") -> T:
    """Imports the product only now, so that a command's help and usage errors need not wait."""
    from bot.app import open_services
    from council_core.settings import load_settings

    async def run() -> T:
        async with open_services(load_settings()) as services:
            return await work(services)

    return asyncio.run(run())
