"""Checks the chosen model with one tiny edit, and traces a failure to its cause."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Literal, NamedTuple

from docedit.engine.workspace import Texts, Workspace
from docedit.errors import UsageError
from docedit.harness.request import Request, prompt
from docedit.job import Job
from docedit.models.base import Completion, Model, ModelError, ModelSettingError, OnProgress, ignore_progress
from docedit.models.remote import RemoteModel
from docedit.project.settings import Settings
from docedit.proposals.outcome import Outcome

_CORRECTED = "The kiosk prints a receipt for each book."


class Diagnosis(NamedTuple):
    subject: str
    status: Literal["ok", "warning", "failed"]
    message: str


class Checkup(NamedTuple):
    findings: list[Diagnosis]
    exit_status: int


def check_model(path: Path, job: Job) -> Checkup:
    """`path` only says whose settings count. None of the user's text is sent, and nothing is logged."""
    workspace = Workspace()
    settings = workspace.settings(path, job)
    try:
        model = _Watched(workspace.model(settings))
    except UsageError as error:
        cause = error.cause if isinstance(error, ModelSettingError) else "settings"
        return Checkup([Diagnosis(cause, "failed", str(error))], error.exit_status)
    findings = [Diagnosis("model", "ok", f"{model.name} ({settings.origins['model']})")]
    started = monotonic()
    outcome, text = _try_edit(model, settings, job)
    if model.error:
        return Checkup([*findings, Diagnosis(model.error.cause or "reply", "failed", str(model.error))], 1)
    if outcome.error and not model.completions:
        # Where the window is known, a request that cannot fit is never sent.
        return Checkup(
            [*findings, Diagnosis("context size" if model.window() else "model", "failed", outcome.error)], 1
        )
    if isinstance(model.real, RemoteModel):
        findings += _about_server(model.real, model.completions)
    findings += _about_window(model, settings), _about_edit(outcome, text, monotonic() - started)
    return Checkup(findings, int(findings[-1].status == "failed"))


class _Watched:
    """A model whose replies and failure are kept, since an Outcome has only their words."""

    def __init__(self, real: Model) -> None:
        self.real, self.name = real, real.name
        self.completions: list[Completion] = []
        self.error: ModelError | None = None

    @property
    def small(self) -> bool:
        return self.real.small

    def window(self, on_progress: OnProgress = ignore_progress) -> int | None:
        return self.real.window(on_progress)

    def complete(self, request: Request, on_progress: OnProgress) -> Completion:
        try:
            self.completions.append(self.real.complete(request, on_progress))
        except ModelError as error:
            self.error = error
            raise
        self.error = None
        return self.completions[-1]


def _try_edit(model: _Watched, settings: Settings, job: Job) -> tuple[Outcome, str]:
    class Trial(Workspace):
        def settings(self, path: Path, job: Job) -> Settings:
            return settings.copy_with(memory=False, context=())

        def model(self, settings: Settings) -> Model:
            return model

    with TemporaryDirectory() as folder:
        path = Path(folder, "sample.md")
        texts = Texts({path: prompt("doctor.md") + "\n"})
        outcome = Trial(texts).process([path], replace(job, keep_history=False))
        return outcome, texts.read(path)


def _about_server(model: RemoteModel, completions: list[Completion]) -> list[Diagnosis]:
    key = model.endpoint.key
    schema = Diagnosis("schema support", "ok", "It takes the reply's JSON schema.")
    if any(completion.schema_dropped for completion in completions):
        message = "It only answers without the reply's JSON schema. That works, but more replies will need repair."
        schema = Diagnosis("schema support", "warning", message)
    return [
        Diagnosis("address", "ok", f"{model.endpoint.address} answers."),
        Diagnosis("key", "ok", f"{key.variable} is accepted." if key.value else "None is needed."),
        Diagnosis("model name", "ok", "The server accepts it."),
        schema,
    ]


def _about_window(model: _Watched, settings: Settings) -> Diagnosis:
    if window := model.window():
        return Diagnosis("context size", "ok", f"{window:,} tokens. A longer document is sent in parts.")
    sent = max((completion.usage.input_tokens for completion in model.completions), default=0)
    return Diagnosis(
        "context size",
        "ok",
        f"A request of {sent:,} tokens fits. The model does not tell its limit: "
        f"if that is under {sent + 2 * settings.budget:,}, lower the budget setting.",
    )


def _about_edit(outcome: Outcome, text: str, seconds: float) -> Diagnosis:
    if _CORRECTED in text:
        return Diagnosis("edit", "ok", f"A typo was corrected in {seconds:.1f} s.")
    reasons = [*(problem.message for problem in outcome.problems), *(marker.message for marker in outcome.markers)]
    reason = next(filter(None, reasons), "the typo is not corrected").removesuffix(".")
    return Diagnosis(
        "edit", "failed", f"The model answers, but did not make the edit ({reason}). Try a stronger model."
    )
