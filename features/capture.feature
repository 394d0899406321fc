Feature: Importing sessions from other tools
  What I told a coding agent becomes part of the project's memory, without a model call.

  Scenario: Import from Claude Code's usual folder, then only what is new
    Given I told Claude Code here "Invoices are numbered per year"
    When I run `docedit memory import`
    Then the output says "Imported 1 session, 2 messages"
    When I run `docedit memory search --deep invoices`
    Then the output says "numbered per year"
    And ".docedit/memory/inbox.md" contains "NEEDS_PROCESSING"
    When I run `docedit memory import`
    Then the output says "Nothing new to import."

  Scenario: Bad lines are skipped and counted
    Given Claude Code keeps its files in a folder of my choice
    And I told Claude Code here "Invoices are numbered per year"
    And the transcript has a damaged line
    When I run `docedit memory import --json`
    Then the exit status is 0
    And the JSON holds:
      """
      {"type": "import", "sessions": 1, "messages": 2, "bad_lines": 1, "unsorted": 0}
      """

  Scenario: An unclear session waits until I place it
    Given I told Claude Code elsewhere "Plan the holiday"
    When I run `docedit memory import`
    Then the output says "1 session unsorted"
    And the output says "docedit memory sort"
    When I run `docedit memory sort`
    Then the output says "first  2026-03-02  Plan the holiday"
    When I run `docedit memory sort first`
    Then the exit status is 2
    When I run `docedit memory sort first --here`
    Then ".docedit/memory/large.md" contains "Plan the holiday"

  Scenario: I discard what I do not want
    Given I told Claude Code elsewhere "Plan the holiday"
    And I have run `docedit memory import`
    When I run `docedit memory sort --all --discard`
    Then the output says "Discarded 1 session."
    When I run `docedit memory sort`
    Then the output says "No session is unsorted."

  Scenario: A new keyword makes a waiting session clear
    Given I told Claude Code elsewhere "Plan the holiday"
    And I have run `docedit memory import`
    And I have run `docedit memory init --keyword holiday`
    When I run `docedit memory import`
    Then ".docedit/memory/large.md" contains "Plan the holiday"

  Scenario: Everything goes into this project when I say so
    Given I told Claude Code elsewhere "Plan the holiday"
    When I run `docedit memory import --here`
    Then ".docedit/memory/large.md" contains "Plan the holiday"

  Scenario: An unattended import is silent, and makes no project of its folder
    When I run `docedit memory import --quiet`
    Then it succeeds without a word
    Given I told Claude Code here "Invoices are numbered per year"
    When I run `docedit memory import --quiet`
    Then it succeeds without a word
    When I run `docedit memory sort`
    Then the output says "Invoices are numbered per year"

  Scenario: The facts that I approved in co-cli are kept, and stay forgotten once I forget them
    Given a file ".co-cli/knowledge/memories/004-commas.md":
      """
      ---
      id: 4
      tags: [preference]
      ---
      Use the serial comma
      """
    When I run `docedit memory import .co-cli`
    Then the output says "Imported 1 fact"
    Given I have run `docedit memory forget 1`
    And I have run `docedit memory import .co-cli`
    When I run `docedit memory list`
    Then the output does not say "serial comma"

  Scenario: A wrong path is named
    When I run `docedit memory import nowhere`
    Then the exit status is 1
    And the output says "nowhere does not exist"
