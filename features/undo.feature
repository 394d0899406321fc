Feature: Undo, redo and the log

  Background:
    Given a file "spec.md":
      """
      /@puffin: fix the typos @/

      The kiosk prints a reciept.

      It opens at nien.

      Dogs wait outside.
      """
    And the model replies:
      """
      {"summary": ["Fixed two typos"],
       "changes": [{"op": "replace", "find": "reciept", "content": "receipt"},
                   {"op": "replace", "find": "nien", "content": "nine"}]}
      """
    And I have run `docedit process spec.md`

  Scenario: Outside git, undo brings back the text and the marker, and redo the edit
    When I run `docedit undo spec.md`
    Then "spec.md" is as I left it
    When I run `docedit redo spec.md`
    Then "spec.md" contains "a receipt."
    And "spec.md" does not contain "puffin"

  Scenario: Undo keeps what I typed since
    Given I change "Dogs" to "Cats" in "spec.md"
    When I run `docedit undo spec.md`
    Then "spec.md" contains "a reciept."
    And "spec.md" contains "Cats wait"

  Scenario: Where I have retyped one changed word, I can undo the rest
    Given I change "nine" to "noon" in "spec.md"
    When I run `docedit undo spec.md`
    Then the exit status is 1
    And the output says "--partial takes back the others"
    When I run `docedit undo spec.md --partial`
    Then "spec.md" contains "a reciept."
    And "spec.md" contains "at noon."
    And the output says "Edit 1 stays in part"

  Scenario: I take back one change of an earlier edit
    Given the model then replaces "Dogs" with "Cats"
    And I have run `docedit process spec.md -i "cats"`
    When I run `docedit undo spec.md --id 1 --change 2`
    Then "spec.md" reads:
      """
      The kiosk prints a receipt.

      It opens at nien.

      Cats wait outside.
      """

  Scenario: Taking back a marker's only change brings the marker back
    Given I change "Dogs wait outside." to "Dogs /@puffin: cats @/ wait outside. /@puffin: inside @/" in "spec.md"
    And the model then replies:
      """
      {"changes": [{"op": "replace", "find": "Dogs", "content": "Cats", "marker": 1},
                   {"op": "replace", "find": "outside", "content": "inside", "marker": 2}]}
      """
    And I have run `docedit process spec.md`
    When I run `docedit undo spec.md --change 2`
    Then "spec.md" contains "Cats wait outside. /@puffin: inside @/"

  Scenario: A marker with several changes comes back with the last of them
    When I run `docedit undo spec.md --change 2`
    Then "spec.md" does not contain "puffin"
    When I run `docedit undo spec.md --change 1`
    Then "spec.md" is as I left it

  Scenario: I redo an edit that was undone before a later one
    Given I have run `docedit undo spec.md --change 2`
    And the model then replaces "Dogs" with "Cats"
    And I have run `docedit process spec.md -i "cats"`
    When I run `docedit redo spec.md`
    Then the exit status is 1
    When I run `docedit redo spec.md --id 1`
    Then "spec.md" contains "It opens at nine."
    And "spec.md" contains "Cats wait"
    When I run `docedit redo spec.md --id 1`
    Then the output says "Nothing of edit 1 is undone"

  Scenario: Undo never restores an old state over newer words
    Given I change "receipt" to "ticket" in "spec.md"
    When I run `docedit undo spec.md`
    Then the exit status is 1
    And the output says "The kiosk prints a ticket."
    And "spec.md" is as I left it

  Scenario: A lost snapshot is an error, not an empty file
    Given I change "Dogs" to "Cats" in "spec.md"
    And the history has lost its copies of the text
    When I run `docedit undo spec.md`
    Then the exit status is 1
    And "spec.md" is as I left it

  Scenario: Git's state is left alone
    Given the folder is a git repository with "spec.md" staged
    When I run `docedit undo spec.md`
    And I run `docedit redo spec.md`
    Then git's own files are unchanged, and it sees nothing of docedit

  Scenario: The log tells what happened, until I prune it
    When I run `docedit log spec.md`
    Then the output says "applied        fix the typos"
    When I run `docedit show 1`
    Then the output says "Fixed two typos"
    And the output says "[-nien-]{+nine+}"
    When I run `docedit show 1 --raw`
    Then the output says ""find": "nien""
    When I run `docedit prune --keep 0`
    And I run `docedit undo spec.md`
    Then the exit status is 1
    And "spec.md" contains "a receipt."

  Scenario: A redo says which changes it restores, and the log which are still undone
    Given I have run `docedit undo spec.md --change 1`
    And I have run `docedit undo spec.md --change 2`
    When I run `docedit redo spec.md`
    Then the output says "change 2 of edit 1 redone"
    When I run `docedit show 1`
    Then the output says "Change 1, line 3: replace (undone)"
    And the output says "Marker 1, line 1: partly done"

  Scenario: An undo on a branch without the edit is not used up
    Given I change "receipt" to "reciept" in "spec.md"
    And I change "nine" to "nien" in "spec.md"
    And I change "The kiosk" to "/@puffin: fix the typos @/\n\nThe kiosk" in "spec.md"
    When I run `docedit undo spec.md`
    Then the output says "the undo is not used up"
    When I run `docedit log spec.md`
    Then the output says "applied        fix the typos"

  Scenario: A renamed file keeps its history
    Given I have run `mv spec.md kiosk.md`
    And I change "Dogs" to "Cats" in "kiosk.md"
    When I run `docedit undo kiosk.md`
    Then "kiosk.md" contains "a reciept."
    And "kiosk.md" contains "Cats wait"

  Scenario: A new file that only looks like the one I edited is left alone
    Given I have run `sh -c "cat spec.md > feb.txt; rm spec.md; cat feb.txt > feb.md"`
    When I run `docedit undo .`
    Then the exit status is 1
    And the output says "--renamed-from"
    And "feb.md" does not contain "a reciept."
    When I run `docedit undo feb.md --renamed-from spec.md`
    Then "feb.md" contains "a reciept."

  Scenario: At a terminal I am asked whether a look-alike is the renamed file
    Given I have run `sh -c "cp spec.md kiosk.md; rm spec.md"`
    When I run `docedit undo kiosk.md` in a terminal
    And I see "Is it the same file, renamed?" and type "y"
    And the command ends
    Then "kiosk.md" contains "a reciept."

  Scenario Outline: A rename that git knows of keeps the history, though the file has been written anew
    Given I have run `sh -c "git init -q; git add spec.md; git -c user.name=A -c user.email=a@example.com commit -qm one"`
    And I have run `sh -c "git mv spec.md kiosk.md; <then>; cp kiosk.md new; mv new kiosk.md"`
    When I run `docedit undo kiosk.md`
    Then "kiosk.md" contains "a reciept."

    Examples:
      | then                                                          |
      | true                                                          |
      | git -c user.name=A -c user.email=a@example.com commit -qm two |

  Scenario: A copy does not take over the history of a file that is still there
    Given I have run `cp spec.md copy.md`
    When I run `docedit undo copy.md`
    Then the output says "nothing to undo"
