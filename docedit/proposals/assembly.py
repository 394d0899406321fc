"""Carries out a reply: first each file's own changes, then moves, then creating, renaming and deleting files."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from functools import partial

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.generated import generated_in
from docedit.checks.revision import Revision
from docedit.errors import DoceditError
from docedit.harness.reply import Verdict
from docedit.history.edits import FileEdit, SharedMarker, Texts
from docedit.markdown.blocks import TooDeepError
from docedit.markdown.document import Document
from docedit.markdown.tidy import removal
from docedit.merger.operations import FILE_OPS, Operation
from docedit.merger.problems import Refusal, Refused
from docedit.merger.rules import Rules
from docedit.merger.validate import new_damage
from docedit.project.reach import OutOfReachError, Reach
from docedit.proposals.changes import ChangeGroup, Hold
from docedit.proposals.file import FileProposal
from docedit.proposals.numbering import Numbering
from docedit.proposals.outcome import ChangeOutcome
from docedit.text.changeset import ChangeSet


class Assembly:
    """For one attempt. Each file is known by the name that it had before the reply, or that the reply gives it."""

    def __init__(
        self,
        files: Sequence[FileProposal],
        task_files: int,
        reach: Reach | None,
        texts: Texts,
        rules_of: Callable[[FileProposal], Rules],
    ) -> None:
        self._files = {file.name: file for file in files}
        self._task_files = list(self._files)[:task_files]
        self._numbering = Numbering(files[:task_files])
        self._reach, self._texts, self._rules_of = reach, texts, rules_of
        self._in_code = files[0].in_code
        self._created: set[str] = set()
        # From the new name of each file that moves to its old one.
        self._renamed: dict[str, str] = {}
        self._problems: list[Diagnostic] = []
        self._warnings: dict[str, Sequence[Diagnostic]] = {}

    def carry_out(
        self, operations: Sequence[Operation], verdicts: Mapping[int, Verdict], held: Mapping[int, Hold]
    ) -> tuple[list[FileProposal], list[Diagnostic]]:
        """The files, and the warnings. Raises Refused."""
        operations = list(map(self._for_new_page, operations))
        if self._reach:
            operations = self._with_files_opened(self._with_names(operations, self._reach), self._reach)
        own, others = defaultdict[str, list[Operation]](list), list[Operation]()
        for operation in operations:
            if not self._reach:
                # The merger refuses a change that names another file.
                own[self._task_files[0]].append(operation)
            elif operation.op in FILE_OPS or operation.to_file:
                others.append(operation)
            else:
                own[operation.file].append(operation)
        self._merge_each(own, others, verdicts, held)
        warnings = [problem for problems in self._warnings.values() for problem in problems]
        for operation in sorted(others, key=lambda operation: operation.op in FILE_OPS):
            with self._blaming(operation):
                if operation.op in FILE_OPS:
                    self._change_file(operation)
                else:
                    warnings += self._move(operation)
        self._check()
        return [self._finished(name, file) for name, file in self._files.items()], warnings

    def _for_new_page(self, operation: Operation) -> Operation:
        """The page that an instruction is for has been opened as an empty one, so to create it is to add to it."""
        file = self._files.get(operation.file or self._task_files[0])
        is_new = operation.op == "create_file" and file and not self._texts.exists(file.path)
        return operation.copy_with(op="append") if is_new else operation

    def _with_names(self, operations: Sequence[Operation], reach: Reach) -> list[Operation]:
        """Each change names its files as the reach does, and its task. Repeats are dropped."""
        tasks, first = self._numbering.tasks, self._files[self._task_files[0]]
        instruction = next((task.number for task in first.tasks if not task.marker), None)
        distinct: dict[Operation, Operation] = {}

        def resolve(written: str) -> str:
            # A file that the user named may be edited, whatever its kind.
            name = posixpath.normpath(written)
            return name if name in self._task_files and not self._files[name].path.is_dir() else reach.resolve(written)

        for operation in operations:
            with self._blaming(operation):
                task_file = self._task_files[self._numbering.file_of(operation.marker or 0) or 0]
                if not operation.file and self._files[task_file].path.is_dir():
                    raise Refusal("absent", 'it lacks "file"')
                file = (reach.resolve if operation.op in FILE_OPS else resolve)(operation.file or task_file)
                to_file = operation.to_file and resolve(operation.to_file)
                # In a file with markers, the merger can tell the task of a change from where it lands.
                is_placed = file in self._task_files and operation.op not in FILE_OPS and not to_file
                marker = operation.marker or (tasks[0] if len(tasks) == 1 else None if is_placed else instruction)
                named = operation.copy_with(file=file, to_file=to_file, marker=marker)
                distinct.setdefault(named.unnumbered(), named)
        self._check()
        return list(distinct.values())

    def _with_files_opened(self, operations: Sequence[Operation], reach: Reach) -> list[Operation]:
        for operation in operations:
            with self._blaming(operation):
                if operation.op == "create_file":
                    self._create(reach, operation.file, operation.content, operation.number)
                elif operation.op == "move_file":
                    self._check_absent(reach, operation.to_file)
                    self._renamed[operation.to_file] = operation.file
        opened = []
        for operation in operations:
            if operation.op not in FILE_OPS:
                file, to_file = (self._renamed.get(name, name) for name in (operation.file, operation.to_file))
                operation = operation.copy_with(file=file, to_file="" if to_file == file else to_file)
            with self._blaming(operation):
                self._open(reach, operation.file)
                if operation.to_file and operation.op != "move_file":
                    if self._exists(reach, operation.to_file):
                        self._open(reach, operation.to_file)
                    else:
                        self._create(reach, operation.to_file, "", operation.number)
            opened.append(operation)
        self._check()
        return opened

    def _exists(self, reach: Reach, name: str) -> bool:
        return name in self._files or self._texts.exists(reach.project / name)

    def _check_absent(self, reach: Reach, name: str) -> None:
        if self._exists(reach, name) or name in self._renamed:
            raise OutOfReachError(f"{name} exists already, and no file is ever written over; edit it instead")

    def _open(self, reach: Reach, name: str) -> None:
        if not self._exists(reach, name):
            alike = [page for page in reach.pages if page.endswith(f"/{name}")]
            alike = alike or get_close_matches(name, reach.pages, n=1, cutoff=0.8)
            raise Refusal("absent", f"there is no file {name}" + (f"; did you mean {alike[0]}" if alike else ""))
        if name not in self._files:
            path = reach.project / name
            self._files[name] = FileProposal.of(FileEdit.of(path, self._texts.read(path)), name, self._in_code)

    def _create(self, reach: Reach, name: str, content: str, number: int) -> None:
        self._check_absent(reach, name)
        file = FileProposal.of(FileEdit.of(reach.project / name, content), name, self._in_code)
        empty, force = Document("", file.document.suffix, self._in_code), self._rules_of(file).force
        damage = new_damage(Revision.between(empty, file.document), file.project)
        self._problems += (
            replace(problem, changes=(number,)).in_file(name) for problem in damage if problem.blocks(force)
        )
        self._files[name] = file
        self._created.add(name)

    def _merge_each(
        self,
        own: Mapping[str, Sequence[Operation]],
        others: Sequence[Operation],
        verdicts: Mapping[int, Verdict],
        held: Mapping[int, Hold],
    ) -> None:
        unchanged = dict(self._files)

        def merge(index: int, name: str, served: Iterable[int] = ()) -> None:
            file, local = unchanged[name], partial(self._numbering.local, index)
            rules = self._rules_of(file)
            if name in self._created:
                rules = replace(rules, shown=None, only_shown=False)
            file = file.copy_with(rules=rules).with_rules(
                tasks=frozenset(map(local, self._numbering.tasks)), served=frozenset(map(local, served))
            )
            operations = [
                _in_shown_part(file, operation.copy_with(marker=operation.marker and local(operation.marker)))
                for operation in own.get(name, ())
            ]
            try:
                file, problems = file.merged(
                    operations,
                    {local(task): verdicts[task] for task in verdicts},
                    {local(task): held[task] for task in held},
                )
            except Refused as refusal:
                self._problems += (problem.in_file(name) if index else problem for problem in refusal.problems)
                return
            self._files[name] = file.copy_with(
                groups=tuple(self._renumbered(group, index, name) for group in file.groups)
            )
            self._warnings[name] = [problem.in_file(name) if index else problem for problem in problems]

        ends = {name for operation in others for name in (operation.file, operation.to_file)}
        for index, name in enumerate(unchanged):
            if name in own or name in ends or index < len(self._task_files):
                merge(index, name)
        self._check()
        # Only now is it known which markers are dealt with by changes elsewhere.
        changes = [*map(self._outcome, others), *(change for file in self._files.values() for change in file.changes)]
        by_task_file: dict[int | None, list[ChangeOutcome]] = {}
        for change in changes:
            for task_file in set(map(self._numbering.file_of, change.markers)):
                by_task_file.setdefault(task_file, []).append(change)
        for index, name in enumerate(self._task_files):
            here = {change.number for change in self._files[name].changes}
            if elsewhere := [change for change in by_task_file.get(index, ()) if change.number not in here]:
                tasks = (task for change in elsewhere for task in change.markers)
                merge(index, name, (task for task in tasks if self._numbering.file_of(task) == index))
                self._files[name] = self._sharing_markers(self._files[name], index, elsewhere)
        self._check()

    def _move(self, operation: Operation) -> list[Diagnostic]:
        from docedit.proposals.moves import move_between

        ends = self._files[operation.file], self._files[operation.to_file]
        source, destination, warnings = move_between(*ends, operation, self._outcome(operation))
        self._files[operation.file], self._files[operation.to_file] = source, destination
        return warnings

    def _renumbered(self, group: ChangeGroup, index: int, name: str) -> ChangeGroup:
        changes = (
            change.copy_with(
                file=name if self._reach else None,
                markers=tuple(self._numbering.overall(index, task) for task in change.markers),
            )
            for change in group.changes
        )
        return ChangeGroup(changes=tuple(changes), edits=group.edits)

    def _sharing_markers(self, file: FileProposal, index: int, elsewhere: Sequence[ChangeOutcome]) -> FileProposal:
        """A marker whose changes are all in other files comes back when the last of them is undone."""
        shared, document = list(file.edit.shared_markers), file.document
        served_here = {task for change in file.changes for task in change.markers}
        for marker in file.markers:
            task = self._numbering.overall(index, marker.number)
            if marker.line and marker.status == "done" and task not in served_here:
                numbers = tuple(change.number for change in elsewhere if task in change.markers)
                gone = removal(document.text, [document.markers[marker.number - 1].span])
                shared.append(SharedMarker(numbers, document.source.to_raw(gone)))
        return file.copy_with(edit=replace(file.edit, shared_markers=shared))

    def _change_file(self, operation: Operation) -> None:
        name, file = operation.file, self._files[operation.file]
        edit = file.edit
        if operation.op != "create_file" and (name in self._created or edit.new_path != edit.old_path):
            raise Refusal("conflict", f"another change already makes, moves or deletes {name}")
        if operation.op == "move_file":
            assert self._reach
            edit = replace(edit, new_path=self._reach.project / operation.to_file)
        elif operation.op == "delete_file":
            _check_deletable(file)
            if not file.rules.force and (generated := generated_in(file.document, file.project)):
                message = f"it deletes {generated[0]}, which the next build may need"
                raise Refused([Diagnostic("generated", message, "error")])
            edit = replace(
                FileEdit.delete(edit.path, edit.base), reverts=dict.fromkeys(edit.reverts), retitled=edit.retitled
            )
        group = ChangeGroup(changes=(self._outcome(operation),), edits=ChangeSet(len(file.document.text)))
        edit = replace(edit, reverts={**edit.reverts, operation.number: None})
        self._files[name] = file.copy_with(edit=edit, groups=(*file.groups, group))

    def _finished(self, name: str, file: FileProposal) -> FileProposal:
        if name not in self._created:
            return file
        created = FileEdit.create(file.edit.path, file.edit.after)
        return file.copy_with(edit=replace(created, reverts=dict.fromkeys(file.edit.reverts)))

    def _outcome(self, operation: Operation) -> ChangeOutcome:
        return ChangeOutcome(
            number=operation.number,
            op=operation.op,
            line=1,
            match="exact",
            markers=(operation.marker,) if operation.marker in self._numbering.tasks else (),
            file=operation.file,
            to_file=operation.to_file or None,
        )

    @contextmanager
    def _blaming(self, operation: Operation) -> Iterator[None]:
        numbers = (operation.number,)
        try:
            yield
        except Refusal as refusal:
            self._problems.append(Diagnostic(refusal.kind, refusal.message, changes=numbers))
        except Refused as refused:
            self._problems += (replace(problem, changes=numbers) for problem in refused.problems)
        except OutOfReachError as error:
            self._problems.append(Diagnostic("out of reach", str(error), changes=numbers))
        except (DoceditError, TooDeepError) as error:
            self._problems.append(Diagnostic("unreadable", str(error), changes=numbers))

    def _check(self) -> None:
        if self._problems:
            raise Refused(self._problems)


def _in_shown_part(file: FileProposal, operation: Operation) -> Operation:
    """A quote that occurs once in what the model saw is not made ambiguous by what it did not see."""
    document, find = file.document, operation.find
    if not file.rules.only_shown or operation.op == "replace_all" or operation.anchor or not find:
        return operation
    holders = [span for span in map(document.span_from_clean, file.rules.shown or ()) if find in span.of(document.text)]
    is_needed = len(holders) == 1 and document.text.count(find) > 1
    return operation.copy_with(lines=document.lines.range(holders[0])) if is_needed else operation


def _check_deletable(file: FileProposal) -> None:
    name = file.name
    if file.document.structure.locks:
        raise Refusal("locked", f"{name} holds locked text")
    if file.rules.scope is not None:
        raise Refusal("out of scope", f"{name} holds text outside the markers' own sections")
    if file.rules.shown is not None:
        raise Refusal("unseen", f"not all of {name} was shown; ask to read it first")
    staying = (marker for marker in file.markers if marker.status in ("asked", "answered") and marker.line)
    if marker := next(staying, None):
        raise Refusal("marker", f"the marker on line {marker.line} of {name} would be lost with its thread")
