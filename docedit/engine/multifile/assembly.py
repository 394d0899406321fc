"""Carries out a reply over several files: first each file's own changes, then moves, then what befalls whole files."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches

from docedit.engine.changes import ChangeGroup, Hold
from docedit.engine.file_proposal import FileProposal
from docedit.engine.multifile.moves import move_between
from docedit.engine.multifile.numbering import Numbering
from docedit.engine.multifile.pages import Lines, open_page, with_shown
from docedit.engine.outcome import ChangeOutcome
from docedit.errors import DoceditError
from docedit.harness.reply import Reply
from docedit.history.edits import FileEdit, SharedMarker, Texts
from docedit.markdown.blocks import TooDeepError
from docedit.markdown.document import Document
from docedit.markdown.tidy import removal
from docedit.merger.operations import FILE_OPS, Operation
from docedit.merger.problems import Problem, Refusal, Refused
from docedit.merger.validate import new_damage
from docedit.project.reach import OutOfReachError, Reach
from docedit.text.changeset import ChangeSet, Edit


class Assembly:
    """For one attempt. Each file is known by the name that it had before the reply, or that the reply gives it."""

    def __init__(
        self,
        files: Sequence[FileProposal],
        homes: int,
        reach: Reach,
        texts: Texts,
        shown: Mapping[str, Lines] | None,
        force: bool,
    ) -> None:
        self._files = {file.rules.name: file for file in files}
        self._homes = list(self._files)[:homes]
        self._numbering = Numbering(files[:homes])
        self._reach, self._texts, self._shown, self._force = reach, texts, shown, force
        self._in_code = files[0].in_code
        self._created: set[str] = set()
        # From the new name of each file that moves to its old one.
        self._renamed: dict[str, str] = {}
        self._problems: list[Problem] = []

    def carry_out(self, reply: Reply, operations: Sequence[Operation], held: Mapping[int, Hold]) -> list[FileProposal]:
        """Raises Refused."""
        operations = self._with_files_opened(self._with_names(operations))
        own = [operation for operation in operations if operation.op not in FILE_OPS and not operation.to_file]
        others = [operation for operation in operations if operation.op in FILE_OPS or operation.to_file]
        self._merge_each(reply, own, others, held)
        for operation in others:
            if operation.op not in FILE_OPS:
                with self._blaming(operation):
                    ends = self._files[operation.file], self._files[operation.to_file]
                    moved = move_between(*ends, operation, self._outcome(operation), self._force)
                    self._files[operation.file], self._files[operation.to_file] = moved
        for operation in others:
            if operation.op in FILE_OPS:
                with self._blaming(operation):
                    self._change_file(operation)
        self._check()
        return [self._finished(name, file) for name, file in self._files.items()]

    def _with_names(self, operations: Sequence[Operation]) -> list[Operation]:
        """Each change names its files as the reach does, and its task. Repeats are dropped."""
        tasks, first = self._numbering.tasks, self._files[self._homes[0]]
        instruction = next((task.number for task in first.tasks if not task.marker), None)
        distinct: dict[Operation, Operation] = {}
        for operation in operations:
            with self._blaming(operation):
                home = self._homes[self._numbering.home(operation.marker or 0) or 0]
                if not operation.file and self._files[home].edit.path.is_dir():
                    raise Refusal("absent", 'it lacks "file"')
                file = (self._reach.resolve if operation.op in FILE_OPS else self._resolve)(operation.file or home)
                to_file = operation.to_file and self._resolve(operation.to_file)
                # In a file with markers, the merger can tell the task of a change from where it lands.
                is_placed = file in self._homes and operation.op not in FILE_OPS and not to_file
                marker = operation.marker or (tasks[0] if len(tasks) == 1 else None if is_placed else instruction)
                named = operation.copy_with(file=file, to_file=to_file, marker=marker)
                distinct.setdefault(named.copy_with(number=0, reason=""), named)
        self._check()
        return list(distinct.values())

    def _resolve(self, written: str) -> str:
        # A file that the user named is its own home, whatever its kind.
        name = posixpath.normpath(written)
        return name if name in self._homes and not self._files[name].path.is_dir() else self._reach.resolve(written)

    def _with_files_opened(self, operations: Sequence[Operation]) -> list[Operation]:
        for operation in operations:
            with self._blaming(operation):
                if operation.op == "create_file":
                    self._create(operation.file, operation.content, operation.number)
                elif operation.op == "move_file":
                    self._check_absent(operation.to_file)
                    self._renamed[operation.to_file] = operation.file
        opened = []
        for operation in operations:
            if operation.op not in FILE_OPS:
                file, to_file = (self._renamed.get(name, name) for name in (operation.file, operation.to_file))
                operation = operation.copy_with(file=file, to_file=to_file * (to_file != file))
            with self._blaming(operation):
                self._open(operation.file)
                if operation.to_file and operation.op != "move_file":
                    if self._exists(operation.to_file):
                        self._open(operation.to_file)
                    else:
                        self._create(operation.to_file, "", operation.number)
            opened.append(operation)
        self._check()
        return opened

    def _exists(self, name: str) -> bool:
        path = self._reach.project / name
        return name in self._files or self._texts.is_open(path) or path.exists()

    def _check_absent(self, name: str) -> None:
        if self._exists(name) or name in self._renamed:
            raise OutOfReachError(f"{name} exists already, and no file is ever written over; edit it instead")

    def _open(self, name: str) -> None:
        if not self._exists(name):
            alike = [page for page in self._reach.pages if page.endswith(f"/{name}")]
            alike = alike or get_close_matches(name, self._reach.pages, n=1, cutoff=0.8)
            raise Refusal("absent", f"there is no file {name}" + (f"; did you mean {alike[0]}" if alike else ""))
        if name not in self._files:
            self._files[name] = open_page(self._reach, name, self._texts, self._in_code)

    def _create(self, name: str, content: str, number: int) -> None:
        self._check_absent(name)
        file = FileProposal.of(FileEdit.of(self._reach.project / name, content), name, self._in_code)
        empty = Document("", file.document.suffix, self._in_code)
        damage = new_damage(empty, file.document, ChangeSet.of("", [Edit(0, 0, file.document.text)]))
        self._problems += (
            replace(problem, changes=(number,)).in_file(name) for problem in damage if problem.blocks(self._force)
        )
        self._files[name] = file
        self._created.add(name)

    def _merge_each(
        self, reply: Reply, own: Sequence[Operation], others: Sequence[Operation], held: Mapping[int, Hold]
    ) -> None:
        blanks = dict(self._files)
        by_file: dict[str, list[Operation]] = {}
        for operation in own:
            by_file.setdefault(operation.file, []).append(operation)

        def merge(index: int, name: str, served: frozenset[int]) -> FileProposal:
            def local(task: int) -> int:
                return self._numbering.local(index, task)

            file = blanks[name]
            if self._shown is not None and name not in self._created:
                file = with_shown(file, self._shown.get(name, ()))
            operations = (
                _in_shown_part(file, change.copy_with(file="", marker=change.marker and local(change.marker)))
                for change in by_file.get(name, ())
            )
            verdicts = (verdict.model_copy(update={"marker": local(verdict.marker)}) for verdict in reply.markers)
            tasks, served = frozenset(map(local, self._numbering.tasks)), frozenset(map(local, served))
            rules = replace(file.rules, tasks=tasks, served=served, force=self._force, partial=False)
            own_reply = Reply().copy_with(operations=tuple(operations), markers=tuple(verdicts))
            merged = file.copy_with(
                rules=rules, reply=own_reply, held={local(task): held[task] for task in held}
            ).merge()
            groups = tuple(self._renumbered(group, index, name) for group in merged.groups)
            return merged.copy_with(
                groups=groups, problems=tuple(one.in_file(name) if index else one for one in merged.problems)
            )

        ends = {name for operation in others for name in (operation.file, operation.to_file)}
        for index, name in enumerate(blanks):
            if name in by_file or name in ends or name in self._homes:
                self._files[name] = merged = merge(index, name, frozenset())
                self._problems += merged.problems if merged.refused else ()
        self._check()
        # Only now is it known which markers are dealt with by changes elsewhere.
        changes = [*map(self._outcome, others), *(change for file in self._files.values() for change in file.changes)]
        by_home: dict[int | None, list[ChangeOutcome]] = {}
        for change in changes:
            for home in set(map(self._numbering.home, change.markers)):
                by_home.setdefault(home, []).append(change)
        for index, name in enumerate(self._homes):
            here = {change.number for change in self._files[name].changes}
            elsewhere = [change for change in by_home.get(index, ()) if change.number not in here]
            served = frozenset(task for one in elsewhere for task in one.markers if self._numbering.home(task) == index)
            if served:
                self._files[name] = self._sharing_markers(merge(index, name, served), index, elsewhere)
                self._problems += self._files[name].problems if self._files[name].refused else ()
        self._check()

    def _renumbered(self, group: ChangeGroup, index: int, name: str) -> ChangeGroup:
        changes = (
            change.model_copy(
                update={"file": name, "markers": tuple(self._numbering.overall(index, one) for one in change.markers)}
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
            edit = replace(edit, new_path=self._reach.project / operation.to_file)
        elif operation.op == "delete_file":
            _check_deletable(file)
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
            self._problems.append(Problem(refusal.kind, refusal.message, changes=numbers))
        except Refused as refused:
            self._problems += (replace(problem, changes=numbers) for problem in refused.problems)
        except OutOfReachError as error:
            self._problems.append(Problem("out of reach", str(error), changes=numbers))
        except (DoceditError, TooDeepError) as error:
            self._problems.append(Problem("unreadable", str(error), changes=numbers))

    def _check(self) -> None:
        if self._problems:
            raise Refused(self._problems)


def _in_shown_part(file: FileProposal, operation: Operation) -> Operation:
    """A quote that occurs once in what the model saw is not made ambiguous by what it did not see."""
    document, find = file.document, operation.find
    if not file.seen or operation.op == "replace_all" or operation.anchor or not find or document.text.count(find) < 2:
        return operation
    holders = [lines for lines in file.seen if find in document.lines.span(*lines).of(document.text)]
    return operation.copy_with(lines=holders[0]) if len(holders) == 1 else operation


def _check_deletable(file: FileProposal) -> None:
    name = file.rules.name
    if file.document.structure.locks:
        raise Refusal("locked", f"{name} holds locked text")
    if file.rules.scope is not None:
        raise Refusal("out of scope", f"{name} holds text outside the markers' own sections")
    if file.rules.shown is not None:
        raise Refusal("unseen", f"not all of {name} was shown; ask to read it first")
    staying = (marker for marker in file.markers if marker.status in ("asked", "answered") and marker.line)
    if marker := next(staying, None):
        raise Refusal("marker", f"the marker on line {marker.line} of {name} would be lost with its thread")
