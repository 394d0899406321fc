"""Misquoted context stays as the author wrote it, and a quote of something else is refused."""

import unicodedata

import pytest

from tests.merger.helpers import merged, op, refusal_of, result_of

LONG = "Before each release the team builds the packages, signs them and uploads them to the mirror on Monday."


@pytest.mark.parametrize(
    ("text", "find", "content", "expected", "how"),
    [
        ("a red\nbus stops", "a red bus stops", "a red bus waits", "a red\nbus waits", "spacing"),
        ("> a red\n> bus stops", "a red bus stops", "a red bus waits", "> a red\n> bus waits", "approximate"),
        ("| a   | b  |\n", "| a | b |", "| a | c |", "| a   | c  |\n", "spacing"),
        ("- a\n\n- b\n", "- a\n- b", "- a\n- c", "- a\n\n- c\n", "spacing"),
        ("It’s “on” — go…", 'It\'s "on" - go...', 'It\'s "on" - run...', "It’s “on” — run…", "typography"),
        (
            "Việt Nam đẹp",
            unicodedata.normalize("NFD", "Việt Nam đẹp"),
            unicodedata.normalize("NFD", "Việt Nam") + " xa",
            "Việt Nam xa",
            "typography",
        ),
        ("設定は、\n簡単です。", "設定は,簡単です.", "設定は,必須です.", "設定は、\n必須です。", "typography"),
        (
            "Run `make` **now** please",
            "Run make now please",
            "Run make now thanks",
            "Run `make` **now** thanks",
            "markup",
        ),
        ("Use `old` here", "Use old here", "Use new here", "Use `new` here", "markup"),
        ("Use `old` here", "Use old here", "Use `new` here", "Use `new` here", "markup"),
        ("Use the `old` tool", "Use the old tool", "Use the tool", "Use the tool", "markup"),
        ("See [the map](m.md) first", "See the map first", "See the map last", "See [the map](m.md) last", "markup"),
        ("ПРИВЕТ, Мир большой", "привет, мир большой", "привет, мир малый", "ПРИВЕТ, Мир малый", "letter case"),
        ("Die Straße ist eng", "Die Strasse ist eng", "Die Strasse ist breit", "Die Straße ist breit", "letter case"),
        ("नमस्ते\nदुनिया आज", "नमस्ते दुनिया आज", "नमस्ते दुनिया कल", "नमस्ते\nदुनिया कल", "spacing"),
        ("### Set up\n", "## Set up", "## Install", "### Install\n", "spacing"),
        (
            "a < b && c\nis old",
            "a &lt; b &amp;&amp; c\nis old",
            "a &lt; b &amp;&amp; c\nis new",
            "a < b && c\nis new",
            "exact, unescaped",
        ),
        ('say "a"\nthen b', 'say \\"a\\"\\nthen b', 'say \\"a\\"\\nthen c', 'say "a"\nthen c', "exact, unescaped"),
        (
            "$a \\times b$\nis old",
            "$a \\times b$\\nis old",
            "$a \\times b$\\nNew",
            "$a \\times b$\nNew",
            "exact, unescaped",
        ),
        (
            "C:\\new\\table is\nold",
            "C:\\new\\table is old",
            "C:\\new\\table is new",
            "C:\\new\\table is\nnew",
            "spacing",
        ),
    ],
)
def test_form_is_overlooked_and_kept(text, find, content, expected, how):
    result = merged(text, op("replace", find, content))
    assert result.result.text == expected, result.problems
    assert result.applied[0].how == how


@pytest.mark.parametrize(
    ("real", "quoted"),
    [
        ("packages", "pakcages"),
        ("the team", "team"),
        ("signs them", "signs all them"),
        ("the team", "a team"),
        ("packages, signs them and uploads", "... uploads"),
    ],
)
def test_a_slip_of_wording_in_context_is_not_written(real, quoted):
    find = LONG.replace(real, quoted)
    assert result_of(LONG, op("replace", find, find.replace("Monday", "Friday"))) == LONG.replace("Monday", "Friday")


def test_a_skipped_line_stays():
    text = "- wash the tray\n- oil the hinge\n- test the scanner\n- lock the door\n"
    find = "- wash the tray\n- test the scanner\n- lock the door"
    assert result_of(text, op("replace", find, find.replace("lock", "shut"))) == text.replace("lock", "shut")
    assert refusal_of(text, op("delete", find)).kind == "look-alike"


def test_a_rewrite_carries_nothing_over():
    text = "Turn the “big”\nknob, then wait."
    assert (
        result_of(text, op("replace", 'Turn the "big" knob, then wait.', 'Set `size="big"` once.'))
        == 'Set `size="big"` once.'
    )


