"""Properties of the public API, on seeded random documents and replies."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docedit
from docedit.merger.operations import FIELDS, FILE_OPS
from tests.merger.helpers import merged, op, reply

PIECES = [
    *(
        "alpha",
        "beta",
        "Gamma",
        "語",
        "é",
        "12",
        " ",
        " ",
        "\n",
        "\n\n",
        "\r\n",
        "\t",
        ".",
        ",",
        "`",
        "**",
        "\\n",
        "’",
        "|",
    ),
    *("# ", "- ", "1. ", "> ", "```", "---", "[a](b)", "<!--", "-->", "/@puffin: x @/", "/@puffin:", "@/", "\ufeff"),
]
soup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@st.composite
def any_operation(draw, text):
    def quote():
        start = draw(st.integers(0, len(text)))
        exact = text[start : start + draw(st.integers(1, 30))]
        return draw(st.sampled_from([exact, exact.upper(), " ".join(exact.split()), exact.replace("a", "e", 1)]))

    name, find = draw(st.sampled_from(sorted(FIELDS.keys() - FILE_OPS))), quote()
    content = draw(st.one_of(soup, soup.map(lambda more: find[:5] + more + find[8:])))
    position, marker = draw(st.sampled_from(["before", "after"])), draw(st.sampled_from([None, 1, 2]))
    more = (
        {"until": quote(), "heading": quote() or "a", "anchor": quote() or "a"}
        if name not in ("replace", "delete")
        else {}
    )
    return op(name, find, content, position=position, marker=marker, **more)


@settings(max_examples=400)
@given(soup, st.data())
def test_no_reply_raises_and_a_refusal_leaves_the_text_equal(text, data):
    result = docedit.apply_reply(text, reply(*data.draw(st.lists(any_operation(text), min_size=1, max_size=3))))
    assert result.applied == (result.text != text)
    assert result.changes if result.applied else result.problems


@given(st.data(), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]))
def test_independent_changes_commute_and_touch_nothing_else(data, ending, bom):
    lines = [f"It’s line  w{number}x of the\xa0text " for number in range(8)]
    chosen = data.draw(st.lists(st.integers(0, 7), min_size=1, unique=True))
    quotes = {number: f"It's line w{number}x of the text" for number in chosen}
    operations = [op("replace", quote, quote.replace("line", "row")) for quote in quotes.values()]
    expected = [line.replace("line", "row") if number in chosen else line for number, line in enumerate(lines)]
    result = merged(bom + ending.join(lines), *data.draw(st.permutations(operations)))
    assert result.result.source.raw == bom + ending.join(expected)
    for change in result.applied:
        assert change.revert.apply(result.result.text).count("row") == len(chosen) - 1


def test_the_public_api():
    assert {"apply_reply", "find_markers"} <= set(docedit.__all__)
    text = "\ufeffa\r\n/@puffin: go @/\r\n"
    assert docedit.find_markers(text) == [docedit.Marker("go", 2)]
    result = docedit.apply_reply(text, reply(op("replace", "a", "b")))
    assert result == docedit.MergeResult(True, text.replace("a", "b"), [docedit.Change(1, "replace", 1, "exact")], [])
    assert "Why?" in str(docedit.apply_reply(text, "Why?").problems[0])


@pytest.mark.parametrize(
    ("text", "bad", "limit"),
    [
        ("a", "x" * 10_000_001, "10,000,000 characters"),
        ("a", reply(*(op("delete", f"w{number}") for number in range(1001))), "1,000 changes"),
        ("a", '{"changes": ' + "[" * 100_000, "nests too deeply"),
        ("a", reply(op("replace", "a", "> " * 100 + "```")), "40 deep"),
    ],
    ids=["long", "many", "deep JSON", "deep Markdown"],
)
def test_limits_are_stated_in_the_refusal(text, bad, limit):
    assert limit in str(docedit.apply_reply(text, bad).problems[0])
