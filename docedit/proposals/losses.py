"""Runs the loss guard over a proposal."""

from dataclasses import replace

from docedit.checks.diagnostic import BROKEN_LINK, LOSS_KINDS, Diagnostic
from docedit.checks.losses import citable, find_losses
from docedit.checks.losses.edited import EditedFile, EditedPassage
from docedit.checks.revision import ChangeCause, Revision
from docedit.markdown.tidy import removal
from docedit.merger.operations import FILE_OPS
from docedit.proposals.changes import edits_of
from docedit.proposals.file import FileProposal
from docedit.proposals.proposal import Proposal


def with_losses(proposal: Proposal) -> Proposal:
    """With a warning for what it drops, changes or invents, or an error if it is strict."""
    losses = losses_of(proposal)
    if proposal.strict:
        losses = [replace(problem, severity="error") for problem in losses]
    # A saved proposal may hold earlier findings. Its links are judged again later.
    others = (problem for problem in proposal.problems if problem.kind not in (*LOSS_KINDS, BROKEN_LINK))
    return proposal.copy_with(problems=(*others, *losses))


def losses_of(proposal: Proposal) -> list[Diagnostic]:
    """A run asks several times about one reply, so its transcript keeps the answer."""
    known = proposal.transcript.losses if proposal.transcript else {}
    key = (
        *((edit.path, edit.before, edit.after) for edit in proposal.edits if edit),
        tuple((change.number, change.file, change.line) for change in proposal.changes),
        proposal.findings,
    )
    if key not in known:
        known[key] = _find(proposal)
    return known[key]


def _find(proposal: Proposal) -> list[Diagnostic]:
    files, asked = proposal.files, {task.number: task.authors_words for task in proposal.tasks}
    # A link to a page that the operation itself creates is not made up.
    sent = proposal.citable | citable(" ".join(file.edit.new_path.name for file in files if file.edit.new_path))
    revisions = [_revision(file, asked) for file in files]
    losses = find_losses(revisions, "\n".join(asked.values()), sent, findings=proposal.findings)
    return [loss.in_file(file.name) if index else loss for index, file in enumerate(files) for loss in losses[index]]


def passages_of(proposal: Proposal) -> list[tuple[FileProposal, EditedPassage]]:
    """All that it changes, before and after."""
    asked = {task.number: task.authors_words for task in proposal.tasks}
    edited = ((file, EditedFile(_revision(file, asked), "\n".join(asked.values()))) for file in proposal.files)
    return [(file, passage) for file, read in edited for passage in read.passages]


def _revision(file: FileProposal, asked: dict[int, str]) -> Revision:
    old = file.document
    if not file.groups:
        # A file that is created or deleted has no quoted changes. Any other edit without them is not the model's.
        is_whole = None in (file.edit.old_path, file.edit.new_path)
        new = old.revised(file.edit.after) if is_whole else old
        return Revision.between(old, new)
    causes = []
    for group in file.groups:
        markers = dict.fromkeys(marker for change in group.changes for marker in change.markers)
        causes.append(ChangeCause(group.numbers, group.edits, "\n".join(asked.get(marker, "") for marker in markers)))
    if any(change.to_file or change.op in FILE_OPS for change in file.changes):
        # Such changes build on the file's others, so only its edit says what they all come to.
        return replace(file.revision(), causes=causes)
    changes = edits_of(file.groups, old.text)
    # Without its markers, the result is a text that the merge has just parsed.
    spans = (span for marker in old.markers if (span := marker.span_after(changes)))
    changes = changes.compose(removal(changes.apply(old.text), spans))
    return Revision(old, old.revised(changes.apply(old.text)), changes, causes=causes)
