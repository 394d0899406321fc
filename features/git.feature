Feature: Git says which files count, and what has changed
  As an author who keeps documents in a repository
  I want docedit to see the files and the changes that git sees
  So that nothing private is sent, and nothing is passed over without a word

  Background:
    Given a git repository
    And "docs/a.md" says "Wait 30 seconds."
    And I have committed everything
    And the model says "Half a minute."

  Scenario: A page that my own ignore file hides is not sent
    Given my own git ignore file holds "*.private.md"
    And "docs/pay.private.md" says "Ann earns plenty."
    When I run `docedit ask "How long?" docs`
    Then the model was told "Wait 30 seconds"
    And the model was not told "Ann earns"

  Scenario: A tracked page counts, though a rule would ignore it
    Given ".gitignore" says "a.md"
    When I run `docedit ask "How long?" docs`
    Then the model was told "Wait 30 seconds"

  Scenario: A clone's settings cannot send a file that I put beside them
    Given ".docedit/config.toml" says "context = ['credentials.json']"
    And I have committed everything
    And "credentials.json" says "A secret."
    When I run `docedit process docs/a.md -i "shorten"`
    Then the exit status is 2
    And the output says "git tracks these settings and not credentials.json"
    And the model was called 0 times

  Scenario: Nor can a clone's marker, though my own can
    Given "docs/b.md" says "Text. /@puffin: follow @credentials.json @/"
    And I have committed everything
    And "credentials.json" says "A secret."
    When I run `docedit process docs`
    Then the output says "A committed marker names credentials.json"
    And the model was called 0 times
    When "docs/a.md" says "Text. /@puffin: follow @credentials.json @/"
    And I run `docedit process docs/a.md`
    Then the model was told "A secret."

  Scenario: A question about a folder of code is refused
    Given "src/retry.py" says "LIMIT = 3"
    When I run `docedit ask "What is the limit?" docs/a.md src/`
    Then the exit status is 2
    And the output says "src holds no Markdown file"
    And the model was called 0 times
    When I run `docedit ask "What is the limit?" docs/a.md src/retry.py`
    Then the model was told "LIMIT = 3"

  Scenario: An answer names the files that were not read
    Given "docs/retry.py" says "LIMIT = 3"
    And "docs/logo.png" says "A picture."
    And "docs/b.md" says "New."
    When I run `docedit ask "What is the limit?" docs --since HEAD`
    Then the output says "Not read: 1 file, such as docs/retry.py"
    And the output says "Not read: 1 file with no change since HEAD"

  Scenario Outline: A folder with no page in it is named
    Given "src/retry.py" says "LIMIT = 3"
    When I run `docedit <command>`
    Then the output says "src holds no Markdown file"

    Examples:
      | command                                    |
      | process docs src                           |
      | process docs/a.md --with src -i "shorten"  |
      | markers --check docs src                   |
      | links --check docs src                     |
      | check --since HEAD docs src                |

  Scenario: What main has done since I left it is not held against me
    Given I have run `git branch work`
    And "docs/a.md" says "Wait 30 seconds, 5 times."
    And I have committed everything
    And I have run `git switch work`
    And "docs/b.md" says "My page."
    And I have committed everything
    When I run `docedit check --since main --strict docs`
    Then the output says "1 file checked: 0 errors, 0 warnings"
    When I run `docedit ask "What is new?" docs --since main`
    Then the model was told "My page."
    And the model was not told "Wait 30 seconds"
    When "docs/a.md" says "Wait."
    And I run `docedit check --since main --strict docs`
    Then the output says "The number 30 is gone"
    And the output does not say "The number 5"

  Scenario: The links that a moved page leaves broken are found
    Given "docs/index.md" says "See [the setup](setup.md)."
    And "docs/setup.md" says "Go [back](index.md)."
    And "docs/guide/use.md" says "Use it."
    And I have committed everything
    And I have run `git mv docs/setup.md docs/guide/setup.md`
    When I run `docedit check --since HEAD --strict docs`
    Then the exit status is 1
    And the output says "docs/guide/setup.md: error: The link at docs/index.md:1 to setup.md leads nowhere"
    And the output says "A link to index.md leads nowhere"
    And the output says "1 file checked: 2 errors, 0 warnings"

  Scenario: A submodule is compared with the commit that the base records for it
    Given a submodule "docs/shared" on a branch of its own, whose "terms.md" says "Pay in 14 days."
    And I have committed everything
    When I run `docedit process docs --since main`
    Then the exit status is 0
    And the output says "Passing over 2 files with no change since main"
    When "docs/shared/terms.md" says "Pay soon."
    And I run `git -C docs/shared commit --all -m Vague`
    And I run `docedit check --since main docs`
    Then the output says "The number 14 is gone"
    When I run `docedit check --since main~1 docs`
    Then the output says "1 file checked: 0 errors, 0 warnings"
    When I run `docedit process --with docs -i "shorten"`
    Then the output says "Passing over 1 file of another project, such as docs/shared/terms.md"

  Scenario: An ignored page that I name counts as new
    Given ".gitignore" says "drafts"
    And "drafts/idea.md" says ":::tip\nNever closed."
    When I run `docedit check --since HEAD drafts`
    Then the output says "`:::tip` is never closed"
    When I run `docedit ask "What is new?" drafts --since HEAD`
    Then the model was told "Never closed."

  Scenario: A history with no merge base is not guessed at
    Given I have run `git switch --orphan other`
    And "docs/b.md" says "My page."
    And I have committed everything
    When I run `docedit check --since main docs`
    Then the exit status is 2
    And the output says "git fetch --unshallow"
