"""Steps for the Memory view."""

import json
import re
from datetime import datetime

import pytest
from playwright.sync_api import expect
from pytest_bdd import given, parsers, scenarios, then, when

from docedit.memory.learn import approval
from docedit.memory.sessions.model import Action, SessionRecord
from tests.memory.conftest import Desk, entry
from tests.page.conftest import open_editor
from tests.page.folder_steps import *  # noqa: F403
from tests.steps.world import step

pytestmark = pytest.mark.browser
scenarios("memory_view.feature")

MARKUP = "<img src=x class=planted><script>document.title='ran'</script>"


@pytest.fixture
def desk(world):
    return Desk(world.folder)


def facts(page):
    return page.get_by_role("list", name="Facts", exact=True).get_by_role("checkbox")


def row(page, text):
    return page.get_by_role("tabpanel").get_by_role("listitem").filter(has_text=text)


@given("my usual memory")
def usual_memory(desk):
    usual = {
        "Use British spelling": "writing_style",
        "Invoices are stored in PostgreSQL": "architectural_decisions",
        "The refund window is 30 days": "general",
        "Support answers within a day": "general",
    }
    for number, (text, category) in enumerate(usual.items(), 1):
        desk.write(f"{number:03}-fact.md", text, f"category: {category}\ncreated: 2026-{number:02}-10")


@given(parsers.parse("{invoices:d} facts about invoices and {parcels:d} about parcels"))
def many_facts(desk, invoices, parcels):
    for number, noun in enumerate(["Invoice"] * invoices + ["Parcel"] * parcels, 1):
        desk.write(f"{number:03}-fact.md", f"{noun} {number} is late")


@given(step("a proposal {fact} from my words {quote}"))
def proposal(desk, fact, quote):
    assert desk.say(quote, entry(fact, quote))


@given(step("a coding agent proposed {fact}"))
@when(step("a coding agent proposed {fact}"))
def agent_proposal(desk, fact):
    assert desk.memory.create(approval.add_from_agent, entry(fact, ""), 0.75)[0] == "queued"


@given("a session of 3,000 numbered remarks")
def long_session(desk):
    turns = tuple(("user", f"Remark {number} on billing") for number in range(1, 3001))
    desk.record(SessionRecord(id="long", started=datetime(2026, 3, 1), turns=turns, title="Billing"))


@given(step("three sessions that ran {line}"))
def repeated_command(desk, line, said="Go on"):
    actions = (Action(1, "command", "Bash", line),)
    for day in (1, 2, 3):
        desk.record(
            SessionRecord(id=f"s{day}", started=datetime(2026, 3, day, 12), turns=(("user", said),), actions=actions)
        )


@given("a session with code, long lists and a failed command at its end")
def technical_session(desk):
    listed = ("assistant", "".join(f"- item {number}\n" for number in range(30)))
    turns = (("user", "Mend __init__.py **today**"), ("assistant", "```\none\ntwo\n```"), *[listed] * 8)
    actions = (Action(9, "command", "Bash", "make publish", "ENOENT: site.lock"),)
    desk.record(SessionRecord(id="long", started=datetime(2026, 3, 1), turns=turns, actions=actions))


@then(step("the marked line {text} is in view"))
def marked_in_view(page, text):
    expect(page.locator("dialog li")).to_have_count(240)
    expect(page.locator("dialog [aria-current]")).to_contain_text(text)
    expect(page.locator("dialog [aria-current]")).to_be_in_viewport()


@then(step(r"the code block has (?P<count>\d+) lines"))
def code_lines(page, count):
    assert len(page.locator("dialog pre code").inner_text().strip().split("\n")) == int(count)


@when(step("docedit is out of reach while I go to the tab {tab}"))
def out_of_reach(page, tab):
    page.route("**/api/memory/*", lambda route: route.abort())
    page.get_by_role("tab", name=tab).click()
    expect(page.get_by_text("not answering")).to_be_visible()
    page.unroute_all(behavior="ignoreErrors")


@given("markup in a fact, its rival, a proposal, a pattern and their sessions")
def markup(desk):
    repeated_command(desk, "make check-links", said=f"Always put {MARKUP} in the footer")
    desk.add(f"The footer has {MARKUP} twice", tags=("<img/class=planted>",))
    desk.add(f"The footer has {MARKUP} once", quote=f"Keep {MARKUP} there", source=MARKUP)
    proposal(desk, f"Open with {MARKUP}", f"Start with {MARKUP}")


@when(step("I open the Memory view(?: at {tab})?"))
def open_memory(world, page, tab):
    open_editor(world, page, "spec.md")
    page.get_by_role("navigation", name="Views").get_by_role("button", name="Memory").click()
    if tab:
        go_to_tab(page, tab)


