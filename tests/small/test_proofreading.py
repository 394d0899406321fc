"""The dictionary and the model's own copy suggest corrections, and only mistakes are corrected."""

import pytest

from docedit.harness.small import dictionary
from docedit.harness.small.dictionary import Vocabulary
from docedit.markdown.structure import Structure
from tests.small.script import ScriptedModel, assert_declined, marker, run, run_with

SPANISH = "El museo abre el sabado por la mañana y cierra cuando anochece.\n"


def fixing(**words):
    return lambda text: " ".join(words.get(word, word) for word in text.split(" ")).replace("the the", "the")


@pytest.mark.parametrize(
    ("passage", "reply", "expected"),
    [
        ("Teh ferry sails daily.", "The ferry departs daily.", "The ferry sails daily."),
        ("Teh ferry takes 12.", "The ferry takes 13.", "The ferry takes 12."),
        ("Teh big `mapp` is **red** too.", "The big `map` is red too.", "The big `mapp` is **red** too."),
        ("Teh ferry\nisn’t late.", "The ferry isn't late.", "The ferry\nisn’t late."),
        ("We’re sure its late.", "We’re sure it's late.", "We’re sure it’s late."),
        ("> A ferry\n> is laet.", "A ferry is late.", "> A ferry\n> is late."),
        ("Take the the\nferry.", "Take the ferry.", "Take the\nferry."),
        ("Take the\nthe ferry.", "Take the ferry.", "Take the\nferry."),
        ("See [it](https://a.example/teh) laetr.", "See [it]({1}) later.", "See [it](https://a.example/teh) later."),
        ("Empieza el sabado por la tarde.", "Comienza el sábado por la tarde.", "Empieza el sábado por la tarde."),
        ("Me and Ana has rowed.", "Ana and I have rowed.", "Ana and I have rowed."),
        ("Most ofthe ferries sail.", "Most of the ferries sail.", "Most of the ferries sail."),
        ("## Teh red ferry", "## The Red Ferry", "## The red ferry"),
        ("So far it is laet.", "So far, it is late.", "So far it is late."),
        ("Teh colour is red.", "The color is red.", "The colour is red."),
        ("Teh file system is full.", "The filesystem is full.", "The file system is full."),
        ("Teh ferry which sails.", "The ferry that sails.", "The ferry which sails."),
        ("Take a an oar.", "Take an oar.", "Take an oar."),
        ("Teh hash map key.", "The hash key.", "The hash map key."),
        ("Teh ferry must sail.", "The ferry may sail.", "The ferry must sail."),
    ],
)
def test_only_mistakes_are_corrected(passage, reply, expected):
    result = run(f"{passage}\n\n{marker('typo')}\n", "proofread", reply)
    assert result.text == f"{expected}\n"
    assert "reading every sentence" in result.reply.summary[0]


@pytest.mark.parametrize(
    ("passage", "reply", "instruction"),
    [("So far it sails.", "So far, it sails.", "a comma is missing"), ("See oban.", "See Oban.", "fix the capitals")],
)
def test_commas_and_capitals_change_only_when_asked_for(passage, reply, instruction):
    assert run(f"{passage} {marker(instruction)}\n", "proofread", reply).text == f"{reply}\n"
    assert_declined(f"{passage} {marker('typo in the command')}\n", "proofread", reply, because="no mistake")


@pytest.mark.parametrize(
    ("boat", "doubt", "expected"),
    [("frery", 0, "with"), ("frery", 0.2, "wish"), ("ferry", 0.2, "with"), ("ferry", 0.6, None)],
)
def test_a_doubtful_correction_is_made_only_if_the_author_points_at_nothing_better(boat, doubt, expected):
    text = f"A {boat} boat wish sails. {marker('typo')}\n"
    result = run(text, "proofread", "A ferry boat with sails.", doubts={"with": ("wish", doubt)})
    assert result.text == (f"A ferry boat {expected} sails.\n" if expected else text)


@pytest.mark.parametrize(("doubt", "is_made"), [(0, True), (0.2, False)])
def test_another_word_takes_the_place_of_the_authors_only_if_the_model_is_sure(doubt, is_made):
    text = f"A ferry on sails. {marker('typo')}\n"
    result = run(text, "proofread", "A ferry with sails.", doubts={"with": ("on", doubt)})
    assert result.text == ("A ferry with sails.\n" if is_made else text)


PAGE = """\
# A lable for you

Fine. Use the `tabel` command, since tabel is quick.

```
A reciept
```

!!! note

    It is faster then the bus.

- Take the the bus

| Fare | Its reciver is |
|---|---|

<!-- docedit:lock -->

A lable in a lock.

<!-- docedit:unlock -->

<!-- SETTINGS-AUTOGEN:START -->

A generated libary.

<!-- SETTINGS-AUTOGEN:END -->
"""


