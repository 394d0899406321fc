"""The JSON Schema of a reply, drawn from the reply's models, in the subset that every provider accepts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from pydantic import BaseModel

from docedit.harness.reply import Verdict
from docedit.merger.operations import FIELDS, Op, Operation

Schema = dict[str, Any]
TEXT: Schema = {"type": "string"}

# Anthropic compiles a schema into a grammar, and has been seen to fail at 80 properties. So operations share a branch:
# each takes the first that has all its fields, and a model leaves the others empty.
_BRANCHES = (
    ("to_file",),
    ("content",),
    ("find", "content"),
    ("heading", "content"),
    ("find", "until", "content"),
    ("find", "content", "in_code"),
    ("heading", "find", "until", "to_file", "position", "anchor"),
)


def reply_schema(
    ops: Collection[Op], several_files: bool, more_statuses: Sequence[str], more_lists: Mapping[str, Schema]
) -> Schema:
    changes = list(_branches(ops, several_files))
    status = _one_of("done", "partly done", "asked", "answered", "declined", *more_statuses)
    verdict = object_schema(_properties(Verdict) | {"status": status})
    return object_schema(_lists(summary=TEXT, changes={"anyOf": changes}, markers=verdict, **more_lists))


def audit_schema() -> Schema:
    op = _one_of("replace", "delete", "insert_after", "insert_before", "comment")
    fields = dict.fromkeys(("file", "find", "content", "reason"), TEXT)
    change = object_schema({"op": op, **fields, **_lists(evidence=object_schema({"file": TEXT, "quote": TEXT}))})
    return object_schema(_lists(changes=change, read=TEXT, search=TEXT))


def question_schema() -> Schema:
    citation = object_schema({"file": TEXT, "line": {"type": "integer"}, "quote": TEXT})
    lists = _lists(citations=citation, read=TEXT, search=TEXT)
    return object_schema({"found": {"type": "boolean"}, "answer": TEXT, **lists})


def agents_reply_schema() -> Schema:
    """Looser than a model's: an agent gives only the fields that it needs."""
    used = {"op", "marker", "file", "to_file"}.union(*FIELDS.values())
    change = {name: schema for name, schema in _properties(Operation).items() if name in used}
    change["op"] = change["op"] | {"description": "; ".join(f"{op}: {', '.join(own)}" for op, own in FIELDS.items())}
    lists = _lists(
        summary=TEXT,
        changes={"type": "object", "properties": change, "required": ["op"]},
        markers={"type": "object", "properties": _properties(Verdict), "required": ["marker", "status"]},
    )
    return {"anyOf": [{"type": "object", "properties": lists}, TEXT]}


def model_schema(model: type[BaseModel], in_list: str = "") -> Schema:
    """Of a reply that is one such object, or a list of them under the name `in_list`."""
    schema = object_schema(_properties(model))
    return object_schema(_lists(**{in_list: schema})) if in_list else schema


def _lists(**items: Schema) -> Schema:
    return {name: {"type": "array", "items": item} for name, item in items.items()}


def _branches(ops: Collection[Op], several_files: bool) -> Iterator[Schema]:
    members: dict[tuple[str, ...], list[Op]] = {}
    for op in ops:
        members.setdefault(next(names for names in _BRANCHES if {*FIELDS[op]} <= {"file", *names}), []).append(op)
    fields = _properties(Operation)
    for names, sharing in members.items():
        used = ("file", *names) if several_files else (name for name in names if name != "to_file")
        # `marker` comes last because some models end a list early when its items end in long text.
        yield object_schema({"op": _one_of(*sharing)} | {name: fields[name] for name in (*used, "marker")})


def object_schema(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


@cache
def _properties(model: type[BaseModel]) -> dict[str, Schema]:
    """The model's fields without titles, defaults and nulls, which some providers refuse."""
    properties = {}
    for name, schema in model.model_json_schema()["properties"].items():
        not_null = schema.get("anyOf", [schema])[0]
        properties[name] = {key: not_null[key] for key in ("type", "enum", "items") if key in not_null}
    return properties


def _one_of(*choices: str) -> Schema:
    return {"type": "string", "enum": list(choices)}
