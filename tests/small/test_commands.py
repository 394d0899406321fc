"""What the program does itself. A call to the model that is not scripted fails the test."""

import json

import pytest

from tests.small.script import assert_declined, marker, run

SECTIONS = "# T\n\n## Boats\n\nOne sails. The ferry rusts. Two row.{}\n\n## Crew\n\nAda.\n\n## Fares\n\nCheap.\n"
TABLE = "| Boat | Seats |\n|---|---|\n| Tern | 10 |\n| Gull | 9 |\n"


def in_boats(instruction):
    return SECTIONS.format(" " + marker(instruction))


@pytest.mark.parametrize(
    ("instruction", "gone"),
    [
        ("delete this section", "## Boats\n\nOne sails. The ferry rusts. Two row.\n\n"),
        ("please remove the Crew section, it is out of date", "## Crew\n\nAda.\n\n"),
        ("supprime cette section", "## Boats\n\nOne sails. The ferry rusts. Two row.\n\n"),
        ("delete this paragraph", "One sails. The ferry rusts. Two row.\n\n"),
        ("remove the sentence about the ferry", " The ferry rusts."),
        ("remove the sentence about the ferry from this section", " The ferry rusts."),
        ("delete the first sentence", "One sails. "),
        ("delete this sentence", " Two row."),
    ],
)
def test_deleting(instruction, gone):
    reading = "section" if gone.startswith("#") else "block" if gone.endswith("\n") else "part"
    assert run(in_boats(instruction), json.dumps(reading)).text == SECTIONS.format("").replace(gone, "")


@pytest.mark.parametrize("instruction", ["delete this section", "delete this paragraph"])
def test_nothing_is_deleted_that_the_model_reads_otherwise(instruction):
    result = run(in_boats(instruction), '"words"', "")
    assert (result.verdict.status, result.text) == ("declined", in_boats(instruction))


@pytest.mark.parametrize(
    ("passage", "instruction"),
    [
        ("- Oars\n- Rope", "remove the bullets"),
        ('She said "ahoy" and left.', "remove the quote"),
        ("```sh\nx=1\nls\n```", "remove the variable"),
    ],
)
def test_a_word_for_something_within_a_block_never_deletes_the_block(passage, instruction):
    assert passage in run(f"{passage}\n\n{marker(instruction)}\n", '"block"').text


@pytest.mark.parametrize(
    "instruction",
    [
        "remove the jargon from this section",
        "don't delete this section",
        "delete this section, but keep the heading",
        "delete this section. Add a summary",
        "delete the Engines section",
        "remove ferry from the sentence",
        "delete this",
    ],
)
def test_a_deletion_that_is_not_plain_deletes_nothing_by_rule(instruction):
    assert_declined(in_boats(instruction), "", because="wrote nothing")


@pytest.mark.parametrize(
    ("before", "instruction", "after"),
    [
        ("1. Oars\n2. Rope\n3. Net\n", "remove the rope step", "1. Oars\n2. Net\n"),
        ("- Oars\n- Rope\n", "rope is sold out, drop it", "- Oars\n"),
        (TABLE, "delete the Gull row", TABLE.replace("| Gull | 9 |\n", "")),
        (TABLE, "remove the seats column", "| Boat |\n|---|\n| Tern |\n| Gull |\n"),
        (TABLE, "sort by seats", "| Boat | Seats |\n|---|---|\n| Gull | 9 |\n| Tern | 10 |\n"),
        ("- b\n  - z\n  - y\n- Éa\n- a\n", "sort", "- a\n- b\n  - z\n  - y\n- Éa\n"),
        ("1. v9\n2. v10\n", "sort in descending order", "1. v10\n2. v9\n"),
        ("1. Oars\n2. Rope\n3. Net\n", "move net before rope", "1. Oars\n2. Net\n3. Rope\n"),
        ("- Oars\n- Rope\n- Net\n", "move oars to the end", "- Rope\n- Net\n- Oars\n"),
        ("**Fares**\n", "make this a level 3 heading", "### Fares\n"),
        ("Fares\n", "turn this into a heading", "## Fares\n"),
    ],
)
def test_lists_tables_and_headings(before, instruction, after):
    assert run(f"# T\n\n{before}\n{marker(instruction)}\n", '"part"').text == f"# T\n\n{after}"


@pytest.mark.parametrize(
    ("passage", "instruction", "reason"),
    [
        ("- b\n- a\n", "sort by importance", "only sort"),
        ("- a\n- b\n", "sort", "already"),
        ("- 2 kg\n- 500 g\n", "sort", "mix units"),
        ("B. A.\n", "sort", "whole list or table"),
        ("Teh cat.\n", "fix typos and add a joke", "one thing per marker"),
        ("- b\n- a\n", "sort, and delete duplicates", "nothing else"),
        ("- Oars\n- Rope\n", "move oars to the end of the other page", "not clear"),
        ("- Oars\n- Rope\n", "move oars to the top", "already"),
    ],
)
def test_what_cannot_be_done_by_rule_is_declined(passage, instruction, reason):
    assert_declined(f"{passage}\n{marker(instruction)}\n", because=reason)


def test_an_unknown_direction_is_asked_and_the_answer_is_used():
    assert run(f"{TABLE}\n{marker('sort by seats, best first')}\n").verdict.status == "asked"
    answered = marker("sort by seats, best first\nQ: Which way?\nA: ascending\n")
    assert run(f"{TABLE}\n{answered}\n").text.endswith("| Tern | 10 |\n")


@pytest.mark.parametrize(
    ("instruction", "order"),
    [
        ("move this section to the end", ["Crew", "Fares", "Boats"]),
        ("move Fares before Crew", ["Boats", "Fares", "Crew"]),
        ("move the Crew section to the top", ["Crew", "Boats", "Fares"]),
    ],
)
def test_moving_a_section(instruction, order):
    assert [line[3:] for line in run(in_boats(instruction)).text.split("\n") if line.startswith("## ")] == order


def pair(old, new):
    return json.dumps({"old": old, "new": new})


def test_renaming_covers_capitals_and_plurals_and_spares_code():
    text = f"Boat, boats, a boathouse, a boat and `boat`. {marker('replace boat with vessel everywhere')}\n"
    assert run(text, pair("boat", "vessel")).text == "Vessel, vessels, a boathouse, a vessel and `boat`.\n"


def test_renaming_an_identifier_reaches_code():
    assert run("Call `a_b`.\n", pair("a_b", "c_d"), instruction="rename a_b to c_d").text == "Call `c_d`.\n"


def test_a_reversed_pair_is_put_right():
    text = f"A boat, a ship. {marker('ship instead of boat throughout')}\n"
    assert run(text, pair("ship", "boat")).text == "A ship, a ship.\n"


@pytest.mark.parametrize(
    ("instruction", "reply", "reason"),
    [
        ("replace boat with ship everywhere", pair("Bluebell", "Foxglove"), "not clear"),
        ("replace boat with ship everywhere", pair("boat", "everywhere"), "not clear"),
        ("replace boat with ship everywhere", "[]", "not clear"),
        ("replace raft with ship everywhere", pair("raft", "ship"), "does not occur"),
        ("replace oar with pole everywhere", pair("oar", "pole"), "only in code"),
        ("replace boat with ship everywhere except the title", pair("boat", "ship"), "exceptions"),
    ],
)
def test_a_doubtful_rename_is_declined(instruction, reply, reason):
    assert_declined(f"A boat and `oar`. {marker(instruction)}\n", reply, because=reason)
