"""Where the tiers are, and what they cost."""

from pathlib import Path

from docedit.memory.store import Store

FORMAT_VERSION = 1
TIERS = ("small", "medium", "large")
BYTES_PER_TOKEN = 4


def tier_path(store: Store, name: str) -> Path:
    """Refuses a link, through which a clone could have any file sent to a model."""
    return store.folder(f"{name}.md")


def rounded(tokens: int) -> str:
    if tokens < 1000:
        return str(tokens)
    size, unit = (tokens / 1e6, "M") if tokens >= 999_500 else (tokens / 1e3, "k")
    return f"{size:.{int(size < 9.95)}f}{unit}"
