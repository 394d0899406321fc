"""Checks that data files, and front matter, still parse."""

import json
import re
from collections.abc import Callable, Iterator

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.page import CheckedPage
from docedit.checks.revision import Revision
from docedit.markdown.parser import FRONT_MATTER
from docedit.text.changeset import Span


def _parse_yaml(text: str) -> None:
    import yaml

    try:
        # Composing builds no objects, so tags such as `!Ref` pass and aliases cost nothing.
        list(yaml.compose_all(text, yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise ValueError(error) from error


def _parse_toml(text: str) -> None:
    import tomllib

    tomllib.loads(text)


def _parse_xml(text: str) -> None:
    from xml.parsers import expat

    try:
        expat.ParserCreate().Parse(text, True)
    except expat.ExpatError as error:
        raise ValueError(error) from error


_PARSERS: dict[str, Callable[[str], object]] = {
    ".json": json.loads,
    ".yaml": _parse_yaml,
    ".yml": _parse_yaml,
    ".toml": _parse_toml,
    ".xml": _parse_xml,
}


def _fault(suffix: str, text: str) -> str:
    try:
        _PARSERS[suffix](text)
    except (ValueError, RecursionError) as error:
        return " ".join(str(error).split())
    return ""


def broken_data(page: CheckedPage) -> Iterator[Diagnostic]:
    structure = page.structure
    if structure.suffix in _PARSERS:
        if fault := _fault(structure.suffix, structure.text):
            yield Diagnostic("syntax", f"the text is no longer valid {structure.suffix[1:].upper()}: {fault}", "error")
    elif (
        structure.markdown
        and (front := FRONT_MATTER.match(structure.text))
        and any(span.start <= front.end() for span in page.near[:1])
    ):
        suffix, fields = _fields(front)
        if fault := _fault(suffix, fields):
            yield Diagnostic(
                "front matter", f"the front matter does not parse: {fault}", "error", span=Span(*front.span())
            )


def _fields(front: re.Match[str]) -> tuple[str, str]:
    """The suffix of the front matter's language, and the text between its fences."""
    return (".toml", front["toml"]) if front["yaml"] is None else (".yaml", front["yaml"])


def lost_front_matter(revision: Revision) -> Iterator[Diagnostic]:
    old, new = FRONT_MATTER.match(revision.old.clean), FRONT_MATTER.match(revision.new.clean)
    if not revision.old.markdown or not old or (new and new[0] == old[0]):
        return
    suffix, fields = _fields(old)
    if _fault(suffix, fields) or not any(sign in fields for sign in ":="):
        return
    if new and old[0] in revision.new.clean:
        yield Diagnostic("front matter", "the front matter is pushed off the top of the file", "error")
    elif not new and _leaves_a_fence(revision, Span(*old.span())) and _leaves_a_field(revision, fields):
        message = "the front matter stops being front matter; it must start the file and keep both its fences"
        yield Diagnostic("front matter", message, "error")


def _leaves_a_fence(revision: Revision, front: Span) -> bool:
    """Taking both fences away turns front matter into text on purpose."""
    closing = revision.old.clean.rindex("\n", 0, front.end) + 1
    return any(not revision.forward.touches(Span(start, start + 3)) for start in (0, closing))


def _leaves_a_field(revision: Revision, fields: str) -> bool:
    return any(line.strip() and f"{line}\n" in revision.new.clean for line in fields.splitlines())
