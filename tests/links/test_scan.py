import random

import pytest

from docedit.markdown.document import Document
from docedit.markdown.links import may_affect_links
from docedit.sites.ids import ids_in_style
from docedit.sites.page import Page
from docedit.text.changeset import ChangeSet, Edit


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ('[a](a.md) ![b](b.png "t") [c](<c d.md#x>) [e](e_(1).md)', ["a.md", "b.png", "c d.md#x", "e_(1).md"]),
        ("[![a](a.png)](b.md) [`c]`](c.md) [d\ne](\n d.md\n)", ["a.png", "b.md", "c.md", "d.md"]),
        ("[a](my page.md) [b](no link at all)", ["my page.md"]),
        ("[a]: a.md 'title'\n[b]:\n  <b c.md>\n[^n]: note.md\n\n[TODO]: not a link", ["a.md", "b c.md"]),
        ("<a href=\"a.md\">a</a> <img srcset='b.png 1x, c.png 2x' src=d.png>", ["a.md", "b.png", "c.png", "d.png"]),
        (
            "[[A]] ![[b.png|100]] [[C#D|e]] [[TOC]] [[1]](f.md)\n\n|x|\n|-|\n|[[G\\|h]]|",
            ["A", "b.png", "C#D", "f.md", "G"],
        ),
        ("{doc}`a` {doc}`B <../b>` {ref}`c` <project:d.md#e>", ["a", "../b", "c", "project:d.md#e"]),
        (
            "```{toctree}\n:hidden:\n\na\nTitle <b/c.md>\nself\nd/*\n```\n\n```{figure} e.png\n```",
            ["a", "b/c.md", "d/*", "e.png"],
        ),
        ("```{csv-table} T\n:header: a\n:file: a.csv\n```\n\n````\n```{raw} html\n:file: b.html\n```\n````", ["a.csv"]),
        (":::{card}\n:link: a/b\n:link-type: doc\n:::", ["a/b"]),
        ("```{eval-rst}\n.. figure:: a.png\n   :name: b\n```", ["a.png"]),
        ("import A from './a.mdx';\nimport B from 'b';\n\nText from './c'", ["./a.mdx"]),
        ("!!! note\n\n    [a](a.md)\n\n> - [b](b.md)", ["a.md", "b.md"]),
        ("`[a](a.md)` \\[b](b.md) c](c.md) <!-- [d](d.md) --> <code>[e](e.md)</code>", []),
        ("```\n[a](a.md) [[b]]\n```\n\n    [c](c.md)\n\n````\n```{figure} d.png\n```\n````", []),
        ("/@puffin: see [a](a.md) @/ [b](b.md)", ["b.md"]),
    ],
)
def test_links_are_found_outside_code(text, addresses):
    document = Document(text)
    links = Page.of(document).links
    assert [link.address for link in links] == addresses
    assert [link.span.of(document.clean) for link in links] == addresses


@pytest.mark.parametrize(
    ("style", "ids"),
    [
        ("github", ["café--tea", "café--tea-1", "own", "x_y-z"]),
        ("mkdocs", ["cafe-tea", "cafe-tea_1", "own", "x_y-z"]),
        ("pymdownx", ["café--tea", "café--tea_1", "own", "x_y-z"]),
    ],
)
def test_each_generator_gives_its_own_ids(style, ids):
    page = Page.of(Document("# Café & tea\n\n## Café & tea /@puffin: x @/\n\n## A {#own}\n\n`x_y` *z*\n---\n"))
    assert ids_in_style(page.anchors, style) == ids


def test_an_edit_that_is_not_scanned_changes_no_link_and_no_anchor():
    parts = ["[a](b.md)", "[a](b c.md 'd')", "[![a](b.png)](c.md)", "[a][b]", "[^a]", "[[a#b]]", "\n\n[b]: c.md\n\n"]
    parts += ["<a href='a'>", "\n\n## a\n\n", "a", "b", " ", " ", "`", "\\", "(", ")", "[", "]"]
    chance, skipped = random.Random(1), 0

    def found(text):
        page = Page.of(Document(text))
        return [(link.kind, link.address) for link in page.links], page.headings and page.id_of(0, "github")

    for _ in range(5000):
        before = "Text " + "".join(chance.choices(parts, k=6))
        start = chance.randrange(1, len(before))
        end = min(len(before), start + chance.randrange(4))
        changes = ChangeSet.of(before, [Edit(start, end, chance.choice(["", "x", " ", *parts]))])
        after = changes.apply(before)
        if "\n" not in before[start:end] + after[start:][:20] and not may_affect_links(before, after, changes):
            skipped += 1
            assert found(before) == found(after), (before, after)
    assert skipped > 100
