Feature: Nothing that I type in the editor page is lost

  Background:
    Given a file "spec.md":
      """
      # Kiosk

      It prints a reciept.

      Dogs wait outside.
      """
    And a file "rules.md":
      """
      Loans last three weeks.
      """

  @quick
  Scenario: Another editor saves an older buffer, and I put my typing back beside its change
    Given I have opened the editor with `docedit edit spec.md`
    When I type " Cats too." after "outside."
    And the save state is "Saved"
    And "spec.md" is saved as "# Booth\n\nIt prints a reciept.\n\nDogs wait outside.\n"
    Then the page shows "Another program saved this file without what you typed here: “Cats too.”"
    When I click "Put it back"
    Then the editor and "spec.md" read:
      """
      # Booth

      It prints a reciept.

      Dogs wait outside. Cats too.
      """
    And the page does not show "Another program"

  Scenario: I am told even if it happened while docedit was stopped, and can leave the typing out
    Given I have opened the editor with `docedit edit spec.md`
    When I type " Cats too." after "outside."
    And the save state is "Saved"
    And I stop docedit
    And "spec.md" is saved as "# Booth\n\nIt prints a reciept.\n\nDogs wait outside.\n"
    And I open the editor with `docedit edit spec.md`
    And I click "Leave it out"
    Then the page does not show "Another program"
    And "spec.md" is as I left it

  Scenario: I restore an earlier version, and take that back
    Given I have opened the editor with `docedit edit spec.md`
    When I type " Cats too." after "outside."
    And I click "Versions"
    And the page shows "This is the text as it is now."
    And I press the keys "ArrowDown"
    And the page shows "Restoring it brings back"
    And I click "Restore this version"
    Then "spec.md" soon reads:
      """
      # Kiosk

      It prints a reciept.

      Dogs wait outside.
      """
    When I press the keys "Control+z"
    Then "spec.md" soon contains "Cats too."

  Scenario: A slow save by another program leaves my cursor, my typing and my Ctrl+Z
    Given I have opened the editor with `docedit edit spec.md`
    When I type " Cats" after "outside."
    And the save state is "Saved"
    And "spec.md" is saved as ""
    And the page shows "Start writing"
    And "spec.md" is saved as "# Booth\n\nIt prints a reciept.\n\nDogs wait outside. Cats\n"
    And the editor holds "# Booth"
    And I go on typing " too."
    Then "spec.md" soon contains "outside. Cats too."
    And the page does not show "Another program"
    When I press the keys "Control+z" 3 times
    Then the editor holds "Dogs wait outside.\n"

  Scenario: After I choose in a clash, my keys go to the text
    Given I have opened the editor with `docedit edit spec.md`
    When the page loses touch with docedit
    And I type "s" after "reciept"
    And I change "reciept" to "ticket" in "spec.md"
    And the page gets back in touch
    And I click "Compare and choose"
    And I tick "Keep mine"
    And I click "Save"
    And the save state is "Saved"
    And I go on typing " daily"
    Then "spec.md" soon contains "reciepts daily."

  @quick
  Scenario: Find counts, Replace All counts, and Ctrl+Z outlasts a visit to another file
    Given I have opened the editor with `docedit edit spec.md`
    When I press the keys "Control+f"
    And I go on typing "i"
    Then the page shows "6 matches"
    When I go on typing "zz"
    Then the page shows "Not found"
    When I press the keys "Backspace" 2 times
    And I type "1" in the field "Replace"
    And I click "replace all"
    Then the page shows "Replaced 6 matches"
    When I open the file "rules.md"
    And I open the file "spec.md"
    And I press the keys "Control+z"
    Then the editor holds "It prints a reciept."

  Scenario: Bold and lists come out as I type them
    Given I have opened the editor with `docedit edit new.md`
    When I press the keys "Control+b"
    And I go on typing "bold"
    And I press the keys "Control+b"
    And I go on typing " then\n\n- one\ntwo"
    And I press the keys "Tab"
    And I go on typing "\n\n\nAfter.\n"
    Then the editor and "new.md" read:
      """
      **bold** then

      - one
        - two

      After.
      """

  Scenario: An error goes when I open another file
    Given I have opened the editor with `docedit edit spec.md`
    When I enter "none.md" after "Open a file", and type "Hello" before docedit has answered
    And the page shows "is in no file"
    And I open the file "rules.md"
    Then no notice is left

  Scenario: My typing outlasts a server that is killed
    Given "spec.md" is read-only
    And I have opened the editor with `docedit edit spec.md`
    When I type " Cats too." after "outside."
    And the page shows "Your typing is kept as a draft."
    And docedit is killed
    Then the page shows "docedit is not answering"
    When "spec.md" is made writable
    And I open the editor with `docedit edit spec.md`
    Then "spec.md" soon contains "outside. Cats too."
