"""The JSON Schema of a reply, drawn from the reply's models, in the subset that every provider accepts."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from pydantic import BaseModel

from docedit.harness.reply import Verdict
from docedit.merger.operations import FIELDS, Operation

Schema = dict[str, Any]


def reply_schema(more_statuses: Sequence[str], more_lists: Mapping[str, Schema]) -> Schema:
    fields = _properties(Operation)
    # `marker` comes last because some models end a list early when its items end in long text.
    changes = [
        object_schema({"op": _one_of(op)} | {name: fields[name] for name in (*names, "marker")})
        for op, names in FIELDS.items()
    ]
    status = _one_of("done", "partly done", "asked", "answered", "declined", *more_statuses)
    verdict = object_schema(_properties(Verdict) | {"status": status})
    lists = {"summary": {"type": "string"}, "changes": {"anyOf": changes}, "markers": verdict, **more_lists}
    return object_schema({name: {"type": "array", "items": items} for name, items in lists.items()})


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
