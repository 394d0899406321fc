"""The loss guard, through `apply_reply`."""

import unicodedata

import pytest

from docedit import apply_reply
from docedit.checks.diagnostic import LOSS_KINDS
from docedit.checks.losses import citable, find_losses
from docedit.checks.revision import Revision
from docedit.markdown.document import Document
from docedit.text.diff import between
from tests.merger.helpers import op, reply

TABLE = "| Size | Use |\n|---|---|\n| small | tea |\n| large | soup |"


def warnings(old, new, instruction="", rest=""):
    marker = f"\n\n/@puffin: {instruction} @/" if instruction else ""
    result = apply_reply(f"# Kettle\n\n{old}{marker}\n\n{rest}\n", reply(op("replace", old, new)))
    assert result.applied, result.problems
    losses = (problem for problem in result.problems if problem.kind in LOSS_KINDS)
    return [f"{problem.kind}: {problem.message}" for problem in losses]


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("It holds 1,500 ml of water.", "It holds water.", "the number 1,500"),
        ("It waits 250ms at most.", "It waits briefly.", "the number 250ms"),
        ("It needs v3.10 or later.", "It needs a new version.", "the number v3.10"),
        ("It ships on 2031-04-09.", "It ships soon.", "the number 2031-04-09"),
        ("It retries twenty-five times.", "It retries.", "the number twenty-five"),
        ("水は２００度です。", "水は熱いです。", "the number ２００"),
        ("See [the guide](docs/care_(new).md#lid).", "See the guide.", "the link to docs/care_(new).md#lid"),
        ("See https://example.org/a?b=1.", "See the site.", "the link to https://example.org/a?b=1"),
        ('See <a href="/care">this</a>.', "See this.", "the link to /care"),
        ("See [[Care|this]].", "See this.", "the link to Care"),
        ("Run `descale --hard` now.", "Descale it now.", "the inline code `descale --hard`"),
        ("Run:\n\n```sh\nboil now\n```", "Just run it.", 'the code block "boil now"'),
        (TABLE, TABLE.rpartition("\n")[0], 'the table row "| large | soup |"'),
    ],
)
def test_a_fact_that_vanishes_is_quoted_in_full(old, new, named):
    assert warnings(old, new) == [f"dropped: {named} is gone"]


@pytest.mark.parametrize("size", ["50 MB", "50MB", "**50** MB", "fifty MB"])
def test_a_unit_that_goes_with_its_number_is_no_second_loss(size):
    (warning,) = warnings(f"Uploads are limited to {size} per file.", "Uploads are limited per file.", "tighten")
    assert warning.startswith("dropped: the number ")


def test_a_unit_is_missed_alone_or_with_a_number_that_stands_elsewhere():
    old = "Uploads are limited to 50 MB per file."
    assert warnings(old, "Uploads are limited to 50 per file.", "tighten") == ["changed: the name MB is gone"]
    assert warnings(old, "Uploads are limited per file.", "tighten", "It has 50 lids.") == ['changed: "50 MB" is gone']


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_an_accent_belongs_to_its_word_in_either_unicode_form(form):
    name = unicodedata.normalize(form, "Renée")
    found = warnings(f"The lid is made by {name} today.", "The lid is made by Ana today.", "tighten")
    assert found == [f"changed: the name {name} has become Ana"]


def test_a_definition_that_nothing_uses_keeps_no_link_or_footnote():
    rest = "[care]: https://example.org/care\n\n[^hot]: Very."
    assert warnings("See [the guide][care].", "See above.", rest=rest) == [
        "dropped: the link to https://example.org/care is gone"
    ]
    assert warnings("It is hot.[^hot]", "It is warm.", rest=rest) == ["dropped: the footnote [^hot] is gone"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("It holds 1,000 ml.", "It holds 1000 ml."),
        ("It holds 1000 ml.", "It holds 1 000 ml."),
        ("It holds 2,5 l.", "It holds 2.5 l."),
        ("It holds 0.5 l at -20 degrees.", "It holds .5 l at minus 20 degrees."),
        ("It stops at 14:00.", "It stops at 2 pm."),
        ("See [[Care]].", "See [Care](Care.md)."),
        ("A lid is not required.", "A lid is optional."),
        ("You should now see steam.", "You can now see steam."),
        ("It has 5 modes.", "It has five modes."),
        ("It has five modes.", "It has 5 modes."),
        ("We sold 2,000,000 units.", "We sold 2 million units."),
        ("We sold 10k units.", "We sold 10,000 units."),
        ("Use the two handles.", "Use both handles."),
        ("It ships on 2031-04-09.", "It ships on 9 April 2031."),
        ("It ships on April 9, 2031.", "It ships on 2031-04-09."),
        ("See [it](https://example.org/a).", "See [it][a].\n\n[a]: https://example.org/a"),
        ("See <https://example.org/a%20b/>.", "See [it](<https://example.org/a b>)."),
        ("Run `boil` now.", "Run this:\n\n```sh\nboil\n```"),
        ("Set 30 as the limit.", "Set `30` as the limit."),
        ("First fill it, then boil it.", "1. Fill it.\n2. Boil it."),
        (TABLE, TABLE.replace("soup", "stew")),
        (TABLE, "- small: tea\n- large: soup"),
        ("## 3. Care", "## 4. Care"),
        ("You do not need a filter.", "You don't need a filter."),
        ("It is not possible to open it.", "It is impossible to open it."),
        ("It has no fan and no light.", "It has no fan or light."),
        ("Do not use it until it is dry.", "Use it only once it is dry."),
        ("You must fill it first.", "Fill it first."),
        ("You can fill it first.", "You may fill it first."),
    ],
)
def test_a_rewrite_that_loses_nothing_raises_no_alarm(old, new):
    assert warnings(old, new) == []


