Feature: Links are checked, and follow what moves

  Background:
    Given a file "setup.md":
      """
      # Setup

      ## Install

      Read the [FAQ](faq.md) first.[^1]

      ## Proxies

      Set them before you [install](#install).

      [^1]: It is short.
      """
    And a file "faq.md":
      """
      # FAQ

      See [how to install](setup.md#install).
      """

  Scenario: A check for CI names each broken link with its line
    Given a file "index.md":
      """
      Start with [the setup](setup.md), and `[an example](nowhere.md)`.

      Then read about [proxies](setup.md#proxy).
      """
    When I run `docedit links --check .`
    Then the exit status is 1
    And the output says "index.md:3: setup.md#proxy: setup.md has no such heading or id; did you mean #proxies?"
    And the output says "1 broken link in 3 files."

  Scenario: A section moves to a new page, and one undo takes it all back
    When I run `docedit move setup.md#Install guide/install.md`
    Then "guide/install.md" reads:
      """
      # Install

      Read the [FAQ](../faq.md) first.[^1]

      [^1]: It is short.
      """
    And "setup.md" reads:
      """
      # Setup

      ## Proxies

      Set them before you [install](guide/install.md#install).
      """
    And "faq.md" contains "(guide/install.md#install)"
    When I run `docedit undo faq.md`
    Then "setup.md" is as I left it
    And "faq.md" is as I left it

  Scenario: A page moves, and the navigation file is named
    Given a file "mkdocs.yml":
      """
      docs_dir: .
      nav:
        - setup.md
      """
    When I run `docedit move setup.md guide/`
    Then "faq.md" contains "(guide/setup.md#install)"
    And "guide/setup.md" contains "(../faq.md)"
    And the output says "The mention at mkdocs.yml:3 of setup.md must be changed by hand"
    And "mkdocs.yml" is as I left it

  Scenario: Without --with, a renamed heading's links follow in its own file, and the others are named
    Given the model replaces "## Install" with "## Installing"
    When I run `docedit process setup.md -i "rename it"`
    Then "setup.md" contains "[install](#installing)"
    And "faq.md" is as I left it
    And the output says "The link at faq.md:3 to setup.md#install is not followed"
    And the output does not say "leads nowhere"
