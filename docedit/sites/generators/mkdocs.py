"""MkDocs, and Zensical, which takes the same settings."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatch

from docedit.markdown.address import Link
from docedit.sites.data.file import DataFile
from docedit.sites.data.tree import ABSENT, Node
from docedit.sites.entries import Redirects, SiteEntry
from docedit.sites.generators.base import Generator, Start
from docedit.sites.ids import Separated
from docedit.sites.page import Page

# Each makes pages that no file shows.
_PAGE_MAKERS = ("gen-files", "api-autonav", "mkdocs-autoapi", "monorepo", "multirepo", "mkapi", "mkdoxy")


class MkDocs(Generator):
    settings_name = r"(?:mkdocs|zensical)(?:[.-][\w-]+)?\.ya?ml|zensical\.toml"
    documents_objects = True
    chains_redirects = False

    def configure(self) -> None:
        for file in self.data_files:
            parent = file.settings["INHERIT"].text
            inherited = self.files.data(posixpath.normpath(f"{posixpath.dirname(file.path)}/{parent}"))
            if parent and inherited not in self.data_files:
                self.data_files.append(inherited)
        self.root = self.path(self._setting("docs_dir").text or "docs")
        self.set_url(self._setting("site_url").text)
        self.ending = ".html" if self._setting("use_directory_urls").is_false else "/"
        self.shares_references = any(
            re.search(r"\b(?:autorefs|mkdocstrings|auto_append)\b", file.text) for file in self.data_files
        )
        folders = self._extension("pymdownx.snippets")["base_path"].texts()
        self.snippet_roots = [*(self.path(folder) for folder in folders), self.home, self.root]
        self.is_bare = not self._setting("hooks") and {*map(_name_of, self._plugins())} <= {"search", "redirects"}
        self._configure_ids()
        if translations := self._plugin("i18n"):
            languages = sorted(translations["languages"].items, key=lambda language: not language["default"].is_true)
            self.languages = [language["locale"].text or language.name for language in languages]
            self.has_language_suffix = self.renames_pages = translations["docs_structure"].text != "folder"
        if self._plugin("literate-nav"):
            name = self._plugin("literate-nav")["nav_file"].text or "SUMMARY.md"
            self.menu_pages = [path for path in self.files.under(self.root) if path.endswith(f"/{name}")]
        super().add_settings(map(self.files.data, self.files.named(r"\.pages|\.nav\.yml", self.root)))

    def add_settings(self, files: Iterable[DataFile]) -> None:
        # The first file may be only a part, such as the navigation.
        super().add_settings(files)
        self.configure()

    def _configure_ids(self) -> None:
        self.id_styles = ("mkdocs",)
        for file in reversed(self.data_files):
            toc = _extension(file, "toc") or _extension(file, "markdown.extensions.toc")
            if toc["slugify"]:
                # The function's name may be a YAML tag, which is no value.
                function = toc["slugify"].entry.of(file.text)
                if "pymdownx.slugs" in function:
                    is_lower = re.search(r"lower|fold|uslugify\s", function + "\n")
                    self.id_styles = ("pymdownx",) if is_lower else ("pymdownx cased",)
                elif "slugify_unicode" in function:
                    self.id_styles = ("mkdocs unicode",)
                else:
                    self.has_own_slugger = "toc.slugify" not in function
        separator = (self._extension("toc") or self._extension("markdown.extensions.toc"))["separator"]
        # The slugger puts it into a regular expression as it is.
        if separator and re.fullmatch(r"[\w.~+]*", separator.text):
            self.id_styles = (Separated(self.id_styles[0], separator.text),)

    def _setting(self, name: str) -> Node:
        return next(filter(None, (_project(file)[name] for file in self.data_files)), ABSENT)

    def _extension(self, name: str) -> Node:
        return next(filter(None, (_extension(file, name) for file in self.data_files)), ABSENT)

    def _plugins(self) -> Iterator[Node]:
        for file in self.data_files:
            for entry in _project(file)["plugins"].items:
                # In a list, one with options is a table of one item.
                yield entry if entry.name or not entry.items else entry.items[0]

    def _plugin(self, name: str) -> Node:
        return next((plugin for plugin in self._plugins() if _name_of(plugin) == name), ABSENT)

    @property
    def bases(self) -> list[str]:
        # mike serves the present pages under an alias.
        return [self.base, f"{self.base}/latest"] if self._setting("extra")["version"] else [self.base]

    def address(self, path: str, page: Page | None) -> str:
        # The first language is served without its folder.
        return super().address(self.in_language(path, "") if self.language(path) in self.languages[:1] else path, page)

    def starts(self, source: str, link: Link, path: str) -> Sequence[Start]:
        # HTML is left as it is, so only the browser reads its addresses.
        return ("url",) if link.kind == "html" else super().starts(source, link, path)

    def generated(self) -> Iterator[str]:
        if self._plugin("blog"):
            yield f"/{self._plugin('blog')['blog_dir'].text or 'blog'}/:part/*"
        if self._plugin("rss"):
            yield "/feed_*"

    def makes(self, source: str, address: str, place: str) -> bool:
        is_release = re.match(r"/(?:v?\d+\.|(?:dev|develop|stable)\b)", address.removeprefix(self.base))
        if is_release and self._setting("extra")["version"]:
            return True
        # What a plugin makes is known only by having a folder of its own.
        folder = posixpath.dirname(place) if posixpath.splitext(place)[1] else place
        if any(map(self._plugin, _PAGE_MAKERS)) and not any(self.files.under(folder)):
            return True
        return not place.endswith(".md") and super().makes(source, address, place)

    def makes_anchor(self, page: Page, link: Link) -> bool:
        id, tabbed = link.decoded(link.parts.fragment), self._extension("pymdownx.tabbed")
        if not page.tabs or id.startswith("__tabbed_") or not tabbed["slugify"]:
            return bool(page.tabs) and id.startswith("__tabbed_")
        # It may start with the id of the heading above.
        starts = [dash.end() for dash in re.finditer("-", id)] if tabbed["combine_header_slug"].is_true else []
        return any(page.has_tab(id[start:], style) for start in (0, *starts) for style in ("pymdownx", "mkdocs"))

    def menu(self) -> Iterator[SiteEntry]:
        for file in self.data_files:
            # A plugin's file lies among the pages that it lists.
            is_own = file.path.endswith(("/.pages", "/.nav.yml"))
            for node in _project(file)["nav"].strings():
                if not re.search(r"^[!/]|^\.\.\.|[*|]", node.text):
                    root = posixpath.dirname(file.path) if is_own else self.root
                    is_file = node.text.endswith(".md") and not self.menu_pages
                    yield SiteEntry(file, node, "menu entry", "entry" if is_file else "string", root)

    def is_listed(self, path: str, page: Page) -> bool:
        name = path.removeprefix(self.root + "/")
        patterns = (
            line.strip(" /")
            for key in ("not_in_nav", "exclude_docs", "draft_docs")
            for line in self._setting(key).text.splitlines()
        )
        is_excused = any(fnmatch(f"/{name}/", f"*/{pattern}/*") for pattern in patterns)
        is_automatic = any(self._plugin(name) for name in ("awesome-pages", "awesome-nav", "literate-nav"))
        return is_excused or is_automatic or super().is_listed(path, page)

    def publishes(self, path: str, page: Page) -> bool:
        # A post's address does not come from its path.
        return super().publishes(path, page) and not (self._plugin("blog") and "/posts/" in path)

    def redirect_tables(self) -> Iterator[Redirects]:
        for file in self.data_files:
            yield Redirects(file, _project(file)["plugins"]["redirects"]["redirect_maps"], "file", "file")


def _name_of(plugin: Node) -> str:
    """A theme's plugin may have the theme's name before its own."""
    return (plugin.name or plugin.text).removeprefix("material/")


def _project(file: DataFile) -> Node:
    return file.settings["project"] or file.settings


def _extension(file: DataFile, name: str) -> Node:
    """In TOML, the dots of its name make tables."""
    extensions = nested = _project(file)["markdown_extensions"]
    for part in name.split("."):
        nested = nested[part]
    return extensions[name] or nested
