"""What is wrong with a site as a whole: its settings, navigation, redirects and addresses."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.doubts import doubt, doubted
from docedit.checks.links import reason_broken
from docedit.checks.page import CheckedSite
from docedit.checks.removed_names import removed_names
from docedit.sites.entries import SiteEntry, address_key, is_pattern
from docedit.sites.faults import fault, is_redirected
from docedit.sites.generators.base import Generator, is_page
from docedit.sites.redirects import dead_addresses, is_served, keeps_aliases
from docedit.sites.site import Site
from docedit.sites.strings import is_followed, is_menu_file, strings_in

_MANY_ORPHANS = 5


def site_findings(checked: CheckedSite) -> Iterator[Diagnostic]:
    """Each names its `file`, of any kind, and its span is over that file's plain text."""
    site = checked.site
    for file in {file: None for generator in site.generators for file in generator.data_files}:
        if file.error:
            span = file.lines.span(file.error.line, file.error.line)
            yield Diagnostic("syntax", f"the file does not parse: {file.error}", "error", file=file.path, span=span)
    yield from _dead_entries(site)
    for generator in site.generators:
        yield from _circles(generator) if generator.main is generator else ()
    yield from _orphans(checked)
    if checked.before:
        yield from _dead_addresses(checked.before.site, site)
        yield from removed_names(checked)


def _dead_entries(site: Site) -> Iterator[Diagnostic]:
    # Several sites may share their host's settings.
    for entry in {(entry.file, entry.node.span): entry for entry in site_entries(site)}.values():
        if entry.role == "link" or _plain_target(site, entry):
            continue
        source, link = entry.file.path, entry.link
        if fault(site, source, link) and not _leads_on(site, entry):
            kind = "dead redirect" if entry.role == "redirect" else "dead navigation"
            message = f"the {entry.role} to {link.address} leads nowhere: {reason_broken(site, source, link)}"
            found = Diagnostic(kind, message, "error", file=source, span=entry.file.inside(entry.node))
            yield doubted(replace(found, subject=link.address), doubt(site, source, link))


def _leads_on(site: Site, entry: SiteEntry) -> bool:
    """Whether a redirect that names a file leads to another redirect."""
    generator, path = site.owner(entry.file.path), posixpath.normpath(f"{entry.root}/{entry.link.parts.path}")
    is_chained = entry.role == "redirect" and bool(entry.root) and generator.chains_redirects
    return is_chained and generator.redirects(address_key(generator.address(path, None)))


def _plain_target(site: Site, entry: SiteEntry) -> str | None:
    """Most entries give a file's whole path, which spares reading the page."""
    path = f"{entry.root}/{entry.node.text}"
    return path if entry.kind == "entry" and path in site.files else None


def site_entries(site: Site) -> Iterator[SiteEntry]:
    """The generators' own, and the dead paths in a menu that none reads, if most of its paths lead somewhere."""
    yield from (entry for generator in site.generators for entry in generator.entries)
    known = {entry.file.path for generator in site.generators for entry in generator.entries}
    for path in site.files.named(r".*\.(?:json|ya?ml|toml)"):
        if path not in known and is_menu_file(site, path) and is_followed(site, path):
            entries = [entry for entry in strings_in(site, site.files.data(path), True) if is_page(entry.node.text)]
            dead = [entry for entry in entries if not site.resolve(path, entry.link)]
            if len(dead) <= len(entries) / 2:
                yield from (entry._replace(kind="entry") for entry in dead)


def _circles(generator: Generator) -> Iterator[Diagnostic]:
    for table in generator.tables:
        if table.new not in ("address", "route"):
            continue
        base = generator.base if table.new == "route" else ""
        redirects = {generator.old_address(table, redirect): redirect for redirect in table.all}
        leads = {old: address_key(base + redirect.new.text.partition("#")[0]) for old, redirect in redirects.items()}
        seen = set[str]()
        for address in leads:
            chain = []
            while address in leads and address not in seen:
                seen.add(address)
                chain.append(address)
                address = leads[address]
            # One that only adds a slash or a suffix has the same key on both sides.
            if address in chain and (
                address != chain[-1] or redirects[address].old.text == redirects[address].new.text
            ):
                node = redirects[address].new
                message, span = "these redirects lead in a circle", table.file.inside(node)
                yield Diagnostic("dead redirect", message, "error", file=table.file.path, span=span, subject=node.text)


def _orphans(checked: CheckedSite) -> Iterator[Diagnostic]:
    site, listed = checked.site, set[str]()
    for generator in site.generators:
        for entry in generator.entries:
            if plain := _plain_target(site, entry):
                listed.add(plain)
            elif entry.role != "redirect" and (target := site.resolve(entry.file.path, entry.link)):
                listed.add(target.path)
                # A folder is listed whole, and one that a sidebar is only shown in is not.
                listed.update(site.files.under(target.path) if entry.role == "menu entry" else ())
    unlisted = {path for path in checked.pages if path not in listed and _needs_a_way_in(site, path, listed)}
    if unlisted:
        unlisted -= {target.path for source, _, target in checked.links_to(site, unlisted) if source != target.path}
    message = "no menu and no link leads to this page"
    for _, (first, *others) in groupby(sorted(unlisted, key=posixpath.split), posixpath.dirname):
        # So many are most likely reached by a list that the build makes.
        if len(others) >= _MANY_ORPHANS:
            yield Diagnostic("orphan page", f"{message}, or to {len(others)} beside it", "warning", file=first)
        else:
            yield from (Diagnostic("orphan page", message, "warning", file=path) for path in (first, *others))


def _needs_a_way_in(site: Site, path: str, listed: set[str]) -> bool:
    generator = site.generator(path)
    if not generator.has_menu or path in generator.menu_pages or (page := site.page(path)) is None:
        return False
    # A translation is reached as its original is.
    if generator.language(path) not in ("", *generator.languages[:1]) or generator.in_language(path, "") in listed:
        return False
    is_special = generator.route(path, page).removesuffix("/" + generator.language(path)) in (
        generator.root,
        f"{generator.root}/404",
    )
    is_shown = generator.publishes(path, page) or bool(generator.menu_pages)
    return is_shown and not is_special and "unlisted" not in page.fields and not generator.is_listed(path, page)


def _dead_addresses(before: Site, after: Site) -> Iterator[Diagnostic]:
    """Those of pages, and those that were redirected. It is an error where the site keeps redirects."""
    dead = list(dead_addresses(before, after, before.changed))
    redirected = [
        (table.file.path, generator.old_address(table, redirect))
        for generator in before.generators
        for table in (generator.tables if generator.main is generator else ())
        for redirect in table.all
        if not is_pattern(redirect.old.text) and "#" not in redirect.old.text
    ]
    for path, page in before.changed.items():
        generator = before.generator(path)
        if page and generator.alias_key:
            redirected += ((path, generator.alias_address(path, page, alias)) for alias in page.aliases)
    for path, key in redirected:
        lost_redirect = is_redirected(before, path, key) and not is_redirected(after, path, key)
        if lost_redirect and not is_served(after, path, key) and not is_served(after, path, key + ".html"):
            dead.append((path, key))
    for path, address in dead:
        generator = before.owner(path)
        keeps_redirects = generator.tables or keeps_aliases(before, generator)
        message = f"the address {address} no longer leads anywhere; give it a redirect"
        yield Diagnostic("dead address", message, "error" if keeps_redirects else "warning", file=path, subject=address)
