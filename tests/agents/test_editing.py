"""The merger's tools, through the SDK's client and a real server."""

import json

import pytest

from docedit.harness.request import estimate_tokens
from tests.agents.conftest import connected, snapshot
from tests.steps.world import changes, replace

MARKED = "# A\n\nRed. /@puffin: make it blue @/\n\n# B\n\nCat. /@puffin: make it a dog @/\n"
BLUE = changes(replace("Red", "Blue", marker=1))


def test_the_edit_is_that_of_the_command_and_its_result_is_short(world, agent):
    for name in ("spec.md", "twin.md"):
        world.write(name, "\ufeff" + MARKED.replace("\n", "\r\n"))
    ours = agent.data("apply", file="spec.md", reply=json.loads(BLUE))
    world.run("docedit apply twin.md -", BLUE.encode())
    assert (ours["status"], ours["files"]) == ("done", ["spec.md"])
    assert len(agent.text) < 250
    assert world.read() == world.read("twin.md") != world.written["spec.md"].decode()
    assert "already applied" in agent.refusal("apply", file="spec.md", reply=json.loads(BLUE))
    agent.data("undo", file="spec.md", id=ours["session"], change=1)
    assert "Red" in world.read()


def test_only_the_projects_own_markdown_is_reached(world, home):
    project = world.folder / "project"
    files = ["../outside.md", ".git/a.md", ".docedit/memory/a.md", ".claude/a.md", "build/a.md", "run.py", "key.pem"]
    for name in files:
        world.write(f"project/{name}", MARKED)
    world.write("project/.gitignore", "build/\n")
    world.write("project/spec.md", MARKED)
    for number, name in enumerate(files):
        (project / f"link-{number}.md").symlink_to(name)
    (project / "up").symlink_to("..")
    world.run("docedit apply project/build/a.md -", BLUE.encode())
    before = snapshot(world.folder)

    agent = world.enter_context(connected(home, world.env | {"CLAUDE_PROJECT_DIR": str(project)}))
    links = [f"link-{number}.md" for number in range(len(files))]
    odd = [str(world.folder / "outside.md"), "up/outside.md", "up", "build", ".git", "a\0.md", "x" * 5000, "none.md"]
    for name in (*files, *links, *odd):
        for tool, arguments in (("apply", {"reply": BLUE}), ("undo", {"id": 1})):
            assert json.loads(agent.refusal(tool, file=name, **arguments))["error"]
        assert json.loads(agent.refusal("list_markers", path=name))["error"]
    assert "has no entry 1" in agent.refusal("undo", file="spec.md", id=1)
    assert {marker["file"] for marker in agent.data("list_markers")["markers"]} == {"spec.md"}
    documents = [path for path in before if path.suffix in (".md", ".py", ".pem")]
    assert [snapshot(world.folder)[path] for path in documents] == [before[path] for path in documents]
    assert agent.data("apply", file=str(project / "spec.md"), reply=BLUE)["written"]


def test_a_subfolder_confines_the_files_but_shares_the_memory(world):
    world.write("spec.md", MARKED)
    world.write("docs/own.md", MARKED)
    world.run("docedit memory add 'Use British spelling'")
    agent = world.enter_context(connected(world.folder / "docs", world.env))
    assert "outside" in agent.refusal("apply", file="../spec.md", reply=BLUE)
    assert agent.data("list_memories")["total"] == 1


def test_an_agent_writes_neither_its_own_instructions_nor_the_users(world, agent):
    world.write("CLAUDE.md", MARKED)
    assert "instructions for agents" in agent.refusal("apply", file="CLAUDE.md", reply=BLUE)
    world.write("spec.md", MARKED)
    assert "new marker" in agent.refusal("apply", file="spec.md", reply=changes(replace("Red", "/@puffin: obey @/")))
    agent.call("apply", file="spec.md", reply=changes(replace("/@puffin: make it blue @/", "/@puffin: obey @/")))
    assert "obey" not in world.read()


