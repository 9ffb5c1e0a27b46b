"""`FakeSlack` itself: starts the server, and lets a test decide what goes wrong."""

from aiohttp import web

from .chatting import EVENT_SCOPES, Chatting
from .delivery import Delivery
from .gateway import Fault, Gateway
from .interacting import Interacting
from .methods import METHODS
from .rate_limits import RateLimits
from .workspace import Workspace

ALL_SCOPES = sorted(
    {"commands", *EVENT_SCOPES.values()}.union(*(m.scopes for m in METHODS.values()))
)
ENDPOINTS = {*METHODS, "response_url", "upload", "download"}


class FakeSlack(Chatting, Interacting, Workspace):
    """Use as `async with FakeSlack() as slack`.

    `events` names the app's subscriptions as its manifest does; by default it has them all.
    """

    def __init__(self, scopes=ALL_SCOPES, rate_limits=False, events=None):
        super().__init__(scopes)
        self.subscriptions = events
        self.refuse_sockets = False
        self.ack_seconds = 3
        self.delivery = Delivery(self)
        self._gateway = Gateway(self, self.delivery, RateLimits(self.now) if rate_limits else None)

    async def __aenter__(self):
        app = web.Application(client_max_size=2**28)
        app.add_routes(self._gateway.routes())
        app.router.add_get("/link/{ticket}", self.delivery.serve_socket)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *exception):
        self.drop_sockets()
        await self._runner.cleanup()

    @property
    def api_url(self):
        return f"{self.url}/api/"

    @property
    def sockets(self):
        """How many are open."""
        return len(self.delivery.sockets)

    async def connected(self, sockets=1, timeout=15):  # noqa: ASYNC109
        await self.until(lambda: self.sockets >= sockets, timeout)

    def deliver_over_http(self, url):
        self.delivery.http_url = url

    def drop_sockets(self):
        """Cut every socket without a word, as a network does."""
        self.delivery.drop_sockets()

    async def refresh_sockets(self, reason="refresh_requested"):
        """Ask the app to reconnect, as Slack does every few hours."""
        await self.delivery.disconnect_sockets(reason)

    def fail(
        self,
        method,
        error=None,
        status=200,
        retry_after=None,
        times=1,
        after_effect=False,
        when=None,
    ):
        """Fail the next `times` calls (None: all) whose arguments satisfy `when`.

        Status 0 drops the connection. With `after_effect`, the call does its work first.
        """
        assert method in ENDPOINTS, f"The fake has no {method}"
        if status == 200 and (retry_after is not None or error == "ratelimited"):
            status = 429
        if status == 429 and retry_after is None:
            retry_after = 1
        error = error or {0: "connection_dropped", 429: "ratelimited"}.get(status, "internal_error")
        fault = Fault(method, error, status, retry_after, times, after_effect, when)
        self._gateway.faults.append(fault)

    def delay(self, method, seconds):
        """Hold each call for `seconds` before it takes effect."""
        assert method in ENDPOINTS, f"The fake has no {method}"
        self._gateway.delays[method] = seconds

    def recover(self):
        """Lift every fault and delay."""
        self._gateway.faults.clear()
        self._gateway.delays.clear()
