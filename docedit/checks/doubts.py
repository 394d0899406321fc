"""Why a link that leads nowhere may do no harm. Such a link gets a warning, and no error."""

import re

from docedit.markdown.address import Link
from docedit.markdown.links import definitions, references
from docedit.markdown.structure import Structure
from docedit.sites.page import Page
from docedit.sites.site import Site
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex

# One that shows a picture, a link or given words makes no headings.
_LONE_COMPONENT = lazy_regex(r"(?m)^<([A-Z]\w+)(?![^<>]*\b(?:src|href|text|title|name)=)[^<>]*/>$")
# Of a component that is neither a page nor the theme's.
_OWN_IMPORT = lazy_regex(r"""(?m)^import (.*) from ['"](?!.*\.mdx?['"]|@theme/|@astrojs/)""")
_NO_HEADINGS_ID = lazy_regex(r"[A-Z.:+]")


def doubt(site: Site, source: str, page: Page, link: Link) -> str:
    """What to add to the finding's message, if anything. `page` is that at `source`."""
    if site.generators and not site.generator(source).is_site and page.fields.keys() & {"id", "slug", "permalink"}:
        return "but this page is written for a generator, and no known site builds it"
    target = site.resolve(source, link)
    if not target or target.missing != "anchor" or not (generator := site.generator(target.path)).is_site:
        return ""
    if generator.has_hooks and _NO_HEADINGS_ID.search(link.decoded(link.parts.fragment)):
        return "unless a plugin makes it"
    text = site.files.text(target.path)
    imported = {name for names in _OWN_IMPORT.findall(text) for name in re.findall(r"\w+", names)}
    return "unless a component makes it" if imported.intersection(_LONE_COMPONENT.findall(text)) else ""


def unused_definitions(structure: Structure) -> list[Span]:
    """No reader sees their addresses. A footnote is not among them."""
    defined = [definition for definition in definitions(structure) if not definition.label.startswith("^")]
    used = {reference.label for reference in references(structure, {definition.label for definition in defined})}
    return [definition.span for definition in defined if definition.label not in used]
