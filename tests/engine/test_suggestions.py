"""Suggestions: how they are written and read, and the two laws."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docedit import find_markers
from docedit.engine.markers import inspect, with_tasks
from docedit.engine.suggesting import suggested
from docedit.engine.suggestions import Decisions, suggestions_in
from docedit.engine.workspace import Workspace
from docedit.errors import DoceditError
from docedit.job import Job
from docedit.markdown.document import Document
from docedit.proposals.proposal import Proposal
from tests.merger.helpers import op, refusal_of, reply, result_of
from tests.merger.test_structure_law import HALVES, documents


def proposal_for(text, *operations, name="spec.md"):
    path = Path(name)
    file = with_tasks(inspect(path, Document(text, path.suffix), Job()), None, "document")
    return Proposal(kind="apply", files=(file,)).with_text(reply(*operations))


def settle(raw, accept):
    document = Document(raw)
    return document.source.to_raw(document.settling(accept)).apply(raw)


def suggest(text, *operations, **options):
    """Every example on a text without suggestions also proves the laws."""
    proposal = proposal_for(text, *operations, **options)
    assert not proposal.refused, proposal.problems
    result = suggested(proposal).edits[0].after
    assert settle(result, accept=True) == settle(proposal.edits[0].after, accept=True)
    assert settle(result, accept=False) == settle(text, accept=False)
    return result


def kinds(text):
    return [suggestion.kind for suggestion in suggestions_in(Document(text))]


@pytest.mark.parametrize(
    ("text", "operation", "expected"),
    [
        ("It boils fsat now.", op("replace", "boils fsat now", "boils fast now"), "It boils {~~fsat~>fast~~} now."),
        ("It is 1.5 kg.", op("replace", "1.5 kg", "1.7 kg", reason="Weighed"), "It is {~~1.5~>1.7~~}{>>Weighed<<} kg."),
        ("A kettle.", op("insert_after", "kettle", "s"), "A {~~kettle~>kettles~~}."),
        ("It is very hot.", op("delete", "very "), "It is {--very --}hot."),
        ("Run `boil -a` now.", op("replace", "-a", "-b"), "Run {~~`boil -a`~>`boil -b`~~} now."),
        ("A\n\n```\nx y\n```\n\nB", op("replace", "x y", "x z"), "A\n\n```\nx {~~y~>z~~}{>>(in code)<<}\n```\n\nB"),
        ("A\n\n    x y\n    z\n", op("replace", "x", "w"), "A\n\n    {~~x~>w~~}{>>(in code)<<} y\n    z\n"),
        ("> ```\n> x\n> ```\n", op("insert_after", "x", "\ny"), "> ```\n> x{++\n> y++}{>>(in code)<<}\n> ```\n"),
        ("A\n\n```\nx\n```\n\nB", op("replace", "```\nx", "```c\nx"), "A\n{~~\n```\nx\n```\n~>\n```c\nx\n```\n~~}\nB"),
        ("Use gem here.", op("replace", "gem", "~> 2"), "Use {--gem--}{++~> 2++} here."),
        ("---\ntitle: Old\n---\n", op("replace", "Old", "New"), "---\ntitle: {~~Old~>New~~}\n---\n"),
        ("- a\n- c\n", op("insert_before", "- c", "- b\n"), "- a{++\n- b++}\n- c\n"),
        ("\ufeffOne.\r\n", op("insert_after", "One.", "\n\nTwo."), "\ufeffOne.{++\r\n\r\nTwo.++}\r\n"),
        (
            "Hot.",
            op("replace", "Hot", "Warm", reason="a <<} | /@puffin: b"),
            r"{~~Hot~>Warm~~}{>>a << } \| / @puffin: b<<}.",
        ),
    ],
)
def test_how_a_change_is_written(text, operation, expected):
    assert suggest(text, operation) == expected


@settings(max_examples=150)
@given(
    st.sampled_from(["paragraph", "fence", "table", "heading"]).flatmap(documents),
    st.sampled_from(["replace", "insert_after", "insert_before", "delete"]),
    st.lists(st.sampled_from([*HALVES, " new", "`c`", "\n", "\n\n", "~>", "\n\n```\nx\n```\n"]), max_size=3),
    st.sampled_from(["\n", "\r\n"]),
)
def test_accepting_all_gives_the_edit_and_rejecting_all_the_text_before(document, name, content, ending):
    text, _, target = document
    text = f"Top. /@puffin: go @/\n\n{text}".replace("\n", ending)
    operation = op(name, target.word, "".join(content))
    if proposal_for(text, operation).numbers:
        assert not find_markers(suggest(text, operation))


def test_changes_that_depend_on_each_other_share_a_number():
    text = "## A\n\nOne.\n\n## B\n\nTwo.\n"
    assert kinds(suggest(text, op("move_section", heading="## B", anchor="## A", position="before"))) == ["move"]
    wrapping = op("insert_before", "One.", "<details>\n\n"), op("insert_after", "Two.", "\n\n</details>")
    assert kinds(suggest(text, *wrapping)) == ["insertion"]
    assert kinds(suggest("1. A\n2. B\n", op("replace", "2. B", "2. N\n3. B"))) in (["insertion"], ["substitution"])
    assert len(kinds(suggest("A red and big pot.", op("replace", "A red and big pot", "A blue and big pan")))) == 2


def test_a_column_and_a_footnote_go_whole_but_neighbouring_code_blocks_do_not():
    column = [op("replace", f"| {cell} |", f"| {cell} | {new} |") for cell, new in (("a", "b"), ("-", "-"), ("c", "d"))]
    assert len(kinds(suggest("| a |\n| - |\n| c |\n", *column))) == 1
    assert (
        len(kinds(suggest("Hot.\n\nEnd.\n", op("insert_after", "Hot.", "[^a]"), op("append", content="[^a]: So."))))
        == 1
    )
    blocks = "A\n\n```\none\n```\n\n```\ntwo\n```\n"
    assert len(kinds(suggest(blocks, op("replace", "one", "x"), op("replace", "two", "y")))) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Hot.{++[^a]++}\n\n{++[^a]: So.++}\n", "a link to [^a] leads nowhere"),
        ("{++**++}Hot.{++**++}\n", "`**` lacks its other half"),
    ],
)
def test_a_choice_that_breaks_something_is_warned_of(tmp_path, text, message):
    (path := tmp_path / "spec.md").write_text(text)
    (outcome,) = Workspace().suggestions.settle([Decisions(path, Document(text), {2: False})], Job())
    assert [(problem.severity, problem.message) for problem in outcome.problems] == [("warning", message)]


def test_a_comment_leaves_a_heading_and_a_link_what_they_are():
    remarks = op("comment", "# Lid", "Vague"), op("comment", "[this]", "Which?")
    expected = "# {==Lid==}{>>Vague<<}\n\nSee {==[this](a.md)==}{>>Which?<<}.\n"
    assert result_of("# Lid\n\nSee [this](a.md).\n", *remarks) == expected


def test_a_marker_goes_and_comes_back_with_its_change():
    result = suggest("It is hto. /@puffin: fix @/\n", op("replace", "hto", "hot"))
    assert kinds(result) == ["substitution"]
    assert find_markers(result) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{--a--}{++b++} {~~c~>d~~}{>>why<<} {==e==}{>>hm<<} {>>so<<}", ["substitution"] * 2 + ["comment"] * 2),
        ("{++Mind the steam.++} A. {--Mind the steam.--}", ["move"]),
        ("`{++a++}` and `{++` or `++}`\n\n```\n{--b--}\n```\n\n    {++c++}\n", []),
        ("{--```\nold\n```--}\n\n{++a++}\n", ["deletion", "insertion"]),
        ("$a^{++} + b^{++}$ /@puffin: what is {++ for? @/", []),
    ],
)
def test_marks_typed_by_hand(text, expected):
    assert kinds(text) == expected
    assert Document(text).half_typed == []


@pytest.mark.parametrize("text", ["A.\n{++open", "A.\n{~~no arrow~~}", "A.\n{++one {++two++}"])
def test_a_half_typed_suggestion_is_named_with_its_line(text):
    with pytest.raises(DoceditError, match="suggestion on line 2"):
        suggest(text, op("replace", "A.", "B."))


def test_text_that_no_mark_can_hold():
    with pytest.raises(DoceditError, match="CriticMarkup cannot hold the"):
        suggest("Keep.\n", op("replace", "Keep.", "Write ~> --} or ++} or ~~} so."))


def test_a_comment_changes_no_text():
    remark = op("comment", "-a", "Which?")
    assert result_of("Run `boil -a` now.", remark) == "Run {==`boil -a`==}{>>Which?<<} now."
    assert suggest("It is hot.", op("comment", "hot", "How?"), op("replace", "It", "Tea")) == (
        "{~~It~>Tea~~} is {==hot==}{>>How?<<}."
    )


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        (op("replace", "{==hot==}{>>How?<<}", "boiling"), "It is {~~hot~>boiling~~}."),
        (op("replace", "hot", "boiling"), "It is {~~hot~>boiling~~}{>>How?<<}."),
    ],
)
def test_answering_a_comment_nests_nothing(operation, expected):
    assert suggest("It is {==hot==}{>>How?<<}.", operation) == expected


def test_an_open_suggestion_is_left_whole():
    text = "It is {~~hot~>very warm~~}. A warm pot.\n"
    for operation in (op("replace", "very warm", "cold"), op("delete", "It is {~~hot~>very warm~~}. ")):
        assert refusal_of(text, operation).kind == "suggestion"
    assert suggest(text, op("replace_all", "warm", "cold")) == "It is {~~hot~>very warm~~}. A {~~warm~>cold~~} pot.\n"


def test_what_is_validated_is_the_accepted_text():
    text = "---\ntitle: {~~A~>B~~}\ntags: [a]\n---\n"
    assert refusal_of(text, op("replace", "[a]", "[a")).kind == "front matter"


def test_hundreds_of_groups_have_different_names():
    text = "".join(f"Row {n} is p{n} and q{n}.\n\n" for n in range(400))
    result = suggest(text, *(op("replace", f"p{n} and q{n}.", f"*p{n} and q{n}*.") for n in range(400)))
    assert [len(suggestion.marks) for suggestion in suggestions_in(Document(result))] == [2] * 400


def test_a_change_in_an_html_code_element_takes_the_element_whole():
    assert suggest("Run <code>a b</code>.", op("replace", "a b", "a c")) == (
        "Run {~~<code>a b</code>~><code>a c</code>~~}."
    )


def test_a_verdict_lands_beside_typing(tmp_path):
    (path := tmp_path / "spec.md").write_text("Typed.\n\nA {++big ++}pot.\n")
    Workspace().suggestions.settle([Decisions(path, Document("A {++big ++}pot.\n"), {1: True})], Job())
    assert path.read_text() == "Typed.\n\nA big pot.\n"


SETTINGS = "".join(f"key{number}: on\n" for number in range(70))
LONG_CODE = f"Set it:\n\n```yaml\n{SETTINGS}sample: {{++x++}}\n```\n\nDone.\n"


@pytest.mark.parametrize(
    ("operation", "marked", "line", "reason"),
    [
        (
            op("replace", "key64: on", "key64: off", reason="So"),
            "key64: {~~on~>off~~}{>>So (in code)<<}\n",
            68,
            "So",
        ),
        (op("insert_after", "key9: on", "\nnew: 1"), "key9: on{++\nnew: 1++}{>>(in code)<<}\n", 13, ""),
        (op("comment", "key64", "Why?"), "\n{==key64==}{>>Why? (in code)<<}: on", 68, "Why?"),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_code_block_is_marked_at_the_line_itself(operation, marked, line, reason, ending):
    result = Document(suggest(LONG_CODE.replace("\n", ending), operation))
    assert marked in result.text
    assert result.text.count("key3:") == 1
    assert [(found.line, found.reason) for found in suggestions_in(result)] == [(line, reason)]


@pytest.mark.parametrize("operation", [op("replace", "```yaml", "```toml"), op("replace", "key64: on", "key64: ~> 2")])
def test_a_code_block_is_marked_whole_where_a_mark_in_it_would_not_do(operation):
    assert suggest(f"Set it:\n\n```yaml\n{SETTINGS}```\n\nDone.\n", operation).count("key3:") == 2


def test_two_reasons_for_one_suggestion_stay_apart():
    operations = op("replace", "tin", "steel", reason="Wrong metal"), op("replace", "lid", "cap", reason="Our term")
    assert "{>>Wrong metal / Our term<<}" in suggest("A tin lid.", *operations)
