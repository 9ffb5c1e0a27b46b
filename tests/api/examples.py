"""Runs the examples of a page of the docs against a server."""

import asyncio
import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.M | re.S)


def point_at(server, key, monkeypatch):
    monkeypatch.setenv("COUNCIL_URL", server.url)
    monkeypatch.setenv("COUNCIL_KEY", key)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


async def run_python(source):
    """In a thread, since the server shares this process."""
    await asyncio.to_thread(exec, source, {})


async def run_shell(source, folder):
    shell = await asyncio.create_subprocess_exec(
        "bash", "-euo", "pipefail", "-c", source, cwd=folder, stdout=asyncio.subprocess.PIPE
    )
    output, _ = await shell.communicate()
    assert shell.returncode == 0, output
    return output.decode()
