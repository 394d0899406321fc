"""Steps for writing in the page, and for the model's responses in it."""

import json
import re
import shlex
import sys
import threading
from pathlib import Path

from playwright.sync_api import expect
from pytest_bdd import given, parsers, then, when

from tests.models.loopback import Refuse, Silence
from tests.page.looking import editor_text, select, soon
from tests.steps.world import PATIENCE, changes, replace, step, unescaped

BOTH_TYPOS = changes(replace("lable", "label"), replace("reciept", "receipt"))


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


@when(step("I enter {name} after {label}, and type {text} before docedit has answered"))
def type_ahead(page, name, label, text):
    """A `^` stands for Insert Marker."""
    expect(page.get_by_role("textbox", name="Document")).to_be_focused()
    held = []
    page.route(re.compile("/api/(files|create|open)$"), lambda route: held.append(route))
    page.get_by_role("button", name=label, exact=True).or_(page.get_by_title(f"{label} (")).click()
    page.keyboard.type(f"{name}\n")
    for key in text:
        page.keyboard.press("Control+Alt+k" if key == "^" else key)
    soon(lambda: page.wait_for_timeout(20) or bool(held), True)
    # Requests that are no longer intercepted go on their way.
    page.unroute_all(behavior="ignoreErrors")


@when(step("I compose {word} from {letters} while {old} becomes {new} on disk(?P<slowly>, in a slow save|)"))
def compose(world, page, word, letters, old, new, slowly):
    session = page.context.new_cdp_session(page)

    def show(text):
        session.send("Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)})

    def save(text, is_news):
        with page.expect_response(lambda response: response.url.endswith("/sync") and is_news(response)):
            world.write("spec.md", text)

    show(letters[:-1])
    soon(lambda: letters[:-1] in world.read(), True)
    changed = world.read().replace(old, new)
    if slowly:
        save("", lambda response: response.json().get("edits"))
    save(changed, lambda response: new in response.text())
    page.wait_for_timeout(300)
    show(letters)
    session.send("Input.insertText", {"text": word})


@when(step(r"I press the keys {keys} (?P<count>\d+) times"))
def press_often(page, keys, count):
    for _ in range(int(count)):
        page.keyboard.press(keys)


@when(step("two tabs type {text} after {place} and {other_text} after {other_place}"))
def two_tabs_type(world, page, text, place, other_text, other_place):
    second_tab(world, page)
    for tab, words, where in ((page, text, place), (world.other_tab, other_text, other_place)):
        type_after(tab, words, where)
        expect(tab.get_by_text("Your typing is kept as a draft.")).to_be_visible()


@when(parsers.re("I open (?P<where>a second tab|another browser)"))
def second_tab(world, page, where="a second tab"):
    context = page.context if where == "a second tab" else page.context.browser.new_context()
    world.other_tab = context.new_page()
    world.other_tab.goto(world.editor.address)
    expect(world.other_tab.get_by_role("textbox", name="Document")).to_be_visible()


@when(parsers.re("I (?P<deed>reload|close) the other tab"))
def other_tab(world, deed):
    getattr(world.other_tab, deed)()


@when(step("I type {text} after {place} in the other tab"))
def type_in_other_tab(world, text, place):
    type_after(world.other_tab, text, place)


@then(step("the other tab holds {text}"))
def other_tab_holds(world, text):
    editor_holds(world.other_tab, text)


@when(step("I tick {label}"))
def tick(page, label):
    page.get_by_role("dialog").get_by_label(label).check()


@when(step("I follow the link {text}"))
def follow(page, text):
    page.get_by_role("link", name=text, exact=True).click()


@when(step(r"I click {label} in entry (?P<id>\d+)"))
def click_in_entry(page, label, id):
    page.get_by_role("article", name=f"Entry {id}").get_by_role("button", name=label, exact=True).click()


@when(step("I tick the box {label}"))
def tick_box(page, label):
    page.get_by_role("checkbox", name=label, exact=True).click()


@when("I switch to the dark theme")
def dark_theme(page):
    for theme in ("light", "dark"):
        page.get_by_role("button", name="Theme").click()
        expect(page.get_by_text(f"The theme is {theme}.")).to_be_visible()


@when("I stop docedit")
def stop(world):
    world.editor.stop()


@when("docedit is killed")
def kill(world):
    world.editor.process.kill()
    world.editor.process.wait(PATIENCE)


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


@given("the page shows its text long before it has finished starting")
def never_finish_starting(page):
    page.add_init_script(
        """const send = fetch;
        window.fetch = (url, options) => (url === "api/pulse" ? new Promise(() => {}) : send(url, options))"""
    )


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


@given("the model is silent")
def silent(world):
    world.script(Silence())


@given("the model breaks off in mid-change")
def breaks_off(world):
    world.script(changes(replace("It prints", "It hands out"))[:-12])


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
    text = text.replace("\\n", "\n")
    soon(lambda: text if text in (held := editor_text(page)) else held, text)


@then(step("{name} soon reads:"))
def soon_reads(world, name, docstring):
    soon(lambda: world.read(name), docstring + "\n")


@then(step("the editor and {name} read:"))
def both_read(world, page, name, docstring):
    soon((world.folder / name).exists, True)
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


@then(parsers.parse("Process counts {markers}"))
def counts(page, markers):
    expect(page.get_by_role("button", name="Process")).to_have_accessible_description(f"{markers} ready")


@then(step("the changes in place are {pairs}"))
def changes_are(page, pairs):
    old, new = zip(*(pair.split(" → ") for pair in pairs.split(" | ")), strict=True)
    expect(page.locator(".sheet del")).to_have_text(list(old))
    expect(page.locator(".sheet ins")).to_have_text(list(new))


@then(step("the change in place warns of {text}"))
def change_warns(page, text):
    expect(page.locator(".sheet .cm-line:has(ins) .warning")).to_contain_text([text])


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


@then(step("the preview shows the footnote {text}"))
def preview_footnote(page, text):
    preview = page.get_by_role("region", name="Preview")
    expect(preview.locator("sup")).to_have_text("1")
    expect(preview.get_by_role("listitem")).to_have_text(f"{text} ↑")


@then("a waiting marker has the same colour in the preview as in the editor")
def same_colour(page):
    colour = page.locator(".sheet .marker.waiting").first.evaluate("(marker) => getComputedStyle(marker).color")
    expect(page.locator(".preview mark")).to_have_css("color", colour)


@then(step(r"the number (?P<number>\d+) stands beside {text}"))
def number_beside(page, number, text):
    gutter = page.locator(".cm-gutterElement:visible").get_by_text(number, exact=True)
    line = page.locator(".sheet .cm-line", has_text=text)
    expect(line).to_have_text(text)
    soon(lambda: abs(gutter.bounding_box()["y"] - line.bounding_box()["y"]) < 3, True)


@then(step("the field {label} holds {text}"))
def field_holds(page, label, text):
    expect(page.get_by_role("textbox", name=label)).to_have_value(text)


@when(step("the questions are for {instruction}"))
def questions_for(page, instruction):
    expect(page.get_by_role("region", name="Questions")).to_contain_text(instruction)


@then("no notice is left")
def no_notice(page):
    # Without waiting, since a notice fades by itself.
    assert page.locator(".toast").count() == 0


@then("no dialog is open")
def no_dialog(page):
    expect(page.get_by_role("dialog")).to_have_count(0)


@given(parsers.parse("a window {width:d} pixels wide"))
@when(parsers.parse("the window is {width:d} pixels wide"))
def window(page, width):
    page.set_viewport_size({"width": width, "height": 740})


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
