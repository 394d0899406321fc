"""What a project's own files say of it."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from docedit.errors import DoceditError
from docedit.memory.secrets import redact
from docedit.memory.terms import abridged
from docedit.project.files import project_file
from docedit.storage.files import read_text
from docedit.text.source import Source

_LONGEST_DESCRIPTION = 200
_MOST_NAMED = 6
# By the name of a file in the project's folder, or the suffix of one that a session edited.
_STACK = {
    "Python": "pyproject.toml setup.py requirements.txt .py",
    "TypeScript": "tsconfig.json .ts .tsx",
    "JavaScript": "package.json .js .jsx .mjs",
    "Rust": "cargo.toml .rs",
    "Go": "go.mod .go",
    "Java": "pom.xml build.gradle .java",
    "Kotlin": "build.gradle.kts .kt",
    "Ruby": "gemfile .rb",
    "PHP": "composer.json .php",
    "Swift": "package.swift .swift",
    "C#": ".cs",
    "C or C++": "cmakelists.txt .c .cc .cpp",
    "SQL": ".sql",
    "Docker": "dockerfile compose.yaml docker-compose.yml",
    "MkDocs": "mkdocs.yml",
    "Markdown": ".md",
}
_SIGNS = {sign: name for name, signs in _STACK.items() for sign in signs.split()}


def description(project: Path) -> str:
    """The README's first paragraph of prose, if the file may be sent to a model at all."""
    for name in (path.name for path in project.iterdir() if path.name.casefold() == "readme.md"):
        with suppress(DoceditError):
            for paragraph in Source(read_text(project_file(project, name, project))[:8000]).text.split("\n\n"):
                prose = " ".join(line for line in paragraph.split("\n") if not line.startswith("#")).strip()
                if prose.lstrip("*_")[:1].isalpha() and "===" not in prose:
                    return abridged(redact(prose), _LONGEST_DESCRIPTION)
    return ""


def stack(project: Path, edited: Iterable[str]) -> list[str]:
    signs = [*sorted(path.name for path in project.iterdir()), *(Path(name).suffix for name in edited)]
    found = Counter(name for sign in signs if (name := _SIGNS.get(sign.casefold())))
    return [name for name, _ in found.most_common(_MOST_NAMED)]
