"""The real `docedit lsp`, spoken to by pytest-lsp's client. A start is slow, so each test covers several steps."""

import asyncio
import sys
import threading

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from tests.models.loopback import Refuse, Silence
from tests.steps.world import PATIENCE, changes, replace

pytestmark = pytest.mark.asyncio

MARKER = "/@puffin: fix the typo @/"
MARKED = f"# Till\n\nIt prints a reciept. {MARKER}\n\nIt has a drawer.\n"
FIXED = "# Till\n\nIt prints a receipt.\n\nIt has a drawer.\n"
FIX = changes(replace("a reciept", "a receipt"))
# docedit, with a library that prints to standard output while the model loads.
NOISY = """
import os
from docedit.cli import main
from docedit.engine.workspace import projects
choose = projects.choose_model
def noisily(*arguments):
    os.write(1, b"Content-Length: 9999\\r\\n\\r\\nloading")
    return choose(*arguments)
projects.choose_model = noisily
main()"""


class Held:
    """A reply that is given only when the test says so."""

    def __init__(self, reply):
        self.reply, self.asked, self.go = reply, threading.Event(), threading.Event()

    def __call__(self, request):
        self.asked.set()
        self.go.wait(PATIENCE)
        return self.reply


@pytest.mark.parametrize("encoding", ["utf-8", "utf-32"])
async def test_edits_are_right_in_the_other_encodings_and_only_the_protocol_is_printed(world, start, encoding):
    text = f"\ufeff😀é reciept {MARKER} 日本\r\n\r\nA\u2028b\x0cc 😀 [x](#gone) lable\r\n"
    world.script(changes(replace("reciept", "receipt", marker=1), replace("lable", "label\n\nEnd 😀.", marker=1)))
    editor = await start(encoding=encoding, command=(sys.executable, "-c", NOISY))
    assert editor.capabilities.position_encoding == encoding
    editor.open(text)
    editor.type("c 😀", "c 😀😀")
    assert await editor.diagnostics() == [("ready-marker", MARKER), ("missing-anchor", "#gone")]
    await editor.command("process")
    assert editor.text() == "\ufeff😀é receipt 日本\r\n\r\nA\u2028b\x0cc 😀😀 [x](#gone) label\r\n\r\nEnd 😀.\r\n"
    ((change,),) = [edit.document_changes for edit in editor.edits]
    assert change.text_document.version == 2
    assert max(len(edit.new_text) for edit in change.edits) < 20
    assert not (world.folder / "spec.md").exists()


async def test_diagnostics_follow_the_buffers_and_call_no_model(world, start):
    world.write("other.md", "# Other\n")
    editor = await start()
    editor.open("# Fine\n\nSee [it](other.md#other) and `/@puffin: code @/`.\n")
    assert await editor.diagnostics() == []
    editor.open("# Renamed\n", "other.md")
    editor.type("# Renamed", "# Renamed again", "other.md")
    await editor.diagnostics("other.md")
    editor.type("Fine", "Still fine")
    assert await editor.diagnostics() == [("missing-anchor", "other.md#other")]
    editor.type("Renamed again", "Other", "other.md")
    await editor.until(lambda: not editor.diagnostic_messages())

    waiting = "/@puffin: shorten\nQ: By how much?\nA:\n@/"
    editor.open(f"{waiting}\n\nA {{++new++}} [link](no.md).\n\n/@puffin: half\n\n```\ncode\n", "sick.md")
    assert await editor.diagnostics("sick.md") == [
        ("waiting-marker", waiting),
        ("suggestion", "{++new++}"),
        ("missing-file", "no.md"),
        ("unclosed-marker", "/@puffin:"),
        ("open-fence", "```\n"),
    ]
    assert "By how much?" in editor.diagnostic_messages("sick.md")
    world.write("no.md", "")
    created = types.FileEvent(editor.uri("no.md"), types.FileChangeType.Created)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([created]))
    await editor.until(lambda: "no.md" not in editor.diagnostic_messages("sick.md"))
    editor.close("sick.md")
    await editor.until(lambda: not editor.diagnostic_messages("sick.md"))

    editor.open(MARKED, "marked.md")
    editor.save("marked.md")
    for count in range(200):
        editor.type("drawer", f"{count} drawer", "marked.md")
    assert await editor.diagnostics("marked.md") == [("ready-marker", MARKER)]
    assert not world.requests


