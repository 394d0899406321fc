"""The short calls beside an edit, and their replies: for search terms, a second reading, and corrected passages."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.losses.edited import EditedPassage
from docedit.checks.losses.findings import FindingKind
from docedit.harness.briefing import delimited, label, references
from docedit.harness.extract import BadReply, extract_object, without_thinking
from docedit.harness.request import Message, Request, prompt
from docedit.harness.schema import model_schema
from docedit.harness.task import ContextFile
from docedit.merger.operations import in_lower_case

Item = TypeVar("Item", bound=BaseModel)


class SearchReply(BaseModel):
    concerns: Annotated[Literal["all", "some"], BeforeValidator(in_lower_case)]
    terms: list[str] = []


def search_request(words: str, context: Sequence[ContextFile]) -> Request:
    text = "\n\n".join((*references(context), label("request", text=words)))
    return Request(prompt("search.md"), (Message("user", text),), model_schema(SearchReply))


def decode_search(text: str) -> SearchReply | None:
    """None if the reply is of no use."""
    try:
        return SearchReply.model_validate(extract_object(without_thinking(text), ("concerns",)))
    except (BadReply, ValidationError):
        return None


class Correction(BaseModel, frozen=True):
    """A passage as it should read, or why it should stay."""

    number: int
    text: str = ""
    reason: str = ""


class Remark(BaseModel, frozen=True):
    """One answer of a second reading. Its quotes are not yet checked."""

    number: int = 0
    kind: Annotated[FindingKind, BeforeValidator(in_lower_case)]
    old: str = ""
    new: str = ""
    why: str = ""


def reading_request(passages: Sequence[EditedPassage]) -> Request:
    message = Message("user", "\n\n".join(_shown(passages)))
    return Request(prompt("second-reading.md"), (message,), model_schema(Remark, "findings"))


def repair_request(passages: Sequence[EditedPassage], problems: Sequence[Sequence[Diagnostic]]) -> Request:
    listed = (delimited(label("problems"), "\n".join(problem.message for problem in own)) for own in problems)
    text = "\n\n".join(map("\n".join, zip(_shown(passages), listed, strict=True)))
    return Request(prompt("passages.md"), (Message("user", text),), model_schema(Correction, "passages"))


def decode_list(reply: str, key: str, model: type[Item]) -> list[Item] | None:
    """The list that a reply gives under `key`, or None if it has none. Raises BadReply."""
    data = extract_object(without_thinking(reply), (key, "changes", "markers"))
    if not data or not isinstance(data.get(key), list):
        return None
    try:
        return [model.model_validate({name: value for name, value in item.items() if value}) for item in data[key]]
    except (ValidationError, AttributeError):
        raise BadReply(f'its "{key}" are not in the form that was asked for') from None


def _shown(passages: Sequence[EditedPassage]) -> Iterator[str]:
    """A task is given once for the passages that follow each other under it."""
    task = ""
    for number, passage in enumerate(passages, 1):
        lines = [label("passage", number=number)]
        if passage.instruction != task:
            lines.insert(0, label("passage_task", text=(task := passage.instruction)))
        yield "\n".join((*lines, delimited(label("before"), passage.old), delimited(label("now"), passage.new)))
