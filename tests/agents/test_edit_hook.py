"""The hook that checks an agent's own edits, run as it is installed, in a temporary home."""

import json

import pytest

from tests.agents.conftest import run_hook

OLD = "# Setup\n\n## Proxies\n\nWait 30 seconds.\n"


@pytest.fixture
def told(world, home):
    (world.folder / ".git").mkdir()
    world.write("index.md", "[It](setup.md#proxies)\n")
    world.run("docedit setup claude-code --check-edits --yes")

    def told(text, name="setup.md", response=None, **given):
        world.write(name, text)
        given = {"file_path": str(world.folder / name)} | given
        result = run_hook(world, home, "PostToolUse", tool_input=given, tool_response=response)
        assert result.returncode == 0
        output = json.loads(result.stdout or "{}")
        assert set(output) <= {"hookSpecificOutput"}
        return output["hookSpecificOutput"]["additionalContext"] if output else ""

    return told


def test_it_tells_what_broke_and_nothing_else(world, told):
    renamed = OLD.replace("Proxies", "Networks")
    assert "index.md:1" in told(renamed, response={"originalFile": OLD}, content=renamed)
    assert "index.md:1" in told(renamed.replace("\n", "\r\n"), old_string="Proxies", new_string="Networks")
    assert "30" in told(OLD.replace("30 seconds", "a bit"), edits=[{"old_string": "30 seconds", "new_string": "a bit"}])
    assert "fence" in told("```\n", "new.md", {"type": "create", "originalFile": None}, content="```\n")
    assert not told(f"{OLD}\nOr 45 seconds.\n", response={"originalFile": OLD})
    assert not told("```\n", "run.py", {"type": "create"}, content="```\n")
    assert not (world.folder / ".docedit").exists()


def test_it_is_silent_about_what_it_cannot_judge(world, home, told):
    assert not told("```\n", old_string="Deleted.", new_string="")
    assert not told("```\n", file_path="gone.md")
    assert not run_hook(world, home, "PostToolUse").stdout


def test_it_is_added_and_removed_only_on_request(world, home):
    def is_installed(*flags):
        world.run(" ".join(["docedit setup claude-code --yes", *flags]))
        return "PostToolUse" in json.loads((home / ".claude" / "settings.json").read_text())["hooks"]

    steps = ([], ["--check-edits"], [], ["--no-check-edits"], ["--check-edits"])
    assert [is_installed(*flags) for flags in steps] == [False, True, True, False, True]
    world.run("docedit setup claude-code --yes --remove")
    assert not (home / ".claude").exists()
