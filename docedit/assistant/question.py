"""Answers a question from some files, and changes nothing."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from docedit.assistant import context
from docedit.assistant.loop import Caller, Exchange, KeptReadingError, ReadRequests
from docedit.assistant.pages import Pages, View
from docedit.assistant.relevance import literal_terms, search_terms
from docedit.assistant.source import SourceSearch, SourceView
from docedit.checks.diagnostic import Diagnostic
from docedit.errors import DoceditError, UsageError
from docedit.harness.briefing import repair_note
from docedit.harness.extract import BadReply
from docedit.harness.question import (
    Citation,
    QuestionReply,
    checked_citations,
    copied_sentences,
    decode_answer,
    numbered_texts,
    question_request,
    small_request,
)
from docedit.harness.request import estimate_tokens, prompt
from docedit.harness.site_map import MapEntry, draw_map
from docedit.harness.task import ContextFile
from docedit.history.edits import Texts
from docedit.job import Estimate, Job
from docedit.models.base import CutOffError, Model
from docedit.project.files import RefusedFileError, files_in, list_files, without_pages
from docedit.project.folder import find_project, real_path
from docedit.project.git import changed_since
from docedit.project.settings import Settings
from docedit.project.source import SourceCode
from docedit.proposals.outcome import Outcome
from docedit.proposals.proposal import Transcript
from docedit.text.counting import plural
from docedit.text.regex import lazy_regex
from docedit.text.search import Term

NOT_FOUND = "It is not in these files."
_SMALL_MODEL_TOKENS = 1500
_LIST_TOKENS = 2500
_BEST_MATCHES = 12
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg", ".ico")
_NAME_THEM = "A folder stands for its Markdown files. To ask about other files, name them."
_TITLE = lazy_regex(r"^(?:# |title: *)(.+)", re.MULTILINE)


class Answer(BaseModel, frozen=True):
    question: str
    # False where the files do not say.
    found: bool
    answer: str
    citations: tuple[Citation, ...] = ()
    # The files of which the model saw anything, and how many it was asked about.
    sent: tuple[str, ...] = ()
    files: int
    notes: tuple[str, ...] = ()
    # The model, the calls and the tokens.
    spent: Outcome

    @property
    def marked(self) -> str:
        """The answer, with a mark after each citation in it that fails."""
        holding = {f"{citation.file}:{citation.line}" for citation in self.citations if not citation.fault}
        failing = {f"{citation.file}:{citation.line}" for citation in self.citations if citation.fault} - holding
        places = "|".join(map(re.escape, failing))
        return re.sub(rf"(?<![\w-])(?:{places})(?!\d)", r"\g<0> [unverified]", self.answer) if failing else self.answer

    def to_report(self) -> dict[str, Any]:
        citations = [citation.model_dump() | {"verified": not citation.fault} for citation in self.citations]
        spent = self.spent.to_report()
        cost = {name: spent[name] for name in ("model", "tokens", "calls", "seconds")}
        return self.model_dump(exclude={"spent"}) | {"citations": citations} | cost


def answer_question(
    question: str, paths: Sequence[Path], job: Job, model: Model, settings: Settings, texts: Texts
) -> Answer:
    if empty := without_pages(paths):
        raise UsageError(" ".join((*empty, _NAME_THEM)))
    files = everything = files_in(paths)
    for path in paths:
        if not path.is_dir():
            texts.read(path)
    files = changed_since(job.since, files) if job.since else files
    if not files:
        raise UsageError(f"No file in {', '.join(map(str, paths))} has changed since {job.since}. Leave out --since.")
    # Named as the user would, so that a citation can be opened from where the question was asked.
    names = (os.path.relpath(file, job.root) if job.root else os.path.normpath(file) for file in files)
    pages = Pages({Path(name).as_posix(): file for name, file in zip(names, files, strict=True)}, texts)
    transcript = Transcript()
    caller, view = Caller(transcript, model, job), View(pages)
    if model.small:
        reply, citations = _ask_small_model(caller, question, pages, view)
    else:
        project = find_project(paths[0])
        references = context.gather(project, paths[0], settings.context, [], texts, [], job)
        references = context.with_diffs_trimmed(references, pages, settings.budget, transcript.notes)
        source = context.source_code(project, settings)
        reply = _ask(caller, question, view, references, settings.budget, source)
        citable = {*pages.paths, *(source.names if source else ())}
        citations = checked_citations(reply, citable, partial(_cited, pages, source))
    notes = [*transcript.notes, *(f"Not read: {fault}" for fault in pages.faults.values())]
    if not settings.source and (others := list(_other_files(paths, everything))):
        notes.append(f"Not read: {plural(len(others), 'file')}, such as {others[0]}. {_NAME_THEM}")
    if unchanged := len(everything) - len(files):
        notes.append(f"Not read: {plural(unchanged, 'file')} with no change since {job.since}.")
    if model.small and (settings.context or settings.source or job.piped_context):
        notes.append("Not read: the context or source, which a small model is not given. Name those files as paths.")
    if reply.found and all(citation.fault for citation in citations):
        notes.append("No checked citation backs this answer, so do not rely on it.")
    if not view.is_everything:
        counts = f"{len(view.parts):,} of {plural(len(files), 'file')}"
        notes.append(f"The model saw the passages that a search found, in {counts}.")
    seconds = round(time.monotonic() - transcript.started, 2)
    cost = {"model": model.name, "tokens": transcript.tokens, "calls": transcript.calls, "seconds": seconds}
    return Answer(
        question=question,
        found=reply.found,
        answer=reply.answer.strip() or NOT_FOUND,
        citations=tuple(citations),
        sent=tuple(dict.fromkeys([*view.parts, *transcript.sent])),
        files=len(files),
        notes=tuple(notes),
        spent=Outcome(file="", status="answered").copy_with(**cost),
    )


def _cited(pages: Pages, source: SourceCode | None, name: str) -> str:
    with suppress(RefusedFileError):
        return source.read(name) if source and name not in pages.paths else pages.text(name)
    return ""


def _other_files(paths: Sequence[Path], taken: Sequence[Path]) -> Iterator[Path]:
    """Those in the named folders that are not read, and might have held the answer."""
    known = {str(real_path(file)) for file in taken}
    for folder in filter(Path.is_dir, paths):
        root = real_path(folder)
        for entry in list_files(folder, lambda entry: entry.name[0] != "."):
            if entry.path not in known and not entry.name.lower().endswith(_PICTURES):
                known.add(entry.path)
                yield folder / Path(entry.path).relative_to(root)


def _ask(
    caller: Caller, question: str, view: View, references: Sequence[ContextFile], budget: int, source: SourceCode | None
) -> QuestionReply:
    # The list of the documents, the lines' numbers and any source code take the rest.
    bare, pages = question_request(question, "", [], references, []), view.pages
    budget, most = caller.budgets(budget, bare, share=1 / 3 if source else 2 / 3)
    budget, listing, guidance, code = min(budget, most * 2 // 3), "", [], None
    if is_whole := caller.job.all_files or pages.tokens() <= budget:
        for name in pages.paths:
            view.add(name, None)
    else:
        search = search_terms(caller, question, references)
        _add_passages(view, pages, question, search.terms if search else [], budget)
        titles = ((name, _TITLE.search(pages.text(name))) for name in pages.paths)
        entries = [MapEntry(name, title[1] if title else "") for name, title in titles]
        listing, guidance = draw_map(entries, min(_LIST_TOKENS, budget // 4)), [prompt("question-excerpt.md")]
    if source:
        code = SourceView(source, most, pages.paths)
        code.add_best(SourceSearch(source, [question]), [question], budget // 4)
        guidance += [*code.opening(), prompt("source.md"), prompt("source-reading.md"), prompt("question-source.md")]
    request = question_request(question, listing, view.shown(), references, guidance)
    if is_whole:
        caller.job.approve_cost(Estimate(1, estimate_tokens(request.as_text())))
    reading = ReadRequests(view, most, lambda new, _: numbered_texts(new), code) if code or not is_whole else None
    reply = _answer_in(Exchange(caller, request, reading))
    caller.transcript.sent += code.texts if code else ()
    return reply


def _add_passages(view: View, pages: Pages, question: str, terms: Sequence[str], budget: int) -> None:
    """The best matches of all the words first, and then the hits of each term, the rarest term first."""
    for name in pages.named_in(question):
        view.add(name, None, budget // 2)
    for name, span in pages.ranked(" ".join((question, *terms)))[:_BEST_MATCHES]:
        view.add_lines(name, span, budget)
    found = pages.containing_each(Term.all([*literal_terms(question), *terms])).values()
    for hits_by_page in sorted(found, key=len):
        for name, hits in hits_by_page.items():
            view.add_around(name, hits, budget)


def _answer_in(exchange: Exchange, may_repair: bool = True) -> QuestionReply:
    """A reply that cannot be used is sent back once."""
    try:
        return exchange.reply(decode_answer)
    except KeptReadingError:
        raise DoceditError("The model kept asking to read more. Raise --budget, or name fewer files.") from None
    except BadReply as error:
        problem = Diagnostic("bad reply", f"the reply cannot be used: {error}")
    if not may_repair:
        raise DoceditError(f"{problem} Ask again, or name another --model.")
    exchange.say(repair_note([problem]), is_repair=True)
    return _answer_in(exchange, may_repair=False)


def _ask_small_model(caller: Caller, question: str, pages: Pages, view: View) -> tuple[QuestionReply, list[Citation]]:
    _add_passages(view, pages, question, [], _SMALL_MODEL_TOKENS)
    if not view.parts:
        return QuestionReply(found=False), []
    try:
        text = caller.complete(small_request(question, view.shown())).text
    except CutOffError as error:
        text = error.partial.text + "…"
    try:
        reply = decode_answer(text)
    except BadReply as error:
        raise DoceditError(f"The small model's reply cannot be used: {error}. Name a stronger --model.") from None
    return reply, list(copied_sentences(reply.answer, view.shown()))
