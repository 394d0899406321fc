"""The block in small.md that tells a reader what the other tiers hold and cost."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from docedit.memory.catalog import DAY
from docedit.memory.conversations import Conversation, leading_topics
from docedit.memory.store import Store
from docedit.memory.tiers.files import BYTES_PER_TOKEN, TIERS, tier_path

Manifest = dict[str, dict[str, Any]]

_RECENT_SESSIONS = 5
_MOST_RECENT_TOPICS = 10
_MOST_TOPICS = 40
_NOT_TEXT_IN_YAML = re.compile(r"(?:on|off|yes|no|true|false|null)$|\d|.*[^\w-]")


def manifest_of(store: Store, history: Sequence[Conversation]) -> Manifest:
    """True of the files as they are now."""
    files = {name: path.stat() for name in TIERS if (path := tier_path(store, name)).exists()}
    # The latest session first, so that older ones cannot crowd it out.
    recent = [*leading_topics(history[:1], 3), *leading_topics(history[:_RECENT_SESSIONS], _MOST_RECENT_TOPICS)]
    recent = list(dict.fromkeys(recent))[:_MOST_RECENT_TOPICS]
    return {
        "tokens": {name: files[name].st_size // BYTES_PER_TOKEN if name in files else 0 for name in TIERS},
        "updated": {name: moment(files[name].st_mtime if name in files else store.now) for name in TIERS},
        "topics": {
            "recent": recent,
            "all": list(dict.fromkeys([*recent, *leading_topics(history, _MOST_TOPICS)]))[:_MOST_TOPICS],
        },
        "sessions": {
            "total": len(history),
            "this_week": sum(store.now - one.time <= 7 * DAY for one in history),
            "pending_inbox": sum(one.waiting for one in history),
        },
    }


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(int(seconds)).isoformat()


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
