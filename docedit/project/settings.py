"""Settings from the user's file, the project's file, the environment and flags, weakest first."""

import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, Strict, ValidationError

from docedit.checks.diagnostic import CODES
from docedit.errors import UsageError
from docedit.project.files import RefusedFileError, is_markdown, is_shared_with, project_file, tracked_files
from docedit.project.folder import PROJECT_FOLDER, is_user_folder, real_path, user_folder
from docedit.value import Value

_FORMAT_VERSION = 1
_FILE_NAME = "config.toml"
# A project may be a stranger's clone, so it has no say in where a document is sent.
_PERSONAL_WORDS = {"model", "provider", "command", "address", "url", "host", "endpoint", "key"}
# Nor in what is run.
_PROGRAMS = ("formatter", "vale")
_COUNT = "a whole number above 0"

Origin = Literal["user file", "project file", "environment", "flag"]
Think = Literal["off", "low", "medium", "high"]
Scope = Literal["document", "section"]
SiteName = Literal[
    "mkdocs", "zensical", "docusaurus", "vitepress", "starlight", "hugo", "jekyll", "mdbook", "sphinx", "quarto",
    "mintlify", "gitbook", "obsidian", "marksman", "github",
]  # fmt: skip
# The optional parts of a request to a model.
Extra = Literal[
    "schema",
    "think off",
    "think level",
    "store",
    "cache_control",
    "chat_template_kwargs",
    "max_tokens",
    "stream_options",
]
_Words = Annotated[str, Field(pattern=r"^[^\n]*\S[^\n]*$", max_length=200)]


class Settings(Value, frozen=True, strict=True):
    """Each description completes the sentence "KEY must be …"."""

    model: str = Field(default="local", pattern=r"\S", description='a name such as "local"')
    think: Think | None = Field(default=None, description="one of off, low, medium, high")
    timeout: float = Field(default=300, gt=0, le=86_400, description="a number of seconds above 0 and up to 86400")
    max_output_tokens: int | None = Field(default=None, gt=0, description=_COUNT)
    model_rejects: dict[Annotated[str, Field(pattern=r"^\w+:")], list[Extra]] = Field(
        default={},
        description=f'a table such as {{"openai:my-model" = ["schema"]}}, with any of {", ".join(get_args(Extra))}',
    )
    budget: int = Field(default=32_000, gt=0, description=_COUNT)
    jobs: int = Field(default=4, gt=0, description=_COUNT)
    scope: Scope = Field(default="document", description="one of document, section")
    suggest: bool = Field(default=False, description="true or false")
    strict: bool = Field(default=False, description="true or false")
    second_reading: bool = Field(default=True, description="true or false")
    site: SiteName | None = Field(default=None, description=f"one of {', '.join(get_args(SiteName))}")
    ignore: dict[str, list[str]] = Field(
        default={}, description='a table of codes and patterns, such as {"missing-file" = ["api/*"]}'
    )
    memory: bool = Field(default=True, description="true or false")
    memory_budget: int = Field(default=2000, gt=0, description=_COUNT)
    memory_confidence: float = Field(default=0.75, ge=0, le=1, description="a number from 0 to 1")
    layout: bool = Field(default=True, description="true or false")
    formatter: str | None = Field(default=None, pattern=r"\S", description='a command such as "mdformat -"')
    vale: bool = Field(default=False, description="true or false")
    # From the working folder if a flag gives them, and otherwise from the project's root.
    source: tuple[Annotated[str, Field(pattern=r"^[^\x00]+$")], ...] = Field(
        default=(), strict=False, description='a list of folders or files such as ["src"]'
    )
    # With None they are looked for.
    guides: tuple[Annotated[Path, Strict(False)], ...] | None = Field(
        default=None, strict=False, description='a list of files such as ["STYLE.md"]'
    )
    # The last two add up over their origins, where other settings replace each other.
    # From what to avoid to what to write.
    terms: dict[_Words, _Words] = Field(default={}, description='a table such as {"log in" = "sign in"}')
    context: tuple[Annotated[Path, Strict(False)], ...] = Field(
        default=(), strict=False, description='a list of files such as ["style.md"]'
    )
    # For each key above: "default" or an Origin; for those that add up, all of them, joined by commas.
    origins: dict[str, str] = Field(default_factory=dict)


_KEYS = [key for key in Settings.model_fields if key != "origins"]


