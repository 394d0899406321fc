import sqlite3
from contextlib import closing

import pytest

from docedit.project.index import LinkIndex
from docedit.sites.page import Page
from tests.links.sites import write

PAGES = {f"p{number}.md": f"# Page {number}\n\n[first](p0.md)\n" for number in range(40)}


def inbound(root):
    (first,) = LinkIndex(root).overview([root / "p0.md"])
    assert first.title == "Page 0"
    return len(first.inbound)


def test_only_changed_pages_are_parsed_again(tmp_path, monkeypatch):
    root = write(tmp_path, PAGES | {".gitignore": "built/\n", "built/x.md": "[a](../p0.md)"})
    assert inbound(root) == 39
    write(root, {"p1.md": "# Page 1\n\n[first](p2.md)\n"})
    (root / "p2.md").unlink()
    parsed, parse = [], Page.of
    monkeypatch.setattr(Page, "of", lambda document: parsed.append(document) or parse(document))
    assert (inbound(root), len(parsed)) == (37, 1)
    assert (root / ".docedit/.gitignore").read_text().startswith("/*\n")


@pytest.mark.parametrize(
    "statement", ["PRAGMA user_version = 99", "UPDATE pages SET page = '['", "DROP TABLE pages", ""]
)
def test_an_index_that_cannot_be_used_is_passed_over(tmp_path, statement):
    root = write(tmp_path, PAGES)
    inbound(root)
    with closing(sqlite3.connect(root / ".docedit/links.db", isolation_level=None)) as database:
        assert database.execute("SELECT count(*) FROM pages").fetchone() == (len(PAGES),)
        database.execute(statement)
    if not statement:
        (root / ".docedit/links.db").write_text("no database" * 100)
    assert (inbound(root), inbound(root)) == (39, 39)
