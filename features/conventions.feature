Feature: Edits follow the project's own conventions

  Background:
    Given a git repository
    And "docs/a.md" says "# A\n\nA lable."

  Scenario: The style guide, and what AGENTS.md says about writing, go to the model
    Given "STYLE.md" says "Use the serial comma."
    And "AGENTS.md" says "# Agents\n\n## Tests\n\nRun cargo nextest.\n\n## Documentation\n\nAddress the reader as you."
    And I have committed everything
    And the model replaces "lable" with "label"
    When I run `docedit process docs/a.md -i "Fix the typo"`
    Then the model was told "Use the serial comma."
    And the model was told "Address the reader as you."
    And the model was not told "cargo nextest"
    And the output says "Also sent: STYLE.md, AGENTS.md"
    When I run `docedit config`
    Then the output says "STYLE.md, AGENTS.md"

  Scenario: I turn the guides off
    Given "STYLE.md" says "Use the serial comma."
    And ".docedit/config.toml" says "guides = []"
    And I have committed everything
    And the model replaces "lable" with "label"
    When I run `docedit process docs/a.md -i "Fix the typo"`
    Then the model was not told "serial comma"

  Scenario: I name a guide in a hidden folder
    Given ".github/how-we-write.md" says "Use the serial comma."
    And "STYLE.md" says "Indent with tabs."
    And ".docedit/config.toml" says "guides = ['.github/how-we-write.md']"
    And I have committed everything
    And the model replaces "lable" with "label"
    When I run `docedit process docs/a.md -i "Fix the typo"`
    Then the model was told "serial comma"
    And the model was not told "Indent with tabs."

  Scenario: Generated text is locked, unless I force the edit
    Given "docs/a.md" says "# A\n\n<!-- SETTINGS-AUTOGEN:START -->\n\nA lable.\n\n<!-- SETTINGS-AUTOGEN:END -->"
    And the model replaces "lable" with "label"
    When I run `docedit process docs/a.md -i "Fix the typo"`
    Then the exit status is 1
    And the output says "the generated text under <!-- SETTINGS-AUTOGEN:START -->"
    And "docs/a.md" is as I left it
    When I run `docedit process docs/a.md -i "Fix the typo" --force`
    Then "docs/a.md" contains "A label."
    And the model was called 4 times

  Scenario: A file that .gitattributes marks as generated is locked, and its links are only named
    Given ".gitattributes" says "docs/a.md linguist-generated=true"
    And "docs/a.md" says "# A\n\nA lable, and [B](b.md)."
    And "docs/b.md" says "# B"
    And the model replaces "lable" with "label"
    When I run `docedit process docs/a.md -i "Fix the typo"`
    Then the output says "a generated file (see .gitattributes)"
    When I run `docedit move docs/b.md docs/c.md`
    Then the output says "its file is generated"
    And "docs/a.md" is as I left it

  Scenario: A term that the project avoids goes back to the model once
    Given ".docedit/config.toml" says "[terms]\n'log in' = 'sign in'"
    And the model replaces "A lable." with "Log in first."
    And the model then replies:
      """
      {"passages": [{"number": 1, "text": "Sign in first.", "reason": ""}]}
      """
    When I run `docedit process docs/a.md -i "Say what comes first"`
    Then "docs/a.md" contains "Sign in first."
    And the model was called 2 times
    And the output does not say "Warning"

  Scenario: A remembered pair is checked in edits and by lint, which fixes it
    Given the model replaces "A lable." with "Log in first, with `log in`."
    When I run `docedit memory add 'Say "sign in", never "log in".'`
    Then the output says "under writing_style"
    And the output says "check this: write "sign in", not "log in""
    When I run `docedit process docs/a.md -i "Say what comes first" --strict`
    Then the exit status is 1
    When I run `docedit process docs/a.md -i "Say what comes first"`
    Then the output says "Warning: Change 1: write "sign in", not "log in" (memory 1)"
    And the model was called 4 times
    When I run `docedit lint`
    Then the exit status is 1
    When I run `docedit lint --fix`
    Then "docs/a.md" contains "Sign in first, with `log in`."

  Scenario: A term that I ask for, or that was there before, costs no call
    Given ".docedit/config.toml" says "[terms]\n'log in' = 'sign in'\nlable = 'label'"
    And the model replaces "A lable." with "A lable. Press Log in."
    When I run `docedit process docs/a.md -i "Name the Log in button"`
    Then the model was called 1 time
    And the output does not say "Warning"
