"""The MCP server that both transports serve."""

from importlib.metadata import version
from inspect import cleandoc
from typing import Any

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from bot.mcp.results import refusal
from bot.mcp.tools import Call, LineOf, Tools
from council_core.errors import CouncilError, did_you_mean
from council_core.services import Services

_INSTRUCTIONS = (
    "Council gives a second and third opinion on a question that someone will act on. "
    "Pass on any dissent and any note that comes with its answer."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_SPENDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=False)
_STOPS = ToolAnnotations(read_only_hint=False, idempotent_hint=True, open_world_hint=False)


class CouncilServer(MCPServer[Any]):
    def __init__(self, services: Services, line_of: LineOf) -> None:
        super().__init__(
            "council",
            instructions=_INSTRUCTIONS,
            version=version("council-bot"),
            log_level=None,
            subscriptions=False,
            middleware=[self._notice_cancels],
        )
        self._line_of = line_of
        tools = Tools(services, line_of)
        for tool, hints in (
            (tools.ask, _SPENDS),
            (tools.read_run, _READS),
            (tools.stop_run, _STOPS),
            (tools.list_runs, _READS),
            (tools.list_councils, _READS),
            (tools.list_agents, _READS),
        ):
            self.add_tool(tool, description=cleandoc(tool.__doc__ or ""), annotations=hints)

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Call | None = None
    ) -> CallToolResult | InputRequiredResult:
        """Refuses a misspelt argument, which the library would drop. Errors keep our words."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := min(arguments.keys() - known, default=None)):
                hint = did_you_mean(unknown, known)
                return refusal(f'{name} has no argument "{unknown[:80]}".{hint}')
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            if isinstance(error.__cause__, CouncilError):
                return refusal(str(error.__cause__))
            raise

    async def _notice_cancels(
        self, ctx: ServerRequestContext[Any, Any], call_next: CallNext
    ) -> HandlerResult:
        """The cancelled call itself is not told why, and may be on another replica."""
        if ctx.method == "notifications/cancelled" and ctx.params:
            self._line_of(ctx).cancel(ctx.params.get("requestId"), str(ctx.params.get("reason")))
        return await call_next(ctx)
