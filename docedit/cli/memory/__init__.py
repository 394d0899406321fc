"""Private. The `memory` commands."""

import click

from docedit.cli.group import SectionedGroup
from docedit.cli.memory import imports, items, projects, review, save

# The headings of `--help`, and the commands under each.
_SECTIONS = {
    "Everyday": (items.add, items.list_items, items.search, save.save, items.forget),
    "Read and correct": (items.show, items.edit, items.restore, projects.load),
    "Decide": (review.review, review.conflicts, review.patterns),
    "Import sessions": (imports.import_sessions, imports.sort, imports.schedule),
    "Projects": (projects.init, projects.status, projects.promote),
    "Clean up": (save.maintain, items.clear, items.erase),
}


@click.group(
    cls=SectionedGroup,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    sections={heading: [command.name for command in commands] for heading, commands in _SECTIONS.items()},
)
def memory() -> None:
    """Look after what docedit remembers about the project in this folder."""
