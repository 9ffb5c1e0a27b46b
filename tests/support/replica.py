"""A server with no doors in a process of its own, for tests that kill or pause one."""

import asyncio
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from bot.app import open_services
from tests.support.council import settings_for
from tests.support.embedders import WordEmbedder


@asynccontextmanager
async def replica(home, models_url, database_url):
    """Yields the process once it serves. Closing its standard input stops it cleanly."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", __name__, home, models_url, database_url),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        cwd=Path(__file__).parents[2],
    )
    try:
        assert await process.stdout.readline() == b"serving\n"
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()


async def _serve(home, models_url, database_url):
    settings = settings_for(Path(home), models_url, database_url)
    async with open_services(settings, WordEmbedder()) as services, services.serving():
        print("serving", flush=True)
        await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(_serve(*sys.argv[1:]))
