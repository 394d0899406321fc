@quick
Feature: Hostile text in the editor page

  Scenario: Script in a document or a reply stays text, and nothing remote is loaded
    Given another server that counts its visitors
    And a document full of script and of that server's addresses
    And the model answers, asks and edits with the same
    And a browser that ignores the content security policy
    And I have opened the editor with `docedit edit spec.md`
    When I click "Preview"
    And I click "Process"
    And the page shows "1 change to review"
    And the page shows "(remote, not loaded)"
    And I click "Raw reply"
    And the page shows "Raw reply of entry 1"
    Then the page holds nothing that could run or load
    And the other server had no visitor

  Scenario: The policy stops markup that gets past the sanitiser
    Given another server that counts its visitors
    And I have opened the editor with `docedit edit`
    Then a handler and an image of that server, put straight into the page, are both blocked
    And the other server had no visitor
