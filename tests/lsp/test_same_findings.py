"""Every front end shows the findings of the one list of checks, so they must agree on a page."""

import json

import pytest

from docedit.agents.mcp.pages import PageTools
from docedit.engine.workspace import Workspace
from docedit.web.launch import Launch
from docedit.web.routes.browsing import lint
from tests.steps.world import changes, replace

pytestmark = pytest.mark.asyncio

PAGE = "docs/a.md"
OLD = "# A\n\nHere.\n\n## Café\n\n## Notes\n\n## Notes\n"
LINKS = "[1](#cafe)\n[2](#notes_1)\n[3](#notes-1)\n[4](gone.md)"


def printed(world, command):
    world.run(f"docedit {command} --json")
    return [json.loads(line) for line in world.result.stdout.splitlines()]


def of_edit(world, content):
    """The problems of an edit that writes `content`, and what `check` finds in its result."""
    world.write(PAGE, OLD)
    world.write("before.md", OLD)
    world.write("reply.json", changes(replace("Here.", content)))
    (outcome,) = printed(world, f"apply {PAGE} reply.json --force")
    assert content in world.read(PAGE)
    found = (outcome["problems"], printed(world, f"check before.md {PAGE}"))
    return [[finding for finding in findings if finding["kind"] != "unsourced"] for findings in found]


async def in_editor(world, start):
    editor = await start()
    editor.open(world.read(PAGE), PAGE)
    return await editor.diagnostics(PAGE)


@pytest.mark.parametrize(
    ("settings", "broken"),
    [
        ("mkdocs.yml", [(5, "#notes-1"), (6, "gone.md")]),
        ("docusaurus.config.js", [(3, "#cafe"), (4, "#notes_1"), (6, "gone.md")]),
    ],
)
async def test_on_broken_links(world, start, monkeypatch, settings, broken):
    monkeypatch.chdir(world.folder)
    world.write(settings, "")
    applied, checked = of_edit(world, LINKS)
    messages = [f"link to {address} leads nowhere" for _, address in broken]
    assert [problem["message"].partition(".\n")[0].removeprefix("A ") for problem in applied] == messages
    assert [(found["line"], found["message"].split()[3]) for found in checked] == broken
    listed = printed(world, f"links {PAGE}")
    assert [(link["line"], link["address"]) for link in listed] == broken
    linted = printed(world, f"lint {PAGE}")
    assert [(found["line"], found["subject"]) for found in linted] == broken
    told = [f"{PAGE}:{found['line']}: error: {found['message']} [{found['code']}]" for found in linted]
    assert PageTools(Workspace()).lint(PAGE)["findings"] == told
    assert await in_editor(world, start) == [(found["code"], found["subject"]) for found in linted]
    rows = lint(Launch(world.folder, {}, in_code=False)).rows
    assert sorted((row.line, row.text) for row in rows if row.file == PAGE) == [
        (found["line"], found["message"]) for found in linted
    ]


@pytest.mark.parametrize(("settings", "kinds"), [("mkdocs.yml", []), ("docusaurus.config.js", ["half pair"])])
async def test_on_what_only_the_site_can_tell(world, start, settings, kinds):
    world.write(settings, "")
    applied, checked = of_edit(world, "::: httpx")
    assert [problem["kind"] for problem in applied] == kinds
    assert [found["kind"] for found in checked] == kinds
    assert [code.replace("-", " ") for code, _ in await in_editor(world, start)] == kinds


async def test_on_an_unclosed_marker(world, start, monkeypatch):
    monkeypatch.chdir(world.folder)
    world.write(PAGE, "# A\n\n/@puffin: shorten\n")
    assert await in_editor(world, start) == [("unclosed-marker", "/@puffin:")]
    (item,) = lint(Launch(world.folder, {}, in_code=False)).rows
    assert item.line == 3
    assert PageTools(Workspace()).list_markers(PAGE)["faults"] == [f"{PAGE}: {item.text}"]
    world.run(f"docedit markers {PAGE}")
    assert item.text in world.output
