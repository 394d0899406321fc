"""Steps for writing in the page, and for the model's responses in it."""

import json
import re
import shlex
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect
from pytest_bdd import given, parsers, scenarios, then, when

from tests.models.loopback import Refuse
from tests.page.conftest import PATIENCE_MS
from tests.steps.world import PATIENCE, changes, replace, step, unescaped

pytestmark = pytest.mark.browser
scenarios("editor_writing.feature", "editor_responses.feature")

BOTH_TYPOS = changes(replace("lable", "label"), replace("reciept", "receipt"))
# The text nodes of each line, without the words and buttons that are only shown in it.
_LINES = """[...document.querySelectorAll(".sheet .cm-line")].map((line) => {
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT), nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    return nodes.filter((node) => !node.parentElement.closest(".aside, .cm-placeholder"));
})"""
_SELECT = """async ([text, whole]) => {
    for (const nodes of LINES) {
        const start = nodes.map((node) => node.data).join("").indexOf(text);
        const place = (at) => {
            const node = nodes.find((node) => (at -= node.length) <= 0);
            return [node, at + node.length];
        };
        if (start < 0) continue;
        getSelection().setBaseAndExtent(...place(whole ? start : start + text.length), ...place(start + text.length));
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        return true;
    }
}""".replace("LINES", _LINES)


def soon(look, wanted):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while (seen := look()) != wanted and time.monotonic() < deadline:
        time.sleep(0.05)
    assert seen == wanted


def editor_text(page):
    return page.evaluate(f'{_LINES}.map((nodes) => nodes.map((node) => node.data).join("")).join("\\n")')


def select(page, text, whole):
    page.get_by_role("textbox", name="Document").focus()
    soon(lambda: page.evaluate(_SELECT, [text, whole]), True)


@when(step("I put the cursor after {text}"))
def put_cursor(page, text):
    select(page, text, whole=False)


@when(step("I select {text}"))
def select_text(page, text):
    select(page, text, whole=True)


@when(step("I go on typing {text}"))
def go_on_typing(page, text):
    page.keyboard.type(text.replace("\\n", "\n"))


@when(step('I type "(?P<text>[^"]*)" after "(?P<place>[^"]*)"'))
def type_after(page, text, place):
    put_cursor(page, place)
    go_on_typing(page, text)


@when(step("I type {text} in the field {label}"))
def type_in_field(page, text, label):
    page.get_by_role("textbox", name=label).press_sequentially(text)


@when(step("I type {text} after {place} while a second tab types {other_text} after {other_place}"))
def two_tabs(world, page, text, place, other_text, other_place):
    other = page.context.new_page()
    other.goto(world.editor.address)
    put_cursor(page, place)
    put_cursor(other, other_place)
    for index in range(max(len(text), len(other_text))):
        for tab, words in ((page, text), (other, other_text)):
            tab.keyboard.type(words[index : index + 1])
            tab.keyboard.press("Control+s")
    soon(lambda: editor_text(other) == editor_text(page) == world.read(), True)


@when(step("I open the file {name}"))
def open_file(page, name):
    page.keyboard.press("Control+o")
    page.get_by_role("combobox", name="Find a file").fill(name)
    page.keyboard.press("Enter")
    expect(page).to_have_title(f"{name} · docedit")


@when(step("I tick {label}"))
def tick(page, label):
    page.get_by_role("dialog").get_by_label(label).check()


@when(step("I follow the link {text}"))
def follow(page, text):
    page.get_by_role("link", name=text).click()


@when(step(r"I click {label} in entry (?P<id>\d+)"))
def click_in_entry(page, label, id):
    page.get_by_role("article", name=f"Entry {id}").get_by_role("button", name=label, exact=True).click()


@when("I switch to the dark theme")
def dark_theme(page):
    for theme in ("light", "dark"):
        page.get_by_role("button", name="Theme").click()
        expect(page.get_by_text(f"The theme is {theme}.")).to_be_visible()


@when("I stop docedit")
def stop(world):
    world.editor.stop()


@when(parsers.re("the page (?P<how>loses touch with docedit|gets back in touch)"))
def touch(page, how):
    expect(page.get_by_role("textbox", name="Document")).to_be_visible()
    page.context.set_offline(how.startswith("loses"))


