"""Fixtures and steps for scenarios in a real browser. Their modules set `pytestmark = pytest.mark.browser`."""

import pytest
from playwright.sync_api import expect, sync_playwright
from pytest_bdd import given, parsers, then, when

from tests.page.editor import Editor, launch_chromium
from tests.page.looking import PATIENCE_MS
from tests.steps.conftest import *  # noqa: F403 - the steps about files, models and commands
from tests.steps.world import step

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browsers():
    with sync_playwright() as playwright:
        yield playwright, []


@pytest.fixture
def browser(browsers, tmp_path_factory):
    """One for all tests, until it crashes."""
    playwright, launched = browsers
    if not launched or not launched[-1].is_connected():
        launched.append(launch_chromium(playwright, tmp_path_factory.mktemp("browser")))
    return launched[-1]


@pytest.fixture
def faults():
    """Exceptions and breaches of the policy, in any tab. One that is left fails the test."""
    found = []
    yield found
    assert not found


@pytest.fixture
def page(browser, faults):
    def note(message):
        # CodeMirror logs what it catches. A refused request is no fault.
        if message.type == "error" and "Failed to load" not in message.text:
            faults.append(message.text)

    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", note)
        yield context.new_page()


@given(parsers.re("I (?:have opened|open) the editor with `docedit edit ?(?P<arguments>.*)`"))
@when(parsers.re("I open the editor with `docedit edit ?(?P<arguments>.*)`"))
def open_editor(world, page, arguments):
    world.editor = Editor(world, arguments)
    world.callback(world.editor.stop)
    page.goto(world.editor.address)
    expect(page.get_by_role("navigation", name="Views")).to_be_visible()
    expect(page.get_by_label("Opening the file")).to_have_count(0)


@given(step("I click {label}"))
@when(step("I click {label}"))
def click(page, label):
    """In the open dialog if there is one, since the rest of the page is then out of reach."""
    within_reach = page.locator("dialog[open]:not(:has(~ dialog[open])), body:not(:has(dialog[open]))")
    button = within_reach.get_by_role("button", name=label, exact=True).first
    # A button ignores clicks until its last one is dealt with.
    expect(button).not_to_have_attribute("aria-busy", "true")
    button.click()


@when(step("I fill in {label} with {text}"))
def fill_in(page, label, text):
    page.get_by_label(label, exact=True).fill(text)


@when(step("I choose {option} as {label}"))
def choose(page, option, label):
    page.get_by_role("combobox", name=label, exact=True).select_option(label=option)


@when(step("I press the keys {keys}"))
def press(page, keys):
    page.keyboard.press(keys)


@when("I reload the page")
def reload(page):
    page.reload()


@given(step("the page (?P<verb>shows|does not show) {text}"))
@when(step("the page (?P<verb>shows|does not show) {text}"))
@then(step("the page (?P<verb>shows|does not show) {text}"))
def page_shows(page, verb, text):
    body = expect(page.locator("body"))
    (body.to_contain_text if verb == "shows" else body.not_to_contain_text)(text, use_inner_text=True)
