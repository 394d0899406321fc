"""After any edit, each block that it did not name has its old kind, text and containers.

The documents are generated with their answers: the generator knows where it put each block.
"""

from itertools import count
from typing import NamedTuple

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from docedit.checks.registry import diagnose
from docedit.markdown.document import Document
from docedit.markdown.structure import Structure
from tests.merger.helpers import merged, op

LEAVES = {
    "paragraph": "Prose about {word} ends here.",
    "heading": "## Title {word}",
    "fence": "```sh\n# {word}\n```",
    "table": "| Name | Use |\n|---|---|\n| {word} | some |",
    "math": "$$\n{word}\n$$",
    "comment": "<!-- {word} -->",
}


class Container(NamedTuple):
    kinds: tuple[str, ...]
    before: str
    prefix: str = ""
    after: str = ""


CONTAINERS = [
    Container(("list", "item"), "- Point.\n\n", "  "),
    Container(("list", "item"), "1. Step.\n\n", "   "),
    Container(("quote",), "", "> "),
    Container(("quote",), "> [!NOTE]\n>\n", "> "),
    Container(("admonition",), '!!! tip "Title"\n\n', "    "),
    Container(("admonition",), '=== "Tab"\n\n', "    "),
    Container(("footnote",), "[^note]: Note.\n\n", "    "),
    Container(("description",), "Term\n:   Meaning.\n\n", "    "),
    Container(("wrapper",), ":::note\n\n", "", "\n\n:::"),
    Container(("wrapper",), "<details>\n\n", "", "\n\n</details>"),
    Container(("wrapper",), "<Steps>\n\n", "", "\n\n</Steps>"),
    Container(("wrapper",), "{{% tab %}}\n\n", "", "\n\n{{% /tab %}}"),
]
trees = st.recursive(
    st.sampled_from([*LEAVES, "paragraph", "heading"]),
    lambda inner: st.tuples(st.sampled_from(CONTAINERS), st.lists(inner, min_size=1, max_size=3)),
    max_leaves=6,
)


class Leaf(NamedTuple):
    word: str
    kind: str
    containers: tuple[str, ...]

    @property
    def text(self):
        return LEAVES[self.kind].format(word=self.word)


def write(nodes, around, numbers, leaves):
    parts = []
    for node in nodes:
        if isinstance(node, str):
            leaves.append(Leaf(f"word{next(numbers)}x", node, around))
            parts.append(leaves[-1].text)
        else:
            container, children = node
            lines = write(children, around + container.kinds, numbers, leaves).split("\n")
            body = "\n".join((container.prefix + line).rstrip() for line in lines)
            parts.append(container.before + body + container.after)
    return "\n\n".join(parts)


@st.composite
def documents(draw, kind="paragraph"):
    """The text, its leaves, and one leaf of this kind."""
    leaves = []
    text = write(draw(st.lists(trees, min_size=1, max_size=4)), (), count(), leaves) + "\n"
    candidates = [leaf for leaf in leaves if leaf.kind == kind]
    assume(candidates)
    return text, leaves, draw(st.sampled_from(candidates))


def found_in(text, word):
    """The leaf that holds the word, and its text without prefixes."""
    _, *containers, block = Structure(text).path_at(text.index(word))
    lines = (line.lstrip("> ") for line in block.span.of(text).split("\n"))
    return Leaf(word, block.kind, tuple(container.kind for container in containers)), "\n".join(lines)


def assert_kept(text, leaves):
    for leaf in leaves:
        assert found_in(text, leaf.word) == (leaf, leaf.text), text


def errors(text):
    return [found.message for found in diagnose(Document(text)) if found.severity == "error"]


@given(documents())
def test_the_tree_is_what_was_generated(document):
    text, leaves, _ = document
    assert_kept(text, leaves)
    assert errors(text) == []


@given(documents(), st.sampled_from(["replace", "insert_after", "insert_before"]))
def test_a_new_paragraph_beside_an_old_one_keeps_every_block_in_its_place(document, name):
    text, leaves, target = document
    new = Leaf("fresh", "paragraph", target.containers)
    content = {
        "replace": f"{new.text}\n\n{target.text}",
        "insert_before": f"{new.text}\n\n",
        "insert_after": f"\n\n{new.text}",
    }[name]
    result = merged(text, op(name, target.text, content))
    assert result.accepted, text
    assert_kept(result.result.text, leaves)
    # At the edge of a container, the new block may be meant to stand inside it or outside.
    *_, container, block = Structure(text).path_at(text.index(target.word))
    if block is not container.children[-1 if name == "insert_after" else 0]:
        assert_kept(result.result.text, [new])


@given(documents("heading"), st.sampled_from(["replace_section", "delete_section"]))
def test_a_section_ends_with_its_container(document, name):
    text, leaves, heading = document
    assume(set(heading.containers) <= {"wrapper", "admonition"} and "[^" not in text)
    block = Structure(text).path_at(text.index(heading.word))[-2]
    outside = [leaf for leaf in leaves if not text.index(heading.word) <= text.index(leaf.word) < block.end]
    result = merged(text, op(name, heading=heading.text, content="Fresh." if name == "replace_section" else None))
    assert result.accepted, text
    assert_kept(result.result.text, outside)
    assert errors(result.result.text) == []


HALVES = ["```", ":::", ":::tip", "</details>", "<Steps>", "<!--", "---", "===", "- a", "> a", "| a |", "**", "    a"]


@settings(max_examples=400)
@given(
    documents(),
    st.sampled_from(["replace", "insert_after", "insert_before"]),
    st.tuples(st.sampled_from(["", "\n", "\n\n"]), st.sampled_from(HALVES), st.sampled_from(["", "\n", "\n\n"])),
)
def test_an_edit_that_would_disturb_another_block_is_refused(document, name, content):
    text, leaves, target = document
    result = merged(text, op(name, target.text, "".join(content)))
    assert_kept(result.result.text, [leaf for leaf in leaves if leaf != target])
    assert errors(result.result.text) == []
