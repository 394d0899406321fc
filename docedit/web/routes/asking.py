"""A question about the project's pages, answered with checked citations."""

from dataclasses import replace

from pydantic import BaseModel

from docedit.harness.question import Citation
from docedit.job import Job
from docedit.proposals.outcome import Outcome
from docedit.web.calls import QUESTION_CALL
from docedit.web.launch import Launch
from docedit.web.routes.preferences import chosen_job
from docedit.web.routing import Routes, Words

routes = Routes()


class Answered(BaseModel):
    question: str
    found: bool
    answer: str
    citations: list[Citation]
    notes: list[str]


@routes.add("ask")
def ask(launch: Launch, question: Words, folder: str) -> None:
    path = launch.folder(folder)

    def work(job: Job) -> Outcome:
        launch.answer = None
        answer = launch.workspace.ask(question, [path], job)
        job.cancel_token.check()
        launch.answer = answer
        return answer.spent

    launch.calls.start(QUESTION_CALL, replace(chosen_job(launch, path), root=launch.project), work)


@routes.add("ask/answer")
def last_answer(launch: Launch) -> Answered | None:
    if (answer := launch.answer) is None:
        return None
    return Answered(
        question=answer.question,
        found=answer.found,
        answer=answer.marked,
        citations=list(answer.citations),
        notes=[*answer.notes, *([answer.spent.cost] if answer.spent.calls else [])],
    )
