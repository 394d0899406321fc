Feature: What the model is told, and what I am told

  Background:
    Given a file "spec.md":
      """
      # Kiosk

      See Hours, then Fines. /@puffin: put the fines first @/

      ## Hours

      The kiosk is, generally speaking, open from nine until five on each and every weekday.

      ## Fines

      A late book costs one coin. A lost book costs ten. See `book` and the bookshelf.
      """

  Scenario: A marker that is partly done stays, with the reason
    Given the model replies:
      """
      {"changes": [{"op": "replace", "find": "Hours, then Fines", "content": "Fines, then Hours", "marker": 1}],
       "markers": [{"marker": 1, "status": "partly done", "reply": "The menu is in another file."}]}
      """
    When I run `docedit process spec.md --json`
    Then the exit status is 0
    And the JSON holds:
      """
      {"status": "done",
       "markers": [{"status": "partly done", "message": "The menu is in another file."}]}
      """
    And "spec.md" contains "See Fines, then Hours. /@puffin: put the fines first @/"

  Scenario: --partial keeps or drops each marker's work whole
    Given I change "weekday." to "weekday. /@puffin: until six @/" in "spec.md"
    And the model replies:
      """
      {"changes": [{"op": "replace", "find": "Hours, then Fines", "content": "Fines, then Hours", "marker": 1},
                   {"op": "move_section", "heading": "## Penalties", "position": "before", "anchor": "## Hours", "marker": 1},
                   {"op": "replace", "find": "five", "content": "six", "marker": 2}]}
      """
    When I run `docedit process spec.md --partial`
    Then "spec.md" contains "See Hours, then Fines. /@puffin: put the fines first @/"
    And "spec.md" contains "until six on"
    And the output says "1 change written"

  Scenario: A moved section is shown as moved
    Given the model replies:
      """
      {"changes": [{"op": "move_section", "heading": "## Fines", "position": "before", "anchor": "## Hours"}]}
      """
    When I run `docedit process spec.md`
    Then the output says "moved to line"
    And the output does not say "{+"

  Scenario: A tightened paragraph is shown word by word
    Given the model replaces "is, generally speaking, open from nine until five on each and every weekday" with "is open from nine to five on every weekday"
    When I run `docedit process spec.md`
    Then the output says "open from nine [-until-]{+to+} five on [-each and -]every weekday."

  Scenario: Replacing a word everywhere gives a count, and says what was passed over
    Given the model replies:
      """
      {"changes": [{"op": "replace_all", "find": "book", "content": "volume"}]}
      """
    When I run `docedit process spec.md --dry-run`
    Then the output says "replace_all (2 places, skipped 1 in code"
    When I run `docedit process spec.md --json`
    Then the JSON holds:
      """
      {"changes": [{"count": 2, "skipped": {"in code": 1}}]}
      """

  Scenario: The model is told how wide my lines are, if I wrap them
    When I run `docedit prompt spec.md`
    Then the output does not say "wraps its paragraphs"
    When I save "spec.md":
      """
      The kiosk stands by the door of the library, where it lends
      and takes back books for as long as the building is open to
      the public, and prints a receipt for each. /@puffin: shorten @/
      """
    And I run `docedit prompt spec.md`
    Then the output says "wraps its paragraphs at about 59 columns"

  Scenario: A marker just above a heading is described as standing there
    Given I change "## Fines" to "/@puffin: add a section here @/\n## Fines" in "spec.md"
    When I run `docedit prompt spec.md`
    Then the output says "just above the heading "Fines":"

  Scenario: The example of a reply has every key that the model is asked for
    Given the model replaces "five" with "six"
    When I run `docedit process spec.md`
    Then the model was told ""remember": []}"
