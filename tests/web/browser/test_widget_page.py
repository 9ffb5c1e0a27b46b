import re
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from playwright.async_api import expect

from tests.support.council import Script, ruling
from tests.web.agents import add_agent
from tests.web.browser.steps import ACTIVE, HOSTILE, HOSTILE_MARKDOWN, press, sees, send
from tests.web.client import turn_on_widget

pytestmark = pytest.mark.asyncio(loop_scope="session")

MANUAL = (Path(__file__).parents[3] / "docs/widget.md").read_text()
RUDE_STYLES = "<style>button, iframe, council-widget { display: none !important }</style>"


@asynccontextmanager
async def website(council_url):
    """Has the manual's script tag. Yields its port."""
    tag = re.search("<script.*</script>", MANUAL)[0]
    markup = RUDE_STYLES + tag.replace("https://council.example.com", council_url)

    async def home(_):
        return web.Response(text=markup, content_type="text/html")

    app = web.Application()
    app.router.add_get("/", home)
    async with TestServer(app) as site:
        yield site.port


async def test_one_script_tag_gives_an_allowed_site_a_council_and_another_site_nothing(
    page, serve, models
):
    models.respond = Script(verdict=ruling(f"**Yes.** {HOSTILE_MARKDOWN}"))
    async with serve() as server, website(server.url) as port:
        allowed, other = f"http://localhost:{port}", f"http://127.0.0.1:{port}"
        await add_agent(server.services, name=HOSTILE)
        await turn_on_widget(server, "support", allowed)
        await page.goto(allowed)
        await press(page, f"Ask {HOSTILE}")
        frame = page.frame_locator("iframe")
        await send(frame, f"Can I get a refund? {HOSTILE}")
        await sees(frame, "How the council answered")

        await page.reload()
        await press(page, f"Ask {HOSTILE}")
        await frame.locator("summary", has_text="beta").click()
        await sees(frame, "As beta sees it")
        await expect(frame.locator("body")).not_to_contain_text("credit")
        await expect(frame.locator(ACTIVE)).to_have_count(0)
        await page.keyboard.press("Escape")
        await expect(page.get_by_role("button", name="Ask")).to_be_focused()
        assert all(address.startswith((server.url, allowed)) for address in page.requested)

        async with page.expect_console_message(lambda line: "not allowed on" in line.text):
            await page.goto(other)
        await expect(page.locator("council-widget")).to_have_count(0)
