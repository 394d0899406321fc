"""The MCP server. Only this module needs the `mcp` extra."""

import json
import threading
from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from docedit.agents.mcp import reach
from docedit.agents.mcp.editing import Editing
from docedit.agents.mcp.linking import Linking
from docedit.agents.mcp.paging import Data, abridged, as_json
from docedit.agents.mcp.recalling import Recalling
from docedit.agents.wording import texts
from docedit.errors import DoceditError
from docedit.project.folder import find_project

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_EDITS = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)
# Calls arrive on several threads, and an agent's edits must not overtake the checks made for them.
_ONE_AT_A_TIME = threading.Lock()


def serve() -> None:
    reach.enter()
    editing, recalling, words = Editing(), Recalling(find_project(Path.cwd())), texts("tools")
    linking = Linking()
    server = MCPServer("docedit", instructions=words["server"], version=version("docedit"), log_level="WARNING")
    tools: dict[Callable[..., Data], ToolAnnotations] = {
        recalling.recall: _READS,
        recalling.list_memories: _READS,
        recalling.propose: _ADDS,
        recalling.load_tier: _READS,
        editing.list_markers: _READS,
        editing.apply: _EDITS,
        editing.undo: _EDITS,
        linking.check_links: _READS,
        linking.move: _EDITS,
    }
    for tool, hints in tools.items():
        server.add_tool(_answering(tool), description=words[tool.__name__], annotations=hints, structured_output=False)
    server.run("stdio")


def _answering(tool: Callable[..., Data]) -> Callable[..., CallToolResult]:
    @wraps(tool)
    def call(**arguments: Any) -> CallToolResult:
        try:
            with _ONE_AT_A_TIME:
                data = tool(**arguments)
        except DoceditError as error:
            data = abridged({"status": "failed", "error": str(error), "exit_status": error.exit_status})
        text, failed = as_json(data), data.get("exit_status") in (1, 2)
        return CallToolResult(content=[TextContent(text=text)], structured_content=json.loads(text), is_error=failed)

    return call
