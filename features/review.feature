Feature: Reviewing changes one by one

  Background:
    Given a file "spec.md":
      """
      The kiosk prints a reciept. /@puffin: fix the typo @/

      It opens at nine. /@puffin: open later @/
      """
    And the model replies:
      """
      {"changes": [{"op": "replace", "find": "reciept", "content": "receipt", "marker": 1},
                   {"op": "insert_after", "find": "at noon", "content": " sharp", "marker": 2},
                   {"op": "replace", "find": "at nine", "content": "at noon", "marker": 2}]}
      """

  Scenario: Changes that depend on each other go together, and a rejected marker stays
    When I run `docedit process spec.md --review` in a terminal
    And I see "[a]ccept" and type "a"
    And I see "These go together" and type "r"
    And the command ends
    Then "spec.md" reads:
      """
      The kiosk prints a receipt.

      It opens at nine. /@puffin: open later @/
      """
    And the output says "rejected"

  Scenario: I edit a change in my editor
    Given my editor turns "receipt" into "ticket"
    When I run `docedit process spec.md --review` in a terminal
    And I see "[e]dit" and type "e"
    And I see "ticket" and type "a"
    And I see "[2/2]" and type "a"
    And the command ends
    Then "spec.md" reads:
      """
      The kiosk prints a ticket.

      It opens at noon sharp.
      """

  Scenario: I send a change back with a remark
    Given the model then replies:
      """
      {"changes": [{"op": "replace", "find": "reciept", "content": "receipt", "marker": 1},
                   {"op": "replace", "find": "nine", "content": "ten", "marker": 2}]}
      """
    When I run `docedit process spec.md --review` in a terminal
    And I see "[1/2]" and type "a"
    And I see "[2/2]" and type "s"
    And I see "Your remark" and type "noon is too late"
    And I see "[2/2]" and type "a"
    And the command ends
    Then the model was told "noon is too late"
    And "spec.md" contains "a receipt."
    And "spec.md" contains "at ten."

  Scenario: Without a terminal nothing prompts
    When I run `docedit process spec.md --review`
    Then the exit status is 2
    And the model was called 0 times

  Scenario: A terminal gets colour, unless I ask for none
    When I run `docedit process spec.md --dry-run` in a terminal
    And the command ends
    Then the diff is in colour
    When I set NO_COLOR
    And I run `docedit process spec.md --dry-run` in a terminal
    And the command ends
    Then the output says "[-reciept-]{+receipt+}"
