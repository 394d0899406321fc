"""Terms from the settings and from memory, and Vale's findings."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from docedit.job import Job
from docedit.memory import ProjectMemory
from docedit.memory.items import service as item_service
from docedit.memory.items.model import Item, likely_category
from docedit.memory.items.service import TypedFact
from tests.engine.site import change, swap

PAGE = Path("docs/a.md")
TERMS = {
    "log in": "sign in",
    "Github": "GitHub",
    "Internet": "internet",
    "Hub": "Data Hub",
    "US": "United States",
    "登陆": "登录",
}
SETTINGS = {".docedit/config.toml": "[terms]\n" + "".join(f'"{old}" = "{new}"\n' for old, new in TERMS.items())}


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        ("Log in, LOG IN or log in.\n\n# Log In Here", "Sign in, SIGN IN or sign in.\n\n# Sign In Here"),
        ("\ufeff> Now log\r\n> in.", "\ufeff> Now sign\r\n> in."),
        ("On github, Github or GitHub.", "On GitHub, GitHub or GitHub."),
        ("Internet use needs the Internet.", "Internet use needs the internet."),
        ("The Hub is the Data Hub, for us in the US.", "The Data Hub is the Data Hub, for us in the United States."),
        ("请先登陆。", "请先登录。"),
        ("A blog in a log inside `log in`, https://github.com/a and\n\n```\nlog in\n```", None),
        ('Say "sign in", never "log in".', None),
        ("The github-hosted runner.", None),
        ("<!-- AUTOGEN:START -->\nlog in\n<!-- AUTOGEN:END -->", None),
    ],
)
def test_a_fix_keeps_letter_case_and_touches_only_prose(site, text, fixed):
    site.write(SETTINGS | {str(PAGE): text})
    site.workspace.lint.fix([PAGE], Job())
    assert site.read(PAGE) == (fixed or text)


def test_text_that_only_moves_to_another_file_is_no_breach(site):
    site.write(SETTINGS | {str(PAGE): "## A\n\nNow log in.\n\n## B\n\nText.\n"})
    moving = change("move_section", heading="## A", to_file="docs/b.md", anchor="")
    outcome = site.apply(moving, swap("Why", "Why log in", "docs/faq.md"), file=str(PAGE))
    assert [(problem.kind, problem.file, problem.changes) for problem in outcome.problems] == [
        ("term", "docs/faq.md", (2,))
    ]


@pytest.mark.parametrize(
    ("fact", "avoided"),
    [
        ('Say "sign in", never "log in".', ["log in"]),
        ("Always write “sign in” instead of “log in”, “login” or “log on”", ["log in", "login", "log on"]),
        ("Don’t use 'log in'; use 'sign in' in the docs.", ["log in"]),
        ('The user prefers "sign in" over "log in," because the button says so.', ["log in"]),
        ('Replace "log in" with "sign in".', ["log in"]),
        ('In the API reference, say "sign in", not "log in".', []),
        ('Say "sign in", not "log in", except in quotations.', []),
        ('Use "sign in" as a verb, not "log in".', []),
        ('Use "sign in" or "log in".', []),
        ("Use `pnpm`, not `npm`.", []),
        ("Write short sentences, not long ones.", []),
    ],
)
def test_a_fact_carries_a_pair_only_if_it_says_no_more(fact, avoided):
    assert Item(fact).terms == tuple((words, "sign in") for words in avoided)


def test_a_rule_of_wording_is_filed_under_writing_style():
    assert likely_category('Use "lockfile", never "lock file"') == "writing_style"
    assert likely_category("Use pnpm, never npm") == "general"


def test_of_two_opposite_rules_the_later_holds(site):
    site.write({str(PAGE): "An email or an e-mail.\n"})
    for fact in ('Say "e-mail", not "email".', 'Say "email", not "e-mail".'):
        ProjectMemory(site.root).create(item_service.add, TypedFact(fact).to_item())
    site.workspace.lint.fix([PAGE], Job())
    assert site.read(PAGE) == "An email or an email.\n"


VALE = {
    ".vale.ini": "StylesPath = styles\n[docs/*.md]\nBasedOnStyles = Ours\n",
    "styles/Ours/Plain.yml": json.dumps(
        {
            "extends": "substitution",
            "message": "Use '%s' instead of '%s'.",
            "level": "error",
            "action": {"name": "replace"},
            "swap": {"utilize": "use"},
        }
    ),
    str(PAGE): "Naïve users utilize it.\r\n\r\nText.\r\n",
}


REAL_VALE = shutil.which("vale")
# What Vale 3.13 prints for that rule.
STAND_IN = """
import json, sys
lines = open(sys.argv[-1], encoding="utf-8").read().split("\\n")
alert = {"Action": {"Name": "replace", "Params": ["use"]}, "Check": "Ours.Plain", "Match": "utilize",
         "Message": "Use 'use' instead of 'utilize'.", "Severity": "error"}
places = [(number, line.index("utilize")) for number, line in enumerate(lines, 1) if "utilize" in line]
print(json.dumps({sys.argv[-1]: [alert | {"Line": number, "Span": [at + 1, at + 7]} for number, at in places]}))
"""


@pytest.fixture
def vale(tmp_path, monkeypatch):
    """The real one where it is installed."""
    program = tmp_path / "vale"
    if REAL_VALE:
        program.symlink_to(REAL_VALE)
    else:
        program.write_text(f"#!{sys.executable}{STAND_IN}")
        program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)


def test_vale_runs_only_if_allowed_and_only_new_findings_count_against_an_edit(site, vale):
    site.write(VALE)
    assert not site.workspace.lint.find([PAGE], Job()).found
    (found,) = site.workspace.lint.find([PAGE], Job({"vale": True})).found
    assert (found.line, found.column, found.severity, found.fixes[0].text) == (1, 13, "error", "use")
    outcome = site.apply(swap("Text.", "We utilize text."), file=str(PAGE), flags={"vale": True})
    assert [(problem.kind, problem.severity, problem.line) for problem in outcome.problems] == [("vale", "warning", 3)]


def test_an_edit_lands_if_vale_cannot_be_run(site):
    site.write(VALE | {".vale.ini": "[*]\nBasedOnStyles = Absent\n"})
    outcome = site.apply(swap("Text.", "More."), file=str(PAGE), flags={"vale": True, "strict": True})
    assert outcome.written
    assert [problem.kind for problem in outcome.problems] == ["vale not run"]
