Feature: One review in the editor page, whichever call it follows

  Background:
    Given a file "docs/guide.md":
      """
      # Guide

      Uploads stop at ten files, or 50 MB.

      It prints a reciept.
      """
    And a file "docs/faq.md":
      """
      Why only ten files?
      """

  @quick
  Scenario: I answer a question about my instruction
    Given the model asks "How many?"
    And the model then replaces "ten" with "nine"
    And I have opened the editor with `docedit edit docs/guide.md`
    When I press the keys "Control+k"
    And I type "lower the limit\n" at a typist's pace
    And I tab to "How many?" and press Enter
    Then axe-core finds nothing serious
    When I type "nine\n" at a typist's pace
    Then the changes in place are "ten → nine"
    And the model was told "A: nine"
    And the page does not show "Submit All"

  Scenario: I answer a question about the folder, apply what fits, and undo one file
    Given the model asks "How many?"
    And the model then replies:
      """
      {"changes": [{"op": "replace", "file": "docs/guide.md", "find": "ten", "content": "nine", "marker": 1},
                   {"op": "replace", "file": "docs/faq.md", "find": "ten", "content": "nine", "marker": 1},
                   {"op": "replace", "file": "docs/faq.md", "find": "No such sentence", "content": "x", "marker": 1}]}
      """
    And I have opened the editor with `docedit edit docs/guide.md`
    When I press the keys "Control+Alt+o"
    And I type "lower the limit\n" at a typist's pace
    And I tab to "Run" and press Enter
    And the page shows "The model asks"
    And I type "nine\n" at a typist's pace
    And I tab to "Run" and press Enter
    And I tab to "Apply what fits" and press Enter
    Then "docs/faq.md" soon contains "nine"
    And axe-core finds nothing serious
    When I tab to "Undo in docs/faq.md" and press Enter
    Then the page shows "then partly undone"
    And "docs/faq.md" is as I left it
    And "docs/guide.md" contains "nine files"

  Scenario: I decide on a folder's changes in each file's own text
    Given the model replies:
      """
      {"changes": [{"op": "replace", "file": "docs/guide.md", "find": "ten", "content": "nine"},
                   {"op": "replace", "file": "docs/guide.md", "find": "reciept", "content": "ticket"},
                   {"op": "replace", "file": "docs/faq.md", "find": "ten", "content": "nine"}]}
      """
    And I have opened the editor with `docedit edit docs/guide.md`
    When I press the keys "Control+Alt+o"
    And I type "lower the limit\n" at a typist's pace
    And I tab to "Run" and press Enter
    And the page shows "3 changes in 2 files proposed"
    And I press the keys "Escape"
    And I click "Accept change 1"
    And I click "Reject change 2"
    Then the page shows "Decided here"
    And "docs/guide.md" is as I left it
    When I click "1 in other files"
    Then the page shows "You have rejected change 2 in the text"
    When I press the keys "Escape"
    And I open the file "docs/faq.md"
    And I click "Accept all"
    Then "docs/faq.md" soon contains "nine"
    And "docs/guide.md" contains "nine files"
    And "docs/guide.md" contains "reciept"
    And the page does not show "The call over the folder"

  Scenario: Where my typing clashes with a folder's proposal, I apply what fits
    Given the model replies:
      """
      {"changes": [{"op": "replace", "file": "docs/guide.md", "find": "reciept", "content": "receipt"},
                   {"op": "replace", "file": "docs/faq.md", "find": "ten", "content": "nine"},
                   {"op": "create_file", "file": "docs/news.md", "content": "Nine files now.\n"}]}
      """
    And I have opened the editor with `docedit edit docs/guide.md`
    When I press the keys "Control+Alt+o"
    And I type "lower the limit\n" at a typist's pace
    And I tab to "Run" and press Enter
    And the page shows "created"
    And I change "ten" to "twelve" in "docs/faq.md"
    And I tab to "Apply" and press Enter
    And I tab to "Apply what fits" and press Enter
    Then "docs/news.md" soon contains "Nine files now."
    And "docs/guide.md" contains "receipt"
    And "docs/faq.md" contains "twelve"

  Scenario: After I retype one changed word, Undo AI offers to undo the rest
    Given the model replies:
      """
      {"changes": [{"op": "replace", "find": "ten", "content": "nine"},
                   {"op": "replace", "find": "reciept", "content": "receipt"}]}
      """
    And I have run `docedit process docs/guide.md -i "mend"`
    And I have opened the editor with `docedit edit docs/guide.md`
    When I select "nine"
    And I type "six" at a typist's pace
    And I press the keys "Control+Alt+z"
    And I tab to "Undo the rest" and press Enter
    Then the editor holds "reciept"
    And "docs/guide.md" contains "six files"

  Scenario: A second try on a blank line leaves no marker of the first
    Given the model's server says "No such model" with status 404
    And the model then replaces "Guide" with "Handbook"
    And I have opened the editor with `docedit edit docs/guide.md`
    When I put the cursor after "Guide"
    And I press the keys "ArrowRight"
    And I press the keys "Control+k"
    And I type "retitle\n" at a typist's pace
    And the page shows "No such model"
    And I press the keys "Control+k"
    And I type "a new title\n" at a typist's pace
    Then the editor holds "Handbook"
    And "docs/guide.md" does not contain "puffin"

  Scenario: Enter sends after I tick Suggest, and a loss shows on its suggestion
    Given the model replaces ", or 50 MB" with " or so"
    And I have opened the editor with `docedit edit docs/guide.md`
    When I press the keys "Control+k"
    And I type "shorten" at a typist's pace
    And I tick the box "Suggest"
    And I press the keys "Enter"
    Then the change in place warns of "50"
    And "docs/guide.md" contains "{~~"

  Scenario: A page waits for its call before it moves, and its review moves with it
    Given "docs/guide.md" is saved as "A lable and a reciept. /@puffin: fix the typos @/\n"
    And the model takes its time to fix both typos
    And I have opened the editor with `docedit edit docs/guide.md`
    When I press the keys "Control+Enter"
    And the page shows "Cancel"
    And I press the keys "Shift+F2"
    And I type "kiosk\n" at a typist's pace
    Then the page shows "The model is at work on docs/guide.md"
    When the model finishes
    And the page shows "2 changes to review"
    And I press the keys "Enter"
    Then the cursor is on line 1 of "kiosk.md"
    And the changes in place are "lable → label | reciept → receipt"
    When I click "Reject change 1"
    Then "kiosk.md" soon contains "A lable and a receipt."

  Scenario: A proposal can be accepted after its page has moved
    Given "docs/guide.md" is saved as "It scans the lable. /@puffin: fix the typos @/\n"
    And the embedded model fixes "lable" and "wiat"
    And I have opened the editor with `docedit edit docs/guide.md`
    When I press the keys "Control+Enter"
    And the page shows "1 proposed change to review"
    And I press the keys "Shift+F2"
    And I type "kiosk\n" at a typist's pace
    And the cursor is on line 1 of "kiosk.md"
    And I click "Accept all"
    Then "kiosk.md" soon contains "It scans the label."
