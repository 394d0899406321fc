Feature: A whole folder in the editor page

  Background:
    Given a file "index.md":
      """
      # Kiosk

      See [the second usage](guide/setup.md#usage-1), [fees](guide/setup.md#fees) and [gone](gone.md).
      """
    And a file "guide/setup.md":
      """
      # Setup

      ## Usage

      Scan the card. /@puffin: say which card @/

      ## _Usage_

      Loans last {~~two~>three~~}{>>new rule<<} weeks.

      <a id="fees"></a>Fees are low. /@puffin: how low?
      Q: In which currency?
      A:
      @/
      """

  @quick
  Scenario: Links lead to the right heading of the right page, and Back and Forward retrace them
    Given I have opened the editor with `docedit edit index.md`
    When I click "Preview"
    And I follow the link "the second usage"
    Then the cursor is on line 7 of "guide/setup.md"
    When I go back
    Then the cursor is on line 1 of "index.md"
    When I go forward
    Then the cursor is on line 7 of "guide/setup.md"
    When I go back
    And the cursor is on line 1 of "index.md"
    And I put the cursor after "[fe"
    And I press the keys "Control+Alt+Enter"
    Then the cursor is on line 11 of "guide/setup.md"
    When I go back
    And I follow the link "gone"
    Then the page shows "there is no file gone.md"

  @quick
  Scenario: I walk the tree and search all pages by keyboard
    Given I have opened the editor with `docedit edit index.md`
    When the page shows "guide"
    And I press the keys "Control+Shift+e"
    And I press the keys "Home"
    And I press the keys "ArrowRight" 2 times
    And I press the keys "Enter"
    Then the cursor is on line 1 of "guide/setup.md"
    When I press the keys "Control+Shift+f"
    And I go on typing "SECOND usage\n"
    And the focus is on "See [the second usage]"
    And I press the keys "Enter"
    Then the cursor is on line 3 of "index.md"

  Scenario: The tree and the list of files hold 5,000 pages, and say what they leave out
    Given 5000 more pages in "many"
    And "notes.txt" is saved as "Plain"
    And ".github/CONTRIBUTING.md" is saved as "Welcome"
    And I have opened the editor with `docedit edit index.md`
    When I press the keys "Control+o"
    Then the page shows "4,904 more files not listed"
    When I go on typing "4321\n"
    Then the cursor is on line 1 of "many/page-4321.md"
    And the page shows "Show 4,699 more"
    When I open the file ".github/CONTRIBUTING.md"
    And I open the file "notes.txt"
    Then the editor holds "Plain"

  @quick
  Scenario: The to-do list gathers what is open in all pages, and shortens as I work
    Given I have opened the editor with `docedit edit index.md`
    When I click "To do"
    Then the to-do list reads "Ready marker (1) | say which card | Suggestion (1) | new rule | Waiting marker (1) | In which currency? | Missing file (1) | gone.md"
    When I go to "new rule" in the list
    Then the cursor is on line 9 of "guide/setup.md"
    And the changes in place are "two → three"
    And the page shows "new rule"
    When I press the keys "Alt+Enter"
    Then "guide/setup.md" soon contains "Loans last three weeks."
    And the page does not show "Suggestion (1)"

  Scenario: I reject one suggestion, resolve a comment and accept the rest
    Given "index.md" is saved as "A {++new ++}card, a {==fee==}{>>How much?<<} and {--no --}{++one ++}loan{++s++}.\n"
    And I have opened the editor with `docedit edit index.md`
    When the page shows "and 1 comment"
    And I press the keys "F7"
    And I press the keys "Alt+Shift+Enter"
    And the editor holds "A card"
    And I click "Resolve comment 1"
    And the page does not show "How much?"
    And I click "Accept all"
    Then "index.md" soon contains "A card, a fee and one loans."
    And there are no changes in place

  Scenario: The preview draws the dialects, and runs nothing
    Given a file "index.md":
      """
      > [!NOTE]
      > An alert.

      !!! warning "Hot"

          An admonition, with $x^2$.[^why]

      === "npm"

          First tab.

      === "pip"

          Second tab.

      1. [x] Done

      <Counter onLoad={ran = 1} />

      [^why]: A footnote.
      """
    And I have opened the editor with `docedit edit index.md`
    When I click "Preview"
    Then the preview has the callouts "Note | Hot", a formula and numbered tasks
    And the preview shows "First tab."
    And the preview does not show "Second tab."
    When I click "pip"
    Then the preview shows "Second tab."
    And the preview shows "Counter"
    When I follow the link "1"
    Then the focus is on "↑"

  Scenario: The preview shows an image once it is added, and again once it is replaced
    Given "index.md" is saved as "![plan](plan.svg)\n"
    And I have opened the editor with `docedit edit index.md`
    When I click "Preview"
    Then the image "plan" is 0 pixels wide
    When "plan.svg" is drawn 40 pixels wide
    Then the image "plan" is 40 pixels wide
    When "plan.svg" is drawn 70 pixels wide
    Then the image "plan" is 70 pixels wide

  Scenario: On a phone, one thing at a time stands beside the text
    Given a window 400 pixels wide
    And I have opened the editor with `docedit edit guide/setup.md`
    Then the file's whole name is in view
    When I click "Preview"
    And I click "Side panel"
    And I click "Find and replace"
    Then at least 8 lines of the text are in view
    When I click "Folder"
    And I choose "index.md" in the tree
    Then the cursor is on line 1 of "index.md"
    And at least 8 lines of the text are in view
