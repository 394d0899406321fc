from pytest_bdd import scenarios

scenarios("links.feature")
