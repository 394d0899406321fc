"""The MCP server. Only this module needs the `mcp` extra."""

import inspect
import json
import threading
from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import CallToolResult, InputRequiredResult, TextContent, Tool, ToolAnnotations

from docedit.agents.mcp import reach
from docedit.agents.mcp.pages import PageTools
from docedit.agents.mcp.paging import Data, abridged, as_json
from docedit.agents.mcp.recalling import Recalling
from docedit.agents.wording import message, texts
from docedit.engine.workspace import Workspace, recover
from docedit.errors import DoceditError, UsageError
from docedit.project.folder import find_project

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_EDITS = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)
# Calls arrive on several threads, and an agent's edits must not overtake the checks made for them.
_ONE_AT_A_TIME = threading.Lock()


class _StrictServer(MCPServer):
    """The SDK drops an argument that it does not know, so a misspelt `dry_run` would write."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
        return tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := [argument for argument in arguments if argument not in known]):
                said = message("unknown_arguments", tool=name, unknown=", ".join(unknown), known=", ".join(known))
                return _result(_failure(UsageError(said)))
        return await super().call_tool(name, arguments, context)


def serve() -> None:
    started_in = Path.cwd()
    reach.enter()
    checkouts = reach.Checkouts(Path.cwd(), started_in)
    pages, recalling, words = PageTools(Workspace()), Recalling(find_project(Path.cwd())), texts("tools")
    server = _StrictServer("docedit", instructions=words["server"], version=version("docedit"), log_level="WARNING")

    def offer(hints: ToolAnnotations, *tools: Callable[..., Data]) -> None:
        for tool in tools:
            answering = _answering(tool, checkouts)
            server.add_tool(answering, description=words[tool.__name__], annotations=hints, structured_output=False)

    offer(_EDITS, pages.apply, pages.undo, pages.move)
    offer(_READS, pages.list_markers, pages.lint, pages.check_links, pages.outline, pages.search, pages.backlinks)
    offer(_READS, recalling.recall, recalling.list_memories, recalling.load_tier)
    offer(_ADDS, recalling.propose)
    server.run("stdio")


def _answering(tool: Callable[..., Data], checkouts: reach.Checkouts) -> Callable[..., CallToolResult]:
    place = next((name for name in ("file", "path") if name in inspect.signature(tool).parameters), None)

    @wraps(tool)
    def call(**arguments: Any) -> CallToolResult:
        try:
            if as_json(arguments) != json.dumps(arguments, ensure_ascii=False):
                raise UsageError(message("surrogate"))
            with _ONE_AT_A_TIME:
                if place:
                    given = arguments[place]
                    is_one = isinstance(given, str)
                    arguments[place] = checkouts.enter(given) if is_one else list(map(checkouts.enter, given))
                recover([Path.cwd()])
                return _result(tool(**arguments))
        except DoceditError as error:
            return _result(_failure(error))

    return call


def _failure(error: DoceditError) -> Data:
    return abridged({"status": "failed", "error": str(error), "exit_status": error.exit_status})


def _result(data: Data) -> CallToolResult:
    text, failed = as_json(data), data.get("exit_status") in (1, 2)
    return CallToolResult(content=[TextContent(text=text)], structured_content=json.loads(text), is_error=failed)
