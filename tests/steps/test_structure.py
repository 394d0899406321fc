from pytest_bdd import scenarios

scenarios("dialects.feature", "suggestions.feature", "suggested_moves.feature")
