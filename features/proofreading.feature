Feature: Proofreading with the embedded model

  Background:
    Given the embedded model would write "label" for "lable" and "The" for "the"

  Scenario: A folder's typos are mended, and its style and jargon stay
    Given a file "docs/kiosk.md":
      """
      # Using the kiosk

      It prints the lable with shelfctl.
      """
    And a file "docs/tools.md":
      """
      Run `shelfctl` to start.
      """
    When I run `docedit process docs -i "fix the typos"` with it
    Then "docs/kiosk.md" contains "# Using the kiosk"
    And "docs/kiosk.md" contains "It prints the label with shelfctl."
    And "docs/tools.md" is as I left it
    And the output says "weighing only what the dictionary doubts"
    And the output does not say "This will take"
    And the exit status is 0

  Scenario: A page in another language is named, with the time that reading it would take
    Given a file "docs/guia.md":
      """
      El museo abre el sabado por la mañana y cierra cuando anochece.
      """
    When I run `docedit process docs -i "fix the typos"` with it
    Then the output says "docs/guia.md"
    And the output says "add “in full”: about 1 minute"

  Scenario: The words that I give are the words that I get
    Given a file "spec.md":
      """
      The lable shows a correction. /@puffin: Typo: "correction" -> "collection" @/
      """
    When I run `docedit process spec.md` with it
    Then "spec.md" reads:
      """
      The lable shows a collection.
      """
