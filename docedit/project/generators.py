"""Finds the sites in a project by their generators' settings. Those are read as text, and never run."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from docedit.errors import DoceditError
from docedit.sites.generators import ANY_ID_STYLE, Generator
from docedit.sites.ids import MYST_STYLES, IdStyle
from docedit.storage.files import read_text
from docedit.text.regex import lazy_regex
from docedit.text.source import Source

if TYPE_CHECKING:
    from yaml import Node

_SETTINGS = lazy_regex(r"(?:mkdocs|zensical)\.ya?ml|(?:docusaurus|astro)\.config\.[cm]?[jt]s|conf\.py|\.obsidian")
_STARLIGHT_PAGES = "/src/content/docs"


def find_generators(files: Iterable[str]) -> list[Generator]:
    """Those of the sites whose settings are among `files`. A site inside another comes before it."""
    found: dict[str, Generator] = {}
    for file in files:
        home, _, name = file.rpartition("/")
        if _SETTINGS.fullmatch(name):
            with suppress(DoceditError, ValueError):
                text = "" if name == ".obsidian" else Source(read_text(Path(file))).text
                for generator in _generators(home, name, text):
                    # A folder that is also opened in Obsidian is still built by the other.
                    if generator.root not in found or name != ".obsidian":
                        found[generator.root] = generator
        elif _STARLIGHT_PAGES + "/" in file:
            home = file.partition(_STARLIGHT_PAGES + "/")[0]
            found.setdefault(home + _STARLIGHT_PAGES, _starlight(home, ""))
    return sorted(found.values(), key=lambda generator: -len(generator.root))


def _generators(home: str, name: str, text: str) -> Iterator[Generator]:
    if name.startswith(("mkdocs", "zensical")):
        yield _mkdocs(home, text)
    elif name.startswith("docusaurus"):
        base = _route(_in_script("baseUrl", text), _in_script("routeBasePath", text, "docs", section="docs"))
        root = posixpath.normpath(f"{home}/{_in_script('path', text, 'docs', section='docs')}")
        yield Generator("docusaurus", root, home, base, _in_script("url", text), ("github",))
    elif name.startswith("astro"):
        yield _starlight(home, text)
    elif name == ".obsidian":
        yield Generator("obsidian", home, home, id_styles=("obsidian", "github"))
    elif "myst" in text:
        depth = re.search(r"^myst_heading_anchors *= *([1-6])", text, re.MULTILINE)
        yield Generator("sphinx", home, home, id_styles=(MYST_STYLES[int(depth[1]) - 1 if depth else -1],))


def _mkdocs(home: str, text: str) -> Generator:
    import yaml

    try:
        # Composing builds no objects, so a tag such as `!!python/name:` runs nothing.
        settings = _entries(yaml.compose(text, yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError):
        settings = {}

    def setting(key: str, default: str = "") -> str:
        node = settings.get(key)
        return node.value if isinstance(node, yaml.ScalarNode) and node.value else default

    extensions = _entries(settings.get("markdown_extensions"))
    function = _entries(extensions.get("toc") or extensions.get("markdown.extensions.toc")).get("slugify")
    slugify = text[function.start_mark.index : function.end_mark.index] if function else ""
    styles: tuple[IdStyle, ...] = ("mkdocs",)
    if "pymdownx.slugs" in slugify:
        styles = ("pymdownx",) if re.search(r"lower|fold|uslugify\s", slugify + "\n") else ("pymdownx cased",)
    elif "slugify_unicode" in slugify:
        styles = ("mkdocs unicode",)
    elif slugify or setting("INHERIT"):
        styles = ("mkdocs", *ANY_ID_STYLE)
    url = urlsplit(setting("site_url"))
    root = posixpath.normpath(posixpath.join(home, setting("docs_dir", "docs")))
    host = f"{url.scheme}://{url.netloc}" if url.netloc else ""
    folder_urls = setting("use_directory_urls").lower() not in ("false", "no", "off")
    shares_references = bool(re.search(r"\b(?:autorefs|mkdocstrings|auto_append)\b", text))
    return Generator("mkdocs", root, home, _route(url.path), host, styles, folder_urls, shares_references)


def _entries(node: "Node | None") -> dict[str, "Node"]:
    """Those of a mapping, or of all the mappings in a list."""
    from yaml import MappingNode, ScalarNode, SequenceNode

    parts = node.value if isinstance(node, SequenceNode) else [node]
    pairs = (pair for part in parts if isinstance(part, MappingNode) for pair in part.value)
    return {key.value: value for key, value in pairs if isinstance(key, ScalarNode)}


def _starlight(home: str, text: str) -> Generator:
    base, host = _route(_in_script("base", text)), _in_script("site", text)
    return Generator("starlight", home + _STARLIGHT_PAGES, home, base, host, ("github",), folder_urls=True)


def _in_script(key: str, text: str, default: str = "", section: str = "") -> str:
    """The first string that is given for `key`, on a line that is no comment."""
    text = re.sub(r"^\s*//.*", "", text, flags=re.MULTILINE)
    if section:
        inside = re.search(rf"\b{section}: *\{{((?:[^{{}}]|\{{[^{{}}]*\}})*+)", text)
        text = inside[1] if inside else ""
    found = re.search(rf"""\b{key}: *["'`]([^"'`$]*)["'`]""", text)
    return found[1] if found else default


def _route(*parts: str) -> str:
    return "".join(f"/{part.strip('/')}" for part in parts if part.strip("/"))
