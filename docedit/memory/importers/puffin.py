"""Reads Puffin's history.json, the sessions of its document editor, and the resources of its memory."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docedit.memory.importers import markdown
from docedit.memory.importers.entries import DOCUMENT, HOME, ImportedTurn, key_of, moment, objects_in, text_at
from docedit.memory.sessions.model import ASSISTANT, USER
from docedit.storage.files import read_text

SOURCE = "puffin"
FOLDER = ".puffin"
_Object = dict[str, Any]


class OtherFileError(ValueError):
    """The file is JSON, but holds no sessions."""


def read(path: Path) -> Iterator[ImportedTurn]:
    """Raises ValueError, saying what is wrong with the file."""
    try:
        given = json.loads(read_text(path).removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not JSON ({error})") from None
    time = path.stat().st_mtime
    match given:
        case {"branches": dict(branches)}:
            found = _history(objects_in(list(branches.values())), time)
        case {"branches": list(branches)}:
            found = _history(objects_in(branches), time)
        case {"documentPath": _, "responses": list(responses)}:
            found = _editor_session(given, objects_in(responses), time)
        case {"conversationText": str(text)}:
            name, time = f"{SOURCE}-{given.get('id') or key_of(text)}", moment(given.get("timestamp"), time)
            found = (_entry(name, str(place), time, *turn) for place, turn in enumerate(markdown.dialogue(text)))
        case _:
            raise OtherFileError("it is neither Puffin's history nor one of its editor sessions")
    home = next((folder.parent for folder in path.parents if folder.name == FOLDER), None)
    for entry in found:
        if entry.text:
            if home:
                yield _entry(entry.conversation, "", entry.time, HOME, str(home))
            yield entry


def _history(branches: list[_Object], time: float) -> Iterator[ImportedTurn]:
    """A thread is a session: a prompt without a parent, and all that follow from it."""
    threads: dict[str, str] = {}
    for branch in branches:
        for asked in objects_in(branch.get("prompts")):
            own = f"{key_of(asked.get('id'), asked.get('timestamp'), asked.get('content')):x}"
            name = threads.get(str(asked.get("parentId")), f"{SOURCE}-{own}")
            threads[str(asked.get("id") or own)] = name
            time = moment(asked.get("timestamp"), time)
            yield _entry(name, own, time, USER, text_at(asked, "content"))
            response = asked.get("response")
            reply = response if isinstance(response, dict) else {"content": response}
            files = reply.get("filesModified")
            for file in files if isinstance(files, list) else []:
                yield _entry(name, own, time, "edit", text_at(file, "path") if isinstance(file, dict) else str(file))
            yield _entry(name, own, time, ASSISTANT, text_at(reply, "content"))


def _editor_session(session: _Object, responses: list[_Object], time: float) -> Iterator[ImportedTurn]:
    document = text_at(session, "documentPath")
    name = f"{SOURCE}-editor-{key_of(document, session.get('createdAt')):x}"
    time = moment(session.get("createdAt"), time)
    yield _entry(name, "", time, DOCUMENT, document)
    # The newest is listed first.
    responses.reverse()
    for response in sorted(responses, key=lambda given: moment(given.get("timestamp"), 0)):
        own, time = str(response.get("id") or response.get("timestamp")), moment(response.get("timestamp"), time)
        yield _entry(name, own, time, USER, text_at(response, "prompt"))
        yield _entry(name, own, time, "edit", document)
        yield _entry(name, own, time, ASSISTANT, text_at(response, "summary") or text_at(response, "fullResponse"))
        for place, question in enumerate(objects_in(response.get("questions"))):
            asked = text_at(question, "question") or text_at(question, "text")
            yield _entry(name, f"{own} {place}", time, ASSISTANT, asked)
            yield _entry(name, f"{own} {place}", time, USER, text_at(question, "answer"))


def _entry(name: str, record: str, time: float, kind: str, text: str) -> ImportedTurn:
    return ImportedTurn(
        name, key_of(name, record, kind, text), time, kind, text.strip(), "Edit" if kind == "edit" else ""
    )
