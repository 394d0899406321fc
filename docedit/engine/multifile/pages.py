"""A file within reach, and how much of it the model saw."""

from dataclasses import replace

from docedit.engine.file_proposal import FileProposal
from docedit.history.edits import FileEdit, Texts
from docedit.project.reach import Reach
from docedit.text.changeset import joined

# Ranges of lines, or None for the whole file.
Lines = tuple[tuple[int, int], ...] | None


def open_page(reach: Reach, name: str, texts: Texts, in_code: bool) -> FileProposal:
    path = reach.project / name
    return FileProposal.of(FileEdit.of(path, texts.read(path)), name, in_code)


def with_shown(file: FileProposal, lines: Lines) -> FileProposal:
    """From now on, a change of any other text is refused."""
    document = file.document
    spans = None if lines is None else joined(document.lines.span(first, last) for first, last in lines)
    if spans is None or spans == [(0, len(document.text))]:
        return file.copy_with(seen=None, rules=replace(file.rules, shown=None, only_shown=False))
    shown = tuple(map(document.span_to_clean, spans))
    return file.copy_with(seen=lines, rules=replace(file.rules, shown=shown, only_shown=True))
