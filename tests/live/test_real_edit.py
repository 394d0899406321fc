"""A real model edits through the command, with the prompts that users get and nothing scripted."""

import json
import subprocess

import pytest

pytestmark = pytest.mark.live

MARKED = """\
# Book club

We meet at the libary. /@puffin: typo @/

The room costs 20 euros. /@puffin: change 20 to 25 @/

Bring 20 pages of your own.
"""
EDITED = """\
# Book club

We meet at the library.

The room costs 25 euros.

Bring 20 pages of your own.
"""


def test_a_typo_is_corrected_and_a_value_changed(gguf_path, tmp_path):
    (tmp_path / "club.md").write_text(MARKED)
    command = ["docedit", "process", "club.md", "--json", "--model", f"local:{gguf_path}"]
    result = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (tmp_path / "club.md").read_text() == EDITED, result.stdout + result.stderr
    assert result.returncode == 0
    # Each summary shows how the model read its marker.
    assert json.loads(result.stdout)["summary"] == [
        "Corrected 1 mistake, reading every sentence.",
        "Changed one passage.",
    ]
