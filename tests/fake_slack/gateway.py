"""The HTTP edge. Every request of the app's is recorded here, then delayed, failed or served."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass

from aiohttp import web

from .api import HANDLERS, files, responses
from .methods import METHODS
from .refusal import Refusal, require
from .workspace import Call

JSON_ARGUMENTS = {"attachments", "blocks", "chunks", "files", "metadata", "view"}
SIGN_IN_PAGE = "<!DOCTYPE html><html><title>Slack</title><body>Sign in to Slack</body></html>"


@dataclass(eq=False)
class Fault:
    method: str
    error: str
    status: int
    retry_after: int | None
    times: int | None
    after_effect: bool
    when: Callable[[dict], bool] | None

    def strikes(self, call):
        if self.method != call.method or self.times == 0:
            return False
        if self.when and not self.when(call.args):
            return False
        if self.times is not None:
            self.times -= 1
        return True


class Gateway:
    def __init__(self, slack, delivery, rate_limits):
        self._slack = slack
        self._rate_limits = rate_limits
        self._handlers = HANDLERS | {"apps.connections.open": lambda *_: delivery.open_connection()}
        self.faults = []
        self.delays = {}

    def routes(self):
        return [
            web.route("*", "/api/{method}", self._web_api),
            web.post("/respond/{key}", self._response_url),
            web.post("/upload/{file}", self._upload),
            web.get("/files-pri/{team}-{file}/{name}", self._download),
        ]

    async def _web_api(self, request):
        args = await _arguments(request)
        token = args.pop("token", None) or _bearer(request)
        call = Call(request.match_info["method"], args)

        def serve():
            self._authorize(call.method, token)
            _check_arguments(call, sent_as_json=request.content_type == "application/json")
            if wait := self._throttle(call):
                return _error(call.error, status=429, retry_after=wait)
            result = self._handlers[call.method](self._slack, args)
            scopes = {"x-oauth-scopes": ",".join(self._slack.scopes)}
            return web.json_response({"ok": True, **result}, headers=scopes)

        return await self._handle(request, call, serve, lambda r: _error(r.error, r.detail))

    async def _response_url(self, request):
        call = Call("response_url", await request.json())

        def serve():
            responses.respond(self._slack, request.match_info["key"], call.args)
            return web.Response(text="ok")

        return await self._handle(request, call, serve, _plain_error)

    async def _upload(self, request):
        call, content = Call("upload", dict(request.match_info)), await request.read()

        def serve():
            files.receive_upload(self._slack, call.args["file"], content)
            return web.Response(text=f"OK - {len(content)}")

        return await self._handle(request, call, serve, _plain_error)

    async def _download(self, request):
        call = Call("download", dict(request.match_info))

        def serve():
            require(_bearer(request) == self._slack.bot_token, "not_authed")
            require("files:read" in self._slack.scopes, "missing_scope", "needs files:read")
            file = files.find_file(self._slack, call.args["file"])
            return web.Response(body=file.content, headers={"Content-Type": file.mimetype})

        def refuse(refusal):
            if refusal.error == "file_not_found":
                return _plain_error(refusal)
            return web.Response(text=SIGN_IN_PAGE, content_type="text/html")

        return await self._handle(request, call, serve, refuse)

    async def _handle(self, request, call, serve, refuse):
        self._slack.calls.append(call)
        if delay := self.delays.get(call.method):
            self._slack.changed()
            await asyncio.sleep(delay)
        fault = next((fault for fault in self.faults if fault.strikes(call)), None)
        try:
            if fault is None:
                return serve()
            if fault.after_effect:
                serve()
            call.error = fault.error
            if fault.status == 0 and request.transport:
                request.transport.abort()
            return _error(fault.error, status=fault.status or 500, retry_after=fault.retry_after)
        except Refusal as refusal:
            self._slack.note_rejection(call, refusal)
            return refuse(refusal)
        finally:
            self._slack.changed()

    def _authorize(self, method, token):
        slack = self._slack
        require(method in METHODS, "unknown_method", method)
        require(token, "not_authed")
        require(token in (slack.bot_token, slack.app_token), "invalid_auth")
        expected = slack.app_token if method == "apps.connections.open" else slack.bot_token
        require(token == expected, "not_allowed_token_type")
        scopes = METHODS[method].scopes
        granted = not scopes or scopes.intersection(slack.scopes)
        require(granted, "missing_scope", f"needs {' or '.join(sorted(scopes))}")

    def _throttle(self, call):
        wait = self._rate_limits and self._rate_limits.admit(call.method, call.args.get("channel"))
        if wait:
            call.error = "ratelimited"
            self._slack.throttled.append(call)
        return wait


async def _arguments(request):
    is_json = request.content_type == "application/json" and request.can_read_body
    args = {**request.query, **(await request.json() if is_json else await request.post())}
    for name in JSON_ARGUMENTS & args.keys():
        if isinstance(args[name], str):
            try:
                args[name] = json.loads(args[name])
            except ValueError:
                continue  # left as a string, for the handler to refuse
    return args


def _check_arguments(call, sent_as_json):
    method = METHODS[call.method]
    require(method.takes_json or not sent_as_json, "invalid_arguments", "takes no JSON body")
    # Bolt's clients add the team to every call.
    unknown = call.args.keys() - method.required - method.optional - {"team_id"}
    require(not unknown, "invalid_arguments", f"unknown: {', '.join(sorted(unknown))}")
    missing = [name for name in sorted(method.required) if call.args.get(name) in (None, "")]
    require(not missing, "invalid_arguments", f"missing: {', '.join(missing)}")


def _bearer(request):
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


def _error(error, detail="", *, status=200, retry_after=None):
    body = {"ok": False, "error": error}
    if detail:
        body["response_metadata"] = {"messages": [f"[ERROR] {detail}"]}
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return web.json_response(body, status=status, headers=headers)


def _plain_error(refusal):
    gone = refusal.error in ("expired_url", "used_url", "file_not_found")
    return web.Response(text=refusal.error, status=404 if gone else 400)
