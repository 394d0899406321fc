"""Touched blocks are laid out as the project declares, and nothing else about an edit changes."""

import random
import re
import shlex
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from docedit.engine.suggestions import Decisions
from docedit.job import Job
from docedit.project.layout_rules import LayoutRules
from tests.engine.site import change, swap

PRETTIER = {".prettierrc": '{"proseWrap": "always", "printWidth": 30}'}
MDFORMAT = {".mdformat.toml": "wrap = 30"}
LIMIT = {".editorconfig": "[*.md]\nmax_line_length = 30\n"}
PAGE = Path("docs/guide.md")
WORDS = "one two three four five six seven"
UNTOUCHED = "This   long line is *not* touched by any edit.\n\n* a\n* b\n\n|a|b|\n|-|-|\n"


def written(site, rules, content):
    """`content` takes a paragraph's place."""
    site.write(rules | {str(PAGE): f"# T\n\nZZZ\n\n{UNTOUCHED}"})
    assert site.apply(swap("ZZZ", content)).written
    text = site.read(PAGE)
    assert text.startswith("# T\n\n") and text.endswith(f"\n\n{UNTOUCHED}")
    return text[5 : -len(UNTOUCHED) - 2]


@pytest.mark.parametrize(
    ("rules", "content", "expected"),
    [
        ({}, f"{WORDS}  *a*", f"{WORDS}  *a*"),
        (PRETTIER, f"{WORDS}\n*a*  __b__ c*d*e `*f*`", "one two three four five six\nseven _a_ **b** c*d*e `*f*`"),
        (PRETTIER, "one two three four 🙂*five* {: .a .b}", "one two three four 🙂*five*\n{: .a .b}"),
        (PRETTIER, f"> - {WORDS}", "> - one two three four five\n>   six seven"),
        (PRETTIER, f"- [ ] {WORDS}", "- [ ] one two three four five\n      six seven"),
        (
            PRETTIER,
            "one two three [four\nfive](#t) `six  and\nseven`",
            "one two three [four five](#t)\n`six  and seven`",
        ),
        (PRETTIER, "one two three four five sixty - seven", "one two three four five\nsixty - seven"),
        (PRETTIER, "one\t  \ntwo\\\nthree\nfour", "one\t  \ntwo\\\nthree four"),
        (PRETTIER, "日本語日本語 日本語日本語 日本語\n日本語", "日本語日本語 日本語日本語\n日本語\n日本語"),
        (PRETTIER, "a|設定|c\n-|:-:|-:\né|x|🙂", "| a   | 設定 |   c |\n| --- | :--: | --: |\n| é   |  x   |  🙂 |"),
        (PRETTIER, "A\n---\nb\n+ c\n    * d\n\n\n\n***", "## A\n\nb\n\n- c\n  - d\n\n---"),
        (PRETTIER, "9) a\n9) b\n   c\n\n   ```\n   d\n   ```", "9. a\n10. b c\n\n    ```\n    d\n    ```"),
        (PRETTIER, "1.  a\n2. b\n\nc\n\n*   d\n\n    e", "1.  a\n2.  b\n\nc\n\n- d\n\n  e"),
        (PRETTIER, "- a\n\n* b", "- a\n\n* b"),
        (PRETTIER, f"<!-- prettier-ignore -->\n{WORDS}", f"<!-- prettier-ignore -->\n{WORDS}"),
        (PRETTIER, f"!!! note\n\n    {WORDS}", f"!!! note\n\n    {WORDS}"),
        (PRETTIER, f"> [!NOTE]\n> {WORDS}", "> [!NOTE]\n> one two three four five six\n> seven"),
        (PRETTIER | {".prettierignore": "docs/\n"} | LIMIT, WORDS, WORDS),
        ({".prettierrc": "semi: false"} | LIMIT, f"{WORDS}\neight", f"{WORDS}\neight"),
        ({".prettierrc": "proseWrap: never"}, f"{WORDS}\neight", f"{WORDS} eight"),
        (MDFORMAT, f"1. *{WORDS}*\n2. b", "1. *one two three four five\n   six seven*\n1. b"),
        (LIMIT, f"Short.\n{WORDS}\neight.\nNine.", "Short.\none two three four five six\nseven eight.\nNine."),
        ({".markdownlint.yaml": "MD004: {style: plus}\nMD049: {style: asterisk}"}, "- _a_", "+ *a*"),
    ],
)
def test_new_text_is_laid_out_as_declared(site, rules, content, expected):
    assert written(site, rules, content) == expected


