"""The harness for models too weak to write JSON changes. The model reads each task; the program keeps the rest safe."""

from docedit.harness.small.reply import small_reply

__all__ = ["small_reply"]
