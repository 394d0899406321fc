"""Why a link that leads nowhere may do no harm. Such a link gets a warning, and no error."""

import posixpath
import re
from dataclasses import replace

from docedit.checks.diagnostic import Diagnostic
from docedit.markdown.address import Link
from docedit.markdown.links import definitions, references
from docedit.markdown.structure import Structure
from docedit.sites.entries import address_key
from docedit.sites.faults import address_keys, has_heading_worded, takes_in_text
from docedit.sites.page import is_index
from docedit.sites.site import Site
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex

# A component, a shortcode or a cell of code that writes text. One that shows a picture, a link or given words does not.
_MAY_WRITE_HEADINGS = lazy_regex(
    r"(?m)^ {0,2}<(?!DocCardList|Tabs)(?P<component>[A-Z]\w++)(?![^<>]*\b(?:src|href|text|title)=)[^<>]*/>[ \t]*$"
    r"|^\{\{< *(?!figure|youtube)(?P<name>\w[\w/-]*) *>\}\}[ \t]*$(?!(?s:.*?)/(?P=name)\b)"
    r"|^#\| *(?:output|results): *asis"
    r"|^```.* exec="
)
_BUILD_SCRIPT = r".*\.(?:sh|bash|mk)|Makefile|[jJ]ustfile|(?:gen|build|import|sync)[\w-]*\.(?:py|[cm]?[jt]s)"


def doubt(site: Site, source: str, link: Link) -> str:
    """What to add to the finding's message: "but…" if the link does no harm, and "unless…" if it may work."""
    generator, page, target = site.generator(source), site.page(source), site.resolve(source, link)
    has_route = page and (page.fields.keys() & {"id", "slug", "permalink"} or re.fullmatch("/[^.]+", link.parts.path))
    if has_route and site.generators and not generator.is_site:
        return "unless another tool builds this page, which no known site does"
    is_read = source in generator.menu_pages or is_index(source) or not generator.is_site
    # A blog's posts are built under addresses of their own.
    is_read = is_read or generator.makes(source, address_key(site.address(source)), "")
    if page and not is_read and not generator.publishes(source, page) and not site.includers(source):
        return "but the site does not build this page"
    if not target or not site.generator(target.path).is_site:
        return ""
    if target.missing == "anchor":
        return "unless the build adds it" if _may_get_anchor(site, target.path, link) else ""
    if any(generator.makes(source, key, target.path) for key in address_keys(site, source, link, target)):
        return "unless the build makes it"
    name = posixpath.basename(target.path)
    written = re.compile(rf"(?<![\w.-]){re.escape(name if '.' in name else f'{name}.md')}\b")
    scripts = (path for path in site.files.named(_BUILD_SCRIPT) if written.search(site.files.text(path)))
    script = None if is_index(name) else next(scripts, None)
    return f"unless {posixpath.basename(script)} makes it" if script else ""


def doubted(finding: Diagnostic, caveat: str) -> Diagnostic:
    """A warning keeps the caveat that it has."""
    if not caveat or finding.severity != "error":
        return finding
    may_work = caveat.startswith("unless")
    return replace(finding, message=f"{finding.message} ({caveat})", severity="warning", may_be_meant=may_work)


def undoubted(finding: Diagnostic) -> Diagnostic:
    message = finding.message.rpartition(" (")[0] if finding.severity == "warning" else finding.message
    return replace(finding, message=message, severity="error")


def _may_get_anchor(site: Site, path: str, link: Link) -> bool:
    parts = list(site.with_included(path))
    if link.kind == "label" or any(has_heading_worded(page, link) for _, page in parts):
        return False
    if takes_in_text(site, path):
        return True
    # No heading gets an id of this shape, but an object of a program does.
    shape = "[.:+A-Z]" if site.generator(path).looks_names_up else "[.:+]|[a-z][A-Z]"
    if re.search(shape, link.decoded(link.parts.fragment)):
        return True
    text = "\n".join(site.files.text(own) for own, _ in parts)
    pages = set(re.findall(r"import (\w+) from .*\.mdx?\b", text))
    return any(found["component"] not in pages for found in _MAY_WRITE_HEADINGS.finditer(text))


def unused_definitions(structure: Structure) -> list[Span]:
    """No reader sees their addresses. A footnote is not among them."""
    defined = [definition for definition in definitions(structure) if not definition.label.startswith("^")]
    used = {reference.label for reference in references(structure, {definition.label for definition in defined})}
    return [definition.span for definition in defined if definition.label not in used]