def load_settings(project: Path, flags: Mapping[str, object]) -> Settings:
    values: dict[str, Any] = {}
    origins = dict.fromkeys(_KEYS, "default")
    for origin, where, given in _layers(project, flags):
        for key, value in given.items():
            _check(key, value, origin, where)
            if key in ("context", "guides"):
                value = tuple(dict.fromkeys(_named_file(key, name, origin, where, project) for name in value))
            if key in ("context", "terms") and not value:
                continue
            if key in ("context", "terms") and key in values:
                values[key] = values[key] | value if key == "terms" else tuple(dict.fromkeys(values[key] + value))
                origins[key] += f", {origin}"
            else:
                values[key], origins[key] = value, origin
    return Settings.model_construct(**values, origins=origins)


def are_settings_tracked(project: Path) -> bool:
    """Whether the project's file may have come with a clone."""
    file = project / PROJECT_FOLDER / _FILE_NAME
    return bool(tracked_files([file, real_path(file)]))


def _layers(project: Path, flags: Mapping[str, object]) -> Iterator[tuple[Origin, str, Mapping[str, Any]]]:
    file = user_folder() / _FILE_NAME
    yield "user file", str(file), _read(file)
    if not is_user_folder(project / PROJECT_FOLDER):
        file = project / PROJECT_FOLDER / _FILE_NAME
        yield "project file", str(file), _read(file)
    if model := os.environ.get("DOCEDIT_MODEL", "").strip():
        yield "environment", "DOCEDIT_MODEL", {"model": model}
    yield "flag", "The command line", {key: value for key, value in flags.items() if value is not None}


def _read(file: Path) -> dict[str, Any]:
    try:
        if not file.is_file():
            return {}
        given = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{file} is not TOML in UTF-8: {error}. Correct it and run again.") from error
    version = given.pop("version", _FORMAT_VERSION)
    if type(version) is not int or version < 1:
        raise UsageError(f"{file}: version must be {_COUNT}. Write version = {_FORMAT_VERSION}.")
    if version > _FORMAT_VERSION:
        raise UsageError(
            f"{file} has version {version}, and this docedit reads up to version {_FORMAT_VERSION}. Upgrade docedit."
        )
    return given


def _check(key: str, value: object, origin: Origin, where: str) -> None:
    if origin == "project file" and _PERSONAL_WORDS.intersection(key.lower().replace("-", "_").split("_")):
        raise UsageError(
            f"{where}: a project may not set {key}, since it has no say in where documents are sent. Remove it. "
            f"A model is named by --model, DOCEDIT_MODEL or {user_folder() / _FILE_NAME}."
        )
    if origin == "project file" and key in _PROGRAMS:
        raise UsageError(
            f"{where}: a project may not set {key}, since it has no say in what is run. "
            f"Move it to {user_folder() / _FILE_NAME}."
        )
    if key not in _KEYS:
        hint = _suggestion(key, (*_KEYS, "version")) or f" The settings are {', '.join(_KEYS)}."
        raise UsageError(f"{where}: there is no setting called {key}.{hint}")
    try:
        settings = Settings.model_validate({key: value})
    except ValidationError:
        wanted = Settings.model_fields[key].description
        choices = {"think": get_args(Think), "scope": get_args(Scope), "site": get_args(SiteName)}.get(key, ())
        raise UsageError(f"{where}: {key} must be {wanted}, not {value!r}.{_suggestion(str(value), choices)}") from None
    for pattern in settings.ignore:
        if not any(fnmatchcase(code, pattern) for code in CODES):
            hint = _suggestion(pattern, CODES) or f" The codes are {', '.join(CODES)}."
            raise UsageError(f"{where}: ignore names {pattern!r}, which is no finding's code.{hint}")


def _suggestion(written: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean {match}?" for match in get_close_matches(written.lower(), list(known), n=1))


def _named_file(key: str, name: str | Path, origin: Origin, where: str, project: Path) -> Path:
    if origin == "flag":
        return Path(name)
    if origin == "user file":
        # Path.expanduser raises for an unknown user, which is only a missing file here.
        return user_folder() / os.path.expanduser(name)  # noqa: PTH111
    # A tracked page may lie in a hidden folder, such as .github.
    page = real_path(project / name)
    if is_markdown(page.name) and page.is_relative_to(real_path(project)) and is_shared_with(page, project):
        return page
    try:
        file = project_file(project, str(name), project)
    except RefusedFileError as error:
        raise UsageError(f"{where}: {key}: {error}") from error
    # Settings that came with a clone may not reach the files that the user has put beside them.
    if not is_shared_with(file, project) and are_settings_tracked(project):
        raise UsageError(
            f"{where}: {key}: git tracks these settings and not {name}, which may be private. "
            "Add it with `git add`, or take it out of the list."
        )
    return file
