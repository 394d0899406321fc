import pytest

from docedit.errors import DoceditError
from docedit.memory import catalog, conflicts, itemfile, keeping, proposals, upkeep
from docedit.memory.index import skipped_files
from docedit.memory.likeness import fingerprint, may_contradict
from tests.memory.conftest import entry

CLEAN = "---\nid: 010\ncreated: 2026-02-10\ntags: [decision, no]\n# mine\n---\n\nМы выбрали 数据库\n"


@pytest.mark.parametrize(
    "saved", ["\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.strip(), CLEAN.replace("tags: [d", "Tags: [D")]
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    item = itemfile.parse(saved, "a.md", 0)
    assert item == itemfile.parse(CLEAN, "a.md", 0)
    assert (item.number, item.signal, item.tags) == (10, "decision", ("decision", "no"))
    assert itemfile.with_fields(itemfile.with_fields(saved, {"status": "archived"}), {"status": ""}) == saved


@pytest.mark.parametrize("front", ["id: x", "tags: [a", "version: 2", "confidence: 7", "valid_until: soon"])
def test_a_malformed_file_is_named_and_keeps_its_id(desk, front):
    desk.write("004-bad.md", "Ana owns billing", front)
    assert desk.recall("billing") == []
    assert desk.add("Bo owns search").item.id == "5"
    with desk.store() as store:
        assert [path.name for path, _ in skipped_files(store)] == ["004-bad.md"]


@pytest.mark.parametrize(
    ("first", "second", "same", "clash"),
    [
        ("Use British spelling.", "The user prefers british spellings", True, False),
        ("Use tabs, not spaces", "Use spaces, not tabs", False, True),
        ("Use the Oxford comma", "Don't use the Oxford comma", False, True),
        ("We write C++", "We write C#", False, True),
        ("The staging port is 8443", "The staging port is 9443", False, True),
        ("Ana owns billing", "Bo owns search", False, False),
    ],
)
def test_likeness(first, second, same, clash):
    assert (fingerprint(first) == fingerprint(second), may_contradict(first, second)) == (same, clash)


@pytest.mark.parametrize(("keep", "left"), [("new", ["2"]), ("old", ["1"]), ("both", ["1", "2"])])
def test_a_settled_conflict_stays_settled(desk, keep, left):
    desk.add("The port is 80")
    desk.add("The port is 81")
    with desk.store() as store:
        conflicts.settle(store, *conflicts.open_conflicts(store), keep)
        upkeep.maintain(store, ["nightly"])
    with desk.store() as store:
        assert conflicts.open_conflicts(store) == []
        assert sorted(item.id for item in catalog.current(store)) == left


def test_forgetting_leaves_no_trace_and_frees_no_id_even_in_a_clone(desk):
    item = desk.add("Zanzibar hosts the archive").item
    with desk.store() as store:
        keeping.forget(store, [item])
    assert b"zanzibar" not in desk.stored_bytes()
    (desk.folder / "state.db").unlink()
    assert desk.add("Ana owns billing").item.id == "2"


def test_upkeep_merges_renumbers_and_archives_but_spares_rules(desk):
    desk.write("001-a.md", "Ana owns billing", "created: 2020-01-01")
    desk.write("001-b.md", "Avoid jargon", "created: 2020-01-02")
    desk.write("002-c.md", "Ana owns billing.")
    desk.write("003-d.md", "Avoid emoji")
    assert len(desk.recall("billing")) == 4
    with desk.store() as store:
        with pytest.raises(DoceditError, match="001-a, 001-b"):
            catalog.one(store, "1")
        store.now += 100 * catalog.DAY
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
            store.now += days * catalog.DAY
            return [chore[:2] for chore in upkeep.maintain(store, [kind]) if chore.id]

    assert after(0, "nightly") == [("promote", "1")]
    with desk.store() as store:
        assert catalog.one(store, "1").confidence > 0.8
    assert after(100, "weekly") == [("compress", "1")]
    assert "1 older or weaker" in (desk.folder / "categories/people.md").read_text()
    assert desk.recall("who owns billing") == ["Ana owns billing"]
    assert after(200, "monthly") == [("archive", "1")]
    assert desk.recall("who owns billing") == []
    assert "status: archived" in next(desk.folder.glob("items/*.md")).read_text()


def test_a_key_of_an_unexpected_length_is_hidden_too(desk):
    desk.say("Use sk-proj-" + "zq" * 8)
    assert b"zqzq" not in desk.stored_bytes()


@pytest.mark.parametrize("name", ["items", "sessions", "index.db", "state.db", "categories"])
def test_links_are_not_followed(desk, tmp_path_factory, name):
    outside = tmp_path_factory.mktemp("outside")
    desk.folder.mkdir(parents=True)
    (desk.folder / name).symlink_to(outside / "new" if "." in name else outside)
    with pytest.raises(DoceditError, match="symbolic link"):
        desk.add("Ana owns billing")
        desk.say("Hello")
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize("facts", [("Refer to Sam as he", "Refer to Sam as she"), ("Write Github", "Write GitHub")])
def test_a_changed_pronoun_or_spelling_is_a_conflict_not_a_duplicate(desk, facts):
    assert [desk.add(fact).item.conflicts_with for fact in facts] == [(), ("1",)]


def test_forgetting_takes_merged_copies_and_waiting_proposals_too(desk):
    desk.say("Zanzibar hosts it", entry("Zanzibar hosts the archive", "Zanzibar hosts it"))
    for name in ("001-a.md", "002-b.md"):
        desk.write(name, "Zanzibar hosts the archive")
    with desk.store() as store:
        upkeep.maintain(store, ["nightly"])
    with desk.store() as store:
        keeping.forget(store, catalog.current(store))
    assert (list(desk.folder.glob("items/*.md")), desk.waiting()) == ([], [])


@pytest.mark.parametrize("words", ["**password**: Abc123xyz9", "password: `Abc123xyz9`", "password：Abc123xyz9"])
def test_a_password_in_markup_is_hidden(desk, words):
    desk.say(words)
    assert b"abc123" not in desk.stored_bytes()


def test_rejected_and_expired_facts_do_not_return_through_sessions(desk):
    said = "The Falcon launch budget is 90000 euros"
    desk.say(said, entry(said, said))
    with desk.store() as store:
        keeping.reject(store, *proposals.waiting(store))
    desk.say(said, number=2)
    desk.say("The Osprey summer discount is 20 percent", number=3)
    assert len(desk.recall("mention the Osprey summer discount")) == 1
    desk.write("001-a.md", "The Osprey summer discount is 20 percent", "valid_until: 2020-01-01")
    assert desk.recall("mention the Osprey summer discount") == desk.recall("mention the Falcon launch budget") == []


def test_a_preference_in_any_language_goes_with_every_edit(desk):
    desk.add("文档一律使用简体中文标点", signal="preference")
    desk.write("009-late.md", "Odd", "created: 9999-12-31T23:59:59-12:00\nauto_category: preference")
    assert desk.recall("rewrite this") == ["文档一律使用简体中文标点"]
