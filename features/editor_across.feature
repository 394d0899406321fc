Feature: Working across a folder in the editor page

  Background:
    Given a file "docs/guide.md":
      """
      # Guide

      ## Limits

      Uploads stop at ten files, or 50 MB.
      """
    And a file "docs/faq.md":
      """
      # FAQ

      Why only ten files? See [the limits](guide.md#limits).
      """
    And a file "docs/news.md":
      """
      Now with ten files.
      """

  @quick
  Scenario: An instruction over the folder shows its cost, is reviewed file by file, and is undone as one
    Given the model replies:
      """
      {"changes": [{"op": "replace", "file": "docs/guide.md", "find": "ten files, or 50 MB", "content": "nine files"},
                   {"op": "replace", "file": "docs/faq.md", "find": "ten", "content": "nine"},
                   {"op": "replace", "file": "docs/news.md", "find": "ten", "content": "nine"}]}
      """
    And I have opened the editor with `docedit edit docs/guide.md`
    When I press the keys "Control+Alt+o"
    And I go on typing "allow nine files\n"
    Then the page shows "about 1 call, and send about"
    And the model was called 0 times
    When I click "Run"
    Then the review of "docs/guide.md" warns of "50"
    And "docs/faq.md" is as I left it
    When I reload the page
    And I click "Show"
    And I tick the box "Write docs/news.md"
    And I click "Apply"
    Then the editor holds "nine files."
    And "docs/faq.md" contains "nine"
    And "docs/news.md" is as I left it
    And the page shows "partly done"
    And the page does not show "The call over the folder"
    When I click "Undo AI"
    Then the editor holds "ten files"
    And "docs/faq.md" is as I left it

  Scenario: I cancel an instruction over the folder, and its words are kept
    Given the model is silent
    And I have opened the editor with `docedit edit docs/guide.md`
    When I click "Instruct the folder"
    And I go on typing "allow nine files\n"
    And I click "Run"
    And the page does not show "This will take"
    And I click "Cancel"
    Then the field "Instruction" holds "allow nine files"
    And the page shows "Cancelled."
    And "docs/guide.md" is as I left it

  @quick
  Scenario: I ask, and follow a citation
    Given the model replies:
      """
      {"answer": "Ten (docs/guide.md:5).",
       "citations": [{"file": "docs/guide.md", "line": 5, "quote": "stop at ten files"},
                     {"file": "docs/news.md", "line": 1, "quote": "at most eleven"}]}
      """
    And I have opened the editor with `docedit edit docs/faq.md`
    When I press the keys "Control+Alt+a"
    And I go on typing "How many files?\n"
    Then the page shows "Ten (docs/guide.md:5)."
    And the page shows "Unverified"
    When I go to "stop at ten files" in the list
    Then the cursor is on line 5 of "docs/guide.md"

  Scenario: A question that fails says why
    Given the model's server says "No such model" with status 404
    And I have opened the editor with `docedit edit docs/faq.md`
    When I click "Ask"
    And I go on typing "How many files?\n"
    Then the page shows "No such model"

  @quick
  Scenario: Renaming a heading and moving its page take the links along, and Undo AI brings the page back
    Given I have opened the editor with `docedit edit docs/guide.md`
    When I put the cursor after "Uploads"
    And I press the keys "F2"
    And I fill in "Heading" with "Quotas"
    And I click "Rename"
    Then the editor holds "## Quotas"
    And the page shows "1 link in 1 file followed."
    When I press the keys "Shift+F2"
    And I go on typing "docs/use/\n"
    Then the cursor is on line 5 of "docs/use/guide.md"
    And "docs/faq.md" contains "(use/guide.md#quotas)"
    When I click "Undo AI"
    Then the cursor is on line 5 of "docs/guide.md"
    And "docs/faq.md" contains "(guide.md#quotas)"
