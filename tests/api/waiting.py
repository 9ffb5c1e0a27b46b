"""Keeps a run at one point while a test does something to it."""

import asyncio


def held_until(gate, reply):
    async def respond(request):
        await gate.wait()
        return reply(request) if callable(reply) else reply

    return respond


async def seats_called(models, count=3):
    while len(models.requests) < count:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
