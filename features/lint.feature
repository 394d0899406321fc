Feature: One command says all that is wrong with a site

  Background:
    Given a git repository
    And a file "setup.md":
      """
      # Setup

      ## Proxies
      """
    And a file "index.md":
      """
      # Start

      Read about [proxies](setup.md#proxies).
      """

  Scenario: A healthy site passes
    When I run `docedit lint`
    Then the exit status is 0
    And the output says "2 files checked: 0 errors, 0 warnings."

  Scenario: Each finding has its place and its code
    Given a file "faq.md":
      """
      See [the prices](prices.md).

      /@puffin: add an example @/

      ```sh
      never closed
      """
    When I run `docedit lint`
    Then the exit status is 1
    And the output says "faq.md:1:18: error: Broken link to prices.md: there is no file prices.md [missing-file]"
    And the output says "faq.md:3:1: error: This marker is ready to be carried out. [ready-marker]"
    And the output says "faq.md:5:1: error: A code fence is left open [open-fence]"
    When I run `docedit lint index.md`
    Then the exit status is 0

  Scenario: A warning does not fail
    Given a file "faq.md":
      """
      | a | b |
      |---|---|
      | 1 | 2 | 3 |
      """
    When I run `docedit lint`
    Then the exit status is 0
    And the output says "[ragged-table]"

  Scenario: GitHub gets annotations, whatever a file is called
    Given "a,b.md" says "[x](100%25.md)"
    When I run `docedit lint --format github`
    Then the output says "::error file=a%2Cb.md,line=1,col=5,title=missing-file::Broken link to 100%2525.md"

  Scenario: A comment ignores one finding, but not from inside code
    Given a file "faq.md":
      """
      <!-- docedit: ignore missing-file -->

      See [one](one.md).
      See [two](two.md). <!-- docedit: ignore -->
      See [three](three.md). <!-- docedit: ignore missing-anchor -->
      See [four](four.md). `<!-- docedit: ignore-file -->`
      """
    When I run `docedit lint`
    Then the output says "2 errors"
    And the output says "three.md"
    And the output says "four.md"

  Scenario: A setting ignores findings by file or by address
    Given "old/news.md" says "[x](gone.md)"
    And "faq.md" says "[a](/api/a) and [b](/blog/b)"
    And a file ".docedit/config.toml":
      """
      [ignore]
      missing-file = ["/api/*"]
      "*" = ["old/*"]
      """
    When I run `docedit lint`
    Then the output says "1 error"
    And the output says "/blog/b"

  Scenario: Only what is new counts, even in a page that did not change
    Given "faq.md" says "An [old fault](gone.md), in a page that is long enough to be known again once it has moved."
    And I have committed everything
    And I have run `docedit move faq.md questions.md`
    When I run `git add -A`
    And I run `docedit lint --since HEAD`
    Then the exit status is 0
    When I change "Proxies" to "Networks" in "setup.md"
    And I run `docedit lint --since HEAD`
    Then the exit status is 1
    And the output says "index.md:3:22: error"
    And the output does not say "gone.md"

  Scenario: A link that was broken before a move gave it another path is not new
    Given "faq.md" says "An [old fault](setup.md#gone)."
    And I have committed everything
    And I have run `docedit move setup.md guide/install.md`
    When I run `git add -A`
    And I run `docedit lint --since HEAD`
    Then "faq.md" contains "guide/install.md#gone"
    And the exit status is 0

  Scenario: The fixes that need no choice are one edit, and the others are only named
    Given "faq.md" says "[a](SETUP.md#proxies), [b](setup.md#proxy) and [c](old/setup.md)"
    And "news.md" says "[d](Setup.md#proxies)"
    When I run `docedit lint --fix`
    Then the exit status is 1
    And "faq.md" contains "[a](setup.md#proxies), [b](setup.md#proxy) and [c](old/setup.md)"
    And "news.md" contains "[d](setup.md#proxies)"
    And the output says "did you mean #proxies?"
    And the output says "did you mean setup.md?"
    When I run `docedit undo news.md`
    Then "faq.md" contains "SETUP.md"
    And "news.md" contains "Setup.md"

  Scenario: What lint ignores, links and check ignore too
    Given I have committed everything
    And "faq.md" says "[a](/api/a), [b](b.md)"
    And a file ".docedit/config.toml":
      """
      ignore.missing-file = ["/api/*"]
      """
    When I run `docedit links .`
    Then the output says "b.md"
    And the output does not say "/api/a"
    When I run `docedit check --since HEAD .`
    Then the output says "b.md"
    And the output does not say "a link to /api/a"
    And the output says "1 warning"

  Scenario: Locked and generated text is not fixed
    Given "faq.md" says "<!-- docedit: lock -->\n[a](SETUP.md)\n<!-- docedit: unlock -->"
    And "api.md" says "[a](SETUP.md)"
    And ".gitattributes" says "api.md linguist-generated"
    When I run `docedit lint --fix`
    Then the output says "2 errors"
    And "faq.md" contains "SETUP.md"
    And "api.md" contains "SETUP.md"

  Scenario: A menu that a commit left behind is new, though its file did not change
    Given "docs/index.md" says "# Start"
    And "docs/faq.md" says "# FAQ"
    And "mkdocs.yml" says "nav:\n  - index.md\n  - faq.md\n  - never.md"
    And I have committed everything
    And I have run `git rm -q docs/faq.md`
    When I run `docedit lint docs --since HEAD`
    Then the exit status is 1
    And the output says "mkdocs.yml:3:5: error"
    And the output does not say "never.md"
    When I run `docedit check --since HEAD docs`
    Then the output says "mkdocs.yml: warning"

  Scenario: An old link to a page that the build makes does not fail, but one to a deleted page does
    Given "mkdocs.yml" says "site_name: Ferry\nhooks: [coverage.py]"
    And "docs/faq.md" says "# FAQ"
    And "docs/index.md" says "See the [coverage](coverage.md) and the [questions](faq.md)."
    And I committed everything long ago, and have committed since
    When I run `docedit lint`
    Then the exit status is 0
    And the output says "unless the build adds it"
    When I run `git rm -q docs/faq.md`
    And I run `git commit -m Tidy`
    And I run `docedit lint`
    Then the exit status is 1
    And the output says "1 error, 1 warning"
