"""The block in small.md that tells a reader what the other tiers hold and cost."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from docedit.memory.sessions.conversations import Activity, commonest, topic_counts
from docedit.text.regex import lazy_regex

Manifest = dict[str, dict[str, Any]]

TIERS = ("small", "medium", "large")
BYTES_PER_TOKEN = 4
_RECENT_SESSIONS = 5
_MOST_RECENT_TOPICS = 10
_MOST_TOPICS = 40
_NOT_TEXT_IN_YAML = lazy_regex(r"(?:on|off|yes|no|true|false|null)$|\d|.*[^\w-]")


class FileStatus(NamedTuple):
    size: int
    modified: float


def manifest_of(history: Activity, files: Mapping[str, FileStatus]) -> Manifest:
    # The latest session first, so that older ones cannot crowd it out.
    recent = commonest(topic_counts(history.latest[:1]), 3)
    recent += commonest(topic_counts(history.latest[:_RECENT_SESSIONS]), _MOST_RECENT_TOPICS)
    recent = list(dict.fromkeys(recent))[:_MOST_RECENT_TOPICS]
    return {
        "tokens": {name: files[name].size // BYTES_PER_TOKEN for name in TIERS},
        "updated": {name: moment(files[name].modified) for name in TIERS},
        "topics": {
            "recent": recent,
            "all": list(dict.fromkeys([*recent, *commonest(history.topics, _MOST_TOPICS)]))[:_MOST_TOPICS],
        },
        "sessions": {"total": history.total, "this_week": history.this_week, "pending_inbox": history.total_waiting},
    }


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(int(seconds)).isoformat()


def rounded(tokens: int) -> str:
    if tokens < 1000:
        return str(tokens)
    size, unit = (tokens / 1e6, "M") if tokens >= 999_500 else (tokens / 1e3, "k")
    return f"{size:.1f}{unit}" if size < 9.95 else f"{size:.0f}{unit}"


def manifest_block(manifest: Manifest) -> str:
    lines = ["<!--MANIFEST"]
    for group, fields in manifest.items():
        lines += [f"{group}:", *(f"  {name}: {_yaml(value)}" for name, value in fields.items())]
    return "\n".join([*lines, "-->"])


def _yaml(value: object) -> str:
    if not isinstance(value, list):
        return str(value)
    # A topic is made of letters, digits and hyphens, so quotes around it need no escapes.
    topics = (f'"{topic}"' if _NOT_TEXT_IN_YAML.match(topic) else topic for topic in value)
    return f"[{', '.join(topics)}]"
