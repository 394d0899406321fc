"""The scenarios of the page's Document view."""

import pytest
from pytest_bdd import scenarios

from tests.page.folder_steps import *  # noqa: F403
from tests.page.haste_steps import *  # noqa: F403
from tests.page.writing_steps import *  # noqa: F403

pytestmark = pytest.mark.browser
scenarios(
    *(
        f"editor_{name}.feature"
        for name in ("writing", "responses", "keeping", "folder", "instructing", "across", "haste", "review", "site")
    )
)
