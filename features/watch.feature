Feature: Processing on save

  Background:
    Given a file "docs/spec.md":
      """
      The kiosk prints a reciept.
      """

  Scenario: A marker runs once it is complete, however my editor saves
    Given the model replaces "reciept" with "receipt"
    And docedit is watching "docs"
    When I change "reciept." to "reciept. /@puffin: fix" in "docs/spec.md"
    And the watcher has caught up
    And I change "fix" to "@/" in "docs/spec.md"
    And the watcher has caught up
    Then the model was called 0 times
    When my editor saves "docs/spec.md" by rename, changing ": @/" to ": fix it @/"
    And the watcher reports "done"
    And the watcher has caught up
    Then "docs/spec.md" reads:
      """
      The kiosk prints a receipt.
      """
    And the model was called 1 time
    When I stop the watcher
    Then the exit status is 0

  Scenario: A marker that undo brought back waits until I edit it
    Given the model replaces "reciept" with "receipt"
    And docedit is watching "docs"
    When I change "reciept." to "reciept. /@puffin: fix it @/" in "docs/spec.md"
    And the watcher reports "done"
    And I run `docedit undo docs/spec.md`
    And I change "The" to "Our" in "docs/spec.md"
    And the watcher has caught up
    Then the model was called 1 time
    When I change "fix it" to "fix it now" in "docs/spec.md"
    And the watcher reports "done"
    Then "docs/spec.md" contains "Our kiosk prints a receipt."

  Scenario: A failure is survived and not retried, and an answer is picked up
    Given the model's server refuses the first request
    And the model then asks "Which word?"
    And the model then replaces "reciept" with "receipt"
    And docedit is watching "docs"
    When I change "reciept." to "reciept. /@puffin: fix it @/" in "docs/spec.md"
    And the watcher reports "failed"
    And I change "The" to "Our" in "docs/spec.md"
    And the watcher has caught up
    Then the model was called 1 time
    When I change "fix it" to "fix a word" in "docs/spec.md"
    And the watcher reports "asking"
    And I change "A:" to "A: the last" in "docs/spec.md"
    And the watcher reports "done"
    Then "docs/spec.md" contains "Our kiosk prints a receipt."

  Scenario: A page that git has come to ignore is no longer sent
    Given the model replaces "reciept" with "receipt"
    And docedit is watching "docs"
    When I save "docs/.gitignore":
      """
      spec.md
      """
    And I change "reciept." to "reciept. /@puffin: fix it @/" in "docs/spec.md"
    And the watcher has caught up
    Then the model was called 0 times
