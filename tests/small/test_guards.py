"""Of a rewrite, only what was asked for is kept, and what cannot be made safe is declined."""

import pytest

from tests.small.script import assert_declined, marker, run

LONG = "It is worth saying that the ferry does not sail at all on 3 days of each week."
SHORT = "The ferry does not sail on 3 days."
TABLE = "| Boat | Seats |\n|---|---|\n| Tern | 8 |"
LIST = "- Oars\n- Rope"

# Passage, instruction, the model's reading of it, a good reply, a bad reply, and part of the reason.
CASES = [
    ("ferry late lol", "formal", "style", "The ferry is late.", "", "wrote nothing"),
    ("ferry late lol", "formal", "style", "The ferry is late.", "ferry late lol", "as it was"),
    ("ferry late lol", "formal", "style", "The ferry is late.", "Sure! The ferry is late.", "talked about"),
    ("A **big** old red ferry.", "shorten", "shorten", "A **big** ferry.", "A ferry.", "markup of **big**"),
    ("Now just run `go` today.", "shorten", "shorten", "Run `go`.", "Run it.", "inline code"),
    ("Now press <b>this</b> today.", "shorten", "shorten", "Press <b>this</b>.", "Press this.", "<b>"),
    (LONG, "shorten", "shorten", SHORT, "The ferry does not sail on some days.", "number 3"),
    (LONG, "shorten", "shorten", SHORT, "The ferry does sail on 3 days.", "negation"),
    ("You must really always pay now.", "trim", "shorten", "You must pay now.", "You may pay now.", '"must" has'),
    (LONG, "shorten", "shorten", SHORT, LONG.replace(" at all", ""), "short enough"),
    (LONG, "cut to 5 words", "shorten", "No ferry on 3 days.", SHORT, "short enough"),
    ("ferry is late lol", "formal", "style", "The ferry is late.", "Kindly await news.", "something else"),
    ("ferry is late lol", "formal", "style", "The ferry is late.", "The ferry is late" + ", so late" * 12, "far more"),
    ("ferry is late lol", "formal", "style", "The ferry is late.", "# The ferry is late.", "shape of the paragraph"),
    ("It has 8 seats.", "auf Deutsch", "translate", "Es hat 8 Sitze.", "Es hat 9 Sitze.", "number 8"),
    ("It sails at 9.", "it sails at 10", "change", "It sails at 10.", "It sails at 11.", "number 9"),
    ("Oban.", "it is Mull now", "change", "Mull.", "It is Mull now, Oban.", "copied the instruction"),
    ("It sails at 9.", "9 is now 10", "change", "It sails at 10.", "It sails at 9. That is 10.", "added a sentence"),
    ("To Oban", "Mull", "change", "To Mull", "To Mull, where huts sleep six", "did not give"),
    ("A **red** `oar`.", "no bold", "format", "A red `oar`.", "A red oar.", "one kind of formatting"),
    ("1. Oars\n2. Rope", "boxes", "format", "- [ ] Oars\n- [ ] Rope", "- [ ] Oars\n- [ ] Net", "changed the words"),
    ("In Oban.", 'say "Isle of Mull"', "change", "In Isle of Mull.", "In Mull.", "words that you gave"),
    ("See http://a.io:80/x.", "port 81", "change", "See http://a.io:81/x.", "See http://a.io:82/x.", "a.io"),
    ("Open `a.io:80/x`.", "port 81", "change", "Open `a.io:81/x`.", "Open `b.io:81/y`.", "a.io"),
    ("Bring oars and rope.", "a list", "format", "- oars\n- rope\n\nBring", "- oars", "as well as the layout"),
    (TABLE, "add Gull, 6", "add", TABLE + "\n| Gull | 6 |", TABLE + "\n| Gull | 6 | |", "different lengths"),
    (LIST, "add flares", "add", LIST + "\n- Flares", "- Oars\n- Red flares", "only adding"),
    (LIST, "add flares", "add", LIST + "\n- Flares", LIST + "\n- Two big red flares" * 2, "repeated itself"),
    ("A very old ferry.", "no very", "remove", "A old ferry.", "A rusty ferry.", "only removing"),
    ("It is in Oban.", "bold Oban", "format", "It is in **Oban**.", "It is in **Mull**.", "as well as their"),
]


