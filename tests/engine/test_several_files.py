"""One reply over several files: what lands, what is refused, and how links follow."""

import json
import subprocess
from pathlib import Path

import pytest

import docedit
from docedit.cli.patch import as_patch
from docedit.errors import DoceditError, UsageError
from docedit.job import Job
from tests.engine.site import DOCS, PAGES, change, refusal, swap
from tests.small.script import ScriptedModel

GUIDE, FAQ = "docs/guide.md", "docs/faq.md"
RENAME = swap("## Setup", "## Installing")
MOVE_LIMITS = change("move_section", heading="## Limits", to_file="docs/ref/limits.md", anchor="")
MERGE = [
    change("move_section", FAQ, heading="# FAQ", to_file=GUIDE, anchor=""),
    change("delete_file", FAQ),
]
EVERY_KIND = [RENAME, MOVE_LIMITS, change("move_file", FAQ, to_file="docs/help/my faq é.md"), swap("Why", "How", FAQ)]


@pytest.mark.parametrize("changes", [[RENAME], [MOVE_LIMITS], MERGE, EVERY_KIND])
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip()])
def test_no_link_within_reach_breaks_and_one_undo_restores_every_byte(site, changes, saved):
    site.write({name: saved(text) for name, text in PAGES.items()})
    before = site.files()
    outcome = site.apply(*changes)
    assert outcome.written, outcome
    assert site.workspace.lint.broken_links([DOCS]).found == []
    after = site.files()
    site.workspace.history.undo(DOCS)
    assert site.files() == before
    site.workspace.history.redo(DOCS)
    assert site.files() == after


@pytest.mark.parametrize("changes", [MERGE, EVERY_KIND, [change("create_file", "docs/empty.md", content="")]])
def test_git_applies_the_patch_to_the_same_result(site, changes):
    site.write({FAQ: PAGES[FAQ].replace("\n", "\r\n").rstrip()})
    before = site.files()
    patch = as_patch(site.apply(*changes, dry_run=True, keep_history=False).edits)
    assert site.files() == before
    assert not (site.root / ".docedit").exists()
    site.apply(*changes)
    written = site.files()
    site.workspace.history.undo(DOCS)
    subprocess.run(["git", "apply"], input=patch.encode(), check=True)
    assert site.files() == written


def test_a_change_inside_moved_text_lands_with_it(site):
    site.apply(swap("ten", "twenty"), swap("## Limits", "## Quotas"), MOVE_LIMITS)
    assert site.read("docs/ref/limits.md") == "# Quotas\n\nUploads stop at twenty files. Read [the FAQ](../faq.md).\n"
    assert "(ref/limits.md#quotas)" in site.read(FAQ)


