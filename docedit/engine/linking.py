"""Adds to a proposal the links that follow from it. That is done last, so it holds for whatever changes were kept."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from docedit.engine.file_proposal import FileProposal
from docedit.engine.outcome import LinkOutcome
from docedit.engine.proposal import Proposal
from docedit.history.edits import FileEdit, Texts
from docedit.merger.validate import new_damage
from docedit.project.folder import project_name
from docedit.text.diff import between
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start

if TYPE_CHECKING:
    from docedit.project.index import LinkIndex

# What a line holds if it may give an anchor its id, or a page its route, or may hide those in code.
_MAY_GIVE_ID = lazy_regex(
    r"#[ \t]|^[ \t>]*[=-]+[ \t\r]*$|\b(?:id|name)=|\{[^{}\n]*#|\)=|\^[\w-]+\s*$"
    r"|^[ \t]*:?(?:name|label|slug|id) *[:=]|```|~~~",
    re.MULTILINE,
)


def with_links(proposal: Proposal, link_index: Callable[[], "LinkIndex"], texts: Texts) -> Proposal:
    if not proposal.reply.operations or not any(file.edit and file.document.markdown for file in proposal.files):
        return proposal
    if not may_break_links(proposal.edits):
        return proposal
    from docedit.engine.follow import follow_links

    index = link_index()
    followed = follow_links(proposal.edits, index, texts, proposal.may_change, proposal.withheld)
    own, others = followed.edits[: len(proposal.files)], followed.edits[len(proposal.files) :]
    first, *rest = map(_with_edit, proposal.files, own)
    rest += (FileProposal.of(edit, project_name(edit.path, index.project)) for edit in others)
    links = (
        LinkOutcome(file=project_name(link.path, index.project), line=link.line, old=link.old, new=link.new)
        for link in followed.links
    )
    first = first.copy_with(problems=(*first.problems, *followed.problems))
    return proposal.copy_with(files=(first, *rest), links=tuple(links))


def may_break_links(edits: Sequence[FileEdit]) -> bool:
    """Where no heading, id or path changes, and no text can move between files, the project need not be looked at."""
    changed = [edit for edit in edits if edit]
    return len(changed) > 1 or any(map(_may_change_anchors, changed))


def _may_change_anchors(edit: FileEdit) -> bool:
    if edit.old_path != edit.new_path:
        return True
    old_spans = (change.span for change in edit.changes.edits)
    for text, spans in ((edit.before, old_spans), (edit.after, edit.changes.new_spans)):
        searched = 0
        for span in spans:
            if span.end >= searched:
                # The next line may be a heading's underline.
                end = line_end(text, span.end)
                underline = text[end + 1 : line_end(text, end + 1)].strip("> \t\r")
                if _MAY_GIVE_ID.search(text, line_start(text, span.start), end) or underline[-1:] in ("=", "-"):
                    return True
                searched = end
    return False


def _with_edit(file: FileProposal, edit: FileEdit) -> FileProposal:
    """The merger has warned of links within the page that are now mended."""
    problems = file.problems
    if edit.after != file.edit.after and any(problem.kind == "broken link" for problem in problems):
        old, new = file.document.revised(edit.before), file.document.revised(edit.after)
        damage = new_damage(old, new, between(old.text, new.text))
        still = tuple(problem.message for problem in damage if problem.kind == "broken link")
        problems = tuple(one for one in problems if one.kind != "broken link" or one.message.endswith(still))
    return file.copy_with(edit=edit, problems=problems)
