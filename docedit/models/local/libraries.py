"""The embedded model's libraries are slow to import and absent on some platforms."""

from collections.abc import Iterator
from contextlib import contextmanager

from docedit.models.base import ModelError


@contextmanager
def required() -> Iterator[None]:
    """Wraps their imports."""
    try:
        yield
    except ImportError as error:
        raise ModelError(
            f"The embedded model cannot run here: {error}. It needs the Python packages xllamacpp, gguf, numpy and "
            "huggingface-hub, and on Linux the system's libgomp (`apt install libgomp1`). "
            "Install what is missing, or name another model with --model."
        ) from error
