"""Reads what prettier, mdformat, markdownlint and .editorconfig ask of a page. None of their files is run."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from docedit.markdown.layout.style import LayoutStyle, Numbering, Wrap
from docedit.project.globs import folders_above, is_listed, matches, text_if_any

Table = Mapping[str, Any]

_SCRIPTS = ("js", "mjs", "cjs", "ts", "mts", "cts")
_PRETTIER_FILES = (
    "package.json",
    ".prettierrc",
    *(f".prettierrc.{suffix}" for suffix in ("json", "yaml", "yml", "json5", "toml", *_SCRIPTS)),
    *(f"prettier.config.{suffix}" for suffix in _SCRIPTS),
)
_MARKDOWNLINT_FILES = (
    *(f".markdownlint{tool}.{suffix}" for tool in ("", "-cli2") for suffix in ("jsonc", "json", "yaml", "yml")),
    ".markdownlintrc",
)
_PROSE_WRAP: dict[str, Wrap] = {"always": "fill", "never": "never"}
_MARKS = {"dash": "-", "asterisk": "*", "plus": "+", "underscore": "_"}
_NUMBERINGS: dict[str, Numbering] = {"one": "ones", "ordered": "count", "one_or_ordered": "either"}
_NARROWEST = 10


class LayoutRules:
    """Each file is read once, so ask one about many pages. A file or a value that cannot be read declares nothing."""

    def __init__(self, project: Path) -> None:
        self._project, self._read = project, cache(_read)

    def style_of(self, page: Path) -> LayoutStyle | None:
        """`page` is a real path. None where nothing is declared."""
        if not page.is_relative_to(self._project):
            return None
        editor, is_ignored = self._editorconfig(page), self._is_ignored(page, ".prettierignore")
        style = (None if is_ignored else self._prettier(page, editor)) or self._mdformat(page)
        if not style and not is_ignored and (width := _width(editor.get("max_line_length"))):
            style = LayoutStyle(wrap="limit", width=width)
        return self._with_markdownlint(page, style)

    def _nearest(self, page: Path, names: Iterable[str], key: str = "") -> tuple[Path, Table] | None:
        """The first of these files in the nearest folder that has one. A project's general files need the `key`."""
        for file in (folder / name for folder in folders_above(page, self._project) for name in names):
            table = self._read(file)
            if table is not None and file.name in ("package.json", "pyproject.toml"):
                table = _table(table.get("tool", table))
                table = _table(table[key]) if key in table else None
            if table is not None:
                return file, table
        return None

    def _editorconfig(self, page: Path) -> Table:
        if not self._nearest(page, [".editorconfig"]):
            return {}
        import editorconfig

        with suppress(editorconfig.EditorConfigError, OSError, ValueError, re.error):
            return dict(editorconfig.get_properties(str(page)))
        return {}

    def _prettier(self, page: Path, editor: Table) -> LayoutStyle | None:
        found, hook = self._nearest(page, _PRETTIER_FILES, "prettier"), self._hook("prettier")
        if not (found or hook) or not self._takes(hook, page):
            return None
        folder, config = (found[0].parent, found[1]) if found else (self._project, {})
        options = {"printWidth": editor.get("max_line_length"), "tabWidth": editor.get("indent_size"), **config}
        name = page.relative_to(folder).as_posix()
        for override in map(_table, _list(config.get("overrides"))):
            included, excluded = (
                any(matches(_text(pattern), name) for pattern in _list(override.get(key)))
                for key in ("files", "excludeFiles")
            )
            options |= _table(override.get("options")) if included and not excluded else {}
        flags = _flags(hook)
        return LayoutStyle(
            formatter="prettier",
            wrap=_PROSE_WRAP.get(_text(flags.get("prose-wrap") or options.get("proseWrap")), "keep"),
            width=_width(flags.get("print-width") or options["printWidth"]) or 80,
            aligns_tables=True,
            bullet="-",
            numbering="either",
            indent=4 if _text(options["tabWidth"]) == "4" else 2,
            emphasis="_",
            strong="*",
            rule="---",
        )

    def _mdformat(self, page: Path) -> LayoutStyle | None:
        found, hook = self._nearest(page, (".mdformat.toml", "pyproject.toml"), "mdformat"), self._hook("mdformat")
        if not (found or hook) or page.suffix.lower() == ".mdx" or not self._takes(hook, page):
            return None
        folder, config = (found[0].parent, found[1]) if found else (self._project, {})
        name = page.relative_to(folder).as_posix()
        if any(matches(f"/{_text(pattern)}", name) for pattern in _list(config.get("exclude"))):
            return None
        options = {**config, **_flags(hook)}
        width, tables = _width(options.get("wrap")), _table(config.get("plugin")).get("tables")
        plugins = [*_list(hook.get("additional_dependencies")), *_list(config.get("extensions"))]
        return LayoutStyle(
            formatter="mdformat",
            wrap="fill" if width else "never" if options.get("wrap") == "no" else "keep",
            width=width or 80,
            aligns_tables=not options.get("compact-tables") and not _table(tables).get("compact_tables"),
            bullet="-",
            numbering="count" if options.get("number") else "ones",
            indent=4 if any("mkdocs" in _text(plugin) for plugin in plugins) else 2,
            rule="_" * 70,
        )

    def _with_markdownlint(self, page: Path, style: LayoutStyle | None) -> LayoutStyle | None:
        """Where a formatter has a rule, that holds."""
        found = self._nearest(page, _MARKDOWNLINT_FILES)
        if not found or self._is_ignored(page, ".markdownlintignore"):
            return style
        file, table = found
        name = page.relative_to(file.parent).as_posix()
        if any(matches(f"/{_text(glob)}", name) for glob in _list(table.get("ignores"))):
            return style
        rules = _table(table.get("config")) if "-cli2" in file.name else table
        config = {key.lower(): value for key, value in rules.items()}
        # A file that this one extends may switch anything off.
        is_default = config.get("default", bool(config) and "extends" not in config) is not False

        def rule(*names: str) -> Table | None:
            value = next((config[name] for name in names if name in config), is_default)
            return _table(value) if value or value == {} else None

        def choice(*names: str) -> str:
            return _text((rule(*names) or {}).get("style"))

        style = style or LayoutStyle()
        length = rule("md013", "line-length", "line_length")
        if style.wrap in ("keep", "limit") and length is not None:
            style = replace(style, wrap="limit", width=_width(length.get("line_length")) or 80)
        return replace(
            style,
            aligns_tables=style.aligns_tables or choice("md060", "table-column-style") == "aligned",
            bullet=style.bullet or _MARKS.get(choice("md004", "ul-style"), ""),
            numbering=style.numbering or _NUMBERINGS.get(choice("md029", "ol-prefix"), ""),
            emphasis=style.emphasis or _MARKS.get(choice("md049", "emphasis-style"), "").strip("-+"),
            strong=style.strong or _MARKS.get(choice("md050", "strong-style"), "").strip("-+"),
        )

    def _is_ignored(self, page: Path, list_name: str) -> bool:
        lines = text_if_any(self._project / list_name).lower().split("\n")
        return is_listed(lines, page.relative_to(self._project).as_posix().lower())

    def _hook(self, id: str) -> Table:
        """The pre-commit hook with this id. Empty if there is none."""
        file = self._project / ".pre-commit-config.yaml"
        config = self._read(file) if id in text_if_any(file) else None
        repos = map(_table, _list((config or {}).get("repos")))
        hooks = (_table(hook) for repo in repos for hook in _list(repo.get("hooks")))
        return next((hook for hook in hooks if hook.get("id") == id), {})

    def _takes(self, hook: Table, page: Path) -> bool:
        name, types = page.relative_to(self._project).as_posix(), _list(hook.get("types_or") or hook.get("types"))
        with suppress(re.error, TypeError):
            is_named = re.search(hook.get("files", ""), name) and not re.search(hook.get("exclude", "^$"), name)
            return bool(is_named) and (not types or any(kind in ("markdown", "text", "file") for kind in types))
        return False


