"""Lays out the blocks that a proposal touches. That comes after links have followed, so it holds for those too."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from docedit.engine.followed_reverts import LinkRewrite, with_rewrites
from docedit.history.edits import FileEdit
from docedit.markdown.layout.containers import gap_layouts, list_layouts
from docedit.markdown.layout.leaves import formatted_layouts, leaf_layouts
from docedit.markdown.layout.style import LayoutStyle
from docedit.markdown.layout.touched import Relayout, TouchedPage
from docedit.project.folder import project_name
from docedit.proposals.changes import ChangePlaces
from docedit.proposals.file import FileProposal
from docedit.proposals.outcome import LinkOutcome
from docedit.proposals.proposal import Proposal
from docedit.text.changeset import ChangeSet
from docedit.text.source import Lines, Source, occurrences

# One pass over a page. Each works on the result of the one before.
Pass = Callable[[TouchedPage], Iterable[Relayout]]


def with_layout(proposal: Proposal, styles: dict[Path, LayoutStyle | None], project: Path, formatter: str) -> Proposal:
    """`styles` has each file to lay out, by its path. `formatter` is the user's command, if any."""
    files, notes = [], list[str]()
    for file in proposal.files:
        passes: list[Pass] = []
        if style := styles.get(file.path):
            passes += (partial(step, style=style) for step in (gap_layouts, list_layouts, leaf_layouts))
        if formatter and file.path in styles:
            passes.append(partial(_formatted, formatter, file.edit.new_path or file.path, project, notes))
        files.append(_after_passes(file, passes) if passes else file)
    texts = {
        project_name(new.edit.new_path or new.path, project): (old.edit.after, new.edit.after)
        for old, new in zip(proposal.files, files, strict=True)
        if old.edit is not new.edit
    }
    links = tuple(_on_new_line(link, *texts[link.file]) if link.file in texts else link for link in proposal.links)
    return proposal.copy_with(files=tuple(files), links=links, notes=(*proposal.notes, *notes))


def _on_new_line(link: LinkOutcome, before: str, after: str) -> LinkOutcome:
    """Layout keeps the order of a page's addresses."""
    old, new = _lines_with(link.new, before), _lines_with(link.new, after)
    return link.copy_with(line=dict(zip(old, new, strict=False)).get(link.line, link.line))


@lru_cache(maxsize=2)
def _lines_with(address: str, text: str) -> list[int]:
    plain = Source(text).text
    return list(map(Lines(plain).number, occurrences(plain, address)))


def _after_passes(file: FileProposal, passes: Iterable[Pass]) -> FileProposal:
    page, laid_out = _touched(file), set[int]()
    for step in passes:
        if rewrites := list(_rewrites(file.edit, page, step(page))):
            file = file.copy_with(edit=with_rewrites([file.edit], {0: rewrites})[0])
            laid_out.update(*(rewrite.causes for rewrite in rewrites))
            page = _touched(file)
    return file.copy_with(laid_out=frozenset(laid_out))


def _touched(file: FileProposal) -> TouchedPage:
    revision = file.revision()
    return TouchedPage(revision.old, revision.new, revision.forward)


def _rewrites(edit: FileEdit, page: TouchedPage, layouts: Iterable[Relayout]) -> Iterator[LinkRewrite]:
    """Each is taken back with the changes in its block."""
    document, places = page.document, ChangePlaces(edit.reverts)
    for layout in page.harmless(layouts):
        block = document.source.raw_span(document.span_from_clean(layout.span))
        causes = frozenset((*places.touching(block), *places.unplaced))
        changes = ChangeSet.of(document.text, map(document.edit_from_clean, layout.edits))
        yield from (LinkRewrite(change, causes) for change in document.source.to_raw(changes).edits)


def _formatted(command: str, path: Path, project: Path, notes: list[str], page: TouchedPage) -> Iterable[Relayout]:
    from docedit.models.programs import Program, ProgramError, split

    try:
        arguments = [word.replace("{path}", str(path.absolute())) for word in split(command)]
        return (
            formatted_layouts(page, Source(Program(arguments).output(page.text, project)).text) if page.leaves else ()
        )
    except (ProgramError, ValueError) as error:
        notes.append(f"The formatter was not used for {path.name}: {error}. Check the setting `formatter`.")
        return ()
