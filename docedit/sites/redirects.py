"""The addresses that an operation ends, and the redirects that keep them alive."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from docedit.markdown.address import Link
from docedit.sites.data.file import DataFile
from docedit.sites.entries import Redirect, Redirects, Spelling, address_key, is_pattern
from docedit.sites.faults import is_redirected
from docedit.sites.follow import Follower, Rewrite, Stale
from docedit.sites.generators.base import Generator, is_page
from docedit.sites.page import HAS_ALIASES, name_key
from docedit.sites.site import Site, Target
from docedit.sites.starts import Form


class Dead(NamedTuple):
    # The page that had the address, and where its text is now, if anywhere.
    path: str
    address: str
    heir: Target | None

    @property
    def cause(self) -> Stale:
        return Stale(Link("entry", self.address, 1, 0), Target(self.path, Form("name")), self.heir, None)


def dead_addresses(before: Site, after: Site, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each of these pages whose address leads nowhere afterwards, with that address."""
    for path in paths:
        page = before.page(path)
        if page and before.generator(path).publishes(path, page):
            address = before.address(path)
            if not is_served(after, path, address) and not is_redirected(after, path, address_key(address)):
                yield path, address


def is_served(site: Site, near: str, address: str) -> bool:
    found = site.resolve(near, Link("entry", address, 1, 0))
    if found is None or found.missing or not is_page(found.path):
        return False
    # `a.html` is not `a/index.html`.
    return bool(found.alias) or site.address(found.path).rstrip("/") == address.rstrip("/")


def keeps_aliases(site: Site, generator: Generator) -> bool:
    """Whether the site has old addresses in its pages' front matter."""
    others = (site.generator(path).main for path in site.named(HAS_ALIASES))
    return bool(generator.alias_key) and (generator.expects_aliases or generator.main in others)


