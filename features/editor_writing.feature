Feature: Writing in the editor page

  Background:
    Given a file "spec.md":
      """
      # Kiosk

      It prints a reciept.

      Dogs wait outside.
      """
    And a file "notes/rules.md":
      """
      Loans last three weeks.
      """

  @quick
  Scenario: My typing saves itself, and a change on disk appears
    Given I have opened the editor with `docedit edit spec.md`
    When I type " Cats too." after "outside."
    Then the save state is "Saved"
    And "spec.md" contains "outside. Cats too."
    When I change "Kiosk" to "Booth" in "spec.md"
    Then the editor holds "# Booth"
    When I press the keys "Control+z"
    Then "spec.md" soon reads:
      """
      # Booth

      It prints a reciept.

      Dogs wait outside.
      """

  @quick
  Scenario: A save keeps every byte that I did not type
    Given "spec.md" is saved as "\xef\xbb\xbf# \xf0\x9f\x90\xa7\xf0\x9f\x90\xa7 one\r\ntwo\nthree\rfour\r\nend"
    And I have opened the editor with `docedit edit spec.md`
    When I type "\n😀 new" after "one"
    And I type "\nmore" after "two"
    And I type "!" after "end"
    Then the save state is "Saved"
    And "spec.md" is now "\xef\xbb\xbf# \xf0\x9f\x90\xa7\xf0\x9f\x90\xa7 one\r\n\xf0\x9f\x98\x80 new\r\ntwo\nmore\nthree\rfour\r\nend!"

  Scenario: The markers that stand out are the live ones
    Given a file "spec.md":
      """
      🐧🐧 `/@puffin: in code @/` and /@PUFFIN: live @/ 🐧

      ```
      /@puffin: fenced @/
      ```

          /@puffin: indented @/

      <!-- /@puffin: in a comment @/ -->
      """
    And I have opened the editor with `docedit edit spec.md`
    Then the markers that stand out are "/@PUFFIN: live @/ | /@puffin: in a comment @/"
    And Process counts 2 markers
    When I type " /@puffin: unclosed" after "and"
    Then the markers that stand out are "/@puffin: | /@PUFFIN: live @/ | /@puffin: in a comment @/"
    And Process counts 2 markers

  @quick
  Scenario: I insert markers, at the cursor and after a selection, and clean them away
    Given I have opened the editor with `docedit edit spec.md`
    When I put the cursor after "reciept."
    And I press the keys "Control+Alt+k"
    And I go on typing "fix it"
    And I select "Dogs wait outside."
    And I click "Insert Marker"
    And I go on typing "cats"
    Then the markers that stand out are "/@puffin: fix it @/ | /@puffin: cats @/"
    When I click "Clean"
    Then "spec.md" soon reads:
      """
      # Kiosk

      It prints a reciept.

      Dogs wait outside.
      """
    When I click "Undo" in entry 1
    Then the editor holds "It prints a reciept. /@puffin: fix it @/"

  Scenario: A marker inserted on a blank line is a paragraph of its own
    Given a file "spec.md":
      """
      Above.

      ---
      """
    And I have opened the editor with `docedit edit spec.md`
    When I put the cursor after "Above."
    And I press the keys "ArrowRight"
    And I press the keys "Control+Alt+k"
    And I go on typing "add a line"
    Then "spec.md" soon reads:
      """
      Above.

      /@puffin: add a line @/

      ---
      """

  Scenario: I make a word bold, and find and replace
    Given I have opened the editor with `docedit edit spec.md`
    When I select "wait "
    And I press the keys "Control+b"
    And I press the keys "Control+f"
    And I press the keys "Control+a"
    And I go on typing "reciept"
    And I type "receipt" in the field "Replace"
    And I click "replace all"
    Then "spec.md" soon contains "a receipt."
    And "spec.md" contains "Dogs **wait** outside."

  Scenario: The preview follows my typing, shows the project's images and follows its links
    Given an image "notes/plan one.svg"
    And I change "Dogs wait outside." to "![plan](notes/plan%20one.svg) See [the rules](notes/rules.md)." in "spec.md"
    And I have opened the editor with `docedit edit spec.md`
    When I click "Preview"
    And I type " **Keep it.**" after "reciept."
    Then the preview shows "Keep it." in bold
    And the preview shows the image "plan"
    When I follow the link "the rules"
    Then the editor holds "Loans last three weeks."

  Scenario: I start a file and open another, and nothing that I typed is left behind
    Given I have opened the editor with `docedit edit`
    When I click "New file"
    And I fill in "Path in the project" with "spec"
    And I click "Create"
    Then the page shows "spec.md already exists"
    When I fill in "Path in the project" with "ideas/new plan"
    And I click "Create"
    And the save state is "Saved"
    And I go on typing "First words"
    And I open the file "notes/rules.md"
    Then the editor holds "Loans last"
    And "ideas/new plan.md" is now "First words"

  Scenario: A file that I name at the launch is made once I type
    Given I have opened the editor with `docedit edit draft.md`
    Then the save state is "New file"
    And there is no file "draft.md"
    When I go on typing "Hello"
    Then the save state is "Saved"
    And "draft.md" is now "Hello"

  @quick
  Scenario: My last file and my choices come back after a restart
    Given the model says "Fine."
    And I change "reciept." to "reciept. /@puffin: check it @/" in "spec.md"
    And I have opened the editor with `docedit edit notes/rules.md`
    When I open the file "spec.md"
    And I choose "Another model…" as "Model"
    And I fill in "Provider and name" with "openai:other"
    And I click "Use this model"
    And I choose "High" as "Thinking"
    And I click "Context files"
    And I tick "notes/rules.md"
    And I click "Done"
    And I click "Preview"
    And I switch to the dark theme
    And I stop docedit
    And I open the editor with `docedit edit`
    Then the editor holds "# Kiosk"
    And the preview is open, in the dark theme
    When I click "Process"
    And the page shows "Also sent: notes/rules.md"
    Then the model "other" was asked to think "high"
    And the model was told "Loans last three weeks."
    And no file in the project names "openai:other", except the history

  @quick
  Scenario: A change on disk merges with my unsaved typing
    Given I have opened the editor with `docedit edit spec.md`
    When the page loses touch with docedit
    And I type " 🐧 Cats too." after "outside."
    And I change "It prints a reciept." to "🐧 It prints a receipt." in "spec.md"
    And the page gets back in touch
    Then the save state is "Saved"
    And the editor and "spec.md" read:
      """
      # Kiosk

      🐧 It prints a receipt.

      Dogs wait outside. 🐧 Cats too.
      """

  @quick
  Scenario: A save whose reply is lost does not go in twice
    Given I have opened the editor with `docedit edit spec.md`
    When the reply to the save of " Cats" after "outside." is lost, and I type " too."
    Then the save state is "Saved"
    And "spec.md" is now "# Kiosk\n\nIt prints a reciept.\n\nDogs wait outside. Cats too.\n"

  Scenario Outline: A clash overwrites neither side, outlasts a restart, and I choose
    Given I have opened the editor with `docedit edit spec.md`
    When the page loses touch with docedit
    And I type "s" after "reciept"
    And I type " Cats too." after "outside."
    And I change "reciept" to "ticket" in "spec.md"
    And I change "Kiosk" to "Booth" in "spec.md"
    And the page gets back in touch
    Then the page shows "Neither version has been overwritten"
    And the save state is "Not saved"
    And "spec.md" is as I left it
    When I stop docedit
    And I open the editor with `docedit edit spec.md`
    And I click "Compare and choose"
    And I tick "<choice>"
    And I click "Save"
    Then the save state is "Saved"
    And "spec.md" is now "# Booth\n\n<kept>\n\nDogs wait outside. Cats too.\n"

    Examples:
      | choice          | kept                                       |
      | Keep mine       | It prints a reciepts.                      |
      | Keep the disk's | It prints a ticket.                        |
      | Keep both       | It prints a reciepts ticket.               |

  @quick
  Scenario: Two tabs type in one file at once
    Given I have opened the editor with `docedit edit spec.md`
    When I type " of the north hall" after "Kiosk" while a second tab types " Cats and birds too." after "outside."
    Then the editor and "spec.md" read:
      """
      # Kiosk of the north hall

      It prints a reciept.

      Dogs wait outside. Cats and birds too.
      """

  @quick
  Scenario: Typing in a read-only file is kept until it can be saved
    Given "spec.md" is read-only
    And I have opened the editor with `docedit edit spec.md`
    Then the save state is "Read-only"
    When I type " Cats too." after "outside."
    Then the page shows "Your typing is kept as a draft."
    When I open the file "notes/rules.md"
    And "spec.md" is made writable
    And I open the file "spec.md"
    Then "spec.md" soon contains "outside. Cats too."

  Scenario: I give up typing that cannot be saved
    Given "spec.md" is read-only
    And I have opened the editor with `docedit edit spec.md`
    When I type " Cats too." after "outside."
    And I click "Discard my typing"
    And I click "Discard"
    And the save state is "Read-only"
    And I reload the page
    Then the save state is "Read-only"
    And the page does not show "Cats too."

  @quick
  Scenario: A file that is deleted under me can be made again
    Given I have opened the editor with `docedit edit spec.md`
    When "spec.md" is deleted
    And I type " Cats too." after "outside."
    Then the page shows "Your typing is kept as a draft."
    And the page shows "spec.md has been deleted or moved."
    And there is no file "spec.md"
    When I click "Create it again"
    Then "spec.md" soon contains "outside. Cats too."
    And the save state is "Saved"

  Scenario: A file that stops being UTF-8 is not overwritten, and I save a copy
    Given I have opened the editor with `docedit edit spec.md`
    When "spec.md" is saved as "caf\xe9"
    And I type " Cats too." after "outside."
    Then the page shows "is not UTF-8"
    When I click "Save as…"
    And I click "Save"
    Then "spec copy.md" soon contains "outside. Cats too."
    And "spec.md" is as I left it

  @quick
  Scenario: With docedit stopped, my typing stays, is guarded and can be downloaded
    Given I have opened the editor with `docedit edit spec.md`
    When I stop docedit
    And I type " Cats too." after "outside."
    Then the page shows "Your typing is only in this tab"
    And the download holds "outside. Cats too."
    And closing the tab asks me first

  Scenario: I close the tab right after typing
    Given I have opened the editor with `docedit edit spec.md`
    When I type " Cats too." after "outside."
    And I close the tab regardless
    Then "spec.md" soon contains "outside. Cats too."

  Scenario: I type and close the tab while the page is still starting
    Given the page shows its text long before it has finished starting
    And I have opened the editor with `docedit edit spec.md`
    When I type " Cats too." after "outside."
    And I close the tab regardless
    Then "spec.md" soon contains "outside. Cats too."

  Scenario: The page fits a narrow window, and every control has a name
    Given I change "reciept." to "reciept. /@puffin: fix it @/" in "spec.md"
    And the model replaces "reciept" with "receipt"
    And I have opened the editor with `docedit edit spec.md`
    When I click "Process"
    And the page shows "1 change to review"
    And I type " /@puffin: say where @/" after "outside."
    Then Process counts 1 marker
    And every control has a name and fits a window 360 pixels wide
    When I press the keys "F1"
    Then the page shows "Accept the change at the cursor"

  Scenario: On a phone the side panel starts closed, and on a laptop it is still open
    Given a window 400 pixels wide
    And I have opened the editor with `docedit edit spec.md`
    When the editor holds "# Kiosk"
    Then the page does not show "Nothing asked yet"
    When I switch to the dark theme
    And the window is 1280 pixels wide
    And I reload the page
    Then the page shows "Nothing asked yet"

  Scenario Outline: Keys that I type straight after choosing a file go to that file
    Given I have opened the editor with `docedit edit spec.md`
    When I enter "<name>" after "<button>", and type "Hello, ^more" before docedit has answered
    Then "<file>" soon contains "Hello, /@puffin: more @/"
    And "spec.md" is as I left it

    Examples:
      | button      | name  | file           |
      | Open a file | rules | notes/rules.md |
      | New file    | plan  | plan.md        |

  Scenario: If a file cannot be opened, I am shown those keys and write on in the old one
    Given I have opened the editor with `docedit edit spec.md`
    When I enter "none.md" after "Open a file", and type "Hello" before docedit has answered
    Then the page shows "is in no file: Hello"
    When I go on typing "Top "
    Then "spec.md" soon contains "Top # Kiosk"
    And "spec.md" does not contain "Hello"

  Scenario: A change in the line where I am composing a word waits for the word
    Given I have opened the editor with `docedit edit spec.md`
    When I put the cursor after "Dogs wait "
    And I compose "日本" from "にほん" while "Dogs" becomes "Our cats" on disk
    Then "spec.md" soon contains "Our cats wait 日本outside."

  Scenario: A slow save by another program leaves the word that I am composing
    Given I have opened the editor with `docedit edit spec.md`
    When I put the cursor after "Dogs wait "
    And I compose "日本" from "にほん" while "Dogs" becomes "Our cats" on disk, in a slow save
    Then "spec.md" soon contains "Our cats wait 日本outside."

  Scenario: The clash dialog follows the disk, and closes once nothing clashes
    Given I have opened the editor with `docedit edit spec.md`
    When the page loses touch with docedit
    And I type "s" after "reciept"
    And I change "reciept" to "ticket" in "spec.md"
    And the page gets back in touch
    And I click "Compare and choose"
    And the page shows "It prints a ticket."
    And I change "ticket" to "voucher" in "spec.md"
    Then the page shows "It prints a voucher."
    When I change "voucher" to "reciept" in "spec.md"
    Then the page shows "no longer clashes"
    And no dialog is open
    And "spec.md" is now "# Kiosk\n\nIt prints a reciepts.\n\nDogs wait outside.\n"

  @quick
  Scenario: Keeping both of two whole lines puts one under the other, and Ctrl+Z leaves the disk's
    Given I change "Dogs wait outside." to "Dogs" in "spec.md"
    And I have opened the editor with `docedit edit spec.md`
    When the page loses touch with docedit
    And I type "leds" after "Dogs"
    And I change "Dogs" to "Cats" in "spec.md"
    And the page gets back in touch
    And I click "Compare and choose"
    And I tick "Keep both"
    And I click "Save"
    Then "spec.md" soon contains "Dogsleds"
    When I type "!" after "Kiosk"
    And I press the keys "Control+z" 3 times
    Then the editor and "spec.md" read:
      """
      # Kiosk

      It prints a reciept.

      Dogs
      Cats
      """

  @quick
  Scenario: Each tab gets its own draft back, and a closed tab's draft is offered
    Given "spec.md" is read-only
    And I have opened the editor with `docedit edit spec.md`
    When two tabs type " one" after "Kiosk" and " Two." after "outside."
    And I reload the page
    And I reload the other tab
    Then the editor holds "Kiosk one"
    And the other tab holds "outside. Two."
    When I close the other tab
    Then the page shows "1 draft kept"
    When "spec.md" is made writable
    And the save state is "Saved"
    And I click "Restore"
    Then the editor and "spec.md" read:
      """
      # Kiosk one

      It prints a reciept.

      Dogs wait outside. Two.
      """
    And the page does not show "draft kept"

  Scenario: A second tab leaves an open tab's draft alone
    Given "spec.md" is read-only
    And I have opened the editor with `docedit edit spec.md`
    When I type " Cats too." after "outside."
    And the page shows "Your typing is kept as a draft."
    And I open a second tab
    Then the other tab holds "outside.\n"
    When "spec.md" is made writable
    Then the other tab holds "outside. Cats too.\n"

  Scenario: A draft that another browser restores is saved once
    Given "spec.md" is read-only
    And I have opened the editor with `docedit edit spec.md`
    When I type " Cats too." after "outside."
    And the page shows "Your typing is kept as a draft."
    And I open another browser
    And I type " Birds too." after "Cats too." in the other tab
    And "spec.md" is made writable
    Then "spec.md" soon contains "Birds too."
    And the page shows "Another tab has restored this typing"
    And "spec.md" is now "# Kiosk\n\nIt prints a reciept.\n\nDogs wait outside. Cats too. Birds too.\n"

  Scenario: Insert Marker makes none inside a marker or inside code
    Given a file "spec.md":
      """
      A /@puffin: say hello @/ and `some code` here.

      ```
      fenced
      ```

          indented
      """
    And I have opened the editor with `docedit edit spec.md`
    When I put the cursor after "say"
    And I press the keys "Control+Alt+k"
    And I go on typing " twice"
    Then the page shows "A marker cannot hold another."
    When I put the cursor after "`some"
    And I press the keys "Control+Alt+k" 2 times
    And I go on typing "one"
    And I put the cursor after "fenc"
    And I press the keys "Control+Alt+k"
    And I go on typing "two"
    And I put the cursor after "indent"
    And I press the keys "Control+Alt+k"
    And I go on typing "three"
    Then the page shows "A marker inside code is plain text"
    And Process counts 4 markers
    And the editor and "spec.md" read:
      """
      A /@puffin: say hello twice @/ and `some code` /@puffin: one @/ here.

      /@puffin: two @/
      ```
      fenced
      ```

      /@puffin: three @/

          indented
      """

  Scenario: The preview shows footnotes, and a waiting marker as the editor does
    Given a file "spec.md":
      """
      It opens.[^hour] /@puffin: when?
      Reply: Early.
      @/

      [^hour]: At nine.
      """
    And I have opened the editor with `docedit edit spec.md`
    When I click "Preview"
    Then the preview shows the footnote "At nine."
    And a waiting marker has the same colour in the preview as in the editor