@pytest.mark.parametrize(("passage", "instruction", "reading", "good", "bad", "reason"), CASES)
def test_guard(passage, instruction, reading, good, bad, reason):
    text = f"# Boats\n\n{passage}\n{marker(instruction)}\n\nThe end.\n"
    assert run(text, reading, good).text == f"# Boats\n\n{good}\n\nThe end.\n"
    assert_declined(text, reading, bad, because=reason)


@pytest.mark.parametrize(
    ("passage", "instruction", "reading", "reply", "expected"),
    [
        ("It sails\nat 9, it’s said.", "10", "change", "It sails at 10, it's said.", "It sails\nat 10, it’s said."),
        ("It sails at 9.", "make that 10", "change", "```\nIt sails at 10.\n```", "It sails at 10."),
        ("It sails at 9.", "make that 10", "change", "It sails at 9.\n\nIt sails at 10.", "It sails at 10."),
        ("ferry is late lol", "formal", "style", "The ferry is **late**.", "The ferry is late."),
        ("> It sails\n> at 9.", "unquote", "format", "It leaves at 9.", "It sails\nat 9."),
        ("## Kit", "call it Gear", "change", "### Gear", "## Gear"),
        ("It sails at 9.", "make that 10", "change", "It departs at 10.", "It sails at 10."),
        ("Oars, rope and 2 nets.", "3 nets", "change", "Oars, rope, and 3 nets.", "Oars, rope and 3 nets."),
        ("It sials at noon.", "say it's free", "add", "It sails at noon. It is free.", "It sials at noon. It is free."),
        ("It sials from old Oban.", "no old", "remove", "It sails from Oban.", "It sials from Oban."),
        ("It sials to Oban.", "bold Oban", "format", "It sails to **Oban**.", "It sials to **Oban**."),
        ("So do run **big** `go` now.", "trim", "shorten", "Run big go.", "Run **big** `go`."),
        ("```sh\na\nb\nsleep 1\n```", "sleep 2", "change", "a\n\nb\nsleep 2", "```sh\na\nb\nsleep 2\n```"),
        (
            "| Boat |\n| ---- |\n| Al   |",
            "add Gull",
            "add",
            "|Boat|\n|---|\n|Al|\n| Gull |",
            "| Boat |\n| ---- |\n| Al   |\n| Gull |",
        ),
    ],
)
def test_what_was_not_asked_for_is_taken_back(passage, instruction, reading, reply, expected):
    assert run(f"{passage}\n\n{marker(instruction)}\n", reading, reply).text == f"{expected}\n"


def test_a_toss_up_is_declined():
    text = f"A ferry which sails. {marker('wrong word')}\n"
    assert_declined(text, "change", "A ferry that sails.", doubts={"that": ("which", 0.45)}, because="not sure")


def test_an_address_is_hidden_from_the_model_and_put_back():
    text = f"Do be sure to see [the map](https://a.example/m) and {{1}}. {marker('trim')}\n"
    result = run(text, "shorten", "See [the map]({2}), {1}.")
    assert "example" not in result.sent
    assert result.text == "See [the map](https://a.example/m), {1}.\n"
    assert_declined(text, "shorten", "See {1}.", because="lost https://a.example/m")
    assert_declined(text, "shorten", "See [the map]({2}), {1}{3}.", because="made up a link")


def test_a_second_try_is_told_what_the_first_lost():
    result = run(f"{LONG} {marker('shorten')}\n", "shorten", "The ferry does not always sail.", SHORT)
    assert result.text == f"{SHORT}\n"
    assert result.sent.endswith("Keep 3 in it.")


def test_an_edit_that_the_model_misses_is_asked_for_again_in_plain_english():
    result = run(f"Sit close. {marker('close を太字に')}\n", "format", "Sit close.", "Sit **close**.")
    assert result.text == "Sit **close**.\n"
    assert result.sent.endswith("Note: the same")


def test_a_passage_too_long_to_copy_is_declined():
    assert_declined("word " * 500 + marker("too long"), "shorten", because="too long")


def test_what_the_merger_would_refuse_is_declined():
    text = f"<!-- docedit:lock -->\n\nTeh ferry. {marker('fix typos')}\n\n<!-- docedit:unlock -->\n"
    assert_declined(text, "proofread", "The ferry.", because="cannot be written")
