"""Carries payloads to the app, over a socket if one is open and else by signed HTTP."""

import asyncio
import hashlib
import hmac
import itertools
import json
import time
import uuid
from dataclasses import dataclass
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

MOST_SOCKETS = 10
PING_SECONDS = 10


@dataclass(frozen=True)
class Ack:
    seconds: float
    payload: dict | None


class NoAck(AssertionError):
    """The app did not acknowledge a delivery in time."""


class Delivery:
    def __init__(self, slack):
        self._slack = slack
        self._tickets = set()
        self._awaited = {}
        self._turns = itertools.count()
        self.sockets = {}  # each with its transport
        self.http_url = None

    def open_connection(self):
        ticket = uuid.uuid4().hex
        self._tickets.add(ticket)
        return {"url": f"{self._slack.url.replace('http', 'ws', 1)}/link/{ticket}"}

    async def serve_socket(self, request):
        if self._slack.refuse_sockets or len(self.sockets) >= MOST_SOCKETS:
            raise web.HTTPServiceUnavailable
        if request.match_info["ticket"] not in self._tickets:
            raise web.HTTPUnauthorized
        self._tickets.remove(request.match_info["ticket"])
        socket = web.WebSocketResponse(heartbeat=PING_SECONDS)
        await socket.prepare(request)
        await socket.send_json(
            {
                "type": "hello",
                "num_connections": len(self.sockets) + 1,
                "connection_info": {"app_id": self._slack.app_id},
            }
        )
        self.sockets[socket] = request.transport
        self._slack.changed()
        try:
            async for frame in socket:
                if frame.type is web.WSMsgType.TEXT:
                    self._take_ack(frame.json())
        finally:
            self.sockets.pop(socket, None)
            self._slack.changed()
        return socket

    def drop_sockets(self):
        while self.sockets:
            _, transport = self.sockets.popitem()
            transport.abort()

    async def disconnect_sockets(self, reason):
        leaving, self.sockets = self.sockets, {}
        for socket in leaving:
            await socket.send_json({"type": "disconnect", "reason": reason})

    async def send(self, kind, payload, retry=0):
        """`kind` is the envelope's type: events_api, interactive or slash_commands."""
        if not (self.sockets or self.http_url):
            raise NoAck("The app has no socket open, and no HTTP address is set.")
        carry = self._by_socket if self.sockets else self._by_http
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._slack.ack_seconds):
                response = await carry(kind, payload, retry)
        except (TimeoutError, aiohttp.ClientError) as error:
            subject = payload.get("event", payload).get("type", kind)
            raise NoAck(f"No ack for {subject}: {error!r}\n{self._slack.describe()}") from None
        return Ack(time.monotonic() - started, response)

    async def _by_socket(self, kind, payload, retry):
        envelope_id = str(uuid.uuid4())
        envelope = {
            "envelope_id": envelope_id,
            "type": kind,
            "payload": payload,
            "accepts_response_payload": kind != "events_api",
        }
        if kind == "events_api":
            envelope |= {"retry_attempt": retry, "retry_reason": "timeout" if retry else ""}
        socket = list(self.sockets)[next(self._turns) % len(self.sockets)]
        self._awaited[envelope_id] = ack = asyncio.get_running_loop().create_future()
        try:
            await socket.send_json(envelope)
            return await ack
        finally:
            del self._awaited[envelope_id]

    def _take_ack(self, frame):
        ack = self._awaited.get(frame.get("envelope_id"))
        if ack and not ack.done():
            ack.set_result(frame.get("payload"))

    async def _by_http(self, kind, payload, retry):
        if kind == "events_api":
            body, content_type = json.dumps(payload), "application/json"
        else:
            form = {"payload": json.dumps(payload)} if kind == "interactive" else payload
            body, content_type = urlencode(form), "application/x-www-form-urlencoded"
        headers = {"Content-Type": content_type, **self._signature(body)}
        if retry:
            headers |= {"X-Slack-Retry-Num": str(retry), "X-Slack-Retry-Reason": "http_timeout"}
        async with aiohttp.request(
            "POST", self.http_url, data=body, headers=headers, raise_for_status=True
        ) as response:
            if not (text := await response.text()):
                return None
            return json.loads(text) if "json" in response.content_type else {"text": text}

    def _signature(self, body):
        now = str(int(time.time()))
        secret, signed = self._slack.signing_secret.encode(), f"v0:{now}:{body}".encode()
        digest = hmac.new(secret, signed, hashlib.sha256).hexdigest()
        return {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": f"v0={digest}"}
