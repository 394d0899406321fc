"""Private. Failures that are shown to the user. Each message names the cause and the next step."""


class DoceditError(Exception):
    """The job failed and the file is untouched."""

    exit_status = 1


class UsageError(DoceditError):
    """The command line or a setting is wrong."""

    exit_status = 2
