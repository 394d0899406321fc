"""Steps for moving about a folder in the page, and for what the preview draws."""

from playwright.sync_api import expect
from pytest_bdd import given, parsers, then, when

from tests.page.looking import serious_faults, soon
from tests.steps.world import step


@given(step(r"(?P<count>\d+) more pages in {folder}"))
def many_pages(world, count, folder):
    for number in range(int(count)):
        world.write(f"{folder}/page-{number:04}.md", f"# Page {number}\n")


@when(step("I type {text} at a typist's pace"))
def type_slowly(page, text):
    page.keyboard.type(text.replace("\\n", "\n"), delay=60)


@when(step("I tab to {label} and press (?P<key>Enter|Space)"))
def tab_to(page, label, key):
    within_reach = page.locator("dialog[open]:not(:has(~ dialog[open])), body:not(:has(dialog[open]))")
    field = within_reach.get_by_label(label).and_(page.locator("input, textarea"))
    control = within_reach.get_by_role("button", name=label).or_(field).first
    expect(control).to_be_visible()
    for _ in range(80):
        if control.evaluate("(one) => one === document.activeElement"):
            break
        page.keyboard.press("Tab")
    expect(control).to_be_focused()
    page.keyboard.press(key)


@then("the file's whole name is in view")
def name_in_view(page):
    assert page.locator(".file-name .label").evaluate("(one) => one.scrollWidth <= one.clientWidth")


@then("axe-core finds nothing serious")
def nothing_serious_now(page):
    assert serious_faults(page) == []


@when(step("the tree (?P<verb>lists|does not list) {name}"))
@then(step("the tree (?P<verb>lists|does not list) {name}"))
def tree_lists(page, verb, name):
    expect(page.get_by_role("treeitem", name=name, exact=True)).to_have_count(int(verb == "lists"))


@then(step("the evidence in place reads {text}"))
def evidence_reads(page, text):
    expect(page.locator(".sheet .evidence")).to_have_text(text)


@then(step("{words} is underlined, with the hint {hint}"))
def underlined(page, words, hint):
    expect(page.locator(".sheet .flaw")).to_have_text(words)
    assert hint in page.locator(".sheet .flaw").get_attribute("title")


@then(step("following the link at the cursor opens {address} in a new tab"))
def opens_tab(page, address):
    page.evaluate("() => { window.open = (address) => { window.asked = address; }; }")
    page.keyboard.press("Control+Alt+Enter")
    soon(lambda: page.evaluate("window.asked"), address)


@when(parsers.re("I go (?P<way>back|forward)$"))
def go(page, way):
    page.evaluate(f"history.{way}()")


@when(step("I go to {text} in the list"))
def go_to_place(page, text):
    page.locator(".places").get_by_role("button", name=text).click()


@when(step("I choose {name} in the tree"))
def choose_in_tree(page, name):
    page.get_by_role("treeitem", name=name, exact=True).click()


@when(step(r"{name} is drawn (?P<width>\d+) pixels wide"))
def draw(world, name, width):
    world.write(name, f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="30"/>')


@when(step(r"the cursor is on line (?P<line>\d+) of {name}"))
@then(step(r"the cursor is on line (?P<line>\d+) of {name}"))
def cursor_is(page, line, name):
    expect(page).to_have_title(f"{name} · docedit")
    expect(page.get_by_role("textbox", name="Document")).to_be_focused()
    expect(page.locator(".sheet .cm-activeLineGutter")).to_have_text(line)


@when(step("the focus is on {text}"))
@then(step("the focus is on {text}"))
def focus_is(page, text):
    expect(page.locator(":is(a, button):focus")).to_contain_text(text)


@then(step("the to-do list reads {texts}"))
def to_do(page, texts):
    expect(page.locator(".sidebar :is(summary, .words)")).to_contain_text(texts.split(" | "))


@then(step(r"the image {name} is (?P<width>\d+) pixels wide"))
def image_width(page, name, width):
    image = expect(page.get_by_role("img", name=name))
    image.to_have_js_property("complete", True)
    image.to_have_js_property("naturalWidth", int(width))


@then(parsers.re('the preview (?P<verb>shows|does not show) "(?P<text>[^"]*)"$'))
def preview_shows(page, verb, text):
    preview = expect(page.get_by_role("region", name="Preview"))
    (preview.to_contain_text if verb == "shows" else preview.not_to_contain_text)(text, use_inner_text=True)


@then(step("the preview has the callouts {titles}, a formula and numbered tasks"))
def dialects_drawn(page, titles):
    preview = page.get_by_role("region", name="Preview")
    expect(preview.locator("[type^=callout] > [type=title]")).to_have_text(titles.split(" | "))
    expect(preview.locator("math msup")).to_be_visible()
    expect(preview.get_by_text("☑ Done")).to_have_css("list-style-type", "decimal")
    assert page.evaluate("typeof ran") == "undefined"


@then(parsers.parse("at least {count:d} lines of the text are in view"))
def lines_in_view(page, count):
    scroller = page.locator(".sheet .cm-scroller")
    assert scroller.evaluate("(one) => one.clientHeight / parseFloat(getComputedStyle(one).lineHeight)") >= count


@then(step("the review of {name} warns of {text}"))
def review_warns(page, name, text):
    row = page.locator(".proposed", has=page.get_by_label(f"Write {name}"))
    expect(row.locator(".notice.warn")).to_contain_text([text])
    expect(row.locator(".cm-deletedChunk")).to_contain_text(text)
