"""The embedded model: a GGUF file run in this process by llama.cpp."""

from docedit.models.base import Model, Options
from docedit.models.local.model import LocalModel
from docedit.models.local.weights import parse_source

__all__ = ["load"]


def load(source: str | None, options: Options) -> Model:
    """`source` is None, a name, `PATH.gguf` or `OWNER/REPO/FILE.gguf`. Nothing is fetched or loaded until needed."""
    return LocalModel("local" if source is None else f"local:{source}", parse_source(source), options)