@when(step("the reply to the save of {text} after {place} is lost, and I type {more}"))
def lost_reply(world, page, text, place, more):
    put_cursor(page, place)
    page.route("**/api/sync", lambda route: (route.fetch(), route.abort()))
    go_on_typing(page, text)
    save_state(page, "Not saved")
    soon(lambda: page.wait_for_timeout(50) or text in world.read(), True)
    page.route("**/api/sync", lambda route: route.abort())
    go_on_typing(page, more)
    page.unroute_all(behavior="ignoreErrors")


@when("I close the tab regardless")
def close_tab(page):
    page.on("dialog", lambda dialog: dialog.accept())
    with page.expect_event("close"):
        page.close(run_before_unload=True)


@given(step("{name} is saved as {data}"))
@when(step("{name} is saved as {data}"))
def save_bytes(world, name, data):
    world.write(name, unescaped(data))


@given(step("{name} is (?P<how>read-only)"))
@when(step("{name} is (?P<how>made writable)"))
def set_mode(world, name, how):
    (world.folder / name).chmod(0o444 if how == "read-only" else 0o644)


@when(step("{name} is deleted"))
def delete(world, page, name):
    save_state(page, "Saved")
    (world.folder / name).unlink()


@given(step("an image {name}"))
def image(world, name):
    world.write(name, '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>')


@given(parsers.re("the model (?:then )?fixes both typos"))
def fixes_both(world):
    world.script(BOTH_TYPOS)


@given("the model takes its time to fix both typos")
def takes_its_time(world):
    world.go_on = threading.Event()
    world.script(lambda request: world.go_on.wait(PATIENCE) and BOTH_TYPOS)
    world.callback(world.go_on.set)


@when("the model finishes")
def finishes(world):
    soon(lambda: len(world.requests), 1)
    world.go_on.set()


@given(step(r"the model's server says {message} with status (?P<status>\d+)"))
def refuses(world, message, status):
    world.script(Refuse(int(status), message))


@given('the embedded model fixes "lable" and "wiat"')
def small_model(world):
    world.program = shlex.join([sys.executable, "-m", "tests.page.small_model"])
    world.env |= {"PYTHONPATH": str(Path(__file__).parents[2]), "FIXES": json.dumps({"lable": "label", "wiat": "wait"})}


@when(step("the save state is {state}"))
@then(step("the save state is {state}"))
def save_state(page, state):
    expect(page.get_by_role("status", name="Save state")).to_have_text(state)


@when(step("the editor holds {text}"))
@then(step("the editor holds {text}"))
def editor_holds(page, text):
    soon(lambda: text if text in (held := editor_text(page)) else held, text)


@then(step("{name} soon reads:"))
def soon_reads(world, name, docstring):
    soon(lambda: world.read(name), docstring + "\n")


@then(step("the editor and {name} read:"))
def both_read(world, page, name, docstring):
    soon(lambda: (editor_text(page), world.read(name)), (docstring + "\n",) * 2)


@then(step("{name} soon contains {text}"))
def soon_contains(world, name, text):
    soon(lambda: (world.folder / name).exists() and text in world.read(name), True)


@then(step("{name} is now {data}"))
def is_now(world, name, data):
    assert (world.folder / name).read_bytes() == unescaped(data)


@then(step("there is no file {name}"))
def no_file(world, name):
    assert not (world.folder / name).exists()


@then(step("the markers that stand out are {texts}"))
def markers_are(page, texts):
    expect(page.locator(".sheet .marker")).to_have_text(texts.split(" | "))


@then(parsers.parse("Process counts {count:d} markers"))
def counts(page, count):
    expect(page.get_by_role("button", name="Process")).to_have_accessible_description(f"{count} markers ready")


@then(step("the changes in place are {pairs}"))
def changes_are(page, pairs):
    old, new = zip(*(pair.split(" → ") for pair in pairs.split(" | ")), strict=True)
    expect(page.locator(".sheet del")).to_have_text(list(old))
    expect(page.locator(".sheet ins")).to_have_text(list(new))


@then("there are no changes in place")
def no_changes(page):
    expect(page.locator(".sheet :is(del, ins), .strip.review")).to_have_count(0)


@then(step(r"entry (?P<id>\d+) says {texts}"))
def entry_says(page, id, texts):
    for text in texts.split(" | "):
        expect(page.get_by_role("article", name=f"Entry {id}")).to_contain_text(text)


@then(step("the preview shows {text} in bold"))
def preview_bold(page, text):
    expect(page.get_by_role("region", name="Preview").locator("strong")).to_have_text(text)


