"""A question about the project's pages, answered with checked citations."""

from dataclasses import replace

from pydantic import BaseModel

from docedit.harness.question import Citation
from docedit.job import Job
from docedit.proposals.outcome import Outcome
from docedit.web.folder_work import QUESTION_CALL, Question
from docedit.web.routes.folder_run import Words
from docedit.web.routes.preferences import chosen_job
from docedit.web.routing import Routes
from docedit.web.site import Site

routes = Routes()


class Answered(BaseModel):
    question: str
    found: bool
    answer: str
    citations: list[Citation]
    notes: list[str]


@routes.add("ask")
def ask(site: Site, question: Words, folder: str) -> None:
    path, asked = site.folder(folder), Question(question)

    def work(job: Job) -> Outcome:
        asked.answer = site.workspace.ask(question, [path], job)
        return asked.answer.spent

    site.calls.start(QUESTION_CALL, replace(chosen_job(site, path), root=site.project), work)
    site.question = asked


@routes.add("ask/answer")
def last_answer(site: Site) -> Answered | None:
    answer = site.question.answer if site.question else None
    if answer is None:
        return None
    return Answered(
        question=answer.question,
        found=answer.found,
        answer=answer.marked,
        citations=list(answer.citations),
        notes=[*answer.notes, *([answer.spent.cost] if answer.spent.calls else [])],
    )