def test_a_fact_that_still_stands_elsewhere_is_not_lost_but_a_list_number_is_no_fact():
    assert warnings("It holds 7 cups.", "It is big.", rest="All 7 cups boil.") == []
    assert warnings("It holds 7 cups.", "It is big.", rest="7. Pour.\n\nSeven seas.") == [
        "dropped: the number 7 is gone"
    ]


@pytest.mark.parametrize(
    ("instruction", "new", "count"),
    [
        ("change 30 to 45", "Wait 45 seconds, as [this](/why) says.", 0),
        ("make it 45 seconds", "Wait 45 seconds, as [this](/why) says.", 0),
        ("remove the link", "Wait 30 seconds.", 0),
        ("remove the link", "Wait a while.", 1),
        ("shorten this, but keep the 30 seconds", "Wait, as [this](/why) says.", 1),
        ("cut this to 30 words", "Wait, as [this](/why) says.", 1),
        ("remove the filler words", "Wait 30 seconds.", 1),
        ("delete this paragraph", "", 0),
    ],
)
def test_what_the_instruction_asked_for_is_no_loss(instruction, new, count):
    assert len(warnings("Wait 30 seconds, as [this](/why) says.", new, instruction)) == count


def test_a_plain_deletion_gets_one_line():
    old = "\n\n".join(f"Run `step{number}` for {number + 20} minutes." for number in range(30))
    (warning,) = warnings(old, "")
    assert warning.startswith("dropped: the deleted text held the inline code `step0`, the number 20, ")
    assert warning.endswith(" and 53 more facts")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            "Do not open the lid while it boils.",
            "Open the lid while it boils.",
            'the negation in "not open the" is gone',
        ),
        ("The base isn't waterproof.", "The base is waterproof.", 'the negation in "isn\'t waterproof" is gone'),
        (
            "Never fill it\nand never drop it.",
            "Never fill it\nand drop it.",
            'the negation in "never drop it" is gone',
        ),
        ("Clients MUST retry.", "Clients SHOULD retry.", '"MUST" has become "SHOULD", in "MUST retry"'),
        ("You may rinse it.", "You have to rinse it.", '"may" has become "have to", in "may rinse it"'),
    ],
)
def test_a_lost_negation_or_a_changed_force(old, new, said):
    assert warnings(old, new) == [f"changed: {said}"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("You must not share it.", "You must share it."),
        ("You must not share it.", "You need not share it."),
        ("A lid is not required for tea.", "A lid is required for tea."),
        ("Do not disable the alarm.", "Do disable the alarm."),
        ("Der Deckel ist nicht unten.", "Der Deckel ist unten."),
        ("Store it at -20 degrees.", "Store it at 20 degrees."),
        ("It ships on 2031-04-09.", "It ships on 4 September 2031."),
    ],
)
def test_other_reversals_of_meaning(old, new):
    assert warnings(old, new)[0].startswith(("changed", "dropped"))


def test_a_number_or_an_address_from_nowhere():
    new = "It takes 90 seconds; see [this](https://example.org/t)."
    assert [warning.partition(" is new")[0] for warning in warnings("It is quick.", new)] == [
        "unsourced: the number 90",
        "unsourced: the address https://example.org/t",
    ]
    assert warnings("It is quick.", new, "say ninety seconds", rest="<https://example.org/t>") == []


def revision(old, new):
    return Revision(Document(old), Document(new), between(old, new))


def test_what_was_sent_is_a_source():
    edit = [revision("It is quick.\n", "It takes 1200 ms; see [this](../time.md).\n")]
    assert len(find_losses(edit)[0]) == 2
    assert find_losses(edit, sent=citable("notes/time.md says 1,200 ms")) == [[]]


