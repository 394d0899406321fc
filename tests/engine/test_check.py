import subprocess
from pathlib import Path

import pytest

from docedit.engine.check import check_versions, versions_since
from docedit.errors import UsageError

LONG = "".join(f"Line {word} stays.\n" for word in "abcdefgh")


@pytest.fixture
def docs(tmp_path):
    folder = tmp_path / "docs"
    folder.mkdir()
    (folder / "a.md").write_text("Wait 30 s.\n\nSee `this`.\n\n:::tip\nMind it.\n:::\n")
    (folder / "gone.md").write_text("It holds 7 cups.\n")
    (folder / "old.md").write_text(f"{LONG}It is 99.\n")
    for command in ("init -q", "add .", "-c user.name=A -c user.email=a@example.org commit -qm first"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    return folder


def findings(docs):
    found = check_versions(versions_since("HEAD", [docs]), "", [], strict=False)
    return [(Path(finding.file).name, finding.severity, finding.message) for finding in found]


def test_what_moved_to_another_file_is_kept_and_the_rest_is_named(docs):
    assert findings(docs) == []
    (docs / "a.md").write_text("See it.\n\n:::tip\nMind it.\n")
    (docs / "new.md").write_text("Wait 30 s, or 45.\n")
    (docs / "gone.md").unlink()
    subprocess.run(["git", "mv", "old.md", "renamed.md"], cwd=docs, check=True)
    assert findings(docs) == [
        ("a.md", "error", "`:::tip` is never closed"),
        ("a.md", "warning", "the inline code `this` is gone"),
        ("gone.md", "warning", "the number 7 is gone"),
    ]


def test_a_page_that_moves_out_of_the_folder_breaks_the_links_to_it(docs):
    (docs / "index.md").write_text("See [this](old.md).\n")
    for command in ("add .", "-c user.name=A -c user.email=a@example.org commit -qm second", "mv old.md ../old.md"):
        subprocess.run(["git", *command.split()], cwd=docs, check=True)
    assert findings(docs) == [("old.md", "warning", "the link at docs/index.md:1 to old.md leads nowhere")]


@pytest.mark.parametrize("removal", ["rm -q pot.png", "mv pot.png jug.png"])
def test_an_image_that_goes_breaks_the_links_to_it(docs, removal):
    (docs / "pot.png").write_bytes(b"\x89PNG\0")
    (docs / "index.md").write_text("![A pot](pot.png)\n")
    for command in ("add .", "-c user.name=A -c user.email=a@example.org commit -qm second", removal):
        subprocess.run(["git", *command.split()], cwd=docs, check=True)
    assert findings(docs) == [("pot.png", "warning", "the link at docs/index.md:1 to pot.png leads nowhere")]


@pytest.mark.parametrize(
    ("revision", "name", "said"), [("nope", ".", "no revision nope"), ("HEAD", "x.md", "not exist")]
)
def test_a_wrong_name_is_an_error(docs, revision, name, said):
    with pytest.raises(UsageError, match=said):
        versions_since(revision, [docs / name])
