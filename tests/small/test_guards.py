"""Each guard lets a good rewrite through and declines a bad one of the same passage."""

import pytest

from tests.small.script import assert_declined, marker, run

LONG = "It is worth saying that the ferry does not sail at all on 3 days of each week."
TABLE = "| Boat | Seats |\n|---|---|\n| Tern | 8 |"
LIST = "- Oars\n- Rope"

# Passage, instruction, a good reply, a bad reply, and part of the reason.
CASES = [
    ("Teh ferry.", "fix typos", "The ferry.", "", "wrote nothing"),
    ("Teh ferry.", "fix typos", "The ferry.", "Teh ferry.", "as it was"),
    ("Teh ferry.", "fix typos", "The ferry.", "Sure! The ferry.", "talked about"),
    ("Teh ferry sails.", "fix typos", "The ferry sails.", "The boat sails.", "reworded"),
    ("It dont sail.", "fix typos", "It don't sail.", "It does sail.", "dont"),
    ("Teh ferry takes 12.", "fix typos", "The ferry takes 12.", "The ferry takes 13.", "made up a number"),
    ("See [teh map](a.md).", "fix typos", "See [the map](a.md).", "See [the map](b.md).", "altered a link"),
    ("See [teh map](a.md).", "fix typos", "See [the map](a.md).", "See the map.", "a link (a.md)"),
    ("A **big** old red ferry.", "shorten", "A **big** ferry.", "A ferry.", "bold"),
    ("Now just run `go` today.", "shorten", "Run `go`.", "Run it.", "inline code"),
    ("Teh ferry.[^a]", "fix typos", "The ferry.[^a]", "The ferry.", "a reference"),
    ("Teh <kbd>Esc</kbd> key.", "fix typos", "The <kbd>Esc</kbd> key.", "The Esc key.", "HTML"),
    (
        LONG,
        "shorten",
        "The ferry does not sail on 3 days.",
        "The ferry does not sail on some days.",
        "dropped a number",
    ),
    (LONG, "shorten", "The ferry does not sail on 3 days.", "The ferry sails on 3 days.", "negation"),
    (LONG, "shorten", "The ferry does not sail on 3 days.", LONG.replace(" at all", ""), "short enough"),
    (LONG, "cut to 5 words", "No ferry on 3 days.", "The ferry does not sail on 3 days.", "short enough"),
    (LONG, "shorten", "No ferry on 3 days.", "Bakers never rest 3 nights.", "something else"),
    ("ferry is late lol", "more formal", "The ferry is late.", "The ferry telescope is repaired.", "its examples"),
    ("ferry is late lol", "more formal", "The ferry is late.", "Kindly await news.", "something else"),
    ("ferry is late lol", "more formal", "The ferry is late.", "The ferry is late" + ", so late" * 12, "far more"),
    ("It sails at 9.", "it sails at 10 now", "It sails at 10.", "It sails at 10 now.", "copied the instruction"),
    ("It sails at 9.", "make that 10", "It sails at 10.", "It sails at 9!", "did not use the number"),
    ("It sails at 9.", "make that 10", "It sails at 10.", "It departs at 10.", "in neither"),
    ("It sails daily at 9.", "make that 10", "It sails daily at 10.", "It sails at 10.", "did not ask about"),
    ("It is in Oban.", "now Mull", "It is in Mull.", "It is in Oban. It is in Mull.", "added a sentence"),
    ("It is in Oban.", 'say "Isle of Mull"', "It is in Isle of Mull.", "It is in Mull.", "words that you gave"),
    ("It is in Oban.", "Oban in bold", "It is in **Oban**.", "It is in Oban!", "formatting"),
    ("Teh ferry.", "fix typos", "The ferry.", "# The ferry.", "shape of the paragraph"),
    (LIST, "say cord, not rope", "- Oars\n- Cord", "- Oars\n- Rope\n- Cord", "number of items"),
    ("Bring oars and rope.", "make this a list", "- oars\n- rope", "Bring oars, rope.", "produce a list"),
    ("Bring oars and rope.", "make this a list", "- oars\n- rope", "- oars\n- rope\n- flares", "as well as the layout"),
    (TABLE, "add Gull, 6", TABLE + "\n| Gull | 6 |", TABLE + "\n| Gull | 6 | |", "different lengths"),
    (LIST, "add flares", LIST + "\n- Flares", "- Oars\n- Flares", "only adding"),
    (LIST, "add flares", LIST + "\n- Flares", LIST + "\n- Bucket", "something other"),
    (LIST, "add flares after oars", "- Oars\n- Flares\n- Rope", LIST + "\n- Flares after oars", "the instruction"),
    (LIST, "add flares", LIST + "\n- Flares", LIST + "\n- Two big red flares" * 2, "repeated itself"),
    ("A very old ferry.", "remove very", "A old ferry.", "An ancient ferry.", "only removing"),
    ("A very old red ferry.", "remove very", "A old red ferry.", "A old ferry.", "did not name"),
    ("A very old red slow rusty ferry.", "remove very", "A old red slow rusty ferry.", "A ferry.", "more than you"),
]


