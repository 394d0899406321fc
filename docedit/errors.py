"""Private. Failures that are shown to the user. Each message names the cause and the next step."""

from collections.abc import Iterator
from contextlib import contextmanager


class DoceditError(Exception):
    """The job failed and the file is untouched."""

    exit_status = 1


class UsageError(DoceditError):
    """The command line or a setting is wrong."""

    exit_status = 2


@contextmanager
def naming(file: str) -> Iterator[None]:
    """For work on one of several files: a failure that does not name the file is made to."""
    try:
        yield
    except DoceditError as error:
        if file not in str(error):
            error.args = (f"{file}: {error}",)
        raise
