Feature: The model's responses in the editor page

  Background:
    Given a file "spec.md":
      """
      # 🐧 Kiosk

      /@puffin: fix the typos @/
      It scans the lable and prints a reciept.

      Dogs wait outside.
      """

  @quick
  Scenario: I process, review each change, reload, undo and redo
    Given the model fixes both typos
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    Then the changes in place are "lable → label | reciept → receipt"
    And "spec.md" contains "the label and prints a receipt."
    And entry 1 says "2 changes written | +1 −2 | Edited | fix the typos | done"
    When I click "Accept change 1"
    And the page shows "1 change to review"
    And I reload the page
    Then the changes in place are "reciept → receipt"
    When I click "Reject change 2"
    Then there are no changes in place
    And "spec.md" contains "the label and prints a reciept."
    And entry 1 says "then partly undone"
    When I click "Undo AI"
    Then entry 1 says "2 changes written, then undone"
    And "spec.md" is as I left it
    When I click "Redo"
    Then the editor holds "the label and prints a reciept."
    When I click "Raw reply" in entry 1
    Then the page shows "{"summary": ["Edited"], "changes""

  Scenario: Rejecting every change brings the marker back, and keeps what I typed since
    Given the model fixes both typos
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And the page shows "2 changes to review"
    And I type " Cats too." after "outside."
    And I click "Reject change 1"
    And the page shows "1 change to review"
    And I press the keys "F7"
    And I press the keys "Alt+Shift+Enter"
    Then the editor and "spec.md" read:
      """
      # 🐧 Kiosk

      /@puffin: fix the typos @/
      It scans the lable and prints a reciept.

      Dogs wait outside. Cats too.
      """

  Scenario: Rejecting one marker's changes brings back that marker alone
    Given I change "outside." to "outside. /@puffin: cats @/" in "spec.md"
    And the model replies:
      """
      {"changes": [{"op": "replace", "find": "lable", "content": "label", "marker": 1},
                   {"op": "replace", "find": "reciept", "content": "receipt", "marker": 1},
                   {"op": "replace", "find": "Dogs", "content": "Cats", "marker": 2}]}
      """
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And I click "Reject change 1"
    And I click "Reject change 2"
    And I click "Accept change 3"
    Then the editor and "spec.md" read:
      """
      # 🐧 Kiosk

      /@puffin: fix the typos @/
      It scans the lable and prints a reciept.

      Cats wait outside.
      """
    And there are no changes in place

  Scenario: Review keeps a file's BOM and line endings, and shows changes where they are
    Given "spec.md" is saved as "\xef\xbb\xbf\xf0\x9f\x90\xa7\r\n\r\nA lable. /@puffin: fix @/\r\n\nA reciept"
    And the model fixes both typos
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    Then the changes in place are "lable → label | reciept → receipt"
    When I click "Reject all"
    Then there are no changes in place
    And "spec.md" is as I left it

  Scenario: Rejecting a change leaves the model's question standing
    Given I change "outside." to "outside. /@puffin: say where @/" in "spec.md"
    And the model replies:
      """
      {"changes": [{"op": "replace", "find": "lable", "content": "label", "marker": 1},
                   {"op": "replace", "find": "reciept", "content": "receipt", "marker": 1}],
       "markers": [{"marker": 2, "status": "asked", "questions": ["Front or back?"]}]}
      """
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And I click "Reject all"
    Then the editor and "spec.md" read:
      """
      # 🐧 Kiosk

      /@puffin: fix the typos @/
      It scans the lable and prints a reciept.

      Dogs wait outside. /@puffin: say where
      Q: Front or back?
      A:
      @/
      """

  Scenario: A change that I have typed in is not taken back over my words
    Given the model replaces "outside." with "outside. They get water and a biscuit."
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And the page shows "1 change to review"
    And I type " fresh" after "They get"
    And I click "Reject all"
    Then the page shows "has been edited since"
    And "spec.md" contains "They get fresh water and a biscuit."

  Scenario: The history is the command line's, and any earlier edit can be undone and redone
    Given the model fixes both typos
    And the model then replaces "Dogs" with "Cats"
    And the model then replaces "Kiosk" with "Booth"
    And I have run `docedit memory add "Fix typos in British spelling" --category writing_style`
    And I have run `docedit process spec.md`
    And I have opened the editor with `docedit edit spec.md`
    When I run `docedit process spec.md -i cats`
    Then entry 2 says "1 change written | cats"
    And entry 1 says "1 memory used | Fix typos in British spelling"
    When I click "Undo AI" in entry 2
    And the editor holds "Dogs wait"
    And I run `docedit process spec.md -i booth`
    And I click "Undo AI" in entry 1
    And the editor holds "the lable"
    And I click "Redo" in entry 2
    Then the editor and "spec.md" read:
      """
      # 🐧 Booth

      /@puffin: fix the typos @/
      It scans the lable and prints a reciept.

      Cats wait outside.
      """
    When I click "Diff" in entry 2
    Then the page shows "Dogs wait outside."

  @quick
  Scenario: I answer the model's questions
    Given the model replies:
      """
      {"type": "questions", "questions": ["British or American?", "Headings too?"]}
      """
    And the model then fixes both typos
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    Then entry 1 says "The model has a question; only the markers changed"
    When I fill in "British or American?" with "British"
    And I reload the page
    And I fill in "Headings too?" with "Not those"
    And I click "Submit All"
    Then the changes in place are "lable → label | reciept → receipt"
    And the model was told "British"
    And the model was told "Not those"
    And the page does not show "Submit All"

  Scenario: The model answers my question, and I append the answer
    Given I change "fix the typos" to "what is missing?" in "spec.md"
    And the model replies:
      """
      {"type": "answer", "answer": "Two things:\n\n- hours\n- fines"}
      """
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    Then entry 1 says "Answered | Two things:"
    When I click "Append to document"
    Then the editor and "spec.md" read:
      """
      # 🐧 Kiosk

      It scans the lable and prints a reciept.

      Dogs wait outside.

      Two things:

      - hours
      - fines
      """
    And entry 1 says "appended"
    And the page does not show "Append to document"
    When I click "Undo" in entry 2
    Then the page shows "Append to document"

  @quick
  Scenario: I type during a call, reload, and look at another file
    Given a file "other.md":
      """
      Another file.
      """
    And the model takes its time to fix both typos
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And the page shows "Waiting for the model"
    And I type " Cats too." after "outside."
    And the save state is "Saved"
    And I reload the page
    And the page shows "Waiting for the model"
    And I type " Birds too." after "Cats too."
    And I open the file "other.md"
    And the model finishes
    Then the page shows "spec.md: 2 changes written"
    And the editor holds "Another file."
    When I open the file "spec.md"
    Then the changes in place are "lable → label | reciept → receipt"
    And "spec.md" contains "outside. Cats too. Birds too."

  @quick
  Scenario: Typing in the words that the model changes wins, and I apply the rest
    Given the model takes its time to fix both typos
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And the page shows "Waiting for the model"
    And I type "s" after "reciept"
    And the save state is "Saved"
    And the model finishes
    Then entry 1 says "Failed; the file is untouched | has been edited since"
    When I click "Apply what fits"
    Then the changes in place are "lable → label"
    And "spec.md" contains "the label and prints a reciepts."

  @quick
  Scenario: I cancel, and the late reply changes nothing
    Given the model takes its time to fix both typos
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And the page shows "Waiting for the model"
    And I click "Cancel"
    And the page shows "Cancelled."
    And the model finishes
    Then entry 1 says "Cancelled; the file is untouched"
    And "spec.md" is as I left it
    When I click "Process"
    And the page shows "2 changes to review"
    Then no notice is left

  @quick
  Scenario: A failure says why, and leaves the editor free
    Given the model's server says "the quota is spent" with status 403
    And the model then replaces "no such words" with "anything"
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    Then entry 1 says "Failed; the file is untouched | the quota is spent"
    When I click "Process"
    Then entry 2 says "Failed; the file is untouched | Change 1 | is not in the document"
    And the page does not show "Apply what fits"
    And the page does not show "Apply Anyway"
    And "spec.md" is as I left it
    When I type " /@puffin: oops" after "outside."
    And I click "Process"
    Then the page shows "The marker on line 6 is never closed."

  Scenario: A validation error offers Apply Anyway
    Given the model replaces "outside." with "outside. /@puffin: check this @/"
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    Then entry 1 says "Failed; the file is untouched | live marker"
    And "spec.md" is as I left it
    When I click "Apply Anyway"
    Then entry 2 says "1 change written | Forced despite"
    And "spec.md" contains "outside. /@puffin: check this @/"
    And the page does not show "Apply Anyway"

  @quick
  Scenario: A small model's edits are written only as I accept them, even after a restart
    Given I change "outside." to "outside. /@puffin: fix the typo @/" in "spec.md"
    And I change "Dogs wait" to "Dogs wiat" in "spec.md"
    And the embedded model fixes "lable" and "wiat"
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    Then the changes in place are "lable → label | wiat → wait"
    And entry 1 says "2 changes proposed; nothing written"
    When I click "Accept change 2"
    And the page shows "1 proposed change to review"
    Then "spec.md" is as I left it
    When I stop docedit
    And I open the editor with `docedit edit spec.md`
    And I type " hall" after "Kiosk"
    And I click "Reject change 1"
    Then the editor and "spec.md" read:
      """
      # 🐧 Kiosk hall

      /@puffin: fix the typos @/
      It scans the lable and prints a reciept.

      Dogs wait outside.
      """
    And entry 2 says "1 change written"

  @quick
  Scenario: Ctrl+Z leaves the model's words, even those that I had typed in the marker
    Given I change "/@puffin: fix the typos @/" to "Intro." in "spec.md"
    And the model replies:
      """
      {"changes": [{"op": "insert_at_marker", "content": "We talked about the plan and the budget on Monday."}]}
      """
    And I have opened the editor with `docedit edit spec.md`
    When I type " hall" after "Kiosk"
    And I put the cursor after "outside."
    And I press the keys "Control+Alt+k"
    And I go on typing "say more about the plan and the bugdet"
    And I press the keys "ArrowLeft"
    And I press the keys "ArrowRight"
    And I press the keys "Backspace" 4 times
    And the save state is "Saved"
    And I go on typing "dget"
    And I type " More." after "Intro."
    And I click "Process"
    And the page shows "1 change to review"
    And I press the keys "Control+z" 9 times
    Then the editor and "spec.md" read:
      """
      # 🐧 Kiosk

      Intro.
      It scans the lable and prints a reciept.

      Dogs wait outside. We talked about the plan and the budget on Monday.
      """
    When I press the keys "Control+y" 9 times
    Then the editor and "spec.md" read:
      """
      # 🐧 Kiosk hall

      Intro. More.
      It scans the lable and prints a reciept.

      Dogs wait outside. We talked about the plan and the budget on Monday.
      """

  Scenario: Ctrl+Z leaves the lines that the model took from my marker
    Given "spec.md" is saved as "# Kiosk\n\n/@puffin: write out\none\ntwo\nthree\n@/\n"
    And the model replies:
      """
      {"changes": [{"op": "insert_at_marker", "content": "Count:\none\ntwo more\nthree\nDone."}]}
      """
    And I have opened the editor with `docedit edit spec.md`
    When I type " more" after "two"
    And I click "Process"
    And the page shows "1 change to review"
    And I type "!" after "Kiosk"
    And I press the keys "Control+z" 3 times
    Then the editor holds "Kiosk\n\nCount:\none\ntwo more\nthree\nDone."

  Scenario: An unsent answer outlasts an edit of its marker, and a part of the answers calls no model
    Given the model replies:
      """
      {"type": "questions", "questions": ["British or American?", "Headings too?"]}
      """
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And I fill in "British or American?" with "British"
    And I type " with care" after "the typos"
    And the questions are for "fix the typos with care"
    Then the field "British or American?" holds "British"
    When I click "Submit All"
    Then the page shows "It waits until its last question is answered."
    And entry 2 says "Your answers written"
    And the page does not show "the file is untouched"
    And the field "Headings too?" holds ""

  Scenario: I am asked before a question is skipped, and a failed run owns up to my answers
    Given the model replies:
      """
      {"type": "questions", "questions": ["British or American?", "Headings too?"]}
      """
    And the model's server says "the quota is spent" with status 403
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And I fill in "Headings too?" with "Not those"
    And I click "Submit All"
    Then the page shows "The model will go on without an answer to:"
    When I click "Skip and submit"
    Then entry 3 says "Failed; only your answers were written"
    And the page does not show "the file is untouched"

  Scenario: Changes that stand or fall together say so, and struck lines take no line's number
    Given a file "spec.md":
      """
      /@puffin: reorder @/

      ## Alpha

      First.

      ## Beta

      A cat and a cat

      ## Gamma
      """
    And the model replies:
      """
      {"changes": [{"op": "move_section", "heading": "## Alpha", "position": "after", "anchor": "## Beta"},
                   {"op": "replace_all", "find": "cat", "content": "dog"}]}
      """
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    Then the page shows "2 changes to review"
    And the page shows "2 changes, decided together"
    And the number 1 stands beside "## Beta"

  @quick
  Scenario: Undo AI goes back through my answers as well as the model's edits
    Given the model asks "British or American?"
    And the model then fixes both typos
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And I fill in "British or American?" with "British"
    And I click "Submit All"
    And the page shows "2 changes to review"
    And I click "Undo AI"
    And the editor holds "A: British"
    And I click "Undo AI"
    And the editor holds "A:\n@/"
    And I click "Undo AI"
    And the editor holds "/@puffin: fix the typos @/"
    Then "spec.md" is as I left it

  Scenario: Right after Clean, Undo AI brings the markers back and leaves an older edit
    Given the model replaces "Dogs" with "Cats"
    And I have run `docedit process spec.md`
    And I change "outside." to "outside. /@puffin: say where @/" in "spec.md"
    And I have opened the editor with `docedit edit spec.md`
    When I click "Clean"
    And the page shows "Markers removed."
    And I click "Undo AI"
    And the editor holds "Cats wait outside. /@puffin: say where @/"
    Then "spec.md" is as I left it

  Scenario: Redo on an edit's card restores every change that I rejected
    Given the model fixes both typos
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And I click "Reject change 1"
    And the page shows "1 change to review"
    Then entry 1 says "partly done"
    When I click "Reject change 2"
    Then entry 1 says "then undone | rejected"
    When I click "Redo" in entry 1
    Then the editor holds "the label and prints a receipt."

  Scenario: Apply what fits is not offered when my typing clashes with the only change
    Given the model takes its time to fix both typos
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And the page shows "Waiting for the model"
    And I type "s" after "lable"
    And I type "s" after "reciept"
    And the save state is "Saved"
    And the model finishes
    Then entry 1 says "Failed; the file is untouched"
    And the page does not show "Apply what fits"
