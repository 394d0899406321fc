"""Work grows in step with the text. Calls are counted, since a time would depend on the machine."""

import cProfile
import pstats

import pytest

from docedit.checks.losses import find_losses
from docedit.checks.revision import Revision
from docedit.markdown.document import Document
from docedit.merger.operations import Operation
from docedit.merger.rebase import Rebase
from docedit.merger.transfer import transfer
from docedit.text.diff import between
from tests.merger.helpers import op, result_of

ENTRY = "- Fix `part_{n}` ([#{n}](https://example.org/old/{n}))\n\n"


def repeated(piece, count):
    return "".join(piece.format(n=number) for number in range(count))


def losses(old, new):
    return find_losses([Revision(Document(old), Document(new), between(old, new))], "fix the typo")[0]


def change_every_address(count):
    old = repeated(ENTRY, count)
    assert len(losses(old, old.replace("/old/", "/new/"))) == 3 * count


def delete_half_a_table(count):
    head, row = "| A | B |\n|---|---|\n", "| `key_{n}` | Waiting takes {n} ms |\n"
    assert losses(head + repeated(row, count), head + repeated(row, count // 2))


def serve_every_marker(count):
    text = repeated("## Part {n}\n\nIt is old{n}x. /@puffin: renew @/\n\n", count)
    changes = (op("replace", f"old{number}x", "new") for number in range(count))
    assert "puffin" not in result_of(text, *changes, asked=True)


def move_many_footnotes(count):
    notes = repeated("Text[^{n}].\n\n[^{n}]: Note.\n\n", count)
    move = Operation(number=1, op="move_section", heading="## A", anchor="", to_file="b.md")
    assert transfer(Document(f"## A\n\n{notes}"), Document(notes.replace("Note", "Other")), move).arriving


def rebase_over_equal_lines(count):
    base = "# Top\n\n" + "## Notes\n\nIt is old.\n\n" * count
    typed = base.replace("Top\n", "Top\n\nTyped.\n")
    assert Rebase(base, typed).carry(between(base, base.replace("old", "new"))).apply(typed).count("new") == count


def calls(job, count):
    with cProfile.Profile() as profile:
        job(count)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize(
    "job", [change_every_address, delete_half_a_table, serve_every_marker, move_many_footnotes, rebase_over_equal_lines]
)
def test_ten_times_the_text_takes_at_most_twelve_times_the_calls(job):
    job(2)  # Patterns are compiled on first use.
    assert calls(job, 500) <= 12 * calls(job, 50)
