Feature: Tiers, patterns and vaults
  Memory comes in three sizes, notices what I repeat, and is shared only among the projects that I group.

  Background:
    Given a file "a.md":
      """
      The colour is red.
      """

  Scenario: I see what a tier costs, and am asked before the large one
    Given I have worked 3 sessions in which the agent ran "make lint"
    When I run `docedit memory load`
    Then the output says "small.md is about"
    And the output says "<!--MANIFEST"
    And the output says "3 sessions wait to be read. Run: docedit memory save"
    When I run `docedit memory load large`
    Then the exit status is 2
    And the output does not say "make lint"
    When I run `docedit memory load large` in a terminal
    And I see "Load it all?" and type "y"
    And the command ends
    Then the output says "Bash make lint"

  Scenario: From the third waiting session on, an edit reminds me once
    Given a file "b.md":
      """
      The door is red.
      """
    And I have worked 1 session in which the agent ran "make lint"
    And the model replaces "is red" with "is red, truly"
    When I run `docedit process a.md b.md -i "say more"`
    Then the output does not say "memory save"
    When I change ", truly" to "" in "a.md"
    And I change ", truly" to "" in "b.md"
    And I run `docedit process a.md b.md -i "say a bit more"`
    Then the output says "docedit memory save" once

  Scenario: One instruction for many files is not a habit
    Given a file "b.md":
      """
      The door is red.
      """
    And a file "c.md":
      """
      The roof is red.
      """
    And the model replaces "is red" with "is blue"
    And I have run `docedit process . -i "paint it blue"`
    When I run `docedit memory patterns`
    Then the output says "No new pattern"

  Scenario: "remember" brings back earlier work
    Given I have worked 1 session in which the agent ran "make lint"
    And the model replaces "red" with "blue"
    When I run `docedit process a.md -i "Remember what we did, and say blue"`
    Then the model was told "Tidy the kiosk 1"
    And the output says "Used memory medium"
    And the output does not say "Tidy the kiosk 1"

  Scenario: A save sums sessions up, and ends with the patterns
    Given I have worked 3 sessions in which the agent ran "make lint && make test"
    And the model sums each session up as "The kiosk prints receipts" about "Receipt Printer"
    When I run `docedit memory save` in a terminal
    And I see "Go ahead?" and type "y"
    And I see "(3 sessions processed)"
    And I see "Status: The kiosk prints receipts"
    And I see "Patterns Detected: 3 new"
    And I see "Apply?" and type "7"
    And I see "There is no pattern 7"
    And I see "Apply?" and type "1, d2"
    And the command ends
    Then ".docedit/memory/small.md" contains "The usual order of steps: `make lint` → `make test`"
    And ".docedit/memory/small.md" contains "recent: [receipt-printer]"
    And ".docedit/memory/inbox.md" does not contain "NEEDS_PROCESSING"
    And ".docedit/memory/medium.md" contains "`make lint` (3x): dismissed for good"
    When I run `docedit memory patterns --json`
    Then the JSON holds:
      """
      {"number": 1, "kind": "command", "subject": "`make test`", "count": 3}
      """
    And the model was called 3 times

  Scenario: Without a terminal, patterns wait for my answer
    Given I have worked 3 sessions in which the agent ran "make lint"
    And the model sums each session up as "Linted" about "lint"
    When I run `docedit memory save --yes`
    Then the output says "docedit memory patterns --answer"
    And the output does not say "Saved memory"
    When I run `docedit memory patterns --answer y`
    Then the output says "Saved memory 1 under workflow"

  Scenario: A promoted fact serves its vault, and no other
    Given the projects "api" and "site" in the vault "Work", and "novel" in the vault "personal"
    And the model replaces "red" with "blue"
    When I run `docedit memory add "Use Welsh spelling"` in the project "api"
    And I run `docedit memory add "Avoid jargon"` in the project "api"
    And I run `docedit memory promote 1` in the project "api"
    And I run `docedit process site/a.md -i "say blue"`
    Then the model was told "Use Welsh spelling"
    And the model was not told "jargon"
    And the output says "Used memory work:1"
    And "site/.docedit/memory/small.md" contains "Vault: work"
    When I run `docedit process novel/a.md -i "ultra remember the spelling"`
    Then the model was not told "Welsh"
    When I run `docedit memory show work:1` in the project "novel"
    Then the exit status is 2
    When I run `docedit memory status --all`
    Then the output says "Vault work: 1 shared fact"
    And the output says "novel: 0 facts, 1 session"

  Scenario: I forget a shared fact, and am told of its copy
    Given the projects "api" and "site" in the vault "work", and "novel" in the vault "personal"
    When I run `docedit memory add "Use Welsh spelling"` in the project "api"
    And I run `docedit memory promote 1` in the project "api"
    And I run `docedit memory forget 1` in the project "api"
    Then the output says "docedit memory forget work:1"
    When I run `docedit memory search welsh` in the project "site"
    Then the output says "work:1"
    When I run `docedit memory forget work:1` in the project "site"
    And I run `docedit memory load` in the project "api"
    Then the output does not say "Welsh"

  Scenario: A project outside any vault has nothing to promote to
    Given I have run `docedit memory add "Avoid jargon"`
    When I run `docedit memory promote 1`
    Then the output says "docedit memory init --vault NAME"
    When I run `docedit memory init --vault ../work`
    Then the exit status is 2
