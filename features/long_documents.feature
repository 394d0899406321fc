Feature: Long documents

  Scenario: One marker in a 2 MB file makes a small request
    Given "spec.md" has 2000 sections, and "/@puffin: agree with Topic 1500 on the zebra @/" in section 700
    And the model replaces "Fact 700." with "Fact 700, agreed."
    When I run `docedit process spec.md`
    Then the request is under 5% of "spec.md"
    And the model was told "Fact 700."
    And the model was told "Fact 1500."
    And the model was not told "Fact 900."
    And the output says "The model saw lines"
    And "spec.md" contains "Fact 700, agreed."

  Scenario: The model asks for a section by its heading
    Given "spec.md" has 60 sections, and "/@puffin: check this @/" in section 7
    And the model replies:
      """
      {"changes": [], "read": ["## Topic 40"]}
      """
    And the model then replaces "Fact 7." with "Fact 7 holds."
    When I run `docedit process spec.md --budget 4000`
    Then the model was told "Fact 40."
    And "spec.md" contains "Fact 7 holds."

  Scenario: A section that the model never saw cannot be replaced
    Given "spec.md" has 60 sections, and "/@puffin: check this @/" in section 7
    And the model replies:
      """
      {"changes": [{"op": "replace_section", "heading": "## Topic 40", "content": "Guesswork."}]}
      """
    When I run `docedit process spec.md --budget 4000`
    Then the output says "text that was not shown"
    And "spec.md" is as I left it

  Scenario Outline: An instruction about the whole document sweeps it, as one edit
    Given "spec.md" has 60 sections, and "/@puffin: <instruction> @/" in section 7
    And the model asks for a sweep, and turns "color" into "colour" in each part
    When I run `docedit process spec.md --budget 4000`
    Then "spec.md" does not contain "color"
    And "spec.md" does not contain "puffin"
    And the output says "swept in"
    When I run `docedit undo spec.md`
    Then "spec.md" is as I left it

    Examples:
      | instruction                     |
      | use British spelling throughout |
      | überall britische Schreibweise  |

  Scenario: One marker writes a 40 KB spec despite the output limit
    Given a file "spec.md":
      """
      /@puffin: write the spec @/
      """
    And the model runs into its output limit unless it writes ten chapters one at a time
    When I run `docedit process spec.md`
    Then the exit status is 0
    And "spec.md" holds the ten chapters in order

  Scenario: Several markers that overflow one reply are asked for in turn
    Given a file "spec.md":
      """
      One. /@puffin: first @/

      Two. /@puffin: second @/
      """
    And the first reply of the model runs into the output limit
    And the model then replaces "One" with "1"
    And the model then replaces "Two" with "2"
    When I run `docedit process spec.md`
    Then "spec.md" reads:
      """
      1.

      2.
      """

  Scenario: Finished parts are saved when a later one fails
    Given a file "spec.md":
      """
      One. /@puffin: first @/

      Two. /@puffin: second @/
      """
    And the first reply of the model runs into the output limit
    And the model then replaces "One" with "Uno"
    And every later reply runs into the output limit
    When I run `docedit process spec.md`
    Then "spec.md" is as I left it
    When I run the command that it suggests
    Then "spec.md" contains "Uno. /@puffin: first @/"

  Scenario: One part of a sweep cannot replace a section that goes on beyond it
    Given "spec.md" is one section of 60 paragraphs, with "/@puffin: use British spelling throughout @/"
    And the model replies:
      """
      {"changes": [{"op": "replace_section", "heading": "# Manual", "content": "The colour is red."}]}
      """
    And the model finds nothing to do in parts without "# Manual"
    When I run `docedit process spec.md --budget 400 -j1`
    Then the exit status is 1
    And the output says "quote the text to change instead"
    And "spec.md" is as I left it
    When I run the command that it suggests with "--partial --force"
    Then "spec.md" is as I left it

  Scenario: Applying a saved reply refuses what the run refused as unseen
    Given "spec.md" has 60 sections, and "/@puffin: check this @/" in section 7
    And the model replies:
      """
      {"changes": [{"op": "replace_section", "heading": "## Topic 40", "content": "Guesswork."}]}
      """
    When I run `docedit process spec.md --budget 4000`
    And I run the command that it suggests
    Then the output says "text that was not shown"
    And "spec.md" is as I left it
    When I change "Fact 3." to "Fact three." in "spec.md"
    And I run the command that it suggests
    Then the output says "text that was not shown"
    And "spec.md" is as I left it

  Scenario: A reply from a chat window is held to the excerpt in its prompt
    Given "spec.md" has 60 sections, and "/@puffin: check this @/" in section 7
    And I have run `docedit prompt spec.md --budget 4000`
    When I save "reply.txt":
      """
      {"changes": [{"op": "replace_section", "heading": "## Topic 40", "content": "Guesswork."}]}
      """
    And I run `docedit apply spec.md reply.txt`
    Then the output says "text that was not shown"
    When I run the command that it suggests
    Then the output says "text that was not shown"
    And "spec.md" is as I left it

  Scenario: A sweep that one part declines is partly done, and each part has the outline
    Given "spec.md" has 12 sections, and "/@puffin: number the headings throughout @/" in section 0
    And the model replaces "## Topic 0" with "## 1. Topic 0"
    And the model then replies:
      """
      {"changes": [], "markers": [{"marker": 1, "status": "declined", "reply": "I cannot count that far."}]}
      """
    When I run `docedit process spec.md --budget 2000 -j1`
    Then the exit status is 0
    And the output says "partly done"
    And the output says "I cannot count that far."
    And the model was told "HEADINGS of the whole"
    And the model was told "## Topic 1"
    And the model was not told "Fact 1."
    And "spec.md" contains "## 1. Topic 0"
    And "spec.md" contains "/@puffin: number the headings"
