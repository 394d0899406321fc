"""Runs the loss guard over a proposal."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from docedit.checks import Revision
from docedit.checks.losses import citable
from docedit.engine.changes import edits_of
from docedit.engine.file_proposal import FileProposal
from docedit.engine.linking import without_link_problems
from docedit.engine.multifile.numbering import Numbering
from docedit.markdown.tidy import removal
from docedit.merger.losses import LOSS_KINDS, Cause, Edited, loss_warnings
from docedit.merger.operations import FILE_OPS
from docedit.merger.problems import Problem
from docedit.text.diff import between


def with_losses(files: Sequence[FileProposal], strict: bool, is_explained: bool) -> tuple[FileProposal, ...]:
    """The files of one operation, each with a warning for what it drops or invents. `strict` makes those errors.

    If the model was asked about them, so that its reply `is_explained`, each warning gives the model's reason.
    """
    warnings = _warnings(files)
    guarded = []
    # A run that its losses stop is reported before its links are judged.
    for index, file in enumerate(map(without_link_problems, files)):
        found = (_with_reason(files, problem) if is_explained else problem for problem in warnings.get(index, ()))
        losses = (replace(problem, severity="error") if strict else problem for problem in found)
        others = (problem for problem in file.problems if problem.kind not in LOSS_KINDS)
        guarded.append(file.copy_with(problems=(*others, *losses)))
    return tuple(guarded)


def losses_of(files: Sequence[FileProposal], only_serious: bool = False) -> list[Problem]:
    return [problem for problems in _warnings(files, only_serious).values() for problem in problems]


def _warnings(files: Sequence[FileProposal], only_serious: bool = False) -> Mapping[int, list[Problem]]:
    numbering = Numbering(files)
    tasks = ((index, task) for index, file in enumerate(files) for task in file.tasks)
    asked = {numbering.overall(index, task.number): task.authors_words for index, task in tasks}
    sent = {key for file in files for key in file.citable}
    # A link to a page that the operation itself creates is not made up.
    sent |= citable(" ".join(file.edit.new_path.name for file in files if file.edit.new_path))
    edited = [_edited(file, asked) for file in files]
    warnings = loss_warnings(edited, "\n".join(asked.values()), sent, only_serious=only_serious)
    return {
        index: [problem.in_file(files[index].rules.name) if index else problem for problem in problems]
        for index, problems in warnings.items()
    }


def _edited(file: FileProposal, asked: dict[int, str]) -> Edited:
    old = file.document
    if not file.groups:
        # A file that is created or deleted has no quoted changes. Any other edit without them is not the model's.
        is_whole = None in (file.edit.old_path, file.edit.new_path)
        new = old.revised(file.edit.after) if is_whole else old
        return Edited(Revision(old, new, between(old.text, new.text)))
    causes = []
    for group in file.groups:
        markers = dict.fromkeys(marker for change in group.changes for marker in change.markers)
        causes.append(Cause(group.numbers, group.edits, "\n".join(asked.get(marker, "") for marker in markers)))
    if any(change.to_file or change.op in FILE_OPS for change in file.changes):
        # Such changes build on the file's others, so only its edit says what they all come to.
        old, new = old.revised(file.edit.before), old.revised(file.edit.after)
        return Edited(Revision(old, new, old.source.to_plain(file.edit.changes)), causes)
    changes = edits_of(file.groups, old.text)
    # Without its markers, the result is a text that the merge has just parsed.
    spans = (span for marker in old.markers if (span := marker.span_after(changes)))
    changes = changes.compose(removal(changes.apply(old.text), spans))
    return Edited(Revision(old, old.revised(changes.apply(old.text)), changes), causes)


def _with_reason(files: Sequence[FileProposal], problem: Problem) -> Problem:
    """With what the model says of the task behind it."""
    changes = (change for file in files for change in file.changes if change.number in problem.changes)
    markers = {marker for change in changes for marker in change.markers}
    verdicts = (verdict for file in files for verdict in file.reply.verdicts.values() if verdict.marker in markers)
    reason = " ".join(dict.fromkeys(verdict.reply for verdict in verdicts if verdict.status == "done")).strip()
    return replace(problem, message=f"{problem.message}. The model says: {reason}") if reason else problem
