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


def test_a_healthy_page_has_none():
    text = "# Lid\n\n2 * 3 costs $5 [sic], in <file>.<br>\n\n[Up](#lid) `**` /@puffin: ``` @/\n\n```\n<div>\n```\n"
    assert diagnose(Document(text)) == []
