"""VitePress."""

import copy
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Self

from docedit.markdown.address import Link
from docedit.sites.data.tree import ABSENT
from docedit.sites.entries import SiteEntry, address_key
from docedit.sites.files import Files
from docedit.sites.generators.base import SCRIPT, Generator, Start
from docedit.sites.page import without_suffix

_PARAMETER = r":(\w+)(\*|\(\.\*\))?"


class VitePress(Generator):
    settings_name = rf"(?:config|index)\.{SCRIPT}"
    id_styles = ("vitepress",)
    index_names = ("index",)
    falls_back = False
    needs_slash = True

    @classmethod
    def home_of(cls, path: str, files: Files) -> str | None:
        found = re.fullmatch(r"(.*)/\.vitepress/config(?:/index)?\.\w+", path)
        return found[1] if found else None

    def configure(self) -> None:
        own = self.files.named(rf".*\.(?:{SCRIPT}|json)", f"{self.home}/.vitepress")
        others = (path for path in own if not re.search(r"/\.vitepress/(?:theme|cache|dist)/", path))
        # The settings may be split over several files, and each language's folder may have its own.
        scripts = self.files.named(rf"config\.{SCRIPT}", self.home)
        languages = (path for path in scripts if "vitepress" in self.files.text(path))
        self.data_files = list(dict.fromkeys((*self.data_files, *map(self.files.data, (*others, *languages)))))
        tables = [file.settings for file in self.data_files if not file.settings["items"]]
        setting = {item.name: item for table in reversed(tables) for item in table.items}.get
        self.root = self.path(setting("srcDir", ABSENT).text)
        self.set_url(setting("sitemap", ABSENT)["hostname"].text)
        self.set_url(self.host, setting("base", ABSENT).text or self.base)
        self.ending = "" if setting("cleanUrls", ABSENT).is_true else ".html"
        self.has_own_slugger = any(re.search(r"\banchor:\s*\{[^{}]*slugify", file.text) for file in self.data_files)
        self.assets = [f"{self.root}/public"]
        self._rewrites = [(rule.name, rule.text) for rule in setting("rewrites", ABSENT).items if rule.name]
        # A folder that is rewritten to the root, as the first language's often is.
        first = [old.partition("/:")[0] for old, new in self._rewrites if new.startswith(":")]
        self.assets += (f"{self.root}/{folder}" for folder in first)
        codes = [locale.name for locale in setting("locales", ABSENT).items if locale.name not in ("root", "")]
        self.languages = [*(first[:1] or [""]), *codes] if codes else []
        self.renames_pages = bool(self._rewrites)

    def moved(self, new_path: Callable[[str], str]) -> Self:
        """The keys of its rewrites follow their files, which so keep their addresses."""
        other = copy.copy(super().moved(new_path))
        rules = ((*old.partition("/:"), new) for old, new in self._rewrites)
        other._rewrites = [
            (new_path(f"{self.root}/{path}").removeprefix(other.root + "/") + sign + rest, new)
            for path, sign, rest, new in rules
        ]
        return other

    def route_name(self, path: str, fields: Mapping[str, str]) -> str:
        name = path.removeprefix(self.root + "/")
        for old, new in self._rewrites:
            parts = re.split(_PARAMETER, old)
            pattern = re.escape(parts[0])
            for wild, text in zip(parts[2::3], parts[3::3], strict=True):
                pattern += ("(.*)" if wild else "([^/]+)") + re.escape(text)
            if found := re.fullmatch(pattern, name):
                values = dict(zip(parts[1::3], found.groups(), strict=True))
                return without_suffix(re.sub(_PARAMETER, lambda key: values.get(key[1], ""), new))  # noqa: B023
        return without_suffix(name)

    def rerouted(self) -> Iterator[str]:
        return (f"{self.root}/{old}" for old, _ in self._rewrites if ":" not in old)

    def route_in(self, place: str) -> str | None:
        # A link to a Markdown file names it as it is rewritten.
        return self.root + address_key(without_suffix(place.removeprefix(self.root)))

    def starts(self, source: str, link: Link, path: str) -> Sequence[Start]:
        return ("url", "folder") if self._rewrites else ("folder",)

    def generated(self) -> Iterator[str]:
        # A page such as `[name].md` is built once for each value of its parameter.
        yield from (self.route_name(path, {}) for path in self.files.under(self.root) if "[" in path[len(self.root) :])

    def menu(self) -> Iterator[SiteEntry]:
        for file in self.data_files:
            for node in file.root.strings():
                if node.name == "link":
                    groups = (above for above in node.above() if above.kind == "table" and above is not file.settings)
                    base = next(filter(None, (group["base"] for group in groups)), ABSENT)
                    is_rooted = (base.text + node.text).startswith("/")
                    is_sure = is_rooted and base.kind != "other" and not node.holder["lang"]
                    yield SiteEntry(file, node, "menu entry" if is_sure else "link", base=base)
                elif node.name in ("base", "activeMatch") and node.holder is not file.settings:
                    yield SiteEntry(file, node, "link", "folder")
            for rules in file.root.find("rewrites"):
                yield from (SiteEntry(file, rule.key, "link", "string", self.root) for rule in rules.items if rule.key)
            # The keys of the sidebars name the folders that they are shown in.
            for sidebars in file.root.find("sidebar"):
                yield from (SiteEntry(file, sidebar.key, "link", "folder") for sidebar in sidebars.items if sidebar.key)
