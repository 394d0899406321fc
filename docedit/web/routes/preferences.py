"""The model, thinking level, context files and layout that the author picks on the page."""

import os
from dataclasses import replace
from pathlib import Path
from typing import cast

from pydantic import BaseModel

from docedit.errors import DoceditError
from docedit.job import Job
from docedit.models.base import Options
from docedit.models.choose import choose_model
from docedit.project.files import project_file
from docedit.project.settings import Think, load_settings
from docedit.web.launch import Launch
from docedit.web.routing import Routes
from docedit.web.state import Choices, PageLayout

routes = Routes()

_MOST_MODELS = 6


class Preferences(BaseModel):
    project: str
    named_file: str | None
    recent: list[str]
    model: str
    models: list[str]
    think: Think | None
    default_think: Think | None
    context: list[str]
    standing_context: list[str]
    layout: PageLayout


@routes.add("choices")
def choices(launch: Launch) -> Preferences:
    kept, settings = launch.state.choices(), load_settings(launch.project, launch.flags)
    named = _named_models(launch)
    return Preferences(
        project=launch.project.name,
        named_file=launch.named_file,
        recent=list(dict.fromkeys(launch.moved_to(name) or name for name in kept.recent)),
        model=_model(launch, kept, named),
        models=list(dict.fromkeys([*named, *kept.models, "local"])),
        think=settings.think if "think" in launch.overridden else kept.think,
        default_think=settings.think,
        context=kept.context,
        standing_context=[file.name for file in settings.context],
        layout=kept.layout,
    )


@routes.add("choose/model")
def pick_model(launch: Launch, model: str) -> Preferences:
    model, named = model.strip(), _named_models(launch)
    choose_model(_spec(model, named), Options())
    with launch.state.changing() as kept:
        kept.model = model
        if not _runs_here(model):
            kept.models = list(dict.fromkeys([model, *kept.models]))[:_MOST_MODELS]
    launch.overridden.discard("model")
    return choices(launch)


@routes.add("choose/think")
def pick_think(launch: Launch, think: Think | None) -> Preferences:
    with launch.state.changing() as kept:
        kept.think = think
    launch.overridden.discard("think")
    return choices(launch)


@routes.add("choose/context")
def pick_context(launch: Launch, file: str, send: bool) -> Preferences:
    if send:
        file = launch.name_of(_context_file(launch, file))
    with launch.state.changing() as kept:
        kept.context = [name for name in kept.context if name != file]
        if send:
            kept.context.append(file)
    return choices(launch)


@routes.add("choose/layout")
def pick_layout(launch: Launch, layout: PageLayout) -> None:
    with launch.state.changing() as kept:
        kept.layout = layout


def chosen_job(launch: Launch, document: Path, suggest: bool = False) -> Job:
    kept, named = launch.state.choices(), _named_models(launch)
    try:
        chosen = [file for name in kept.context if (file := _context_file(launch, name)) != document]
    except DoceditError as error:
        raise DoceditError(f"A context file cannot be sent: {error} Or untick it under Context files.") from error
    flags = {
        **launch.flags,
        "model": _spec(_model(launch, kept, named), named),
        "think": (None if "think" in launch.overridden else kept.think) or launch.flags.get("think"),
        "context": (*cast(tuple[Path, ...], launch.flags.get("context", ())), *chosen),
        "suggest": suggest or None,
    }
    return replace(launch.job(), flags=flags)


def _context_file(launch: Launch, name: str) -> Path:
    """Checked at each use, since a file can be swapped for a link. The rules are those of an `@name` reference."""
    launch.inside(name)
    return project_file(launch.project, name, launch.project)


def _named_models(launch: Launch) -> dict[str, str]:
    """The models that a flag, the environment or the user's settings name, by label, strongest first."""
    named: dict[str, str] = {}
    for flags in (launch.flags, {}):
        spec = load_settings(launch.project, flags).model
        named.setdefault(_label(spec), spec)
    return named


def _label(spec: str) -> str:
    """A command's arguments may hold a key, so they are neither shown nor stored."""
    provider, _, name = (part.strip() for part in spec.partition(":"))
    return f"command:{os.path.basename(name.split()[0])}" if provider == "command" and name else spec  # noqa: PTH119


def _model(launch: Launch, kept: Choices, named: dict[str, str]) -> str:
    if kept.model and "model" not in launch.overridden and (kept.model in named or not _runs_here(kept.model)):
        return kept.model
    return next(iter(named))


def _runs_here(model: str) -> bool:
    """Whether the name picks a program or a file on this machine."""
    provider, colon, _ = model.partition(":")
    return provider.strip() in ("command", "local") and bool(colon)


def _spec(model: str, named: dict[str, str]) -> str:
    if model not in named and _runs_here(model):
        raise DoceditError(
            "The page cannot name a command or a model's file. Start `docedit edit` with --model, "
            "or name it in DOCEDIT_MODEL or your own settings."
        )
    return named.get(model, model)
