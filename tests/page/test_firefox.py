"""One pass through writing, processing and review in Firefox. Playwright drives only its own build of it."""

import os
import shutil
import subprocess

import pytest

from tests.page.editor import Editor
from tests.page.looking import soon
from tests.steps.world import PATIENCE, World, changes, replace

pytestmark = pytest.mark.firefox

# WebDriver's codes.
CONTROL, ALT, SHIFT, ENTER, END, F7 = "\ue009", "\ue00a", "\ue008", "\ue006", "\ue010", "\ue037"


@pytest.fixture
def firefox(tmp_path):
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "This test needs Firefox on PATH. On Debian: apt install firefox-esr"
    profile = tmp_path / "profile"
    profile.mkdir()
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = profile / "MarionetteActivePort"
            soon(lambda: port.exists() and bool(port.read_text()), True, seconds=2 * PATIENCE)
            browser = Marionette("127.0.0.1", port=int(port.read_text()))
            browser.start_session()
            browser.set_window_rect(width=1280, height=800)
            yield browser
            browser.delete_session()
        finally:
            process.terminate()


def test_writing_processing_and_review(tmp_path, home, firefox):
    def press(*keys):
        """Each is some text, or a key after its modifiers."""
        sequence = firefox.actions.sequence("key", "keyboard")
        for chord in (one for text in keys for one in ([text] if text[0] in (CONTROL, ALT) else text)):
            for key in chord:
                sequence.key_down(key)
            for key in reversed(chord):
                sequence.key_up(key)
        sequence.perform()

    def shows(selector, *texts):
        script = "return [...document.querySelectorAll(arguments[0])].map((one) => one.textContent)"
        soon(lambda: firefox.execute_script(script, [selector]), list(texts))

    with World(tmp_path / "project") as world:
        world.write("spec.md", "# Kiosk\n\nIt scans the lable and prints a reciept.\n")
        world.script(changes(replace("lable", "label"), replace("reciept", "receipt")))
        editor = Editor(world, "spec.md")
        world.callback(editor.stop)
        firefox.navigate(editor.address)
        shows(".cm-focused .md-heading:not(.md-syntax)", " Kiosk")
        shows("[role=treeitem]", "spec.md")

        press(CONTROL + END, ENTER, CONTROL + "b", "Free", CONTROL + "b", " for $x^2$ days.", CONTROL + "e")
        typed = "\n**Free** for $x^2$ days."
        soon(lambda: world.read()[-len(typed) :], typed)
        shows(".preview :is(strong, msup)", "Free", "x2")

        press(CONTROL + ALT + "k", "fix the typos", CONTROL + ENTER)
        shows(".sheet ins", "label", "receipt")
        press(F7, ALT + ENTER)
        shows(".sheet ins", "receipt")
        press(F7, ALT + SHIFT + ENTER)
        soon(world.read, f"# Kiosk\n\nIt scans the label and prints a reciept.\n{typed}")

        world.type("Kiosk", "Booth")
        shows(".preview h1", "Booth")
