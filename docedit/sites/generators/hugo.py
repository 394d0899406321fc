"""Hugo."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from docedit.markdown.address import Link
from docedit.sites.data.tree import ABSENT, Node
from docedit.sites.entries import SiteEntry
from docedit.sites.files import Files
from docedit.sites.generators.base import Generator, Start, filled, is_page, route_of
from docedit.sites.ids import IdStyle
from docedit.sites.page import Page, without_suffix

_DATA = r"\.(?:toml|ya?ml|json)"


class Hugo(Generator):
    settings_name = f"(?:hugo|config){_DATA}"
    id_styles: tuple[IdStyle, ...] = ("hugo",)
    index_names = ("index", "_index")
    renames_pages = lists_folders = True
    links_files = False
    has_menu = False
    alias_key = "aliases"

    @classmethod
    def home_of(cls, path: str, files: Files) -> str | None:
        folder, name = posixpath.split(path)
        home = folder.removesuffix("/config/_default")
        is_hugos = name.startswith("hugo") or home != folder or re.search(r"(?i)\bbaseurl\b", files.text(path))
        has_content = any(other.startswith(f"{home}/content") for other in files.under(home))
        return home if is_hugos and (has_content or "contentdir" in files.text(path).lower()) else None

    def configure(self) -> None:
        own = self.files.named(f".*{_DATA}", self.path("config/_default"))
        self.data_files = list(dict.fromkeys((*self.data_files, *map(self.files.data, own))))
        self.root = self.path(self._setting("contentDir").text or "content")
        self.set_url(self._setting("baseURL").text)
        self.ending = ".html" if self._setting("uglyURLs").is_true else "/"
        self.assets = [self.path(name) for name in (*(self._setting("staticDir").texts() or ["static"]), "assets")]
        default = self._setting("defaultContentLanguage").text or "en"
        self.languages = [default, *(code for code in self._language_settings() if code != default)]
        self.has_language_suffix = True
        self._permalinks, self._keeps_case = self._setting("permalinks"), self._setting("disablePathToLower").is_true
        # The folder of each further language that has its own.
        self._roots: dict[str, str] = {}
        if any(self._setting("markup").find("typographer")):
            # Two hyphens may then stay as they are.
            self.id_styles = ("hugo", "github")
        # A render hook makes links work from the page's file. A theme that is not here may have one.
        self._hooks = self.files.named(r"render-(?:link|image)\..*", self.home)
        has_theme = self._setting("theme") or self._setting("module")["imports"]
        has_defaults = self.languages[1:] or any(self._setting("markup").find("renderHooks"))
        self._has_hooks = bool(self._hooks or has_theme or has_defaults)

    def _language_settings(self) -> dict[str, Node]:
        """Each language may have a file of its own, such as `languages.fr.toml`."""
        named = ((re.search(r"/languages\.([\w-]+)\.\w+\Z", file.path), file) for file in self.data_files)
        own = {name[1]: file.settings for name, file in named if name}
        return own or {language.name: language for language in self._setting("languages").items}

    def _setting(self, name: str) -> Node:
        """A setting may also be a file of its own."""
        for file in self.data_files:
            stem = posixpath.basename(file.path).partition(".")[0]
            if stem == name or (stem in ("hugo", "config") and file.settings[name]):
                return file.settings if stem == name else file.settings[name]
        return ABSENT

    def parts(self) -> Iterator[Generator]:
        folders = {code: language["contentDir"].text for code, language in self._language_settings().items()}
        served_too = set[str]()
        for mount in self._setting("module")["mounts"].items:
            if mount["target"].text == "content":
                codes = mount["lang"].texts() or mount["sites"]["matrix"]["languages"].texts() or self.languages
                # A language's first mount has its own pages, and any other fills the gaps.
                served_too.update(code for code in codes if folders.get(code))
                folders[codes[0]] = folders.get(codes[0]) or mount["source"].text
        in_folder = self._setting("defaultContentLanguageInSubdir").is_true
        self.root = self.path(folders.pop(self.languages[0], "") or self.root)
        self.prefix = route_of(self.languages[0].lower() if in_folder and any(folders.values()) else "")
        self._roots = {code: self.path(folder) for code, folder in folders.items() if folder}
        yield self
        for code, root in self._roots.items():
            part = self.part(root, route_of(code.lower()))
            part.fallback_root = self.root if code in served_too else ""
            yield part

    def counterparts(self, path: str) -> dict[str, str]:
        name = path.removeprefix(self.root)
        return super().counterparts(self.main.root + name) | {code: root + name for code, root in self._roots.items()}

    def route_name(self, path: str, fields: Mapping[str, str]) -> str:
        if url := fields.get("url"):
            return url.removeprefix(self.prefix)
        plain, language = self.in_language(path, ""), self.language(path)
        folder, name = posixpath.split(super().route_name(plain, fields))
        section, is_list = f"{folder or name}".partition("/")[0], posixpath.basename(plain).startswith("_index.")
        slug = name if is_list else fields.get("slug") or name
        pattern = self._permalinks["section" if is_list else "page"][section].text
        pattern = pattern or ("" if is_list else self._permalinks[section].text)
        route = f"{folder}/{slug}"
        if pattern:
            title = fields.get("title", name)
            values = dict.fromkeys(("filename", "contentbasename"), name) | {"section": section, "sections": folder}
            values |= dict.fromkeys(("slugorfilename", "slugorcontentbasename"), slug)
            route = filled(
                pattern, values | {"title": title, "slug": fields.get("slug") or title}, fields.get("date", "")
            )
        route = re.sub(r"[^\w./#+~@-]", "", re.sub(r"\s+", "-", route))
        route = route if self._keeps_case else route.lower()
        return route_of(language.lower() if language != self.languages[0] else "", route)

    def publishes(self, path: str, page: Page) -> bool:
        # The other files of a page's bundle are its resources.
        is_resource = not self.is_index(path) and f"{posixpath.dirname(path)}/index.md" in self.files
        return super().publishes(path, page) and not is_resource and page.fields.get("headless") != "true"

    def starts(self, source: str, link: Link, path: str) -> Sequence[Start]:
        if is_page(path):
            return ("folder", "root") if self._has_hooks else ("folder",)
        if self._has_hooks:
            return ("url", "folder") if path.startswith(".") else ("url", "folder", "root")
        return ("url", "folder") if self.is_index(source) else ("url",)

    def route_in(self, place: str) -> str | None:
        route = super().route_in(place)
        # A hook looks a page up in any letter case.
        is_folded = self._has_hooks and not self._keeps_case
        return self.root + route.removeprefix(self.root).lower() if route and is_folded else route

    def makes(self, source: str, address: str, place: str) -> bool:
        # A hook finds a page by its file's path too. A site in several languages has one of Hugo's.
        if (self._hooks or self.languages[1:]) and f"{self.main.root}{address}.md" in self.files:
            return True
        # A hook may give a word of its own a meaning.
        word = f'"{posixpath.basename(place)}"'
        return any(word in self.files.text(hook) for hook in self._hooks) or super().makes(source, address, place)

    def makes_anchor(self, page: Page, link: Link) -> bool:
        has_ids = any(node.is_true for node in self._setting("markup").find("autoDefinitionTermID"))
        return has_ids and page.has_tab(link.decoded(link.parts.fragment), "hugo")

    def generated(self) -> Iterator[str]:
        yield from ("*/index.xml", "*/page/:number", *self.languages)
        yield from (f"*/{name}/*" for name in self._setting("taxonomies").texts() or ("tags", "categories"))
        for mount in self._setting("module")["mounts"].items:
            if mount["target"].text.startswith("content/"):
                yield without_suffix(mount["target"].text.removeprefix("content")) + "/*"
        # A content adapter makes pages from data.
        for path in self.files.named(r"_content\.gotmpl", self.root):
            yield posixpath.dirname(path).removeprefix(self.root) + "/*"

    def menu(self) -> Iterator[SiteEntry]:
        for file in self.data_files:
            for node in file.root.strings():
                if node.name.lower() == "pageref":
                    yield SiteEntry(file, node, "link" if self.languages[1:] else "menu entry", "ref", self.root)
                elif node.name == "url":
                    yield SiteEntry(file, node, "link")