def _read(file: Path) -> Table | None:
    """None for a file that is absent. Of a script, the largest object that is written out in full."""
    if not file.is_file():
        return None
    text = text_if_any(file)
    with suppress(ValueError, RecursionError):
        return _table(tomllib.loads(text) if file.suffix == ".toml" else json.loads(text))
    if file.name == ".editorconfig":
        return {}
    from docedit.sites.data.file import DataFile

    # JSON with comments is a script too.
    is_script = file.suffix[1:] in _SCRIPTS or text.lstrip().startswith(("{", "/"))
    return _table(DataFile(file.name, text, "typescript" if is_script else "yaml").settings.plain())


def _flags(hook: Table) -> Table:
    """`--wrap 80` and `--wrap=80` alike. A flag without a value is true."""
    words = " ".join(map(_text, _list(hook.get("args"))))
    return {name: value or True for name, value in re.findall(r"--([\w-]+)(?:[ =](\w+))?", words)}


def _width(value: object) -> int | None:
    width = int(_text(value)) if re.fullmatch(r"[0-9]{1,6}", _text(value)) else 0
    return width if width >= _NARROWEST else None


def _text(value: object) -> str:
    return str(value) if isinstance(value, int | str) else ""


def _table(value: object) -> dict[str, Any]:
    return {str(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
