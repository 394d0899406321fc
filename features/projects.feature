Feature: References, settings and folders

  Background:
    Given a file "notes/api.md":
      """
      # Paging

      Pages hold 50 items.

      # Error codes

      Code 7 means a jam.
      """
    And the model replaces "old" with "new"

  Scenario: An instruction names a section of another file
    Given a file "spec.md":
      """
      old /@puffin: follow @notes/api.md#error-codes, as @maria said @/
      """
    When I run `docedit process spec.md`
    Then the model was told "Code 7 means a jam."
    And the model was not told "Pages hold"
    And the output says "Also sent: notes/api.md#error-codes"

  Scenario Outline: A private file is refused, with the reason
    Given a project "app" with a hidden file, an ignored file and a link that leads out
    And a file "app/spec.md":
      """
      old /@puffin: use @<name> @/
      """
    When I run `docedit process app/spec.md`
    Then the exit status is 1
    And the output says "<reason>"
    And the model was called 0 times

    Examples:
      | name            | reason              |
      | .env            | hidden              |
      | ignored.md      | ignored by git      |
      | link.md         | outside the project |
      | ../notes/api.md | outside the project |
      | missing.md      | is not a file       |

  Scenario: A project names standing context
    Given a file ".docedit/config.toml":
      """
      context = ["notes/api.md"]
      """
    And a file "spec.md":
      """
      old /@puffin: update @/
      """
    When I run `docedit process spec.md`
    Then the model was told "Pages hold 50 items."
    When I run `docedit config --json`
    Then the JSON holds:
      """
      {"context": {"origin": "project file"}, "model": {"origin": "environment"}, "budget": {"value": 32000}}
      """

  Scenario: A mistyped setting is an error that suggests the right one
    Given a file ".docedit/config.toml":
      """
      budgte = 5
      """
    When I run `docedit config`
    Then the exit status is 2
    And the output says "Did you mean budget?"

  Scenario: A folder run carries on past a failure, and says so
    Given a file "docs/good.md":
      """
      old /@puffin: update @/
      """
    And a file "docs/bad.md":
      """
      old /@puffin: update
      """
    And a file "docs/draft.md":
      """
      old /@puffin: update @/
      """
    And a file ".gitignore":
      """
      draft.md
      """
    When I run `docedit process .`
    Then the exit status is 1
    And "docs/good.md" contains "new"
    And "docs/draft.md" is as I left it
    And the output says "3 files:"
    And the output says "failed: docs/bad.md"

  Scenario: Files are worked on side by side
    Given 8 files with a marker, and a model that answers only once all have asked
    When I run `docedit process many --jobs 8`
    Then the output says "8 files: 8 done"

  Scenario: Ctrl-C in a folder run leaves each file whole
    Given 4 files with a marker, and a model that never answers
    When I interrupt `docedit process many --jobs 2` during the calls
    Then the exit status is 130
    And the output says "4 not finished"
    And "many/0.md" is as I left it

  Scenario Outline: As a filter for my editor, it always gives the text back
    When I pipe "<text>" through `docedit process -`
    Then the exit status is <status>
    And standard output is exactly "<result>"

    Examples:
      | text                       | result                 | status |
      | old /@puffin: a @/\x0d\x0a | new\x0d\x0a            | 0      |
      | no markers                 | no markers             | 0      |
      | x /@puffin: a @/           | x /@puffin: a @/       | 1      |
      | caf\xe9 /@puffin: a @/     | caf\xe9 /@puffin: a @/ | 1      |
