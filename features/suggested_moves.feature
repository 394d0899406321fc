Feature: A suggested move is settled in all its files, and its text ends up once

  Background:
    Given a file "docs/a.md":
      """
      # A

      ## Lid

      The lid is made of tin.

      ## Cord

      One metre.
      """
    And a file "docs/b.md":
      """
      # B
      """
    And the model replies:
      """
      {"changes": [{"op": "move_section", "file": "docs/a.md", "heading": "## Lid", "to_file": "docs/b.md", "anchor": ""}]}
      """
    And I have run `docedit process --with docs -i "move the lid" --suggest`

  Scenario: The other end has been reverted
    Given a file "docs/b.md":
      """
      # B
      """
    When I run `docedit accept docs/a.md 1`
    Then the exit status is 1
    And the output says "Accepting it would leave its text in no page"
    When I run `docedit reject docs/a.md 1`
    Then the exit status is 0
    And "docs/a.md" contains "The lid is made of tin."

  Scenario: I have edited the section in its old place since
    Given I change "of tin" to "of recycled tin" in "docs/a.md"
    When I run `docedit accept docs/b.md 1`
    Then the output says "recycled"
    And "docs/a.md" is as I left it

  Scenario: A reviewer has shortened the section in its new place
    Given I change "made of tin" to "tin" in "docs/b.md"
    When I run `docedit accept docs/a.md 1`
    Then "docs/b.md" contains "The lid is tin."
    And "docs/a.md" does not contain "lid"

  Scenario Outline: A copy of the folder, and a page that cannot be read, are left alone
    Given I have run `cp -r docs <copy>`
    And I have run `sh -c "printf 'caf\351' > latin.md; <more>"`
    When I run `docedit accept docs/a.md 1`
    Then "docs/b.md" does not contain "{++"
    And "<copy>/a.md" contains "{--"
    And "<copy>/b.md" contains "{++"

    Examples:
      | copy   | more                         |
      | backup | true                         |
      | backup | rm .docedit/history.db       |
      | backup | echo docs > .gitignore; rm .docedit/history.db |

  Scenario: The two ends cannot go different ways
    When I run `docedit accept docs` in a terminal
    And I see "docs/a.md" and type "a"
    And I see "docs/b.md" and type "r"
    And the command ends
    Then the output says "Accept both, or reject both"
    And "docs/a.md" contains "The lid is made of tin."
