"""Shorthand for the fake's own tests."""

from contextlib import asynccontextmanager

import pytest
from aiohttp.test_utils import TestServer
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient


def client_for(slack, token=None):
    client = AsyncWebClient(token or slack.bot_token, base_url=slack.api_url, retry_handlers=[])
    client.proxy = None
    return client


@asynccontextmanager
async def over_http(slack, app):
    async with TestServer(app.web_app(), host="127.0.0.1") as server:
        slack.deliver_over_http(str(server.make_url("/slack/events")))
        yield


async def error_of(call):
    with pytest.raises(SlackApiError) as raised:
        await call
    return raised.value.response["error"]


def plain(text):
    return {"type": "plain_text", "text": text}


def section(text, **more):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}, **more}


def markdown(text):
    return {"type": "markdown", "text": text}


def rich(*inlines):
    paragraph = {"type": "rich_text_section", "elements": list(inlines)}
    return {"type": "rich_text", "elements": [paragraph]}


def button(label, action_id="press", **more):
    return {"type": "button", "text": plain(label), "action_id": action_id, **more}


def actions(*elements):
    return {"type": "actions", "elements": list(elements)}


def option(label):
    return {"text": plain(label), "value": label.lower()}


def field(name, kind="plain_text_input", block=(), **more):
    element = {"type": kind, "action_id": name, **more}
    labelled = {"type": "input", "block_id": name, "label": plain(name), "element": element}
    return labelled | dict(block)


def modal(*blocks, **more):
    frame = {"type": "modal", "callback_id": "form", "title": plain("Form"), "submit": plain("Go")}
    return {**frame, "blocks": list(blocks), **more}
