"""A real, headless Neovim with the lines that the manual gives."""

import json
import shutil
from pathlib import Path

import pytest

from tests.steps.world import changes, replace

pytestmark = pytest.mark.editor

# Sought before the tests' environment is scrubbed.
NEOVIM = shutil.which("nvim")
HERE = Path(__file__).parent
CONFIGURATION = HERE.parents[1] / "editors" / "neovim.lua"


def test_a_session(world):
    assert NEOVIM, "nvim is not on PATH. Install Neovim 0.11 or later."
    world.script(changes(replace("reciept", "receipt", marker=1), replace("A drawer", "It has a big drawer", marker=1)))
    world.write("spec.md", "\ufeff# Till\r\n\r\n😀 Café reciept.\r\n\r\nA drawer.\r\n")
    world.write("index.md", "[It](spec.md#till)\n")
    result = world.run(f"{NEOVIM} --clean -n -l {HERE / 'session.lua'} {CONFIGURATION}")
    assert result.returncode == 0, world.output
    assert json.loads(result.stdout) == {
        "underlined": "/@puffin: fix the typo @/",
        "edited": "# Till\nTyped meanwhile.\n\n😀 Café receipt.\n\nIt has a big drawer.",
        "cursor": "drawer",
        "disk": "😀 Café reciept.",
        "undone": "# Till\nTyped meanwhile.\n\n😀 Café reciept. /@puffin: fix the typo @/\n\nA drawer.",
    }
    assert world.read("index.md") == "[It](spec.md#cash-till)\n"
    world.run("docedit undo spec.md")
    undone = "\ufeff# Cash till\nTyped meanwhile.\n\n😀 Café reciept. /@puffin: fix the typo @/\n\nA drawer.\n"
    assert world.read() == undone.replace("\n", "\r\n")


def test_links(world):
    (world.folder / ".git").mkdir()
    world.write("setup.md", "# Setup\n\n## Proxies\n")
    world.write("index.md", "[A](setup.md#proxy)\n\n[B](later.md)\n\n/@puffin: more @/\n")
    result = world.run(f"{NEOVIM} --clean -n -l {HERE / 'links.lua'} {CONFIGURATION}")
    assert result.returncode == 0, world.output
    assert json.loads(result.stdout) == {
        "codes": ["missing-anchor", "missing-file", "ready-marker"],
        "completions": ["setup.md#setup", "setup.md#proxies"],
        "arrived": "## Proxies",
    }
    assert world.read("index.md").startswith("[A](guide/install.md#proxies)\n")
    assert world.read("guide/install.md") == "# Setup\n\n## Proxies\n"
