"""Tells Claude Code what an edit with its own tools broke. It runs after each, so for other files it loads little."""

import json
from pathlib import Path
from typing import Any

from docedit.project.files import is_markdown
from docedit.storage.files import read_text
from docedit.text.source import Source

# Together they stay below the 10,000 characters that Claude Code passes on.
_MOST_FINDINGS, _LONGEST_FINDING = 12, 400


def after_edit(event: dict[str, Any]) -> str:
    """The hook's output for a PostToolUse event. Empty if all is well."""
    path = Path(event.get("cwd") or ".", event["tool_input"]["file_path"])
    if not is_markdown(path.name):
        return ""
    from docedit.agents.wording import message
    from docedit.engine.workspace import Workspace
    from docedit.engine.workspace.lint import FileVersions
    from docedit.job import Job

    new = Source(read_text(path)).text
    if (old := _text_before(event, new)) is None:
        return ""
    # The agent's sources are not known here, so nothing can be called invented.
    found = [own for own in Workspace().lint.in_edit([FileVersions(path, old, new)], Job()) if own.kind != "unsourced"]
    found.sort(key=lambda finding: (finding.severity != "error", finding.kind != "broken link"))
    lines = [f"- {finding}"[:_LONGEST_FINDING] for finding in found[:_MOST_FINDINGS]]
    context = "\n".join([message("edit_checked", name=path, count=len(found)), *lines])
    output = {"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": context}}
    return json.dumps(output) if found else ""


def _text_before(event: dict[str, Any], new: str) -> str | None:
    """Claude Code does not promise to send it. None if it cannot be worked out either."""
    given, response = event["tool_input"], event.get("tool_response") or {}
    if isinstance(original := response.get("originalFile"), str):
        return Source(original).text
    if "content" in given:
        return "" if response.get("type") == "create" else None
    for edit in reversed(given.get("edits", [given])):
        if new.count(edit["new_string"]) != 1:
            return None
        new = new.replace(edit["new_string"], edit["old_string"])
    return new
