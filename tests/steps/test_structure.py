from pytest_bdd import scenarios

scenarios("dialects.feature", "losses.feature", "suggestions.feature", "suggested_moves.feature")