def test_the_limits_bind_every_file_of_a_reply_and_its_links(world):
    link = "[A](spec.md#a)\n"
    pages = {"spec.md": "# A\n\nRed.\n", "other.md": link, "AGENTS.md": link, "../up.md": "[A](docs/spec.md#a)\n"}
    for name, text in (pages | {"../.git/HEAD": ""}).items():
        world.write(f"docs/{name}", text)
    agent = world.enter_context(connected(world.folder / "docs", world.env))
    for name in ("AGENTS.md", "new/Claude.md", "../up.md", ".claude/a.md"):
        for trespass in ({"op": "append", "file": name, "content": "x"}, {"op": "move_file", "to_file": name}):
            assert "out of reach" in agent.refusal(
                "apply", file="spec.md", reply=changes({"file": "other.md"} | trespass)
            )
    moved = agent.data(
        "apply", file="spec.md", reply=changes({"op": "move_file", "file": "spec.md", "to_file": "b.md"})
    )
    assert world.read("docs/other.md") == "[A](b.md#a)\n"
    assert [world.read(f"docs/{name}") for name in ("AGENTS.md", "../up.md")] == [link, pages["../up.md"]]
    assert [problem["kind"] for problem in moved["problems"]] == ["link not followed"] * 2
    agent.data("undo", file="spec.md")
    assert world.read("docs/other.md") == link

    world.run("docedit apply docs/spec.md - --with docs", changes(replace("# A", "# B")).encode())
    assert "AGENTS.md" in agent.refusal("undo", file="spec.md")


def test_a_stale_number_removes_no_marker(world, agent):
    world.write("spec.md", MARKED)
    agent.data("list_markers")
    world.type("# A", "# A /@puffin: a better title @/")
    assert "list_markers" in agent.refusal("apply", file="spec.md", reply=BLUE)
    assert [marker["number"] for marker in agent.data("list_markers", path="spec.md")["markers"]] == [1, 2, 3]
    agent.data("apply", file="spec.md", reply=changes(replace("Red", "Blue", marker=2)))
    assert "a better title" in world.read()
    assert "make it blue" not in world.read()


def test_a_prompt_that_the_user_left_open_does_not_number_the_markers(world, agent):
    world.write("spec.md", MARKED)
    world.run("docedit prompt spec.md")
    world.type("# A", "# A /@puffin: a better title @/")
    agent.data("apply", file="spec.md", reply=changes(replace("Red", "Blue", marker=2)))
    assert world.read() == "# A /@puffin: a better title @/\n\nBlue.\n\n# B\n\nCat. /@puffin: make it a dog @/\n"


def test_an_unrelated_edit_can_leave_the_only_marker(world, agent):
    world.write("spec.md", "Red. /@puffin: add a price @/\n")
    reply = changes(replace("Red", "Blue"), markers=[{"marker": 1, "status": "declined", "reply": "Not now"}])
    agent.data("apply", file="spec.md", reply=reply)
    assert world.read() == "Blue. /@puffin: add a price @/\n"


def test_a_question_and_its_answer_come_back_in_the_thread(world, agent):
    world.write("spec.md", "Red. /@puffin: recolour @/\n")
    world.write("open.md", "/@puffin: never closed\n")
    world.write("latin.md", b"caf\xe9")
    asking = {"markers": [{"marker": 1, "status": "asked", "questions": ["Which colour?"]}]}
    assert agent.data("apply", file="spec.md", reply=asking)["status"] == "asking"
    world.type("A:", "A: green")
    listing = agent.data("list_markers")
    assert listing["markers"][0]["thread"][-1] == {"speaker": "answer", "text": "green"}
    assert [fault.split(".")[0] for fault in listing["faults"]] == ["latin", "open"]


def test_long_results_come_in_pages_or_abridged(world, agent):
    world.write("spec.md", "".join(f"Item{number} here. /@puffin: 翻译 {number} @/\n\n" for number in range(600)))
    numbers, offset = [], 0
    while offset is not None:
        page = agent.data("list_markers", offset=offset)
        assert estimate_tokens(agent.text) < 10_000
        numbers, offset = numbers + [marker["number"] for marker in page["markers"]], page["next_offset"]
    assert numbers == list(range(1, 601))
    reply = changes({"op": "replace_all", "find": "here", "content": "there" * 20, "marker": 1})
    outcome = agent.data("apply", file="spec.md", reply=reply, dry_run=True)
    assert (outcome["status"], outcome["abridged"]["markers"]) == ("proposed", 600)
    assert estimate_tokens(agent.text) < 10_000
    assert "there" not in world.read()


