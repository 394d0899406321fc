Feature: I keep typing while the model works

  Background:
    Given a file "spec.md":
      """
      The kiosk prints a reciept. /@puffin: fix the typo @/

      It opens at nine.
      """

  Scenario: Typing during the call is kept, and so is a new marker
    Given while the model replaces "reciept" with "receipt", I change "nine." to "ten. /@puffin: more @/"
    When I run `docedit process spec.md`
    Then "spec.md" reads:
      """
      The kiosk prints a receipt.

      It opens at ten. /@puffin: more @/
      """

  Scenario: On a clash my text wins, and the reply is kept
    Given while the model replaces "reciept" with "receipt", I change "reciept" to "ticket"
    When I run `docedit process spec.md`
    Then the exit status is 1
    And "spec.md" is as I left it
    When I change "ticket" to "reciept" in "spec.md"
    And I run the command that it suggests
    Then "spec.md" contains "a receipt."
    And the model was called 1 time

  Scenario: A marker that I rewrite during the call is not thrown away
    Given while the model replaces "reciept" with "receipt", I change "the typo" to "the tone"
    When I run `docedit process spec.md`
    Then "spec.md" is as I left it
    When I run the command that it suggests with "--partial"
    Then "spec.md" contains "a receipt. /@puffin: fix the tone @/"

  Scenario: Typing while docedit waits for my yes is kept
    Given the model replaces "reciept" with "receipt"
    When I run `docedit process spec.md --review` in a terminal
    And I see "[a]ccept"
    And I change "nine" to "ten" in "spec.md"
    And I type "a"
    And the command ends
    Then "spec.md" contains "a receipt."
    And "spec.md" contains "at ten."

  Scenario: An old proposal keeps later work, costs no call, and applies only once
    Given the model replaces "reciept." with "reciept. Keep it."
    When I run `docedit process spec.md --dry-run`
    Then "spec.md" is as I left it
    When I change "nine" to "ten" in "spec.md"
    And I run the command that it suggests
    Then "spec.md" reads:
      """
      The kiosk prints a reciept. Keep it.

      It opens at ten.
      """
    And the model was called 1 time
    When I run the command that it suggests
    Then the exit status is 1
    And the output says "already applied"

  Scenario: A later round sends the file as it is now
    Given the model asks "Which typo?"
    And I have run `docedit process spec.md`
    When I change "at nine" to "at ten" in "spec.md"
    And I run `docedit answer spec.md "the last word"`
    Then the model was told "at ten"
    And the model was not told "at nine"

  Scenario: Ctrl-C with a change pending leaves the old file
    Given the model replaces "reciept" with "receipt"
    When I run `docedit process spec.md --review` in a terminal
    And I see "[a]ccept"
    And I press Ctrl-C
    And the command ends
    Then the exit status is 130
    And "spec.md" is as I left it
    When I run `docedit show --raw`
    Then the output says "receipt"

  Scenario: Two runs at once lose nothing
    Given I have run `docedit clean spec.md`
    When two runs replace "reciept" with "receipt" and "nine" with "ten" at the same moment
    Then "spec.md" contains "a receipt."
    And "spec.md" contains "at ten."

  Scenario: A marker added between prompt and apply stays
    Given I have run `docedit prompt spec.md`
    When I change "The kiosk" to "/@puffin: add a title @/\n\nThe kiosk" in "spec.md"
    And I save "reply.txt":
      """
      {"changes": [{"op": "replace", "find": "reciept", "content": "receipt", "marker": 1}]}
      """
    And I run `docedit apply spec.md reply.txt`
    Then "spec.md" reads:
      """
      /@puffin: add a title @/

      The kiosk prints a receipt.

      It opens at nine.
      """

  Scenario: A saved reply is refused for another file
    Given the model replaces "reciept" with "receipt"
    And a file "other.md":
      """
      Another reciept.
      """
    When I run `docedit process spec.md --dry-run`
    And I run the command that it suggests on "other.md"
    Then the output says "was made for"
    And "other.md" is as I left it

  Scenario: An edit that my editor saved over can be applied again
    Given the model replaces "reciept" with "receipt"
    When I run `docedit process spec.md --dry-run`
    And I run the command that it suggests
    And I change "receipt." to "reciept. /@puffin: fix the typo @/" in "spec.md"
    And I run the command that it suggests
    Then "spec.md" contains "a receipt."

  Scenario Outline: What fits is applied after I deal with one of two markers myself during the call
    Given I change "nine." to "nien. /@puffin: and this @/" in "spec.md"
    And while the model fixes "reciept" for marker 1 and "nien" for marker 2, I change "<old>" to "<new>"
    When I run `docedit process spec.md`
    And I run the command that it suggests with "--partial"
    Then the exit status is 0
    And the output says "<count> written"
    And the output does not say "left out"
    And "spec.md" contains "It opens at nine."
    And "spec.md" does not contain "and this"
    And "spec.md" contains "<result>"

    Examples:
      | old                        | new               | count     | result                                     |
      | . /@puffin: fix the typo @/ | .                | 2 changes | a receipt.                                 |
      | fix the typo               | fix the last typo | 2 changes | a receipt. /@puffin: fix the last typo @/ |

  Scenario: A fix that I make by hand during the call is not made twice
    Given I change "nine." to "nien. /@puffin: and this @/" in "spec.md"
    And while the model fixes "reciept" for marker 1 and "nien" for marker 2, I change "reciept. /@puffin: fix the typo @/" to "receipt."
    When I run `docedit process spec.md --partial`
    Then the exit status is 0
    And "spec.md" reads:
      """
      The kiosk prints a receipt.

      It opens at nine.
      """

  Scenario: Applying what fits is not offered when nothing does
    Given while the model replaces "reciept" with "receipt", I change "reciept" to "ticket"
    When I run `docedit process spec.md`
    Then the output says "The reply is saved"
    And the output does not say "--partial"

  Scenario: Applying what fits does not write half of one marker's work
    Given I change "nine." to "nien." in "spec.md"
    And while the model fixes "reciept" for marker 1 and "nien" for marker 1, I change "nien" to "noon"
    When I run `docedit process spec.md --partial`
    Then the exit status is 1
    And "spec.md" is as I left it