@pytest.mark.parametrize("form", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_whole_page_is_not_read_but_for_the_places_that_the_dictionary_doubts(form):
    model = ScriptedModel(
        "proofread", fixing(lable="label", tabel="table", then="than", reciver="receiver", libary="library")
    )
    result = run_with(model, form(PAGE), "fix the typos")
    expected = PAGE.replace("lable", "label", 1).replace("then", "than").replace("the the", "the")
    assert result.text == form(expected.replace("reciver", "receiver"))
    assert not model.requests
    assert not any("Fine" in text or "tabel" in text for text in model.weighed)
    assert "Corrected 4 mistakes, weighing only what the dictionary doubts" in result.reply.summary[0]


def test_an_empty_page_stays_empty():
    assert_declined("", "proofread", "# Typos", instruction="fix the typos", because="no mistake")


def test_the_model_decides():
    assert_declined("A lable here.\n", "proofread", str, instruction="typos", because="no mistake")


def test_a_page_is_read_in_full_when_asked():
    text = "Fine.\n\n" * 20 + "For the same of speed.\n"
    assert_declined(text, "proofread", fixing(same="sake"), instruction="proofread", because="in full")
    assert run(text, "proofread", fixing(same="sake"), instruction="proofread in full").text.endswith(
        "sake of speed.\n"
    )


@pytest.mark.parametrize(
    ("site", "terms", "is_corrected"),
    [
        ("", [], True),
        ("kiosc, kiosc", [], False),
        ("kiosc, kiosc" + " kiosk" * 30, [], True),
        ("`kiosc`", [], False),
        ("", ["the Kiosc"], False),
    ],
)
def test_a_sites_own_words_are_left(site, terms, is_corrected):
    text = "The kiosc is open.\n"
    vocabulary = Vocabulary([Structure(text), Structure(site)], terms)
    result = run_with(ScriptedModel("proofread", fixing(kiosc="kiosk")), text, "typos", vocabulary=lambda: vocabulary)
    assert ("kiosk" in result.text) == is_corrected


@pytest.mark.parametrize(
    ("text", "site", "is_corrected"),
    [
        ("Thanks to Ada Kiosc.\n", "", False),
        ("- Kiosc Berg\n", "", False),
        ("Kiosc hours are short.\n", "", True),
        ("## The Kiosc\n", "A kiosk.", True),
    ],
)
def test_what_may_be_a_name_becomes_only_a_word_of_the_site(text, site, is_corrected):
    vocabulary = Vocabulary([Structure(text), Structure(site)])
    result = run_with(ScriptedModel("proofread", fixing(Kiosc="Kiosk")), text, "typos", vocabulary=lambda: vocabulary)
    assert ("Kiosk" in result.text) == is_corrected


def test_a_language_without_a_dictionary_is_named_with_the_time_of_a_full_reading():
    result = run(SPANISH * 200, "proofread", instruction="typos")
    assert result.text == SPANISH * 200
    assert "only English" in result.notes[0] and "“in full”: about 5 minutes" in result.notes[0]
    assert "sábado" in run(SPANISH, "proofread", fixing(sabado="sábado"), instruction="typos, in full").text


def test_without_the_library_a_marker_is_still_proofread(monkeypatch):
    monkeypatch.setattr(dictionary, "is_installed", lambda: False)
    assert run(f"Teh cat. {marker('typo')}\n", "proofread", "The cat.").text == "The cat.\n"
    assert "harper-py is not installed" in run("Teh cat.\n", "proofread", instruction="typos").notes[0]


@pytest.mark.parametrize(
    ("passage", "instruction", "reading", "expected"),
    [
        ("Teh big correction.", 'Typo: "correction" -> "collection".', "proofread", "Teh big collection."),
        ("Boats may diverse.", "Fix diverse/diverge typo.", "proofread", "Boats may diverge."),
        ("Frery one, frery two.", "typo (frery -> ferry)", "change", "Ferry one, ferry two."),
        ("Teh frery.", "It says frery but it should say ferry", "proofread", "Teh ferry."),
        ("Frery one.", "s/frery/ferry/", "unclear", "Ferry one."),
        ("A boat which sails.", "which -> that", "proofread", "A boat that sails."),
        ("It rights it\nself.", "it self → itself please", "proofread", "It rights itself."),
        ("The red boat.", "say “green ship”, not “red boat”", "style", "The green ship."),
        ("Use 3.10, not 3.10.2.", '"3.10" should be "3.12"', "change", "Use 3.12, not 3.10.2."),
        ("A lable, a tabel.", "lable -> label, tabel -> table", "proofread", "A label, a table."),
        ("A [map](map.md).", 'replace "map" with "chart"', "change", "A [chart](map.md)."),
    ],
)
def test_old_and_new_words_are_carried_out_to_the_letter(passage, instruction, reading, expected):
    assert run(f"{passage} {marker(instruction)}\n\n{passage}\n", reading).text == f"{expected}\n\n{passage}\n"


@pytest.mark.parametrize(
    ("passage", "instruction", "reading", "reply"),
    [
        ("Open 10 to 17.", "now 10 to 18", "change", "Open 10 to 18."),
        ("The port is 80.", "port -> 81", "change", "The port is 81."),
        ("One of them is close of Oban.", "of -> to", "proofread", "One of them is close to Oban."),
    ],
)
def test_words_that_leave_the_place_open_go_to_the_model(passage, instruction, reading, reply):
    assert run(f"{passage} {marker(instruction)}\n", reading, reply).text == f"{reply}\n"