async def test_typing_during_a_call_is_kept_and_a_rejected_edit_is_rebased(world, start):
    world.script(held := Held(FIX))
    world.write("spec.md", MARKED)
    editor = await start(client="Neovim")
    editor.open(MARKED)
    running = asyncio.ensure_future(editor.command("process"))
    await editor.until(held.asked.is_set)
    editor.type("# Till", "# The till\n\nNew.")
    await editor.command("process")
    assert "still working" in editor.messages[-1]
    # The second answer is Neovim's, which claims to have applied an edit that it passed over.
    editor.instead = [lambda: bool(editor.type("drawer", "cash drawer")), lambda: not editor.type("New", "Newer")]
    held.go.set()
    assert (await running)["status"] == "done"
    assert editor.text() == "# The till\n\nNewer.\n\nIt prints a receipt.\n\nIt has a cash drawer.\n"
    assert editor.messages[-1] == "docedit: spec.md: 1 change written. Edited"
    assert world.read() == MARKED
    assert [one.value["kind"] for one in (editor.progress[0], editor.progress[-1])] == ["begin", "end"]

    editor.open(MARKED, "stubborn.md")
    editor.instead = [lambda: bool(editor.type("Till", "Till!", "stubborn.md"))] * 3
    assert (await editor.command("process", name="stubborn.md"))["status"] == "failed"
    assert "rejected the edit" in editor.messages[-1]
    assert "proposal is kept" in editor.messages[-1]
    await editor.choose((await editor.actions("Till", "stubborn.md"))["Apply the kept proposal"])
    assert editor.text("stubborn.md") == FIXED.replace("Till", "Till!!!")
    assert len(world.requests) == 2


async def test_actions_and_lenses(world, start):
    editor = await start()
    editor.open(text := f"A lable. {MARKER}\n\nA reciept. /@puffin: this too @/\n\nIt is very, very long.\n")
    lenses = await editor.client.text_document_code_lens_async(types.CodeLensParams(editor.document()))
    titles = [(lens.range.start.line, lens.command.title) for lens in lenses]
    assert titles[2:5] == [(0, "Carry out all 2"), (0, "Remove"), (2, "Carry out")]

    world.script(changes(replace("reciept", "receipt", marker=2)))
    editor.type("A lable", "\nA lable")
    await editor.choose(lenses[5])
    assert "{~~reciept~>receipt~~}" in editor.text()
    await editor.choose((await editor.actions("{~~"))["Reject this suggestion"])
    assert editor.text() == "\n" + text
    await editor.choose(lenses[5])
    await editor.choose((await editor.actions("{~~"))["Accept this suggestion"])
    await editor.choose((await editor.actions("lable"))["Remove this marker"])
    assert editor.text() == "\nA lable.\n\nA receipt.\n\nIt is very, very long.\n"
    await editor.choose(lenses[0])
    assert "has changed since" in editor.messages[-1]

    world.script(changes(replace("very, very long", "long")))
    await editor.choose((await editor.actions("It is very, very long.", select=True))["Shorten the selection"])
    actions = await editor.actions("A lable.", select=True)
    await editor.choose(actions["Wrap the selection in a marker, as its instruction"])
    assert editor.text() == "\n/@puffin: A lable. @/\n\nA receipt.\n\nIt is long.\n"


async def test_completion(world, start):
    world.write("notes/api guide.md", "# Limits\n\n## Rate limits\n")
    world.write("style.md", "# Style\n")
    world.write(".env.md", "# Secret\n")
    editor = await start()
    editor.open('A /@pu\n\n/@puffin: see @ and @"notes/api guide.md#\n\nMail @ home. /@puffin: x @/\n')
    await editor.diagnostics()

    async def offered(after):
        return [(editor.words(one.text_edit.range), one.text_edit.new_text) for one in await editor.completions(after)]

    assert await offered("A /@pu") == [("/@pu", "/@puffin: $0 @/")]
    assert await offered("see @") == [("@", '@"notes/api guide.md"'), ("@", "@style.md")]
    assert (await offered("guide.md#"))[1] == ('@"notes/api guide.md#', '@"notes/api guide.md#rate-limits"')
    assert await offered("Mail @") == await offered("x @/") == []


async def test_a_call_is_cancelled_in_each_way(world, start):
    world.script(Silence())
    editor = await start()
    editor.open(MARKED)
    client = editor.client
    ways = [
        lambda: client.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(editor.progress[-1].token)),
        lambda: client.protocol.notify(types.CANCEL_REQUEST, types.CancelParams(2)),
        lambda: asyncio.ensure_future(editor.command("cancel")),
    ]
    for count, cancel in enumerate(ways, 1):
        editor.progress.clear()
        world.server.hung_up.clear()
        params = types.ExecuteCommandParams("docedit.process", arguments=[editor.uri("spec.md")])
        client.protocol.send_request(types.WORKSPACE_EXECUTE_COMMAND, params, msg_id=count)
        await editor.until(lambda count=count: editor.progress and len(world.requests) == count)
        assert list(await editor.actions("Till")) == ["Cancel the running call"]
        cancel()
        await editor.until(lambda count=count: len(editor.messages) == count and world.server.hung_up.is_set())
        assert editor.progress[-1].value["kind"] == "end"
        assert "cancelled" in editor.messages[-1]
    assert editor.text() == MARKED


