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
