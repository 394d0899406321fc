"""A model's reply: operations, and a status for each marker."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ValidationError

from docedit.harness.extract import BadReply, extract_object, without_thinking
from docedit.harness.task import Task
from docedit.merger.operations import Operation, in_lower_case
from docedit.text.regex import lazy_regex
from docedit.text.source import BOM
from docedit.value import Value

MOST_CHANGES = 1000
_ENDS_IN_QUESTION = lazy_regex(r"""[?？؟][\s*_"'”’)」]*\Z""")
_UNWRITABLE = lazy_regex("[\0\ud800-\udfff]")

# "more" and "sweep" are offered only in the requests that can act on them.
Status = Literal["done", "partly done", "asked", "answered", "declined", "more", "sweep"]


def _as_list(value: object) -> object:
    """Models also give null or one string for a list of strings, and wrap a question in an object."""
    if not isinstance(value, list | tuple):
        return () if value is None else [value]
    return [item.get("question", item.get("text")) if isinstance(item, dict) else item for item in value]


def _without_blanks(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(text.strip() for text in texts if text.strip())


_Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value), AfterValidator(str.strip)]
_Texts = Annotated[tuple[str, ...], BeforeValidator(_as_list), AfterValidator(_without_blanks)]


class Verdict(Value, frozen=True):
    """What the model says of one task."""

    status: Annotated[Status, BeforeValidator(in_lower_case)]
    questions: _Texts = ()
    reply: _Text = ""
    marker: int


class Reply(Value, frozen=True):
    operations: tuple[Operation, ...] = ()
    summary: _Texts = ()
    markers: tuple[Verdict, ...] = ()
    # Questions or an answer that name no marker.
    questions: _Texts = ()
    answer: _Text = ""
    # What the model wants to see first: sections by heading, pages by path, and passages by the words in them.
    read: _Texts = ()
    search: _Texts = ()
    # Proposals for the memory, which checks them itself.
    remember: tuple[Any, ...] = ()
    # The id that a printed prompt asks for, so that `apply` knows which prompt the reply answers.
    request: Any = None

    @property
    def verdicts(self) -> dict[int, Verdict]:
        """By marker. A later one replaces an earlier one."""
        return {verdict.marker: verdict for verdict in self.markers}

    @property
    def general(self) -> Verdict | None:
        """`questions` and `answer`, as a verdict on no marker."""
        if not self.questions and not self.answer:
            return None
        status: Status = "asked" if self.questions else "answered"
        return Verdict(status=status, questions=self.questions, reply=self.answer, marker=0)

    @property
    def asks_to_read(self) -> bool:
        return bool(self.read or self.search) and not self.operations

    def confined_to(self, tasks: Sequence[Task]) -> "Reply":
        """Held to the tasks of its own request."""
        numbers = [task.number for task in tasks]
        only = numbers[0] if len(numbers) == 1 else None
        operations = (
            change if change.marker in numbers else change.copy_with(marker=only) for change in self.operations
        )
        verdicts = (verdict for verdict in self.markers if verdict.marker in numbers)
        return self.copy_with(operations=tuple(operations), markers=tuple(verdicts))

    def addressed_to(self, tasks: Sequence[Task]) -> "Reply":
        """Give questions or an answer that name no marker to the task that they most likely belong to."""
        general = self.general
        if general is None or not tasks:
            return self
        reply = self.copy_with(questions=(), answer="")
        if reply.operations and general.status == "answered":
            return reply.copy_with(summary=(*reply.summary, general.reply))
        busy = {operation.marker for operation in reply.operations} | set(reply.verdicts)
        free = [task for task in tasks if task.number not in busy] or tasks
        asking = (task for task in free if general.status == "answered" and task.authors_words.rstrip()[-1:] in "?？؟")
        verdict = general.copy_with(marker=next(asking, free[0]).number)
        return reply.copy_with(markers=(*reply.markers, verdict))


def decode_reply(text: str, limited: bool = True) -> Reply:
    """Raises BadReply. A reply that docedit joined from several need not be `limited` in its number of changes."""
    text = without_thinking(text.removeprefix(BOM))
    data = extract_object(text)
    if data is None:
        return _prose(text.strip())
    changes = data.get("changes")
    if isinstance(changes, list):
        if limited and len(changes) > MOST_CHANGES:
            raise BadReply(f"it has more than the limit of {MOST_CHANGES:,} changes")
        changes = [_numbered(change, number) for number, change in enumerate(changes, 1)]
    if _holds_unwritable(data):
        raise BadReply("it holds a NUL or half of a surrogate pair, which no text file should")
    remember = data.get("remember")
    fields = data | {"operations": changes, "remember": remember if isinstance(remember, list) else None}
    try:
        return Reply.model_validate({name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        raise BadReply("; ".join(map(_describe_error, error.errors()[:3]))) from None


def join_replies(replies: Sequence[Reply]) -> Reply:
    """Changes are numbered on, and text at one marker is joined. A later status of a task replaces an earlier one."""
    operations: list[Operation] = []
    at_marker: dict[int | None, int] = {}
    for operation in (operation for reply in replies for operation in reply.operations):
        if operation.op == "insert_at_marker":
            index = at_marker.setdefault(operation.marker, len(operations))
            if index < len(operations):
                content = operations[index].content.rstrip("\n") + "\n\n" + operation.content.lstrip("\n")
                operations[index] = operations[index].copy_with(content=content)
                continue
        operations.append(operation.copy_with(number=len(operations) + 1))
    return Reply().copy_with(
        operations=tuple(operations),
        summary=tuple(dict.fromkeys(line for reply in replies for line in reply.summary)),
        markers=tuple(verdict for reply in replies for verdict in reply.markers),
        remember=tuple(fact for reply in replies for fact in reply.remember),
    )


def encode_reply(reply: Reply) -> str:
    """The reply as a model would write it, for a person to correct and `docedit apply` to read."""
    changes = [operation.to_json() for operation in reply.operations]
    markers = [verdict.model_dump() for verdict in reply.verdicts.values()]
    return json.dumps({"summary": reply.summary, "changes": changes, "markers": markers}, ensure_ascii=False, indent=1)


def _numbered(change: object, number: int) -> object:
    return change | {"number": number} if isinstance(change, dict) else change


def _prose(text: str) -> Reply:
    text = _UNWRITABLE.sub("", text)
    if not text.strip():
        raise BadReply("it is empty")
    return Reply(questions=(text,)) if _ENDS_IN_QUESTION.search(text[-200:]) else Reply(answer=text)


def _holds_unwritable(data: object) -> bool:
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += value.values()
        elif isinstance(value, list):
            pending += value
        elif isinstance(value, str) and _UNWRITABLE.search(value):
            return True
    return False


def _describe_error(error: Mapping[str, Any]) -> str:
    place = " ".join(str(part + 1) if isinstance(part, int) else part for part in error["loc"])
    place = place.replace("operations ", "change ").replace("operations", "changes")
    if error["type"] == "value_error":
        return f"{place} {error['ctx']['error']}"
    return f"{place}: {error['msg']}"