def test_a_fact_that_moved_to_another_file_is_not_lost():
    source = revision("A.\n\nWait 30 s; see [this](why.md).\n", "A.\n")
    assert len(find_losses([source])[0]) == 1
    assert find_losses([source, revision("B.\n", "B.\n\nWait 30 s; see [this](../why.md).\n")]) == [[], []]


def test_a_warning_about_new_text_quotes_that_text():
    result = apply_reply("# Kettle\n\nIt boils.\n", reply(op("insert_after", "It boils.", "\n\nIt costs 47.")))
    assert [problem.nearby for problem in result.problems] == [((5, "It costs 47."),)]


def block(code):
    return f"```sh\n{code}\n```"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("Take 5 mg a day.", "Take 5 g a day.", '"5 mg" has become "5 g"'),
        ("Wait two minutes.", "Wait 2 hours.", '"two minutes" has become "2 hours"'),
        ("It costs $20.", "It costs €20.", '"$20" has become "€20"'),
        ("You must rinse it.", "You must not rinse it.", 'the negation in "not rinse it" is new'),
        ("It is now safe to rinse.", "It is not safe to rinse.", 'the negation in "not safe to" is new'),
        ("It retries 3 times.", "It retries 7 times.", "the number 3 has become 7"),
        ("Try 3 times with 3 lids and 7 pots.", "Try 7 times with 3 lids and 7 pots.", "the number 3 has become 7"),
        ("Pass `--dry-run` to it.", "Pass `--dryrun` to it.", "`--dry-run` has become `--dryrun`"),
        ("It retries 3 times, then it stops.", "It retries and stops.", '"3 times" is gone'),
        (block("rm -rf ./build"), block("rm -rf /"), 'the line of code "rm -rf ./build" has become "rm -rf /"'),
        (block("rm -rf ./build"), block("rm -rf /build"), "the line of code"),
        (block("pip install tea"), block("pip uninstall tea"), "the line of code"),
        (block("fill\nboil"), block("boil"), 'the line of code "fill" is gone'),
        ("Pass `--force` to it.", "Pass `--forge-all` to it.", "`--force` has become `--forge-all`"),
        ("Rinse it before you boil it.", "Rinse it after you boil it.", '"before" has become "after"'),
        ("Use `tin` rather than `zinc`.", "Use `zinc` instead of `tin`.", "`tin` and `zinc` have changed places"),
        ("It waits 4 s to read and 9 s to write.", "It waits 9 s to read and 4 s to write.", "changed places"),
        ("See [lids](/a) and [pots](/b).", "See [lids](/b) and [pots](/a).", '"lids" now leads to /b'),
        ("You will need at least 2 cups of water.", "It takes 2 cups of water.", '"at least" is gone'),
        ("It runs on Linux only.", "It runs on Windows only.", "the name Linux has become Windows"),
        ("It usually boils in silence.", "It always boils in silence.", '"usually" has become "always"'),
        ("It boils the water unless the lid is open.", "It boils water.", "unless the lid is open"),
        (TABLE.replace("tea", "3"), TABLE.replace("tea", "7"), "the number 3 has become 7"),
    ],
)
def test_a_fact_that_changes_is_named(old, new, said):
    found = warnings(old, new, rest="It has 3 feet and 7 holes.")
    assert any(warning.startswith("changed") and said in warning for warning in found), found


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Call `kettle.biol()` to start.", "Call `kettle.boil()` to start."),
        ("Call `boil.` Then wait.", "Call `boil`. Then wait."),
        ("See http://example.org/lid.", "See https://example.org/lid."),
        ("See [lids](../lid.html).", "See [lids](parts/lid.md)."),
        (block("kettle boil --quitely # slow"), block("kettle boil --quietly # lento")),
        (block("kettle boil --for 3"), block("kettle boil \\\n  --for 3")),
        ("It will no boil.", "It will now boil."),
        ("It may nott boil in the hills.", "It may not boil in the hills."),
        ("It doesnt boil in the hills.", "It doesn't boil in the hills."),
        ("It boils withot a lid on top.", "It boils without a lid on top."),
        ("Use the Kettle's lid.", "Use the Kettle lid."),
        ("You will need at least 2 cups of water.", "It takes 2+ cups of water."),
        ("Do NOT biol it.", "Do NOT boil it."),
        ("Wait 5 s.", "Wait five seconds."),
        ("It does not write outside `tmp`.", "It writes only inside `tmp`."),
        ("Use `tin` or `zinc` for it.", "Use `zinc` or `tin` for it."),
        ("It boils.", "It boils. Descale the element every second month."),
        (
            "It has 3 cups.\n\nPots vary.\n\nIt has 5 cups.",
            "It has 5 cups.\n\nPots vary.\n\nIt has 3 cups.",
        ),
    ],
)
def test_a_correction_or_a_faithful_rewrite_is_no_change(old, new):
    assert warnings(old, new) == []


