import pytest
import pytest_asyncio

from tests.lsp.editor import Editor
from tests.steps.world import World, changes


@pytest.fixture
def world(tmp_path, home):
    with World(tmp_path) as world:
        world.script(changes())
        world.replies.clear()
        yield world


@pytest_asyncio.fixture
async def start(world):
    editors = []

    async def start(*flags, encoding="utf-16", command=("docedit",), **session):
        editors.append(editor := Editor(world.folder, encoding))
        await editor.start([*command, "lsp", *flags], world.env, **session)
        return editor

    yield start
    for editor in editors:
        await editor.stop()
