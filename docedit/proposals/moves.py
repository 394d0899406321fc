"""A move from one file to another, made after each file's own changes, so that those travel with the text."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from docedit.checks.diagnostic import Diagnostic
from docedit.markdown.document import Document
from docedit.merger.locate.locator import Search
from docedit.merger.operations import Operation
from docedit.merger.place.placer import Placer
from docedit.merger.place.sections import find_section
from docedit.merger.problems import Refusal, Refused
from docedit.merger.rules import Rules
from docedit.merger.transfer import transfer
from docedit.merger.validate import why_forbidden
from docedit.proposals.changes import ChangeGroup, extended
from docedit.proposals.file import FileProposal
from docedit.proposals.outcome import ChangeOutcome
from docedit.sites.pairing import pair_anchors
from docedit.sites.revision import PageRevision, PageVersion
from docedit.text.changeset import ChangeSet, Edit, Span


def move_between(
    source: FileProposal, destination: FileProposal, operation: Operation, change: ChangeOutcome
) -> tuple[FileProposal, FileProposal, list[Diagnostic]]:
    """The two files, and the warnings. Raises Refusal or Refused."""
    leaving, arriving = _Edited(source), _Edited(destination)
    operation, span = operation.copy_with(marker=None), None
    # What is not in the file as the model saw it may have been written or moved there by another change.
    with suppress(Refusal):
        span, how, operation = leaving.requote_moved(operation)
    with suppress(Refusal):
        operation = arriving.requote_anchor(operation)
    if span and (reason := why_forbidden(source.document, source.rules, Edit(*span, ""))):
        raise Refusal(*reason)
    same_folder = source.edit.path.parent == destination.edit.path.parent
    moved = transfer(leaving.now, arriving.now, operation, same_folder, (leaving.rules, arriving.rules))
    named = zip((source, destination), moved.problems, strict=True)
    problems = [problem.in_file(file.name) for file, own in named for problem in own]
    if blocking := [problem for problem in problems if problem.blocks(source.rules.force)]:
        raise Refused(blocking)
    line, how = (source.document.lines.number(span.start), how) if span else (moved.line, moved.how)
    change = change.copy_with(line=line, match=how)
    warnings = [replace(problem, changes=()) for problem in problems]
    return leaving.after(moved.leaving, change), arriving.after(moved.arriving, change), warnings


class _Edited:
    """A file as the model saw it, and as it is `now` that earlier changes are made."""

    def __init__(self, file: FileProposal) -> None:
        self._file, self._old = file, file.document
        self.now = file.document.revised(file.edit.after)
        self._changes = file.document.source.to_plain(file.edit.changes)

    @property
    def rules(self) -> Rules:
        scope = self._file.rules.scope
        spans = (self._mapped(self._old.span_from_clean(span)) for span in scope or ())
        return Rules(scope=scope and tuple(map(self.now.span_to_clean, spans)), project=self._file.project)

    def requote_moved(self, operation: Operation) -> tuple[Span, str, Operation]:
        """Where the text stood and how it matched, and the operation that names it as it is now."""
        old, placer = self._old, Placer(self._old, Rules())
        search = placer.search(operation, approximate=True)
        if operation.heading:
            section, how = find_section(old.structure, operation.heading, search)
            assert section.heading
            span, quoted = Span(section.span.start, section.blocks[-1].end), section.heading.span
        else:
            span, match = placer.range(operation, search)
            how, quoted = match.how, span
        now = self._mapped(old.span_from_clean(quoted))
        quote = {"find": self._clean(now), "until": ""}
        if operation.heading:
            quote = {"heading": _heading_at(self.now, now) or operation.heading}
        lines = self.now.lines.range(now)
        return old.span_from_clean(span), how, operation.copy_with(**quote, lines=lines)

    def requote_anchor(self, operation: Operation) -> Operation:
        old, everywhere = self._old, Search(Span(0, len(self._old.clean)))
        if not operation.anchor or not self._changes:
            return operation
        if operation.heading:
            heading = find_section(old.structure, operation.anchor, everywhere)[0].heading
            assert heading
            span = old.span_from_clean(heading.span)
            anchor = _heading_at(self.now, self._mapped(span))
        else:
            span = old.span_from_clean(Placer(old, Rules()).whole_quote(operation.anchor, everywhere).span)
            anchor = self._clean(self._mapped(span))
        is_same = self._mapped(span).of(self.now.text) == span.of(old.text)
        return operation if is_same or not anchor else operation.copy_with(anchor=anchor)

    def after(self, changes: ChangeSet, change: ChangeOutcome) -> FileProposal:
        file, back = self._file, self._changes.invert(self._old.text)
        # For a review, the move alone, over the text that the model saw.
        alone, end = [], 0
        for edit in changes.edits:
            start = max(end, back.map_position(edit.start, "after"))
            end = max(start, back.map_position(edit.end, "before"))
            alone.append(Edit(start, end, edit.text))
        group = ChangeGroup(changes=(change,), edits=ChangeSet.of(self._old.text, alone))
        longer = extended(file.edit, self.now.source.to_raw(changes), change.number)
        longer = replace(longer, retitled={**self._retitled(), **longer.retitled})
        return file.copy_with(edit=longer, groups=(*file.groups, group))

    def _retitled(self) -> dict[str, str]:
        if not self._changes or any(change.to_file for change in self._file.changes):
            return {}
        old, new = PageVersion("", self._old), PageVersion("", self.now)
        pairs = pair_anchors([PageRevision(old, new, self._file.edit.changes)])
        titles = ((old.page.anchors[was].title, new.page.anchors[now].title) for (_, was), (_, now) in pairs.items())
        distinct = Counter(anchor.title for anchor in old.page.anchors)
        return {was: now for was, now in titles if was != now and distinct[was] == 1}

    def _mapped(self, span: Span) -> Span:
        """With what was changed at its edges, but not what was inserted beside it."""
        touching = self._changes.touches(span)
        start = min([span.start, *(edit.start for edit in touching)])
        end = max([span.end, *(edit.end for edit in touching)])
        return self._changes.map_inner(Span(start, end))

    def _clean(self, span: Span) -> str:
        return self.now.span_to_clean(span).of(self.now.clean)


def _heading_at(document: Document, span: Span) -> str | None:
    clean = document.span_to_clean(span)
    sections = (
        section for section in document.structure.sections if section.heading and section.heading.span.overlaps(clean)
    )
    return next((f"{'#' * section.level} {section.title}" for section in sections), None)
