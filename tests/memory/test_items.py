import pytest

from docedit.errors import DoceditError
from docedit.memory.db import index
from docedit.memory.items import format, upkeep, vault
from docedit.memory.items.model import DAY, likely_category
from docedit.memory.learn import approval
from docedit.memory.recall.search import find_actions
from docedit.memory.sessions import queries as session_queries
from tests.memory.conftest import entry, ran

CLEAN = "---\nid: 010\ncreated: 2026-02-10\ntags: [decision, no]\n# mine\n---\n\nМы выбрали 数据库\n"


@pytest.mark.parametrize(
    "saved", ["\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.strip(), CLEAN.replace("tags: [d", "Tags: [D")]
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    item = format.parse(saved, "a.md", 0)
    assert item == format.parse(CLEAN, "a.md", 0)
    assert (item.number, item.signal, item.tags) == (10, "decision", ("decision", "no"))
    assert format.with_fields(format.with_fields(saved, {"status": "archived"}), {"status": ""}) == saved


@pytest.mark.parametrize("front", ["id: x", "tags: [a", "version: 2", "confidence: 7", "valid_until: soon"])
def test_a_malformed_file_is_named_and_keeps_its_id(desk, front):
    desk.write("004-bad.md", "Ana owns billing", front)
    assert desk.recall("billing") == []
    assert desk.add("Bo owns search").item.id == "5"
    assert ["004-bad.md" in warning for warning in desk.warnings] == [True]


def test_upkeep_merges_renumbers_and_archives_but_spares_rules(desk):
    desk.write("001-a.md", "Ana owns billing", "created: 2020-01-01")
    desk.write("001-b.md", "Avoid jargon", "created: 2020-01-02")
    desk.write("002-c.md", "Ana owns billing.")
    desk.write("003-d.md", "Avoid emoji")
    assert len(desk.recall("billing")) == 4
    with pytest.raises(DoceditError, match="001-a, 001-b"):
        desk.memory.read(vault.get, "1")
    with desk.store() as store:
        store.now += 100 * DAY
        planned = [chore[:2] for chore in upkeep.maintain(store, ["nightly", "weekly"], dry_run=True)]
        assert planned == [("merge", "2"), ("renumber", "001-b"), ("archive", "001-a")]
        assert [chore[:2] for chore in upkeep.maintain(store, ["nightly", "weekly"])] == planned
        assert upkeep.due(store) == ["monthly"]
    assert sorted(desk.recall("billing")) == ["Avoid emoji", "Avoid jargon"]
    assert len(list(desk.folder.glob("items/*.md"))) == 4


def test_upkeep_promotes_the_used_folds_the_resting_and_archives_the_idle(desk):
    desk.add("Ana owns billing", signal="context", category="people", confidence=0.8)
    for number in range(6):
        desk.say("Name the owner", recalled=["1"], number=number)

    def after(days, kind):
        with desk.store() as store:
            store.now += days * DAY
            return [chore[:2] for chore in upkeep.maintain(store, [kind]) if chore.id]

    assert after(0, "nightly") == [("promote", "1")]
    assert desk.memory.read(vault.get, "1").confidence > 0.8
    assert after(100, "weekly") == [("compress", "1")]
    desk.memory.refresh()
    assert "1 older or weaker" in (desk.folder / "categories/people.md").read_text()
    assert desk.recall("who owns billing") == ["Ana owns billing"]
    assert after(200, "monthly") == [("archive", "1")]
    assert desk.recall("who owns billing") == []
    assert "status: archived" in next(desk.folder.glob("items/*.md")).read_text()


@pytest.mark.parametrize("name", ["items", "sessions", "index.db", "state.db", "categories"])
def test_links_are_not_followed(desk, tmp_path_factory, name):
    outside = tmp_path_factory.mktemp("outside")
    desk.folder.mkdir(parents=True)
    (desk.folder / name).symlink_to(outside / "new" if "." in name else outside)
    with pytest.raises(DoceditError, match="symbolic link"):
        desk.add("Ana owns billing")
        desk.say("Hello")
    assert list(outside.iterdir()) == []


def test_rejected_and_expired_facts_do_not_return_through_sessions(desk):
    said = "The Falcon launch budget is 90000 euros"
    desk.say(said, entry(said, said))
    assert desk.memory.write(approval.reject, 1)
    desk.say(said, number=2)
    desk.say("The Osprey summer discount is 20 percent", number=3)
    assert len(desk.recall("mention the Osprey summer discount")) == 1
    desk.write("001-a.md", "The Osprey summer discount is 20 percent", "valid_until: 2020-01-01")
    assert desk.recall("mention the Osprey summer discount") == desk.recall("mention the Falcon launch budget") == []


def test_a_preference_in_any_language_goes_with_every_edit(desk):
    desk.add("文档一律使用简体中文标点", signal="preference")
    desk.write("009-late.md", "Odd", "created: 9999-12-31T23:59:59-12:00\nauto_category: preference")
    assert desk.recall("rewrite this") == ["文档一律使用简体中文标点"]


@pytest.mark.parametrize(
    ("fact", "category"),
    [
        ("The contract ends in May", "general"),
        ("Billing information is in Stripe", "general"),
        ("No contractions", "writing_style"),
        ("Product names are capitalised", "writing_style"),
    ],
)
def test_a_fact_is_not_filed_as_style_for_a_word_that_only_shares_a_stem(fact, category):
    assert likely_category(fact) == category


def test_rebuilding_the_index_leaves_no_command_of_another_session(desk):
    gone = desk.session("Deploy it", ran("make deploy"), ran("make rollback"))
    desk.session("Test it", ran("make test"))
    desk.memory.write(lambda store: (index.clear(store), session_queries.delete(store, gone)))
    assert [action.text for action in desk.memory.read(find_actions, "make")] == ["make test"]
