"""The harness for models too weak to write JSON changes: route each task, then rewrite one passage under guards."""

from docedit.harness.small.reply import small_reply

__all__ = ["small_reply"]
