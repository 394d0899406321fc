"""A question about the project's pages, answered with checked citations."""

from dataclasses import replace

from pydantic import BaseModel

from docedit.harness.question import Citation
from docedit.job import Job
from docedit.proposals.outcome import Outcome
from docedit.web.launch import QUESTION_CALL, Launch, Question
from docedit.web.routes.folder_run import Words
from docedit.web.routes.preferences import chosen_job
from docedit.web.routing import Routes

routes = Routes()


class Answered(BaseModel):
    question: str
    found: bool
    answer: str
    citations: list[Citation]
    notes: list[str]


@routes.add("ask")
def ask(launch: Launch, question: Words, folder: str) -> None:
    path, asked = launch.folder(folder), Question(question)

    def work(job: Job) -> Outcome:
        asked.answer = launch.workspace.ask(question, [path], job)
        return asked.answer.spent

    launch.calls.start(QUESTION_CALL, replace(chosen_job(launch, path), root=launch.project), work)
    launch.question = asked


@routes.add("ask/answer")
def last_answer(launch: Launch) -> Answered | None:
    answer = launch.question.answer if launch.question else None
    if answer is None:
        return None
    return Answered(
        question=answer.question,
        found=answer.found,
        answer=answer.marked,
        citations=list(answer.citations),
        notes=[*answer.notes, *([answer.spent.cost] if answer.spent.calls else [])],
    )