HOOK = "repos:\n- hooks:\n  - {id: mdformat, args: [--wrap=60], exclude: %s}"
OVERRIDES = '{"printWidth": 70, "overrides": [{"files": "%s", "options": {"proseWrap": "always"}}]}'


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({".prettierrc.json": "\ufeff" + OVERRIDES % "*.{md,mdx}"}, ("fill", 70)),
        ({".prettierrc.json": OVERRIDES % "blog/**"}, ("keep", 70)),
        ({"docs/.prettierrc.toml": 'proseWrap = "never"'} | PRETTIER, ("never", 80)),
        ({"package.json": '{"prettier": {"proseWrap": "always"}}'} | LIMIT, ("fill", 30)),
        ({"prettier.config.js": "// Ours\nexport default {proseWrap: 'always', printWidth: 99,};"}, ("fill", 99)),
        ({"prettier.config.js": "module.exports = {...require('./base')}"}, ("keep", 80)),
        ({".prettierrc": "{[: not data"}, ("keep", 80)),
        ({".prettierrc": '{"proseWrap": [], "printWidth": -1, "overrides": 3}'}, ("keep", 80)),
        ({"package.json": '{"name": "a"}', "pyproject.toml": "[tool.ruff]"}, None),
        ({"pyproject.toml": '[tool.mdformat]\nwrap = "no"'}, ("never", 80)),
        ({".pre-commit-config.yaml": HOOK % "^README"}, ("fill", 60)),
        ({".pre-commit-config.yaml": HOOK % "^docs/"}, None),
        ({".markdownlint.jsonc": '// Ours\n{"line-length": {"line_length": 90}}'}, ("limit", 90)),
        ({".markdownlint.json": '{"MD013": false}'}, ("keep", 80)),
        ({".markdownlint-cli2.yaml": "config: {MD033: false}"}, ("limit", 80)),
        ({".markdownlint-cli2.yaml": "config: {MD033: false}\nignores: [docs/**]"}, None),
        ({".markdownlint-cli2.yaml": "gitignore: true"}, ("keep", 80)),
        ({".markdownlint.json": '{"extends": "ours"}'}, ("keep", 80)),
        ({".editorconfig": "[*]\r\nmax_line_length = 99\r\n[*.md]\r\nmax_line_length = off\r\n"}, None),
    ],
)
def test_rules_are_read_as_data(site, files, expected):
    site.write(files)
    style = LayoutRules(site.root).style_of(site.root / PAGE)
    assert (style and (style.wrap, style.width)) == expected


def test_a_followed_link_is_rewrapped_and_undone_with_its_change(site):
    faq = f"Now see [it](guide.md#setup).\r\n\r\n{WORDS}\r\n"
    site.write(PRETTIER | {"docs/faq.md": faq})
    outcome = site.apply(swap("## Setup", "## Setting up"), swap("ten files", "10 files"))
    assert site.read("docs/faq.md") == f"Now see\r\n[it](guide.md#setting-up).\r\n\r\n{WORDS}\r\n"
    assert ("docs/faq.md", 2) in [(link.file, link.line) for link in outcome.links]
    site.workspace.history.undo(PAGE, outcome.session, [1])
    assert site.read("docs/faq.md") == faq
    assert "Uploads stop at 10 files. Read\n[the FAQ]" in site.read(PAGE)


