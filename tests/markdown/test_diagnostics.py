import pytest

from docedit.checks.registry import diagnose
from docedit.markdown.document import Document


@pytest.mark.parametrize(
    ("text", "code", "shown"),
    [
        ("/@puffin: x @/\n\n```sh\nrun\n", "open fence", "```sh\nrun"),
        ("Text.\n\n<!-- hidden\n", "open comment", "<!-- hidden"),
        ("---\na: [\n---\n", "front matter", "---\na: [\n---"),
        (":::tip\nText.\n", "half pair", ":::tip"),
        ("Text.\n\n</div>\n", "half pair", "</div>"),
        ("A **bold claim.\n", "half pair", "**"),
        ("| a | b |\n|---|---|\n| 1 |\n", "ragged table", "| 1 |"),
    ],
)
def test_a_finding_points_at_its_text(text, code, shown):
    assert [(found.kind, found.span.of(text)) for found in diagnose(Document(text))] == [(code, shown)]


@pytest.mark.parametrize("suffix", [".md", ".mdx"])
@pytest.mark.parametrize("text", ["<dl>\n<dd>\n\nText.\n\n</dd></dl>\n", "<div><div>\n\nText.\n\n</div></div>\n"])
def test_closing_tags_may_share_a_line(text, suffix):
    assert diagnose(Document(text, suffix)) == []
    assert [found.kind for found in diagnose(Document(text[: text.rindex("</")], suffix))] == ["half pair"]


def test_a_healthy_page_has_none():
    text = "# Lid\n\n2 * 3 costs $5 [sic], in <file>.<br>\n\n[Up](#lid) `**` /@puffin: ``` @/\n\n```\n<div>\n```\n"
    assert diagnose(Document(text)) == []


@pytest.mark.parametrize("text", ["See **https://example.org/a**.\n", "{% raw %}\n```\n{{ a }}\n{% endraw %}\n```\n"])
def test_a_pair_may_close_after_an_address_or_in_code(text):
    assert diagnose(Document(text)) == []
    assert len(diagnose(Document(text.replace("**.", ".").replace("{% endraw %}", "")))) == 1
