Feature: Memory
  I say a thing once. With my approval it is remembered, and later edits use it.

  Background:
    Given a file "a.md":
      """
      The colour is red. /@puffin: say blue. We always use British spelling. @/
      """
    And a file "b.md":
      """
      The door is red. /@puffin: say blue @/
      """

  Scenario: A preference in one document reaches another, once I approve it
    Given the model replaces "red" with "blue"
    And the model then proposes "Use British spelling" from my words "We always use British spelling"
    And the model then replaces "red" with "blue"
    And I have run `docedit process a.md`
    When I run `docedit memory save` in a terminal
    And I see "in 1 call"
    And I see "Go ahead?" and type "y"
    And I see "tokens in"
    And I see "Save memory 1? [y/n/a]" and type "y"
    And the command ends
    And I run `docedit process b.md`
    Then the model was told "Use British spelling"
    And the output says "Used memory 1"

  Scenario: Without a terminal a proposal waits, and is not used
    Given the model edits, and proposes "Use British spelling" from my words "We always use British spelling"
    And I have run `docedit process a.md`
    When I run `docedit memory review`
    Then the output says "Nothing was kept yet"
    When I run `docedit process b.md`
    Then the model was not told "British"

  Scenario: What I rejected does not return
    Given the model edits, and proposes "Use British spelling" from my words "We always use British spelling"
    And the model then proposes "Spell the British way" from my words "always use British spelling"
    And I have run `docedit process a.md`
    When I run `docedit memory review` in a terminal
    And I see "Save memory 1? [y/n/a]" and type "n"
    And the command ends
    And I run `docedit memory save --yes`
    Then the output says "0 proposals"
    And the output does not say "Saved"

  Scenario: A session stays in the inbox until a model has read it, and is read once
    Given the model replaces "red" with "blue"
    And the model then says "I cannot help"
    And the model then proposes "Use British spelling" from my words "We always use British spelling"
    And I have run `docedit process a.md`
    When I run `docedit memory save --yes`
    Then the exit status is 1
    And the output says "still waits"
    When I run `docedit memory save --yes`
    And I run `docedit memory save --yes`
    Then the output says "No session is waiting"
    And the model was called 3 times

  Scenario: An interrupted save loses nothing
    Given the model replaces "red" with "blue"
    And I have run `docedit process a.md`
    When I interrupt `docedit memory save` while the model reads
    Then the exit status is 130
    When I run `docedit memory save --yes`
    Then the output says "Sending 1 session"

  Scenario: I change my mind
    Given the model replaces "red" with "blue"
    And I have run `docedit memory add "Use American spelling"`
    When I run `docedit memory add "Use [canadian] spelling"` in a terminal
    And I see "│ Use [canadian] spelling"
    And I see "keep the [o]ld?" and type "n"
    And the command ends
    And I run `docedit process b.md`
    Then the model was told "[canadian] spelling"
    And the model was not told "American"
    When I run `docedit memory show 1`
    Then the output says "superseded by: 2"

  Scenario: A correction is kept, and what it replaced can come back
    Given I have run `docedit memory add "Sharing is opt-in"`
    When I run `docedit memory add "Sharing is opt-out"`
    Then the output says "Saved memory 2"
    And the output says "These may contradict each other"
    When I run `docedit memory conflicts --keep new`
    And I run `docedit memory forget 2`
    Then the output says "docedit memory restore 1"
    When I run `docedit memory restore 1`
    And I run `docedit memory list`
    Then the output says "Sharing is opt-in"

  Scenario: Every fact that fits is sent, and I am told when some do not
    Given I have run `docedit memory add "Our readers are pilots"`
    And I have run `docedit memory add "Parcels leave the depot at noon, except in the week of the stocktake"`
    And the model replaces "red" with "blue"
    When I run `docedit process b.md --dry-run`
    Then the model was told "pilots"
    And the model was told "stocktake"
    When I save ".docedit/config.toml":
      """
      memory_budget = 15
      """
    And I run `docedit process b.md`
    Then the output says "Used memory 1"
    And the output says "Memory left out 1 fact"

  Scenario: What I said on a file holds there while it awaits my approval
    Given the model edits, and proposes "Use British spelling" from my words "We always use British spelling"
    And the model then replaces "blue" with "grey"
    And I have run `docedit process a.md`
    When I run `docedit process a.md -i "darken it"`
    Then the model was told "Use British spelling"
    And the output says "Applied to this file while awaiting your approval"

  Scenario: A run over a folder is one session, and I can decline to pay for reading it
    Given the model replaces "red" with "blue"
    And I have run `docedit process .`
    When I run `docedit memory save` in a terminal
    And I see "Sending 1 session"
    And I see "in 1 call"
    And I see "Go ahead?" and type "n"
    And the command ends
    Then the output says "Nothing was sent"
    And the model was called 2 times

  Scenario: Forgetting offers to take the words out of the transcripts, and names other places
    Given the model replaces "red" with "blue"
    And I have run `docedit process a.md`
    And I have run `docedit memory add "We always use British spelling"`
    When I run `docedit memory forget 1` in a terminal
    And I see "history.db"
    And I see "Erase these from the transcripts too?" and type "y"
    And the command ends
    Then ".docedit/memory/large.md" does not contain "British"
    And ".docedit/memory/large.md" contains "say blue"

  Scenario: I forget one memory and clear a category
    Given I have run `docedit memory add "Ana owns billing" --category team --tag people`
    And I have run `docedit memory add "Avoid jargon"`
    When I run `docedit memory list --tag People --json`
    Then the JSON holds:
      """
      {"id": "1", "text": "Ana owns billing", "category": "team"}
      """
    When I run `docedit memory clear team`
    Then the exit status is 2
    When I run `docedit memory clear team --yes`
    And I run `docedit memory forget 2`
    And I run `docedit memory search billing jargon --deep`
    Then the output says "Nothing found"

  Scenario: I correct a memory in my editor
    Given I have run `docedit memory add "Ana owns billing"`
    And my editor turns "Ana" into "Bo"
    When I run `docedit memory edit 1` in a terminal
    And the command ends
    Then ".docedit/memory/categories/general.md" contains "Bo owns billing"

  Scenario: A broken item is named, and upkeep can be previewed
    Given a file ".docedit/memory/items/001-broken.md":
      """
      No front matter
      """
    When I run `docedit memory maintain full --dry-run`
    Then the output says "001-broken.md: it does not start with front matter"
    And the output says "Would reindex"

  Scenario: A fault in memory does not fail my edit
    Given a file ".docedit/memory/state.db":
      """
      This is not a database, whatever its name says.
      """
    And the model replaces "red" with "blue"
    When I run `docedit process b.md`
    Then the exit status is 0
    And the output says "Memory was skipped"

  Scenario: I switch memory off
    Given I have run `docedit memory add "Use Welsh spelling"`
    And a file ".docedit/config.toml":
      """
      memory = false
      """
    And the model replaces "red" with "blue"
    When I run `docedit process b.md`
    Then the model was not told "Welsh"
    When I run `docedit memory status --json`
    Then the JSON holds:
      """
      {"enabled": false, "items": 1, "sessions": 0}
      """
