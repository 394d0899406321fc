"""Checks that data files, and front matter, still parse."""

import json
from collections.abc import Callable, Iterator

from docedit.markdown.blocks import FRONT_MATTER
from docedit.merger.problems import Problem
from docedit.merger.revision import Revision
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


def check_data_file(revision: Revision) -> Iterator[Problem]:
    suffix = revision.old.suffix
    if suffix in _PARSERS and (fault := _fault(suffix, revision.new.clean)) and not _fault(suffix, revision.old.clean):
        yield Problem("syntax", f"the result is no longer valid {suffix[1:].upper()}: {fault}", "error")


def check_front_matter(revision: Revision) -> Iterator[Problem]:
    old, new = FRONT_MATTER.match(revision.old.clean), FRONT_MATTER.match(revision.new.clean)
    if not old or (new and new.group() == old.group()):
        return
    kind = "yaml" if old["yaml"] is not None else "toml"
    if _fault(f".{kind}", old[kind]) or not any(sign in old[kind] for sign in ":="):
        return
    if new:
        kind = "yaml" if new["yaml"] is not None else "toml"
        if fault := _fault(f".{kind}", new[kind]):
            yield revision.problem("front matter", f"the front matter no longer parses: {fault}", 0)
        elif old.group() in revision.new.clean:
            yield revision.problem("front matter", "the front matter is pushed off the top of the file", 0)
    elif _leaves_a_fence(revision, Span(*old.span())) and _leaves_a_field(revision, old[kind]):
        message = "the front matter stops being front matter; it must start the file and keep both its fences"
        yield revision.problem("front matter", message, 0)


def _leaves_a_fence(revision: Revision, front: Span) -> bool:
    """Taking both fences away turns front matter into text on purpose."""
    closing = revision.old.clean.rindex("\n", 0, front.end - 1) + 1
    return any(not revision.forward.touches(Span(start, start + 3)) for start in (0, closing))


def _leaves_a_field(revision: Revision, fields: str) -> bool:
    return any(line.strip() and f"{line}\n" in revision.new.clean for line in fields.splitlines())