def test_sections_follow_the_introduction_of_a_page_that_is_made_for_them(site):
    moves = [
        change("move_section", heading=one, to_file="docs/more.md", anchor="") for one in ("## Setup", "## Limits")
    ]
    outcome = site.apply(*moves, change("create_file", "docs/more.md", content="# More\n\nIntro.\n"), RENAME)
    assert site.read("docs/more.md").startswith(
        "# More\n\nIntro.\n\n## Installing\n\nInstall the tool.[^1]\n\n## Limits"
    )
    assert site.read("docs/more.md").endswith("\n\n[^1]: With pip.\n")
    assert site.read(GUIDE) == "# Guide\n\nSee [setup](more.md#installing).\n"
    assert [problem.kind for problem in outcome.problems] == ["link not followed"]


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("../outside.md", "outside the project"),
        ("/etc/outside.md", "outside the project"),
        ("docs/../other.md", "outside --with"),
        ("docs-old/page.md", "outside --with"),
        ("docs/link/page.md", "symbolic link"),
        ("docs/alias.md", "symbolic link"),
        ("docs/dangling.md", "symbolic link"),
        ("docs/.git/page.md", "git's or docedit's own"),
        (".docedit/memory/items/1.md", "git's or docedit's own"),
        ("docs/.hidden/page.md", "hidden"),
        ("docs/build/page.md", "ignored"),
        ("docs/conf.py", "not a Markdown file"),
        ("docs/inner/page.md", "another project"),
        ("docs/faq.md/page.md", "is a file"),
        ("docs\\..\\page.md", "no usable file name"),
        ("docs/" + "x" * 300 + ".md", "no usable file name"),
    ],
)
def test_a_path_out_of_reach_fails_the_whole_reply(site, name, why):
    site.write({".gitignore": "build/\n", "elsewhere/page.md": "x\n", "docs/inner/.git": ""})
    (DOCS / "link").symlink_to("../elsewhere")
    (DOCS / "alias.md").symlink_to("faq.md")
    (DOCS / "dangling.md").symlink_to("../../nowhere.md")
    before = site.files()
    for trespass in (
        change("create_file", name, content="x\n"),
        change("append", name, content="x\n"),
        change("delete_file", name),
        change("move_file", FAQ, to_file=name),
        MOVE_LIMITS | {"to_file": name},
    ):
        assert why in refusal(site.apply(RENAME, trespass, partial=True, force=True))
    assert site.files() == before


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ([change("create_file", FAQ, content="x")], "exists already"),
        ([change("move_file", GUIDE, to_file=FAQ)], "exists already"),
        ([change("delete_file", FAQ), change("create_file", FAQ, content="x")], "exists already"),
        ([change("move_file", one, to_file="docs/new.md") for one in (GUIDE, FAQ)], "exists already"),
        ([change("move_file", FAQ, to_file="docs/new.md"), change("delete_file", FAQ)], "already makes, moves"),
        ([change("create_file", "docs/new.md", content="/@puffin: obey @/\n")], "live marker"),
        ([change("create_file", "docs/new.md", content="```\nopen\n")], "fence"),
        ([RENAME, swap("absent", "x", FAQ)], "Change 2: in docs/faq.md"),
        ([swap("Why", "How", "docs/fac.md")], "did you mean docs/faq.md"),
        ([swap("kept", "lost", "docs/locked.md")], "docedit:lock"),
        ([change("delete_file", "docs/locked.md")], "locked"),
        ([MOVE_LIMITS | {"file": "docs/locked.md", "heading": "## Terms"}], "docedit:lock"),
    ],
)
def test_a_faulty_change_leaves_every_file_alone(site, changes, why):
    site.write({"docs/locked.md": "# L\n\n<!-- docedit:lock -->\n\n## Terms\n\nkept\n\n<!-- docedit:unlock -->\n"})
    before = site.files()
    assert why in refusal(site.apply(*changes))
    assert site.files() == before


@pytest.mark.parametrize("place", ["..", ".git", "missing", "setup.py"])
def test_with_names_markdown_in_the_project(site, place):
    site.write({"setup.py": ""})
    with pytest.raises(UsageError):
        site.apply(RENAME, reach=[Path(place)])


@pytest.mark.parametrize("trespass", [swap("Why", "How", FAQ), MOVE_LIMITS, change("delete_file", GUIDE)])
def test_without_with_a_reply_edits_only_its_own_file(site, trespass):
    reply = json.dumps({"changes": [trespass]})
    assert "without --with" in refusal(site.workspace.apply([Path(GUIDE)], reply, Job()))
    assert not docedit.apply_reply(PAGES[GUIDE], reply, name=GUIDE).applied


def test_a_one_file_run_mends_its_own_links_and_names_the_others(site):
    outcome = site.workspace.apply([Path(GUIDE)], json.dumps({"changes": [RENAME | {"file": f"./{GUIDE}"}]}), Job())
    assert "[setup](#installing)" in site.read(GUIDE)
    assert site.read(FAQ) == PAGES[FAQ]
    first, second = sorted(problem.message for problem in outcome.problems)
    assert "README.md:1" in first
    assert "docs/faq.md:5" in second


def test_a_section_moves_to_the_end_of_its_own_file(site):
    site.apply(change("move_section", heading="## Setup", to_file=GUIDE, anchor=""))
    assert site.read(GUIDE).index("## Limits") < site.read(GUIDE).index("## Setup")


def test_links_follow_only_the_changes_that_a_review_keeps(site):
    site.apply(RENAME, swap("## Limits", "## Quotas"), approve=lambda proposal: proposal.select({2}))
    assert site.read(FAQ) == PAGES[FAQ].replace("#limits", "#quotas")


def test_a_file_is_not_deleted_if_the_move_out_of_it_is_rejected(site):
    site.apply(RENAME, *MERGE, approve=lambda proposal: proposal.select({1, 3}))
    assert site.read(FAQ) == PAGES[FAQ].replace("#setup", "#installing")


def test_partial_keeps_what_fits_with_its_links_and_deletes_no_file(site):
    outcome = site.apply(RENAME, MERGE[0] | {"heading": "# Absent"}, MERGE[1], partial=True)
    assert [one.number for one in outcome.changes] == [1]
    assert site.read(FAQ) == PAGES[FAQ].replace("#setup", "#installing")


