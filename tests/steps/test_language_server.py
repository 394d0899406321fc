"""Steps in an editor that speaks to the real `docedit lsp`."""

import asyncio

import pytest
from lsprotocol import types
from pytest_bdd import given, scenarios, then, when

from docedit import Memory
from tests.lsp.editor import Editor
from tests.steps.world import step

scenarios("language_server.feature")


@pytest.fixture
def wait():
    """Runs a coroutine to its end, since a step must be synchronous."""
    with asyncio.Runner() as runner:
        yield runner.run


@given(step("{name} is open in my editor(?:, with (?P<flag>--on-save))?"), target_fixture="editor")
def open_in_editor(world, wait, request, name, flag):
    editor = Editor(world.folder)
    wait(editor.start(["docedit", "lsp", *([flag] if flag else [])], world.env))
    request.addfinalizer(lambda: wait(editor.stop()))
    wait(doing(editor.open, world.read(name), name))
    return editor


async def doing(action, *arguments):
    """The client sends only from within its event loop."""
    action(*arguments)


async def idle(editor):
    while "Cancel the running call" in await editor.actions("Till") or not await editor.actions("Till"):
        await asyncio.sleep(0.01)


@when(step("I type {new} after {old}"))
def type_after(editor, wait, new, old):
    wait(doing(editor.type, old, old + new))
    editor.last_typed = editor.text()


@when("I press the editor's own undo")
def press_undo(editor, wait):
    wait(doing(editor.type, editor.text(), editor.last_typed))


@when(step("I choose {title} at {words}"))
def choose(editor, wait, title, words):
    wait(editor.choose(wait(editor.actions(words))[title]))
    wait(idle(editor))


@when("I save the buffer")
def save(editor, wait):
    wait(doing(editor.save))
    wait(idle(editor))


@when("the editor saves by itself")
def save_automatically(editor, wait):
    wait(doing(editor.save, "spec.md", types.TextDocumentSaveReason.AfterDelay))
    wait(idle(editor))


@then(step("the buffer ends with {words}"))
def buffer_ends(editor, words):
    assert editor.text().endswith(words + "\n"), editor.messages


@then(step("the editor says {words}"))
def editor_says(editor, words):
    assert words in editor.messages[-1]


@then(step("{words} is underlined, with the words {message}"))
def underlined(editor, wait, words, message):
    assert [found for _, found in wait(editor.diagnostics())] == [words]
    assert message in editor.diagnostic_messages()


@then("nothing is underlined")
def nothing_underlined(editor, wait):
    assert wait(editor.diagnostics()) == []


@then(step("memory has a session about {words}"))
def remembered(world, words):
    assert Memory(world.folder).search_sessions(words)
