"""Split a response body into JSON events."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile
from typing import Any

from docedit.models.failure import Failure
from docedit.models.partial import check_size


def events(chunks: Iterable[bytes]) -> Iterator[Any]:
    """Server-sent events, one JSON value a line, or a single JSON value. The first line tells which."""
    lines = _lines(chunks)
    first = next((line for line in lines if line.strip()), b"").removeprefix(b"\xef\xbb\xbf")
    lines = chain([first], lines)
    if first.strip() == b"{":
        payloads: Iterable[bytes] = [_joined(lines)]
    elif first.startswith(b"{"):
        payloads = (line for line in lines if line.strip())
    elif not first or first.startswith((b":", b"data:", b"event:", b"id:", b"retry:")):
        payloads = _event_data(lines)
    else:
        raise Failure("foreign", first.decode("utf-8", "replace"))
    for payload in payloads:
        if payload == b"[DONE]":
            return
        try:
            yield json.loads(payload)
        except (ValueError, RecursionError):
            raise Failure("broken", "an event is not valid JSON") from None


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    # Not httpx's iter_lines, which also splits at U+2028 and the like inside JSON strings.
    line = bytearray()
    for chunk in chunks:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield bytes(line + end).removesuffix(b"\r")
            line.clear()
        line += rest
        check_size(len(line))
    yield bytes(line)


def _event_data(lines: Iterator[bytes]) -> Iterator[bytes]:
    for first in lines:
        # Gemini reports an error amid its events as bare JSON.
        bare = first.startswith(b"{")
        event = takewhile(bool, chain([first], lines))
        data = _joined(event if bare else (line[5:] for line in event if line.startswith(b"data:")))
        if data:
            yield data


def _joined(lines: Iterable[bytes]) -> bytes:
    joined = bytearray()
    for line in lines:
        joined += line + b"\n"
        check_size(len(joined))
    return bytes(joined.strip())
