"""Completing links, following them, and the findings that come from beyond the buffer."""

import asyncio

import pytest
from lsprotocol import types

from tests.steps.world import changes, replace

pytestmark = pytest.mark.asyncio

SETUP = "# Setting up\n\n## Café & tea\n\n### Milk\n\n## Proxies\n"


async def opened(start, text, name="docs/index.md", *flags, **session):
    editor = await start(*flags, **session)
    editor.open(text, name)
    await editor.diagnostics(name)
    return editor


@pytest.mark.parametrize(
    ("settings", "typed", "first"),
    [
        ("other.yml", "[a](set", "guide/my%20setup.md"),
        ("other.yml", "[a](<set", "guide/my setup.md"),
        ("other.yml", "[label]: ../gui/set", "guide/my%20setup.md"),
        ("other.yml", "![a](log", "../logo.png"),
        ("other.yml", "[a](guide/my%20setup.md#", "guide/my%20setup.md#setting-up"),
        ("other.yml", "[a](#", "#c--d"),
        ("mkdocs.yml", "[a](#", "#c-d"),
        (".obsidian/app.json", "[[set", "my setup"),
        (".obsidian/app.json", "[[my setup#", "my setup#Setting up"),
        ("other.yml", "[a](https://example.org/set", None),
        ("other.yml", "```\ncalls[0](set", None),
    ],
)
async def test_a_link_is_completed_as_its_site_spells_it(world, start, settings, typed, first):
    for name, text in {settings: "", "docs/guide/my setup.md": SETUP, "logo.png": ""}.items():
        world.write(name, text)
    editor = await opened(start, f"# C & D\n\n{typed}\n")
    items = await editor.completions(typed, "docs/index.md")
    assert [item.text_edit.new_text for item in items[:1]] == ([first] if first else [])


async def test_links_are_followed_both_ways(world, start):
    world.write("docs/setup.md", SETUP)
    editor = await opened(start, "See [it](setup.md).\n\nSee [proxies](setup.md#proxies).\n\n[Gone](gone.md)\n")
    editor.open(SETUP, "docs/setup.md")

    async def definition(words):
        place = editor.document("docs/index.md"), editor.range(words, "docs/index.md").start
        return await editor.client.text_document_definition_async(types.DefinitionParams(*place))

    async def references(words):
        place = editor.document("docs/setup.md"), editor.range(words, "docs/setup.md").start
        params = types.ReferenceParams(types.ReferenceContext(include_declaration=False), *place)
        return [found.range.start.line for found in await editor.client.text_document_references_async(params)]

    found = await definition("proxies]")
    assert (found.uri, found.range.start.line) == (editor.uri("docs/setup.md"), 6)
    assert await definition("Gone") is None
    assert (await references("Setting"), await references("Proxies"), await references("Milk")) == ([0, 2], [2], [])
    params = types.DocumentSymbolParams(editor.document("docs/setup.md"))
    (title,) = await editor.client.text_document_document_symbol_async(params)
    assert [(section.name, len(section.children)) for section in title.children] == [("Café & tea", 1), ("Proxies", 0)]


async def test_a_finding_goes_when_the_missing_page_is_made(world, start):
    editor = await opened(start, "[[later]]\n")
    assert await editor.diagnostics("docs/index.md") == [("missing-file", "later")]
    assert [watching.method for watching in editor.registered] == [types.WORKSPACE_DID_CHANGE_WATCHED_FILES]
    world.write("notes/later.md", "")
    made = types.FileEvent(editor.uri("notes/later.md"), types.FileChangeType.Created)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([made]))
    await editor.until(lambda: not editor.diagnostic_messages("docs/index.md"))


async def test_what_lint_ignores_is_not_shown(world, start):
    world.write(".docedit/config.toml", '[ignore]\nmissing-file = ["api/*"]\n')
    editor = await opened(start, "[a](api/a.md)\n[b](b.md) <!-- docedit: ignore -->\n[c](c.md)\n")
    assert await editor.diagnostics("docs/index.md") == [("missing-file", "c.md")]


async def test_where_a_save_may_be_automatic_only_a_second_one_runs_markers(world, start):
    world.script(changes(replace("tpyo", "typo", marker=1)))
    world.write("spec.md", "A tpyo.\n")
    editor = await opened(start, "A tpyo.\n", "spec.md", "--on-save", client="helix")
    saved = types.DidSaveTextDocumentParams(editor.document())
    editor.type("tpyo.", "tpyo. /@puffin: fix @/")
    editor.client.text_document_did_save(saved)
    await asyncio.sleep(0.3)
    assert not editor.progress
    editor.client.text_document_did_save(saved)
    await editor.until(lambda: editor.text() == "A typo.\n")


async def test_dead_navigation_is_shown_in_a_file_that_is_not_open(world, start):
    world.write("docs/index.md", "# Start\n")
    world.write("mkdocs.yml", "nav:\n  - index.md\n  - faq.md\n")
    editor = await opened(start, "# Start\n")

    def shown():
        params = editor.published.get(editor.uri("mkdocs.yml"))
        return params and [(found.code, found.range.start.line) for found in params.diagnostics]

    await editor.until(lambda: shown() == [("dead-navigation", 2)])
    world.write("docs/faq.md", "")
    editor.save("docs/index.md")
    await editor.until(lambda: shown() == [])