async def test_trouble_gets_a_clear_message_and_the_server_lives_on(world, start):
    for name in ("one/a/spec.md", "two/b/spec.md"):
        world.write(name, MARKED)
    world.write("bad/.docedit/config.toml", 'model = "command:touch ran"')
    editor = await start(folders=[world.folder / "one"], options={"model": "command:touch ran"})
    added = types.WorkspaceFoldersChangeEvent([types.WorkspaceFolder(editor.uri("two"), "two")], [])
    editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(added))
    await editor.until(lambda: editor.messages)
    assert "(model) are ignored" in editor.messages[0]

    async def said(name, text):
        editor.open(text, name)
        await editor.command("process", name=name)
        return editor.messages[-1]

    assert "over the limit of 20 MB" in await said("big.md", MARKED + "x" * 21_000_000)
    await editor.until(lambda: editor.uri("big.md") in editor.published)
    assert "over the limit of 20 MB" in editor.diagnostic_messages("big.md")
    editor.close("big.md")
    assert "surrogate" in await said("half.md", MARKED + "\ud83d")
    assert "never closed" in await said("open.md", "/@puffin: half")
    assert "no marker" in await said("plain.md", "Text.")
    assert "may not set model" in await said("bad/spec.md", MARKED)
    with pytest.raises(JsonRpcInvalidParams, match="option model"):
        await editor.command("process", {"model": "command:touch ran"})
    await editor.command("process", name="closed.md")
    assert "is not open" in editor.messages[-1]
    world.script(Refuse(401, "bad key"))
    world.script(FIX)
    assert "bad key" in await said("one/a/spec.md", MARKED)

    editor.instead = [lambda: not editor.type("drawer", "receipt", "one/a/spec.md")]
    assert "does not show it" in await said("one/a/spec.md", MARKED)

    assert "has no history" in await said("untitled:Untitled-1", MARKED)
    assert editor.text("untitled:Untitled-1") == FIXED
    assert "1 change written" in await said("two/b/spec.md", MARKED)
    histories = sorted(file.parts[-3] for file in world.folder.rglob("history.db"))
    assert histories == ["one", "two"]
    assert not list(world.folder.rglob("ran"))


async def test_links_follow_a_renamed_heading_and_moved_files(world, start):
    world.write("guide/spec.md", "# Till\n")
    world.write("guide/till.png", b"\x89PNG")
    world.write("index.md", index := "\ufeff😀 [a](guide/spec.md#drawer) ![b](guide/till.png)\r\n")
    world.write("mkdocs.yml", "docs_dir: .\nnav:\n  - guide/spec.md\n")
    editor = await start("--suggest")
    client, name = editor.client, "guide/spec.md"
    editor.open("# Till\n\n## Drawer\n\n[Up](#drawer), ![](till.png), [home](../index.md)\n", name)

    async def rename(words, title):
        params = types.RenameParams(editor.document(name), editor.range(words, name).start, title)
        editor.apply(await client.text_document_rename_async(params))

    async def move(old, new):
        files = [types.FileRename(editor.uri(old), editor.uri(new))]
        return await client.workspace_will_rename_files_async(types.RenameFilesParams(files))

    params = types.PrepareRenameParams(editor.document(name), editor.range("## Drawer", name).start)
    assert editor.words(await client.text_document_prepare_rename_async(params), name) == "Drawer"
    with pytest.raises(JsonRpcException, match="is no heading"):
        await rename("[Up]", "Down")
    assert world.read("index.md") == index
    await rename("Drawer", "Cash drawer")
    editor.apply(await move("guide", "manual/till"))
    assert (
        editor.text(name) == "# Till\n\n## Cash drawer\n\n[Up](#cash-drawer), ![](till.png), [home](../../index.md)\n"
    )
    assert world.read("index.md") == "😀 [a](manual/till/spec.md#cash-drawer) ![b](manual/till/till.png)\r\n"
    assert world.read("mkdocs.yml").endswith("  - manual/till/spec.md\n")
    assert "/guide/spec/ will lead nowhere" in editor.messages[-1]
    assert world.read(name) == "# Till\n"
    assert await move("mkdocs.yml", "mkdocs.yaml") is None

    editor.open("::: till.Drawer\n\n[It](later.md)\n", "api.md")
    assert await editor.diagnostics("api.md") == [("missing-file", "later.md")]
    (world.folder / "index.md").rename(world.folder / "later.md")
    client.workspace_did_rename_files(
        types.RenameFilesParams([types.FileRename(editor.uri("index.md"), editor.uri("later.md"))])
    )
    await editor.until(lambda: not editor.diagnostic_messages("api.md"))
