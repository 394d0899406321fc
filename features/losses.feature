Feature: Lost, changed and invented facts
  A rewrite that changes what my page says does not pass unnoticed.

  Background:
    Given a file "spec.md":
      """
      It boils in 90 seconds, as a rule. /@puffin: tighten @/

      The lid is tin.
      """

  Scenario: A dropped number goes back to the model, which restores it
    Given the model replaces "in 90 seconds, as a rule" with "quickly"
    And the model then replaces ", as a rule" with ""
    When I run `docedit process spec.md`
    Then the model was told "the number 90 is gone"
    And "spec.md" contains "It boils in 90 seconds."
    And the output does not say "Warning"

  Scenario: The model says why a number went, and the history adds the loss up
    Given the model replaces "in 90 seconds, as a rule" with "quickly"
    And the model then replies:
      """
      {"changes": [{"op": "replace", "find": "in 90 seconds, as a rule", "content": "quickly"}],
       "markers": [{"marker": 1, "status": "done", "reply": "It varies."}]}
      """
    When I run `docedit process spec.md`
    Then the output says "Warning: Change 1: the number 90 is gone."
    And the output says "the model says: It varies."
    When I run `docedit show --losses spec.md`
    Then the output says "spec.md, edit 1: the number 90 is gone"

  Scenario: In a strict run a made-up number is an error, for the saved reply too
    Given the model replaces "as a rule" with "at 2000 watts"
    When I run `docedit process spec.md --strict`
    Then the exit status is 1
    And the output says "the number 2000 is new"
    When I run the command that it suggests
    Then "spec.md" is as I left it
    When I run the command that it suggests with "--force"
    Then "spec.md" contains "2000 watts"

  Scenario: I check an edit that another tool made
    Given a file "new.md":
      """
      It boils quickly.

      The lid is tin.
      """
    When I run `docedit check spec.md new.md`
    Then the exit status is 0
    And the output says "The number 90 is gone"
    When I run `docedit check spec.md new.md --strict`
    Then the exit status is 1
