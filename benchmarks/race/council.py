"""`council serve` as a process, and a client for each of the two doors that are timed."""

import asyncio
import json
import os
import socket
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from benchmarks.race.processes import child, output_of
from benchmarks.race.script import LAST_WORD, SEATS, Question
from tests.cli.setting_up import COMMAND, is_setting, write_config
from tests.support.slack import Office

_AMPLE = "[credits]\nmonthly = 100_000_000\n[limits]\nruns_per_person = 250\n"


@dataclass(frozen=True)
class Deployment:
    home: Path
    provider_url: str
    slack: Office
    database_url: str | None = None

    async def new_key(self) -> str:
        printed = await output_of(
            COMMAND, "keys", "create", "race", cwd=self.home, env=self._environment()
        )
        return printed.split()[-1]

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[tuple[str, int]]:
        """Yields the server's address and process id, once both doors are open."""
        write_config(self.home, self.provider_url, SEATS, _AMPLE)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        url, sockets = f"http://127.0.0.1:{port}", self.slack.sockets
        environment = self._environment() | {"COUNCIL_PORT": str(port)}
        with (self.home / "serve.log").open("a") as log:
            async with child(
                COMMAND, "serve", cwd=self.home, env=environment, stderr=log
            ) as server:
                await self.slack.connected(sockets + 1, timeout=90)
                while not await _is_up(url):  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
                yield url, server.pid

    def _environment(self) -> dict[str, str]:
        ours = self.slack.settings() | {"council_home": str(self.home)}
        if self.database_url:
            ours["council_database_url"] = self.database_url
        inherited = {name: value for name, value in os.environ.items() if not is_setting(name)}
        return inherited | {name.upper(): value for name, value in ours.items()}


async def _is_up(url: str) -> bool:
    with suppress(aiohttp.ClientError):
        async with aiohttp.request("GET", f"{url}/healthz") as response:
            return response.ok
    return False


async def through_api(url: str, key: str, question: Question) -> AsyncIterator[str]:
    messages = [{"role": "user", "content": question.text}]
    async with aiohttp.request(
        "POST",
        f"{url}/v1/chat/completions",
        json={"model": "council/default", "messages": messages, "stream": True},
        headers={"Authorization": f"Bearer {key}"},
        timeout=aiohttp.ClientTimeout(),
        raise_for_status=True,
    ) as response:
        async for line in response.content:
            if line.startswith(b"data: {"):
                for choice in json.loads(line[6:]).get("choices", ()):
                    yield choice["delta"].get("content") or ""


class Workplace(Office):
    """Each asker mentions Council in a channel of their own, and reads what Slack accepts there."""

    def __init__(self, askers: int, *, rate_limits: bool) -> None:
        super().__init__(rate_limits=rate_limits)
        self.acknowledgements: list[float] = []
        self._desks = [
            (self.add_user(f"Asker{n}"), self.add_channel(f"team-{n}")) for n in range(askers)
        ]
        self._heard: dict[str, asyncio.Queue[str]] = defaultdict(asyncio.Queue)
        self._calls_read = 0

    async def ask(self, question: Question) -> AsyncIterator[str]:
        asker, channel = self._desks[question.number % len(self._desks)]
        heard = self._heard[channel.id] = asyncio.Queue()
        message = await self.mention(question.text, by=asker, channel=channel)
        self.acknowledgements += [ack.seconds for ack in message.acks]
        text = ""
        while LAST_WORD not in text:
            yield (text := await heard.get())

    def changed(self) -> None:
        for call in self.calls[self._calls_read :]:
            if call.method.startswith("chat.") and not call.error:
                self._heard[call.args.get("channel")].put_nowait(str(call.args))
        self._calls_read = len(self.calls)
        super().changed()
