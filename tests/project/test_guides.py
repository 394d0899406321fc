"""Which guides are found for a page."""

import subprocess

import pytest

from docedit.harness.request import estimate_tokens
from docedit.project.guides import MOST_GUIDE_TOKENS, example_for, guides_for
from docedit.project.settings import Settings


@pytest.fixture
def tracked(tmp_path):
    def tracked(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        for command in (["init", "-q"], ["add", "--all"]):
            subprocess.run(["git", *command], cwd=tmp_path, check=True)

    return tracked


def found(project, page="docs/en/a.md"):
    return dict(guides_for(project, [project / page], Settings()))


@pytest.mark.parametrize(
    ("name", "applies"),
    [
        ("STYLE.md", True),
        ("Style_Guide.MD", True),
        ("docs/contributing/style-guide.mdx", True),
        ("docs/style-guide/index.md", True),
        (".gemini/skills/docs-writer/SKILL.md", True),
        (".github/styles/config/vocabularies/Ours/accept.txt", True),
        ("docs/fr/STYLE.md", False),
        ("docs/api/style.md", False),
        ("vendor/lib/STYLE.md", False),
        ("coding-style.md", False),
        ("docs/en/lifestyle.md", False),
    ],
)
def test_a_guide_is_known_by_its_name_and_place(tmp_path, tracked, name, applies):
    tracked({name: "Be brief.\n"})
    assert found(tmp_path) == ({name: "Be brief.\n"} if applies else {})


def test_the_nearest_comes_first_and_the_budget_holds(tmp_path, tracked):
    tracked({"STYLE.md": "A long rule.\n" * 9000, "docs/en/STYLE.md": "Near.\n", "AGENTS.md": "# Docs\n\nLast.\n"})
    guides = found(tmp_path)
    assert list(guides) == ["docs/en/STYLE.md", "STYLE.md"]
    assert guides["STYLE.md"].endswith("rule.\n")
    assert MOST_GUIDE_TOKENS - 20 < sum(map(estimate_tokens, guides.values())) <= MOST_GUIDE_TOKENS + 1


def test_only_sections_on_writing_are_taken_and_only_once(tmp_path, tracked):
    text = "\ufeff# Our docs\r\n\r\n## Code style\r\n\r\nTabs.\r\n\r\n## Writing\r\n\r\nBe brief.\r\n"
    tracked({"AGENTS.md": text, "CLAUDE.md": text, "CONTRIBUTING.md": "# Setup\n\nRun make.\n"})
    assert found(tmp_path) == {"AGENTS.md": "## Writing\n\nBe brief.\n"}


def test_no_untracked_or_unreadable_file_is_a_guide(tmp_path, tracked):
    (tmp_path / "STYLE.md").symlink_to("private.md")
    tracked({"WRITING.md": b"\xff", "docs/style.md": "Be brief.\n"})
    for name in ("private.md", "style-guide.md"):
        (tmp_path / name).write_text("Private.\n")
    assert list(found(tmp_path)) == ["docs/style.md"]
    assert found(tmp_path, "docs/style.md") == {}


def test_a_new_page_is_shown_a_usual_sibling(tmp_path, tracked):
    tracked({"docs/index.md": "1" * 20, "docs/a.md": "1", "docs/b.md": "2" * 9, "docs/c.md": "3" * 99, "d.md": "4"})
    assert example_for(tmp_path, tmp_path / "docs/new.md") == ("docs/b.md", "2" * 9)
    assert example_for(tmp_path, tmp_path / "new.md") == ("d.md", "4")
    assert example_for(tmp_path, tmp_path / "other/new.md") is None