@pytest.mark.parametrize(("passage", "instruction", "good", "bad", "reason"), CASES)
def test_guard(passage, instruction, good, bad, reason):
    text = f"# Boats\n\n{passage}\n{marker(instruction)}\n\nThe end.\n"
    assert run(text, good).text == f"# Boats\n\n{good}\n\nThe end.\n"
    assert_declined(text, bad, because=reason)


def test_a_failed_try_gets_one_more_in_other_words():
    result = run(f"Teh ferry. {marker('fix typos')}\n", "Sure!", "The ferry.")
    assert result.text == "The ferry.\n"
    assert result.requests[0].system != result.requests[1].system
    assert len(run(f"Teh ferry. {marker('fix typos')}\n", "Sure!").requests) == 2


@pytest.mark.parametrize(
    ("passage", "instruction", "reply", "expected"),
    [
        ("Teh **big** `go` [map](a.md).", "fix typos", "The big go map.", "The **big** `go` [map](a.md)."),
        ("Teh [map](a.md).", "fix typos", "The [map](b.md).", "The [map](a.md)."),
        ("Teh ferry\nisn’t late.", "fix typos", "The ferry isn't late.", "The ferry\nisn’t late."),
        ("> Teh ferry\n> is late.", "fix typos", "The ferry is late.", "> The ferry\n> is late."),
        ("Teh ferry.", "fix typos", "```\nThe ferry.\n```", "The ferry."),
        ("Oars, rope and 2 nets.", "3 nets", "Oars, rope, and 3 nets.", "Oars, rope and 3 nets."),
        ("```sh\na\nb\nsleep 1\n```", "sleep 2", "```\na\n\nb\nsleep 2\n```", "```sh\na\nb\nsleep 2\n```"),
        (
            "| Boat |\n| ---- |\n| Al   |",
            "add Gull",
            "|Boat|\n|---|\n|Al|\n| Gull |",
            "| Boat |\n| ---- |\n| Al   |\n| Gull |",
        ),
    ],
)
def test_habits_with_one_right_repair_are_mended(passage, instruction, reply, expected):
    assert run(f"{passage}\n\n{marker(instruction)}\n", reply).text == f"{expected}\n"


def test_a_passage_too_long_to_copy_is_declined_without_a_call():
    assert_declined("word " * 500 + marker("fix typos"), because="too long")


def test_translation_is_declined():
    assert_declined(f"Hello. {marker('translate into Welsh')}\n", because="translat")


def test_what_the_merger_would_refuse_is_declined():
    text = f"<!-- docedit:lock -->\n\nTeh ferry. {marker('fix typos')}\n\n<!-- docedit:unlock -->\n"
    assert_declined(text, "The ferry.", because="cannot be written")
