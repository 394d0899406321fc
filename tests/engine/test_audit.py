"""The parts of an audit that scenarios cover only by example."""

import json
import re
import signal
import subprocess

import pytest
from marko import Markdown

from docedit.checks.diagnostic import Evidence
from docedit.checks.past_pages import records_the_past
from docedit.harness.quotes import checked
from docedit.text.names import RemovedNames
from docedit.text.patch import as_diff, read_diff
from tests.models.loopback import Silence
from tests.steps.world import World, changes, replace

PAGE = "# Limits\n\nWait 30 seconds.\nThen give up.\n\nThe end."


@pytest.fixture
def world(tmp_path, home):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    with World(tmp_path) as world:
        world.write("docs/a.md", PAGE)
        yield world


def review_of(world, *found, since="--since HEAD"):
    world.script(changes(*(change | {"file": "docs/a.md"} for change in found)))
    return json.loads(world.run(f"docedit audit docs {since} --format github").stdout)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "change",
    [
        replace("30", "60"),
        replace("seconds.\nThen", "seconds, then"),
        replace("Then give up.\n", ""),
        {"op": "insert_after", "find": "give up.", "content": "\n\n```sh\nnpm i @scope/name\n```"},
        {"op": "insert_before", "find": "Wait", "content": "First.\n"},
        {"op": "append", "content": "More."},
    ],
)
def test_committing_a_suggestion_on_github_gives_what_fix_writes(world, change, ending):
    world.write("docs/a.md", PAGE.replace("\n", ending))
    (comment,) = review_of(world, change)["comments"]
    (block,) = (block for block in Markdown().parse(comment["body"]).children if hasattr(block, "lang"))
    lines = PAGE.split("\n")
    lines[comment.get("start_line", comment["line"]) - 1 : comment["line"]] = block.children[0].children.splitlines()
    world.run("docedit audit docs --fix")
    assert (block.lang, lines) == ("suggestion", world.read("docs/a.md").splitlines())


@pytest.mark.parametrize("since", ["--since HEAD", ""])
def test_a_models_words_stay_text_in_a_review(world, since):
    words = "Ask @ann or &#64;bob\n\n```suggestion\nx\n```\n<img src=x> ![a](http://example.com) #12 `@team/all`"
    found = replace("30", "60", reason=words, evidence=[{"file": words, "quote": words}])
    review = review_of(world, found, since=since)
    html = Markdown()("\n\n".join([review["body"], *(comment["body"] for comment in review["comments"])]))
    assert "ann or" in html
    assert not re.search(r"@\w|<img|<a |<pre", html)


@pytest.mark.parametrize(
    ("quote", "line"),
    [
        ("wait  =\n35", 2),
        ("2|wait = 35", 2),
        ("wait = 3", None),
        ("ait = 35", None),
        ("rate = 1", None),
        ("WAIT = 35", None),
        ("sign = -1", None),
        ("-1", None),
        ("tries = 2", None),
        ("maxtries = 2", None),
        ("_max_tries = 2", 4),
        ("超时为六十秒", 4),
    ],
)
def test_evidence_must_stand_in_the_file_in_whole_words(quote, line):
    code = "rate = 1.5\nwait = 35\nsign = 1\n_max_tries = 2  # 默认超时为六十秒\n"
    assert checked(Evidence("a.py", quote), code, []).line == line


def test_evidence_from_a_page_may_leave_out_its_markup():
    assert checked(Evidence("a.md", "buttons are green"), "# A\n[Buttons](b.md) are **green**.", []).line == 2


@pytest.mark.parametrize(
    "command",
    ["audit docs --source . --since HEAD", "process --with docs -i update -c -", "ask why docs -c -"],
)
def test_no_key_is_sent_inside_a_diff(world, command):
    key = f'KEY = ("-----BEGIN PRIVATE KEY-----\\n"\n    "{"M" * 64}")'
    for name, text in {".env.local": "", "client_secret_1.json": "", "signing.py": key}.items():
        world.write(name, f"{text}\nwait hunter2\n")
    world.write("secrets.py", "wait = 60\n")
    world.run("git add .")
    world.script({"changes": [], "answer": "No."})
    world.run(f"docedit {command}", world.run("git diff --cached").stdout.encode())
    assert "+wait = 60" in world.requests[0].prompt
    assert "hunter2" not in world.requests[0].prompt


