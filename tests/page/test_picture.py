"""The page as the manual pictures it. With PYTEST_REWRITE_DOCS=1, the picture is taken anew."""

import os

import pytest
from playwright.sync_api import expect

from tests.docs.pages import DOCS
from tests.page.conftest import click, open_editor
from tests.page.looking import select
from tests.steps.world import changes, replace

pytestmark = pytest.mark.browser

WORDY = "If the kiosk should happen to be out of order, it is possible to use the box by the door."
RETURNS = f"""# Returning books

Readers return books at a kiosk in the lobby, at any hour.

## How a return works

/@puffin: fix the typos, and tighten @/
The kiosk scans the lable on each book and prints a reciept for the reader within 10 seconds.

1. Put the book on the tray.
2. Wait for the {{~~light~>green light~~}}{{>>There are two lights<<}}.

## Late returns

A late book costs a small fee. /@puffin: give the amount @/

{WORDY}
"""


def test_a_review_a_suggestion_a_loss_and_a_question_show_at_once(world, page):
    (world.folder / ".docedit").mkdir()
    for name in ("index", "desk/hours", "kiosk/faults", "kiosk/installing", "policies/fees", "policies/loans"):
        world.write(f"{name}.md", "# A page\n")
    world.write("kiosk/returns.md", RETURNS)
    reply = changes(
        replace("lable", "label", marker=1),
        replace("reciept for the reader within 10 seconds", "receipt", marker=1),
        summary=["Fixed two typos and shortened the sentence"],
        markers=[{"marker": 2, "status": "asked", "questions": ["Is the fee per day or per book?"]}],
    )
    # The loss goes back for repair, and the model stands by it. Its second reading finds nothing more.
    for given in (reply, reply, '{"findings": []}'):
        world.script(given)
    page.set_viewport_size({"width": 1440, "height": 900})
    open_editor(world, page, "kiosk/returns.md")
    page.get_by_role("treeitem", name="policies").click()
    click(page, "Process")
    for words in ("2 changes to review", "1 suggestion", "The number 10 is gone.", "Submit All", "loans.md"):
        expect(page.locator("body")).to_contain_text(words, use_inner_text=True)
    select(page, WORDY, whole=True)
    page.keyboard.press("Control+k")
    page.get_by_label("Instruction", exact=True).fill("say this plainly")
    expect(page.get_by_label("Scope")).to_have_value("selection")
    if os.environ.get("PYTEST_REWRITE_DOCS"):
        page.screenshot(path=DOCS / "editor.png", animations="disabled")
