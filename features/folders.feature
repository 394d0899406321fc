Feature: A run over a folder

  Background:
    Given a file "docs/a.md":
      """
      The old door. /@puffin: update @/
      """
    And a file "docs/guide/b.md":
      """
      The old wall. /@puffin: update @/
      """
    And a file "docs/plain.md":
      """
      Nothing here.
      """
    And the model replaces "old" with "new"

  Scenario: One undo takes back the latest run, and no earlier one
    Given I have run `docedit process docs`
    And the model then replaces "The" with "A"
    And I have run `docedit process docs/a.md docs/guide/b.md -i "be vague"`
    And I change "wall." to "wall. Typed." in "docs/guide/b.md"
    When I run `docedit undo docs`
    Then "docs/a.md" contains "The new door."
    And "docs/guide/b.md" contains "The new wall. Typed."
    When I run `docedit undo docs`
    Then "docs/a.md" is as I left it
    And "docs/guide/b.md" contains "The old wall."
    When I run `docedit redo docs`
    Then "docs/a.md" contains "The new door."
    And "docs/guide/b.md" contains "The new wall."

  Scenario: Undoing one file leaves the rest of its run
    Given I have run `docedit process docs`
    When I run `docedit undo docs/a.md`
    Then "docs/a.md" is as I left it
    And "docs/guide/b.md" contains "The new wall."
    When I run `docedit log docs`
    Then the output says "undone         docs/a.md: update"
    And the output says "applied        docs/guide/b.md: update"
    When I run `docedit undo docs`
    Then "docs/guide/b.md" is as I left it

  Scenario: If I have typed over one file's edit, undoing the folder changes no file
    Given I have run `docedit process docs`
    And I change "new" to "red" in "docs/guide/b.md"
    When I run `docedit undo docs`
    Then the exit status is 1
    And the output says "docs/guide/b.md"
    And "docs/a.md" contains "The new door."
    When I run `docedit undo docs --partial`
    Then the exit status is 0
    And the output says "stays"
    And "docs/a.md" is as I left it
    And "docs/guide/b.md" is as I left it

  Scenario: A file that I have removed since does not hold up the undo of its folder
    Given I have run `docedit process docs`
    And I have run `rm docs/guide/b.md`
    When I run `docedit undo docs`
    Then "docs/a.md" is as I left it
    When I run `docedit redo docs`
    Then "docs/a.md" contains "The new door."

  Scenario: A renamed folder keeps its history
    Given I have run `docedit process docs`
    And I have run `mv docs manual`
    When I run `docedit undo manual`
    Then "manual/a.md" contains "The old door."
    And "manual/guide/b.md" contains "The old wall."

  Scenario: A pipe cannot be named after a folder
    When I pipe "x /@puffin: a @/\n" through `docedit process - --stdin-filename docs`
    Then the exit status is 2
    And standard output is exactly "x /@puffin: a @/\n"

  Scenario: The tally names the files that changed, and is quiet about the rest
    Given the model finds nothing to do in files without "The old"
    When I run `docedit process docs -i "say new for old"`
    Then the output says "3 files: 2 done, 1 nothing to do"
    And the output says "done: docs/a.md"
    And the output says "done: docs/guide/b.md"
    And the output says "docedit undo docs"
    And the output does not say "plain.md"
    And the output does not say "declined"

  Scenario: The model is told the document's path in the project
    When I run `docedit process docs/guide/b.md`
    Then the model was told "DOCUMENT "docs/guide/b.md""
    And the model was told "the only file that you can change"

  Scenario: A named pipe has its file's history, and leaves the file to my editor
    When I pipe "An old roof. /@puffin: update @/\n" through `docedit process - --stdin-filename docs/a.md`
    Then standard output is exactly "An new roof.\n"
    And the model was told "DOCUMENT "docs/a.md""
    And "docs/a.md" is as I left it
    When I save "docs/a.md":
      """
      An new roof.
      """
    And I run `docedit undo docs/a.md`
    Then "docs/a.md" contains "An old roof. /@puffin: update @/"

  Scenario: An editor that takes both streams for text gets no message in its buffer
    When I pipe "x /@puffin: a @/\n" through `sh -c "docedit process - 2>&1"`
    Then the exit status is 1
    And standard output is exactly "x /@puffin: a @/\n"

  Scenario: The message that my editor did not get is in the log
    When I pipe "x /@puffin: a @/\n" through `sh -c "docedit process - --model anthropic:x 2>&1"`
    Then standard output is exactly "x /@puffin: a @/\n"
    And the pipe's log says "Set ANTHROPIC_API_KEY"

  Scenario: A log that cannot be written puts no message in my buffer
    Given the pipe's log cannot be written
    When I pipe "x /@puffin: a @/\n" through `sh -c "docedit process - --model anthropic:x 2>&1"`
    Then standard output is exactly "x /@puffin: a @/\n"

  Scenario: The pipe tells me why a marker was declined
    Given the model finds nothing to do in files without "The old"
    When I pipe "x /@puffin: a @/\n" through `docedit process -`
    Then standard output is exactly "x /@puffin: a @/\n"
    And the output says "Nothing of the kind is here."
