"""Loading code is most of a short run, so a plain edit must not load what other commands need."""

import re

from tests.steps.world import World, changes, replace

NOT_NEEDED = (
    "docedit.assistant.question",
    "docedit.proposals.moves",
    "docedit.engine.plan",
    "docedit.engine.workspace.history",
    "docedit.harness.short_calls",
    "docedit.harness.small",
    "docedit.history.undo",
    "docedit.merger.suggest",
    "docedit.sites",
    "docedit.project.index",
    "snowballstemmer",
)


def test_a_plain_edit_loads_no_code_for_several_files(tmp_path, home):
    with World(tmp_path) as world:
        world.write("spec.md", "# A\n\nA lable. /@puffin: fix @/\n")
        world.script(changes(replace("lable", "label")))
        world.env["PYTHONPROFILEIMPORTTIME"] = "1"
        result = world.finish(world.start("docedit process spec.md"))
        assert world.read() == "# A\n\nA label.\n"
    loaded = set(re.findall(r"(?m)\| +(\S+)$", result.stderr))
    assert "docedit.engine.commit" in loaded
    assert not loaded.intersection(NOT_NEEDED)
