"""The memory's tools and the hooks."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docedit import Memory
from docedit.agents.mcp import paging
from docedit.harness.request import estimate_tokens
from docedit.memory.db.store import open_store
from docedit.memory.learn import approval
from tests.agents.conftest import connected, run_hook, snapshot, write_transcript
from tests.memory.conftest import Desk

FACT = "Receipts are printed by the kiosk"


def test_a_proposal_is_told_what_became_of_it(world, agent):
    world.run("docedit memory add 'Use British spelling'")
    assert agent.data("propose", fact="Use  British spelling.")["memory"] == "1"
    assert agent.data("list_memories")["memories"][0]["reinforced"] == 0
    assert [agent.data("propose", fact=FACT)["status"] for _ in range(2)] == ["queued", "already queued"]
    desk = Desk(world.folder)
    [item] = desk.waiting()
    desk.memory.write(approval.reject, 1)
    assert (item.source, item.quote, item.session) == ("agent", "", "")
    assert "rejected" in agent.refusal("propose", fact=FACT)
    assert "secret" in agent.refusal("propose", fact="The key is sk-ant-" + "a1B2" * 10)
    assert "0.75" in agent.refusal("propose", fact="Tills are blue", confidence=0.2)
    for unsound in ({"fact": " "}, {"fact": "long " * 99}, {"fact": "Tills are blue", "valid_until": "2001-01-01"}):
        assert "300 characters" in agent.refusal("propose", **unsound)
    assert "No proposal is waiting" in world.run("docedit memory review").stdout


def test_an_agent_cannot_flood_the_queue(tmp_path):
    entries = ({"fact": f"Till {number} is blue", "signal": "context", "confidence": 1} for number in range(51))
    fates = [Desk(tmp_path).memory.create(approval.add_from_agent, entry, 0.75)[0] for entry in entries]
    assert fates == ["queued"] * 50 + ["queue full"]


def test_the_vaults_facts_are_listed_recalled_and_known(world, agent):
    for command in ("init --vault work", f"add '{FACT}'", "promote 1"):
        assert world.run(f"docedit memory {command}").returncode == 0, world.output
    world.write("other/.git/HEAD", "")
    world.run("env -C other docedit memory init --vault work")
    other = world.enter_context(connected(world.folder / "other", world.env))
    assert [item["id"] for item in other.data("list_memories")["memories"]] == ["work:1"]
    assert other.data("recall", query="kiosk receipts")["memories"] == [{"id": "work:1", "text": FACT}]
    assert other.data("propose", fact=FACT)["memory"] == "work:1"


def test_the_large_tier_comes_only_when_confirmed_and_in_pages(world, agent):
    turns = [("user", f"Turn {number}: " + "收据 " * 300) for number in range(60)]
    Memory(world.folder).add_session("long", datetime.now(UTC), turns)
    for offset in (0, 10):
        withheld = agent.data("load_tier", tier="large", offset=offset)
        assert withheld["text"] is None
        assert f"{withheld['manifest']['tokens']['large']:,} tokens" in withheld["notes"][-1]
    text, offset = "", 0
    while offset is not None:
        page = agent.data("load_tier", tier="large", confirmed=True, offset=offset)
        assert estimate_tokens(agent.text) < 10_000
        text, offset = text + page["text"], page["next_offset"]
    assert text == world.run("docedit memory load large --yes").stdout


@given(st.lists(st.text('a"收\x01', max_size=30).map(lambda line: line + "\n"), max_size=6))
def test_pages_add_up_to_the_text(lines):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paging, "PAGE_BYTES", 20)
        text, offset = "", 0
        while offset is not None:
            page = paging.page_of_text(lines, offset)
            assert len(paging.as_json(page["text"]).encode()) <= 20
            text, offset = text + page["text"], page["next_offset"]
    assert text == "".join(lines)


def test_reading_creates_no_memory(world, agent):
    assert agent.data("recall", query="anything")["memories"] == agent.data("list_memories")["memories"] == []
    assert "docedit memory init" in agent.refusal("load_tier")
    assert "docedit memory init" in agent.refusal("load_tier", offset=5)
    assert not (world.folder / ".docedit").exists()


@pytest.fixture
def hooked(world, home):
    (world.folder / ".git").mkdir(exist_ok=True)
    world.env["DOCEDIT_HOME"] = str(home / "it's 100% $mine")
    world.run("docedit setup claude-code --yes")
    del world.env["DOCEDIT_HOME"]
    return lambda event, **fields: run_hook(world, home, event, **fields)


def test_memory_that_is_switched_off_is_not_touched(world, home, agent, hooked):
    world.run(f"docedit memory add '{FACT}'")
    world.write(".docedit/config.toml", "memory = false")
    calls = {"recall": {"query": "kiosk"}, "list_memories": {}, "propose": {"fact": "Tills are blue"}, "load_tier": {}}
    for tool, arguments in calls.items():
        assert "memory = false" in agent.refusal(tool, **arguments)
    assert hooked("SessionStart").stdout == ""
    hooked("SessionEnd", transcript_path=str(write_transcript(home / ".claude", world.folder, FACT)))
    assert not list(home.rglob("queue"))


def test_hooks_leave_a_folder_without_memory_alone(world, home, hooked):
    world.write("docedit/__init__.py", "print('impostor')")
    before = snapshot(world.folder)
    transcript = write_transcript(home / ".claude", world.folder, FACT)
    for event in ("SessionEnd", "SessionStart"):
        assert (hooked(event, transcript_path=str(transcript)).returncode, world.output) == (0, "")
    assert snapshot(world.folder) == before
    assert len(list((home / "it's 100% $mine").rglob("queue/*"))) == 1


@pytest.mark.parametrize("given", [b"", b"[1", b"[]", b'{"cwd": "gone", "transcript_path": 3}', b"\xff"])
def test_hooks_never_fail(world, given):
    for job in ("session-start", "session-end"):
        assert (world.run(f"docedit hook {job}", given).returncode, world.result.stdout) == (0, "")


def test_a_long_small_tier_is_cut_to_fit(world, hooked):
    world.run("docedit memory init")
    world.write(".docedit/memory/small.md", "My notes " + "🐟" * 9000)
    context = hooked("SessionStart").stdout
    assert "My notes" in context
    assert "load_tier" in context
    assert len(context.encode("utf-16-le")) // 2 < 10_000


def test_a_busy_memory_is_given_as_last_written(world, hooked):
    world.run(f"docedit memory add '{FACT}'")
    hooked("SessionStart")
    with open_store(world.folder):
        assert FACT in hooked("SessionStart").stdout


def test_a_linked_small_tier_is_not_followed(world, home, hooked):
    world.write(home / "private.md", "hunter2")
    (world.folder / ".docedit/memory").mkdir(parents=True)
    (world.folder / ".docedit/memory/small.md").symlink_to(home / "private.md")
    assert "hunter2" not in hooked("SessionStart").stdout


def test_the_installed_entry_starts_the_server(world, home, hooked):
    entry = json.loads((home / ".claude.json").read_text())["mcpServers"]["docedit"]
    agent = world.enter_context(connected(world.folder, world.env | entry["env"], [entry["command"], *entry["args"]]))
    tools = {tool.name: tool for tool in agent.tools()}
    editing = {"list_markers", "apply", "undo", "move", "lint", "check_links", "outline", "search", "backlinks"}
    assert set(tools) == {"recall", "list_memories", "propose", "load_tier", *editing}
    assert set(tools["apply"].input_schema["properties"]) == {
        "file",
        "reply",
        "dry_run",
        "partial",
        "suggest",
        "strict",
    }
