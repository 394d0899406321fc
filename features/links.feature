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

  Scenario: Moving all of a page into another merges them
    When I run `docedit move setup.md#Setup faq.md`
    Then the output says "Deleted: setup.md, merged into faq.md"
    And "faq.md" contains "Set them before you [install](#install)."
    When I run `docedit undo faq.md`
    Then "setup.md" is as I left it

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

  Scenario: A page moves, and the navigation follows
    Given a file "mkdocs.yml":
      """
      docs_dir: .
      nav:
        - setup.md
      """
    When I run `docedit move setup.md guide/`
    Then "faq.md" contains "(guide/setup.md#install)"
    And "guide/setup.md" contains "(../faq.md)"
    And "mkdocs.yml" contains "  - guide/setup.md"
    And the output says "links from other sites to /setup/ will lead nowhere"
    When I run `docedit undo faq.md`
    Then "mkdocs.yml" is as I left it

  Scenario: A folder moves with its images, and one undo takes it all back
    Given a file "guide/proxy.md":
      """
      ![A proxy](img/proxy.svg) is part of the [setup](../setup.md).
      """
    And a file "guide/img/proxy.svg":
      """
      <svg/>
      """
    And a file "index.md":
      """
      ![A proxy](guide/img/proxy.svg) has [a page](guide/proxy.md).
      """
    When I run `docedit move guide manual/network`
    Then "index.md" contains "![A proxy](manual/network/img/proxy.svg) has [a page](manual/network/proxy.md)."
    And "manual/network/proxy.md" contains "(img/proxy.svg) is part of the [setup](../../setup.md)."
    And "manual/network/img/proxy.svg" contains "<svg/>"
    When I run `docedit undo manual`
    Then "index.md" is as I left it
    And "guide/img/proxy.svg" is as I left it

  Scenario: Several pages move into one folder
    When I run `docedit move setup.md faq.md guide`
    Then "guide/faq.md" contains "(setup.md#install)"
    And "guide/setup.md" contains "(faq.md)"

  Scenario: A model's split of a page finishes the job on the site
    Given a file "mkdocs.yml":
      """
      docs_dir: .
      nav:
        - Setup: setup.md  # keep first
        - faq.md
      plugins:
        - redirects:
            redirect_maps:
              old.md: faq.md
      """
    And a file "reply.json":
      """
      {"changes": [
        {"op": "move_section", "heading": "## Proxies", "anchor": "", "to_file": "proxies.md"},
        {"op": "move_file", "file": "faq.md", "to_file": "help/faq.md"}]}
      """
    When I run `docedit apply setup.md reply.json --with .`
    Then "mkdocs.yml" reads:
      """
      docs_dir: .
      nav:
        - Setup: setup.md  # keep first
        - Proxies: proxies.md
        - help/faq.md
      plugins:
        - redirects:
            redirect_maps:
              old.md: help/faq.md
              faq.md: help/faq.md
      """
    When I run `docedit lint`
    Then the exit status is 0
    When I run `docedit undo setup.md`
    Then "mkdocs.yml" is as I left it

  Scenario: Translations move with their page
    Given a file ".vitepress/config.js":
      """
      export default {locales: {root: {}, fr: {themeConfig: {sidebar: [{link: '/fr/faq'}]}}}}
      """
    And a file "fr/faq.md":
      """
      # Questions
      """
    When I run `docedit move faq.md help/faq.md`
    Then "fr/help/faq.md" reads:
      """
      # Questions
      """
    And ".vitepress/config.js" reads:
      """
      export default {locales: {root: {}, fr: {themeConfig: {sidebar: [{link: '/fr/help/faq'}]}}}}
      """
    When I run `docedit undo help/faq.md`
    Then "fr/faq.md" is as I left it
    And ".vitepress/config.js" is as I left it

  Scenario: Settings that do not parse stop a move
    Given a file "mkdocs.yml":
      """
      docs_dir: .
      nav: setup.md: x
      """
    When I run `docedit move setup.md start.md`
    Then the exit status is 1
    And the output says "mkdocs.yml:2 does not parse"
    And "faq.md" is as I left it

  Scenario: Without --with, a renamed heading's links follow in its own file, and the others are named
    Given the model replaces "## Install" with "## Installing"
    When I run `docedit process setup.md -i "rename it"`
    Then "setup.md" contains "[install](#installing)"
    And "faq.md" is as I left it
    And the output says "The link at faq.md:3 to setup.md#install is not followed"
    And the output does not say "leads nowhere"

  Scenario: Every command judges a link by the site's own rules
    Given a file "mkdocs.yml":
      """
      docs_dir: .
      """
    And a file "menu.md":
      """
      # Menu

      Start here.

      ## Café

      ## Notes

      ## Notes
      """
    And the model replaces "here." with "at [a](#cafe), [b](#notes_1) or [c](#notes-1)."
    When I run `docedit process menu.md -i "link them"`
    Then the output says "A link to #notes-1 leads nowhere"
    And the output does not say "A link to #cafe"
    And the output does not say "A link to #notes_1"
    When I run `docedit check faq.md menu.md`
    Then the output says "A link to #notes-1 leads nowhere"
    And the output does not say "A link to #cafe"
    When I run `docedit links menu.md`
    Then the output says "menu.md:3: #notes-1: this page has no such heading or id"
    And the output says "1 broken link in 1 file."

  Scenario: A strict run writes no broken link, unless I force it
    Given the model replaces "Set them" with "[Set them](faq.md#proxies)"
    When I run `docedit process setup.md -i "link to faq.md#proxies" --strict`
    Then the exit status is 1
    And the output says "A link to faq.md#proxies leads nowhere"
    And "setup.md" is as I left it
    When I run the command that it suggests with "--force"
    Then "setup.md" contains "(faq.md#proxies)"

  Scenario: A strict run renames a heading only if all its links can follow
    Given the model replaces "## Install" with "## Installing"
    And the model then replaces "## Install" with "## Installing"
    When I run `docedit process setup.md -i "rename it" --strict`
    Then the exit status is 1
    And the output says "The link at faq.md:3 to setup.md#install is not followed"
    And "setup.md" is as I left it
    When I run `docedit process setup.md -i "rename it" --strict --with faq.md`
    Then the exit status is 0
    And "faq.md" contains "(setup.md#installing)"

  Scenario: Links follow a renamed heading that I suggested by hand
    Given I change "## Install" to "## {~~Install~>Installing~~}" in "setup.md"
    When I run `docedit links --check .`
    Then the exit status is 0
    When I run `docedit accept setup.md --all`
    Then "setup.md" contains "[install](#installing)"
    And the output says "The link at faq.md:3 to setup.md#install is not followed"
    When I run `docedit undo setup.md`
    Then "setup.md" is as I left it

  Scenario: A link in an open suggestion follows its page
    Given I change "setup.md#install" to "{~~setup.md#install~>setup.md#proxies~~}" in "faq.md"
    When I run `docedit move setup.md guide/`
    Then "faq.md" contains "({~~guide/setup.md#install~>guide/setup.md#proxies~~})"

  Scenario: Undoing a move names the links that I wrote since
    Given I have run `docedit move setup.md start.md`
    And a file "index.md":
      """
      Read [this](start.md#proxies).
      """
    When I run `docedit undo start.md`
    Then the output says "The link at index.md:1 to start.md#proxies is not followed"
    And the output says "it should be setup.md#proxies"
    And the output does not say "The link at faq.md"

  Scenario: A check of my own edit finds the links that it broke in other pages
    Given a file "old.md":
      """
      # Setup

      ## Install
      """
    And a file "setup.md":
      """
      # Setup

      ## Installing
      """
    When I run `docedit check old.md setup.md`
    Then the exit status is 0
    And the output says "warning: The link at faq.md:3 to setup.md#install leads nowhere"
    When I run `docedit check old.md setup.md --strict`
    Then the exit status is 1
