"""Settings from the user's file, the project's file, the environment and flags, weakest first."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from docedit.errors import UsageError
from docedit.project.files import RefusedFileError, project_file
from docedit.project.folder import PROJECT_FOLDER, is_user_folder, user_folder

_FORMAT_VERSION = 1
_FILE_NAME = "config.toml"
# A project may be a stranger's clone, so it has no say in where a document is sent.
_PERSONAL_WORDS = {"model", "provider", "command", "address", "url", "host", "endpoint", "key"}
_LONGEST_TIMEOUT = 86_400

Origin = Literal["user file", "project file", "environment", "flag"]


@dataclass(frozen=True)
class Settings:
    model: str = "local"
    think: Literal["off", "low", "medium", "high"] | None = None
    timeout: float = 300
    max_output_tokens: int | None = None
    budget: int = 32_000
    jobs: int = 4
    scope: Literal["document", "section"] = "document"
    memory: bool = True
    memory_budget: int = 2000
    memory_confidence: float = 0.75
    # Ready to read. The files of every origin add up, where other settings replace each other.
    context: tuple[Path, ...] = ()
    # For each key, in the order above: "default" or an Origin; for `context`, all of them, joined by commas.
    origins: Mapping[str, str] = field(default_factory=dict)


class _Rule(NamedTuple):
    wanted: str
    accepts: Callable[[Any], bool]
    choices: tuple[str, ...] = ()


def _one_of(*choices: str) -> _Rule:
    return _Rule(f"one of {', '.join(choices)}", lambda value: value in choices, choices)


_COUNT = _Rule("a whole number above 0", lambda value: type(value) is int and value > 0)
_RULES = {
    "model": _Rule('a name such as "local"', lambda value: isinstance(value, str) and bool(value.strip())),
    "think": _one_of("off", "low", "medium", "high"),
    "timeout": _Rule(
        f"a number of seconds above 0 and up to {_LONGEST_TIMEOUT}",
        lambda value: type(value) in (int, float) and 0 < value <= _LONGEST_TIMEOUT,
    ),
    "max_output_tokens": _COUNT,
    "budget": _COUNT,
    "jobs": _COUNT,
    "scope": _one_of("document", "section"),
    "memory": _Rule("true or false", lambda value: type(value) is bool),
    "memory_budget": _COUNT,
    "memory_confidence": _Rule("a number from 0 to 1", lambda value: type(value) in (int, float) and 0 <= value <= 1),
    "context": _Rule(
        'a list of files such as ["style.md"]',
        lambda value: isinstance(value, list | tuple) and all(isinstance(name, str | Path) for name in value),
    ),
}


def load_settings(project: Path, flags: Mapping[str, object]) -> Settings:
    values: dict[str, Any] = {}
    origins = dict.fromkeys(_RULES, "default")
    for origin, where, given in _layers(project, flags):
        for key, value in given.items():
            _check(key, value, origin, where)
            if key != "context":
                values[key], origins[key] = value, origin
            elif value:
                origins[key] = f"{origins[key]}, {origin}" if key in values else origin
                files = (_context_file(name, origin, where, project) for name in value)
                values[key] = tuple(dict.fromkeys((*values.get(key, ()), *files)))
    return Settings(**values, origins=origins)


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
        import tomllib

        given = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from error
    except ValueError as error:
        raise UsageError(f"{file} is not TOML in UTF-8: {error}. Correct it and run again.") from error
    version = given.pop("version", _FORMAT_VERSION)
    if not _COUNT.accepts(version):
        raise UsageError(f"{file}: version must be {_COUNT.wanted}. Write version = {_FORMAT_VERSION}.")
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
    if (rule := _RULES.get(key)) is None:
        hint = _suggestion(key, (*_RULES, "version")) or f" The settings are {', '.join(_RULES)}."
        raise UsageError(f"{where}: there is no setting called {key}.{hint}")
    if not rule.accepts(value):
        raise UsageError(f"{where}: {key} must be {rule.wanted}, not {value!r}.{_suggestion(str(value), rule.choices)}")


def _suggestion(written: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    return "".join(f" Did you mean {match}?" for match in get_close_matches(written.lower(), list(known), n=1))


def _context_file(name: str | Path, origin: Origin, where: str, project: Path) -> Path:
    if origin == "flag":
        return Path(name)
    if origin == "user file":
        # Path.expanduser raises for an unknown user, which is only a missing file here.
        return user_folder() / os.path.expanduser(name)  # noqa: PTH111
    try:
        return project_file(project, str(name), project)
    except RefusedFileError as error:
        raise UsageError(f"{where}: context: {error}") from error
