"""Writes a link anew for a target that has moved, in the style that the link had."""

import posixpath
from collections.abc import Iterator

from docedit.markdown.address import URL_KINDS, Link
from docedit.sites.page import is_index, without_suffix
from docedit.sites.site import Form, Site, Target


def respelled(site: Site, source: str, link: Link, wanted: Target) -> str | None:
    """The address that leads from the page `source` to `wanted`, or None if a link of this kind has none.

    `wanted.form` is the form that the link had. Each candidate is resolved, so none is returned that does not work.
    """
    parts = link.parts
    for fragment in _fragments(site, link, wanted):
        if wanted.form.start == "label":
            candidates = iter([link.address.replace(parts.fragment or parts.path, fragment)])
        else:
            paths = _paths(site, source, link, wanted)
            candidates = (str(parts._replace(path=path, fragment=fragment)) for path in paths)
        for address in candidates:
            if leads_to(site.resolve(source, link._replace(address=address)), wanted):
                return address
    return None


def leads_to(found: Target | None, wanted: Target) -> bool:
    if found is None or found.path != wanted.path:
        return False
    return bool(wanted.missing) or (found.anchor, found.missing) == (wanted.anchor, None)


def _fragments(site: Site, link: Link, wanted: Target) -> Iterator[str]:
    written, page = link.parts.fragment, site.page(wanted.path)
    if written or wanted.anchor is None:
        yield written
    if page is None or wanted.anchor is None:
        return
    if wanted.form.start == "label":
        yield page.anchors[wanted.anchor].id
        return
    for style in dict.fromkeys((wanted.id_style, *site.generator(wanted.alias or wanted.path).id_styles)):
        yield link.encoded(page.id_of(wanted.anchor, style), written)
        # Obsidian tells twin headings apart by the headings above them.
        above = page.parents(wanted.anchor) if style == "obsidian" else []
        for first in reversed(range(len(above))):
            ids = (page.id_of(anchor, style) for anchor in (*above[first:], wanted.anchor))
            yield "#".join(link.encoded(id, written) for id in ids)


def _paths(site: Site, source: str, link: Link, wanted: Target) -> Iterator[str]:
    written, form = link.parts.path, wanted.form
    yield written
    if form.start == "page":
        form = _usual_form(site, source, link)
    path = _path_to_write(site, wanted)
    if path is None:
        return
    names = [*_in_form(site, source, link, path, form)]
    if form.start != "name":
        fallback = Form("folder", "short" if link.kind in ("document", "wiki") else "file")
        names += _in_form(site, source, link, path, fallback)
    yield from (link.encoded(name, written) for name in names)


def _path_to_write(site: Site, wanted: Target) -> str | None:
    """A link goes on using its symbolic link where it can. None if it would have to leave its site."""
    if not wanted.alias:
        return wanted.path
    for link, real in site.symlinks.items():
        if wanted.alias.startswith(link + "/") and wanted.path.startswith(real + "/"):
            return link + wanted.path.removeprefix(real)
    generator = site.generator(wanted.alias)
    return wanted.path if generator.name == "unknown" or generator == site.generator(wanted.path) else None


def _usual_form(site: Site, source: str, link: Link) -> Form:
    """For a link that led to its own page, and so named none."""
    generator = site.generator(source)
    if link.kind == "wiki":
        return Form("name", "short")
    if generator.name == "starlight":
        return Form("root", "route", generator.root, generator.base + "/")
    if link.kind == "html" and (generator.folder_urls or generator.renames_pages):
        return Form("url", "route")
    return Form("folder")


def _in_form(site: Site, source: str, link: Link, path: str, form: Form) -> Iterator[str]:
    written = link.decoded(link.parts.path)
    name, ending = _name(site, link, written, path, form)
    if form.start == "name":
        # As many folders as it had, and then more, until no other file is meant.
        parts = name.removeprefix(site.generator(path).root + "/").split("/")
        shortest = len(parts) if "/" in written else 1
        yield from ("/".join(parts[-size:]) for size in range(shortest, len(parts) + 1))
        yield "./" + posixpath.relpath(name, posixpath.dirname(source))
    elif form.start == "root":
        if name == form.root:
            yield form.prefix or "/"
        elif name.startswith(form.root + "/"):
            yield form.prefix + name.removeprefix(form.root + "/") + ending
    else:
        relative = posixpath.relpath(
            name, site.url_folder(source) if form.start == "url" else posixpath.dirname(source)
        )
        needs_dot = written.startswith("./") or link.kind in ("import", "wiki") or ":" in relative.partition("/")[0]
        if not relative.strip("./"):
            yield relative + "/"
        else:
            yield ("./" if needs_dot and not relative.startswith("../") else "") + relative + ending


def _name(site: Site, link: Link, written: str, path: str, form: Form) -> tuple[str, str]:
    """The path as this form gives it, and what follows it."""
    slash = "/" if written.endswith("/") else ""
    if site.page(path) is None:
        return path, slash
    if form.naming == "file":
        return path, ""
    if written.endswith(".html"):
        return site.route(path) if form.naming == "route" else without_suffix(path), ".html"
    if form.naming == "route":
        return site.route(path), slash if written else "/" * site.generator(path).folder_urls
    has_folder_pages = link.kind in URL_KINDS and form.start != "name" and site.generator(path).name != "sphinx"
    if is_index(path) and has_folder_pages and not is_index(written):
        return posixpath.dirname(path), slash
    names_folder = slash and form.start == "folder" and site.generator(path).name == "unknown"
    # On GitHub a link to a folder shows its README, but no other page can be named without its suffix.
    return (path, "") if names_folder else (without_suffix(path), slash)
