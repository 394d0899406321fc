"""The installer, run in this process against the test's own home."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docedit.agents import launch
from docedit.agents.install import claude_code
from docedit.agents.install.claude_code import plan
from docedit.agents.launch import check
from docedit.errors import DoceditError
from tests.agents.conftest import snapshot

THEIR_HOOK = {"type": "command", "command": "echo hello"}
SETTINGS = {"model": "opus", "hooks": {"SessionStart": [{"matcher": "startup", "hooks": [THEIR_HOOK]}]}, "é": 1.50}
SAVED_AS = {
    "plain": lambda text: text + "\n",
    "no final newline": lambda text: text,
    "Windows": lambda text: "\ufeff" + (text + "\n").replace("\n", "\r\n"),
    "tabs": lambda text: text.replace("  ", "\t") + "\n\n",
    "one line": lambda text: text.replace("\n", ""),
}


@pytest.fixture(autouse=True)
def unchecked_launch(monkeypatch):
    monkeypatch.setattr(launch, "check", lambda: None)


def carry_out(remove=False):
    changes = plan(remove).changes
    for change in changes:
        change.make()
    return changes


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def loaded(path):
    return json.loads(path.read_bytes())


def there_and_back(home):
    """Returns the bytes of each file as installed."""
    before = snapshot(home)
    assert carry_out()
    installed = {path.name: data for path, (_, data) in snapshot(home).items()}
    assert not carry_out()
    assert carry_out(remove=True)
    assert snapshot(home) == before
    assert not carry_out(remove=True)
    return installed


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_the_users_files_keep_every_byte(home, saved_as):
    saved = SAVED_AS[saved_as]
    write(home / ".claude/settings.json", saved(json.dumps(SETTINGS, indent=2).replace("1.5", "1.50"))).chmod(0o640)
    write(home / ".claude.json", saved(json.dumps({"mcpServers": {"other": {"command": "x"}}, "n": 1}, indent=4)))
    write(home / ".claude/CLAUDE.md", saved("# Mine\n\nBe brief."))
    installed = there_and_back(home)
    settings = json.loads(installed["settings.json"])
    assert settings["hooks"]["SessionStart"][0] == SETTINGS["hooks"]["SessionStart"][0]
    assert [len(groups) for groups in settings["hooks"].values()] == [2, 1]
    assert b"1.50" in installed["settings.json"]
    assert list(json.loads(installed[".claude.json"])["mcpServers"]) == ["other", "docedit"]
    if saved_as == "Windows":
        for name in ("settings.json", ".claude.json", "CLAUDE.md"):
            assert installed[name].count(b"\n") == installed[name].count(b"\r\n")


@pytest.mark.parametrize("text", ["", "\ufeff", "\n", "{}", "{\r\n}\r\n", '{"hooks": { }, "mcpServers": {\n}}'])
def test_what_was_empty_comes_back_empty(home, text):
    for name in (".claude/settings.json", ".claude.json", ".claude/CLAUDE.md"):
        write(home / name, text)
    (home / ".claude/commands").mkdir()
    assert "SessionEnd" in json.loads(there_and_back(home)["settings.json"])["hooks"]


def test_a_record_of_format_1_still_restores(home):
    path = write(home / ".claude/settings.json", '{"hooks": { }}')
    carry_out()
    record = Path(__file__).with_name("format-1.json").read_text().replace("HOME", str(home))
    write(home / "docedit/claude-code.json", record)
    carry_out(remove=True)
    assert path.read_text() == '{"hooks": { }}'


_VALUES = st.recursive(
    st.none() | st.integers() | st.text('a",:{}[]\\\n é', max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("ab}", max_size=2), inner, max_size=2),
    max_leaves=5,
)
_EVENTS = st.dictionaries(st.sampled_from(["SessionStart", "SessionEnd", "Stop"]), st.lists(_VALUES, max_size=2))


@given(
    st.fixed_dictionaries({}, optional={"a": _VALUES, "hooks": _EVENTS, "z": _VALUES}), st.sampled_from([None, 0, 3])
)
def test_any_settings_come_back_as_they_were(settings, indent):
    raw, blanks = json.dumps(settings, indent=indent), {}
    installed = claude_code.hooks(raw, blanks, False).text
    assert json.loads(installed) | {"hooks": 0} == settings | {"hooks": 0}
    assert installed.count("-m docedit hook") == 2
    assert claude_code.hooks(installed, blanks, True).text == raw


def test_linked_dotfiles_stay_links(home):
    (home / ".claude").mkdir()
    for name, text in (("settings.json", '{"a": 1}'), ("CLAUDE.md", "Mine\n")):
        (home / ".claude" / name).symlink_to(write(home / "dotfiles" / f"my-{name}", text))
    assert b"SessionStart" in there_and_back(home)["my-settings.json"]


def test_the_chosen_folder_gets_everything(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    carry_out()
    assert [path.name for path in home.iterdir()] == ["work"]
    assert loaded(home / "work/.claude.json")["mcpServers"]["docedit"]["env"]["CLAUDE_CONFIG_DIR"] == str(home / "work")


def test_an_older_installation_is_updated_in_place(home, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(sys, "executable", "/old/python")
        carry_out()
    settings, servers = loaded(home / ".claude/settings.json"), loaded(home / ".claude.json")
    settings["hooks"]["SessionStart"][0]["hooks"].append(THEIR_HOOK)
    servers["mcpServers"]["docedit"]["env"]["TOKEN"] = "hunter2"
    write(home / ".claude/settings.json", json.dumps(settings))
    write(home / ".claude.json", json.dumps(servers))
    notes = write(home / ".claude/CLAUDE.md", "Above\n\n" + (home / ".claude/CLAUDE.md").read_text() + "\nBelow\n")

    assert not any("hunter2" in change.old + change.new for change in carry_out())
    assert not any(b"/old/python" in data for _, data in snapshot(home).values() if data)
    assert loaded(home / ".claude.json")["mcpServers"]["docedit"]["env"]["TOKEN"] == "hunter2"
    carry_out(remove=True)
    assert loaded(home / ".claude/settings.json") == {"hooks": {"SessionStart": [{"hooks": [THEIR_HOOK]}]}}
    assert notes.read_text() == "Above\n\nBelow\n"


def test_the_users_own_command_and_server_are_left_alone(home):
    write(home / ".claude/commands/docedit-save.md", "My own")
    write(home / ".claude.json", '{"mcpServers": {"docedit": {"command": "uvx", "args": ["docedit", "mcp"]}}}')
    assert len(plan(False).notes) == 2
    installed = there_and_back(home)
    assert installed["docedit-save.md"] == b"My own"
    assert b"uvx" in installed[".claude.json"]


@pytest.mark.parametrize("remove", [False, True])
@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (".claude.json", '{"a": 1,}', "not JSON"),
        (".claude.json", '{"a": NaN}', "not JSON"),
        (".claude.json", '{"mcpServers": []}', "mcpServers is not an object"),
        (".claude/settings.json", "[]", "it is not an object"),
        (".claude/settings.json", '{"hooks": {"SessionEnd": null}}', "hooks.SessionEnd is not a list"),
        (".claude/CLAUDE.md", "Mine\n<!-- docedit:begin -->\nMine too\n", "line 2"),
        (".claude/CLAUDE.md", "<!-- docedit:end -->\n<!-- docedit:begin -->\n", "line 1, 2"),
        (".claude/CLAUDE.md", "<!-- docedit:begin -->\n<!-- docedit:end --> Mine\n", "one whole pair"),
        (".claude/CLAUDE.md", "<!-- docedit:begin -->\n<!-- docedit:end -->\n" * 2, "one whole pair"),
    ],
)
def test_a_damaged_file_stops_everything(home, name, text, cause, remove):
    write(home / name, text)
    before = snapshot(home)
    with pytest.raises(DoceditError, match=cause):
        carry_out(remove)
    assert snapshot(home) == before


def test_a_read_only_file_stops_everything(home):
    write(home / ".claude.json", "{}").chmod(0o444)
    with pytest.raises(DoceditError, match="read-only"):
        carry_out()
    assert not (home / ".claude").exists()


def test_what_is_shown_is_what_is_written(home):
    for change in carry_out():
        assert Path(change.place.removesuffix(" (new)")).read_text().rstrip() == change.new.rstrip()


def test_other_settings_are_never_printed(world, home):
    write(home / ".claude.json", '{"key": "hunter2"}')
    assert "mcpServers" in world.run("docedit setup claude-code").stdout
    assert "hunter2" not in world.output


def test_a_python_that_cannot_find_docedit_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    with pytest.raises(DoceditError, match="pip install"):
        check()
