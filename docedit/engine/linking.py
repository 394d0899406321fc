"""Adds to a proposal the links that follow from it. That is done last, so it holds for whatever changes were kept."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from docedit.checks.diagnostic import Diagnostic
from docedit.errors import DoceditError
from docedit.history.edits import Texts
from docedit.markdown.links import may_affect_links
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
    # Where no link, id or path changes, and no text can move between files, no page need be scanned.
    edit, *others = filter(None, proposal.edits)
    if not others and edit.old_path == edit.new_path and not may_affect_links(edit.before, edit.after, edit.changes):
        return proposal
    from docedit.engine.follow import follow_links

    followed = follow_links(proposal, link_index(), texts)
    if errors := [problem for problem in followed.problems[len(proposal.problems) :] if problem.blocks(proposal.force)]:
        raise BrokenLinksError(errors)
    return followed
