"""Adds to a proposal the links that follow from it. That is done last, so it holds for whatever changes were kept."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from docedit.checks.diagnostic import Diagnostic
from docedit.errors import DoceditError
from docedit.history.edits import FileEdit, Texts
from docedit.markdown.links import may_affect_links
from docedit.project.folder import project_name
from docedit.proposals.file import FileProposal
from docedit.proposals.proposal import Proposal

if TYPE_CHECKING:
    from docedit.project.index import LinkIndex


class BrokenLinksError(DoceditError):
    """A strict run would leave links broken."""

    def __init__(self, problems: Sequence[Diagnostic]) -> None:
        advice = "The edit breaks links, which --strict forbids. Correct it, or add --force to write it all the same."
        super().__init__("\n".join((advice, *map(str, problems))))
        self.problems = problems


def with_links(proposal: Proposal, link_index: Callable[[], "LinkIndex"], texts: Texts) -> Proposal:
    """With the links that follow, and a problem for each that is newly broken."""
    if not any(file.edit and (file.document.markdown or file.edit.is_unread) for file in proposal.files):
        return proposal
    if not may_break_links(proposal.edits):
        return proposal
    from docedit.engine.follow import Followed, follow_links, name_broken_links

    index, documents = link_index(), [file.document for file in proposal.files]
    if proposal.kind == "reject":
        # Rejecting gives the text from before, and no other.
        followed = Followed(proposal.edits, problems=name_broken_links(proposal.edits, index, texts))
    else:
        followed = follow_links(
            proposal.edits,
            index,
            texts,
            proposal.may_change,
            proposal.withheld,
            documents,
            proposal.suggest,
            reaches_site=bool(proposal.reach and proposal.reach.places),
            redirects=proposal.redirects,
        )
    problems = followed.problems
    if proposal.strict and followed.broken:
        errors = {problem: replace(problem, severity="error") for problem in followed.broken}
        if not proposal.force:
            raise BrokenLinksError(list(errors.values()))
        problems = tuple(errors.get(problem, problem) for problem in problems)
    own, others = followed.edits[: len(proposal.files)], followed.edits[len(proposal.files) :]
    files = [file.copy_with(edit=edit) for file, edit in zip(proposal.files, own, strict=True)]
    files += (FileProposal.of(edit, project_name(edit.path, index.project)) for edit in others)
    return proposal.copy_with(files=tuple(files), problems=(*proposal.problems, *problems), links=followed.links)


def may_break_links(edits: Sequence[FileEdit]) -> bool:
    """Where no link, id or path changes, and no text can move between files, no page need be scanned."""
    changed = [edit for edit in edits if edit]
    return len(changed) > 1 or any(
        edit.old_path != edit.new_path or may_affect_links(edit.before, edit.after, edit.changes) for edit in changed
    )
