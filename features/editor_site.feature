Feature: Keeping a site in order from the editor page

  Background:
    Given a file "mkdocs.yml":
      """
      site_name: Kiosk
      nav:
        - index.md
        - Setup: guide/setup.md
      plugins:
        - redirects:
            redirect_maps:
              start.md: index.md
      """
    And a file "docs/index.md":
      """
      # Kiosk

      See [the setup][setup], ![plan](plan.svg) and <https://example.com/kiosk>.

      Or read [more](https://example.com/more).

      [setup]: guide/setup.md#usage
      """
    And a file "docs/guide/setup.md":
      """
      # Setup

      ## Usage

      Scan the card.
      """
    And an image "docs/plan.svg"

  @quick
  Scenario: To do lists what lint finds, and makes the fix that I choose
    Given "docs/index.md" is saved as "# Kiosk\n\nSee [usage](guide/setup.md#usgae).\n"
    And I have opened the editor with `docedit edit docs/index.md`
    When I press the keys "Control+Shift+m"
    And the focus is on "usgae"
    Then axe-core finds nothing serious
    When I tab to "Write guide/setup.md#usage" and press Enter
    Then the editor holds "(guide/setup.md#usage)"
    And the page does not show "usgae"
    When I press the keys "Control+Alt+z"
    Then the editor holds "#usgae"

  Scenario: I move a folder from the tree, and see the navigation and the redirect
    Given I have opened the editor with `docedit edit docs/guide/setup.md`
    When the tree lists "setup.md"
    And I press the keys "Control+Shift+e"
    And I press the keys "ArrowLeft"
    And I press the keys "Shift+F2"
    And I type "docs/use\n" at a typist's pace
    Then the page shows "Menu entry in mkdocs.yml"
    And the page shows "Redirect in mkdocs.yml"
    And axe-core finds nothing serious
    And "mkdocs.yml" contains "Setup: use/setup.md"
    When I tab to "Done" and press Enter
    Then the cursor is on line 1 of "docs/use/setup.md"

  Scenario: I move an image from the tree, and take it back
    Given I have opened the editor with `docedit edit docs/index.md`
    When the tree lists "plan.svg"
    And I press the keys "Control+Shift+e"
    And I press the keys "End"
    And I press the keys "Shift+F2"
    And I type "docs/img/\n" at a typist's pace
    Then the editor holds "(img/plan.svg)"
    When I tab to "Undo" and press Enter
    Then the editor holds "(plan.svg)"
    And there is no file "docs/img/plan.svg"

  Scenario: With the mouse, I look at an image and move it from its row
    Given I have opened the editor with `docedit edit docs/index.md`
    When I choose "plan.svg" in the tree
    Then the image "docs/plan.svg" is 40 pixels wide
    When I press the keys "Escape"
    And I click "Move docs/plan.svg"
    And I type "docs/map.svg\n" at a typist's pace
    Then the editor holds "(map.svg)"

  Scenario: An audit states its cost, and each finding opens beside its evidence
    Given "src/card.py" is saved as "SCAN = 'badge'\n"
    And the model replies:
      """
      {"changes": [{"op": "replace", "file": "docs/guide/setup.md", "find": "card", "content": "badge",
                    "reason": "It scans a badge.", "evidence": [{"file": "src/card.py", "quote": "SCAN = 'badge'"}]},
                   {"op": "replace", "file": "docs/index.md", "find": "Or read", "content": "Never read",
                    "reason": "It is made up.", "evidence": [{"file": "src/card.py", "quote": "READ = False"}]},
                   {"op": "replace", "file": "docs/index.md", "find": "# Kiosk", "content": "# Booth",
                    "reason": "A better name."}]}
      """
    And I have opened the editor with `docedit edit docs/index.md`
    When I press the keys "Control+Alt+u"
    And I type "src\n" at a typist's pace
    Then the page shows "This will take about 1 call"
    And the model was called 0 times
    When I tab to "Run" and press Enter
    Then the page shows "3 findings"
    And the page shows "no fix It is made up."
    When I tab to "It scans a badge." and press Enter
    Then the cursor is on line 5 of "docs/guide/setup.md"
    And the evidence in place reads "src/card.py:1SCAN = 'badge'"
    And axe-core finds nothing serious
    When I press the keys "Alt+Enter"
    And the page shows "accepted It scans a badge."
    And I tab to "A better name." and press Enter
    And the cursor is on line 1 of "docs/index.md"
    And the page shows "1 proposed change to review"
    And I press the keys "Alt+Shift+Enter"
    Then "docs/guide/setup.md" soon contains "Scan the badge."
    And the page shows "rejected A better name."
    And "docs/index.md" is as I left it

  Scenario: A refused move says why in the page's own names
    Given I have opened the editor with `docedit edit docs/guide/setup.md`
    When I press the keys "Shift+F2"
    And I type "docs/index.md\n" at a typist's pace
    Then the page shows "docs/index.md exists already"
    And the page does not show "/docs/index.md"
    And the page does not show "Change 1"

  Scenario: Back, the recent files and a restart all lead to a moved page
    Given I have opened the editor with `docedit edit docs/guide/setup.md`
    When I open the file "docs/index.md"
    And I run `docedit move docs/guide/setup.md docs/start-here.md`
    And I go back
    Then the cursor is on line 1 of "docs/start-here.md"
    When I open the file "docs/index.md"
    And I press the keys "Control+o"
    Then the page shows "start-here.md recent"
    And the page does not show "docs/guide/setup.md recent"
    When I stop docedit
    And I open the editor with `docedit edit docs/guide/setup.md`
    Then the cursor is on line 1 of "docs/start-here.md"

  Scenario: I follow a reference link and a link to another site, and a reload keeps my line
    Given I have opened the editor with `docedit edit docs/index.md`
    When I put the cursor after "[mo"
    Then following the link at the cursor opens "https://example.com/more" in a new tab
    When I put the cursor after "[the se"
    And I press the keys "Control+Alt+Enter"
    And the cursor is on line 3 of "docs/guide/setup.md"
    And I put the cursor after "Scan"
    And I reload the page
    Then the cursor is on line 5 of "docs/guide/setup.md"

  Scenario: The tree follows files that come and go on disk
    Given I have opened the editor with `docedit edit docs/index.md`
    When the tree lists "plan.svg"
    And "docs/news.md" is saved as "News\n"
    And "docs/plan.svg" is deleted
    Then the tree lists "news.md"
    And the tree does not list "plan.svg"

  Scenario Outline: The preview finds an image where the site does
    Given "site/<sign>" is saved as "{}"
    And an image "site/<image>"
    And "site/docs/page.md" is saved as "<written>\n"
    And I have opened the editor with `docedit edit site/docs/page.md`
    When I press the keys "Control+e"
    Then the preview shows the image "a b.svg"

    Examples:
      | sign                 | image              | written                     |
      | .obsidian/app.json   | files/a b.svg      | ![[a b.svg]]                |
      | docusaurus.config.js | static/img/a b.svg | ![a b.svg](/img/a%20b.svg) |

  Scenario: An answer's link opens its page, and a citation finds its quote after I have typed
    Given the model replies:
      """
      {"answer": "See [the usage](docs/guide/setup.md#usage).",
       "citations": [{"file": "docs/guide/setup.md", "line": 5, "quote": "Scan the card."}]}
      """
    And I have opened the editor with `docedit edit docs/index.md`
    When I press the keys "Control+Alt+a"
    And I type "How?\n" at a typist's pace
    And I follow the link "the usage"
    And the cursor is on line 3 of "docs/guide/setup.md"
    And I type "Typed.\n\n" at a typist's pace
    And I go to "Scan the card" in the list
    Then the cursor is on line 7 of "docs/guide/setup.md"
