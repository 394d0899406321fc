from pytest_bdd import given, scenarios, then

from docedit.project.folder import user_folder
from tests.steps.world import step

scenarios("doctor.feature")


@given(step("my settings say `(?P<text>.*)`"))
def user_settings(text):
    user_folder().mkdir(parents=True, exist_ok=True)
    (user_folder() / "config.toml").write_text(text)


@then("no request had a schema")
def no_schema(world):
    assert [request.schema for request in world.requests] == [None]
