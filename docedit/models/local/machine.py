"""How much memory this machine has."""

from contextlib import suppress
from pathlib import Path

# A container's limit, in versions 2 and 1 of Linux's control groups.
_LIMIT_FILES = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def total_memory() -> int:
    """In bytes. 0 where the embedded model's libraries are not installed."""
    try:
        import psutil
    except ImportError:
        return 0
    sizes = [psutil.virtual_memory().total]
    for file in _LIMIT_FILES:
        with suppress(OSError, ValueError):
            sizes.append(int(file.read_text("ascii")))
    return int(min(sizes))
