Feature: The right fact reaches the model
  What I said last wins, what I turned down stays away, and a stranger's word is not passed off as mine.

  Background:
    Given a file "a.md":
      """
      The colour is red. /@puffin: say blue. From now on the refund window is 14 days. @/
      """
    And a file "b.md":
      """
      The door is red. /@puffin: say blue @/
      """
    And I have run `docedit memory add "The refund window is 30 days"`

  Scenario: The fact that I edited last is the new one
    Given I have run `docedit memory add "The refund window is 14 days"`
    And my editor turns "30" into "60"
    And the model replaces "red" with "blue"
    When I run `docedit memory edit 1` in a terminal
    And I see "New: memory 1"
    And I see "keep the [o]ld?" and type "n"
    And the command ends
    And I run `docedit process b.md`
    Then the model was told "60 days"
    And the model was not told "14 days"

  Scenario: A correction that awaits my approval goes with the fact that it corrects
    Given the model edits, and proposes "The refund window is 14 days" from my words "the refund window is 14 days"
    And the model then replaces "red" with "blue"
    And I have run `docedit process a.md`
    When I run `docedit process b.md`
    Then the model was told "wins where they disagree: The refund window is 14 days"
    And the output says "Memory 1 went with your correction of it"

  Scenario: What I said in an edit that I undid no longer holds
    Given the model edits, and proposes "Refunds take a fortnight" from my words "the refund window is 14 days"
    And the model then replaces "red" with "blue"
    And I have run `docedit process a.md`
    And I have run `docedit undo a.md`
    When I run `docedit memory review`
    Then the output says "You undid or rejected the edit in which you said this"
    When I run `docedit process a.md`
    Then the model was not told "fortnight"

  Scenario: A clone's facts are used, but not as mine, and my sessions stay out of its commits
    Given a file ".docedit/memory/items/007-spelling.md":
      """
      ---
      source: user-told
      ---
      Use Welsh spelling
      """
    And a file ".docedit/.gitignore":
      """
      !history.db
      """
    And the repository tracks ".docedit/.gitignore .docedit/memory/items"
    And the model replaces "red" with "blue"
    When I run `docedit process b.md`
    Then the model was told "7: Unreviewed, from the repository: Use Welsh spelling"
    And the model was told "1: The refund window is 30 days"
    And git would add nothing private

  Scenario: I erase what states a forgotten fact, and keep what only seems to
    Given the model replaces "red" with "blue"
    And the model then replaces "blue" with "grey"
    And I have run `docedit process a.md`
    And I have run `docedit process a.md -i "Say that 14 days is the window for a refund"`
    And I have run `docedit memory add "The refund window is 14 days"`
    When I run `docedit memory forget 2` in a terminal
    And I see "Erase these from the transcripts too?" and type "y"
    And I see "This only seems to say the same. Erase it?" and type "n"
    And the command ends
    Then ".docedit/memory/large.md" does not contain "From now on"
    And ".docedit/memory/large.md" contains "window for a refund"

  Scenario: A password that I let slip is in no file of the memory
    Given the model replaces "red" with "blue"
    And I have run `docedit process b.md -i "Say blue. By the way, marmalade is the admin password."`
    When I run `docedit memory add "Log in with admin / marmalade"`
    Then the output says "A secret in it was hidden"
    And no file of the memory holds "marmalade"
