Feature: An audit finds where the docs are untrue
  As a maintainer
  I want the statements that the code contradicts, with evidence that has been checked
  So that I can trust each finding, and fix them in one step

  Background:
    Given a git repository
    And a file "docs/limits.md":
      """
      # Limits

      A call times out after 30 seconds.
      Set `max_retries` to retry it 3 times.
      """
    And "docs/colours.md" says "Buttons are green."
    And "docs/changelog.md" says "The timeout is now 10 seconds."
    And a file "src/client.py":
      """
      MAX_RETRIES = 3
      TIMEOUT_SECONDS = 30
      """
    And I have committed everything
    And I change "= 30" to "= 60" in "src/client.py"

  Scenario: A finding names both places, and no page changes
    Given the model finds that "30 seconds" should be "60 seconds", quoting "TIMEOUT_SECONDS = 60"
    When I run `docedit audit docs --source src`
    Then the exit status is 1
    And the output says "This will take about 1 call"
    And the output says "docs/limits.md:3: The code differs."
    And the output says "src/client.py:2: TIMEOUT_SECONDS = 60"
    And "docs/limits.md" is as I left it
    And the model was told "Buttons are green"
    And the model was not told "now 10 seconds"

  Scenario: A saved audit is applied with no second call
    Given the model finds that "30 seconds" should be "60 seconds", quoting "TIMEOUT_SECONDS = 60"
    When I run `docedit audit docs --source src`
    And I run the command that it suggests
    Then "docs/limits.md" contains "after 60 seconds"
    And the model was called 1 time

  Scenario: The fixes are one edit, with one undo
    Given the model finds that "30 seconds" should be "60 seconds", quoting "TIMEOUT_SECONDS = 60"
    When I run `docedit audit docs --source src --fix --strict`
    Then the exit status is 0
    And "docs/limits.md" contains "after 60 seconds"
    When I run `docedit log docs`
    Then the output says "audit"
    When I run `docedit undo docs`
    Then "docs/limits.md" is as I left it

  Scenario: The fixes can be suggestions, with their reasons
    Given the model finds that "30 seconds" should be "60 seconds", quoting "TIMEOUT_SECONDS = 60"
    When I run `docedit audit docs --source src --suggest`
    Then "docs/limits.md" contains "{~~30~>60~~}{>>The code differs.<<}"

  Scenario Outline: A finding whose evidence is not in the file is marked, and never applied
    Given the model finds that "30 seconds" should be "6 seconds", quoting "<quote>"
    When I run `docedit audit docs --source src --fix`
    Then the exit status is 1
    And the output says "unverified"
    And "docs/limits.md" is as I left it

    Examples:
      | quote               |
      | TIMEOUT_SECONDS = 6 |
      | WAIT = 6            |
      | =                   |

  Scenario: A line that the change removes is evidence too
    Given the model finds that "30 seconds" should be "60 seconds", quoting "-TIMEOUT_SECONDS = 30"
    When I run `docedit audit docs --source . --since HEAD --fix`
    Then the output says "src/client.py:2: TIMEOUT_SECONDS = 30 [removed]"
    And the exit status is 0

  Scenario: A fix that does not fit leaves its finding, and the others are made
    Given the model replies:
      """
      {"changes": [
        {"op": "replace", "file": "docs/limits.md", "find": "30", "content": "60", "reason": "It is 60."},
        {"op": "replace", "file": "src/client.py", "find": "= 3", "content": "= 4", "reason": "The code is wrong."},
        {"op": "comment", "file": "docs/colours.md", "find": "green", "content": "Which green?"}]}
      """
    When I run `docedit audit docs --source src --fix`
    Then "docs/limits.md" contains "after 60 seconds"
    And "docs/colours.md" is as I left it
    And "src/client.py" is as I left it
    And the output says "3 findings, 2 left"
    And the exit status is 1

  Scenario: A change to the code is checked in one call, with only what it bears on
    Given "uv.lock" says "timeout pinned-version"
    And ".env" says "TIMEOUT hunter2"
    And "src/flags.py" says "VERBOSE = True"
    And the model finds nothing
    When I run `docedit audit docs --source . --since HEAD`
    Then the exit status is 0
    And the output says "No findings."
    And the model was called 1 time
    And the model was told "-TIMEOUT_SECONDS = 30"
    And the model was told "+VERBOSE = True"
    And the model was told "after 30 seconds"
    And the model was not told "Buttons are green"
    And the model was not told "now 10 seconds"
    And the model was not told "pinned-version"
    And the model was not told "hunter2"

  Scenario: With no change there is no call
    Given the model finds nothing
    And I have committed everything
    When I run `docedit audit docs --source . --since HEAD`
    Then the exit status is 0
    And the model was called 0 times

  Scenario: A change to the docs is shown beside the guide and the pages like it
    Given "STYLE.md" says "Never write simply."
    And I have committed everything
    And I change "green." to "green. A call simply times out." in "docs/colours.md"
    And the model finds nothing
    When I run `docedit audit docs --since HEAD`
    Then the model was told "+Buttons are green. A call simply times out."
    And the model was told "Never write simply."
    And the model was told "after 30 seconds"

  Scenario Outline: An edit of the changed pages is shown what changed in them
    Given I change "green." to "red." in "docs/colours.md"
    And the model finds nothing
    When I run `docedit process <pages> --since HEAD -i "review what is new"`
    Then the model was told "-Buttons are green."
    And the model was not told "after 30 seconds"

    Examples:
      | pages       |
      | docs        |
      | --with docs |

  Scenario: A finding about the only page need not name it, and its evidence may name a line
    Given the model replies:
      """
      {"changes": [{"op": "replace", "find": "30", "content": "60", "reason": "It is 60.",
                    "evidence": [{"file": "src/client.py:2", "quote": "TIMEOUT_SECONDS = 60"}]}]}
      """
    When I run `docedit audit docs/limits.md --source src --fix`
    Then "docs/limits.md" contains "after 60 seconds"
    And the model was called 1 time

  Scenario: A marker is not carried out
    Given "docs/colours.md" says "Buttons are green. /@puffin: shorten @/"
    And the model finds that "30 seconds" should be "60 seconds", quoting "TIMEOUT_SECONDS = 60"
    When I run `docedit audit docs/colours.md docs/limits.md --source src --fix`
    Then "docs/colours.md" is as I left it
    And "docs/limits.md" contains "after 60 seconds"

  Scenario: The cap stops an audit with what it has
    Given "docs/manual.md" is a long page
    And the model finds that "30 seconds" should be "60 seconds", quoting "TIMEOUT_SECONDS = 60"
    When I run `docedit audit docs --source src --budget 4000 --token-cap 3000 -j 1`
    Then the output says "docs/limits.md:3: The code differs."
    And the output says "went unchecked"
    And the output says "raise --token-cap"
    And the exit status is 1

  Scenario: An unusable reply is not taken for a clean result
    Given the model replies:
      """
      {"changes": [{"op": "replace"
      """
    When I run `docedit audit docs --source src`
    Then the exit status is 1
    And the output does not say "No findings"

  Scenario: A question is not taken for a clean result
    Given the model replies:
      """
      {"type": "questions", "questions": ["Which version do you mean?"]}
      """
    When I run `docedit audit docs --source src`
    Then the exit status is 1
    And the output says "Which version do you mean?"
    And the output does not say "No findings"

  Scenario: The embedded model declines
    When I run `docedit audit docs --source src --model local`
    Then the exit status is 2
    And the output says "Name a stronger --model"

  Scenario: With no model, lint names what the change took out of the code
    Given I change "MAX_RETRIES" to "ATTEMPTS" in "src/client.py"
    And "docs/upgrading.md" says "`max_retries` is now `attempts`."
    When I run `docedit lint --source src --since HEAD`
    Then the output says "docs/limits.md:4:6: error: The code no longer has max_retries, which was in src/client.py"
    And the output says "1 error"

  Scenario: A name that has only moved is still in the code
    Given I change "MAX_RETRIES" to "ATTEMPTS" in "src/client.py"
    And "src/flags.py" says "add('--max-retries')"
    When I run `docedit lint --source src --since HEAD`
    Then the exit status is 0

  Scenario: A piped diff is cut to what bears on the pages, and no call is spent on search terms
    Given "docs/manual.md" is a long page
    And the model finds nothing
    When I pipe the diff of my change, and of a long lock file, through `docedit process --with docs -c - -i "update the docs" --budget 4000`
    Then the model was called 1 time
    And the model was told "+TIMEOUT_SECONDS = 60"
    And the model was told "after 30 seconds"
    And the model was not told "pinned-version"

  Scenario: A review for GitHub suggests within the diff, and touches no file
    Given I change "after 30" to "after 40" in "docs/limits.md"
    And the model replies:
      """
      {"changes": [
        {"op": "replace", "file": "docs/limits.md", "find": "40", "content": "60", "reason": "It is 60."},
        {"op": "replace", "file": "docs/colours.md", "find": "green", "content": "red", "reason": "They are red."}]}
      """
    When I run `docedit audit docs --source . --since HEAD --format github`
    Then the JSON holds:
      """
      {"event": "COMMENT", "comments": [{"path": "docs/limits.md", "line": 3, "side": "RIGHT",
        "body": "It is 60.\n\n```suggestion\nA call times out after 60 seconds.\n```"}]}
      """
    And the output says "`docs/colours.md:1`: They are red."
    And the project has no folder ".docedit"
