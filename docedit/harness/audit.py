"""The request for an audit, and the check of the evidence in its reply, which is otherwise an ordinary one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from docedit.checks.diagnostic import Evidence
from docedit.harness.briefing import Briefing
from docedit.harness.quotes import lines_with
from docedit.harness.request import Request, prompt
from docedit.harness.schema import object_schema
from docedit.text.regex import lazy_regex

_OPS = ["replace", "delete", "insert_after", "insert_before", "comment"]
# What a model may copy along with a line: its number, or its sign in a diff.
_LINE_PREFIX = lazy_regex(r"(?m)^(?:\d+\||[-+](?![-\d]))")


@dataclass(frozen=True, kw_only=True)
class AuditBriefing(Briefing):
    def request(self) -> Request:
        text = {"type": "string"}
        evidence = {"type": "array", "items": object_schema({"file": text, "quote": text})}
        fields = dict.fromkeys(("file", "find", "content", "reason"), text)
        change = object_schema({"op": text | {"enum": _OPS}, **fields, "evidence": evidence})
        lists = {"changes": change, "read": text, "search": text}
        schema = object_schema({name: {"type": "array", "items": items} for name, items in lists.items()})
        return replace(super().request(), system=prompt("audit.md"), schema=schema)


def checked(evidence: Evidence, text: str, removed: Sequence[tuple[int, str]]) -> Evidence:
    """With its line in the file's `text`, or else where the change `removed` it. With neither, it has no line."""
    for quote in dict.fromkeys((evidence.quote, _LINE_PREFIX.sub("", evidence.quote))):
        if line := next(lines_with(quote, text, evidence.file), None):
            return Evidence(evidence.file, quote, line)
        if line := next((line for line, old in removed if any(lines_with(quote, old, evidence.file))), None):
            return Evidence(evidence.file, quote, line, is_removed=True)
    return Evidence(evidence.file, evidence.quote)
