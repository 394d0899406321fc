"""Private. The `memory` commands."""

import click

from docedit.cli.memory import (
    browsing,
    changing,
    importing,
    learning,
    loading,
    maintaining,
    patterns,
    projects,
    scheduling,
)


@click.group()
def memory() -> None:
    """Look after what docedit remembers about the project in this folder."""


for _command in (
    changing.add,
    changing.edit,
    changing.forget,
    changing.clear,
    browsing.list_items,
    browsing.show,
    browsing.search,
    projects.init,
    projects.promote,
    projects.status,
    loading.load,
    patterns.patterns,
    importing.import_sessions,
    importing.sort,
    learning.save,
    learning.review,
    learning.conflicts,
    maintaining.maintain,
    scheduling.schedule,
):
    memory.add_command(_command)