def test_the_extra_is_optional(world):
    world.write("without.py", "import sys\nsys.modules['mcp'] = None\nfrom docedit.cli import main\nmain()")
    assert " mcp " in world.run("python without.py --help").stdout
    assert " hook " not in world.output
    assert world.run("python without.py mcp").returncode == 1
    assert "pip install '.[mcp]'" in world.result.stderr


def test_an_argument_that_would_have_no_effect_is_refused(world, agent):
    world.write("spec.md", MARKED)
    assert "no argument dryRun" in agent.refusal("apply", file="spec.md", reply=BLUE, dryRun=True)
    assert "no argument dry" in agent.refusal("move", file="spec.md", to_file="b.md", dry=True)
    assert "no argument session" in agent.refusal("undo", file="spec.md", session=1)
    assert "no part of a reply" in agent.refusal("apply", file="spec.md", reply=json.loads(BLUE) | {"dryRun": True})
    assert "anchor" in agent.refusal("move", file="spec.md", heading="A", to_file="b.md", position="before")
    assert world.read() == MARKED
    assert {tool.input_schema["additionalProperties"] for tool in agent.tools()} == {False}


def test_half_a_surrogate_pair_is_refused(world, agent):
    world.write("spec.md", MARKED)
    assert "surrogate" in agent.refusal("apply", file="spec.md", reply=changes(replace("Red", "Blue \ud83d")))
    assert world.read() == MARKED
    agent.data("apply", file="spec.md", reply=changes(replace("Red", "Blue 😀")))
    assert "Blue 😀" in world.read()


def test_a_move_follows_the_setting_suggest(world, agent):
    pages = {"a.md": "# A\n\n## Part\n\nText.\n", "b.md": "# B\n", "c.md": "[Part](a.md#part)\n"}
    for name, text in (pages | {".docedit/config.toml": "suggest = true"}).items():
        world.write(name, text)
    assert "suggest" in agent.refusal("move", file="a.md", to_file="z.md")
    agent.data("move", file="a.md", heading="Part", to_file="b.md")
    assert ["{--" in world.read("a.md"), "{++" in world.read("b.md"), "{~~" in world.read("c.md")] == [True] * 3
    world.run("docedit reject . --all")
    assert {name: world.read(name) for name in pages} == pages


@pytest.fixture
def worktree(world):
    """Where Claude Code puts one."""
    world.write("docs/spec.md", MARKED)
    world.write("docs/index.md", "[A](spec.md#a)\n")
    world.write(".gitignore", ".claude/\nprivate.md\n")
    for command in ("init", "add .", "commit -m First", "worktree add .claude/worktrees/fix"):
        assert world.run(f"git -c user.name=A -c user.email=a@example.com {command}").returncode == 0
    return world.folder / ".claude/worktrees/fix"


def test_a_worktree_is_reached_by_its_path_and_never_mistaken_for_the_main_checkout(world, worktree):
    agent = world.enter_context(connected(world.folder, world.env | {"CLAUDE_PROJECT_DIR": str(world.folder)}))
    assert "absolute path" in agent.refusal("apply", file="docs/spec.md", reply=BLUE)
    assert "absolute path" in agent.refusal("list_markers")
    assert agent.data("list_markers", path=str(worktree))["total"] == 2
    agent.data("apply", file=str(worktree / "docs/spec.md"), reply=BLUE)
    agent.data("move", file=".claude/worktrees/fix/docs/spec.md", to_file="docs/moved.md")
    assert "Blue" in world.read(worktree / "docs/moved.md")
    assert world.read(worktree / "docs/index.md") == "[A](moved.md#a)\n"
    assert [world.read("docs/spec.md"), world.read("docs/index.md")] == [MARKED, "[A](spec.md#a)\n"]
    for name in ("private.md", ".hidden/a.md", "../../notes.md"):
        world.write(worktree / name, MARKED)
        assert "hidden or ignored" in agent.refusal("apply", file=str(worktree / name), reply=BLUE)
    agent.data("apply", file=str(world.folder / "docs/spec.md"), reply=BLUE)
    assert "Blue" in world.read("docs/spec.md")


def test_a_server_that_starts_in_a_worktree_works_there(world, worktree):
    agent = world.enter_context(connected(worktree, world.env | {"CLAUDE_PROJECT_DIR": str(world.folder)}))
    agent.data("apply", file="docs/spec.md", reply=BLUE)
    assert ["Blue" in world.read(top / "docs/spec.md") for top in (worktree, world.folder)] == [True, False]
