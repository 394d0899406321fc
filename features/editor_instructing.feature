Feature: Select and instruct in the editor page

  Background:
    Given a file "spec.md":
      """
      # 🐧 Kiosk

      It prints a reciept in 30 seconds.

      Keep the reciept. /@puffin: say why @/
      """

  @quick
  Scenario: The selection is the scope, and the change shows in place
    Given the model replaces "Keep the reciept" with "Keep the receipt"
    And the model then replaces "a reciept" with "a receipt"
    And I have opened the editor with `docedit edit spec.md`
    When I select "It prints a reciept"
    And I press the keys "Control+k"
    And I go on typing "fix the typo\n"
    Then the changes in place are "reciept → receipt"
    And the model was told "fix the typo"
    And "spec.md" soon reads:
      """
      # 🐧 Kiosk

      It prints a receipt in 30 seconds.

      Keep the reciept. /@puffin: say why @/
      """

  @quick
  Scenario: With nothing selected it is about the page, and a loss is shown on its change
    Given the model replaces " in 30 seconds" with " at once"
    And I have opened the editor with `docedit edit spec.md`
    When I press the keys "Control+k"
    And I go on typing "tighten the wording\n"
    Then the change in place warns of "30"
    And "spec.md" contains "/@puffin: say why @/"

  Scenario: On a blank line it writes there, and can suggest instead
    Given the model replaces "Kiosk" with "Kiosk guide"
    And I have opened the editor with `docedit edit spec.md`
    When I put the cursor after "Kiosk"
    And I press the keys "ArrowRight"
    And I press the keys "Control+k"
    And I go on typing "a longer title"
    And I tick the box "Suggest"
    And I click "Go"
    Then the page shows "2 suggestions"
    And "spec.md" contains "{++"
    And "spec.md" contains "/@puffin: say why @/"

  Scenario: Escape gives my selection back, and the words can wait as a marker
    Given I have opened the editor with `docedit edit spec.md`
    When I select "30"
    And I press the keys "Control+k"
    And I go on typing "check this"
    And I press the keys "Escape"
    And I go on typing "20"
    And I select "seconds."
    And I press the keys "Control+k"
    And I click "Leave as a marker"
    Then "spec.md" soon contains "in 20 seconds. /@puffin: check this @/"

  Scenario Outline: A model that fails changes nothing, and my instruction is still there
    Given the model <fails>
    And I have opened the editor with `docedit edit spec.md --timeout 1`
    When I select "It prints"
    And I press the keys "Control+k"
    And I go on typing "reword\n"
    Then the page shows "<said>"
    And "spec.md" is as I left it
    When I press the keys "Control+k"
    Then the field "Instruction" holds "reword"

    Examples:
      | fails                    | said                          |
      | is silent                | Failed; the file is untouched |
      | breaks off in mid-change | Failed; the file is untouched |

  Scenario: Answers that I submit during a call are written, and I am told what is left to do
    Given a file "spec.md":
      """
      It scans the lable and prints a reciept. /@puffin: fix the typos @/

      Dogs wait. /@puffin: say where
      Q: Which door?
      A:
      @/
      """
    And the model takes its time to fix both typos
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And I type "North" in the field "Which door?"
    And I click "Submit All"
    Then the page shows "Your answers are written."
    And "spec.md" contains "A: North"

  Scenario: A question that is asked again starts blank
    Given a file "spec.md":
      """
      Dogs wait. /@puffin: say where
      Q: Which door?
      A:
      @/
      """
    And the model asks "Which door?"
    And I have opened the editor with `docedit edit spec.md`
    When I type "North" in the field "Which door?"
    And I click "Submit All"
    And the page shows "The model has a question"
    Then the field "Which door?" holds ""

  Scenario: Typing over the last proposed change leaves a way to end the review
    Given "spec.md" is saved as "It scans the lable. /@puffin: fix the typos @/\n"
    And the embedded model fixes "lable" and "wiat"
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And the page shows "1 proposed change to review"
    And I select "the lable"
    And I go on typing "tags"
    And I click "End the review"
    Then there are no changes in place
    And "spec.md" contains "It scans tags."
