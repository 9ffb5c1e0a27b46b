"""`council serve` as a process of its own, for what kills it, pauses it or times it."""

import asyncio
import json
import os
import re
from contextlib import suppress

from tests.cli.setting_up import COMMAND, is_setting


class Served:
    """Its log is in `entries`, across restarts."""

    def __init__(self, home, slack=None, database_url=None):
        variables = {"COUNCIL_HOME": str(home), "COUNCIL_PORT": "0"}
        variables |= {
            name.upper(): value for name, value in (slack.settings() if slack else {}).items()
        }
        variables |= {"COUNCIL_DATABASE_URL": database_url} if database_url else {}
        inherited = {name: value for name, value in os.environ.items() if not is_setting(name)}
        self.home, self.environment, self.entries = home, inherited | variables, []

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *exception):
        with suppress(ProcessLookupError):
            self.process.kill()
        await self.ended()

    async def start(self):
        self.process = await asyncio.create_subprocess_exec(
            COMMAND, "serve", cwd=self.home, env=self.environment, stderr=asyncio.subprocess.PIPE
        )
        serving = asyncio.get_running_loop().create_future()
        self._reading = asyncio.create_task(self._read_log(serving))
        self.url = await serving

    async def ended(self):
        await self._reading
        await self.process.wait()

    async def _read_log(self, serving):
        async for line in self.process.stderr:
            entry = json.loads(line) if line.startswith(b"{") else {"message": line.decode()}
            self.entries.append(entry)
            if found := re.search(r"serving at (\S+),", entry["message"]):
                serving.set_result(found[1])
        if not serving.done():
            serving.set_exception(AssertionError(f"It did not start: {self.entries[-5:]}"))
