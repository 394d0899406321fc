"""Prints the JSON Schema of the page's routes, from which `make page` writes src/routes.d.ts."""

import json
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from docedit.web.app import ROUTES
from docedit.web.routing import JsonRoute


class WithDefaultsSent(GenerateJsonSchema):
    """A request may leave out a field that has a default, but a reply has them all."""

    def field_is_required(self, field: Any, total: bool) -> bool:
        return self.mode == "serialization" or super().field_is_required(field, total)


def record(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields)}


def for_the_generator(schema: Any) -> Any:
    """It reads draft 7, where a tuple's types are its `items`, and makes a named type of every title."""
    if isinstance(schema, list):
        return list(map(for_the_generator, schema))
    if not isinstance(schema, dict):
        return schema
    return {
        "items" if key == "prefixItems" else key: for_the_generator(value)
        for key, value in schema.items()
        if not (key == "title" and isinstance(value, str))
    }


def main() -> None:
    routes = [route for route in ROUTES if isinstance(route, JsonRoute)]
    parts = [((route.name, "body"), "validation", TypeAdapter(route.body)) for route in routes]
    parts += [((route.name, "reply"), "serialization", TypeAdapter(route.reply)) for route in routes]
    found, definitions = TypeAdapter.json_schemas(parts, schema_generator=WithDefaultsSent)
    table = {}
    for route in routes:
        body, reply = found[(route.name, "body"), "validation"], found[(route.name, "reply"), "serialization"]
        # A body has no name of its own.
        table[route.name] = record({"body": definitions["$defs"].pop(body["$ref"].split("/")[-1]), "reply": reply})
    print(json.dumps(for_the_generator(record(table) | definitions) | {"title": "Routes"}))


if __name__ == "__main__":
    main()
