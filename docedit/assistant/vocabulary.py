"""Reads the pages whose words tell a site's jargon from its mistakes. They are sent to no model."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock

from docedit.assistant.conversation import Conversation
from docedit.errors import DoceditError
from docedit.harness.small.dictionary import Vocabulary
from docedit.harness.task import Task
from docedit.markdown.structure import Structure
from docedit.project.files import markdown_files
from docedit.project.folder import find_project
from docedit.proposals.file import FileProposal
from docedit.storage.files import read_text
from docedit.text.source import Source

_READING = Lock()


def vocabulary_for(conversation: Conversation, file: FileProposal, tasks: Sequence[Task]) -> Vocabulary:
    """A marker or a selection should not wait for a whole site to be read, so it gets the words of its own page."""
    terms, run = tuple(conversation.settings.terms.values()), conversation.job.run
    if all(task.marker or task.selection for task in tasks) or not file.path.is_file():
        return Vocabulary([file.document.structure], terms)
    project = find_project(file.path)
    with _READING:
        return _shared(project, terms, run) if run else Vocabulary(_pages(project), terms)


@lru_cache(1)
def _shared(project: Path, terms: tuple[str, ...], run: str) -> Vocabulary:
    return Vocabulary(_pages(project), terms)


def _pages(project: Path) -> Iterator[Structure]:
    """What cannot be listed or read only makes the vocabulary smaller."""
    with suppress(DoceditError):
        for path in markdown_files(project):
            with suppress(DoceditError):
                yield Structure(Source(read_text(path)).text, path.suffix.lower())