class Redirector:
    """Without `adds`, it only keeps the site's present redirects right."""

    def __init__(self, follower: Follower, adds: bool) -> None:
        self._before, self._after, self._shift, self._adds = follower.before, follower.after, follower.shift, adds
        self._follower = follower
        # Those that get no redirect.
        self.dead: list[Dead] = []

    def changes(self) -> Iterator[Rewrite]:
        by_site: dict[Generator, list[Dead]] = defaultdict(list)
        aliases: dict[str, list[Dead]] = defaultdict(list)
        for path, address in dead_addresses(self._before, self._after, self._shift.disturbed):
            heir, generator = self._shift.new_target(Target(path, Form("name"))), self._before.generator(path)
            dead = Dead(path, address, heir)
            is_added = self._adds and heir and self._after.generator(heir.path).main is generator.main
            if heir and is_added and keeps_aliases(self._before, generator):
                aliases[heir.path].append(dead)
            elif heir and is_added and generator.tables and self._new(generator.tables[0].new, dead):
                by_site[generator.main].append(dead)
            else:
                self.dead.append(dead)
        for generator in {generator.main: None for generator in self._before.generators}:
            for table in generator.tables:
                yield from self._in_table(generator, table, by_site.pop(generator, []))
        for path, new_path in self._shift.paths.items():
            # A merged page's old addresses go where its text went.
            if new_path is None and (heir := self._shift.new_target(Target(path, Form("name")))):
                aliases[heir.path] += (Dead(path, address, heir) for address in self._aliases_of(path).values())
        pages = {new.path: (page.old, new.document.text) for page in self._shift.revisions if (new := page.new)}
        for path, (old, text) in pages.items():
            yield from self._in_front_matter(old.path if old else "", path, text, aliases[path])
        # Another page may list, as an old address of its own, one that a page now takes.
        for path in sorted({path for key in self._arrivals for path in self._after.named(name_key(key))} - {*pages}):
            if self._aliases_of(path):
                yield from self._in_front_matter(path, path, self._after.files.text(path), [])

    @cached_property
    def _arrivals(self) -> dict[str, str]:
        """The key of each address that a page may have taken, and that page's old path if it had one."""
        shift = self._shift
        paths = {path: shift.paths[path] for path in shift.disturbed} | {path: path for path in shift.created}
        return {address_key(self._after.address(new)): old for old, new in paths.items() if new}

    def _in_table(self, generator: Generator, table: Redirects, dead: Sequence[Dead]) -> Iterator[Rewrite]:
        file, kept, removed = table.file, [], {}
        for redirect in table.all:
            key, old = generator.old_address(table, redirect), redirect.old
            is_html = old.text.endswith(".html") and not old.text.endswith("/index.html")
            # A redirect from where a page now is would hide the page, or lead in a circle.
            if key in self._arrivals and (not is_html or is_served(self._after, generator.root + "/", key + ".html")):
                is_shared = old.holder.items[1:] and old.holder.kind == "list"
                removed[old if is_shared else redirect.item] = old, Dead(self._arrivals[key], key, None).cause
            elif circle := self._circle(file.path, redirect):
                removed[redirect.item] = old, circle
            else:
                kept.append(redirect)
        for item, (old, cause) in removed.items():
            yield Rewrite(file.path, (file.removal(item, removed),), "redirect", cause, old.text, "")
        yield from self._additions(table, kept, dead)

    def _circle(self, source: str, redirect: Redirect) -> Stale | None:
        """If a pattern leads to a folder that moves to where the pattern starts."""
        old, new = (Link("string", node.text, 1, 0) for node in (redirect.old, redirect.new))
        stale = self._follower.judge(new, source, source) if old.is_pattern and new.is_pattern else None
        return stale if stale and stale.address == old.parts.path + new.parts.query else None

    def _additions(self, table: Redirects, kept: Sequence[Redirect], dead: Sequence[Dead]) -> Iterator[Rewrite]:
        pairs = {_spelled(self._before, one.path, table.old): one for one in dead}
        file, sample = table.file, next(filter(_is_plain, reversed(kept)), None)
        for number, (old, one) in enumerate(pairs.items()):
            new = self._new(table.new, one)
            if sample:
                edits = file.insertion(sample.item, file.copy(sample.item, {sample.old: old, sample.new: new}), number)
            else:
                keys, is_last = table.keys, number == len(pairs) - 1
                entry = file.table({keys[0]: old, keys[1]: new}) if keys else file.pair(old, new)
                if table.new_key:
                    entry = f"{table.new_key}: [" * (number == 0) + entry + "]" * is_last
                edits = [file.filling(table.node, entry, is_last and not (table.node.items if table.new_key else kept))]
            yield Rewrite(file.path, tuple(edits), "redirect", one.cause, old, new)

    def _new(self, spelling: Spelling, dead: Dead) -> str:
        """Empty if it cannot be written."""
        assert dead.heir
        path, anchor, site = dead.heir.path, dead.heir.anchor, self._after
        address, generator = _spelled(site, path, spelling), site.generator(path)
        if spelling == "file" and generator.language(path):
            # Such a table does not know where a language's file is served.
            if not generator.host:
                return ""
            address = generator.host + site.address(path)
        elif spelling == "relative":
            address = posixpath.relpath(address, posixpath.dirname(_spelled(self._before, dead.path, spelling)))
        if anchor is None or not generator.redirects_to_anchors:
            return address
        return f"{address}#{self._shift.new_pages[path].id_of(anchor, generator.id_styles[0])}"

    def _aliases_of(self, path: str) -> dict[str, str]:
        """Each that a page had, with the address that it stood for."""
        page, generator = self._before.page(path), self._before.generator(path)
        if not page or not generator.alias_key:
            return {}
        endings = {alias: "/" if alias.endswith("/") else ".html" * alias.endswith(".html") for alias in page.aliases}
        return {alias: generator.alias_address(path, page, alias) + ending for alias, ending in endings.items()}

    def _in_front_matter(self, old_path: str, path: str, text: str, dead: Sequence[Dead]) -> Iterator[Rewrite]:
        generator, page, had = self._after.generator(path), self._after.page(path), self._aliases_of(old_path)
        if not page or not generator.alias_key or not (dead or had):
            return
        front = DataFile.of_front_matter(text)
        aliases, wanted = front.settings[generator.alias_key].texts(), []
        taken = [key for key in map(address_key, had.values()) if key in self._arrivals]
        for alias in aliases:
            address = had.get(alias, "")
            # One that is relative would lead elsewhere from the page's new place.
            is_same = not address or generator.alias_address(path, page, alias) == address_key(address)
            if not address or address_key(address) not in taken:
                wanted.append(alias if is_same else _alias(self._after, path, address))
        wanted += (_alias(self._after, path, one.address) for one in dead)
        if wanted != aliases:
            cause = (dead[0] if dead else Dead(self._arrivals[taken[0]] if taken else old_path, "", None)).cause
            edits = [] if front.error else front.listing(generator.alias_key, list(dict.fromkeys(wanted)))
            yield Rewrite(path, tuple(edits), "redirect", cause, cause.link.address, self._after.address(path))


def _alias(site: Site, path: str, address: str) -> str:
    """Releases of Hugo differ on whether a first slash stands for a language's folder, so a translation's has none."""
    generator, own = site.generator(path), site.address(path)
    if generator.languages[1:] and own.removeprefix(generator.base).split("/")[1] in generator.languages:
        return posixpath.relpath(address, posixpath.dirname(address_key(own))) + "/" * address.endswith("/")
    return address.removeprefix(generator.base)


def _is_plain(redirect: Redirect) -> bool:
    """Whether a copy of it, with two other addresses, is a redirect."""
    nodes = redirect.old, redirect.new
    is_whole = all(node.kind == "text" and redirect.item.entry.holds(node.span) for node in nodes)
    is_single = redirect.old.holder.kind != "list" or len(redirect.old.holder.items) == 1
    has_conditions = any(redirect.item[key] for key in ("has", "conditions", "query"))
    return is_whole and is_single and redirect.leads_on and not is_pattern(redirect.old.text) and not has_conditions


def _spelled(site: Site, path: str, spelling: Spelling) -> str:
    generator, address = site.generator(path), site.address(path)
    if spelling == "file" and not generator.language(path):
        return path.removeprefix(generator.root + "/")
    if spelling in ("file", "short"):
        name = address.removeprefix(generator.base).removesuffix(".html").strip("/") or "index"
        return name + ".md" * (spelling == "file")
    # A generator that writes a file for each redirect needs the file's name.
    if generator.ending == ".html" and address.endswith("/") and spelling != "address":
        address += "index.html"
    return address if spelling == "address" else address.removeprefix(generator.base)
