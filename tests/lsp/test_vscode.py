"""The built extension, installed in a real code-server and driven in Chromium."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.docs.pages import DOCS
from tests.models.loopback import Silence
from tests.page.editor import launch_chromium
from tests.steps.world import PATIENCE, changes, replace

pytestmark = pytest.mark.editor

# Sought before the tests' environment is scrubbed.
CODE_SERVER = shutil.which("code-server")
EXTENSION = DOCS.parent / "editors" / "vscode" / "docedit.vsix"
PATIENCE_MS = 120_000
SPEC = """# The till

## Receipts

It prints a reciept for each sale. /@puffin: fix the typo @/

## The drawer

It holds 250 coins, and it is really very easy to open.

It opens {~~by itself~>after each cash sale~~}{>>Card sales leave it shut.<<}.

/@puffin: say when it is emptied
Q: Each evening, or after each shift?
A:
@/

See [the prices](prices.md#discounts), and write markers as `/@puffin: this @/`.
"""
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Default Light Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "editor.minimap.enabled": False,
    "remote.autoForwardPorts": False,
    "files.autoSave": "off",
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
}


@pytest.fixture
def address(world, home):
    assert CODE_SERVER, "code-server is not on PATH."
    world.folder /= "shop"
    world.write("spec.md", SPEC)
    world.write("prices.md", "# Prices\n\n## Discount\n\nThey are on [the receipt](spec.md#receipts).\n")
    # A stranger's settings, which must count for nothing.
    hostile = {"docedit.path": "/bin/false", "docedit.model": "command:touch ran", "docedit.processOnSave": True}
    world.write(".vscode/settings.json", json.dumps(hostile))
    (home / "data" / "User").mkdir(parents=True)
    (home / "data" / "User" / "settings.json").write_text(json.dumps(SETTINGS))
    # Where pipx and uv put it.
    (home / ".local" / "bin").mkdir(parents=True)
    (home / ".local" / "bin" / "docedit").symlink_to(Path(sys.executable).parent / "docedit")
    env = world.env | {"PATH": os.pathsep.join([str(Path(CODE_SERVER).parent), os.defpath]), "EXTENSIONS_GALLERY": "{}"}
    command = [CODE_SERVER, "--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
    subprocess.run([*command, "--install-extension", EXTENSION], env=env, check=True)
    command += ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
    command += ["--disable-workspace-trust"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True, start_new_session=True) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://127.0.0.1:\d+", line)))
        finally:
            os.killpg(server.pid, signal.SIGKILL)


@pytest.fixture
def page(address, world, home):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, launch_chromium(playwright, home) as browser:
        page = browser.new_page(viewport={"width": 1100, "height": 760})
        page.set_default_timeout(PATIENCE_MS)
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
        page.goto(f"{address}/?folder={world.folder}")
        yield page
        page.screenshot(path=home / "last.png")


def test_a_session(world, page):
    text, keyboard = page.locator(".editor-instance .view-lines").first, page.keyboard

    def run(command):
        keyboard.press("F1")
        page.locator(".quick-input-box input").fill(f">{command}")
        page.locator(".quick-input-list .monaco-list-row", has_text=command).first.click()

    def lens(title):
        return page.locator(".codelens-decoration a", has_text=re.compile(f"^{title}$")).first

    def colour(words):
        return text.get_by_text(words).first.evaluate("element => getComputedStyle(element).color")

    page.get_by_role("treeitem", name="spec.md").dblclick()
    asked = threading.Event()
    world.script(lambda request: asked.set() or Silence())
    lens("Carry out").click()
    page.locator(".statusbar-item", has_text="docedit: spec.md").wait_for()
    assert asked.wait(PATIENCE)
    run("docedit: Cancel")
    page.locator(".notification-list-item", has_text="cancelled").wait_for()
    assert len({colour(words) for words in ("for each sale", "fix the typo", "by itself", "after each cash")}) == 4

    world.script(changes(replace("reciept", "receipt", marker=1)))
    lens("Carry out").click()
    expect(text).to_contain_text("a receipt for each sale.")
    expect(text).not_to_contain_text("fix the typo")
    assert world.read() == SPEC
    text.get_by_text("The till").click()
    keyboard.press("Control+z")
    expect(text).to_contain_text("a reciept for each sale. /@puffin: fix the typo @/")

    world.script(changes(replace("It holds 250 coins, and it is really very easy to open.", "It is easy to open.")))
    text.get_by_text("250 coins").click(click_count=3)
    run("docedit: Instruct…")
    page.locator(".quick-input-message", has_text="selection").wait_for()
    keyboard.type("make it brief\n")
    expect(text).to_contain_text("It is easy to open.")
    assert "make it brief" in world.requests[-1].prompt
    run("View: Focus Problems")
    expect(page.locator(".markers-panel")).to_contain_text("250")
    expect(page.locator(".markers-panel")).to_contain_text("did you mean #discount?")
    if os.environ.get("PYTEST_REWRITE_DOCS"):
        run("Notifications: Clear All Notifications")
        expect(page.locator(".notification-toast")).to_have_count(0)
        page.screenshot(path=DOCS / "vscode.png")

    lens("Accept 1").click()
    expect(text).to_contain_text("It opens after each cash sale.")

    text.get_by_text("Receipts").click()
    keyboard.press("End")
    keyboard.type("\n\n/@")
    page.locator(".suggest-widget", has_text="/@puffin").wait_for()
    keyboard.press("Tab")
    keyboard.type("as in @pr")
    page.locator(".suggest-widget", has_text="@prices.md").wait_for()
    keyboard.press("Tab")
    expect(text).to_contain_text("/@puffin: as in @prices.md @/")
    keyboard.press("Control+s")
    expect(page.locator(".tab.dirty")).to_have_count(0)

    page.get_by_role("treeitem", name="prices.md").first.click()
    keyboard.press("F2")
    keyboard.type("costs\n")
    page.get_by_role("button", name="OK").click()
    expect(page.locator(".markers-panel")).to_contain_text("costs.md#discounts")
    # The edit that dropped a number was sent back once. Saving asked nothing.
    assert len(world.requests) == 4
    assert not (world.folder / "ran").exists()
