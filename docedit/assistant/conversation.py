"""The calls that make one proposal, and the material that goes into them."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from docedit.assistant import context
from docedit.assistant.loop import Caller
from docedit.assistant.pages import Pages, View
from docedit.checks.losses import citable
from docedit.harness.reply import Reply, Verdict, encode_reply, join_replies
from docedit.harness.request import prompt
from docedit.harness.task import ContextFile, Task
from docedit.history.edits import FileEdit
from docedit.job import Job
from docedit.merger.rules import Rules
from docedit.models.base import Model
from docedit.project.files import Privacy
from docedit.project.folder import find_project
from docedit.project.git import changed_since
from docedit.project.guides import MOST_GUIDE_TOKENS, example_for, guides_for
from docedit.project.layout_rules import LayoutRules
from docedit.project.settings import Settings
from docedit.proposals.file import FileProposal
from docedit.proposals.proposal import Lines, Proposal, Transcript
from docedit.text.changeset import Span, joined
from docedit.text.patch import DiffHunk, as_diff

if TYPE_CHECKING:
    from docedit.assistant.source import SourceView
    from docedit.project.index import LinkIndex
    from docedit.project.source import SourceCode


class Conversation(Caller):
    def __init__(
        self,
        proposal: Proposal,
        transcript: Transcript,
        model: Model | None,
        settings: Settings,
        job: Job,
        index: Callable[[], "LinkIndex"],
    ) -> None:
        super().__init__(transcript, model, job)
        # Each reply is merged into this. `--force` and `--partial` count only once the repair rounds are spent.
        self.empty = proposal.without_reply().with_leniency(force=False, partial=False)
        self.settings, self.index = settings, index
        self.context: list[ContextFile] = []
        # Those of any diff among the context, before it was trimmed.
        self.hunks: list[DiffHunk] = []
        self.guides: list[ContextFile] = []
        self.example: ContextFile | None = None
        self.layout_rules = LayoutRules(find_project(proposal.path))
        # Parts of the work that were finished before a later call failed.
        self._finished: list[Proposal] = []
        self._showing = threading.Lock()

    @property
    def tasks(self) -> list[Task]:
        additions = self.transcript.additions
        return [
            replace(task, instruction=task.instruction + additions.get(task.number, "")) for task in self.empty.tasks
        ]

    @cached_property
    def task_files(self) -> dict[str, FileProposal]:
        """By name. A folder that stands for an instruction is not among them."""
        return {file.name: file for file in self.empty.files[: self.empty.task_files] if not file.path.is_dir()}

    @cached_property
    def pages(self) -> Pages:
        """What the model may read. What it may change is the proposal's reach."""
        reach, job = self.empty.reach, self.job
        paths = {name: reach.project / name for name in reach.pages} if reach else {}
        if job.since:
            changed = set(changed_since(job.since, paths.values()))
            paths = {name: path for name, path in paths.items() if path in changed}
        pages = Pages(
            paths | {name: file.path for name, file in self.task_files.items()}, self.empty.texts, job.in_code
        )
        pages.documents |= {name: file.document for name, file in self.task_files.items()}
        return pages

    def page_changes(self, revision: str) -> list[DiffHunk]:
        """In the pages that the model may read. Text that came from a private file is shown only as it is now."""
        from docedit.project.source import changes_in

        project, names = find_project(self.empty.path), self.pages.paths
        hunks = changes_in(project, self.empty.reach.places if self.empty.reach else list(names), revision, names)
        privacy = Privacy(project, project)
        own = (hunk for hunk in hunks if hunk.name in names)
        return [hunk.as_new() if privacy.reason(project / hunk.old_name) else hunk for hunk in own]

    @cached_property
    def source(self) -> "SourceCode | None":
        return context.source_code(find_project(self.empty.path), self.settings)

    def gather(self) -> None:
        """Read the files and the memories that go to the model beside the documents."""
        empty, transcript, settings = self.empty, self.transcript, self.settings
        project, files = find_project(empty.path), dict[str, ContextFile]()
        # A reference is looked for beside the file that its task stands in.
        for name, tasks in groupby(empty.tasks, lambda task: task.file):
            found = context.gather(
                project, project / name, settings.context, list(tasks), empty.texts, transcript.notes, self.job
            )
            files |= {file.name: file for file in found}
        self.hunks = [hunk for file in files.values() for hunk in as_diff(file.text)]
        self.context = context.with_diffs_trimmed(list(files.values()), self.pages, settings.budget, transcript.notes)
        if not self.is_small:
            self._gather_guides(project)
        elif settings.origins["source"] == "flag":
            transcript.notes.append("A small model reads no source code. For that, name a stronger --model.")
        read = [*self.context, *self.guides, *filter(None, [self.example])]
        transcript.sent = list(dict.fromkeys(file.name for file in read))
        words = [task.authors_words for task in empty.tasks]
        transcript.memories = context.recall(project, empty.path, words, settings, self.is_small, transcript.notes)
        sources = [*(file.text for file in read), *transcript.memories.values()]
        self.empty = empty.copy_with(citable=empty.citable | citable("\n".join(sources)))
        for file in empty.files if settings.suggest else ():
            file.document.check_suggestions()

    def _gather_guides(self, project: Path) -> None:
        files = self.empty.files[: self.empty.task_files]
        window = self.model and self.model.window(self.job.report)
        tokens = min(MOST_GUIDE_TOKENS, window // 8) if window else MOST_GUIDE_TOKENS
        guides = guides_for(project, [file.path for file in files], self.settings, tokens)
        self.guides = [guide for guide in guides if all(guide.name != file.name for file in self.context)]
        if new := next((file for file in self.task_files.values() if not file.document.clean.strip()), None):
            self.example = example_for(project, new.path) if self.settings.guides != () else None

    def add_remark(self, proposal: Proposal, numbers: Collection[int], remark: str) -> None:
        """Add what the author says of some changes to the tasks that those served, for the model to be asked again."""
        changes = encode_reply(Reply(operations=tuple(op for op in proposal.reply.operations if op.number in numbers)))
        addition = remark if self.is_small else prompt("remark.md").format(change=changes, remark=remark)
        served = {marker for change in proposal.changes if change.number in numbers for marker in change.markers}
        for number in served or {task.number for task in self.tasks}:
            self.transcript.additions[number] = f"{self.transcript.additions.get(number, '')}\n{addition}"
        self.transcript.remarks.append(remark)
        self.empty = self.empty.copy_with(citable=self.empty.citable | citable(remark))

    def cite(self, texts: Mapping[str, str]) -> None:
        """Record, by name, texts that went to the model beside the pages. New text may take its facts from them."""
        facts = citable("\n".join(texts.values()))
        with self._showing:
            self.empty = self.empty.copy_with(citable=self.empty.citable | facts)
            self.transcript.sent[:] = dict.fromkeys([*self.transcript.sent, *texts])

    def showing(self, view: View, site_map: str, source: "SourceView | None" = None) -> Proposal:
        """What a reply to this view is merged into. The run's own proposal comes to record all that any view showed."""
        if source:
            self.cite(source.texts)
        if not self.empty.reach and view.is_everything:
            return self.empty
        shown = view.shown()
        lines = {page.name: tuple(map(page.document.lines.range, page.parts)) if page.parts else None for page in shown}
        others = [page for page in shown if page.name not in self.task_files]
        # A reply is for the texts that the model saw, whatever is typed meanwhile.
        files = [
            FileProposal(
                edit=FileEdit.of(self.pages.paths[page.name], page.document.source.raw),
                document=page.document,
                in_code=page.document.in_code,
                rules=Rules(name=page.name),
            )
            for page in others
        ]
        texts = (part.of(page.document.text) for page in shown for part in page.spans if self.empty.reach)
        facts = citable("\n".join((site_map, *texts)))
        with self._showing:
            empty, record = self.empty, dict(self.empty.shown or {})
            record |= {name: _joined_lines(record.get(name, ()), lines[name]) for name in lines}
            known = {file.name for file in empty.files}
            new = (file for file in files if file.name not in known)
            self.empty = empty = empty.copy_with(
                shown=record, files=(*empty.files, *new), citable=empty.citable | facts
            )
            self.transcript.sent[:] = dict.fromkeys([*self.transcript.sent, *(page.name for page in others)])
        return empty.copy_with(shown=lines, files=(*empty.files[: empty.task_files], *files))

    @contextmanager
    def keeping(self, finished: list[Proposal]) -> Iterator[None]:
        """If the run ends inside this block, what is `finished` by then is saved with it."""
        try:
            yield
        except BaseException:
            self._finished += finished
            raise

    def salvage(self) -> Proposal:
        """The finished parts of a run that broke off, as a proposal that leaves every marker in place."""
        reply = join_replies([_with_markers_named(part) for part in self._finished if not part.refused])
        proposal = self.empty.copy_with(kind="process", transcript=self.transcript)
        if not reply.operations:
            return proposal
        self.transcript.notes.append("The saved reply holds only the parts that were finished.")
        verdicts = (Verdict(status="partly done", reply="It is unfinished.", marker=task.number) for task in self.tasks)
        return proposal.with_reply(reply.copy_with(markers=tuple(verdicts)))

    def unite(self, parts: Sequence[Proposal], verdicts: Sequence[Verdict] = ()) -> Proposal:
        """Several replies as one. An unreadable one fails them all; a refused change stays in, and does the same.

        A task that one of `verdicts` asks about waits as a whole, or the answer could not apply to every part.
        """
        if unreadable := next((part for part in parts if part.refused and not part.reply.operations), None):
            return unreadable
        waiting, replies = {verdict.marker for verdict in verdicts if verdict.questions}, []
        for reply in map(_with_markers_named, parts):
            ready = tuple(change for change in reply.operations if change.marker not in waiting)
            if ready or not reply.operations:
                replies.append(reply.copy_with(operations=ready))
        return self.empty.with_reply(join_replies([*replies, Reply(markers=tuple(verdicts))]))


def _with_markers_named(proposal: Proposal) -> Reply:
    """Each change names its task, since what implied it in one request no longer does among several."""
    tasks, reply = {change.number: change.markers[0] for change in proposal.changes if change.markers}, proposal.reply
    named = (change.copy_with(marker=change.marker or tasks.get(change.number)) for change in reply.operations)
    return reply.copy_with(operations=tuple(named))


def _joined_lines(earlier: Lines, more: Lines) -> Lines:
    if earlier is None or more is None:
        return None
    spans = joined(Span(first, last + 1) for first, last in (*earlier, *more))
    return tuple((span.start, span.end - 1) for span in spans)
