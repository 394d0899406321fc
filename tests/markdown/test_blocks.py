"""The block tree: what each dialect's blocks are taken for, and that plain CommonMark reads as marko reads it."""

import marko
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docedit import apply_reply, find_markers
from docedit.markdown.anchors import heading_id, ids
from docedit.markdown.blocks import MOST_NESTING, TooDeepError
from docedit.markdown.inline import code_spans
from docedit.markdown.structure import Structure
from docedit.text.changeset import Span
from tests.merger.helpers import op, reply


def outline(block):
    return " ".join(child.kind if child.is_leaf else f"{child.kind}({outline(child)})" for child in block.children)


@pytest.mark.parametrize(
    ("suffix", "text", "expected"),
    [
        (".md", "- a\n  - b\n\n  c\n- d\n", "list(item(paragraph list(item(paragraph)) paragraph) item(paragraph))"),
        (".md", "> a\nlazy\n\nb\n", "quote(paragraph) paragraph"),
        (".md", "> > a\n> >\n> b\n", "quote(quote(paragraph) paragraph)"),
        (".md", "> ```\n> a\nb\n", "quote(fence) paragraph"),
        (".md", "> [!NOTE]\n> Mind it.\n", "quote(opening paragraph)"),
        (".md", "> [!faq]- Why?\n> - So.\n", "quote(opening list(item(paragraph)))"),
        (".md", "Intro\n| a |\n|---|\n| 1 |\n", "paragraph table"),
        (".md", "[^n]: One.\n\n    Two.\n\n[x]: /y\n", "footnote(paragraph paragraph) definition"),
        (".md", "[x]:\n/y\n\n[z]:\n# T\n", "definition paragraph heading"),
        (".md", "Term\n:   Meaning.\n", "paragraph description(paragraph)"),
        (".md", '!!! tip "T"\n\n    Prose.\n\n        code\n', "admonition(opening paragraph indented code)"),
        (".md", '=== "A"\n\n\tProse.\n', "admonition(opening paragraph)"),
        (".md", "Text\n\n    code\n", "paragraph indented code"),
        (".md", "::::tabs\n:::tip\nA\n:::\n::::\n", "wrapper(opening wrapper(opening paragraph closing) closing)"),
        (".md", "```{note}\n:class: x\n\nProse.\n```\n", "wrapper(opening options paragraph closing)"),
        (".md", "```{code-block} py\nx\n```\n\n:::{math}\nx\n:::\n", "fence fence"),
        (".qmd", "```{r}\nx\n```\n\n::: {.aside}\nA\n:::\n", "fence wrapper(opening paragraph closing)"),
        (".md", ":::{note}\n<div>\nA\n</div>\n:::\n\n# T\n", "wrapper(opening html closing) heading"),
        (".md", "<details>\n\nA\n\n</details>\n", "wrapper(opening paragraph closing)"),
        (".mdx", "import A from 'a'\n\n<A>\n    Prose.\n</A>\n", "script wrapper(opening paragraph closing)"),
        (".mdx", "{/* one\n\ntwo */}\n\n{1 + 1}\n", "comment script"),
        (".md", "{{% tip %}}\nA\n{{% /tip %}}\n", "wrapper(opening paragraph closing)"),
        (".md", "{% if a %}\nA\n{% else %}\nB\n{% endif %}\n", "wrapper(opening paragraph tag paragraph closing)"),
        (".md", "{% highlight sh %}\n# no heading\n{% endhighlight %}\n", "fence"),
        (".md", "%%\n# hidden\n%%\n\n$$\n# x\n$$\n", "comment math"),
        (".md", "+++\na = 1\n+++\n(top)=\n# T\n", "front matter label heading"),
    ],
)
def test_blocks(suffix, text, expected):
    assert outline(Structure(text, suffix).root) == expected


MARKO_KINDS = {"SetextHeading": "heading", "FencedCode": "fence", "CodeBlock": "indented code", "ThematicBreak": "rule"}
CONTAINERS = {"List": "list", "ListItem": "item", "Quote": "quote"}


def marko_outline(element):
    children = ((child, type(child).__name__) for child in element.children)
    return " ".join(
        f"{CONTAINERS[name]}({marko_outline(child)})" if name in CONTAINERS else MARKO_KINDS.get(name, name.lower())
        for child, name in children
        if name != "BlankLine"
    )


lines = st.tuples(
    st.sampled_from(["", "", "> ", "- ", "1. ", "  ", "> > ", "> - "]),
    st.sampled_from(["word", "word", "*word*", "# Title", "___"]),
).map("".join)


@given(st.lists(lines | st.just(""), max_size=7))
def test_commonmark_reads_as_marko_reads_it(lines):
    text = "\n".join(["Start.", "", *lines, ""])
    assert outline(Structure(text).root) == marko_outline(marko.parse(text))


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("a `b` c ``d ` e`` f", ["`b`", "``d ` e``"]),
        ("``open `b` and `c`", ["`b`", "`c`"]),
        (r"\`no `yes\` \\`too`", [r"`yes\`", "`too`"]),
        (r"\``a`", ["`a`"]),
    ],
)
def test_code_spans(text, code):
    assert [span.of(text) for span in code_spans(text, Span(0, len(text)))] == code


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("हिन्दी भाषा", "हिन्दी-भाषा"),
        ("Salt &amp; pepper", "salt--pepper"),
        ("_Soft_ and `hard_case`", "soft-and-hard_case"),
        ("Press <kbd>Tab</kbd>", "press-tab"),
        ("See [the guide][g] or [this](x.md)", "see-the-guide-or-this"),
        ("Any words {#own-id}", "own-id"),
    ],
)
def test_a_heading_id_comes_from_the_rendered_text(title, expected):
    assert heading_id(title) == expected


def test_the_ids_of_a_page():
    text = '# A\n\n<a id="old"></a>\n\n(label)=\n## A\n\n```\n# B\n<a id="no">\n```\n'
    assert ids(Structure(text)) == {"a", "a-1", "old", "label"}


@pytest.mark.parametrize(
    ("name", "text", "live"),
    [
        ("a.md", '=== "Tab"\n\n    Words. /@puffin: x @/\n', True),
        ("a.md", '=== "Tab"\n\n        code /@puffin: x @/\n', False),
        ("a.md", "```{tip}\n/@puffin: x @/\n```\n", True),
        ("a.md", "```{code-cell}\n/@puffin: x @/\n```\n", False),
        ("a.mdx", "Words.\n\n    /@puffin: x @/\n", True),
        ("a.md", "Words.\n\n    /@puffin: x @/\n", False),
        ("a.md", "[^1]: One.\n\n    Two. /@puffin: x @/\n", True),
    ],
)
def test_markers_are_live_wherever_prose_is(name, text, live):
    assert bool(find_markers(text, name=name)) == live


@pytest.mark.parametrize("opener", ["> ", "- ", ":::a\n", "<Box>\n"])
def test_nesting_past_the_limit_is_refused_by_name(opener):
    def nested(depth):
        closer = {":::a\n": ":::\n", "<Box>\n": "</Box>\n"}.get(opener, "")
        return f"{opener * depth}deep\n{closer * depth}"

    assert apply_reply(nested(MOST_NESTING), reply(op("replace", "deep", "low"))).applied
    with pytest.raises(TooDeepError, match=f"more than {MOST_NESTING} deep"):
        _ = Structure(nested(5000)).root
    result = apply_reply(nested(5000), reply(op("replace", "deep", "low")))
    assert (result.applied, result.problems[0].kind) == (False, "too deep")
