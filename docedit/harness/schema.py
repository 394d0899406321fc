"""The JSON Schema of a reply, in the subset that every provider accepts."""

from collections.abc import Mapping, Sequence
from typing import Any

from docedit.merger.operations import FIELDS

Schema = dict[str, Any]

TEXTS: Schema = {"type": "array", "items": {"type": "string"}}
_FIELD_TYPES: dict[str, Schema] = {
    "position": {"type": "string", "enum": ["before", "after"]},
    "in_code": {"type": "boolean"},
}


def reply_schema(more_statuses: Sequence[str], more_lists: Mapping[str, Schema]) -> Schema:
    # `marker` comes last because some models end a list early when its items end in long text.
    marker = {"marker": {"type": "integer"}}
    changes = [
        object_schema(
            {"op": _one_of(op), **{name: _FIELD_TYPES.get(name, {"type": "string"}) for name in names}, **marker}
        )
        for op, names in FIELDS.items()
    ]
    status = _one_of("done", "asked", "answered", "declined", *more_statuses)
    verdict = object_schema({"status": status, "questions": TEXTS, "reply": {"type": "string"}, **marker})
    lists = {"changes": {"anyOf": changes}, "markers": verdict, **more_lists}
    return object_schema({"summary": TEXTS, **{name: {"type": "array", "items": item} for name, item in lists.items()}})


def _one_of(*choices: str) -> Schema:
    return {"type": "string", "enum": list(choices)}


def object_schema(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