def test_a_block_that_only_moves_or_loses_its_marker_keeps_its_bytes(site):
    site.write(PRETTIER | {str(PAGE): f"## A\n\n{WORDS} /@puffin: move this @/\n\n## B\n\nb\n"})
    site.apply(change("move_section", heading="## A", position="after", anchor="## B", marker=1))
    assert site.read(PAGE) == f"## B\n\nb\n\n## A\n\n{WORDS}\n"


def test_a_change_and_its_layout_are_one_suggestion(site):
    site.write(PRETTIER | {str(PAGE): "one two three four five six\nseven\n\n| a   | b   |\n| --- | --- |\n"})
    site.apply(swap("two", "twenty-two"), swap("| a", "| a longer one"), flags={"suggest": True})
    assert len(site.workspace.suggestions.of(site.workspace.inspect(PAGE, Job()))) == 2


def formatter(code):
    return {"formatter": shlex.join([sys.executable, "-c", f"import sys; {code}", "{path}"])}


def test_a_formatters_changes_are_kept_only_in_touched_blocks(site):
    site.write({str(PAGE): "a  b\n\nc  d\n\ne  f\n"})
    code = "assert sys.argv[1].endswith('guide.md'); print(sys.stdin.read().replace('  ', ' ').replace('f', ''))"
    site.apply(swap("c  d", "c  x"), swap("e  f", "g  f"), flags=formatter(code))
    assert site.read(PAGE) == "a  b\n\nc x\n\ng  f\n"


def test_an_edit_lands_without_a_formatter_that_fails(site):
    outcome = site.apply(swap("ten", "10"), flags=formatter("sys.exit('no parser')"))
    assert outcome.written
    assert "exited with status 1 (no parser)" in outcome.notes[0]


PIECES = (
    *["word", "longer-word", "the"] * 6,
    *("*a b*", "_a_", "__a b__", "**a *b* c**", "a*b*c", "`a  b`", "[a b](#t)", "<kbd>a b</kbd>", "日本", "\\*"),
    *("-", "+", "1.", "2)", "#", ">", "===", "---", "```", "<div>", "|", "*", "a\\", "\n", "  \n", "\n\n"),
)
STARTS = ("", "", "> ", "* ", "1) ", "+ a\n    * ", "> - ", "## ", "a|b\n-|-\n")


def rendered(text):
    html = MarkdownIt("commonmark").enable("table").render(text)
    return re.sub(r"\s+", " ", html).replace("> ", ">").replace(" <", "<")


@pytest.mark.parametrize("seed", range(12))
def test_layout_keeps_the_meaning_and_the_laws_of_suggestions_and_undo(site, seed):
    chance = random.Random(seed)
    blocks = [chance.choice(STARTS) + "x " + " ".join(chance.choices(PIECES, k=14)) + f" end{n} z" for n in range(4)]
    before = ("\n\n".join(blocks) + "\n").replace("\n", chance.choice(["\n", "\r\n"]))
    site.write(chance.choice([PRETTIER, MDFORMAT, LIMIT]) | {str(PAGE): before})
    changes = [swap(f"end{n}", f"the end of {n}") for n in chance.sample(range(4), 2)]
    history, suggestions = site.workspace.history, site.workspace.suggestions

    plain = site.apply(*changes, flags={"layout": False}, dry_run=True).edits[0].after
    outcome = site.apply(*changes)
    after = site.read(PAGE)
    assert rendered(after) == rendered(plain)
    history.undo(PAGE, outcome.session)
    assert site.read(PAGE) == before

    for accept, expected in ((True, after), (False, before)):
        site.write({str(PAGE): before})
        suggested = site.apply(*changes, flags={"suggest": True})
        assert suggested.written, suggested.error
        found = site.workspace.inspect(PAGE, Job())
        verdicts = {suggestion.number: accept for suggestion in suggestions.of(found)}
        suggestions.settle([Decisions(PAGE, found.document, verdicts)], Job())
        assert site.read(PAGE) == expected
