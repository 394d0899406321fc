"""Steps for hostile text in a document or a reply."""

import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from pytest_bdd import given, scenarios, then

from tests.page.looking import soon
from tests.steps.world import changes, replace

pytestmark = pytest.mark.browser
scenarios("editor_safety.feature")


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


def test_the_address_that_the_browser_is_given_opens_the_editor(world, page):
    world.write("browser.py", "import sys, os; open('tmp', 'w').write(sys.argv[1]); os.rename('tmp', 'opened')")
    world.env["BROWSER"] = f"{sys.executable} browser.py %s"
    world.start("docedit edit new.md")
    soon((world.folder / "opened").exists, True)
    page.goto(world.read("opened"))
    expect(page).to_have_title("new.md · docedit")
