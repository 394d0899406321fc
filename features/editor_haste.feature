Feature: The editor page does what I meant, however fast I am and whoever else writes

  Background:
    Given a file "spec.md":
      """
      # Kiosk

      Dogs wait outside.
      """

  @quick
  Scenario Outline: Each quick verdict lands on its own suggestion
    Given "spec.md" is saved as "<text>"
    And I have opened the editor with `docedit edit spec.md`
    When the page shows "4 suggestions"
    And I press "F7 Alt+Enter F7 Alt+Shift+Enter F7 Alt+Enter F7 Alt+Shift+Enter", <pause> ms apart
    Then "spec.md" soon has the bytes "<result>"

    Examples:
      | text                                               | pause | result                 |
      | A {++1++}.\\nB {++2++}.\\nC {--3--}.\\nD {--4--}.  | 150   | A 1.\\nB .\\nC .\\nD 4. |
      | A {~~a~>b~~} {~~a~>b~~} {~~a~>b~~} {~~a~>b~~}.     | 0     | A b a b a.             |
      | A {--a--}{--b--}{--c--}{--d--}.                    | 40    | A bd.                  |

  Scenario: Quick clicks land on their own suggestions
    Given "spec.md" is saved as "A {~~a~>b~~}\n\nB {~~a~>b~~}\n\nC {~~a~>b~~}\n\nD {~~a~>b~~}\n"
    And I have opened the editor with `docedit edit spec.md`
    When I click "Accept suggestion 1 | Reject suggestion 2 | Accept suggestion 4" before docedit has answered
    Then "spec.md" soon has the bytes "A b\n\nB a\n\nC {~~a~>b~~}\n\nD b\n"

  Scenario: I type right after a verdict, and reject the rest
    Given "spec.md" is saved as "A {~~a~>b~~}\n\nB {~~a~>b~~}\n\nEnd"
    And I have opened the editor with `docedit edit spec.md`
    When the page shows "2 suggestions"
    And I press "F7 Alt+Enter Control+End s . F7 Alt+Shift+Enter", 0 ms apart
    Then "spec.md" soon has the bytes "A b\n\nB a\n\nEnds."

  Scenario: Quick verdicts on the model's changes
    Given "spec.md" is saved as "It scans the lable.\n\nIt prints a reciept. /@puffin: fix the typos @/\n"
    And the model fixes both typos
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And the page shows "2 changes to review"
    And I press "Control+Home F7 Alt+Shift+Enter F7 Alt+Enter", 0 ms apart
    Then there are no changes in place
    And "spec.md" contains "the lable"
    And "spec.md" contains "a receipt"

  @quick
  Scenario: Putting my line back keeps the sections that another editor added there, and what I typed since
    Given I have opened the editor with `docedit edit spec.md`
    When I press the keys "Control+End"
    And I go on typing "Feed the cats.\n"
    And "spec.md" soon has the bytes "# Kiosk\n\nDogs wait outside.\nFeed the cats.\n"
    And the save state is "Saved"
    And "spec.md" is saved as "# Kiosk\n\nDogs wait outside.\n\n## Hours\n\nAll the week.\n\n## Fees\n\nNone.\n"
    And the page shows "without what you typed here: “Feed the cats.”"
    And I type " Ever." after "None."
    And I click "Put it back"
    Then the editor and "spec.md" read:
      """
      # Kiosk

      Dogs wait outside.
      Feed the cats.

      ## Hours

      All the week.

      ## Fees

      None. Ever.
      """

  Scenario: A typo that I fix in another editor is no loss
    Given I have opened the editor with `docedit edit spec.md`
    When I type " Cats may come in on weekdyas." after "outside."
    And the save state is "Saved"
    And I change "weekdyas" to "weekdays" in "spec.md"
    Then the editor holds "weekdays"
    And the page does not show "Another program"

  @quick
  Scenario: I keep the disk's side of a clash, and mine is in a version and under Ctrl+Z
    Given I have opened the editor with `docedit edit spec.md`
    When the page loses touch with docedit
    And I select "outside"
    And I go on typing "indoors"
    And I change "outside" to "nearby" in "spec.md"
    And the page gets back in touch
    And I click "Compare and choose"
    And I tick "Keep the disk's"
    And I click "Save"
    And the save state is "Saved"
    And I click "Versions"
    Then the page shows "Typed, but not saved"
    And the page shows "indoors"
    When I click "Close"
    And I press "F6 Control+z", 0 ms apart
    Then "spec.md" soon contains "Dogs wait indoors."

  Scenario: Selecting all, typing and Ctrl+Z leave the BOM and the line endings
    Given "spec.md" is saved as "\xef\xbb\xbfKiosk\r\n\r\nDogs wait.\r\n"
    And I have opened the editor with `docedit edit spec.md`
    When I press "Control+a x", 0 ms apart
    And "spec.md" soon has the bytes "\xef\xbb\xbfx"
    And I press the keys "Control+z"
    Then "spec.md" soon has the bytes "\xef\xbb\xbfKiosk\r\n\r\nDogs wait.\r\n"

  Scenario: A file that is downloaded or made again has its BOM and each line's ending
    Given "spec.md" is saved as "\xef\xbb\xbfone\r\ntwo\nthree\r\n"
    And I have opened the editor with `docedit edit spec.md`
    When "spec.md" is deleted
    And I type "\nmore" after "one"
    Then the download has the bytes "\xef\xbb\xbfone\r\nmore\r\ntwo\nthree\r\n"
    When I click "Create it again"
    Then "spec.md" soon has the bytes "\xef\xbb\xbfone\r\nmore\r\ntwo\nthree\r\n"

  Scenario: Shift+Enter stays in my answer, and Suggest outlasts the model's question and a reload
    Given the model asks "Which door?"
    And the model then replaces "outside" with "at the north door"
    And I have opened the editor with `docedit edit spec.md`
    When I press "Control+End Control+k", 0 ms apart
    And I go on typing "say where"
    And I tick the box "Suggest"
    And I click "Go"
    And the page shows "Submit All"
    And I reload the page
    And I type "North" in the field "Which door?"
    And I press the keys "Shift+Enter"
    And I go on typing "please\n"
    Then "spec.md" soon contains "{~~outside~>at the north door~~}"
    And the model was told "North please"

  Scenario Outline: A file that I untick is not written, not even by a link that follows
    Given "faq.md" is saved as "See [the kiosk](spec.md#kiosk). Dogs bark.\n"
    And "news.md" is saved as "A [kiosk](spec.md#kiosk).\n"
    And the model replies:
      """
      {"changes": [{"op": "replace", "file": "spec.md", "find": "# Kiosk", "content": "# Booth"},
                   {"op": "replace", "file": "faq.md", "find": "Dogs", "content": "Hounds"}]}
      """
    And I have opened the editor with `docedit edit spec.md`
    When I press the keys "Control+Alt+o"
    And I go on typing "say booth and hounds\n"
    And I click "Run"
    And I tick the box "Write faq.md"
    And I reload the page
    And I click "Show"
    Then the box "Write faq.md" is unticked
    When I click "<first>"
    And I click "<then>"
    Then the editor holds "# Booth"
    And the page shows "The link at faq.md:1 to spec.md#kiosk is not followed"
    And "news.md" contains "#booth"
    And "faq.md" is as I left it
    And the page does not show "The call over the folder"

    Examples:
      | first   | then  |
      | Apply   | Done  |
      | Close   | Apply |
      | Discard | Apply |