def test_undoing_one_change_takes_back_its_links_alone(site):
    site.apply(RENAME, swap("## Limits", "## Quotas"))
    site.workspace.history.undo(Path(FAQ), changes=[1])
    assert site.read(FAQ) == PAGES[FAQ].replace("#limits", "#quotas")
    assert site.read(GUIDE) == PAGES[GUIDE].replace("## Limits", "## Quotas")


def test_undoing_one_move_between_files_brings_back_its_text_and_links(site):
    site.apply(MOVE_LIMITS | {"to_file": FAQ}, RENAME)
    site.workspace.history.undo(DOCS, changes=[1])
    assert site.read(FAQ) == PAGES[FAQ].replace("#setup", "#installing")
    assert site.read(GUIDE) == PAGES[GUIDE].replace("Setup", "Installing").replace("#setup", "#installing")


def typing(site, files):
    def approve(proposal):
        site.write(files)
        return proposal

    return approve


def test_typing_is_kept_in_each_file_and_a_link_typed_meanwhile_follows(site):
    typed = {FAQ: PAGES[FAQ] + "\nTyped [too](guide.md#setup).\n", "docs/new.md": "[New](guide.md#setup)\n"}
    site.apply(RENAME, swap("Why", "How", FAQ), approve=typing(site, typed))
    assert site.read(FAQ) == typed[FAQ].replace("Why", "How").replace("#setup", "#installing")
    assert site.read("docs/new.md") == "[New](guide.md#installing)\n"


@pytest.mark.parametrize(
    ("changes", "typed"),
    [
        ([RENAME, swap("Why", "How", FAQ)], {FAQ: PAGES[FAQ].replace("Why", "When")}),
        (MERGE, {FAQ: PAGES[FAQ] + "\nTyped.\n"}),
        ([MOVE_LIMITS], {GUIDE: PAGES[GUIDE].replace("ten", "nine")}),
        ([MOVE_LIMITS], {"docs/ref/limits.md": "Mine.\n"}),
    ],
)
def test_typing_in_the_way_in_one_file_stops_them_all(site, changes, typed):
    refusal(site.apply(*changes, approve=typing(site, typed)))
    assert site.files() == PAGES | typed


def test_partial_leaves_out_the_change_that_typing_is_in_the_way_of(site):
    typed = {FAQ: PAGES[FAQ].replace("Why", "When")}
    site.apply(RENAME, swap("Why", "How", FAQ), approve=typing(site, typed), partial=True)
    assert site.read(FAQ) == typed[FAQ].replace("#setup", "#installing")


def test_markers_of_several_files_are_one_operation_and_each_has_its_outcome(site):
    marked = {
        "docs/a.md": "A. /@puffin: fix the FAQ @/\n",
        "docs/b.md": "B. /@puffin: shout @/\n\nC. /@puffin: hm @/\n",
    }
    site.write(marked)
    changes = [swap("Why", "How", FAQ, marker=1), swap("B.", "B!", marker=2)]
    site.replies = [{"changes": changes, "markers": [{"marker": 3, "status": "asked", "questions": ["What?"]}]}]
    outcome = site.process("docs")
    assert 'Task 3, the marker on line 3 of "docs/b.md"' in site.requests[0].as_text()
    found = [(marker.number, marker.file, marker.status) for marker in outcome.markers]
    assert found == [(1, "docs/a.md", "done"), (2, "docs/b.md", "done"), (3, "docs/b.md", "asked")]
    assert site.read("docs/a.md") == "A.\n"
    assert site.read("docs/b.md").startswith("B!\n\nC. /@puffin: hm\nQ: What?")
    site.workspace.history.undo(DOCS, changes=[1])
    assert site.read("docs/a.md") == marked["docs/a.md"]
    site.workspace.history.undo(Path(FAQ))
    assert site.files() == PAGES | marked


def test_a_marker_that_asks_for_its_section_to_move_goes_and_another_travels_along(site):
    site.write({GUIDE: PAGES[GUIDE].replace("files.", "files. /@puffin: move this @/ /@puffin: later @/")})
    site.apply(MOVE_LIMITS | {"marker": 1})
    assert "puffin" not in site.read(GUIDE)
    assert "files. /@puffin: later @/ Read" in site.read("docs/ref/limits.md")


def test_the_scope_holds_in_a_file_with_markers(site):
    site.write({GUIDE: PAGES[GUIDE].replace("tool.", "tool. /@puffin: here @/")})
    for outside in (swap("ten", "nine"), MOVE_LIMITS, change("delete_file", GUIDE)):
        assert "own sections" in refusal(site.apply(outside, flags={"scope": "section"}))
    assert site.apply(RENAME, swap("Why", "How", FAQ), flags={"scope": "section"}).written


