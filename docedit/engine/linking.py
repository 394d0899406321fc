"""Adds to a proposal the links that follow from it. That is done last, so it holds for whatever changes were kept."""

from docedit.engine.follow import follow_links
from docedit.engine.outcome import LinkOutcome
from docedit.engine.proposal import FileProposal, Proposal
from docedit.history.edits import FileEdit, Texts
from docedit.merger.validate import new_damage
from docedit.project.folder import project_name
from docedit.project.index import LinkIndex
from docedit.text.diff import between


def with_links(proposal: Proposal, index: LinkIndex, texts: Texts) -> Proposal:
    if not proposal.reply.operations or not any(file.edit and file.document.markdown for file in proposal.files):
        return proposal
    followed = follow_links(proposal.edits, index, texts, proposal.may_change)
    own, others = followed.edits[: len(proposal.files)], followed.edits[len(proposal.files) :]
    first, *rest = map(_with_edit, proposal.files, own)
    rest += (FileProposal.of(edit, project_name(edit.path, index.project)) for edit in others)
    links = (
        LinkOutcome(file=project_name(link.path, index.project), line=link.line, old=link.old, new=link.new)
        for link in followed.links
    )
    first = first.copy_with(problems=(*first.problems, *followed.problems))
    return proposal.copy_with(files=(first, *rest), links=tuple(links))


def _with_edit(file: FileProposal, edit: FileEdit) -> FileProposal:
    """The merger has warned of links within the page that are now mended."""
    problems = file.problems
    if edit.after != file.edit.after and any(problem.kind == "broken link" for problem in problems):
        old, new = file.document.revised(edit.before), file.document.revised(edit.after)
        damage = new_damage(old, new, between(old.text, new.text))
        still = tuple(problem.message for problem in damage if problem.kind == "broken link")
        problems = tuple(one for one in problems if one.kind != "broken link" or one.message.endswith(still))
    return file.copy_with(edit=edit, problems=problems)
