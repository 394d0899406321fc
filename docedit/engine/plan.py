"""What a run over several files will send, and what that will cost, worked out before the first edit is asked for."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from docedit.assistant import context
from docedit.assistant.assistants import Assistant
from docedit.assistant.loop import Caller
from docedit.assistant.material import MOST_TOKENS_PER_PART, SOURCE_SHARE
from docedit.assistant.pages import Pages
from docedit.assistant.relevance import Relevance, find_relevance, passages_found
from docedit.engine.markers import may_have_markers
from docedit.errors import DoceditError
from docedit.harness.request import estimate_tokens, prompt
from docedit.harness.task import ContextFile, Task
from docedit.history.edits import Texts
from docedit.job import Estimate, Job
from docedit.markdown.document import Document
from docedit.models.base import Model
from docedit.project.files import files_in, without_pages
from docedit.project.folder import find_project, project_name
from docedit.project.git import changed_since
from docedit.project.settings import Settings
from docedit.proposals.outcome import Outcome
from docedit.proposals.proposal import Transcript
from docedit.text.counting import plural

# What a request holds besides the system prompt, the files and the instruction.
_FRAME_TOKENS = 350


@dataclass(frozen=True)
class Plan:
    """It holds no text, so it may wait for the user's word. The files are read again when it is carried out."""

    # As the user gave them.
    paths: Sequence[Path]
    # For a run of one operation per file: those that are not passed over.
    files: Sequence[Path] = ()
    relevance: Relevance = field(default_factory=Relevance)
    estimate: Estimate = field(default_factory=lambda: Estimate(0, 0))
    passed_over: int = 0
    # Those of them that the search passes over, in a run of one operation per file.
    not_concerned: Sequence[Path] = ()
    # How many files are passed over, and why.
    notes: Sequence[str] = ()
    # What the search has cost.
    search: Transcript = field(default_factory=Transcript)

    def job_for(self, path: Path, job: Job) -> Job:
        """A file that the instruction names is sent whole."""
        is_named = bool(self.relevance.named) and project_name(path, find_project(path)) in self.relevance.named
        return job if is_named else replace(job, terms=self.relevance.terms)

    @property
    def unsent_outcomes(self) -> list[Outcome]:
        """For programs, which expect an outcome of each file that an instruction was given for."""
        return [Outcome(file=str(path), status="nothing to do", notes=tuple(self.notes)) for path in self.not_concerned]

    @property
    def search_outcome(self) -> Outcome:
        """To add to the cost of the files' own."""
        search = self.search
        return Outcome(file="", status="nothing to do", model=search.model, tokens=search.tokens, calls=search.calls)


def plan_each(paths: Sequence[Path], job: Job, model: Model | None, settings: Settings, texts: Texts) -> Plan:
    """For a run of one operation per file. It needs a `model` only if there is an instruction."""
    files = everything = files_in(paths)
    notes, relevance, search, not_concerned = without_pages(paths), Relevance(), Transcript(), []
    if job.since:
        files = changed_since(job.since, everything)
        notes += _unchanged(len(everything) - len(files), job.since)
    marked = {path for path in files if may_have_markers(path, texts)}
    references = []
    with suppress(DoceditError):  # Each file reports its own.
        tasks = [Task(1, job.instruction or "")]
        references = context.gather(find_project(paths[0]), paths[0], settings.context, tasks, texts, [], job)
    if job.instruction and model:
        project = find_project(paths[0])
        names = {path: project_name(path, project) for path in files}
        pages = Pages({name: path for path, name in names.items()}, texts)
        references = context.with_diffs_trimmed(references, pages, settings.budget, [])
        search.model = model.name
        # Files that were named one by one are all meant.
        if any(path.is_dir() for path in paths):
            relevance = find_relevance(Caller(search, model, job), job.instruction, references, pages)
        if relevance.was_searched:
            concerned = {*relevance.found, *relevance.named, *pages.faults}
            files = [path for path in files if names[path] in concerned or path in marked or path in paths]
            not_concerned = sorted(names.keys() - files)
        notes += _searched(relevance, len(names), len(files))
    plan = Plan(paths, files, relevance, Estimate(0, 0), len(everything) - len(files), not_concerned, notes, search)
    # A small model is never sent whole pages, and costs only time, which the progress shows.
    if model and model.small:
        return plan
    sent = (path for path in files if job.instruction or path in marked)
    sizes = [size for path in sent for size in _sizes(path, plan.job_for(path, job), settings.budget, texts)]
    overhead = _overhead(job, references) + (int(settings.budget * SOURCE_SHARE) if settings.source else 0)
    return replace(plan, estimate=Estimate(len(sizes), sum(sizes) + len(sizes) * overhead))


def plan_together(paths: Sequence[Path], assistant: Assistant) -> Plan:
    """For a run with `--with`."""
    conversation = assistant.conversation
    job, empty, pages = conversation.job, conversation.empty, conversation.pages.paths
    assert empty.reach
    notes = [*without_pages(dict.fromkeys([*paths, *job.reach])), *empty.reach.notes]
    notes += _unchanged(len(empty.reach.pages) - len(pages), job.since) if job.since else []
    # Files that were named one by one are all meant.
    relevance, estimate = assistant.plan(empty.path.is_dir() and (not paths or any(map(Path.is_dir, paths))))
    sent = len({*relevance.found, *relevance.named, *conversation.task_files} if relevance.was_searched else pages)
    notes += _searched(relevance, len(pages), sent)
    spent = Transcript(tokens=conversation.transcript.tokens, calls=conversation.transcript.calls)
    return Plan(paths, (), relevance, estimate, max(0, len(empty.reach.pages) - sent), (), notes, spent)


def _unchanged(count: int, revision: str) -> list[str]:
    return [f"Passing over {plural(count, 'file')} with no change since {revision}."] if count > 0 else []


def _searched(relevance: Relevance, total: int, sent: int) -> list[str]:
    if relevance.why:
        return [f"Sending all {total:,} files: {relevance.why}."]
    if sent >= total:
        return []
    why = f"they hold none of {relevance.listed}" if relevance.terms else "the instruction names the others"
    return [f"Sending {sent:,} of {total:,} files, and passing over {total - sent:,}: {why}. --all-files sends all."]


def _sizes(path: Path, job: Job, budget: int, texts: Texts) -> Iterator[int]:
    """The tokens of the file's own text in each of its calls. A long one is taken to be swept."""
    with suppress(DoceditError):
        document = Document(texts.read(path), path.suffix, job.in_code)
        found = passages_found(document, job.terms, budget)
        size = sum(estimate_tokens(span.of(document.text)) for span in found) or estimate_tokens(document.text)
        if size <= budget or not job.instruction:
            yield min(size, budget)
        else:
            calls = math.ceil(size / min(budget, MOST_TOKENS_PER_PART))
            yield from [size // calls] * calls


def _overhead(job: Job, references: Sequence[ContextFile]) -> int:
    texts = (prompt("edit.md"), job.instruction or "", *(file.text for file in references))
    return _FRAME_TOKENS + sum(map(estimate_tokens, texts))