@when("I open the editor on my document")
def open_document(world, page):
    open_editor(world, page, "spec.md")


@when(step("I go to the tab {tab}"))
def go_to_tab(page, tab):
    page.get_by_role("tab", name=tab).click()
    expect(page.get_by_role("tabpanel", name=tab)).to_be_visible()


@given(step("a session in which the reply was {reply}"))
def session_with_reply(desk, reply):
    desk.session(reply=reply)


@then(parsers.parse("the dialog lists {count:d} things that will go"))
def dialog_lists(page, count):
    expect(page.get_by_role("list", name="What will go").get_by_role("listitem")).to_have_count(count)


@when(step("I click {label} beside {text}"))
def click_beside(page, label, text):
    row(page, text).get_by_role("button", name=label, exact=True).click()


@when(step("I double-click {label} beside {text}, and the list moves up in between"))
def slow_double_click(page, label, text):
    click_beside(page, label, text)
    expect(row(page, text)).to_have_count(0)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


@when(step("I fill in the fact's category with {text}"))
def fill_category(page, text):
    page.get_by_role("dialog").get_by_label("Category").fill(text)


@when(parsers.parse("I tick memory {first}, then memory {last} with Shift"))
def tick_range(page, first, last):
    page.get_by_label(f"Select memory {first}").click()
    page.get_by_label(f"Select memory {last}").click(modifiers=["Shift"])


@when(step("I untick the sentence {text}"))
def untick_sentence(page, text):
    page.get_by_role("dialog").get_by_label(text).uncheck()


@when("I tick the whole page")
def tick_page(page):
    page.get_by_label("Select this page").check()


@when("the page stops hearing of changes")
def hide_page(page):
    page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")


@when(step("I type {text} on the keyboard"))
def type_keys(page, text):
    page.keyboard.type(text)


@when(step("I press Tab until I reach {title}"))
def tab_to(page, title):
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.title || document.activeElement.textContent") == title:
            return
    pytest.fail(f"Tab never reached {title}")


@then(step("the keyboard is at the row of {text}"))
def focus_at(page, text):
    expect(row(page, text)).to_be_focused()


@then("the project has no memory folder")
def no_memory(desk):
    assert not desk.folder.exists()


@then(step("`(?P<command>.*)` says {text}"))
def command_says(world, command, text):
    assert text in world.run(command).stdout


@then(parsers.re("the counts and token costs are those of `(?P<command>.*)`"))
def same_status(world, page, command):
    status = json.loads(world.run(command).stdout)
    expect(page.get_by_role("tabpanel")).to_contain_text(f"{status['items']} facts in force")
    for tier, tokens in status["tokens"].items():
        assert tokens
        expect(row(page, f"Read {tier}.md")).to_contain_text(f"{tier.title()}{tokens:,} tokens")


@then(step("the dialog shows {text}"))
def dialog_shows(page, text):
    expect(page.get_by_role("dialog").last).to_contain_text(text)


@then(step("the session marks {text}"))
def session_marks(page, text):
    expect(page.get_by_role("dialog").locator("[aria-current]")).to_contain_text(text)


@then(parsers.parse("the facts listed are {ids}"))
def listed(page, ids):
    rows = page.get_by_role("list", name="Facts", exact=True).get_by_role("listitem")
    expect(rows).to_have_text([re.compile(rf"Memory {one}\D") for one in ids.split(", ")])


@then(parsers.parse("{count:d} facts are listed"))
def count_listed(page, count):
    expect(facts(page)).to_have_count(count)


@then(step("the card of {text} shows {first} and {second}"))
def card_shows(page, text, first, second):
    expect(row(page, text)).to_contain_text(first)
    expect(row(page, text)).to_contain_text(second)


@then(step("the {age} side shows {texts}"))
def side_shows(page, age, texts):
    for text in texts.split("; "):
        expect(page.get_by_role("region", name=age, exact=True)).to_contain_text(text)


@then("every part of the view shows the markup as text")
def markup_is_text(page):
    def check(part):
        expect(part).to_contain_text(MARKUP)
        expect(page.locator(".planted")).to_have_count(0)

    opened_from = {"Overview": "Read small.md", "Facts": "Forget", "Sessions": "Read"}
    for tab in ("Overview", "Facts", "Sessions", "Proposals", "Patterns", "Conflicts"):
        page.get_by_role("tab", name=tab).click()
        panel = page.get_by_role("tabpanel", name=tab)
        if tab != "Overview":
            check(panel)
        if tab in opened_from:
            panel.get_by_role("button", name=opened_from[tab], exact=True).first.click()
            check(page.get_by_role("dialog"))
            page.keyboard.press("Escape")
