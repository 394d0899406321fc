"""Steps that do not wait for the page, and steps about a file's exact bytes."""

from playwright.sync_api import expect
from pytest_bdd import given, then, when

from tests.page.looking import soon
from tests.steps.world import step, unescaped


@when(step(r"I press {keys}, (?P<pause>\d+) ms apart"))
def press_in_a_row(page, keys, pause):
    for key in keys.split():
        page.keyboard.press(key)
        page.wait_for_timeout(int(pause))


@when(step("I click {labels} before docedit has answered"))
def click_in_a_row(page, labels):
    held = []
    page.route("**/api/sync", lambda route: held.append(route))
    for label in labels.split(" | "):
        page.get_by_role("button", name=label, exact=True).click()
    # Requests that are no longer intercepted go on their way.
    page.unroute_all(behavior="ignoreErrors")


@given(step("{name} soon has the bytes {data}"))
@when(step("{name} soon has the bytes {data}"))
@then(step("{name} soon has the bytes {data}"))
def soon_has_bytes(world, name, data):
    path = world.folder / name
    soon(lambda: path.exists() and path.read_bytes(), unescaped(data))


@then(step("the download has the bytes {data}"))
def download_has_bytes(page, data):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.path().read_bytes() == unescaped(data)


@then(step("the box {label} is unticked"))
def is_unticked(page, label):
    expect(page.get_by_role("checkbox", name=label, exact=True)).not_to_be_checked()