@then(step("the preview shows the image {name}"))
def preview_image(page, name):
    expect(page.get_by_role("img", name=name)).to_have_js_property("naturalWidth", 40)


@then("the preview is open, in the dark theme")
def dark_preview(page):
    expect(page.get_by_role("region", name="Preview")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


@then(step("the model {name} was asked to think {level}"))
def asked_to_think(world, name, level):
    assert (world.requests[-1].body["model"], world.requests[-1].body["reasoning_effort"]) == (name, level)


@then(step("no file in the project names {text}, except the history"))
def not_in_project(world, text):
    files = [path for path in world.folder.rglob("*") if path.is_file() and path.name != "history.db"]
    assert [path for path in files if text.encode() in path.read_bytes()] == []


@then(step("the download holds {text}"))
def download_holds(page, text):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert text in download.value.path().read_text()


@then("closing the tab asks me first")
def asks_first(page):
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()


@then(parsers.parse("every control has a name and fits a window {width:d} pixels wide"))
def fits(page, width):
    page.set_viewport_size({"width": width, "height": 740})
    assert not re.findall(r"- (?:button|textbox|combobox|checkbox)(?! \").*", page.locator("body").aria_snapshot())
    boxes = [control.bounding_box() for control in page.locator("button:visible, select:visible").all()]
    assert len(boxes) > 10
    assert [box for box in boxes if box["x"] < 0 or box["x"] + box["width"] > width] == []


@given("another server that counts its visitors")
def other_server(world, page):
    world.visits = []

    class Counting(BaseHTTPRequestHandler):
        def handle(self):
            world.visits.append(self.client_address)

    server = world.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Counting))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    world.callback(server.shutdown)
    url = world.other_address = f"http://127.0.0.1:{server.server_port}/x"
    world.hostile = (
        f'<script>ran = 1</script> <img src=none.png onerror="ran = 1"> <img src="{url}" srcset="{url} 2x"> '
        f'![far]({url}) <img src="{url.removeprefix("http:")}"> <svg onload="ran = 1"><image href="{url}"/></svg> '
        f'[link](javascript:ran=1) <a href="javascript:ran=1">link</a> <iframe src="{url}"></iframe> '
        f'<link rel="preconnect" href="{url}"> <video poster="{url}"></video> <form action="{url}"><input></form> '
        f'<b class="strip" style="background: url({url})">bold</b> <style>@import "{url}";</style> '
        f'<meta http-equiv="refresh" content="0; url={url}">'
    )


@given("a document full of script and of that server's addresses")
def hostile_document(world):
    markers = "".join(f"\n\nPart {name}. /@puffin: {world.hostile} @/" for name in "ABC")
    world.write("spec.md", f"{world.hostile}{markers}\n")


@given("the model answers, asks and edits with the same")
def hostile_reply(world):
    verdicts = [
        {"marker": 2, "status": "answered", "reply": world.hostile},
        {"marker": 3, "status": "asked", "questions": [world.hostile]},
    ]
    edit = replace("Part A.", f"Part A. {world.hostile}", marker=1)
    world.script(changes(edit, summary=[world.hostile], markers=verdicts))


@then("the page holds nothing that could run or load")
def inert(page):
    expect(page.locator(".entry .prose .withheld")).to_be_visible()
    tags = "script, style, iframe, link, meta, form, video, image"
    attributes = "[onerror], [onload], [srcset], [href^=javascript], img[src]:not([src^='api/']), b[class], b[style]"
    assert page.locator("body").locator(f"{tags}, {attributes}").count() == 0
    assert page.evaluate("typeof ran") == "undefined"


@given("a browser that ignores the content security policy")
def ignoring_the_policy(page):
    session = page.context.new_cdp_session(page)
    session.send("Page.enable")
    session.send("Page.setBypassCSP", {"enabled": True})


@then("a handler and an image of that server, put straight into the page, are both blocked")
def blocked(world, page, faults):
    markup = f'<img src="{world.other_address}" onerror="ran = 1">'
    page.evaluate("(markup) => document.body.insertAdjacentHTML('beforeend', markup)", markup)
    soon(
        lambda: page.wait_for_timeout(50) or {"img-src", "script-src"} <= set(re.findall(r"\w+-src", str(faults))), True
    )
    assert page.evaluate("typeof ran") == "undefined"
    faults.clear()


@then("the other server had no visitor")
def no_visitor(world):
    assert world.visits == []
