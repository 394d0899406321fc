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
    Then the model was sent "the number 90 is gone" in call 2
    And the model was not sent "The lid is tin." in call 2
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

  Scenario: A change that I ask for costs one call and draws no warning
    Given a file "run.md":
      """
      Open http://localhost:3000/tea, or pass `--port 3000`. /@puffin: we listen on 4000 now @/
      """
    And the model replaces "3000/tea, or pass `--port 3000`" with "4000/tea, or pass `--port 4000`"
    When I run `docedit process run.md --strict`
    Then the exit status is 0
    And the model was called 1 time
    And the output does not say "Warning"

  Scenario: One value for another is one warning
    Given a file "new.md":
      """
      It boils in 60 seconds, as a rule.

      The lid is tin.
      """
    When I run `docedit check spec.md new.md`
    Then the output says "The number 90 has become 60"
    And the output says "1 warning"

  Scenario: The second reading finds a slip, and only that passage is repaired
    Given the model replaces "It boils in 90 seconds, as a rule." with "It whistles in 90 seconds."
    And the model then finds that "It boils" has become "It whistles"
    And the model then corrects the passage to "It mostly boils in 90 seconds."
    When I run `docedit process spec.md --strict`
    Then "spec.md" contains "It mostly boils in 90 seconds."
    And the model was called 3 times
    And the model was not sent "The lid is tin." in call 2
    And the model was not sent "The lid is tin." in call 3
    And the output does not say "Warning"

  Scenario: A slip that is not repaired stops a strict run, and its saved reply
    Given the model replaces "It boils in 90 seconds, as a rule." with "It whistles in 90 seconds."
    And the model then finds that "It boils" has become "It whistles"
    And the model then says "Sorry."
    When I run `docedit process spec.md --strict`
    Then the exit status is 1
    And the output says "on a second reading"
    When I run the command that it suggests
    Then "spec.md" is as I left it

  Scenario: A finding that quotes words which are not there is dropped
    Given the model replaces ", as a rule" with ""
    And the model then finds that "It freezes" has become "It boils"
    When I run `docedit process spec.md --strict`
    Then the exit status is 0
    And the model was called 2 times

  Scenario: A second reading that cannot be used does not harm the edit
    Given the model replaces ", as a rule" with ""
    And the model then says "Looks good to me."
    When I run `docedit process spec.md --strict`
    Then "spec.md" contains "It boils in 90 seconds."
    And the output says "The second reading failed"

  Scenario: I turn the second reading off
    Given a file ".docedit/config.toml":
      """
      second_reading = false
      """
    And the model replaces ", as a rule" with ""
    When I run `docedit process spec.md`
    Then the model was called 1 time

  Scenario Outline: A typo or new text is not read again
    Given the model replaces "<old>" with "<new>"
    When I run `docedit process spec.md`
    Then the model was called 1 time

    Examples:
      | old       | new                  |
      | It boils  | It boiled            |
      | as a rule | as a rule, and sings |

  Scenario: I give another tool's edit a second reading
    Given a file "new.md":
      """
      It whistles in 90 seconds.

      The lid is tin.
      """
    And the model finds that "It boils" has become "It whistles"
    When I run `docedit check spec.md new.md --strict`
    Then the exit status is 0
    And the model was called 0 times
    When I check "new.md" against "spec.md" strictly, naming the model
    Then the exit status is 1
    And the output says "a second reading"

  Scenario: A check says that its second reading failed
    Given a file "new.md":
      """
      It whistles in 90 seconds.
      """
    And the model says "Fine."
    When I check "new.md" against "spec.md" strictly, naming the model
    Then the exit status is 0
    And the output says "The second reading failed"