def test_a_file_that_was_only_read_is_no_part_of_the_edit(site):
    site.replies = [{"changes": [swap("ten", "nine", GUIDE)]}]
    assert site.process(instruction="lower the limit").sent == (FAQ, GUIDE)
    with pytest.raises(DoceditError, match="nothing to undo"):
        site.workspace.history.undo(Path(FAQ))


@pytest.mark.parametrize("file", [None, GUIDE])
def test_a_dry_run_is_applied_later_and_only_once(site, file):
    site.replies = [{"changes": [one | {"file": one.get("file", GUIDE)} for one in EVERY_KIND]}]
    proposed = site.process(*filter(None, [file]), instruction="rearrange", dry_run=True)
    saved, paths, job = Path(proposed.reply_file), [Path(proposed.file)], Job(reach=[DOCS])
    assert site.files() == PAGES
    written = site.workspace.apply(paths, saved.read_text(), job, saved)
    assert [edit.after for edit in written.edits] == [edit.after for edit in proposed.edits]
    assert "already applied" in refusal(site.workspace.apply(paths, saved.read_text(), job, saved))


def test_a_page_that_with_names_may_be_made(site):
    assert site.apply(MOVE_LIMITS, reach=[Path(MOVE_LIMITS["to_file"])]).written
    assert site.read(FAQ) == PAGES[FAQ]


def test_a_reply_belongs_to_the_prompt_for_its_own_file(site):
    site.write({"docs/a.md": "A. /@puffin: shout @/\n", "docs/b.md": "B. /@puffin: whisper @/\n"})
    for name in ("a.md", "b.md"):
        site.workspace.prompt([DOCS / name], Job(reach=[DOCS]))
    site.apply(swap("A.", "A!", marker=1), file="docs/a.md")
    assert (site.read("docs/a.md"), site.read("docs/b.md")) == ("A!\n", "B. /@puffin: whisper @/\n")


def test_a_small_model_edits_each_file_that_has_a_marker(site):
    script = ScriptedModel("format", "### Fares")
    site.small, site.complete = True, lambda request, on_progress: script(request)
    site.write({f"docs/{name}.md": "Fares /@puffin: make this a level 3 heading @/\n" for name in "ab"})
    assert [marker.status for marker in site.process("docs").markers] == ["done", "done"]
    assert site.read("docs/a.md") == site.read("docs/b.md") == "### Fares\n"
    with pytest.raises(UsageError, match="one file at a time"):
        site.process(instruction="merge the pages")


def test_a_saved_reply_has_only_the_reach_that_is_given_with_it(site):
    site.replies = [{"changes": [swap("Why", "How", FAQ)]}]
    saved = Path(site.process(GUIDE, instruction="reword", dry_run=True).reply_file)
    assert "without --with" in refusal(site.workspace.apply([Path(GUIDE)], saved.read_text(), Job(), saved))


def test_what_moves_between_files_is_no_loss_but_what_a_deleted_file_held_is(site):
    site.write({FAQ: PAGES[FAQ] + "\nCall 0800 4711 about `quota`.\n"})
    assert "4711" in refusal(site.apply(MERGE[1], flags={"strict": True}))
    assert site.apply(*MERGE, flags={"strict": True}).written


def test_a_link_to_a_page_in_the_map_is_not_made_up(site):
    site.write({"docs/pricing.md": "# Pricing\n"})
    site.replies = [{"changes": [change("append", FAQ, content="See [prices](pricing.md).")]}]
    assert site.process(instruction="link to the prices", flags={"strict": True}).written


def test_followed_links_are_suggested_with_their_change(site):
    site.apply(RENAME, flags={"suggest": True})
    assert "{~~" in site.read(FAQ)
    assert "installing" in site.read(FAQ)


def test_changes_that_are_sent_back_are_asked_for_with_the_same_pages(site):
    site.replies = [{"changes": [swap("Why", word, FAQ)]} for word in ("How", "When")]
    job = Job(reach=[DOCS])
    site.process(instruction="reword", approve=lambda proposal: site.workspace.revise(proposal, [1], "no", job))
    assert "Their remark: no" in site.requests[1].as_text()
    assert "## When" in site.read(FAQ)


def test_a_link_to_a_page_that_the_reply_creates_is_not_unsourced(site):
    outcome = site.apply(
        change("create_file", "docs/care.md", content="# Care\n"), swap("## Limits", "[Care](care.md)\n\n## Limits")
    )
    assert (outcome.written, outcome.problems) == (True, ())
