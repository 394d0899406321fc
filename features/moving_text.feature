Feature: Moved text stays whole

  Background:
    Given a file "spec.md":
      """
      # Kiosk

      ## Hours

      It opens at nine.

      ## Prices

      Tea is free.
      """

  Scenario Outline: What I add to a section while the model moves it is not left under another heading
    Given while the model moves "## Hours" to the end of "<file>", I change "nine." to "nine.\n\nIt shuts at five."
    When I run `docedit process spec.md --with . -i "move the hours"`
    Then the exit status is 1
    And the output says "It shuts at five."
    And "spec.md" is as I left it

    Examples:
      | file     |
      | hours.md |
      | spec.md  |

  Scenario: A section that arrives goes below what I add to the one above it
    Given while the model moves "## Hours" to the end of "spec.md", I change "free." to "free.\n\nSo is water."
    When I run `docedit process spec.md --with . -i "move the hours"`
    Then "spec.md" reads:
      """
      # Kiosk

      ## Prices

      Tea is free.

      So is water.

      ## Hours

      It opens at nine.
      """

  Scenario: A bullet list that moves to the end of a numbered one keeps its bullets
    Given I change "It opens at nine." to "- Monday\n- Friday" in "spec.md"
    And I change "Tea is free." to "1. Tea\n2. Cake" in "spec.md"
    And the model replies:
      """
      {"changes": [{"op": "move", "find": "- Monday\n- Friday", "anchor": "2. Cake", "position": "after"}]}
      """
    When I run `docedit process spec.md -i "move the days"`
    Then "spec.md" contains "- Monday"
    And "spec.md" does not contain "3."
