Feature: The structure of a documentation page is kept

  Scenario: A marker in an MkDocs tab is carried out, and the new text stays in the tab
    Given a file "setup.md":
      """
      === "Linux"

          Unpack it. /@puffin: add the next step @/

          Then log in.

      === "Windows"

          Run the installer.
      """
    And the model replies:
      """
      {"changes": [{"op": "insert_after", "find": "Unpack it.", "content": "\n\nRun `setup`."}]}
      """
    When I run `docedit process setup.md`
    Then "setup.md" reads:
      """
      === "Linux"

          Unpack it.

          Run `setup`.

          Then log in.

      === "Windows"

          Run the installer.
      """

  Scenario: Replacing the last section leaves the closing tag and the page's footnotes
    Given a file "faq.mdx":
      """
      It is quiet.[^1]

      <Details>

      ## Why?

      Nobody knows. /@puffin: explain @/

      </Details>

      [^1]: At night.
      """
    And the model replies:
      """
      {"changes": [{"op": "replace_section", "heading": "## Why?", "content": "It has no fan."}]}
      """
    When I run `docedit process faq.mdx`
    Then "faq.mdx" reads:
      """
      It is quiet.[^1]

      <Details>

      ## Why?

      It has no fan.

      </Details>

      [^1]: At night.
      """

  Scenario: An edit that would leave a directive open is refused, unless I force it
    Given a file "tips.md":
      """
      :::tip
      Descale it. /@puffin: say how often @/
      :::

      The end.
      """
    And the model replies:
      """
      {"changes": [{"op": "replace", "find": "Descale it.\n:::", "content": "Descale it monthly."}]}
      """
    When I run `docedit process tips.md`
    Then the exit status is 1
    And the output says "is never closed"
    And "tips.md" is as I left it
    When I run `docedit process tips.md --force`
    Then "tips.md" contains "monthly"

  Scenario: Undo follows a section that I have moved since
    Given a file "stock.md":
      """
      ## Oak

      In stock.

      ## Ash

      In stock.
      """
    And the model replies:
      """
      {"changes": [{"op": "replace_section", "heading": "## Ash", "content": "Sold out."}]}
      """
    And I have run `docedit process stock.md -i "ash is gone"`
    When I save "stock.md":
      """
      ## Ash

      Sold out.

      ## Oak

      Sold out.
      """
    And I run `docedit undo stock.md`
    Then "stock.md" reads:
      """
      ## Ash

      In stock.

      ## Oak

      Sold out.
      """

  Scenario: A folder run takes every kind of Markdown file, and no conflict copy
    Given a file "paper.qmd":
      """
      /@puffin: in Quarto @/
      """
    And a file "paper.sync-conflict-20260102-101500-ABCDEFG.md":
      """
      /@puffin: from Syncthing @/
      """
    And a file "paper (conflicted copy 2026-01-02 101500).md":
      """
      /@puffin: from Nextcloud @/
      """
    When I run `docedit markers .`
    Then the output says "in Quarto"
    And the output does not say "from"
