"""Decodes a model's reply into operations and a status for each marker."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from pydantic_core import CoreSchema, SchemaValidator, ValidationError
from pydantic_core import core_schema as shape

from docedit.harness.extract import BadReply, extract_object, without_thinking
from docedit.merger.operations import FIELDS, Op, Operation
from docedit.text.changeset import Side
from docedit.text.source import BOM, with_line_feeds

MOST_CHANGES = 1000
_ENDS_IN_QUESTION = re.compile(r"""[?？؟][\s*_"'”’)」]*\Z""")
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")

# "more" and "sweep" are offered only in the requests that can act on them.
Status = Literal["done", "asked", "answered", "declined", "more", "sweep"]


@dataclass(frozen=True)
class Verdict:
    """What the model says of one task."""

    status: Status
    questions: tuple[str, ...] = ()
    reply: str = ""


@dataclass(frozen=True)
class Reply:
    operations: tuple[Operation, ...] = ()
    summary: tuple[str, ...] = ()
    verdicts: Mapping[int, Verdict] = field(default_factory=dict)
    # Questions or an answer that name no marker.
    general: Verdict | None = None
    # Headings of the sections that the model wants to see.
    read: tuple[str, ...] = ()
    # Proposals for the memory, which checks them itself.
    remember: tuple[object, ...] = ()


def _listed(value: object) -> object:
    """Models also give one string for a list of them, and wrap a question in an object."""
    if not isinstance(value, list):
        return [value]
    return [item.get("question", item.get("text")) if isinstance(item, dict) else item for item in value]


def _record(required: dict[str, CoreSchema], optional: dict[str, CoreSchema]) -> CoreSchema:
    """An optional field may be absent or null, and is then None."""
    nullable = {
        name: shape.with_default_schema(shape.nullable_schema(one), default=None) for name, one in optional.items()
    }
    return shape.typed_dict_schema({name: shape.typed_dict_field(one) for name, one in (required | nullable).items()})


# Written for pydantic's core, because loading its model classes would add a fifth to a whole run.
_TEXT, _NUMBER = shape.str_schema(), shape.int_schema()
_TEXTS = shape.no_info_before_validator_function(_listed, shape.list_schema(_TEXT))
_CHANGE = _record(
    {"op": shape.literal_schema(list(FIELDS))},
    dict.fromkeys(("find", "content", "until", "heading", "anchor"), _TEXT)
    | {
        "position": shape.literal_schema(list(get_args(Side))),
        "in_code": shape.bool_schema(),
        "marker": _NUMBER,
        "lines": shape.tuple_schema([shape.int_schema(ge=1)] * 2),
    },
)
_MARKER = _record(
    {"marker": _NUMBER, "status": shape.literal_schema(list(get_args(Status)))}, {"questions": _TEXTS, "reply": _TEXT}
)
_REPLY = SchemaValidator(
    _record(
        {},
        dict.fromkeys(("summary", "questions", "read"), _TEXTS)
        | {"changes": shape.list_schema(_CHANGE), "markers": shape.list_schema(_MARKER), "answer": _TEXT},
    )
)


def decode_reply(text: str, limited: bool = True) -> Reply:
    """Raises BadReply. A reply that docedit joined from several need not be `limited` in its number of changes."""
    text = without_thinking(text.removeprefix(BOM))
    data = extract_object(text)
    if data is None:
        return _prose(text.strip())
    if limited and isinstance(data.get("changes"), list) and len(data["changes"]) > MOST_CHANGES:
        raise BadReply(f"it has more than the limit of {MOST_CHANGES:,} changes")
    if _holds_unwritable(data):
        raise BadReply("it holds a NUL or half of a surrogate pair, which no text file should")
    try:
        wire = _REPLY.validate_python(data)
    except ValidationError as error:
        raise BadReply("; ".join(map(_explained, error.errors()[:3]))) from None
    general = _verdict("asked" if wire["questions"] else "answered", wire["questions"], wire["answer"])
    return Reply(
        tuple(_operation(number, change) for number, change in enumerate(wire["changes"] or (), 1)),
        tuple(wire["summary"] or ()),
        {one["marker"]: _verdict(one["status"], one["questions"], one["reply"]) for one in wire["markers"] or ()},
        general if general.questions or general.reply else None,
        tuple(wire["read"] or ()),
        tuple(data["remember"]) if isinstance(data.get("remember"), list) else (),
    )


def encode_reply(reply: Reply) -> str:
    """The text that decodes to `reply`, to save one that was joined from several."""
    changes = [
        {
            name: value
            for name in ("op", *FIELDS[one.op], "marker", "lines")
            if (value := getattr(one, name)) is not None
        }
        for one in reply.operations
    ]
    markers = [vars(verdict) | {"marker": number} for number, verdict in reply.verdicts.items()]
    return json.dumps({"summary": reply.summary, "changes": changes, "markers": markers}, ensure_ascii=False, indent=1)


def _prose(text: str) -> Reply:
    text = _UNWRITABLE.sub("", text)
    if not text:
        raise BadReply("it is empty")
    asks = _ENDS_IN_QUESTION.search(text[-200:])
    return Reply(general=Verdict("asked", (text,)) if asks else Verdict("answered", reply=text))


def _verdict(status: Status, questions: list[str] | None, reply: str | None) -> Verdict:
    return Verdict(
        status, tuple(question.strip() for question in questions or () if question.strip()), (reply or "").strip()
    )


def _operation(number: int, change: Mapping[str, Any]) -> Operation:
    op: Op = change["op"]
    if change["until"] and op in ("replace", "delete"):
        op = "replace_range" if op == "replace" else "delete_range"
    given: dict[str, Any] = {}
    for name in FIELDS[op]:
        value = change[name]
        optional = name == "in_code" or (name == "until" and op == "move")
        if not optional and (value is None or (name != "content" and name != "find" and not value)):
            raise BadReply(f'change {number} ({op}) lacks "{name}"')
        if value is not None:
            given[name] = with_line_feeds(value) if isinstance(value, str) else value
    # The BOM is no part of the text, though a quote of the first line may carry it.
    if given.get("find", "").startswith(BOM):
        given = {name: value.removeprefix(BOM) if isinstance(value, str) else value for name, value in given.items()}
    return Operation(number, op, marker=change["marker"] or None, lines=change["lines"], **given)


def _holds_unwritable(data: object) -> bool:
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, str) and _UNWRITABLE.search(value):
            return True
        pending += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return False


def _explained(error: Mapping[str, Any]) -> str:
    place = " ".join(str(part + 1) if isinstance(part, int) else part for part in error["loc"])
    return f"{place.replace('changes ', 'change ')}: {error['msg']}"
