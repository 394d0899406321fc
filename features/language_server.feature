Feature: Working in my own editor
  My editor starts `docedit lsp`. I need not save, leave it or reload.

  Background:
    Given a file "spec.md":
      """
      # Till

      It holds 250 coins and prints a reciept.
      """

  Scenario: An edit lands in the unsaved buffer, and can be undone from either side
    Given the model replaces "reciept" with "receipt"
    And "spec.md" is open in my editor
    When I type " /@puffin: fix the typo @/" after "reciept."
    Then "/@puffin: fix the typo @/" is underlined, with the words "ready"
    When I choose "Carry out this marker" at "fix the typo"
    Then the buffer ends with "prints a receipt."
    And "spec.md" is as I left it
    And memory has a session about "typo"
    When I run `docedit undo spec.md`
    Then the output says "edit 1 is not saved"
    And "spec.md" is as I left it
    When I choose "Undo the last AI edit" at "Till"
    Then the buffer ends with "reciept. /@puffin: fix the typo @/"
    When I choose "Carry out all markers" at "Till"
    And I type " and cards" after "coins"
    And I save the buffer
    And I run `docedit undo spec.md`
    Then "spec.md" contains "coins and cards and prints a reciept. /@puffin: fix the typo @/"

  Scenario: A question stands in the marker, and a loss on its passage
    Given the model asks "Keep [the coins](command:quit)?"
    And the model then replaces "holds 250 coins" with "holds money"
    And "spec.md" is open in my editor
    When I type " /@puffin: reword @/" after "reciept."
    And I choose "Carry out this marker" at "reword"
    Then the editor says "Keep [the coins] (command:quit)?"
    When I type " No." after "A:"
    And I choose "Carry out this marker" at "reword"
    And I type " one" after "# Till"
    Then "It holds money and prints a reciept." is underlined, with the words "The number 250 is gone"
    When I type ", up to 250 coins," after "money"
    Then nothing is underlined

  Scenario: On save, a marker runs once, and only when I save myself
    Given the model replaces "reciept" with "receipt"
    And "spec.md" is open in my editor, with --on-save
    When I type " /@puffin: fix the typo @/" after "reciept."
    And the editor saves by itself
    Then the model was called 0 times
    When I save the buffer
    Then the buffer ends with "prints a receipt."
    When I press the editor's own undo
    And I save the buffer
    Then the buffer ends with "reciept. /@puffin: fix the typo @/"
    And the model was called 1 time
