"""Steps for the keyboard, and for axe-core, which `make page` installs."""

import pytest
from playwright.sync_api import expect
from pytest_bdd import given, parsers, scenarios, then

from tests.page.looking import serious_faults
from tests.page.writing_steps import *  # noqa: F403

pytestmark = pytest.mark.browser
scenarios("editor_access.feature")

# Buttons in the text and in the tree have keys of their own.
CONTROLS = """[...document.querySelectorAll("button, select, textarea, input, summary, [role=treeitem][tabindex='0']")]
    .filter((one) => one.checkVisibility() && !one.disabled && !one.matches(":is(.cm-content, .tree) button"))"""


@given(parsers.parse("my system's theme is {theme}"))
def theme(page, theme):
    page.emulate_media(color_scheme=theme)


@then("axe-core finds nothing serious in any view")
def nothing_serious(page):
    found = []

    def look(keys, shown, leave=None):
        page.keyboard.press(keys)
        expect(page.locator(shown).first).to_be_visible()
        found.extend(f"{shown}: {fault}" for fault in serious_faults(page))
        if leave:
            page.keyboard.press(leave)

    page.keyboard.type("A")
    # Even on a phone the panel opens, once the call has ended, since a marker waits for an answer.
    look("Control+Enter", "body:has(.sheet .warning) .history .entry")
    look("Control+e", ".preview [type^=callout]")
    look("Control+k", ".instruct", "Escape")
    look("Control+f", ".cm-search", "Escape")
    look("Control+Alt+v", "dialog .comparison", "Escape")
    look("Control+o", "[role=option]", "Escape")
    look("F1", ".shortcuts", "Escape")
    look("Control+Shift+e", "[role=treeitem]")
    look("Control+Shift+m", ".places button")
    look("Control+Alt+a", ".ask textarea")
    look("Control+Alt+u", ".ask input")
    page.keyboard.press("Control+Shift+f")
    page.keyboard.type("Dogs")
    look("Enter", ".places mark")
    look("Control+Alt+o", "dialog textarea")
    page.keyboard.type("shorten\n")
    look("Tab", "dialog .strip .primary")
    page.get_by_role("button", name="Run", exact=True).focus()
    look("Enter", "dialog .entry", "Escape")
    page.get_by_role("button", name="Memory").focus()
    look("Enter", ".memory-view h3")
    assert not found, "\n".join(found)


@then("Tab reaches every control")
def tab_reaches_all(page):
    # Cancel goes away when the run ends, so it must not be counted.
    page.locator(".strip.working").first.wait_for(state="hidden")
    page.evaluate(f"window.unreached = new Set({CONTROLS})")
    page.evaluate('addEventListener("focusin", ({ target }) => unreached.delete(target))')
    count = page.evaluate("unreached.size")
    assert count > 20
    for _ in range(count + 20):
        page.keyboard.press("Tab")
    assert page.evaluate("[...unreached].map((one) => one.outerHTML)") == []
