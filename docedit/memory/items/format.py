"""An item as Markdown with front matter."""

import re
from collections.abc import Mapping
from datetime import MAXYEAR, UTC, date, datetime
from typing import Any

import yaml

from docedit.memory.items.model import SIGNALS, STATUSES, Item, category_name, iso_time, likely_category, tag_names
from docedit.memory.secrets import redact_known_forms
from docedit.text.changeset import ChangeSet, Edit
from docedit.text.regex import lazy_regex
from docedit.text.source import Source

FORMAT_VERSION = 1
_LONGEST_FRONT_MATTER = 8000
_FRONT_MATTER = lazy_regex(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_NULLS = ("", "~", "null", "none")
# Every value stays text, so `id: 010` is ten and the tag `no` is a word.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class MalformedError(ValueError):
    """The message says what is wrong with the file."""


def split(raw: str) -> tuple["Fields", str]:
    """The front matter, and the text under it."""
    text = Source(raw).text
    front = _front_matter(text)
    if re.search(r"^(<{7}|>{7}) ", text, re.MULTILINE):
        raise MalformedError("it holds an unresolved git conflict")
    if not (body := text[front.end() :].strip()):
        raise MalformedError("there is no text under the front matter")
    return Fields(front[1]), body


def parse(raw: str, name: str, modified: float) -> Item:
    fields, body = split(raw)
    if fields.number("version", FORMAT_VERSION) > FORMAT_VERSION:
        raise MalformedError("a newer docedit wrote it, so upgrade docedit")
    fact = redact_known_forms(body)
    number = fields.text("id") or name.partition("-")[0]
    if not re.fullmatch(r"\d{1,12}", number):
        raise MalformedError("id must be a whole number")
    tags = tag_names([redact_known_forms(tag) for tag in fields.list("tags")])
    named = (fields.text("auto_category").casefold(), *tags)
    status = fields.text("status").casefold() or "active"
    if status not in STATUSES:
        raise MalformedError(f"status must be one of {', '.join(STATUSES)}")
    if not 0 <= (confidence := fields.number("confidence", 1)) <= 1:
        raise MalformedError("confidence must be between 0 and 1")
    created = fields.timestamp("created") or modified
    return Item(
        text=fact,
        category=category_name(fields.text("category")) or likely_category(fact),
        signal=next((signal for signal in named if signal in SIGNALS), ""),
        tags=tags,
        source=fields.text("source").casefold() or "user-told",
        confidence=confidence,
        valid_from=fields.day("valid_from"),
        valid_until=fields.day("valid_until"),
        session=fields.text("session"),
        quote=redact_known_forms(fields.text("quote")),
        conflicts_with=tuple(fields.list("conflicts_with")),
        agrees_with=tuple(fields.list("agrees_with")),
        status=status,
        superseded_by=fields.text("superseded_by"),
        created=created,
        stated=fields.timestamp("stated") or created,
        number=int(number),
        file=name,
    )


def render(item: Item) -> str:
    fields = {
        "version": FORMAT_VERSION,
        "id": item.number,
        "created": iso_time(item.created),
        "tags": list(item.tags),
        "source": item.source,
        "auto_category": item.signal or None,
        "category": item.category,
        "confidence": item.confidence,
    }
    optional = ("valid_from", "valid_until", "session", "quote", "conflicts_with", "superseded_by")
    lines = [_line(key, value) for key, value in fields.items()]
    lines += [_line(key, getattr(item, key)) for key in optional if getattr(item, key)]
    if item.stated != item.created:
        lines.append(_line("stated", iso_time(item.stated)))
    if item.status != "active":
        lines.append(_line("status", item.status))
    return f"---\n{''.join(lines)}---\n\n{item.text}\n"


def with_fields(raw: str, changed: Mapping[str, object]) -> str:
    """Set fields, or remove those that are empty. Comments, other fields and line endings stay."""
    for key, value in changed.items():
        source = Source(raw)
        start, end = _front_matter(source.text).span(1)
        entry = re.compile(rf"^{key}[ \t]*:.*\n(?:[ \t-].*\n)*", re.MULTILINE | re.IGNORECASE)
        old = entry.search(source.text, start, end)
        start, end = old.span() if old else (end, end)
        new = _line(key, value) if value else ""
        if new != source.text[start:end]:
            raw = source.to_raw(ChangeSet(len(source.text), (Edit(start, end, new),))).apply(raw)
    return raw


def with_text(raw: str, fact: str) -> str:
    """Put another fact under the front matter. The space around it, and line endings, stay."""
    source = Source(raw)
    body = source.text[_front_matter(source.text).end() :]
    start = len(source.text) - len(body.lstrip())
    edit = Edit(start, start + len(body.strip()), fact)
    return source.to_raw(ChangeSet(len(source.text), (edit,))).apply(raw)


def _line(key: str, value: object) -> str:
    if isinstance(value, tuple | list):
        return yaml.safe_dump({key: list(value)}, allow_unicode=True, default_flow_style=None, width=10_000)
    return yaml.safe_dump({key: value}, allow_unicode=True, width=10_000)


def _front_matter(text: str) -> re.Match[str]:
    front = _FRONT_MATTER.match(text)
    if not front:
        raise MalformedError("it does not start with front matter between two --- lines")
    if len(front[1]) > _LONGEST_FRONT_MATTER:
        raise MalformedError(f"its front matter is over {_LONGEST_FRONT_MATTER} characters")
    return front


class Fields:
    """The values of front matter. Each method raises MalformedError for a value of another kind."""

    def __init__(self, front_matter: str) -> None:
        try:
            given = yaml.load(front_matter, _LOADER) or {}
        except (yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            raise MalformedError(
                "its front matter is not YAML" + (f" at line {mark.line + 2}" if mark else "")
            ) from None
        if not isinstance(given, dict):
            raise MalformedError("its front matter is not a list of `key: value` lines")
        self._given: dict[str, Any] = {key.casefold(): value for key, value in given.items()}

    def text(self, key: str) -> str:
        value = self._given.get(key, "")
        if not isinstance(value, str):
            raise MalformedError(f"{key} must be a single value")
        return "" if value.strip().casefold() in _NULLS else value.strip()

    def list(self, key: str) -> list[str]:
        value = self._given.get(key)
        entries = value if isinstance(value, list) else self.text(key).split(",")
        if not all(isinstance(entry, str) for entry in entries):
            raise MalformedError(f"{key} must be a list of words")
        return [entry.strip() for entry in entries if entry.strip()]

    def number(self, key: str, default: float) -> float:
        try:
            return float(self.text(key) or default)
        except ValueError:
            raise MalformedError(f"{key} must be a number, written like {default:.1f}") from None

    def moment(self, key: str) -> datetime | None:
        try:
            moment = datetime.fromisoformat(self.text(key).upper()) if self.text(key) else None
        except ValueError:
            raise MalformedError(f"{key} must be a date, written like {date.today()}") from None
        # The last day is a usual way to write "for ever", but a time of day in it may not convert.
        if moment and (moment.year < 1971 or (moment.year == MAXYEAR and key in ("created", "stated"))):
            raise MalformedError(f"{key} must be a real date after 1970")
        return moment

    def timestamp(self, key: str) -> float:
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if (moment := self.moment(key)) else 0

    def day(self, key: str) -> str:
        return moment.date().isoformat() if (moment := self.moment(key)) else ""
