"""What goes to the model beside the document: `--context`, standing context, `@name` references and memories."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from docedit.assistant.pages import Pages
from docedit.errors import DoceditError
from docedit.harness.briefing import Briefing
from docedit.harness.request import prompt
from docedit.harness.task import ContextFile, Task
from docedit.history.edits import Texts
from docedit.job import Job
from docedit.markdown.anchors import heading_id
from docedit.markdown.inline import code_spans
from docedit.markdown.structure import Structure
from docedit.memory import ProjectMemory
from docedit.merger.locate.locator import Search
from docedit.merger.place.sections import find_section
from docedit.merger.problems import Refusal
from docedit.project.files import MissingFileError, RefusedFileError, is_shared_with, project_file
from docedit.project.folder import project_name
from docedit.project.git import is_committed_in
from docedit.project.settings import Settings
from docedit.text.changeset import Span
from docedit.text.counting import plural
from docedit.text.patch import as_diff
from docedit.text.regex import lazy_regex
from docedit.text.source import Source

if TYPE_CHECKING:
    from docedit.project.source import SourceCode

_REFERENCE = lazy_regex(r'(?<![A-Za-z0-9@/.+_-])@(?:"([^"\n]+)"|([^\s"`,;()<>\[\]，。、；（）]+))')
_DOCUMENT_NAME = lazy_regex(r"\.(?:md|markdown|mdx|txt|rst|json|ya?ml|toml|xml|csv)$", re.IGNORECASE)
# A quarter of what a small model can read.
_SMALL_MODEL_BUDGET = 600


def gather(
    project: Path,
    document: Path,
    standing: Sequence[Path],
    tasks: Sequence[Task],
    texts: Texts,
    notes: list[str],
    job: Job,
) -> list[ContextFile]:
    """Only the author's own words are searched, so a model cannot ask for a file by writing its name."""
    files = {project_name(path, project): Source(texts.read(path)).text for path in standing}
    if job.piped_context is not None:
        files["standard input"] = Source(job.piped_context).text
    typed = {name for task in tasks if not task.marker for name, _ in _references(task.instruction)}
    for name, heading in (found for task in tasks for found in _references(task.authors_words)):
        try:
            path = project_file(project, name, document)
        except MissingFileError:
            # `@maria` and `@scope/package` name no file, but `@notes/api.md` was meant to.
            if _DOCUMENT_NAME.search(name):
                raise
            if "/" in name or "." in name:
                notes.append(f"@{name} names no file, so none was sent for it.")
            continue
        # A marker that came with a clone may not reach the files that the user has put beside it.
        is_allowed = name in typed or project_name(path, project) in files or is_shared_with(path, project)
        if not is_allowed and is_committed_in(document, [f"@{name}", f'@"{name}']):
            raise RefusedFileError(
                f"A committed marker names {name}, which git does not track and may be private. "
                "To send it, add it with `git add`, or pass it with --context."
            )
        text, shown = Source(texts.read(path)).text, project_name(path, project)
        if heading:
            text, shown = _section(text, heading, shown), f"{shown}#{heading}"
        files[shown] = text
    return [ContextFile(name, text) for name, text in files.items()]


def source_code(project: Path, settings: Settings) -> "SourceCode | None":
    if not settings.source:
        return None
    from docedit.project.source import SourceCode

    return SourceCode(project, settings)


def with_diffs_trimmed(files: Sequence[ContextFile], pages: Pages, budget: int, notes: list[str]) -> list[ContextFile]:
    if not any(as_diff(file.text) for file in files):
        return list(files)
    from docedit.assistant.drift import trimmed_for

    return [trimmed_for(pages, file, budget, notes) if as_diff(file.text) else file for file in files]


def _references(words: str) -> Iterator[tuple[str, str]]:
    code = list(code_spans(words, Span(0, len(words))))
    for reference in _REFERENCE.finditer(words):
        if not any(span.holds(Span(*reference.span())) for span in code):
            name, _, heading = (reference[1] or reference[2].rstrip(".:!?'*")).partition("#")
            yield name.removesuffix("'s"), heading


def _section(text: str, heading: str, name: str) -> str:
    structure = Structure(text)
    slugs = {heading_id(section.title): section.title for section in structure.sections}
    try:
        section, _ = find_section(structure, slugs.get(heading, heading), Search(Span(0, len(text))))
    except Refusal as refusal:
        nearest = ", ".join(span.of(text) for span in refusal.near) or "none"
        problem = "several sections" if refusal.kind == "ambiguous" else "no section"
        raise DoceditError(f"{name} has {problem} headed {heading}. Its nearest headings: {nearest}.") from None
    return section.span.of(text)


def recall(
    project: Path, file: Path, instructions: Sequence[str], settings: Settings, small_model: bool, notes: list[str]
) -> dict[str, str]:
    """The memories to send, by id. What the author should know of them is added to `notes`."""
    if not settings.memory:
        return {}
    is_capped = small_model and settings.memory_budget > _SMALL_MODEL_BUDGET
    budget = _SMALL_MODEL_BUDGET if is_capped else settings.memory_budget
    with noting_faults(notes):
        recalled = ProjectMemory(project).edits.recall(instructions, budget, file)
        if recalled.pending:
            notes.append(
                f"Applied to this file while awaiting your approval: {plural(recalled.pending, 'preference')} that "
                "you stated here earlier. Decide with: docedit memory review"
            )
        if recalled.corrected:
            notes.append(
                f"Memory {', '.join(recalled.corrected)} went with your correction of it, which awaits your approval. "
                "Decide with: docedit memory review"
            )
        if recalled.left_out:
            limit = "that a small model is given" if is_capped else "of the memory_budget setting"
            notes.append(f"Memory left out {plural(recalled.left_out, 'fact')}, to fit the {budget:,} tokens {limit}.")
        return dict(recalled.notes)
    return {}


def inviting_proposals(briefing: Briefing) -> Briefing:
    from docedit.memory.edits import Edits

    return briefing.guided(prompt("memory/in-edit.md"), remember=Edits.PROPOSAL_SCHEMA)


@contextmanager
def noting_faults(notes: list[str]) -> Iterator[None]:
    """A fault in memory never fails an edit."""
    try:
        yield
    except Exception as error:
        notes.append(f"Memory was skipped: {error}")