@pytest.mark.parametrize(
    ("instruction", "old", "new"),
    [
        ("change the port from 3000 to 4000", "Open http://localhost:3000/a.", "Open http://localhost:4000/a."),
        ("we listen on 4000 now", "Run `serve -p 3000`.", "Run `serve -p 4000`."),
        ("we listen on 4000 now", block("serve -p 3000"), block("serve -p 4000")),
        ("set the date to 2032-05-01", "It ships on 9 April 2031.", "It ships on 2032-05-01."),
        ("we use pnpm now", "Run `npm install`.", "Run `pnpm install`."),
        ("that should be grams", "Take 5 mg a day.", "Take 5 g a day."),
        ("rinsing is forbidden", "You must rinse it.", "You must not rinse it."),
    ],
)
def test_a_change_that_the_instruction_asks_for_raises_nothing(instruction, old, new):
    assert warnings(old, new, instruction) == []


def test_a_long_code_block_is_compared_whole():
    old = block("fill\n" * 900 + "boil --for 3\n" + "pour\n" * 900)
    (found,) = find_losses([revision(old, old.replace("3", "9"))])
    assert [loss.message for loss in found] == ['the line of code "boil --for 3" has become "boil --for 9"']


def test_an_asked_change_does_not_excuse_another():
    found = warnings("Port 3000 takes 5 MB.", "Port 4000 takes 5 GB.", "change the port to 4000")
    assert found == ['changed: "5 MB" has become "5 GB"']
    old, new = (f"Port {port}.\n\n{block(f'rm -r {path}')}" for port, path in ((3000, "./out"), (4000, "/")))
    assert warnings(old, new, "change the port to 4000") == [
        'changed: the line of code "rm -r ./out" has become "rm -r /"'
    ]


def test_the_context_excuses_a_change_but_not_in_a_rewording():
    edit, sent = [revision("Wait 30 s for `--dry`.\n", "Wait 45 s for `--dry-run`.\n")], citable("dry_run = 45")
    assert find_losses(edit, "bring this up to date", sent) == [[]]
    assert "changed" in [loss.kind for loss in find_losses(edit, "shorten", sent)[0]]


def test_what_a_diff_removes_may_go():
    edit = [revision("Boil it.\n\nPass `--keep-warm` for 20 minutes of heat.\n", "Boil it.\n")]
    diff = "--- a/k.py\n+++ b/k.py\n@@ -1,2 +1 @@\n boil()\n-keep_warm()\n"
    assert find_losses(edit, "follow the diff", citable(diff)) == [[]]
    assert find_losses(edit, "follow the diff", citable(diff + "+keep_warm(1)\n")) != [[]]


def test_an_address_may_follow_the_pattern_of_another():
    old = "- Lids ([#12](https://example.org/v2/pull/12))\n"
    edit = [revision(old, old + "- Pots ([#34](https://example.org/v2/pull/34))\n")]
    assert find_losses(edit, sent=citable("Add pots (#34)")) == [[]]
    assert len(find_losses(edit, sent=citable("Add pots (#35)"))[0]) == 2


ENGLISH = (
    "---\nid: care\ntitle: Care\n---\n\n# Cleaning {#clean}\n\nDo not wet the [base](/base) for 5 minutes.\n\n"
    '{{< note title="Be wary" kind="hot" >}}\n\n## Storing\n\nKeep it dry.\n\nShut the lid.\n\n## Repairs\n\nAsk us.\n'
)
GERMAN = (
    "---\nid: care\ntitle: Pflege\n---\n\n# Reinigen {#clean}\n\nDen [Sockel](/base) 5 Minuten trocken halten.\n\n"
    '{{< note title="Achtung" kind="hot" >}}\n\n## Lagern\n\nTrocken.\n\nDeckel zu.\n\n## Reparatur\n\nFragen Sie.\n'
)


@pytest.mark.parametrize("instruction", ["", "translate into German"])
@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("id: care", "id: pflege", "id: care"),
        ("#clean", "#reinigen", "#clean"),
        ("](/base", "] (/base", "has come apart"),
        ('"hot"', '"heiß"', "{{< note"),
        ("## Lagern\n\nTrocken.\n\nDeckel zu.\n\n", "", '"Storing"'),
    ],
)
def test_a_translation_keeps_its_ids_addresses_shortcodes_and_sections(instruction, right, wrong, said):
    assert find_losses([revision(ENGLISH, GERMAN)], instruction) == [[]]
    (found,) = find_losses([revision(ENGLISH, GERMAN.replace(right, wrong))], instruction)
    assert any(said in loss.message for loss in found), found