def test_a_diff_is_read_with_its_names_and_lines(world):
    world.write('é "a".py', "one\n-- two\nthree\n")
    world.run("git add .")
    world.write('é "a".py', "one\n++ 2\nthree")
    (hunk,) = read_diff(world.run("git diff").stdout)
    assert (hunk.name, hunk.first, hunk.last, list(hunk.removals())) == ('é "a".py', 1, 3, [(2, "-- two\nthree")])


@pytest.mark.parametrize(
    ("old", "now", "used", "is_gone"),
    [
        ("max_age: int", "lifetime: int", "--max-age", True),
        ("maxAge = 1", "max_age = 1", "maxAge", True),
        ("add('--quiet')", "add('--silent')", "--quiet", True),
        ("add('--max-age')", "max_age: int", "--max-age", False),
        ("anyio.sleep(0)", "pass", "sleep", False),
        ("# Our ETag.", "etag = 1", "ETag", False),
        ("max_age = 1", "MAX_AGE = 1", "--max-age", False),
    ],
)
def test_which_names_a_change_removes(old, now, used, is_gone):
    assert bool(RemovedNames.of([("a.py", old, now)], [now]).file_of(used)) == is_gone


@pytest.mark.parametrize(
    ("name", "text", "is_past"),
    [
        ("website/versioned_docs/version-2/a.md", "", True),
        ("docs/blog/launch.md", "", True),
        ("docs/history.md", "## [1.2.0] - 2024-01-05\n## v1.1\n", True),
        ("docs/history.md", "## Undo\n## Redo\n", False),
        ("docs/api/v1/users.md", "## 1.1 Listing\n## 1.2 Adding\n", False),
    ],
)
def test_which_pages_record_the_past(name, text, is_past):
    assert records_the_past(name, text) == is_past


def test_links_and_files_that_are_no_text_stay_out(world, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "a.py"
    outside.write_text("wait hunter2")
    world.write("src/huge.py", "wait hunter2\n" * 100_000)
    world.write("src/binary", "wait hunter2\0")
    (world.folder / "src/link.py").symlink_to(outside)
    (world.folder / "src/folder").symlink_to(outside.parent)
    names = ["src/huge.py", "src/binary", "src/link.py", "src/folder/a.py", str(outside), ".git/config"]
    world.script(changes(read=names, search=["wait"]))
    world.script(changes())
    assert world.run("docedit audit docs --source . --since HEAD").returncode == 0
    assert world.requests[-1].prompt.count("Not shown: ") == len(names)
    assert "hunter2" not in world.requests[-1].prompt


def test_a_document_that_quotes_a_diff_is_not_taken_for_one():
    diff = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-old\n+new\n"
    assert as_diff(f"Fix it\n\n{diff}")
    assert not as_diff(f"```diff\n{diff}```\n" + "A paragraph.\n\n" * 500)


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_keeps_the_findings_and_writes_nothing(world, jobs):
    def reply(request):
        if "Wait 30" in request.prompt:
            return changes(replace("30", "60", file="docs/a.md", reason="It is 60."))
        # Each worker has finished its earlier part by the time that it asks for this one.
        if "Last page" in request.prompt:
            child.send_signal(signal.SIGINT)
        return Silence()

    for name, start in {"b": "Middle", "c": "Last"}.items() if jobs == 2 else [("c", "Last")]:
        world.write(f"docs/{name}.md", f"{start} page. " + "Words and words. " * 100)
    world.script(reply)
    child = world.start(f"docedit audit docs --fix --budget 2500 -j {jobs}")
    result = world.finish(child)
    assert (result.returncode, world.read("docs/a.md")) == (130, PAGE)
    assert "docs/a.md:3: It is 60." in result.stdout
    assert "docedit apply" in result.stderr


def test_a_comment_is_suggested_once(world):
    found = {"op": "comment", "file": "docs/a.md", "find": "give up", "content": "Say when.", "reason": "Vague."}
    world.script(changes(found))
    world.run("docedit audit docs --suggest")
    assert world.read("docs/a.md") == PAGE.replace("give up", "{==give up==}{>>Vague. Say when.<<}")


def test_the_diff_of_a_page_holds_nothing_of_a_hidden_one(world):
    world.write(".notes/b.md", f"{PAGE * 3}\nhunter2\n")
    world.run("git add .")
    world.run("git -c user.name=A -c user.email=a@example.org commit -qm first")
    world.run("git mv .notes/b.md docs/b.md")
    world.write("docs/b.md", f"{PAGE * 3}\nPublic.\n")
    world.script(changes())
    world.run("docedit audit --since HEAD")
    assert "Public." in world.requests[0].prompt
    assert "hunter2" not in world.requests[0].prompt
