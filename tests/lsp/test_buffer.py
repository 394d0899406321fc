"""A buffer's positions and edits, against the test editor's own counting."""

import subprocess
import sys
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from docedit.lsp.buffer import Buffer
from docedit.text.diff import between
from tests.lsp.editor import WIDTHS, Editor

TEXTS = st.lists(st.sampled_from(["a", "word", " ", "é", "日", "😀", "\u2028", "\x0c", "\n"]), max_size=15).map("".join)
EDITORS = {encoding: Editor(Path(), encoding) for encoding in WIDTHS}


@given(
    TEXTS, TEXTS, st.sampled_from(list(WIDTHS)), st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["", "\ufeff"])
)
def test_edits_make_the_same_text_in_the_editor_and_in_the_server(old, new, encoding, ending, bom):
    buffer = Buffer("file:///a.md", Path("a.md"), bom + old.replace("\n", ending), 1, encoding)
    changes = buffer.source.to_raw(between(old, new))
    edits, expected = buffer.text_edits(changes), changes.apply(buffer.text)
    assert EDITORS[encoding].edited(buffer.text, edits) == expected
    for edit in reversed(edits):
        buffer = buffer.changed(types.TextDocumentContentChangePartial(edit.range, edit.new_text), 2)
    assert buffer.text == expected


def test_a_position_past_the_end_stands_for_the_end():
    buffer = Buffer("file:///a.md", Path("a.md"), "a😀\r\nb", 1, "utf-16")
    assert buffer.span(types.Range(types.Position(0, 99), types.Position(7, 0))) == (2, 4)


def test_no_other_command_loads_the_protocol():
    program = """if True:
        import sys
        from docedit.cli.group import docedit
        for name in docedit.list_commands(None):
            docedit.get_command(None, name)
        sys.exit("pygls" in sys.modules or "lsprotocol" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
