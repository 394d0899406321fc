"""The expected ids are the real generators', but for GitBook's. `benchmarks.links.ids` runs those."""

import pytest

from docedit.markdown.document import Document
from docedit.sites.ids import ids_in_style

HEADINGS = ("2. Node.js & more", "`a--b` -- c²", "![Logo](l.png) Café :tada:", "std::vector::push_back", "Use", "Use")


@pytest.mark.parametrize(
    ("style", "ids"),
    [
        ("github", "2-nodejs--more a--b----c -café-tada stdvectorpush_back use use-1"),
        ("docusaurus", "2-nodejs--more a--b----c logo-café-tada stdvectorpush_back use use-1"),
        ("starlight", "2-nodejs--more a--b--c -café-tada stdvectorpush_back use use-1"),
        ("starlight 5", "2-nodejs--more a--b--c -café-tada stdvectorpush_back use use-1"),
        ("vitepress", "_2-node-js-more a-b-c2 cafe std-vector-push-back use use-1"),
        ("mintlify", "2-node-js-&-more a-b-—-c² café-tada stdvectorpush_back use use-2"),
        ("mkdocs", "2-nodejs-more a-b-c2 cafe stdvectorpush_back use use_1"),
        ("pymdownx", "2-nodejs--more a--b----c² café stdvectorpush_back use use_1"),
        ("myst 6", "2-nodejs--more a--b----c² -café-tada stdvectorpush_back use use-1"),
        ("docutils", "node-js-more a-b-c2 cafe-tada std-vector-push-back use id1"),
        ("kramdown", "2-nodejs--more a--b--c -café-tada stdvectorpush_back use use-1"),
        ("pandoc", "node.js-more a--b-c² logo-café-tada stdvectorpush_back use use-1"),
        ("mdbook", "2-nodejs--more a--b--c² café-tada stdvectorpush_back use use-1"),
        ("hugo", "2-nodejs--more a--b--c logo-café-tada stdvectorpush_back use use-1"),
        ("gitbook", "id-2.-node.js-and-more a-b-c2 cafe-tada std-vector-push_back use use-1"),
    ],
)
def test_each_generator_has_its_own_ids(style, ids):
    page = "".join(f"## {heading}\n\n" for heading in HEADINGS)
    assert ids_in_style(Document(page).anchors, style) == ids.split()


@pytest.mark.parametrize(("style", "ids"), [("mkdocs", ["use_1", "use"]), ("myst 1", ["", "use"])])
def test_a_heading_keeps_the_id_that_it_gives_itself(style, ids):
    assert ids_in_style(Document("## Use\n\n## Other {#use}\n").anchors, style) == ids
