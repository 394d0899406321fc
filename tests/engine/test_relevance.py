"""What a run over a large folder sends, and what it may then change. The search terms are scripted."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from docedit.errors import UsageError
from docedit.job import Allowance, Job
from docedit.project.git import changed_since
from tests.engine.site import DOCS, change, refusal, shown, swap

FILLER = "".join(f"## Part {number}\n\n" + "Plain words fill this line up.\n" * 12 + "\n" for number in range(8))
CONCERNED = ["docs/page-03.md", "docs/page-17.md"]
SOME = {"concerns": "some", "terms": ["retry limit"]}
DONE = {"changes": [], "markers": [{"marker": 1, "status": "done"}]}


@pytest.fixture
def site(site):
    pages = {f"docs/page-{number:02}.md": f"# Page {number}\n\nOpening {number}.\n\n{FILLER}" for number in range(24)}
    pages[CONCERNED[0]] += "## Retries\n\nThe retry\nlimit is three.\n"
    pages[CONCERNED[1]] += "## Settings\n\nSet `RETRY_LIMIT` to three.\n"
    site.write(pages)
    return site


def edits_what_it_sees(request):
    return {"changes": [swap("three", "five", name) for name in shown(request) if name in CONCERNED]}


def run_each(site, *paths, **job):
    outcomes = []
    job = Job({"memory": False}, **job)
    plan = site.workspace.plan(list(map(Path, paths)), job)
    site.workspace.process_all(plan, job, 1, outcomes.append)
    return plan, outcomes


def test_one_request_holds_a_map_and_only_the_passages_found(site):
    site.replies = [SOME, edits_what_it_sees]
    outcome = site.process(instruction="allow five retries")
    text = site.requests[1].as_text()
    assert shown(site.requests[1]) == CONCERNED
    assert "Plain words" not in text
    assert re.search(r"docs/guide.md: Guide\n  headings: ## Setup \| ## Limits\n  linked from: docs/faq.md\n", text)
    assert (outcome.calls, len(outcome.edits)) == (2, 2)
    assert "Sending 2 of 26 files, and passing over 24" in outcome.notes[0]


def test_a_folder_run_sends_the_files_found_and_those_with_markers(site):
    site.write({"docs/marked.md": "Text. /@puffin: go on @/\n"})
    site.replies = [SOME, DONE]
    plan, _ = run_each(site, "docs", instruction="allow five retries")
    assert [name for request in site.requests for name in shown(request)] == ["docs/marked.md", *CONCERNED]
    assert "Plain words" not in site.requests[-1].as_text()
    assert plan.passed_over == 24
    sent = sum(len(request.as_text()) for request in site.requests[1:]) * 2 / 7
    assert plan.estimate.calls == 3
    assert 0.8 < plan.estimate.tokens / sent < 1.25


@pytest.mark.parametrize(
    ("instruction", "search", "why"),
    [
        ("Proofread", None, "concerns them all"),
        ("be kinder", {"concerns": "all", "terms": ["kind"]}, "concerns them all"),
        ("be kinder", "Sure!", "no usable search terms"),
        ("be kinder", {"changes": []}, "no usable search terms"),
        ("be kinder", {"concerns": "some", "terms": ["zebra", "", "*"]}, "found nothing"),
        ("be kinder", {"concerns": "some", "terms": []}, "found nothing"),
    ],
)
def test_in_doubt_every_file_is_concerned(site, instruction, search, why):
    site.replies = [search]
    plan = site.workspace.plan([DOCS], Job(instruction=instruction))
    assert (len(plan.files), len(site.requests)) == (26, int(search is not None))
    assert why in plan.notes[0]
    assert plan.estimate.is_large


def test_what_the_instruction_quotes_or_names_is_sent_whatever_the_model_says(site):
    site.replies = [{"concerns": "some", "terms": []}]
    plan = site.workspace.plan([DOCS], Job(instruction='link "Opening 5" to faq.md'))
    assert plan.files == [DOCS / "faq.md", DOCS / "page-05.md"]


def test_a_few_pages_are_searched_if_they_would_not_fit_in_one_request(site):
    site.replies = [SOME, edits_what_it_sees]
    few = [DOCS / f"page-0{number}.md" for number in range(5)]
    assert site.process(instruction="allow five retries", reach=few, flags={"budget": 2000}).calls == 2


def test_all_files_needs_no_search(site):
    assert len(site.workspace.plan([DOCS], Job(instruction="x", all_files=True)).files) == 26
    assert not site.requests


@pytest.mark.parametrize(
    "unseen",
    [
        swap("Opening 5", "x", "docs/page-05.md"),
        swap("Opening 3", "x", CONCERNED[0]),
        change("replace_all", CONCERNED[0], find="Plain", content="x"),
        change("delete_section", "docs/page-05.md", heading="## Part 1"),
        change("move_section", "docs/page-05.md", heading="## Part 1", to_file=CONCERNED[0], anchor=""),
        change("delete_file", CONCERNED[0]),
    ],
)
def test_text_that_was_not_shown_cannot_be_changed(site, unseen):
    before, site.replies = site.files(), [SOME, {"changes": [unseen]}]
    failed = site.process(instruction="allow five retries")
    refusal(failed)
    saved = Path(failed.reply_file)
    refusal(site.workspace.apply([], saved.read_text(), Job(reach=[DOCS], force=True), saved))
    assert site.files() == before


def test_the_model_reads_and_searches_and_the_start_of_the_request_stays(site):
    wishes = {"read": ["docs/page-05.md", "docs/guide.md#limits", "README.md"], "search": ["Opening 9"]}
    changes = [swap("Opening", "Start", f"docs/page-0{number}.md") for number in (5, 9)]
    site.replies = [SOME, wishes, {"changes": [*changes, swap("ten", "six", "docs/guide.md")]}]
    assert len(site.process(instruction="allow five retries").edits) == 3
    first, second = site.requests[1:]
    assert "Start with" not in second.as_text()
    assert "absent or too long: README.md" in second.as_text()
    assert second.as_text().startswith(first.as_text()[: len(first.system) + first.messages[0].stable_until])


def test_reading_ends_after_a_few_rounds(site):
    site.replies = [SOME, {"read": ["docs/faq.md"]}]
    assert "kept asking" in refusal(site.process(instruction="allow five retries"))
    assert len(site.requests) == 5


def test_batches_show_every_line_once_and_make_one_operation(site):
    site.write({"docs/long.md": "".join(f"Line {number} of the long page.\n\n" for number in range(900))})
    before, site.replies = site.files(), [edits_what_it_sees]
    outcome = site.process(instruction="proofread", flags={"budget": 4000})
    sent = "".join(request.messages[0].text for request in site.requests)
    assert sorted(map(int, re.findall(r"Line (\d+) of", sent))) == list(range(900))
    assert len(re.findall(r"Opening \d+", sent)) == 24
    assert len({request.messages[0].text[: request.messages[0].stable_until] for request in site.requests}) == 1
    assert (len(outcome.edits), outcome.markers[0].status) == (2, "done")
    site.workspace.history.undo(DOCS)
    assert site.files() == before


def test_a_marker_may_turn_out_to_concern_every_page(site):
    site.write({"docs/marked.md": "Text. /@puffin: always say five @/\n"})
    site.replies = [{"markers": [{"marker": 1, "status": "sweep"}]}, edits_what_it_sees]
    assert len(site.process("docs/marked.md", flags={"budget": 8000}).edits) == 3
    assert site.read("docs/marked.md") == "Text.\n"


def test_a_large_cost_that_is_declined_makes_no_call(site):
    failed = site.process(instruction="proofread", flags={"budget": 1200}, confirm_cost=lambda estimate: False)
    assert "You stopped the run" in refusal(failed)
    assert not site.requests


def test_the_token_cap_ends_a_folder_run_between_files(site):
    site.replies = [{"changes": [change("append", content="End.")]}]
    _, outcomes = run_each(site, "docs", instruction="proofread", allowance=Allowance(9000))
    *done, stopped = outcomes
    assert 0 < sum(one.tokens.input_tokens + one.tokens.output_tokens for one in done) <= 9000
    assert all(one.written for one in done)
    assert "cap of 9,000 tokens" in refusal(stopped)
    assert sum("End." in text for text in site.files().values()) == len(done)


def test_at_the_token_cap_one_operation_writes_nothing_and_saves_what_it_has(site):
    before, site.replies = site.files(), [edits_what_it_sees]
    failed = site.process(instruction="proofread", flags={"budget": 8000, "jobs": 1}, allowance=Allowance(15_000))
    assert "cap of 15,000" in refusal(failed)
    assert site.files() == before
    assert [one["file"] for one in json.loads(Path(failed.reply_file).read_text())["changes"]] == CONCERNED[:1]


def test_a_prompt_holds_what_a_diff_concerns_and_apply_knows_what_that_was(site):
    diff = "--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-RETRY_LIMIT = 3\n+RETRY_LIMIT = 5\n"
    text, _ = site.workspace.prompt([], Job(instruction="update the docs", reach=[DOCS], piped_context=diff))
    assert "`RETRY_LIMIT` to three" in text
    assert "not shown" in refusal(site.apply(swap("Part 4", "x", "docs/page-22.md"), file=None))
    assert site.apply(swap("three", "five", CONCERNED[1]), file=None).markers[0].status == "done"


def properties(schema):
    values = schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ()
    return sum(map(properties, values)) + (len(schema.get("properties", ())) if isinstance(schema, dict) else 0)


def test_the_schema_stays_under_60_properties_and_offers_only_what_the_run_can_use(site):
    site.write({"docs/marked.md": "Text. /@puffin: go on @/\n"})
    site.replies = [DONE]
    site.process("docs/marked.md", flags={"memory": True})
    site.workspace.process([DOCS / "faq.md"], Job(instruction="go on"))
    largest, plain = (request.schema for request in site.requests)
    assert {"remember", "read", "search"} <= largest["properties"].keys()
    assert properties(plain) < properties(largest) < 60
    for word in ('"create_file"', '"file"', '"to_file"', '"insert_at_marker"'):
        assert word in json.dumps(largest)
        assert word not in json.dumps(plain)


def test_since_limits_a_run_to_the_files_that_changed(site):
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com"]
    (site.root / ".git/HEAD").unlink()
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        subprocess.run([*git, *command], check=True)
    site.write({"docs/faq.md": "Changed.\n", "docs/nouvelle é.md": "New.\n"})
    changed, site.replies = ["docs/faq.md", "docs/nouvelle é.md"], [DONE]
    assert site.workspace.plan([DOCS], Job(instruction="x", since="HEAD")).files == list(map(Path, changed))
    site.process(instruction="x", since="HEAD")
    assert shown(site.requests[0]) == changed
    for revision in ("nowhere", "--output=x"):
        with pytest.raises(UsageError, match="no revision"):
            changed_since(revision, [DOCS / "faq.md"])


def test_translating_named_pages_sends_only_those(site):
    site.replies = [{"concerns": "some", "terms": []}, DONE]
    site.process(instruction="translate page-03.md and page-17.md into French")
    assert shown(site.requests[-1]) == CONCERNED
