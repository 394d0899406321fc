"""Checking, reading and restructuring a site, through the SDK's client and a real server."""

import jsonschema
import pytest

from tests.agents.conftest import connected, snapshot

PAGES = {
    "index.md": "# Start\n\nSee [proxies](guide/setup.md#proxies), [setup](guide/setup.md) and ![it](logo.png).\n",
    "guide/setup.md": "# Setup\n\n## Proxies\n\nSet a proxy\nserver first. [Prices](prices.md)\n",
    "faq.md": "# FAQ\n",
    "logo.png": "x",
}


@pytest.fixture
def agent(world):
    """It is started below the project's root, where paths from the one and from the other differ."""
    (world.folder / ".git").mkdir()
    for name, text in (PAGES | {"../README.md": "[Gone](gone.md)\n"}).items():
        world.write(f"docs/{name}", text)
    return world.enter_context(connected(world.folder / "docs", world.env))


def files(world):
    return {path: state for path, state in snapshot(world.folder / "docs").items() if path.is_file()}


def test_reading(agent):
    (finding,) = agent.data("lint")["findings"]
    assert finding.startswith("guide/setup.md:6: error: Broken link to prices.md")
    (link,) = agent.data("check_links")["links"]
    assert (link["file"], link["line"], link["address"]) == ("guide/setup.md", 6, "prices.md")
    assert agent.data("lint", path="index.md")["total"] == 0
    assert agent.data("outline")["pages"] == ["faq.md: FAQ", "guide/setup.md: Setup", "index.md: Start"]
    assert agent.data("outline", path="guide/setup.md")["headings"] == [
        "1: # Setup (#setup)",
        "3: ## Proxies (#proxies)",
    ]
    assert agent.data("search", words="PROXY server")["lines"][0].startswith("guide/setup.md:5: Set a proxy")
    assert agent.data("backlinks", file="guide/setup.md")["total"] == 2
    assert agent.data("backlinks", file="guide/setup.md", heading="Proxies")["links"] == [
        "index.md:3: guide/setup.md#proxies"
    ]
    assert "no heading" in agent.refusal("backlinks", file="faq.md", heading="Proxies")
    for tool, arguments in (("lint", {}), ("outline", {}), ("search", {"words": "Gone"})):
        assert "outside" in agent.refusal(tool, path="../README.md", **arguments)


def test_a_long_list_comes_in_pages(world, agent):
    world.write("docs/many.md", "".join(f"[a](gone-{number}.md)\n" for number in range(150)))
    first = agent.data("lint", path="many.md")
    rest = agent.data("lint", path="many.md", offset=first["next_offset"])
    assert (len(first["findings"]), len(rest["findings"]), rest["next_offset"]) == (100, 50, None)


@pytest.mark.parametrize("sources", [["guide", "faq.md", "logo.png"], "guide", "logo.png"])
def test_a_whole_move_is_one_edit(world, agent, sources):
    before = files(world)
    moved = agent.data("move", file=sources, to_file="more/")
    assert "index.md" in moved["files"]
    assert str(world.folder) not in agent.text
    assert "more/" in world.read("docs/index.md")
    assert agent.data("lint")["total"] == 1
    agent.data("undo", file=sources if isinstance(sources, str) else moved["files"][0], id=moved["session"])
    assert files(world) == before


def test_a_move_takes_no_program_and_no_instructions(world, agent):
    for name in ("run.py", "guide/AGENTS.md", ".hidden/a.md"):
        world.write(f"docs/{name}", "")
    before = files(world)
    for source, destination in (("run.py", "a.py"), ("logo.png", "a.md"), ("guide", "a"), (".hidden", "a"), (".", "a")):
        agent.refusal("move", file=source, to_file=destination)
    assert files(world) == before


def test_a_new_file_needs_no_other_and_the_reply_has_a_schema(world, agent):
    reply = {"changes": [{"op": "create_file", "file": "new.md", "content": "# New\n"}]}
    assert agent.data("apply", file="new.md", reply=reply)["files"] == ["new.md"]
    assert world.read("docs/new.md") == "# New\n"
    tools = {tool.name: tool for tool in agent.tools()}
    schema = tools["apply"].input_schema["properties"]["reply"]
    jsonschema.validate(reply, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"changes": [{"op": "rewrite"}]}, schema)
    # Claude Code cuts a longer description.
    assert max(len(tool.description.encode()) for tool in tools.values()) < 2000
