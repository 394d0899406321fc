Feature: The hooks work under pre-commit
  As a maintainer of documents
  I want damage, lost facts and leftover markers stopped before they are merged
  So that the same hooks guard my commits and my CI

  Background:
    Given a git repository
    And pre-commit has docedit's hooks, with "--strict" for docedit-check
    And "a.md" says "Wait 30 seconds."

  Scenario: A first commit passes, and a later one is judged by what is staged
    When I run `git add --all`
    And I run `git commit -m First`
    Then the exit status is 0
    And the output says "1 file checked"
    When "a.md" says "Wait. /@puffin: how long? @/"
    And I run `git add a.md`
    And "a.md" says "Wait 30 seconds, please."
    And I run `git commit -m Second`
    Then the exit status is 1
    And the output says "The number 30 is gone"
    And the output says "how long?"
    When I run `git commit --all -m Second`
    Then the exit status is 0

  Scenario: In CI, a branch is compared with the commit at which it left main
    Given I have committed everything
    And I have run `git switch -c work`
    And "a.md" says "Wait."
    And I have committed everything
    And I have run `git switch main`
    And "a.md" says "Wait 30 seconds, 5 times."
    And I have committed everything
    When I run `pre-commit run docedit-check --from-ref main --to-ref work`
    Then the exit status is 1
    And the output says "The number 30 is gone"
    And the output says "1 file checked: 1 error, 0 warnings"

  Scenario: With all files, each page is checked as it stands
    Given "b.md" says ":::tip\nNever closed."
    And I have committed everything
    When I run `pre-commit run docedit-check --all-files`
    Then the exit status is 1
    And the output says "`:::tip` is never closed"
    And the output says "2 files checked: 1 error"

  Scenario: A fact may move out of a page that I delete
    Given "b.md" says "# Limits\n\nThe client gives up in the end, and says so in its log."
    And I have committed everything
    And I have run `git rm a.md`
    And "b.md" says "# Limits\n\nThe client gives up in the end, and says so in its log.\n\nWait 30 seconds."
    When I run `git commit --all -m Merged`
    Then the exit status is 0

  Scenario: A merge is not blamed for what the other branch did
    Given I have committed everything
    And I have run `git branch work`
    And "a.md" says "Wait."
    And I have committed everything
    And I have run `git switch work`
    And "b.md" says "My page."
    And I have committed everything
    And I have run `git merge --no-commit main`
    When I run `git commit -m Merged`
    Then the exit status is 0

  Scenario: Deleting a page that another links to is stopped
    Given "b.md" says "See [it](a.md)."
    And I have committed everything
    And I have run `git rm -q a.md`
    When I run `pre-commit run docedit-lint`
    Then the exit status is 1
    And the output says "b.md:1:10: error"
