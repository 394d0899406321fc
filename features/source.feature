Feature: The model reads the source code
  As a maintainer whose docs describe a program
  I want the model to look things up in the code
  So that I need not find and name each file, and nothing private is sent

  Background:
    Given a git repository
    And "docs/limits.md" says "A call is retried. /@puffin: give the max_retries default @/"
    And "src/client.py" says "MAX_RETRIES = 7"
    And "src/queue.py" says "depth = 4096"
    And I have committed everything

  Scenario: The code that matches the task is sent, and its figures count as sourced
    Given the model replaces "retried." with "retried 7 times."
    When I run `docedit process docs/limits.md --source src --strict`
    Then "docs/limits.md" contains "retried 7 times."
    And the model was told "MAX_RETRIES = 7"
    And the model was not told "4096"
    And the model was called 1 time
    And the output says "src/client.py"

  Scenario: Without a source, no code is sent
    Given the model replaces "retried." with "tried again."
    When I run `docedit process docs/limits.md`
    Then the model was not told "client.py"

  Scenario: The setting names the source, from the project's root
    Given ".docedit/config.toml" says "source = ['src']"
    When I run `docedit prompt docs/limits.md`
    Then the output says "1|MAX_RETRIES = 7"

  Scenario Outline: The model asks for more
    Given the model replies:
      """
      {"changes": [], <request>}
      """
    And the model then replaces "retried." with "retried, 4096 at a time."
    When I run `docedit process docs/limits.md --source src --strict`
    Then the model was told "1|depth = 4096"
    And "docs/limits.md" contains "4096 at a time"
    And the output says "src/queue.py"

    Examples:
      | request                       |
      | "read": ["src/queue.py"]      |
      | "read": ["./src/queue.py:1-9"] |
      | "search": ["DEPTH"]           |

  Scenario Outline: A private or useless file is refused by name, and the run goes on
    Given ".gitignore" says "local.py"
    And "<file>" says "<text> max_retries hunter2"
    And the model replies:
      """
      {"changes": [], "read": ["<file>"], "search": ["max_retries"]}
      """
    And the model then replaces "retried." with "tried again."
    When I run `docedit process docs/limits.md --source src`
    Then the model was told "<file> <why>"
    And the model was not told "hunter2"
    And the exit status is 0

    Examples:
      | file                  | text                               | why                   |
      | src/.env              | a                                  | is hidden             |
      | src/local.py          | a                                  | is ignored by git     |
      | src/server.pem        | a                                  | may hold a key        |
      | src/credentials.json  | a                                  | may hold a key        |
      | src/secrets.prod.yaml | a                                  | may hold a key        |
      | src/secrets/db.txt    | a                                  | may hold a key        |
      | src/server.key.bak    | a                                  | may hold a key        |
      | src/deploy.txt        | -----BEGIN RSA PRIVATE KEY----- MI | holds a key           |
      | src/package-lock.json | a                                  | is generated          |
      | src/api.go            | // Code generated. DO NOT EDIT.    | is generated          |
      | other/a.py            | a                                  | is outside the source |

  Scenario: Source code is never written
    Given the model replies:
      """
      {"changes": [{"op": "replace", "file": "src/client.py", "find": "7", "content": "8"}]}
      """
    When I run `docedit process --with docs --source . -i "make them agree"`
    Then the exit status is 1
    And "src/client.py" is as I left it

  Scenario: A clone's settings reach only the files that came with it
    Given ".docedit/config.toml" says "source = ['.']"
    And I have committed everything
    And "notes.txt" says "max_retries hunter2"
    When I run `docedit prompt docs/limits.md`
    Then the output says "MAX_RETRIES"
    And the output does not say "notes.txt"

  Scenario: A source outside the project is refused
    When I run `docedit prompt docs/limits.md --source ..`
    Then the exit status is 2
    And the output says "outside the project"

  Scenario Outline: A source that cannot be used is refused at once
    Given "src/server.pem" says "a"
    And the model replaces "retried." with "tried again."
    When I run `docedit <command>`
    Then the exit status is 2
    And the model was called 0 times

    Examples:
      | command                            |
      | watch docs --source scr            |
      | audit docs --source src/server.pem |

  Scenario: A failed question is JSON too
    Given the model replies:
      """
      {"answer":
      """
    When I run `docedit ask "How often?" docs --json`
    Then the exit status is 1
    And the JSON holds:
      """
      {"error": "The reply cannot be used: its JSON is cut off. Ask again, or name another --model."}
      """

  Scenario: An answer may cite the code
    Given the model says "Seven (src/client.py:1 “MAX_RETRIES = 7”)."
    When I run `docedit ask "What is max_retries?" docs --source src`
    Then the model was told "1|MAX_RETRIES = 7"
    And the output does not say "unverified"
