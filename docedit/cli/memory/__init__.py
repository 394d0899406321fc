"""Private. The `memory` commands."""

import click

from docedit.cli.memory import forget, imports, items, patterns, projects, review, save


@click.group(
    commands=[
        *(items.add, items.edit, items.restore, items.list_items, items.show, items.search),
        *(forget.forget, forget.clear, forget.erase),
        *(save.save, save.maintain, review.review, review.conflicts, patterns.patterns),
        *(projects.init, projects.promote, projects.status, projects.load),
        *(imports.import_sessions, imports.sort, imports.schedule),
    ]
)
def memory() -> None:
    """Look after what docedit remembers about the project in this folder."""