@pytest.mark.parametrize(
    ("text", "operation", "expected"),
    [
        ("Use the\n`Vec`.\n", op("insert_after", "Use the Vec", "\n\nMore."), "Use the\n`Vec`.\n\nMore.\n"),
        ("## Risks\n", op("insert_before", "Risks", "Intro.\n\n"), "Intro.\n\n## Risks\n"),
        ("- a\n  - b\n- c\n", op("delete", "- b\n"), "- a\n- c\n"),
        ("- [Aims](#a)\n", op("insert_after", "- Aims", "\n- More"), "- [Aims](#a)\n- More\n"),
        ("a:\n  b: 1\n  c: 2\n", op("replace", "b: 1\nc: 2", "b: 1\nx: 0\nc: 2"), "a:\n  b: 1\n  x: 0\n  c: 2\n"),
        ("It is a lazy old dog!", op("insert_after", "It is a lazy old dog.", " Wow."), "It is a lazy old dog! Wow."),
        ("* a\n* **Why fail?**\n* b", op("delete", "* Why fail?\n"), "* a\n* b"),
        ("**Wait**, is it **you**", op("replace", "Wait, is it you", "Plain text"), "Plain text"),
        ("Love ❤\ufe0f it.", op("insert_after", "Love ❤", "!"), "Love ❤\ufe0f! it."),
        ("x\n Lead text\n here", op("insert_before", "lead text\n here", "New "), "x\n New Lead text\n here"),
        (
            "Ещё один её пример ниже.",
            op("replace", "Еще один ее пример ниже.", "Еще один ее пример выше."),
            "Ещё один её пример выше.",
        ),
        ("It is slow.", op("replace", "is slow", "runs fast."), "It runs fast."),
        ("- in the\n  big group", op("replace", "- in the\nbig group", "- in the big group"), "- in the big group"),
        ("a thing, thin", op("replace", "thin", "fat"), "a thing, fat"),
    ],
)
def test_boundaries(text, operation, expected):
    assert result_of(text, operation) == expected


@pytest.mark.parametrize(
    ("text", "operation", "kind"),
    [
        (
            "The fee is $900 a year for members.",
            op("replace", "The fee is $100 a year for members.", "The fee is $150 a year for members."),
            "look-alike",
        ),
        (
            LONG.replace("Monday", "day 2"),
            op("replace", LONG.replace("Monday", "day 3"), LONG.replace("Monday", "day 3").replace("each", "a")),
            "look-alike",
        ),
        (LONG.replace("signs", "never signs"), op("insert_after", LONG, " Always."), "look-alike"),
        (LONG, op("insert_after", LONG.replace("Monday", "Friday"), " Always."), "look-alike"),
        (LONG, op("delete", LONG.replace("packages", "pakcages")), "look-alike"),
        ("The offset is -5 in the table.", op("delete", "The offset is 5 in the table."), "look-alike"),
        ("It stops when a >= b holds.", op("delete", "It stops when a <= b holds."), "look-alike"),
        ("Version 1.5 is out now", op("delete", "Version 15 is out now"), "look-alike"),
        ("It is 2³² bytes.", op("delete", "It is 232 bytes."), "look-alike"),
        ("यह कमी है", op("replace", "कम", "x"), "absent"),
        ("The limit is 110 MB.", op("replace", "10 MB", "20 MB"), "look-alike"),
        ("- Review the plan again\n", op("delete", "- Review  the plan\n"), "look-alike"),
        (
            "pub fn to_bytes_with_nul(&self) -> Bytes",
            op("insert_after", "pub fn to_bytes(&self) -> Bytes", ";"),
            "look-alike",
        ),
        ("Read [the map](m.md) now.", op("replace", "Read the map now.", "Ask a guide instead."), "look-alike"),
        ("It is **very bold** text", op("replace", "is very bold text", "is very text"), "look-alike"),
        ("# Title\n\nShort.\n", op("replace", "Invoices go out monthly.", "x"), "absent"),
        ("a b\n\na  b\n", op("replace", "a\nb", "c"), "ambiguous"),
        ("Text.\n", op("replace", " ", "x"), "empty anchor"),
        ("One. Two.\n", op("insert_after", "One.", " Two."), "already applied"),
        (
            "One is\nhere.\n\nTwo is there.\n",
            op("insert_after", "One is here.", "\n\nTwo is there."),
            "already applied",
        ),
        (LONG, op("replace", LONG.replace("signs", "sings"), LONG), "already applied"),
    ],
)
def test_refusals(text, operation, kind):
    assert refusal_of(text, operation).kind == kind


def test_a_twin_is_not_edited_when_the_real_passage_already_was():
    edited = LONG.replace("to the mirror on Monday", "within a week")
    text = f"{LONG.replace('the team', 'a team')}\n\n{edited}\n"
    assert refusal_of(text, op("replace", LONG, edited)).kind == "already applied"


def test_a_refusal_shows_the_candidates_with_their_lines():
    problem = refusal_of("/@puffin: x @/\n\nSame.\n\nSame.\n", op("delete", "Same."))
    assert problem.nearby == ((3, "Same."), (5, "Same."))


def test_the_named_markers_section_breaks_a_tie():
    text = "# A\n\nSame.\n\n# B\n\nSame. /@puffin: change Same. @/\n"
    assert result_of(text, op("replace", "Same.", "New.", marker=1), asked=True) == "# A\n\nSame.\n\n# B\n\nNew.\n"
    assert refusal_of(text, op("replace", "Same.", "New."), asked=True).kind == "ambiguous"


def test_new_text_is_not_guessed_at_in_a_half_escaped_reply():
    operations = op("replace", "a\\nb", "a\\nc"), op("replace", "d", "d\\nE")
    assert refusal_of("a\nb\n\nd\n", *operations).kind == "escaping"
