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
